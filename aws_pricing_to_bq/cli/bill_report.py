"""The command that draws the bill."""

from aws_pricing_to_bq.cli.command import command
from aws_pricing_to_bq.cli.past import Out


def report(out: Out) -> None:
    """Write one self-contained page: daily cost, the iceberg, weekly movers, unused commitments, buying options.

    Example: aws-pricing-to-bq cur report --out bill.html
    """
    with command("cur report") as settings:
        from aws_pricing_to_bq import library
        from aws_pricing_to_bq.report.bill import write_bill_report

        write_bill_report(library.connect(settings), out)
        print(f"wrote {out}")
