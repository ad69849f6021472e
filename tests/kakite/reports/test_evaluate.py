import pytest

import kakite
from kakite.reports.evaluate import evaluate_report


@pytest.mark.filterwarnings("error")
def test_all_ranks_are_drawn_and_names_stay_text(tmp_path, synthetic):
    known = [kakite.Document(f"<b>{n}", synthetic.text(n, 200, 1)) for n in range(51)]
    with kakite.build(tmp_path / "i", known, jobs=1) as index:
        found = index.evaluate([known[0], kakite.Document("<b>1", known[2].text)], "tankard")
    report = evaluate_report(found, known)
    html = report.html()
    assert "<b>" not in html
    for shown in ("<td>&lt;b&gt;2</td>", "1 of the queries are largely in", found.sha256):
        assert shown in html
    assert [path.name for path in report.save_charts(tmp_path)] == ["recall.svg", "recall_all.svg"]
