"""Plotly figures as plain data. Floats only place the marks: what a reader sees is written from the decimals."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from html import escape
from itertools import cycle
from typing import Any, NamedTuple

from aws_pricing_to_bq.report.text import clipped

Figure = dict[str, Any]

_COLOURS = ("#3b6fd4", "#e8913a", "#2a9d8f", "#9467bd", "#d1567b", "#b5a229", "#56b4e9")
_WARM = ("#e8913a", "#bf3535", "#e3c04f", "#9c6644", "#e58fa8")
_COLD = ("#2b59b5", "#56b4e9", "#2a9d8f", "#8d7fd6", "#8fd6c9", "#6b7f99")
_AMOUNTS = {"tickformat": ",~r"}  # in full, never as 5µ or 2k
_REST, _REST_COLOUR = "All others", "#9aa3b2"
_DAY_FORMAT = "%Y-%m-%d"


class Step(NamedTuple):
    begin: date
    end: date
    value: Decimal
    label: str
    is_approximate: bool


def stacked_days(
    amounts: Iterable[tuple[date, str, Any]], write: Callable[[Any], str], *, skips_empty_days: bool = False
) -> Figure:
    """A bar for each day, split by the largest names."""
    rows = list(amounts)
    totals: Counter[str] = Counter()
    for _, name, amount in rows:
        totals[name] += abs(amount)
    colours = dict(zip((name for name, _ in totals.most_common()), _COLOURS, strict=False))
    series: dict[str | None, dict[date, Any]] = {name: defaultdict(int) for name in (*colours, None)}
    for day, name, amount in rows:
        series[name if name in colours else None][day] += amount
    traces = [
        _bars(_REST if name is None else name, by_day, write, _REST_COLOUR if name is None else colours[name])
        for name, by_day in series.items()
        if by_day
    ]
    days = sorted({day for day, _, _ in rows})
    if skips_empty_days or len(days) < 8:
        return _stacked(traces, _categories([str(day) for day in days]))
    return _stacked(traces, {"type": "date", "hoverformat": _DAY_FORMAT})


def iceberg(amounts: Iterable[tuple[date, str, Decimal]], write: Callable[[Any], str]) -> Figure:
    """A bar for each month: charges above the water in warm colours, discounts below it in cold ones."""
    series: dict[tuple[str, bool], dict[str, Decimal]] = defaultdict(dict)
    for month, name, amount in sorted(amounts, key=lambda row: -abs(row[2])):
        series[name, amount < 0][f"{month:%Y-%m}"] = amount
    colours = {False: cycle(_WARM), True: cycle(_COLD)}
    traces = [_bars(name, by_month, write, next(colours[is_below])) for (name, is_below), by_month in series.items()]
    return _stacked(traces, _categories(sorted({month for by_month in series.values() for month in by_month})))


def _bars(name: str, amounts: Mapping[Any, Any], write: Callable[[Any], str], colour: str) -> dict[str, Any]:
    return {
        "type": "bar",
        "name": _label(name),
        "x": [str(place) for place in amounts],
        "y": [float(amount) for amount in amounts.values()],
        "customdata": [_label(write(amount)) for amount in amounts.values()],
        "hovertemplate": "%{fullData.name}<br>%{x}: %{customdata}<extra></extra>",
        "marker": {"color": colour},
    }


def _categories(names: Sequence[str]) -> dict[str, Any]:
    spare = max(0, 4 - len(names)) / 2  # a lone bar would fill the chart
    return {"type": "category", "categoryarray": names, "nticks": 8, "range": [-0.5 - spare, len(names) - 0.5 + spare]}


def _stacked(traces: Sequence[Any], axis: Mapping[str, Any]) -> Figure:
    layout = {"barmode": "relative", "bargap": 0.25, "showlegend": True, "xaxis": axis, "yaxis": _AMOUNTS}
    return {"data": traces, "layout": layout}


def steps(periods: Sequence[Step]) -> Figure:
    """A value over time: dotted where its dates are approximate, and broken where it is unknown."""
    traces = []
    for is_approximate in (True, False):
        points: list[tuple[Any, Any, str]] = []
        for before, step in zip([None, *periods], periods, strict=False):
            if step.is_approximate != is_approximate:
                continue
            if before and before.end == step.begin:
                points.append((str(step.begin), float(before.value), _label(before.label)))
            points += [(str(day), float(step.value), _label(step.label)) for day in (step.begin, step.end)]
            points.append((None, None, ""))
        if points:
            x, y, labels = zip(*points, strict=True)
            line = {"color": _COLOURS[0], "width": 2.5, "dash": "dot" if is_approximate else "solid"}
            hover = {"customdata": labels, "hovertemplate": "%{x}: %{customdata}<extra></extra>"}
            traces.append({"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line} | hover)
    axis: dict[str, Any] = {"type": "date", "hoverformat": _DAY_FORMAT, "nticks": 5}
    if (periods[-1].end - periods[0].begin).days < 5:
        axis |= {"dtick": 86_400_000, "tickformat": "%b %-d"}  # else it would count hours
    last = periods[-1]
    end = {"x": [str(last.end)], "y": [float(last.value)], "marker": {"color": _COLOURS[0], "size": 7}}
    traces.append({"type": "scatter", "mode": "markers", "hoverinfo": "skip"} | end)
    low, high = (float(pick(step.value for step in periods)) for pick in (min, max))
    margin = (high - low or high) / 4
    amounts = _AMOUNTS | {"range": [max(low - margin, -margin / 4), high + margin], "nticks": 5}
    return {"data": traces, "layout": {"xaxis": axis, "yaxis": amounts}}


def _label(text: str) -> str:
    """Plotly reads some tags in its labels, links among them."""
    return escape(clipped(text, 48), quote=False)
