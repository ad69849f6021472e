"""What holds for every command."""

import json
import shutil

import pytest

ABOUT_A_FILE = [["query"], ["verify", "diarist"], ["explain"], ["rolling"], ["map"]]


@pytest.mark.parametrize("words", [*ABOUT_A_FILE, ["list"], ["info"], ["check"], ["link"]])
def test_the_output_files_name_gives_the_format(cli, sample, sample_index, tmp_path, words):
    file = [sample / "queries" / "diar*.txt"] * (words in ABOUT_A_FILE)
    command = [words[0], sample_index, *words[1:], *file, "-o"]
    assert cli(*command, tmp_path / "out.CSV").code == 0
    assert b"," in (tmp_path / "out.CSV").read_bytes().splitlines()[0]
    assert cli(*command, tmp_path / "out.json").code == 0
    lines = (tmp_path / "out.json").read_text("utf-8").splitlines()
    assert all(isinstance(json.loads(line), dict) for line in lines)
    assert "Name a .csv file" in cli(*command, tmp_path / "out.xlsx").err


@pytest.mark.parametrize("name", ["list", "info", "check", "link", "export", "map", "evaluate"])
def test_no_command_writes_into_the_index(cli, own_index, name):
    assert cli(name, own_index, "-o", own_index / "out.txt").code == 2
    assert not (own_index / "out.txt").exists()


def test_a_pattern_for_one_file_must_match_one(cli, sample, sample_index):
    assert "matches 2 files" in cli("explain", sample_index, sample / "queries" / "*").err


def test_empty_files_do_not_hide_another_reason_for_skipping(cli, sample, tmp_path):
    corpus = shutil.copytree(sample / "newcomer", tmp_path / "corpus")
    for name in [*(f"empty{n}.txt" for n in range(12)), "photo.jpg"]:
        (corpus / "storyteller" / name).write_bytes(b"")
    shown = cli("build", tmp_path / "i", corpus, "--dry-run").out
    assert "photo.jpg" in shown
    assert "and 9 more" in shown
