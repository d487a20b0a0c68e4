SELECT pg_advisory_xact_lock(hashtext('aws-pricing-to-bq'), hashtext({subject}))
