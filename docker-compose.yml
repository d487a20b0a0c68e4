services:
  # docker compose run --rm job
  job:
    build: .
    env_file: [{ path: .env, required: false }]
    # gcloud's files are readable by their owner only.
    user: "${HOST_UID:-1000}"
    environment:
      GOOGLE_APPLICATION_CREDENTIALS: /gcloud/application_default_credentials.json
    volumes:
      - ${CLOUDSDK_CONFIG:-~/.config/gcloud}:/gcloud:ro

  # No Google account: docker compose run --rm local load --service-filter AmazonS3
  local:
    build: .
    profiles: [local]
    entrypoint: [aws-pricing-to-bq]
    command: [demo]
    env_file: [{ path: .env, required: false }]
    environment:
      GCP_PROJECT: ""
      DUCKDB_PATH: /data/aws_pricing.duckdb
    volumes:
      - warehouse:/data

volumes:
  warehouse:
