resource "google_service_account" "job" {
  project      = local.project
  account_id   = "${var.name}-job"
  display_name = "Loads AWS's price list"
}

resource "google_project_iam_member" "job_runs_queries" {
  project = local.project
  role    = "roles/bigquery.jobUser"
  member  = google_service_account.job.member
}

resource "google_bigquery_dataset_iam_member" "job_writes_prices" {
  project    = local.project
  dataset_id = google_bigquery_dataset.prices.dataset_id
  role       = "roles/bigquery.dataEditor"
  member     = google_service_account.job.member
}

resource "google_storage_bucket_iam_member" "job_stages" {
  # A BigQuery load also reads the bucket's own metadata.
  for_each = toset(["roles/storage.objectUser", "roles/storage.legacyBucketReader"])
  bucket   = google_storage_bucket.staging.name
  role     = each.key
  member   = google_service_account.job.member
}

resource "google_cloud_run_v2_job" "load" {
  project             = local.project
  name                = var.name
  location            = var.region
  deletion_protection = false

  template {
    task_count = 1

    template {
      service_account = google_service_account.job.email
      max_retries     = 1
      timeout         = "3600s"

      containers {
        image = var.image

        # docs/performance.md has the measurements behind this size.
        resources {
          limits = { cpu = "2", memory = "1Gi" }
        }

        dynamic "env" {
          for_each = merge(var.settings, {
            GCP_PROJECT        = var.project
            GCS_STAGING_BUCKET = google_storage_bucket.staging.name
            GCS_STAGING_PREFIX = local.staging_prefix
            BQ_DATASET         = google_bigquery_dataset.prices.dataset_id
            BQ_COST_DATASET    = google_bigquery_dataset.costs.dataset_id
            BQ_LOCATION        = var.location
          })
          content {
            name  = env.key
            value = env.value
          }
        }
      }
    }
  }
}
