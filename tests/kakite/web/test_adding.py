"""Adding, browsing and removing, in Chromium."""

import csv
import io
import threading

import pytest
from playwright.sync_api import expect

import kakite
from kakite.index.progress import progress

SCRIPT = "<script>alert(1)</script>\"'><img src=x onerror=alert(2)>"
FORMULA = "=1+1"


def table(*rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def stored(path):
    with kakite.open(path) as index:
        return {each.author: each.documents for each in index.authors()}


def confirm(page):
    page.locator("[data-confirms]").click()
    expect(page.locator("#said")).to_contain_text("Added to the index")


def paste(page, text, author=None):
    page.locator("details:has(#paste)").evaluate("details => details.open = true")
    page.locator("#pasted").fill(text)
    if author:
        page.locator("#author").fill(author)
    page.locator("#paste button").click()


def remove(page, within):
    within.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()


@pytest.fixture
def posts(synthetic):
    return [
        (name, synthetic.text(20 + n, 200, k)) for n, name in enumerate("甲乙丙") for k in range(6)
    ]


def test_from_no_index_through_a_preview_to_an_answer(visit, serve, sample, tmp_path):
    page = visit(serve(path := tmp_path / "new.kakite"))
    expect(page.get_by_role("heading", level=1)).to_contain_text("Start with")
    voices = len(list((sample / "known").iterdir()))
    page.drop(sample / "known")
    page.shows(f"Authors: {voices} · Texts: {5 * voices}")
    page.drop(sample / "newcomer")
    page.get_by_label("Add as").nth(1).select_option("background")
    expect(page.locator("#result tr", has_text="storyteller")).to_contain_text("Background")
    assert not path.exists()
    confirm(page)
    expect(page.locator("#said tr", has_text="storyteller")).to_contain_text("Background")
    expect(page.locator("#said tr", has_text="diarist")).to_contain_text("Candidate")
    with kakite.open(path) as index:
        assert (index.info().candidates, index.info().background) == (voices, 1)
    page.get_by_role("link", name="Ask about a text").click()
    page.set_input_files("#text-file", sample / "queries" / "diarist.txt")
    expect(page.locator("#result tbody th").first).to_have_text("diarist")


def test_a_table_s_columns_are_chosen_from_menus(visit, client, posts):
    page = visit(client, "/add")
    page.choose("posts.csv", table(["誰", "言", "ID"], *((*row, "x") for row in posts)))
    page.shows("Nothing can be read yet")
    expect(page.locator(".rows tbody td").first).to_have_text("甲")
    for column, role in (("誰", "Author"), ("言", "Text"), ("ID", "none")):
        page.get_by_label(f"Column {column}").select_option(label=role)
    page.shows("Authors: 3 · Texts: 18")
    expect(page.get_by_label("Column ID")).to_have_value("")
    page.get_by_role("button", name="Clear").click()
    page.choose("bare.csv", table(*posts))
    page.get_by_label("The first row is not a header").check()
    page.get_by_label("Column 1").select_option(label="Author")
    page.get_by_label("Column 2").select_option(label="Text")
    page.shows("Authors: 3 · Texts: 18")


def test_a_column_with_a_blank_or_repeated_header_can_be_chosen(visit, client, posts):
    page = visit(client, "/add")
    page.choose(
        "twice.csv", table(["本文", "本文", ""], *(("x", text, name) for name, text in posts))
    )
    page.get_by_label("Column #2").select_option(label="Text")
    page.get_by_label("Column #3").select_option(label="Author")
    page.shows("Authors: 3 · Texts: 18")
    expect(page.get_by_label("Column #1")).to_have_value("")
    expect(page.get_by_label("Column #2")).to_have_value("text")


def test_one_person_s_page_does_not_take_a_table_s_authors(
    visit, serve, own_index, synthetic, posts
):
    page = visit(serve(own_index), "/candidate?name=author01")
    page.get_by_role("link", name="Add their texts").click()
    page.choose("diary_1.txt", synthetic.text(1, 500, "diary"))
    expect(page.get_by_label("Author", exact=True)).to_have_value("author01")
    confirm(page)
    page.choose("posts.csv", table(["author", "text"], *posts))
    page.shows("Authors: 3 · Texts: 18")
    confirm(page)
    found = stored(own_index)
    assert [found[name] for name in ("author01", "甲", "乙", "丙")] == [5, 6, 6, 6]


def test_a_broken_file_is_named_and_can_be_left_out(visit, client, synthetic, tmp_path):
    (tmp_path / "甲_門.txt").write_text(synthetic.text(20), encoding="utf-8")
    (tmp_path / "乙_雁.docx").write_bytes(b"PK cut short")
    page = visit(client, "/add", locale="ja-JP")
    page.drop(*tmp_path.iterdir())
    page.shows("乙_雁.docx: ")
    page.shows("壊れて")
    page.get_by_role("button", name="乙_雁.docx を外す").click()
    page.shows("著者 1人・文章 1件")
    expect(page.locator("#result")).not_to_contain_text("乙_雁")


def test_nothing_typed_or_dropped_is_wiped(visit, serve, own_index, synthetic):
    page = visit(serve(own_index), "/add")
    page.choose("甲_門.txt", synthetic.text(20))
    paste(page, synthetic.text(21), "乙")
    page.locator("#pasted").fill("書きかけ")
    page.get_by_role("button", name="日本語").click()
    page.shows("著者 2人・文章 2件")
    page.get_by_role("button", name="English").click()
    page.shows("Authors: 2")
    page.locator("[data-confirms]").click()
    page.locator("#pasted").press_sequentially("!")
    typed = page.locator("#pasted").input_value()
    expect(page.locator("#said")).to_contain_text("Added to the index")
    page.reload()
    expect(page.locator("#pasted")).to_have_value(typed)
    assert "書きかけ" in typed and "!" in typed
    expect(page.locator(".source, #gone:visible")).to_have_count(0)


@pytest.mark.parametrize("path", ["/add", "/accounts"])
def test_files_that_a_reload_lets_go_are_named_and_have_no_result(visit, client, posts, path):
    page, content = visit(client, path), table(["author", "text"], *posts)
    page.choose("投稿.csv", content)
    page.shows("甲")
    expect(page.locator("#gone")).to_be_hidden()
    page.reload()
    expect(page.locator("#gone")).to_contain_text("drop them again: 投稿.csv")
    expect(page.locator("#result > *, .source")).to_have_count(0)
    page.get_by_role("button", name="日本語").click()
    expect(page.locator("#gone")).to_contain_text("もう一度ドロップしてください： 投稿.csv")
    page.choose("投稿.csv", content)
    page.shows("甲")
    expect(page.locator("#gone")).to_be_hidden()


def test_a_pasted_text_outlasts_a_reload_on_the_list(visit, client, synthetic):
    page = visit(client, "/add")
    page.choose("甲_門.txt", synthetic.text(20))
    paste(page, synthetic.text(21), "乙")
    page.shows("Authors: 2")
    page.reload()
    expect(page.locator("#result tbody th bdi")).to_have_text(["乙"])
    expect(page.locator("#gone bdi")).to_have_text("甲_門.txt")


def test_a_change_of_language_keeps_the_author_that_was_typed(visit, client):
    page = visit(client, "/add?author=author01")
    page.get_by_text("Paste a text instead").click()
    expect(page.locator("#author")).to_have_value("author01")
    page.locator("#author").fill("乙")
    page.get_by_role("button", name="日本語").click()
    expect(page.get_by_role("button", name="English")).to_be_focused()
    expect(page.locator("#author")).to_have_value("乙")


def test_an_add_that_is_refused_is_back_on_the_list(visit, serve, own_index, synthetic):
    page = visit(serve(own_index), "/add")
    paste(page, synthetic.text(21), "乙")
    page.shows("Authors: 1")
    page.route("**/view/status", lambda route: route.abort())  # so it has not heard of the change
    with kakite.open(own_index) as index:
        index.rename("author01", "乙")
    page.locator("[data-confirms]").click()
    expect(page.locator("#said")).to_contain_text("The index has changed")
    expect(page.locator(".source")).to_have_count(1)
    assert stored(own_index)["乙"] == 4


def test_another_spelling_of_a_name_is_found_and_offered(visit, serve, own_index, synthetic):
    with kakite.open(own_index) as index:
        index.rename("author01", "新井 花子")
        index.rename("author02", "芥川竜之介")
    page = visit(serve(own_index), "/candidates?search=芥川龍之介")
    expect(page.locator("tbody th")).to_have_text(["芥川竜之介"])
    page.goto("/add")
    paste(page, text := synthetic.text(1, 500, "new"), "新井花子")
    expect(page.locator("#names option")).to_have_attribute("value", "新井 花子")
    page.get_by_role("button", name="Add to 新井 花子 instead").click()
    confirm(page)
    assert stored(own_index)["新井 花子"] == 5 and "新井花子" not in stored(own_index)
    page.goto("/candidate?name=新井 花子")
    page.get_by_role("link", name=f"{text[:20]}.txt").click()
    expect(page.locator(".whole")).to_have_text(text)


def test_a_change_shows_its_stage_in_any_tab_and_after_a_reload(visit, serve, own_index, synthetic):
    client, go_on = serve(own_index), threading.Event()
    page, other = visit(client, "/add"), visit(client, "/candidates")

    def slow():
        for _ in progress([1], "profiling", 4):
            go_on.wait(60)

    client.server.service.changes.start("refit", slow)
    try:
        page.choose("甲_門.txt", synthetic.text(20))
        with page.expect_response("**/view/add"):
            page.locator("[data-confirms]").click()
        expect(other.locator("#change")).to_contain_text("profiling each author 0 / 4")
        page.reload()
        expect(page.get_by_role("progressbar")).to_be_visible()
    finally:
        go_on.set()
    expect(page.locator("#said")).to_contain_text("Added to the index")
    expect(other.get_by_role("link", name="甲")).to_be_visible()
    expect(other.get_by_role("progressbar")).to_be_hidden()


def test_a_removal_takes_one_person_s_copy_and_keeps_the_page(visit, serve, own_index, synthetic):
    with kakite.open(own_index) as index:
        rows = [(synthetic.text(20, 60, n), f"row {n}") for n in range(1, 24)]
        index.add(kakite.Document(name, text, source=row) for text, row in rows for name in "甲乙")
    page = visit(serve(own_index), "/candidate?name=甲&page=2")
    titles = page.locator("article h3 bdi")
    expect(titles).to_have_text(["row 21", "row 22", "row 23"])
    remove(page, page.get_by_role("article").nth(1))
    expect(titles).to_have_text(["row 21", "row 23"])
    page.get_by_role("button", name="Remove").first.click()
    page.keyboard.press("Escape")
    assert [stored(own_index)[name] for name in "甲乙"] == [22, 23]
    remove(page, page.locator("main > .heading"))
    expect(page.locator("tbody th")).to_have_count(13)
    assert stored(own_index)["乙"] == 23


def test_too_large_an_upload_is_not_sent(visit, serve, sample, tmp_path):
    page = visit(serve(tmp_path / "new.kakite", largest=10_000))
    page.set_input_files("#folder", sample / "known")
    expect(page.get_by_role("alert")).to_contain_text("The files are over 0.01 MB")


def test_each_new_account_gets_one_answer(visit, client, synthetic):
    writers = {"back again": 3, "newcomer": 40}
    rows = [(name, synthetic.text(n, 100, k)) for k in range(30) for name, n in writers.items()]
    page = visit(client, "/accounts")
    page.choose("new.csv", table(["user", "message"], *rows))
    page.shows("Accounts: 2 · Matches: 1")
    expect(page.locator(".answers tbody tr").first).to_contain_text("back again Match author03")
    report = page.saved()
    assert "new.csv" in report and "author03" in report and "<button" not in report


def test_linked_accounts_are_listed_and_explained(visit, serve, own_index, synthetic):
    with kakite.open(own_index) as index:
        index.add(kakite.Document("alias", synthetic.text(3, 1500, f"a{n}")) for n in range(4))
    page = visit(serve(own_index), "/accounts")
    page.get_by_role("button", name="Look for linked accounts").click()
    page.locator("#links tr", has_text="alias ↔ author03").get_by_role("button").click()
    expect(page.locator("#pair")).to_contain_text("author03")
    habit = page.locator("[name=habit]").first
    habit.check()
    expect(page.locator(f".shaded .{habit.get_attribute('value')}").first).to_be_in_viewport()
    assert "alias" in page.saved()


def test_markup_and_formulas_stay_text(visit, serve, own_index, synthetic):
    with kakite.open(own_index) as index:
        index.rename("author04", FORMULA)
    page = visit(serve(own_index), "/add")
    paste(page, f"{FORMULA} <img src=x onerror=alert(3)\n{synthetic.text(30, 5000)}", SCRIPT)
    page.shows(SCRIPT)
    confirm(page)
    page.choose(f"{SCRIPT}.csv", table([SCRIPT, "text"], [SCRIPT, SCRIPT]))
    expect(page.locator(".rows th").first).to_contain_text("<script>")
    expect(page.locator("main script, main img")).to_have_count(0)
    page.goto("/")
    page.ask(f"{FORMULA} {SCRIPT}\n{synthetic.text(30, 2500, 1)}")
    page.shows(SCRIPT)
    page.get_by_role("tab", name="Why").click()
    page.locator("#explain-versus").fill(FORMULA)
    page.keyboard.press("Enter")
    page.shows(f"{FORMULA} ")
    for view in ("Why", "Part by part", "Map"):
        page.get_by_role("tab", name=view).click()
        page.shows(SCRIPT)
        expect(page.locator("main script, main img")).to_have_count(0)
    page.goto("/candidates")
    expect(page.get_by_role("link", name=FORMULA)).to_be_visible()
    page.get_by_role("link", name=SCRIPT).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(SCRIPT)
    expect(page.get_by_role("article")).to_contain_text(f"{FORMULA} <img src=x")
    expect(page.locator("main script, main img")).to_have_count(0)
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("dialog")).to_contain_text(SCRIPT)
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("tbody th")).to_have_count(12)
