"""One HTML file that needs nothing else."""

import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
from markupsafe import Markup

from kakite.index.controls import safe
from kakite.reports.charts import Chart
from kakite.reports.files import write
from kakite.reports.language import Labels, catalogue
from kakite.reports.provenance import Provenance
from kakite.retrieval.explanation.leaders import names_favourite
from kakite.retrieval.search.copies import Passage


@dataclass(frozen=True)
class Report:
    """A template with its values. It also sees `charts`, `provenance` and the labels, as `t`."""

    template: str
    labels: Labels
    provenance: Provenance
    values: Mapping[str, object] = field(default_factory=dict)
    charts: Mapping[str, Chart] = field(default_factory=dict)

    def html(self) -> str:
        shared = {"charts": self.charts, "provenance": self.provenance}
        return render(self.template, self.labels, **shared, **self.values)

    def body(self) -> Markup:
        """What is between the title and the footer, for a page. It is in NAME_body.html."""
        template = self.template.replace(".html", "_body.html")
        return Markup(render(template, self.labels, charts=self.charts, **self.values))

    def save(self, path: str | os.PathLike[str]) -> Path:
        return write(path, self.html().encode(errors="replace"))

    def save_charts(self, folder: str | os.PathLike[str], format: str = "svg") -> list[Path]:
        """Each chart as an svg, png or pdf file of its own, for a paper."""
        return [chart.save(Path(folder, f"{name}.{format}")) for name, chart in self.charts.items()]


def render(template: str, labels: Labels, /, **values: object) -> str:
    """A page or a part of one. Every value is escaped, and its control characters spelled out."""
    page = environment_for(labels).get_template(template).render(values)
    return safe(page, keep="\n\r\t")


@functools.cache
def environment_for(labels: Labels) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("kakite.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"t": labels, "names_favourite": names_favourite}
    environment.filters["number"] = _number
    environment.filters["longest"] = _longest
    environment.filters["percent"] = _percent
    environment.filters["inert"] = safe
    environment.filters["setting"] = functools.partial(_setting, labels)
    return environment


def _longest(passages: Sequence[Passage]) -> list[Passage]:
    """A few of each kind, each wording once."""
    ranked = sorted({p.text: p for p in reversed(passages)}.values(), key=lambda p: p.start - p.end)
    most = {"shared": 10, "repeated": 5, "overused": 5}
    return [p for kind, n in most.items() for p in [p for p in ranked if p.kind == kind][:n]]


def _percent(probability: float) -> str:
    """Rounding must not turn it into a certainty."""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"


def _setting(t: Labels, word: object, of: str = "") -> object:
    """A setting's name, or a value `of` it, in the reader's language."""
    key = "setting." + f"{of} {word}".strip().replace(" ", "_")
    return t(key) if key in catalogue() else word


def _number(value: float | None, spec: str = ".3f") -> str:
    return "–" if value is None else format(value, spec)
