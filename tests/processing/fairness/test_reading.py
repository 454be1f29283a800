"""A file as people save it gives the clean file's result, or a message that names the cause."""

import gzip

import duckdb
import pytest

from processing import limits
from processing.errors import BadInput
from processing.fairness.options import Reading
from processing.fairness.preview import preview
from processing.fairness.tables.numbers import read_numbers
from processing.fairness.tables.table import open_table
from tests.processing.fairness.workbooks import workbook

HEADER = "group,score,hired\n"
BODY = "Male,0.57,Yes\nMale,0.2,No\nMale,0.8,Yes\nZoë,0.565,No\nZoë,0.9,Yes\nZoë,0.1,No\n"
CLEAN = HEADER + BODY
CELLS = [["group", "score", "hired"]]
CELLS += [[a, float(b), c == "Yes"] for a, b, c in (line.split(",") for line in BODY.split())]
EXPECTED = (6, 0, [("Male", 3, 2, 2), ("Zoë", 3, 1, 1)])


@pytest.fixture
def read(audited):
    def counts(content, **options):
        report = audited(content, score="score", threshold=0.57, label="hired", **options)
        (table,) = report["tables"]
        groups = [(*g["group"], g["count"], g["selected"], g["tp"]) for g in table["groups"]]
        return report["rows"], table["unknown"] + report["left_out"], groups

    return counts


FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "mixed line ends": CLEAN.replace("Yes\n", "Yes\r\n").replace("No\n", "No\r"),
    "title": '"Hiring,\n2026",,\n,,\n' + CLEAN,
    "export details": "sep=,\n# Source: HR\nRun by,Ann\n\n" + CLEAN,
    "two header rows": "Person,Result,\n" + CLEAN,
    "units": HEADER + ",%,-\n" + BODY,
    "empty rows": CLEAN.replace("No\n", "No\n\n,,\n  \n"),
    "totals and a remark": CLEAN + "Total,3.135,\nSource: HR\n",
    "a total with its count": CLEAN + "Total (6 people),3.135,\n",
    "joined files with byte-order marks": CLEAN.replace("Zoë,0.565", f"\ufeff{HEADER}Zoë,0.565"),
    "subtotals": CLEAN.replace("Zoë,0.565", "Male Total,1.57,\nZoë,0.565"),
    "joined files": CLEAN.replace("Zoë,0.565", HEADER + "Zoë,0.565"),
    "trailing separators": HEADER + BODY.replace("\n", ",\n"),
    "quotes and spaces": "".join(
        ", ".join(f'"{c}"' for c in row.split(",")) + "\n" for row in CLEAN.split()
    ),
    "line break in a cell": CLEAN.replace("Male,0.2", '"Male\n",0.2'),
    "header's case": " Group ,SCORE,Hired\n" + BODY,
    "yes in three spellings": CLEAN.replace("0.8,Yes", "0.8,yes ").replace("0.9,Yes", "0.9,TRUE"),
    "groups in two spellings": CLEAN.replace("Male,0.2", "male,0.2").replace(
        "Zoë,0.9", "Zoe\u0308,0.9"
    ),
    "percent signs": HEADER
    + "Male,57%,Yes\nMale,20 %,No\nMale,80%,Yes\nZoë,56.5%,No\nZoë,90%,Yes\nZoë,10%,No\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "workbook": workbook({"Data": [["Hiring"], [], *CELLS]}),
    "later sheet": workbook({"Read me": [["About"], ["this"]], "Empty": [], "Data": CELLS}),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_gives_the_clean_result(read, saved, form):
    assert read(FORMS[form]) == EXPECTED
    if form != "later sheet":
        seen = preview(saved(FORMS[form]), Reading())
        assert [column["name"].lower() for column in seen["columns"]] == CELLS[0]
        assert (seen["rows"], seen["columns"][1]["numeric"]) == (6, True)


def test_parquet_gives_the_clean_result_whatever_the_file_is_called(read, saved):
    clean, target = saved(CLEAN), saved("", "it's [1]*.csv")
    duckdb.read_csv(str(clean.path)).write_parquet(str(target.path))
    assert read(target) == EXPECTED


def test_a_merged_cell_names_the_group_of_every_row_that_it_spans(read):
    cells = [row if at not in (2, 3) else [None, *row[1:]] for at, row in enumerate(CELLS)]
    assert read(workbook({"Data": cells}, lambda sheet: sheet.merge_range("B2:B4", ""))) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message", "choice"),
    [
        (CLEAN.encode("cp1252"), "not UTF-8.*--encoding", {"encoding": "cp1252"}),
        (CLEAN.encode("utf-16"), "not UTF-8.*--encoding", {"encoding": "utf-16"}),
        (
            workbook({"2025": CELLS[:3], "2026": CELLS}),
            "'2025' and '2026'.*--sheet",
            {"sheet": "2026"},
        ),
    ],
    ids=["cp1252", "utf-16", "two sheets"],
)
def test_an_ambiguous_file_names_the_choice_that_settles_it(read, content, message, choice):
    with pytest.raises(BadInput, match=message):
        read(content)
    assert read(content, **choice) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows"),
        (CLEAN.replace("0.2", "0,2"), "Row 3 has more cells"),
        (CLEAN.replace("0.2", "0,2,,,7"), "Row 3 has more cells"),
        (CLEAN.replace("0.2,", ""), "Row 3 has fewer cells"),
        (CLEAN.replace("Male,0.8", '"Male,0.8'), "quote"),
        ("Title\n\n" + CLEAN.replace("Male,0.8", "\nMale,high"), "'high' in row 7"),
        (CLEAN.replace("0.8", "inf"), "'inf' in row 4"),
        (CLEAN.replace("0.8", "80%"), "'80%' in row 4"),
        (CLEAN.replace("0.8", '"0,8"'), "decimal mark"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged"),
        (b"PAR1 cut short", "Parquet"),
        (b"PK\x03\x04 cut short", "workbook"),
        (workbook({"Data": CELLS}, lambda sheet: sheet.write("XFD1048576", "x")), "SHEET_CELLS"),
    ],
    ids=range(14),
)
def test_a_broken_file_is_refused_with_the_place(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


def test_a_total_need_not_be_named_in_the_first_column(audited):
    report = audited("id,group,s\n1,A,60\n2,B,40\n,Total,100\n", score="s", threshold=50)
    assert [row["group"] for row in report["tables"][0]["groups"]] == [["A"], ["B"]]
    assert report["notes"] == ["Passed over as totals: 1 row, from row 4."]


@pytest.mark.parametrize("across", range(3))
def test_a_formulas_error_is_refused_in_a_workbook_as_in_text(read, across):
    rows = [list(row) for row in CELLS]
    rows[2][across] = "#DIV/0!"
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    rows[2][across] = None
    book = workbook(
        {"Read me": [["About"]], "Data": rows},
        lambda sheet: sheet.write_formula(2, across + 1, "=1/0", None, "#DIV/0!"),
    )
    for content in (text, book):
        with pytest.raises(BadInput, match="'#DIV/0!' in row 3"):
            read(content)


def test_numbers_with_many_errors_among_them_are_still_numbers(saved):
    (_, column) = preview(saved("a,n\nx,1\nx,#REF!\nx,#DIV/0!\n"), Reading())["columns"]
    assert column["numeric"] and "'#REF!' in row 3" in column["problem"]


def test_an_error_in_an_unused_column_does_no_harm_and_a_failed_look_up_is_empty(read):
    def finish(sheet):
        sheet.write_formula("F3", "=1/0", None, "#DIV/0!")
        sheet.write_formula("C8", "=NA()", None, "#N/A")

    book = workbook({"Data": [*CELLS, ["Male", None, True]]}, finish)
    assert read(book) == (6, 1, EXPECTED[2])


def test_rows_that_a_sheet_hides_are_read_and_the_report_says_so(audited):
    book = workbook({"Data": CELLS}, lambda sheet: sheet.set_row(2, options={"hidden": True}))
    report = audited(book, decision="hired")
    assert report["rows"] == 6
    assert "Rows that the sheet hides or filters out were read too: 1 row." in report["notes"]


@pytest.mark.parametrize(("other", "selected"), [("Withdrawn", 3), ("2", 2)])
def test_a_one_is_a_yes_among_other_words_but_not_among_other_codes(audited, other, selected):
    report = audited(f"group,p\nA,Yes\nA,TRUE\nA,1\nA,{other}\n", decision="p", positive="Yes")
    assert report["tables"][0]["groups"][0]["selected"] == selected


def test_the_preview_and_a_filter_join_the_spellings_of_yes_as_the_audit_does(audited, saved):
    text = "group,p,active\nA,1,Yes\nA,0,TRUE\nB,1,yes\nB,1,No\n"
    values = preview(saved(text), Reading())["columns"][2]["values"]
    assert values == [{"value": "Yes", "count": 3}, {"value": "No", "count": 1}]
    assert audited(text, decision="p", only=("active=Yes",))["rows"] == 3


def test_a_gzip_file_is_measured_unpacked(read, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", 5000)
    with pytest.raises(BadInput, match="AISAFE_MAX_TABLE_BYTES"):
        read(gzip.compress((HEADER + BODY * 1000).encode()))


@pytest.fixture
def numbers(saved):
    def parse(*cells, **reading):
        source = saved("a;n\n" + "".join(f"x;{cell}\n" for cell in cells))
        with open_table(source, Reading(**reading), ["n"], None) as table:
            return read_numbers(table, "n").values.tolist()

    return parse


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234,5", "2.000", "7"], [1234.5, 2000, 7]),
        (["$1,234.50", "($20)", "-$3"], [1234.5, -20, -3]),
        (["1 234", "12\u00a0000", "1'500"], [1234, 12000, 1500]),
        (["−1,5", "2,5-", "１２", "1,5E-2"], [-1.5, -2.5, 12, 0.015]),
        (["0,123", "1,500"], [0.123, 1.5]),
        (["12 kg", "7.5 kg"], [12, 7.5]),
    ],
)
def test_numbers_are_read_however_they_are_spelled(numbers, cells, expected):
    assert numbers(*cells) == expected


@pytest.mark.parametrize(
    ("cell", "point", "comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)]
)
def test_a_mark_before_three_digits_is_not_guessed(numbers, cell, point, comma):
    with pytest.raises(BadInput, match=f"'{cell}' in row 3.*--decimal"):
        numbers("800", cell)
    assert numbers("800", cell, decimal="point") == [800, point]
    assert numbers("800", cell, decimal="comma") == [800, comma]


def test_a_workbooks_numbers_are_certain_and_its_texts_are_not(audited):
    stored, typed = (
        workbook({"S": [["group", "s"], ["A", cell], ["B", 800]]}) for cell in (1.234, "1.234")
    )
    assert audited(stored, score="s", threshold=2)["tables"][0]["groups"][0]["selected"] == 0
    with pytest.raises(BadInput, match="--decimal"):
        audited(typed, score="s", threshold=2)


def test_a_threshold_on_percentages_is_read_in_the_one_way_that_makes_sense(audited):
    text = "group,s\nA,0.2%\nA,40%\nB,0.7%\nB,60%\n"

    def selected(threshold, **options):
        report = audited(text, score="s", threshold=threshold, **options)
        return sum(row["selected"] for row in report["tables"][0]["groups"])

    assert (selected(50), selected(0.65)) == (1, 3)
    with pytest.raises(BadInput, match="--percent"):
        selected(0.5)
    assert (selected(0.5, percent="fraction"), selected(0.5, percent="points")) == (1, 3)


def test_a_column_of_ticks_and_empty_cells_is_asked_about(audited):
    text = "group,hired\nA,x\nA,\nB,\n"
    with pytest.raises(BadInput, match="--blank no"):
        audited(text, decision="hired", positive="x")
    report = audited(text, decision="hired", positive="x", blank="no")
    assert [row["selection_rate"] for row in report["tables"][0]["groups"]] == [0.5, 0]


@pytest.mark.parametrize(
    ("groups", "options", "expected"),
    [
        (["White", "NA", "None", "?"], {}, ["None", "White"]),
        (["AA", "NA", "W", "n/a"], {}, ["AA", "NA", "W"]),
        (["White", "NA", "Declined"], {"no_group": ("declined",)}, ["NA", "White"]),
        (["W", "Declined", "Other"], {"no_group": ("Declined,Other",)}, ["W"]),
        (["W", "B", "W, B"], {"no_group": ("W, B",)}, ["B", "W"]),
        (["Average", "Good", "Average"], {}, ["Average", "Good"]),
        (["Yes", "No", "TRUE", "0"], {}, ["No", "Yes"]),
        (["10", "9", "9.0"], {}, ["9", "10"]),
    ],
)
def test_which_values_are_groups(audited, groups, options, expected):
    report = audited(
        "group,p\n" + "".join(f'"{name}",1\n' for name in groups), decision="p", **options
    )
    assert [row["group"][0] for row in report["tables"][0]["groups"]] == expected
    assert report["rows"] == len(groups)


def test_the_preview_suggests_columns_by_name_and_content(applicants):
    assert preview(applicants, Reading())["suggested"] == {
        "group": ["sex", "ethnicity"],
        "decision": ["shortlisted"],
        "score": ["screening_score"],
        "label": ["succeeded"],
        "identifier": ["applicant_id"],
    }
