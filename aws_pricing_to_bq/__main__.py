from aws_pricing_to_bq.cli import main

main()
