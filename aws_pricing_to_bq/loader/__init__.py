"""The main job: plan (a pure diff), stage (the worker pool), publish (one transaction)."""
