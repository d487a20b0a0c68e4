"""The file's service account and proxy, as the variables that Google's clients read."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import getproxies

import msgspec

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.logs import log
from aws_pricing_to_bq.postgres.config import Config
from aws_pricing_to_bq.settings import Settings
from aws_pricing_to_bq.warehouse.export_location import with_default_project

_SCHEMES = ("http", "https")


class _Key(msgspec.Struct):
    project_id: str | None = None


@contextmanager
def google_access(config: Config, settings: Settings) -> Iterator[Settings]:
    """Yields the settings to use meanwhile. As in BQ2PG, the service account's project serves if none is set."""
    settings.export_proxies()
    variables = {f"{scheme}_proxy": _with_credentials(url, config) for scheme, url in _proxies(config).items()}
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


def _proxies(config: Config) -> dict[str, str]:
    """By scheme. As in BQ2PG, a bare host name sets no proxy: it says which one the credentials are for."""
    if not config.proxy_host:
        return {}
    host = config.proxy_host.get_secret_value().strip()
    if not re.fullmatch(r"[\w.-]+", host):
        return dict.fromkeys(_SCHEMES, host)
    found = {
        scheme: url
        for scheme, url in getproxies().items()
        if scheme in _SCHEMES and urlsplit(url if "://" in url else f"//{url}").hostname == host.lower()
    }
    if not found:
        log.warning("proxy_host is not used: it has no port, and HTTPS_PROXY does not name it; write it as host:port")
    return found


def _with_credentials(url: str, config: Config) -> str:
    scheme, _, address = url.rpartition("://")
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
