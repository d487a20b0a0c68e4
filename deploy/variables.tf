variable "project" {
  description = "The Google Cloud project for everything."
  type        = string
}

variable "image" {
  description = "The job's image: a public one on ghcr.io, or one in Artifact Registry."
  type        = string
}

variable "alert_emails" {
  description = "Who is told when no run has succeeded for 25 hours."
  type        = set(string)

  validation {
    condition     = length(var.alert_emails) > 0
    error_message = "Name at least one address: an alert that reaches nobody hides stale prices."
  }
}

variable "name" {
  description = "Names the job, the schedule, the service accounts and the bucket."
  type        = string
  default     = "aws-pricing"
}

variable "region" {
  description = "Where the job and its schedule run. Keep it inside `location`."
  type        = string
  default     = "us-central1"
}

variable "location" {
  description = "Where the datasets and the staging bucket are. BigQuery loads only from a bucket in its own location."
  type        = string
  default     = "US"
}

variable "dataset" {
  description = "The price dataset."
  type        = string
  default     = "aws_pricing"
}

variable "cost_dataset" {
  description = "The dataset for bills. The job and the price readers get no right on it."
  type        = string
  default     = "aws_costs"
}

variable "readers" {
  description = "Members who may read the prices, such as group:finops@example.com."
  type        = set(string)
  default     = []
}

variable "cost_readers" {
  description = "Members who may read the bills, and the prices that the answers about them draw on."
  type        = set(string)
  default     = []
}

variable "settings" {
  description = "More variables for the job, such as HISTORY_RETENTION_DAYS or AWS_REGION_FILTER."
  type        = map(string)
  default     = {}
}
