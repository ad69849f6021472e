import pytest

from kakite.index.reading import Corpus, clean, decode_text

BODY = "CHAPTER I\n\nThe ferry was late, and the\nlamps had been lit.\n\n  Nobody minded."
FIELDS = "Title: The Ferry\n       A Tale\n\nAuthor: Ada Marsh\n\nLanguage: English\n\n"
HEAD = f"The Project Gutenberg EBook of The Ferry, by Ada Marsh\n\nSome terms.\n\n{FIELDS}"
START = "*** START OF THIS PROJECT GUTENBERG EBOOK THE FERRY ***\n\n"
END = "\n\n*** END OF THIS PROJECT GUTENBERG EBOOK THE FERRY ***\n\nMore terms.\n\nAnd more.\n"
OLD_HEAD = "**The Project Gutenberg Etext of The Ferry, by Ada Marsh**\n#2 in a series\n\nGive!\n\n"
SMALL_PRINT = (
    "***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***\nOld terms.\n\nMore.\n\n"
    "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*\n\n"
)
CREDITS = "Produced by A. Volunteer and the Online\nTeam\n\n\n"
BOOKS = {
    "today": HEAD + START + BODY + END,
    "credits": f"{HEAD}{START}{CREDITS}{BODY}\n\nEnd of Project Gutenberg's Ferry, by A. M.{END}",
    "tight": HEAD + START.replace("*** ", "***") + BODY + END.replace("*** ", "***"),
    "wrapped": HEAD + START.replace("THE FERRY", "THE\nFERRY") + BODY + END,
    "notes": f"{HEAD}{START}[Illustration: A\nboat]\n\n{BODY}\n\nTranscriber's Note: none.{END}",
    "1990s": f"{OLD_HEAD}{SMALL_PRINT}This etext was typed by A. V.\n\n{BODY}\n\n"
    "End of The Project Gutenberg Etext of The Ferry\nby Ada Marsh",
    "1990s without an end": OLD_HEAD + SMALL_PRINT + BODY,
    "small print, then a start": f"{OLD_HEAD}{SMALL_PRINT}{FIELDS}Odds.\n\n{START}{BODY}{END}",
    "small print last": HEAD + START + BODY + END + SMALL_PRINT,
    "only small print, last": f"{HEAD.replace('Some terms.', '')}{BODY}\n\n{SMALL_PRINT}",
    "no stars": HEAD + START.strip("* ") + BODY + END.replace("*** ", ""),
    "Australia": f"{FIELDS}Terms.\n\nTo contact Project Gutenberg of Australia go to its site\n\n"
    f"{FIELDS}{BODY}\n\nFree books: Project Gutenberg Australia",
    "cut short": HEAD + START + BODY,
}


@pytest.mark.parametrize("form", BOOKS)
def test_only_the_book_is_left(form, write):
    assert clean(BOOKS[form]) == BODY
    (document,) = Corpus(write({"pg12.txt": BOOKS[form].replace("\n", "\r\n")}))
    assert (document.author, document.text) == ("Ada Marsh", BODY)


def test_a_footer_alone_and_joined_books():
    assert clean(BODY + END) == BODY
    assert clean(BOOKS["today"] + BOOKS["1990s"] + "\n" + BOOKS["credits"]).count(BODY) == 3
    assert clean(BOOKS["today"] * 2) == f"{BODY}\n\n{BODY}"


def test_a_web_page():
    lines = (HEAD + START + CREDITS + BODY + END).split("\n\n")
    page = '<span class="pagenum">[Pg 3]</span>'.join(f"<p>{line}</p>" for line in lines)
    assert decode_text(page.encode(), "a.html").split() == BODY.split()


@pytest.mark.parametrize(
    "text",
    [
        "I found it on Project Gutenberg.\n\nProduced by whom, I wonder?",
        "News.\nEnd of Project Gutenberg's funding is feared.\nI hope not.",
        "The Project Gutenberg ebook of it is full of slips.\n\nRead the paperback.",
    ],
)
def test_talk_of_it_stays(text):
    assert clean(text) == text


def test_a_folder_of_books(write):
    def book(author):
        return BOOKS["today"].replace("Author: Ada Marsh", author)

    books = {
        "1/pg1.txt": book("Author: Ada Marsh"),
        "2/0/201/201-0.txt": book("Author: Bo Reed"),
        "3/pg3.txt": book("Author: Various"),
        "4/pg4.txt": book("Author: Bo Reed\n\nTranslator: Ada Marsh"),
    }
    corpus = Corpus(write(books))
    assert [(d.author, d.group) for d in corpus] == [
        ("Ada Marsh", "The Ferry A Tale"),
        ("Bo Reed", "The Ferry A Tale"),
    ]
    assert ["translation" in skip.why for skip in corpus.skipped] == [False, True]


def test_the_canadian_edition():
    head = "* A Project Gutenberg Canada Ebook *\n\nThis is free.\n\nTitle: Tide\nAuthor: Wren\n"
    credits = "Project Gutenberg Canada ebook #12\n\nThis ebook was produced by: somebody\n\n"
    assert clean(f"{head}{credits}It rained.\n\n[End of Tide, by Wren]\n") == "It rained."
