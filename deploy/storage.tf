locals {
  staging_prefix = "ingestion/"
}

resource "google_bigquery_dataset" "prices" {
  project               = local.project
  dataset_id            = var.dataset
  location              = var.location
  description           = "AWS's public price list"
  storage_billing_model = "PHYSICAL"
}

resource "google_bigquery_dataset" "costs" {
  project               = local.project
  dataset_id            = var.cost_dataset
  location              = var.location
  description           = "Cost and Usage Reports. Confidential"
  storage_billing_model = "PHYSICAL"
}

# On the dataset, because the live table is replaced whenever prices change, and a grant on it might not last.
resource "google_bigquery_dataset_iam_member" "readers" {
  for_each   = setunion(var.readers, var.cost_readers)
  project    = local.project
  dataset_id = google_bigquery_dataset.prices.dataset_id
  role       = "roles/bigquery.dataViewer"
  member     = each.key
}

resource "google_bigquery_dataset_iam_member" "cost_readers" {
  for_each   = var.cost_readers
  project    = local.project
  dataset_id = google_bigquery_dataset.costs.dataset_id
  role       = "roles/bigquery.dataViewer"
  member     = each.key
}

resource "google_storage_bucket" "staging" {
  project                     = local.project
  name                        = "${var.project}-${var.name}"
  location                    = var.location
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"

  # Each run deletes its own files, and soft delete would bill them for a week more.
  soft_delete_policy {
    retention_duration_seconds = 0
  }

  lifecycle_rule {
    condition {
      age            = 7
      matches_prefix = [local.staging_prefix]
    }
    action {
      type = "Delete"
    }
  }
}
