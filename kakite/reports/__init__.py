"""Self-contained HTML reports, and the templates, labels and charts that the web page shares.

A report is a module that builds a `Report`, a template that extends `report.html`, and a file in
`labels/`. `compare` is an example.
"""

from index.errors import require

for _module in ("jinja2", "matplotlib", "noto_cjk_sans_jp_regular"):
    require(_module, "reports")
