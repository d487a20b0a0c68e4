"""The file's service account and proxy, as the variables that Google's clients read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import msgspec

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.postgres.config import Config
from aws_pricing_to_bq.settings import Settings
from aws_pricing_to_bq.warehouse.export_location import with_default_project


class _Key(msgspec.Struct):
    project_id: str | None = None


@contextmanager
def google_access(config: Config, settings: Settings) -> Iterator[Settings]:
    """Yields the settings to use meanwhile. As in BQ2PG, the service account's project serves if none is set."""
    settings.export_proxies()
    variables: dict[str, str] = {}
    if proxy := _proxy_url(config):
        variables |= {"http_proxy": proxy, "https_proxy": proxy}
    if config.sa_path:
        file = config.sa_path.expanduser()
        settings = with_default_project(settings, lambda: _project_of(file))
        variables["GOOGLE_APPLICATION_CREDENTIALS"] = str(file)
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield settings
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


def _proxy_url(config: Config) -> str | None:
    if not config.proxy_host:
        return None
    scheme, _, address = config.proxy_host.get_secret_value().strip().rpartition("://")
    if config.proxy_user:
        password = config.proxy_password.get_secret_value() if config.proxy_password else ""
        address = f"{quote(config.proxy_user, safe='')}:{quote(password, safe='')}@{address.rpartition('@')[2]}"
    return f"{scheme or 'http'}://{address}"


def _project_of(file: Path) -> str | None:
    try:
        return msgspec.json.decode(file.read_bytes(), type=_Key).project_id
    except OSError as error:  # its text is the setting, where a key itself is sometimes pasted
        raise PricingError(f"cannot read the file that sa_path or BQ2PGSA names: {error.strerror}") from None
    except msgspec.DecodeError:
        raise PricingError(f"{file} is not a service account's JSON key") from None
