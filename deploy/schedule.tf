resource "google_service_account" "scheduler" {
  project      = local.project
  account_id   = "${var.name}-scheduler"
  display_name = "Starts the load of AWS's price list"
}

resource "google_cloud_run_v2_job_iam_member" "scheduler_starts_job" {
  project  = local.project
  location = var.region
  name     = google_cloud_run_v2_job.load.name
  role     = "roles/run.invoker"
  member   = google_service_account.scheduler.member
}

resource "google_cloud_scheduler_job" "daily" {
  project   = local.project
  region    = var.region
  name      = var.name
  schedule  = "0 2 * * *"
  time_zone = "Etc/UTC"

  http_target {
    http_method = "POST"
    uri         = "https://run.googleapis.com/v2/${google_cloud_run_v2_job.load.id}:run"

    # Google's own APIs refuse an OIDC token.
    oauth_token {
      service_account_email = google_service_account.scheduler.email
    }
  }
}
