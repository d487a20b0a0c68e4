"""Renders a template into one file that holds its own styles, scripts and data."""

from base64 import b64encode
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from aws_pricing_to_bq import __version__
from aws_pricing_to_bq.errors import UsageError, needs_extra
from aws_pricing_to_bq.private_files import make_private
from aws_pricing_to_bq.report import text

with needs_extra("report"):
    import jinja2
    from plotly.offline import get_plotlyjs

_TEMPLATES = Path(__file__).with_name("templates")


def require_page_path(out: Path) -> None:
    """Checked before any query. The suffix keeps a slip from replacing the warehouse or a bill."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{out} does not end in .html")
    if not out.parent.is_dir():
        raise UsageError(f"there is no folder {out.parent}")


def write_page(out: Path, template: str, *, has_charts: bool, is_private: bool = False, **values: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= text.FILTERS
    scripts = [get_plotlyjs(), (_TEMPLATES / "charts.js").read_text(encoding="utf-8")] if has_charts else []
    # The browser itself then refuses any request, and any script but these.
    allowed = " ".join(f"'sha256-{b64encode(sha256(each.encode()).digest()).decode()}'" for each in scripts)
    page = environment.get_template(template).render(
        scripts=scripts, allowed_scripts=allowed or "'none'", made_at=datetime.now(UTC), version=__version__, **values
    )
    if is_private:
        out.touch()
        make_private(out)
    out.write_bytes(page.encode())
