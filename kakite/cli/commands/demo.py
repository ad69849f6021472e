"""`kakite demo`."""

import tempfile
from pathlib import Path

import kakite
from kakite.cli import answers, summary
from kakite.cli.output import Format, Printer, printer

_SAMPLE = Path(kakite.__file__).with_name("sample")


def command() -> None:
    """Build and query a small bundled sample.

    \b
    Example:
      kakite demo
    """
    with printer(Format.table) as out, tempfile.TemporaryDirectory() as folder:
        out.line(
            "The sample is model-written: a language model wrote it in invented voices, which are\n"
            f"easier to tell apart than real people. It is in {_SAMPLE}."
        )
        _step(out, "1. Index the known authors.", "build demo.kakite known")
        with kakite.build(Path(folder, "demo.kakite"), kakite.read(_SAMPLE / "known")) as index:
            summary.show(out, index.summary, "Built demo.kakite", dry_run=False)
            _ask(out, index, "2. Ask about a new text by one of them.", "diarist")
            _ask(out, index, "3. Ask about a text by someone who is not there.", "storyteller")
            _step(out, "4. Add that author's other texts.", "add demo.kakite newcomer")
            added = index.add(kakite.read(_SAMPLE / "newcomer"))
            summary.show(out, added, "Added to demo.kakite", dry_run=False)
            _ask(out, index, "5. Ask again.", "storyteller")
        out.line("\nFor your own texts, make a folder for each author: see `kakite build --help`.")


def _step(out: Printer, title: str, arguments: str) -> None:
    out.line(f"\n{title}\n$ kakite {arguments}")


def _ask(out: Printer, index: "kakite.Index", title: str, voice: str) -> None:
    name = f"queries/{voice}.txt"
    _step(out, title, f"query demo.kakite {name} -k 3")
    answers.show(out, [index.query(kakite.read_text(_SAMPLE / name), 3, name=name)])
