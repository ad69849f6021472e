"""The main flows, in Chromium."""

from playwright.sync_api import expect

import kakite

expect.set_options(timeout=60_000)

SCRIPT = "<script>alert(1)</script>\"'><img src=x onerror=alert(2)>"
FORMULA = "=1+1"


def ask(page, text):
    page.get_by_role("textbox").first.fill(text)
    page.keyboard.press("Control+Enter")


def drop(page, *paths):
    """As from the desktop, so that a folder is a folder."""
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 400, "y": 250, "data": data})


def showing(page, words):
    expect(page.locator("#result")).to_contain_text(words)


def test_a_text_is_asked_about_and_seen_in_every_view_by_keyboard(visit, client, synthetic):
    page = visit(client)
    expect(page.get_by_role("textbox")).to_be_focused()
    page.keyboard.insert_text(synthetic.text(3, 2500))
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".verdict.match h2")).to_have_text("author03")
    expect(page.locator("#result tbody tr")).to_have_count(11)
    page.keyboard.press("Tab")
    for view in ("Why", "Part by part", "Map"):
        page.keyboard.press("ArrowRight")
        expect(page.get_by_role("tab", selected=True)).to_have_text(view)
        expect(page.get_by_role("button", name="Save report")).to_be_visible()
        showing(page, "author03")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save report").press("Enter")
    report = download.value.path().read_text(encoding="utf-8")
    assert "SHA-256" in report and "<svg" in report and "<script" not in report


def test_any_two_candidates_are_compared(visit, client, synthetic):
    page = visit(client)
    ask(page, synthetic.text(3))
    third = page.locator("#result tbody tr").nth(2)
    name = third.get_by_role("link").inner_text()
    third.get_by_role("button", name="Compare").click()
    expect(page.get_by_label("Against")).to_have_value(name)
    showing(page, name)
    page.get_by_label("Against").fill("author1")
    expect(page.locator("#names option")).to_have_count(2)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean")


def test_a_dropped_file_and_its_verdict_follow_the_language(visit, client, synthetic, tmp_path):
    (file := tmp_path / "手紙.txt").write_text(text := synthetic.text(5, 100), encoding="cp932")
    page = visit(client, locale="ja-JP")
    drop(page, file)
    showing(page, "文章が短すぎます")
    page.get_by_role("button", name="English").click()
    showing(page, "The text is too short")
    expect(page.get_by_role("textbox")).to_have_value(text)


def test_from_no_index_to_an_answer_and_a_removal(visit, serve, sample, tmp_path):
    page = visit(serve(tmp_path / "new.kakite"))
    expect(page.get_by_role("heading", level=1)).to_contain_text("Start with")
    voices = sorted(folder.name for folder in (sample / "known").iterdir())
    drop(page, sample / "known")
    expect(page.locator("#chosen")).to_contain_text(f"{5 * len(voices)} files")
    page.keyboard.press("Enter")
    showing(page, f"Authors: {len(voices)} · Texts: {5 * len(voices)}")
    page.get_by_role("link", name="Ask about a text").click()
    page.locator("#file").set_input_files(sample / "queries" / "diarist.txt")
    expect(page.locator("#result tbody th").first).to_have_text("diarist")

    page.get_by_role("link", name="Candidates").click()
    page.get_by_role("searchbox").fill("CRIT")
    page.keyboard.press("Enter")
    expect(page.locator("tbody th")).to_have_text(["critic"])
    page.get_by_role("link", name="critic").click()
    page.get_by_role("button", name="Remove").last.click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_role("article")).to_have_count(4)
    page.get_by_role("button", name="Remove").first.click()
    page.keyboard.press("Escape")
    with kakite.open(tmp_path / "new.kakite") as index:
        assert index.info().candidates == len(voices)
    page.get_by_role("button", name="Remove").first.click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("tbody th")).to_have_text([each for each in voices if each != "critic"])


def test_too_large_an_upload_is_not_sent(visit, serve, sample, tmp_path):
    page = visit(serve(tmp_path / "new.kakite", largest=10_000))
    page.locator("#folder").set_input_files(sample / "known")
    page.get_by_role("button", name="Build the index").click()
    expect(page.get_by_role("alert")).to_contain_text("The files are over 0.01 MB")


def test_markup_and_formulas_stay_text(visit, serve, own_index, synthetic):
    with kakite.open(own_index) as index:
        index.rename("author04", FORMULA)
    page = visit(serve(own_index), "/add")
    page.get_by_text("Paste a text instead").click()
    page.locator("#pasted").fill(
        f"{FORMULA} <img src=x onerror=alert(3)\n{synthetic.text(30, 5000)}"
    )
    page.get_by_label("Author", exact=True).fill(SCRIPT)
    page.keyboard.press("Enter")
    showing(page, "Added to the index")
    page.goto("/")
    ask(page, f"{FORMULA} {SCRIPT}\n{synthetic.text(30, 2500)}")
    showing(page, SCRIPT)
    page.get_by_role("tab", name="Why").click()
    page.get_by_label("Against").fill(FORMULA)
    page.keyboard.press("Enter")
    showing(page, f"{FORMULA} ")
    for view in ("Why", "Part by part", "Map"):
        page.get_by_role("tab", name=view).click()
        showing(page, SCRIPT)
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
