"""BigQuery, with Cloud Storage for staging."""
