"""Scratch datasets and folders in the user's own Google Cloud project, for `pytest --real-bigquery`."""

import os
from uuid import uuid4

import pytest

from aws_pricing_to_bq import library
from aws_pricing_to_bq.settings import Settings

_REQUIRED = ("GCP_PROJECT", "GCS_STAGING_BUCKET")
_EMULATORS = ("BIGQUERY_EMULATOR_HOST", "STORAGE_EMULATOR_HOST")  # with both, it is a rehearsal on loopback


class RealProject:
    def __init__(self):
        if missing := [name for name in _REQUIRED if not os.environ.get(name)]:
            raise pytest.UsageError(f"--real-bigquery needs {' and '.join(missing)} in the environment")
        names = (*_REQUIRED, *_EMULATORS, "BQ_LOCATION", "HTTPS_PROXY")
        self._given = {name: value for name in names if (value := os.environ.get(name))}
        self.is_rehearsal = any(name in self._given for name in _EMULATORS)

    def variables(self):
        name = f"aws_pricing_scratch_{uuid4().hex}"
        own = {"BQ_DATASET": name, "BQ_COST_DATASET": f"{name}_costs", "GCS_STAGING_PREFIX": f"{name}/"}
        return self._given | own

    def remove_datasets(self, variables):
        warehouse = library.connect(Settings(_env_file=None, **{k.lower(): v for k, v in variables.items()}))
        for dataset in (variables["BQ_DATASET"], variables["BQ_COST_DATASET"]):
            warehouse.client.delete_dataset(dataset, delete_contents=True, not_found_ok=True)
        warehouse.bucket.delete(warehouse.bucket.names())


def runs_on_bigquery(test):
    """Whether it is a test of BigQuery that needs nothing that only an emulator can do."""
    parameters = test.callspec.params.values() if hasattr(test, "callspec") else ()
    is_cloud = "cloud" in test.fixturenames or any(each == "bigquery" for each in parameters)
    return is_cloud and "emulators" not in test.fixturenames
