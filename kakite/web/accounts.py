"""Many accounts at once: new ones against the candidates, and the candidates against each other."""

from typing import Any

from fastapi import APIRouter, Response

from kakite.index.errors import Error, StorageError
from kakite.reports.explain import explain_report
from kakite.reports.provenance import Input, Provenance
from kakite.reports.reasons import reason
from kakite.retrieval.explanation.basis import basis
from kakite.web.bodies import Body
from kakite.web.messages import worded
from kakite.web.rendering import Words, html
from kakite.web.service import Served
from kakite.web.sources import Listed
from kakite.web.state import Stamped
from kakite.web.views import Draw

_RATE, _LINK_RATE = 0.05, 0.1

router = APIRouter(prefix="/view", include_in_schema=False)


class Pair(Body):
    first: str
    second: str


def _settings(service: Served, rate: float) -> dict[str, object]:
    with service.index.reader.view() as view:
        return {"index": service.folder.path.name, "false_match_rate": rate, **basis(view)}


def _part(name: str, t: Words, provenance: Provenance | None, **values: Any) -> Response:
    """With its provenance, it is a file to save."""
    template = "saved.html" if provenance else f"{name}.html"
    return html(template, t, 200, part=name, provenance=provenance, **values)


@router.post("/accounts")
def accounts(
    listed: Listed, service: Served, stamp: Stamped, t: Words, whole: bool = False
) -> Response:
    posts, answers, error = listed.corpora(), [], None
    try:
        answers = service.index.query_accounts(posts, 1, whole_batch=True, false_match_rate=_RATE)
    except StorageError:
        raise
    except Error as refusal:  # the cards are still needed, to put it right
        error = worded(str(refusal), t)
    order = {"match": 0, "no_match": 1}
    answers.sort(key=lambda each: order.get(each.verdict or "", 2))
    provenance = None
    if whole:
        settings = _settings(service, _RATE)
        for source in listed.sources:
            settings |= source.options.model_dump(exclude_defaults=True)
        provenance = Provenance(settings, [Input.of_bytes(*each) for each in listed.files])
    rows = [(each, reason(each, t)) for each in answers]
    values = {"rows": rows, "error": error, "listed": listed, "posts": posts, "rate": _RATE}
    return stamp(_part("answers", t, provenance, **values))


@router.post("/links")
def links(service: Served, stamp: Stamped, t: Words, whole: bool = False) -> Response:
    found = service.index.link(false_match_rate=_LINK_RATE)
    provenance = Provenance(_settings(service, _LINK_RATE)) if whole else None
    return stamp(_part("links", t, provenance, links=found, rate=_LINK_RATE))


@router.post("/pair")
def pair(body: Pair, draw: Draw) -> Response:
    return draw(
        lambda index: explain_report(
            index.explain_link(body.first, body.second), language=draw.language
        )
    )
