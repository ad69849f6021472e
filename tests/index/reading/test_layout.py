import pytest

from kakite.index.errors import Error
from kakite.index.reading import Corpus, read_queries, read_text


@pytest.fixture
def lay(write):
    return lambda names: write({f"{name}.txt": "It rained." for name in names.split("|")}, "given")


@pytest.mark.parametrize(
    ("names", "authors"),
    [
        ("corpus/Ash_rain|corpus/Birch_snow", "Ash Birch"),
        ("data/texts/Ash/1|data/texts/Birch/1", "Ash Birch"),
        ("Ash/diary_01|Ash/mail_01", "Ash Ash"),
        ("Ash/war_and_rain|Ash/ame_no_hi", "Ash Ash"),
        ("Ash/ash_rain|Ash/cold_snow", "Ash Ash"),
        ("Ash/01_rain|Ash/02_snow", "Ash Ash"),
        ("Ash/rain_1|Ash/snow_1|Birch/rain_1|Birch/snow_1", "Ash Ash Birch Birch"),
        ("user1/a|user2/a|1/1|1/2", "1 1 user1 user2"),
        ("ada_marsh_-_rain|ada_reed_-_snow|cy__hail", "ada_marsh ada_reed cy"),
        ("Ash_01|Ash_02|Birch_01", "Ash Ash Birch"),
        ("Ash_rain_1|Ash_rain_2|Birch_snow_-_part_1", "Ash Ash Birch"),
        ("Ash_the_rain|Ash_the_snow|Birch_the_hail", "Ash Ash Birch"),
        ("Ash_rain|Birch_rain|Page_rain", "Ash Birch Page"),
        ("Ash/red_house|Ash/blue_sea|Birch/old_mill|Birch/new_road", "Ash Ash Birch Birch"),
        ("Du_rain|Le_snow_1", "Du Le"),
        ("1001_a|1001_b|1002_a", "1001 1001 1002"),
    ],
)
def test_one_reading(names, authors, lay):
    assert [document.author for document in Corpus(lay(names))] == authors.split()


@pytest.mark.parametrize(
    ("names", "both"),
    [
        ("thesis2/Ash_rain|thesis2/Birch_snow", "'thesis2' or by 'Ash'"),
        ("mine/Ash_rain|mine/Birch_snow", "'mine' or by 'Ash'"),
        ("corpus/Ash_rain|corpus/Birch_snow|wordlist", "'corpus' or by 'Ash'"),
        ("primary_set/Ash_a|primary_set/Bo_a|secondary_set/Cy_a", "'primary_set' or by 'Ash'"),
        ("study/data/raw/Ash_rain|study/data/raw/Birch_snow", "'study' or by 'Ash'"),
        ("study/corpus/Ash_rain|study/corpus/Birch_snow", "'study' or by 'Ash'"),
        (
            "|".join(
                f"{f}_{t}" for f in ("en/Al", "en/Bo", "fr/Cy", "fr/Di") for t in ("aa", "bb")
            ),
            "'en' or by 'Al'",
        ),
        ("de_wren_rain|de_marsh_snow|reed_hail", "'de' or by 'de_marsh'"),
        ("1813_ash_rain|1813_birch_snow|1847_ash_hail", "'1813', or all of"),
        ("diary_01|diary_02|mail_01", "'diary', or all of .*given could be one person's"),
        ("日記＿１|メール＿１", "'メール', or all of"),
        ("letters/1|essays/1", "'essays', or all of"),
        ("2019/1|2020/1", "'2019', or all of"),
        ("2024-01-05_rain|2024-01-05_snow", "'2024-01-05', or all of"),
        ("101_2001|102_2002", "'101', or all of"),
        ("war_and_rain|ame_no_hi", "'ame', or all of"),
        ("ada_marsh_-_rain|cy_hail", "'ada' or by 'ada_marsh'"),
        ("ada_marsh_rain|ada_marsh_snow|ada_reed_hail", "'ada' or by 'ada_marsh'"),
        ("Ada Marsh - The_Rain", "'Ada Marsh - The' or by 'Ada Marsh'"),
        ("雨_山田|風_山田|雪_佐藤|霧_佐藤", "'雨' or by '山田'"),
    ],
)
def test_two_readings_are_both_named(names, both, lay):
    folder = lay(names)
    with pytest.raises(Error, match=f"could be by {both}"):
        list(Corpus(folder))
    assert {document.author for document in Corpus(folder, author="Dale")} == {"Dale"}
    assert {(query.text, query.error) for query in read_queries(folder)} == {("It rained.", None)}


def test_a_file_named_by_itself(lay):
    folder = lay("ada_marsh_-_rain|Ash_rain|diary_01")
    found = Corpus([folder / "ada_marsh_-_rain.txt", folder / "Ash_rain.txt"])
    assert [document.author for document in found] == ["ada_marsh", "Ash"]
    with pytest.raises(Error, match="has no author"):
        list(Corpus(folder / "diary_01.txt"))


def test_one_persons_folder_in_an_archive(write, zipped):
    folder = write({"a.zip": zipped({"Ash/diary_01.txt": "a", "Ash/mail_01.txt": "b"})})
    assert [document.author for document in Corpus(folder / "a.zip")] == ["Ash", "Ash"]


@pytest.mark.parametrize("suffix", [".tex", ".srt", ".odt", ".xyz"])
def test_an_unknown_kind_is_refused_wherever_it_is(suffix, write):
    folder = write({"Ash/a.txt": "It rained.", f"Ash/Ash_b{suffix}": "\\section{Rain}"})
    named = folder / f"Ash/Ash_b{suffix}"
    for attempt in (
        lambda: list(Corpus(folder)),
        lambda: list(Corpus(named)),
        lambda: read_text(named),
    ):
        with pytest.raises(Error, match=f"{suffix} files are not read"):
            attempt()


def test_what_holds_no_writing_is_only_listed(write):
    side = {"Ash/a.png": "x", "Ash/run.R": "x", "Ash/a_files/advert.html": "x", "notes.xyz": "x"}
    corpus = Corpus(write({"Ash/a.html": "<p>It rained.", **side}))
    assert [document.text for document in corpus] == ["It rained."]
    assert len(corpus.skipped) == len(side)
