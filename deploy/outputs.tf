output "staging_bucket" {
  description = "GCS_STAGING_BUCKET, for commands that you run yourself."
  value       = google_storage_bucket.staging.name
}

output "first_run" {
  description = "Loads the prices now. The alert fires until a run has succeeded."
  value       = "gcloud run jobs execute ${google_cloud_run_v2_job.load.name} --project ${var.project} --region ${var.region} --wait"
}
