"""Charts in one style, as inline SVG or as files.

Letters are drawn as outlines from a font that is installed with Kakite, so Japanese looks the same
on every machine. Labels are never read as mathematics: give a log axis a plain tick formatter.
"""

import base64
import dataclasses
import functools
import io
import itertools
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike, NDArray

from kakite.index.controls import safe
from kakite.index.errors import Error
from kakite.index.locks import Lock
from kakite.reports.files import write

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

# After Okabe and Ito, for colour-blind readers. Markers tell lines apart in grey print.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#7a7f87", "#d55e00", "#1d2430")
MARKERS = "osD^vPX*h"
FORMATS = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}

_INK, _RULE = "#1d2430", "#dfe2e7"
# For names in Korean or simplified Chinese: the fonts that come with Windows, macOS and Linux.
_WIDER_FONTS = ("Malgun Gothic", "Microsoft YaHei", "Arial Unicode MS", "Noto Sans CJK JP")
_NARROW = 3.5  # inches, which a telephone shows at about their own size
_LOCK = Lock()  # matplotlib's settings are global


@dataclass(frozen=True)
class Chart:
    """`draw` fills the axes, `size` is in inches, and `title` says in words what is shown.

    On a narrow screen a chart is drawn again to fit or, if it is `rigid`, scrolls.
    """

    title: str
    draw: Callable[["Axes"], None]
    size: tuple[float, float] = (6.2, 4.2)
    rigid: bool = False
    narrow_height: float | None = None

    @functools.cached_property
    def narrow(self) -> "Chart":
        return dataclasses.replace(self, size=(_NARROW, self.narrow_height or self.size[1]))

    def svg(self) -> Markup:
        """An element to put in a page."""
        document = self.image("svg").decode()
        start = Markup('<svg role="img" aria-label="{}"').format(self.title)
        return start + Markup(document.partition("<svg")[2])

    def data_url(self, format: str) -> str:
        return f"data:{FORMATS[format]};base64,{base64.b64encode(self.image(format)).decode()}"

    def save(self, path: str | os.PathLike[str]) -> Path:
        return write(path, self.image(Path(path).suffix[1:].lower()))

    def image(self, format: str) -> bytes:
        """The content of an svg, png or pdf file."""
        if format not in FORMATS:
            raise Error(f"a chart is saved as svg, png or pdf, not {format!r}.")
        return self._svg if format == "svg" else self._render(format)

    @functools.cached_property
    def _svg(self) -> bytes:
        # Comments repeat the labels, with any control characters that XML forbids. Groups' ids
        # would clash when a page holds two charts.
        return re.sub(rb'(?s)<!--.*?-->|(?<=<g) id="[^"]*"', b"", self._render("svg"))

    def _render(self, format: str) -> bytes:
        from matplotlib import style
        from matplotlib.figure import Figure

        stamps = ("CreationDate",) if format == "pdf" else ("Date", "Format", "Type")
        blank = dict.fromkeys(("Creator", *stamps))
        with _LOCK, style.context(["default", _style()]), io.BytesIO() as output:
            figure = Figure(self.size, layout="constrained")
            self.draw(figure.subplots())
            figure.savefig(output, format=format, dpi=300, metadata=blank)
            return output.getvalue()


class Series(NamedTuple):
    """A line, with a band from `low` to `high` if they are given."""

    name: str
    x: ArrayLike
    y: ArrayLike
    low: ArrayLike | None = None
    high: ArrayLike | None = None


def lines(title: str, series: Sequence[Series], *, x_label: str, y_label: str) -> Chart:
    """Curves over whole numbers, such as a training size or a rank."""

    def draw(axes: "Axes") -> None:
        from matplotlib.ticker import MaxNLocator

        drawn = []
        for line, marker in zip(series, itertools.cycle(MARKERS)):
            points = np.size(line.x)
            drawn += axes.plot(line.x, line.y, marker=marker, markevery=1 + points // 20)
            if line.low is not None and line.high is not None:
                shade: dict[str, Any] = {"color": drawn[-1].get_color(), "alpha": 0.18}
                # Only a thick edge shows the band of a single point.
                axes.fill_between(line.x, line.low, line.high, lw=6 * (points == 1), **shade)
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(axis="y")
        legend(axes, drawn, [line.name for line in series])

    return Chart(title, draw)


def matrix(
    title: str, shares: NDArray[np.float64], names: Sequence[str], *, x_label: str, y_label: str
) -> Chart:
    """A square table of shares from 0 to 1, shaded. It is legible for a few dozen names."""

    def draw(axes: "Axes") -> None:
        axes.pcolormesh(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1.1, ec="white", lw=1)
        middles, short = np.arange(len(names)) + 0.5, shorten_all(names)
        axes.set_xticks(middles, short, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(middles, short)
        axes.set(xlabel=x_label, ylabel=y_label, ylim=(len(names), 0))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        for row, column in np.argwhere(shares >= 0.005):
            share = shares[row, column]
            colour = "white" if share > 0.45 else _INK
            place = middles[column], middles[row]
            axes.text(*place, f"{share:.2f}", ha="center", va="center", size=8.5, color=colour)

    return Chart(title, draw, (2.4 + 0.38 * len(names), 2 + 0.3 * len(names)), rigid=True)


def legend(axes: "Axes", keys: Sequence["Artist"], names: Sequence[str]) -> None:
    """Above the chart, in as many columns as fit."""
    short = shorten_all(names)
    column = 0.6 + 0.075 * max(map(_width, short))  # inches
    columns = max(int(inches(axes) / column), 1)
    spacing = {"columnspacing": 1.2, "handlelength": 1.5, "handletextpad": 0.5}
    axes.figure.legend(keys, short, loc="outside upper center", ncols=columns, **spacing)


def inches(axes: "Axes") -> float:
    """The width of the whole chart."""
    return axes.figure.bbox.width / axes.figure.dpi


def shorten_all(names: Sequence[str], longest: int = 28) -> list[str]:
    """A name that is too long first loses its end in brackets, unless that tells it apart."""
    stems = [re.split(r"(?<=\S)\s?[（(]", name)[0] for name in names]
    uses = Counter(stems)
    return [
        shorten(stem if uses[stem] == 1 and _width(name) > longest else name, longest)
        for name, stem in zip(names, stems, strict=True)
    ]


def shorten(name: str, longest: int = 28) -> str:
    """A name on one line, at most so many Latin letters wide. Its end is kept."""
    name = safe(" ".join(name.split()))
    if _width(name) <= longest:
        return name
    head, tail = name[:longest], name[-longest:]
    while _width(tail) > longest // 3:
        tail = tail[1:]
    while _width(head + tail) > longest - 2:
        head = head[:-1]
    return f"{head}…{tail}"


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


@functools.cache
def _style() -> dict[Any, Any]:
    from cycler import cycler
    from matplotlib.font_manager import fontManager

    # Importing this package would change the font of the user's own plots.
    font = distribution("matplotlib-fontja").locate_file("matplotlib_fontja/fonts/ipaexg.ttf")
    fontManager.addfont(str(font))
    installed = [name for name in _WIDER_FONTS if name in fontManager.get_font_names()]
    return {
        "font.family": ["IPAexGothic", "DejaVu Sans", *installed],
        "text.parse_math": False,
        "svg.hashsalt": "kakite",  # the same chart gives the same bytes
        "pdf.fonttype": 42,  # journals refuse Type 3 fonts
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": _RULE,
        "legend.frameon": False,
        "lines.markersize": 4.5,
        **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), _INK),
    }
