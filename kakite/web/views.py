"""The parts that a page fetches and shows in place."""

from fastapi import APIRouter, Response

from kakite.reports.reasons import reason
from kakite.web import uploads
from kakite.web.bodies import QueryBody
from kakite.web.rendering import Words, html
from kakite.web.service import Served

router = APIRouter(prefix="/view", include_in_schema=False)


@router.post("/answer")
async def answer(body: QueryBody, service: Served, t: Words) -> Response:
    found = await service.ask(body, len(body.text))
    return html("answer.html", t, answer=found, reason=reason(found, t))


@router.post("/added")
async def added(sent: uploads.Sent, service: Served, t: Words) -> Response:
    return html("added.html", t, summary=await service.add(*sent))
