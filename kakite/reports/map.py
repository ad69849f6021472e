"""The report of `kakite map`."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kakite.reports.charts import COLOURS, Chart, legend, shorten, shorten_all
from kakite.reports.language import Labels
from kakite.reports.provenance import Input, Provenance
from kakite.reports.report import Report
from kakite.retrieval.explanation.map import Map
from kakite.retrieval.explanation.works import bare

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DISPUTED, _BRANCH = "#b93a1e", "#7a7f87"
# Ten for ten authors, without the vermilion that is too like the disputed texts'.
_KNOWN = [*(each for each in COLOURS if each != "#d55e00"), "#6a3d9a", "#8c6d31", "#a6b400"]
_NEAREST = 3
_MAJORITY = 0.5


class _Look(NamedTuple):
    color: str
    marker: str
    markersize: float


def map_report(map: Map, *, inputs: Sequence[Input] = (), language: str = "en") -> Report:
    t = Labels(language)
    looks = _looks(map)
    tall = 0.9 + 0.21 * len(map.points)
    labels = sum(each.author is None or map.by == "author" for each in map.points)
    keys = map.shown * (map.by == "document")
    wide, narrow = (max(least, 1 + 0.25 * labels) + 0.12 * keys for least in (5.2, 3.6))
    charts = {
        "tree": Chart(t("map.tree"), lambda axes: _tree(axes, map, looks, t), (6.2, tall)),
        "plane": Chart(
            t("map.plane"),
            lambda axes: _plane(axes, map, looks, t),
            (6.2, wide),
            narrow_height=narrow,
        ),
    }
    nearest = []
    for point, distances in zip(map.points, map.distances, strict=True):
        if point.author is None:
            pairs = zip(distances, map.points, strict=True)
            known = [
                (distance, other.name) for distance, other in pairs if other.author is not None
            ]
            nearest.append((point, sorted(known)[:_NEAREST]))
    settings: dict[str, object] = {"by": map.by, "method": map.method}
    if map.words:
        settings |= {"words": len(map.words), "culling": map.culling}
    values = {"map": map, "nearest": nearest, "bare": bare}
    return Report("map.html", t, Provenance(settings | map.basis, inputs), values, charts)


def _names(map: Map) -> dict[str, str]:
    """Each point's label. A long author's name leaves room for the work's."""
    authors = list(dict.fromkeys(point.author for point in map.points if point.author))
    short = dict(zip(authors, shorten_all(authors, 28 if map.by == "author" else 12), strict=True))
    return {
        point.name: shorten(bare(point.name))
        if point.author is None
        else f"{short[point.author]} {shorten(point.name.removeprefix(point.author), 18)}".strip()
        for point in map.points
    }


def _looks(map: Map) -> dict[str | None, _Look]:
    """By author. Colours tell authors apart only where each has several points."""
    authors = dict.fromkeys(point.author for point in map.points if point.author is not None)
    styles = zip(itertools.cycle(_KNOWN), itertools.cycle("osD^vPX"))
    if map.by == "author":
        styles = zip(itertools.repeat(_KNOWN[0]), itertools.repeat("o"))
    known = {author: _Look(*style, 5.5) for author, style in zip(authors, styles, strict=False)}
    return {None: _Look(_DISPUTED, "*", 12), **dict(known.items())}


def _tree(axes: "Axes", map: Map, looks: dict[str | None, _Look], t: Labels) -> None:
    from scipy.cluster.hierarchy import dendrogram

    tree = dendrogram(np.array(map.tree), no_plot=True)
    lowest, highest = map.tree[0][2], map.tree[-1][2]
    left = max(lowest - 0.2 * max(highest - lowest, 0.05), 0)  # bare stems would fill the chart
    order, names = tree["leaves"] or (), _names(map)
    leaves = [map.points[number] for number in order]
    nodes = {number: (left, float(row)) for row, number in enumerate(order)}
    for fork, (one, other, height, _) in enumerate(map.tree):
        (x1, y1), (x2, y2) = nodes[int(one)], nodes[int(other)]
        nodes[len(leaves) + fork] = height, (y1 + y2) / 2
        share = map.support[fork] if map.support else 1
        dashes = "-" if share > _MAJORITY else ":"
        axes.plot([x1, height, height, x2], [y1, y1, y2, y2], dashes, color=_BRANCH, lw=1)
        if map.support and share > _MAJORITY and fork < len(map.tree) - 1:
            corner: dict[str, Any] = {
                "xytext": (1.5, 2.5),
                "textcoords": "offset points",
                "in_layout": False,
                "bbox": {"fc": "white", "lw": 0, "pad": 0},  # other forks may pass behind it
            }
            axes.annotate(f"{100 * share:.0f}", nodes[len(leaves) + fork], size=7.5, **corner)
    axes.set_yticks(range(len(leaves)), [names[point.name] for point in leaves], size=9)
    for row, (point, label) in enumerate(zip(leaves, axes.get_yticklabels(), strict=True)):
        axes.plot(left, row, clip_on=False, zorder=3, **looks[point.author]._asdict())
        if point.author is None:
            label.set_color(_DISPUTED)
    axes.set(xlabel=t("map.distance"), ylim=(len(leaves) - 0.3, -0.7))
    axes.set_xlim(left, highest + 0.03 * max(highest - left, 0.05))
    axes.tick_params(axis="y", length=0, pad=9)
    axes.spines["left"].set_visible(False)


def _plane(axes: "Axes", map: Map, looks: dict[str | None, _Look], t: Labels) -> None:
    keys, named = {}, {point.name: point for point in map.points}
    for point in map.points:
        look = looks[point.author]._asdict()
        (keys[point.author],) = axes.plot(point.x, point.y, ls="", **look)
        if point.author is None and point.caution is None:
            other = named[point.nearest]
            axes.plot([point.x, other.x], [point.y, other.y], ":", color=_DISPUTED, lw=1, zorder=1)
    x_share, y_share = (f"{share:.0%}" for share in map.explained)
    axes.set(xlabel=t("map.axis", n=1, share=x_share), ylabel=t("map.axis", n=2, share=y_share))
    axes.margins(0.14)
    axes.set_aspect("equal", adjustable="datalim")
    if map.by == "document":
        authors = [author for author in keys if author is not None]
        legend(axes, [keys[each] for each in authors], shorten_all(authors, 14))
    _label(axes, map)


def _label(axes: "Axes", map: Map) -> None:
    """Each name goes to the nearest free place, with a line to its point if that is far."""
    figure, points, names = axes.get_figure(root=True), map.points, _names(map)
    assert figure is not None
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # nothing may move once the names are placed
    frame, unit = axes.get_window_extent(), figure.dpi / 72
    spots = axes.transData.transform(np.reshape([(point.x, point.y) for point in points], (-1, 2)))
    across, down = (
        np.arange(low, high, 2 * unit) for low, high in (frame.intervalx, frame.intervaly)
    )
    grid = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
    # Each thing in the way has a middle, half its size, and the cost of covering it.
    taken = [(spot, np.full(2, 5 * unit), 1) for spot in spots]
    to_data = axes.transData.inverted().transform
    for point, spot in sorted(zip(points, spots, strict=True), key=lambda p: bool(p[0].author)):
        if point.author is not None and map.by != "author":
            break
        colour = _DISPUTED if point.author is None else None
        label = axes.text(0, 0, names[point.name], ha="center", va="center", size=8.5, color=colour)
        half = np.array(label.get_window_extent().size) / 2 + unit
        clashes = 100 * ((grid - half < frame.p0) | (grid + half > frame.p1)).any(axis=1)
        for middle, size, cost in taken:
            apart = np.abs(grid - middle)
            clashes += cost * (
                (apart[:, 0] < half[0] + size[0]) & (apart[:, 1] < half[1] + size[1])
            )
        edges = np.clip(spot, grid - half, grid + half)
        gaps = np.hypot(*(edges - spot).T)
        best = np.lexsort((gaps + 0.3 * np.abs(grid[:, 1] - spot[1]), clashes))[0]
        taken.append((grid[best], half, 100))
        label.set(position=to_data(grid[best]))
        if gaps[best] > 9 * unit:
            line = to_data([spot, edges[best]]).T
            axes.plot(*line, color=_BRANCH, lw=0.5, zorder=0, scalex=False, scaley=False)
