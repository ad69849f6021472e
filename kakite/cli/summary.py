"""What a build or an add took in, in print."""

import dataclasses
from collections.abc import Iterator, Sequence

from kakite.cli.output import Format, Printer, counted, safe
from retrieval.building.intake import ENOUGH, Summary

_NAMED = 10  # of a longer list, the rest is counted


def show(out: Printer, summary: Summary, done: str, dry_run: bool) -> None:
    """`done` opens the first line, as in "Added"."""
    if out.format is not Format.table:
        row = dataclasses.asdict(summary) | {"dry_run": dry_run}
        if out.format is Format.json:
            row["skipped"] = [each._asdict() for each in summary.skipped]
            row["examples"] = [each._asdict() for each in summary.examples]
        else:
            del row["by_author"]
            row["skipped"] = [each.where for each in summary.skipped]
            row["examples"] = [each.key for each in summary.examples]
        out.rows([row])
        return
    if dry_run:
        out.rows({"author": name, "characters": size} for name, size in summary.by_author.items())
        out.line()
    out.line(
        f"{'Dry run, so nothing was written' if dry_run else safe(done)}: "
        f"{counted(summary.authors, 'author')}, {counted(summary.documents, 'document')}, "
        f"{counted(summary.characters, 'character')}."
    )
    for line in _remarks(summary):
        out.line(safe(line))


def _remarks(summary: Summary) -> Iterator[str]:
    if summary.refitted:
        yield "The index had outgrown its model, and was refitted."
    if summary.resumed:
        yield f"Kept from an interrupted build: {counted(summary.resumed, 'shard')}."
    if summary.repeated:
        yield f"Already there, and counted once: {counted(summary.repeated, 'document')}."
    if summary.replaced:
        yield (
            f"Replaced by a later one with the same id: {counted(summary.replaced, 'document')}. "
            'If the ids only number each file\'s rows, read the files with --id-column "".'
        )
    if summary.set_aside:
        yield (
            "Kept out of the background as a candidate's own: "
            f"{counted(summary.set_aside, 'document')}."
        )
    if summary.shared:
        yield f"Under two authors: {counted(summary.shared, 'text')}, such as"
        for each in summary.examples[:_NAMED]:
            yield f"  {each.first} and {each.second}: {each.opening} (id {each.key})"
    if summary.skipped:
        yield f"Skipped {counted(len(summary.skipped), 'file or row', 'files or rows')}:"
        yield from (f"  {each}" for each in summary.skipped[:_NAMED])
        if (more := len(summary.skipped) - _NAMED) > 0:
            yield f"  and {more:,} more, which --format json names."
    if summary.too_little:
        yield f"Too little text (under {ENOUGH:,} characters): {_some(summary.too_little)}."
    if summary.old_spelling:
        yield (
            f"In old spelling (旧仮名): {_some(summary.old_spelling)}. "
            "Spelling may be an edition's rather than the author's."
        )


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more
