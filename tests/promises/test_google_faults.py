"""Google's own clients against a loopback relay that stalls, forgets jobs and refuses rights."""

import json
import re
import time

import pytest

from aws_pricing_to_bq import gcp
from tests.costs.reports import line, write
from tests.promises.checks import failure_line, statuses
from tests.support.relay import PUBLISH, Call

NEW_JOB, POLL = r"POST \S+/jobs\?", r"GET \S+/(jobs|queries)/"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(gcp, "REQUEST_TIMEOUT_S", 3)


def stall(call):
    time.sleep(4)
    call.close_connection = True


def no_such_job(call):
    call.refuse(404, "notFound", "Not found: Job test-proj:US.aws_pricing_1")


def still_running(call):
    job = call.forward().json()
    call.answer(job | {"status": {"state": "RUNNING"}})


def job_ids(relay, pattern):
    return [re.search(r"aws_pricing_[0-9a-f]{32}", each)[0] for each in relay.requests if re.match(pattern, each, re.S)]


def test_stalled_requests_are_sent_again(cloud, relay, aws, impatient):
    for step in (PUBLISH, "GET /storage/v1/b/[^/]+/o"):
        relay.faults[step].append(stall)
    assert cloud.load().changed == 2
    assert not any(relay.faults.values()) and cloud.prices() == aws.prices
    first, second = job_ids(relay, PUBLISH)
    assert first == second


def test_job_over_the_rate_limit_is_repeated_under_a_new_id(cloud, relay, aws):
    def failed(call):
        error = {"reason": "jobRateLimitExceeded", "message": "Job exceeded rate limits"}
        call.answer(json.loads(call.body) | {"status": {"state": "DONE", "errorResult": error, "errors": [error]}})

    relay.faults[PUBLISH].append(failed)
    assert cloud.load().changed == 2
    assert len(set(job_ids(relay, PUBLISH))) == 2
    assert (cloud.prices(), statuses(cloud)) == (aws.prices, ["succeeded"])


def test_job_that_is_not_found_never_means_that_nothing_is_loaded(cloud, relay, aws, request, tmp_path):
    def lost(times):
        def lose(call):
            relay.faults[POLL] += [no_such_job] * times
            Call.lose_the_reply(call)

        relay.faults[NEW_JOB + ".*pricing_snapshots"].append(lose)

    cloud.load()
    bill = write(tmp_path / "bill.csv", [line()])
    lost(times=1)
    result = cloud.cli("cur", "load", bill)
    assert result.exit_code == 0, result.stderr
    built_with = cloud.value("SELECT price_generation FROM cur_format")
    assert built_with and not any(relay.faults.values())
    request.getfixturevalue("impatient")  # only now, since the emulator is slow to build the models
    lost(times=1000)
    assert "BigQuery does not find job" in failure_line(cloud.cli("cur", "refresh"))
    relay.faults.clear()
    assert cloud.value("SELECT price_generation FROM cur_format") == built_with


def test_job_that_is_given_up_is_cancelled(cloud, relay, impatient):
    relay.faults[NEW_JOB].append(still_running)
    relay.faults[POLL] += [lambda call: call.refuse(503, "backendError", "busy")] * 1000
    assert "cannot reach BigQuery" in failure_line(cloud.cli("query", "SELECT 1"))
    assert job_ids(relay, r"POST \S+/cancel") == job_ids(relay, NEW_JOB) != []


def test_reader_pays_in_a_project_of_their_own(cloud, relay, aws):
    cloud.load()
    relay.faults[r"POST \S+/projects/test-proj/jobs"] += [lambda call: call.refuse(403, "accessDenied", "Denied")] * 9
    advice = failure_line(cloud.cli("runs"))
    assert "dataViewer" in advice and "set BQ_BILLING_PROJECT" in advice and "dataEditor" not in advice
    cloud.variables["BQ_BILLING_PROJECT"] = "readers-own"
    relay.requests.clear()
    assert cloud.prices() == aws.prices and len(cloud.json("runs")) == 1 and cloud.json("changes") == []
    assert {re.search(r"/projects/([^/]+)", each)[1] for each in relay.requests} == {"readers-own"}


def test_bytes_billed_are_noted_and_limited_for_a_whole_question_but_not_for_a_load(cloud, relay, aws):
    def billing(call):
        limit = json.loads(call.body)["configuration"]["query"].get("maximumBytesBilled")
        limits.append(limit and int(limit) / 2**30)
        if limit and int(limit) < 2**29:
            return call.refuse(400, "bytesBilledLimitExceeded", "Query exceeded limit for bytes billed")
        job = call.carry_out()
        job["statistics"]["query"]["totalBytesBilled"] = str(2**29)
        return call.answer(job)

    limits = []
    cloud.variables["BQ_MAX_GIB_BILLED"] = "1.25"
    relay.faults[NEW_JOB + '.*"query":'] += [billing] * 1000
    assert cloud.cli("load").exit_code == 0 and limits.count(None) > 10
    assert "BigQuery billed 512 MiB." in cloud.cli("query", "SELECT 1").stderr
    limits.clear()
    result = cloud.cli("search", "rate")
    assert result.exit_code == 1 and limits == [1.25, 0.75, 0.25]
    assert "BigQuery billed 1.00 GiB." in result.stderr and "more than BQ_MAX_GIB_BILLED=1.25" in result.stderr
