"""The JSON API."""

from typing import Annotated

from fastapi import APIRouter, Query, Response, UploadFile
from pydantic import BaseModel
from pydantic_core import to_json

from index.document import Document
from index.reading import Reading, decode_text
from kakite.api.listing import Author, Info
from kakite.web import uploads
from kakite.web.bodies import AddBody, QueryBody, RemoveBody
from kakite.web.service import Served
from retrieval.building.intake import Summary
from retrieval.search.answers import Answer


class Failure(BaseModel):
    error: str


class Text(BaseModel):
    name: str
    text: str


class Authors(BaseModel):
    total: int
    authors: list[Author]


router = APIRouter(prefix="/api", responses={"4XX": {"model": Failure}})


def _json(value: object) -> Response:
    return Response(to_json(value, inf_nan_mode="null"), media_type="application/json")


@router.post("/query", response_model=Answer)
async def query(body: QueryBody, service: Served) -> Response:
    """The likeliest authors of a text, with the verdict, as `kakite query` gives them."""
    return _json((await service.ask(body, len(body.text))).to_dict())


@router.post("/text")
def read_text(file: UploadFile, service: Served) -> Text:
    """The text of one file, in any format and encoding that Kakite reads."""
    name = file.filename or "text"
    reading = Reading().over(service.reading)
    return Text(name=name, text=decode_text(file.file.read(), name, reading))


@router.get("/info")
def info(service: Served) -> Info:
    """The size and settings of the index."""
    return service.index.info()


@router.get("/authors")
def authors(
    service: Served,
    search: Annotated[str, Query(description="A part of the name.")] = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 50,
) -> Authors:
    """A page of the candidates and background authors, by name."""
    return Authors(**service.authors(search, offset, limit)._asdict())


@router.post("/add")
async def add(body: AddBody, service: Served) -> Summary:
    """Add texts of known authors. The first ones build the index."""
    return await service.add([Document(**dict(each)) for each in body.documents])


@router.post("/upload", openapi_extra=uploads.OPENAPI)
async def upload(sent: uploads.Sent, service: Served) -> Summary:
    """Add texts, tables and archives. A file's name may hold folders, as in `author/work.txt`."""
    return await service.add(*sent)


@router.post("/remove", status_code=204)
async def remove(body: RemoveBody, service: Served) -> None:
    """Remove authors, or documents by their ids."""
    await service.remove(body.authors, body.documents)


@router.post("/refit", status_code=204)
async def refit(service: Served) -> None:
    """Fit the model anew, which also erases the last traces of what was removed."""
    await service.refit()
