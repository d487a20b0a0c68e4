"""Each likely mistake gives one line that says what to do. All of them happen on loopback."""

import json
import os
import time

import pytest

from aws_pricing_to_bq import gcp
from aws_pricing_to_bq.settings import Settings
from tests.promises.checks import failure_line
from tests.support.processes import free_port
from tests.support.server import serving_folder


@pytest.fixture(autouse=True)
def _own_environment():
    before = dict(os.environ)
    yield
    for name in os.environ.keys() - before.keys() - {"PYTEST_CURRENT_TEST"}:  # the product exports proxies
        del os.environ[name]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(gcp, "REQUEST_TIMEOUT_S", 0.5)


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("AWS_MAX_WORKERS", "0", "greater than or equal to 1"),
        ("AWS_REQUEST_TIMEOUT_S", "nan", "should be"),
        ("AWS_INCLUDE_RESERVED", "maybe", "true or false"),
        ("LOG_LEVEL", "loud", "'DEBUG'"),
        ("BQ_DATASET", "x`; DROP TABLE y; --", "letters, digits and _"),
        ("BQ_COST_DATASET", "aws-costs", "letters, digits and _"),
        ("GCP_PROJECT", "My Project", "the project's id"),
        ("GCS_STAGING_BUCKET", "gs://bucket/folder", "GCS_STAGING_PREFIX"),
        ("GCS_STAGING_PREFIX", "*", "without"),
        ("BQ_LOCATION", "../US", "like US"),
        ("AWS_PRICING_BASE_URL", "pricing.invalid", "no http(s) URL and no folder"),
    ],
)
def test_bad_setting_names_its_variable(local, name, value, advice):
    local.variables[name] = value
    line = failure_line(local.cli("load"))
    assert f"{name}=" in line and advice in line


def test_dotenv_as_people_save_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = ["\ufeffexport bq_dataset = prices # ours", "", 'AWS_INCLUDE_RESERVED=" False "', "LOG_LEVEL=warn", "BARE"]
    (tmp_path / ".env").write_bytes("\r\n".join(lines).encode())
    settings = Settings()
    assert (settings.bq_dataset, settings.aws_include_reserved, settings.log_level) == ("prices", False, "WARNING")


@pytest.mark.parametrize("line", ["GCP_PROJECT: mine", "GCP_PROJECT:mine", 'GCP_PROJECT="mine', "set GCP_PROJECT=mine"])
def test_dotenv_line_that_cannot_be_read_is_not_passed_over(local, tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(f"# settings\n\n{line}\n")
    assert failure_line(local.cli("runs")) == "runs failed: line 3 of .env is not NAME=value"


def test_proxy_from_dotenv_is_used_and_its_password_never_shown(local, tree, aws, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    local.variables["LOG_LEVEL"] = "DEBUG"
    with serving_folder(tree.folder) as proxy:
        (tmp_path / ".env").write_text(f"HTTP_PROXY={proxy.url.replace('//', '//me:hunter2@')}")
        process = local.start("load")
        assert "hunter2" not in process.communicate()[1] and process.returncode == 0
        assert len(proxy.offer_requests()) == 2


@pytest.mark.parametrize("start", ["http://me:hunter2", "me:hunter2", "http://me:hunter2/x", "http://me:hunter2 #x"])
def test_failing_proxy_shows_no_password(product, start, impatient):
    product.variables |= {"HTTP_PROXY": f"{start}@127.0.0.1:{free_port()}", "LOG_LEVEL": "DEBUG"}
    result = product.cli("load")
    assert result.exit_code == 1 and "PROXY" in result.stderr and "hunter2" not in result.stderr


def test_no_network(product, impatient):
    closed = f"http://127.0.0.1:{free_port()}"
    product.variables |= {"AWS_PRICING_BASE_URL": closed, "BIGQUERY_EMULATOR_HOST": closed}
    assert "check the network and HTTPS_PROXY" in failure_line(product.cli("load"))


def test_request_to_google_that_gets_no_reply_times_out(cloud, relay, impatient):
    relay.faults[""] += [lambda call: time.sleep(30)] * 9
    assert "timed out" in failure_line(cloud.cli("runs"))


def test_no_credentials(local, tmp_path):
    """A file that is named but missing ends Google's search before it asks any server."""
    local.variables |= {"GCP_PROJECT": "mine", "GOOGLE_APPLICATION_CREDENTIALS": str(tmp_path / "none.json")}
    assert "run `gcloud auth application-default login`" in failure_line(local.cli("load"))


def test_missing_bucket_rights_or_billing_and_a_wrong_location(cloud, relay, aws):
    def line_when(step, *refusal):
        relay.faults[step].append(lambda call: call.refuse(*refusal))
        return failure_line(cloud.cli("load"))

    denied = (403, "accessDenied", "Access Denied")
    assert "gcloud auth application-default login" in line_when(r"GET ", 401, "authError", "Invalid Credentials")
    relay.faults.clear()
    assert "needs roles/bigquery.jobUser" in line_when(r"POST \S+/jobs", *denied)
    assert "needs roles/bigquery.user on the project" in line_when(r"POST \S+/datasets(\?\S*)? ", *denied)
    assert line_when(r"POST \S+/jobs", 403, "billingNotEnabled", "Enable billing").endswith(": Enable billing")
    assert "needs roles/storage.objectAdmin" in line_when("GET /storage/v1/b/[^/]+/o", 403, "forbidden", "No access")
    elsewhere = "Cannot read and write in different locations: source: EU, destination: US"
    assert "must share one location" in line_when(".*sourceUris", 400, "invalid", elsewhere)
    assert "BQ_LOCATION" not in failure_line(cloud.cli("query", "SELECT location FROM aws_pricing"))

    cloud.variables["BQ_LOCATION"] = "EU"
    not_there = (404, "notFound", "Not found: Dataset was not found in location EU")
    assert line_when(r"POST \S+/jobs", *not_there).endswith("is in US; set BQ_LOCATION=US")
    cloud.variables |= {"BQ_LOCATION": "US", "GCS_STAGING_BUCKET": "absent"}
    assert "create it with `gcloud storage buckets create gs://absent`" in failure_line(cloud.cli("load"))
    del cloud.variables["GCS_STAGING_BUCKET"]
    assert "GCS_STAGING_BUCKET is not set" in failure_line(cloud.cli("load"))


def test_failure_on_cloud_run_is_a_json_line_with_severity(cloud):
    cloud.variables |= {"CLOUD_RUN_JOB": "pricing", "AWS_MAX_WORKERS": "many"}
    line = json.loads(failure_line(cloud.cli("load")))
    assert line["severity"] == "ERROR" and "AWS_MAX_WORKERS='many'" in line["message"]
