"""In Chromium, with the real engine: from an uploaded table to a downloaded report."""

import csv
import hashlib

import pytest
from playwright.sync_api import expect

from tests.accessibility import faults
from tests.processing.fairness.workbooks import workbook

NAME = "<img src=x onerror=alert(1)>Zoë"
ROWS = [["Team", "Age", "Risk", "Result", "Site"]]
ROWS += [["North", 20 + at % 40, at % 10 / 2, 1 + at % 2, "Oslo"] for at in range(100)]
ROWS += [[NAME, 20 + at % 40, at % 5 + 0.5, 1 + at % 2, "Rome, NY"] for at in range(100)]


def upload(page, content, name="table.csv", field="table"):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator(f"file-field[data-name={field}] input").set_input_files(file)


def start(page):
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("heading", name="Done")).to_be_visible()


def download(page, link, target):
    with page.expect_download() as arriving:
        page.get_by_role("link", name=link).first.click()
    arriving.value.save_as(target)
    return target


def test_from_a_european_export_to_the_downloaded_report(page, person, tmp_path):
    lines = [";".join(str(cell).replace(".", ",") for cell in row) for row in [["Risks"], *ROWS]]
    content = "\r\n".join(lines).encode("cp1252")
    page.get_by_role("link", name="Open Fairness audit").click()
    upload(page, content)
    expect(page.locator("[data-problem]")).to_contain_text("not UTF-8")
    page.get_by_label("Text encoding").fill("cp1252")
    page.keyboard.press("Tab")
    expect(page.get_by_text("200 rows and 5 columns. The header is row 2.")).to_be_visible()

    page.get_by_role("checkbox", name="Team").check()
    expect(page.get_by_label("Score column")).to_have_value("Risk")
    page.get_by_label("Threshold", exact=True).fill("4.5")
    page.get_by_label("True outcome column").select_option("Result")
    expect(page.locator("[name=adverse]:checked, [name=_value]:checked")).to_have_count(0)
    expect(page.locator("[data-rule]")).to_contain_text("say whether being selected is good or bad")
    page.get_by_role("checkbox", name="2 (100)").check()
    page.get_by_role("radio", name="Bad").check()
    expect(page.locator("[data-rule]")).to_contain_text(
        "Risk is at least 4.5. That is bad for them"
    )
    start(page)

    row = page.get_by_role("row").filter(has_text=NAME).first
    expect(row).to_contain_text("20.00%")
    expect(row).to_contain_text("0.89")
    report = download(page, "report.html", tmp_path / "report.html")
    assert download(page, "report.pdf", tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")

    page.get_by_role("link", name="Run again with other settings").click()
    expect(page.get_by_role("radio", name="Bad")).to_be_checked()
    page.get_by_role("checkbox", name="Age").check()
    page.get_by_label("Cut Age into bands at").fill("40")
    page.get_by_role("button", name="Keep only some rows").click()
    page.get_by_label("Keep rows where").select_option("Site")
    page.get_by_role("checkbox", name="Rome, NY").check()
    start(page)
    expect(page.get_by_text("100 of 200")).to_be_visible()
    expect(page.get_by_role("rowheader", name="Age >= 40").first).to_be_visible()

    page.goto(report.as_uri())
    expect(page.get_by_text(hashlib.sha256(content).hexdigest())).to_be_visible()
    slider = page.locator("threshold-slider")
    expect(slider).to_contain_text(
        "At 4.5 (the audited threshold), the gap in selection rates is 10.0"
    )
    slider.get_by_role("slider").press("ArrowLeft")
    expect(slider).to_contain_text("At 4, the gap in selection rates is 0.0 points")


def test_a_workbook_offers_its_sheets(page, person):
    page.get_by_role("link", name="Open Fairness audit").click()
    ticks = [["sex", "hired"], ["F", "yes"], ["F", ""], ["M", "yes"]]
    upload(page, workbook({"Risks": ROWS, "Hires": ticks}), "book.xlsx")
    expect(page.get_by_label("Sheet")).to_have_value("Risks")
    page.get_by_label("Sheet").select_option("Hires")
    expect(page.get_by_role("checkbox", name="sex")).to_be_checked()
    page.get_by_label("Some decisions are empty").select_option("no")
    page.get_by_role("radio", name="Good").check()
    start(page)
    expect(page.get_by_role("row").filter(has_text="50.00%")).to_contain_text("not met")


def test_the_form_says_what_is_missing_and_stops_a_column_with_two_roles(page, person):
    page.get_by_role("link", name="Open Fairness audit").click()
    upload(page, b"sex,Outcome\nF,yes\nF,no\nM,yes\n")
    rule, label = page.locator("[data-rule]"), page.get_by_label("True outcome column")
    expect(rule).to_contain_text("choose the decision column")
    page.get_by_label("Decision column").select_option("Outcome")
    page.get_by_role("radio", name="Good").check()
    expect(rule).to_have_text("To go on, give Outcome one role only.")
    assert not label.evaluate("select => select.validity.valid")
    label.select_option("")
    start(page)


def test_from_the_samples_audit_to_a_fix_and_new_scores(page, person, tmp_path):
    page.get_by_role("link", name="Try a sample in Fairness audit").click()
    expect(page.get_by_text("the four-fifths rule is not met for Female").first).to_be_visible()
    chart = page.get_by_role("figure", name="Share selected at each threshold").first
    chart.get_by_text("Show as a table").click()
    expect(chart.get_by_role("row", name="60 25.0% 42.7%")).to_be_visible()
    assert faults(page) == []
    page.get_by_role("link", name="Run again with other settings").click()
    expect(page.locator("[data-rule]")).to_contain_text("screening_score is at least 60")
    assert faults(page) == []
    page.go_back()

    page.get_by_role("link", name="Make fairer scores").click()
    expect(page.get_by_label("Today's scores")).to_have_value("screening_score")
    expect(page.locator("[name=_method]:checked, [name=goal]:checked")).to_have_count(0)
    page.get_by_role("radio", name="Selection rates").check()
    page.get_by_role("radio", name="train a blind model").check()
    page.get_by_role("group", name="What may the model learn from?").get_by_label(
        "shortlisted"
    ).uncheck()
    start(page)
    expect(page.get_by_role("img", name="Accuracy against the worst gap")).to_be_visible()
    assert faults(page) == []
    page.get_by_label("Use another strength").select_option("0.2")
    page.get_by_role("button", name="Refit").click()
    expect(page.get_by_text("0.2, as given")).to_be_visible()
    model = download(page, "model.json", tmp_path / "model.json").read_bytes()
    assert b"shortlisted" not in model and b"ethnicity" not in model

    page.get_by_role("link", name="score a new table").click()
    upload(page, model, "model.json", "model")
    header = "id,job,age,years_worked,referred,skills_test\n"
    upload(page, f"{header}able,Sales,40,15,Yes,95\nnew,Sales,22,0,No,30\n".encode())
    page.get_by_role("checkbox", name="id", exact=True).check()
    start(page)
    with download(page, "Download", tmp_path / "scores.csv").open(encoding="utf-8-sig") as file:
        assert [(row["id"], row["decision"]) for row in csv.DictReader(file)] == [
            ("able", "1"),
            ("new", "0"),
        ]


@pytest.mark.parametrize("options", [{"threshold": 3}, {"header_row": 0}])
def test_an_inspection_takes_only_sound_choices_of_reading(api, options):
    body = {"tool": "audit", "upload": api.upload("t.csv", b"a,b\n1,2\n"), **options}
    refused = api.call("POST", "/api/inspections/", body)
    assert refused.status == 400 and next(iter(options)) in refused.json()["error"]


def test_the_api_audits_with_the_commands_options(api):
    table = api.upload("t.csv", b"g,p\nA,1\nA,0\nB,1\nB,1\n")
    job = api.ended(
        api.submit("audit", upload=table, group="g", decision="p", report_format="json")
    )
    assert [row["impact_ratio"] for row in job["report"]["tables"][0]["groups"]] == [0.5, 1]
    assert api.call("GET", job["files"][0]["url"]).json()["tables"] == job["report"]["tables"]
