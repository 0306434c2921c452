"""Just enough of a chart: two scales, their axes, and marks. Styles come from the page."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from treestab.arrays import Floats
from treestab.plain import visible
from treestab.render.wording import date, exact, short

WIDTH = 440
LARGEST = 1e300  # an axis stops here, so that its length is a number
CHARACTER = 7.4  # the width to allow for one, in the chart's units
SHAPES = {
    "circle": "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
    "square": "m-4.5-4.5h9v9h-9z",
    "triangle": "m0-6l6 10.5h-12z",
    "diamond": "m0-6l6 6l-6 6l-6-6z",
}


def element(tag: str, content: str = "", **attributes: str | float) -> Markup:
    """Everything is escaped, unless it is already Markup."""
    pairs = (
        Markup(' {}="{}"').format(
            name.rstrip("_").replace("_", "-"),
            f"{value:.1f}" if isinstance(value, float) else visible(str(value)),
        )
        for name, value in attributes.items()
    )
    text = content if isinstance(content, Markup) else visible(content)
    return Markup("<{0}{1}>{2}</{0}>").format(tag, Markup().join(pairs), text)


def text(x: float, y: float, content: str, anchor: str = "start", style: str = "label") -> Markup:
    return element("text", content, x=float(x), y=float(y), text_anchor=anchor, class_=style)


def marker(x: float, y: float, shape: str, style: str) -> Markup:
    return element("path", d=f"M{x:.1f} {y:.1f}{SHAPES[shape]}", class_=style)


def picture(parts: Iterable[Markup], height: float, description: str) -> Markup:
    box = f"0 0 {WIDTH} {height:.0f}"
    return element("svg", Markup().join(parts), viewBox=box, role="img", aria_label=description)


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    is_date: bool = False
    whole: bool = False

    @classmethod
    def over(
        cls,
        title: str,
        values: Floats | Sequence[float],
        is_date: bool = False,
        whole: bool = False,
    ) -> Axis:
        low, high = np.clip([np.min(values), np.max(values)], -LARGEST, LARGEST).tolist()
        room = max(0.05 * (high - low) or 0.1 * abs(low) or 1.0, 1 / LARGEST, 1e-14 * abs(low))
        return cls(title, low - room, high + room, is_date, whole)

    def ticks(self) -> list[tuple[float, str]]:
        if self.is_date:
            shown = 10 if self.high - self.low > 4 * 86400 else 16
            return [
                (at, date(round(at))[:shown])
                for at in np.linspace(self.low, self.high, 7)[1::2].tolist()
            ]
        rough = (self.high - self.low) / 5
        power = 10.0 ** math.floor(math.log10(rough))
        step = max(
            next(power * size for size in (1, 2, 5, 10) if power * size >= rough), self.whole
        )
        places = [
            step * index
            for index in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        ]
        largest = max(abs(self.low), abs(self.high))
        unit, suffix = next(
            (
                pair
                for pair in ((1e9, "bn"), (1e6, "m"), (1e3, "k"))
                if 1e13 > largest >= 10 * pair[0] and step >= pair[0] / 10
            ),
            (1, ""),
        )
        return [(at, exact(at / unit, 10) + suffix * bool(at)) for at in places]


class Chart:
    def __init__(self, x: Axis, y: Axis, height: int = 250) -> None:
        self._height, y_ticks = height, y.ticks()
        self.left = 12 + CHARACTER * max((len(label) for _, label in y_ticks), default=0)
        self.top, self.bottom, self.right = 24.0, height - 40.0, WIDTH - 14.0
        self.x, self.y = _scale(x, self.left, self.right), _scale(y, self.bottom, self.top)
        self.parts = [text(0, 12, short(y.title), style="title")]
        for at, label in y_ticks:
            self.path([self.left, self.right], [self.y(at)] * 2, "grid", scaled=False)
            self.parts.append(text(self.left - 6, self.y(at) + 4, label, "end", "tick"))
        self.parts += _bottom_axis(x, self.x, self.left, self.right, self.bottom)

    def path(
        self, xs: Iterable[float], ys: Iterable[float], style: str, scaled: bool = True
    ) -> None:
        points = (
            zip(map(self.x, xs), map(self.y, ys), strict=True)
            if scaled
            else zip(xs, ys, strict=True)
        )
        self.parts.append(
            element("path", d="M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points), class_=style)
        )

    def strokes(
        self, xs: Iterable[float], lows: Iterable[float], highs: Iterable[float], style: str
    ) -> None:
        """Upright strokes. One of no length is a dot."""
        drawn = dict.fromkeys(
            f"M{self.x(x):.1f} {self.y(low):.1f}V{self.y(high):.1f}"
            for x, low, high in zip(xs, lows, highs, strict=True)
        )
        self.parts.append(element("path", d="".join(drawn), class_=style))

    def mark(self, x: float, y: float, shape: str, style: str) -> None:
        self.parts.append(marker(self.x(x), self.y(y), shape, style))

    def finish(self, description: str, legend: Sequence[tuple[str, str, str]] = ()) -> Markup:
        """Each entry of the legend is a shape (or "line"), its style and its meaning."""
        for index, (shape, style, meaning) in enumerate(legend):
            y = self._height + 10 + 18 * index
            key = (
                element("path", d=f"M0 {y}h22", class_=style)
                if shape == "line"
                else marker(11, y, shape, style)
            )
            self.parts += [key, text(28, y + 4, short(meaning, 62))]
        return picture(self.parts, self._height + 18 * len(legend) + 4, description)


def bars(
    rows: Sequence[tuple[str, float, str]], title: str, description: str, highest: float = 0
) -> Markup:
    """Each row is a name, a length, and the note at the bar's end."""
    names = [short(name, 22) for name, *_ in rows]
    left = 8 + CHARACTER * max(map(len, names))
    right = WIDTH - 8 - CHARACTER * max(len(note) for _, _, note in rows)
    axis = Axis(title, 0, highest or max(length for _, length, _ in rows) or 1)
    x, parts = _scale(axis, left, right), []
    for index, (name, (_, length, note)) in enumerate(zip(names, rows, strict=True)):
        y = 4.0 + 21 * index
        parts.append(text(left - 6, y + 12, name, "end"))
        parts.append(
            element("rect", x=left, y=y, width=max(x(length) - left, 1.0), height=15, class_="bar")
        )
        parts.append(text(x(length) + 5, y + 12, note))
    bottom = 6.0 + 21 * len(rows)
    return picture(parts + _bottom_axis(axis, x, left, right, bottom), bottom + 42, description)


def _scale(axis: Axis, start: float, end: float) -> Callable[[float], float]:
    return lambda value: start + (end - start) * (float(value) - axis.low) / (axis.high - axis.low)


def _bottom_axis(
    axis: Axis, x: Callable[[float], float], left: float, right: float, y: float
) -> list[Markup]:
    ticks = axis.ticks()
    if sum(len(label) + 1 for _, label in ticks) * CHARACTER > 0.9 * (right - left):
        ticks = ticks[::2]
    marks = "".join(f"M{x(at):.1f} {y:.1f}v4" for at, _ in ticks)
    return [
        element("path", d=f"M{left:.1f} {y:.1f}H{right:.1f}{marks}", class_="axis"),
        *(text(x(at), y + 17, label, "middle", "tick") for at, label in ticks),
        text((left + right) / 2, y + 34, short(axis.title), "middle", "title"),
    ]
