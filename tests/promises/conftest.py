from decimal import Decimal

import pytest

from tests.support.offers import offer
from tests.support.relay import Relay
from tests.support.server import running


class Editions:
    """Two services, whose every price is the number of the edition. Each edition also swaps one product."""

    def __init__(self, tree):
        self._tree, self.number, self.prices = tree, 0, {}
        self.publish()

    def publish(self, *services):
        self.number += 1
        self.version = f"2026010100{self.number:02}00"
        for service in services or ("EC2", "S3"):
            prices = dict.fromkeys(["a", f"new{self.number}"], str(self.number))
            self._tree.publish(service, self.version, {"us-east-1": offer(prices)})
            self.prices = {key: price for key, price in self.prices.items() if key[0] != service}
            self.prices |= {(service, "us-east-1", f"{sku}.T"): Decimal(price) for sku, price in prices.items()}
        return self.prices

    def file(self, service):
        """The part of a path by which to give the service's current file a fault."""
        return f"/{service}/{self.version}/us-east-1/"


@pytest.fixture
def aws(tree):
    return Editions(tree)


@pytest.fixture
def relay(emulators, cloud):
    """Stands between `cloud` and the emulators."""
    with running(Relay(emulators)) as relay:
        relay.serve(cloud)
        yield relay
