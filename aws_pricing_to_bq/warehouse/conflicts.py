"""Writers read, plan, and then commit only if nobody has written meanwhile. One that was overtaken starts again."""

from collections.abc import Callable
from typing import TypeVar

import tenacity

from aws_pricing_to_bq.errors import ConflictError
from aws_pricing_to_bq.logs import log

T = TypeVar("T")

_ATTEMPTS = 10


def retrying_conflicts(attempt: Callable[[], T]) -> T:
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(ConflictError),
        stop=tenacity.stop_after_attempt(_ATTEMPTS),
        before_sleep=lambda _: log.info("another run wrote first; planning again"),
        reraise=True,
    )(attempt)
