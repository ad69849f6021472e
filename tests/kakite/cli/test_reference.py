"""docs/cli.md keeps up with the program."""

import dataclasses
import re
from pathlib import Path

import pytest
import typer

from kakite import Answer, Match
from kakite.cli.app import application, command_names

PAGE = (Path(__file__).parents[3] / "docs" / "cli.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"^#{2,3} ([^\n]+)\n(.*?)(?=^#|\Z)", PAGE, re.M | re.S))


def mentioned(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))


@pytest.mark.parametrize("name", command_names())
def test_each_command_and_option_is_described(name):
    command = typer.main.get_command(application([name])).commands[name]
    options = {flag for each in command.params for flag in each.opts if flag.startswith("-")}
    assert f"kakite {name}" in SECTIONS[name]
    assert not options - mentioned(SECTIONS[name] + SECTIONS["Shared options"])


def test_each_field_of_an_answer_is_described():
    fields = dataclasses.fields(Answer) + dataclasses.fields(Match)
    assert not [field.name for field in fields if f"`{field.name}`" not in SECTIONS["query"]]
