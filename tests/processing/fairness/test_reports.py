"""The report's files, and the command that writes them."""

import csv
import hashlib
import io
import json
import subprocess
import zipfile
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from python_calamine import CalamineWorkbook

from processing.fairness.options import REPORT_FORMATS
from processing.fairness.report import charts
from processing.fairness.report.drawing import COLOURS
from processing.fairness.report.files import write_reports
from processing.fairness.report.terminal import audit_text
from tests.aisafe_web.serving import AISAFE

NAMES = [
    "=1+1",
    "<img src=x onerror=alert(1)>",
    '#panic("x") $a$ *b*',
    "'); DROP TABLE cells; --",
    "Жен 女性 أنثى",
]
COLUMN = '"<b>g</b>"; --'


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self.attributes = [], [], set()
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data.strip())


@pytest.fixture
def awkward(audited):
    text = io.StringIO()
    rows = [[name, at % (7 + len(name)), at % 2, name] for name in NAMES for at in range(40)]
    csv.writer(text).writerows([[COLUMN, "<i>s", "y", "job"], *rows])
    return audited(
        text.getvalue(), group=(COLUMN,), score="<i>s", threshold=5, label="y", within="job"
    )


def test_the_page_stands_alone_opens_with_findings_and_keeps_text_as_text(awkward, tmp_path):
    (file,) = write_reports(awkward, tmp_path, ["html"])
    page = Page(file.path.read_text("utf-8"))
    assert set(NAMES) <= set(page.texts)
    assert not {"img", "b", "link"} & set(page.tags) and page.tags.count("script") == 1
    assert not {"src", "href", "onerror"} & page.attributes
    order = ["Findings", "Every threshold at once", "Method", awkward["file"]["sha256"]]
    assert sorted(order, key=page.texts.index) == order
    assert "independent auditor" in " ".join(page.texts)


def test_the_workbook_has_the_pooled_ratios(audited, tmp_path):
    text = "group,p,job\n" + "A,1,x\nA,1,x\nB,1,x\nB,0,x\nA,1,y\nA,1,y\nB,1,y\nB,0,y\n"
    (file,) = write_reports(audited(text, decision="p", within="job"), tmp_path, ["xlsx"])
    book = CalamineWorkbook.from_path(file.path)
    _, row = book.get_sheet_by_name("Like with like", load_merged_cells=False).to_python()
    assert row[:5] == ["group", "B", 4, "A", 0.5]


def test_bars_do_not_borrow_the_colours_that_stand_for_two_groups(audited):
    chart = charts.rates(audited("group,p\nA,0\nB,1\n", decision="p")["tables"][0], False)
    assert not any(colour in chart.svg for colour in COLOURS[:2]) and "Red bars" in chart.note


def test_the_workbook_holds_numbers_as_numbers_and_no_formula(awkward, tmp_path):
    (file,) = write_reports(awkward, tmp_path, ["xlsx"])
    with zipfile.ZipFile(file.path) as archive:
        sheets = [archive.read(name) for name in archive.namelist() if "worksheets/" in name]
    assert not any(ElementTree.fromstring(sheet).findall(".//{*}f") for sheet in sheets)
    book = CalamineWorkbook.from_path(file.path)
    header, *rows = book.get_sheet_by_name("Groups", load_merged_cells=False).to_python()
    rates = {row[header.index("Group")]: row[header.index("Selection rate")] for row in rows[:5]}
    assert rates.keys() == set(NAMES) and rates["=1+1"] == 20 / 40


def test_the_pdf_does_not_run_a_name_that_is_typst_code(awkward, tmp_path):
    (file,) = write_reports(awkward, tmp_path, ["pdf"])
    content = file.path.read_bytes()
    assert content.startswith(b"%PDF") and b"Fairness audit" in content


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("group,b,s,y\nA,,5,1\n,x,5,0\n", {"group": ("group", "b"), "score": "s", "threshold": 5}),
        ("group,s,y\nA,1e99,1\nB,-1e99,0\nB,0,\n", {"score": "s", "threshold": 1e308}),
        (
            "group,s,y,j\nA,0,1,x\nB,0,1,y\n,0,1,z\n",
            {"decision": "s", "within": "j", "adverse": True},
        ),
    ],
)
def test_a_degenerate_table_still_gives_every_file(audited, tmp_path, text, options):
    report = audited(text, label="y", **options)
    assert all(file.path.stat().st_size for file in write_reports(report, tmp_path, REPORT_FORMATS))
    assert "undefined" in audit_text(report)


def aisafe(*arguments):
    return subprocess.run([*AISAFE, *map(str, arguments)], capture_output=True, text=True)


def test_the_command_prints_the_contract_and_writes_only_the_file_asked_for(applicants, tmp_path):
    flags = ["--group", "sex", "--group", "ethnicity", "--decision", "shortlisted", "--json"]
    printed = json.loads(
        aisafe("audit", applicants.path, *flags, "--report", tmp_path / "a.json").stdout
    )
    assert [table["by"] for table in printed["tables"]] == [
        ["sex"],
        ["ethnicity"],
        ["sex", "ethnicity"],
    ]
    for table in printed["tables"]:
        assert (
            sum(row["count"] for row in table["groups"]) + table["unknown"]
            == printed["rows"]
            == 4000
        )
        assert table["worst_eo_gap"] is None and table["groups"][0]["auc"] is None
    assert [path.name for path in tmp_path.iterdir()] == ["a.json"]
    written = json.loads((tmp_path / "a.json").read_text())
    assert (written["format"], written["version"]) == ("aisafe-audit", 1)
    assert written["file"]["sha256"] == hashlib.sha256(applicants.path.read_bytes()).hexdigest()


def test_a_refusal_is_one_line_and_leaves_nothing(applicants, tmp_path):
    flags = ["--group", "sex", "--label", "succeeded", "--goal", "dp", "--out", tmp_path / "out"]
    refused = aisafe("mitigate", applicants.path, *flags)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "--blind" in refused.stderr and "unlawful" in refused.stderr
    assert list(tmp_path.iterdir()) == []
