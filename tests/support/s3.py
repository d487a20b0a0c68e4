"""An S3 server on loopback: moto, in a thread of the test process."""

from contextlib import contextmanager

import boto3
import pytest
import requests
from moto.server import ThreadedMotoServer

from tests.support.processes import free_port


@contextmanager
def running_s3():
    """Gives a client. Meanwhile AWS's variables point at the server, and no file or metadata address is asked."""
    port = free_port()
    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "invented",
        "AWS_SECRET_ACCESS_KEY": "invented",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": "",
        "AWS_SHARED_CREDENTIALS_FILE": "",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("AWS_PROFILE", raising=False)
        for name, value in variables.items():
            patch.setenv(name, value)
        server.start()
        try:
            yield boto3.Session().client("s3")
        finally:
            requests.post(f"http://127.0.0.1:{port}/moto-api/reset")  # its buckets outlive the server
            server.stop()
