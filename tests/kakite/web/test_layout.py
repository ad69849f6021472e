"""Tables at a telephone's width, with long names."""

import pytest
from playwright.sync_api import expect

import kakite

LONG = "芥川竜之介（澄江堂主人・柳川隆之介・我鬼）"
# What must be scrolled to be seen, a head that breaks inside a word, and a name of many lines.
FAULTS = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.offsetParent);
  const lines = (element) => {
    const range = document.createRange();
    range.selectNodeContents(element);
    return new Set([...range.getClientRects()].map((box) => Math.round(box.bottom))).size;
  };
  return [
    ...all(".scroll:not(:has(.rows))").filter((e) => e.scrollWidth > e.clientWidth + 1),
    ...all("thead th").filter((e) => /^[A-Za-z]+$/.test(e.innerText) && lines(e) > 1),
    ...all(".links tbody th, .stretches td, .answers td").filter((e) => lines(e) > 8),
  ].map((e) => e.innerText);
}"""


@pytest.fixture
def page(visit, serve, own_index, synthetic):
    with kakite.open(own_index) as index:
        index.rename("author03", LONG)
        index.add(kakite.Document("x" * 40, synthetic.text(3, 1500, f"a{n}")) for n in range(4))
    page = visit(serve(own_index))
    page.set_viewport_size({"width": 360, "height": 740})
    return page


def test_tables_fit_and_can_be_read(page, synthetic):
    page.ask(synthetic.text(3, 2500))
    for view, part in (("answer", ".ranking"), ("rolling", ".stretches"), ("map", ".nearest")):
        page.locator(f"#{view}").click()
        expect(page.locator(part).first).to_be_visible()
        assert page.evaluate(FAULTS) == []
    page.goto("/add")
    page.choose(f"{LONG}_門.txt", synthetic.text(20))
    page.shows(LONG)
    assert page.evaluate(FAULTS) == []
    page.goto("/accounts")
    page.choose("new.csv", f'user,message\n{LONG},"{synthetic.text(5, 2500)}"')
    page.shows("Accounts: 1")
    page.locator("#link").click()
    expect(page.locator(".links")).to_contain_text(LONG)
    assert page.evaluate(FAULTS) == []
    report = page.saved()
    page.goto("about:blank")
    page.set_content(report)
    assert page.evaluate(FAULTS) == []
