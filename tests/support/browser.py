"""Headless Chromium, for the pages."""

import shutil
from contextlib import contextmanager

from tests.support.processes import unavailable

_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
WIDE, NARROW = 1280, 375
HOSTILE = """</script><img src=x onerror="document.title='run'"><a href='http://127.0.0.1:9/'>{{ 7*7 }}</a>"""


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        unavailable("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_OFFLINE)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def opened(browser, file, width=WIDE, **options):
    """The page with its charts drawn. It may make no request and log no error, and must fit the width."""
    page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    try:
        page.goto(file.as_uri())
        assert errors == []
        for chart in page.locator(".chart").all():
            chart.locator(".main-svg").first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        yield page
        assert (requests, errors) == ([file.as_uri()], [])
    finally:
        page.close()


def table_rows(page, section):
    """The visible cells of each row, a line of a cell as one space."""
    cells = "rows => rows.map(row => [...row.cells].filter(cell => cell.offsetParent).map(cell => cell.innerText))"
    rows = page.locator(f"{section} tbody tr").evaluate_all(cells)
    return [[" ".join(cell.split()) for cell in row] for row in rows]


def tiles(page):
    return dict(zip(page.locator("dt").all_inner_texts(), page.locator("dd span").all_inner_texts(), strict=True))
