"""Plotly figures as plain data. Floats only place the marks: what a reader sees is written from the decimals."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from html import escape
from typing import Any, NamedTuple

from aws_pricing_to_bq.report.text import clipped

Figure = dict[str, Any]

_COLOURS = ("#3b6fd4", "#e8913a", "#2a9d8f", "#9467bd", "#d1567b", "#b5a229", "#56b4e9")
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
        {
            "type": "bar",
            "name": _label(_REST if name is None else name),
            "x": [str(day) for day in by_day],
            "y": [float(amount) for amount in by_day.values()],
            "customdata": [_label(write(amount)) for amount in by_day.values()],
            "hovertemplate": "%{fullData.name}<br>%{x}: %{customdata}<extra></extra>",
            "marker": {"color": _REST_COLOUR if name is None else colours[name]},
        }
        for name, by_day in series.items()
        if by_day
    ]
    days = sorted({day for day, _, _ in rows})
    if skips_empty_days or len(days) < 8:
        spare = max(0, 6 - len(days)) / 2  # a lone bar would fill the chart
        axis = {"type": "category", "categoryarray": list(map(str, days)), "nticks": 8}
        axis["range"] = [-0.5 - spare, len(days) - 0.5 + spare]
    else:
        axis = {"type": "date", "hoverformat": _DAY_FORMAT}
    layout = {"barmode": "relative", "bargap": 0.2, "xaxis": axis, "yaxis": {"tickformat": ",~r"}}
    return {"data": traces, "layout": layout | {"showlegend": True}}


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
    top = float(max(step.value for step in periods)) * 1.15
    return {"data": traces, "layout": {"xaxis": axis, "yaxis": {"range": [0, top], "tickformat": ",~r", "nticks": 5}}}


def _label(text: str) -> str:
    """Plotly reads some tags in its labels, links among them."""
    return escape(clipped(text, 48), quote=False)
