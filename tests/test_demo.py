import re
from pathlib import Path

import pytest

from tests.support.offers import ROOT


def test_demo_ignores_the_users_settings_and_ends_with_the_real_command(local):
    local.variables |= {"GCP_PROJECT": "someones-project", "AWS_SERVICE_FILTER": "Nothing", "LOG_LEVEL": "loud"}
    demo = local.start("demo")
    out, err = demo.communicate()
    assert demo.returncode == 0, err
    assert "invented" in out.splitlines()[0]
    assert "rows=0 changed=0" in out
    shown = re.findall(r"(?m)^\$ aws-pricing-to-bq (\w+).*\n.*\n[- ]+\n\w", out)  # each with a table of rows
    assert shown == ["price", "compare", "quote", "estimate", "changes", "cur", "cur"]
    assert re.search(r"-m aws_pricing_to_bq load ", out.splitlines()[-1])
    assert not Path(local.variables["DUCKDB_PATH"]).exists()


@pytest.mark.parametrize("host", ["example.invalid", "192.0.2.1"])
def test_the_suite_refuses_other_addresses(local, host):
    # Only the event that a socket would raise: nothing is sent even if the guard is broken.
    code = f"import sys; sys.audit('socket.connect', None, ({host!r}, 80))"
    assert f"may not reach {host}" in local.start(program=["-c", code], cwd=ROOT).communicate()[1]
