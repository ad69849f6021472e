"""The parts that a page fetches and shows in place."""

from fastapi import APIRouter, Response

from kakite.reports.explain import explain_report
from kakite.reports.map import map_report
from kakite.reports.provenance import Input
from kakite.reports.reasons import reason
from kakite.reports.report import Report
from kakite.reports.rolling import rolling_report
from kakite.web import uploads
from kakite.web.bodies import ExplainBody, MapBody, QueryBody, RollingBody
from kakite.web.rendering import Words, html
from kakite.web.service import Served

router = APIRouter(prefix="/view", include_in_schema=False)


@router.post("/answer")
async def answer(body: QueryBody, service: Served, t: Words) -> Response:
    found = await service.ask(body, len(body.text))
    return html("answer.html", t, answer=found, reason=reason(found, t))


@router.post("/explain")
def explain(body: ExplainBody, service: Served, t: Words, whole: bool = False) -> Response:
    inputs = [Input.of_text(body.name, body.text)]
    return _drawn(explain_report(body(service.index), inputs=inputs, language=t.language), whole)


@router.post("/rolling")
def rolling(body: RollingBody, service: Served, t: Words, whole: bool = False) -> Response:
    inputs = [Input.of_text(body.name, body.text)]
    return _drawn(rolling_report(body(service.index), inputs=inputs, language=t.language), whole)


@router.post("/map")
def draw_map(body: MapBody, service: Served, t: Words, whole: bool = False) -> Response:
    inputs = [Input.of_text(name, text) for name, text in body.texts.items()]
    return _drawn(map_report(body(service.index), inputs=inputs, language=t.language), whole)


def _drawn(report: Report, whole: bool) -> Response:
    """As a part of the page, or `whole`, as a file to save."""
    if whole:
        return Response(report.html().encode(errors="replace"), media_type="text/html")
    name = report.template.removesuffix(".html")
    return html("drawn.html", report.labels, name=name, body=report.body())


@router.post("/added")
async def added(sent: uploads.Sent, service: Served, t: Words) -> Response:
    return html("added.html", t, summary=await service.add(*sent))
