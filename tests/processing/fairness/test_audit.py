import pytest

from processing import limits
from processing.errors import BadInput


def table_of(*parts, header="group,pred"):
    """A table from (row, how many times) pairs."""
    return header + "\n" + "".join(f"{row}\n" * times for row, times in parts)


def column(report, name):
    return [row[name] for row in report["tables"][0]["groups"]]


def findings(report, level):
    return " ".join(found["text"] for found in report["findings"] if found["level"] == level)


def test_adverse_turns_the_impact_ratio_and_nothing_else(audited):
    text = table_of(("A,1", 60), ("A,0", 40), ("B,1", 20), ("B,0", 80))
    good, bad = (audited(text, decision="pred", adverse=adverse) for adverse in (False, True))
    assert column(good, "impact_ratio") == [1, pytest.approx(1 / 3)]
    assert column(bad, "impact_ratio") == [0.5, 1]
    assert column(bad, "selection_rate") == column(good, "selection_rate") == [0.6, 0.2]
    assert "not met for A (40.0%, impact ratio 0.50)" in findings(bad, "concern")


def test_exactly_four_fifths_meets_the_rule_and_a_hair_under_is_not_rounded_up(audited):
    text = table_of(
        ("A,1", 700), ("A,0", 300), ("B,1", 560), ("B,0", 440), ("C,1", 559), ("C,0", 441)
    )
    report = audited(text, decision="pred")
    assert column(report, "four_fifths") == ["met", "met", "below"]
    assert "impact ratio 0.7986" in findings(report, "concern")


def test_a_small_reference_is_marked_and_findings_use_a_large_one(audited):
    text = table_of(("A,1", 50), ("A,0", 50), ("B,1", 45), ("B,0", 55), ("C,1", 2))
    report = audited(text, decision="pred")
    (table,) = report["tables"]
    assert column(report, "impact_ratio") == [0.5, 0.45, 1]
    assert (table["reference"], table["large_reference"]) == (["C"], ["A"])
    assert table["groups"][1]["against_large"]["impact_ratio"] == 0.9
    assert (table["dp_gap"], table["worst_dp_gap"]) == pytest.approx((0.55, 0.05))
    assert not findings(report, "concern")


def test_a_score_that_is_fair_at_the_threshold_is_caught_at_another(audited):
    text = table_of(("A,1", 50), ("A,9", 50), ("B,1", 50), ("B,6", 50), header="group,score")
    report = audited(text, score="score", threshold=5)
    (table,) = report["tables"]
    assert (table["dp_gap"], table["worst_dp_gap"], table["worst_dp"]["threshold"]) == (0, 0.5, 9)
    assert "differ by up to 50.0 points, at a threshold of 9" in findings(report, "concern")


def test_auditing_within_jobs_undoes_simpsons_paradox(audited):
    easy = [("A,1,easy", 160), ("A,0,easy", 40), ("B,1,easy", 40), ("B,0,easy", 10)]
    hard = [("A,1,hard", 10), ("A,0,hard", 40), ("B,1,hard", 40), ("B,0,hard", 160)]
    report = audited(
        table_of(*easy, *hard, ("B,0,", 1), header="group,pred,job"), decision="pred", within="job"
    )
    assert column(report, "impact_ratio")[1] < 0.5
    parts = report["within"]["parts"]
    assert [(part["value"], part["rows"]) for part in parts] == [
        ("easy", 250),
        ("hard", 250),
        (None, 1),
    ]
    assert [column(part, "impact_ratio") for part in parts[:2]] == [[1, 1], [1, 1]]
    (pooled,) = report["within"]["combined"][0]["groups"]
    assert (pooled["impact_ratio"], pooled["p_value"]) == pytest.approx((1, 1))


def test_the_group_that_is_best_off_overall_is_named_where_it_is_worse_off_in_each_job(audited):
    easy = [("A,1,easy", 240), ("A,0,easy", 160), ("B,1,easy", 36), ("B,0,easy", 4)]
    hard = [("A,1,hard", 4), ("A,0,hard", 36), ("B,1,hard", 60), ("B,0,hard", 340)]
    report = audited(table_of(*easy, *hard, header="group,pred,job"), decision="pred", within="job")
    assert report["tables"][0]["reference"] == ["A"]
    assert "A has an impact ratio of 0.67 against B" in findings(report, "concern")
    assert "lowest impact ratio" not in str(report["findings"])


def test_those_who_gave_no_answer_are_pointed_out_until_they_count_as_unknown(audited):
    text = "group,pred\nF,0\nM,1\nPrefer not to say,1\nI don’t wish to answer,1\n"
    (note,) = audited(text, decision="pred")["notes"]
    assert "'I don’t wish to answer' or 'Prefer not to say' are compared like any other" in note
    named = ("prefer not to say", "I don't wish to answer", "Unkown")
    report = audited(text, decision="pred", no_group=named)
    assert report["tables"][0]["unknown"] == 2
    assert "found in no group column: 'Unkown'" in report["notes"][0]
    assert "are compared" not in str(report["notes"])


def test_values_that_mean_no_group_stay_out_of_the_bands(audited):
    text = "group,pred\n20,1\n50,0\n999,1\nDeclined,1\n"
    report = audited(text, decision="pred", bands=("group<40",), no_group=("999", "declined"))
    assert (column(report, "count"), report["tables"][0]["unknown"]) == ([1, 1], 2)


def test_bands_of_percentages_follow_the_choice_and_an_empty_band_is_noted(audited):
    text, options = "group,pred\n50%,1\n100%,0\n", {"decision": "pred", "bands": ("group<0.75",)}
    assert column(audited(text, percent="fraction", **options), "count") == [1, 1]
    assert audited(text, **options)["notes"] == [
        "No row lies in the band 'group < 0.75': the values run from 50 to 100."
    ]


def test_a_table_of_counts_is_not_taken_for_one_of_people_unremarked(audited):
    report = audited("group,pred,Count\nF,1,10\nF,0,90\nM,1,40\nM,0,60\n", decision="pred")
    assert "Each row counts as one person, whatever 'Count' says" in report["notes"][0]
    assert not audited("group,pred,priors_count\nF,1,10\nM,0,60\n", decision="pred")["notes"]


def test_law_144_scores_against_the_median_and_may_leave_out_a_group_under_2_percent(audited):
    rows = [("A,9", 30), ("A,5", 20), ("B,9", 10), ("B,5", 20), ("B,1", 19), ("C,9", 1), (",1", 5)]
    text = table_of(*rows, header="group,score")
    tables = audited(text, score="score", threshold=5)["tables"][0]["law_144"]
    assert tables["median"] == 5
    assert [row["favoured"] for row in tables["selection"]] == [50, 30, 1]
    assert [row["favoured"] for row in tables["scoring"]] == [30, 10, 1]
    without = [row["impact_ratio_without_under_2_percent"] for row in tables["scoring"]]
    assert without == [1, pytest.approx(10 / 49 / 0.6), None]
    adverse = audited(text, score="score", threshold=5, adverse=True)["tables"][0]["law_144"]
    assert [row["favoured"] for row in adverse["scoring"]] == [0, 19, 0]


def test_calibration_shows_a_score_that_means_more_in_one_group(audited):
    rows = [("A,0.5,1", 70), ("A,0.5,0", 30), ("B,0.5,1", 50), ("B,0.5,0", 50)]
    report = audited(
        table_of(*rows, header="group,score,y"), score="score", threshold=0.5, label="y"
    )
    found = [(own["gap"], own["error"]) for own in column(report, "calibration")]
    assert found == [pytest.approx((0.1, 0.2)), pytest.approx((-0.1, 0))]
    assert "10.0 points more often in A" in findings(report, "caution")


def test_rows_lacking_a_decision_or_an_outcome_are_accounted_for(audited):
    report = audited(
        "group,pred,y\nA,1,1\nA,0,\nA,,1\nB,1,0\nB,n/a,0\n", decision="pred", label="y"
    )
    assert (report["rows"], report["left_out"]) == (3, 2)
    assert (column(report, "count"), column(report, "tpr")) == ([2, 1], [1, None])
    assert "No true outcome in 1 row" in " ".join(report["notes"])


def test_filters_keep_rows_whatever_their_spelling(audited):
    text = 'group,pred,site\nA,1,"Rome, NY"\nA,0,oslo\nB,1,Oslo\nB,0,Lima\nC,maybe,Lima\n'
    assert audited(text, decision="pred", only=('site=OSLO,"Rome, NY"',))["rows"] == 3
    assert audited(text, decision="pred", only=("site=Lima", "group=B"))["rows"] == 1
    with pytest.raises(BadInput, match="never holds 'Bern'"):
        audited(text, decision="pred", only=("site=Oslo,Bern",))


def test_an_intersection_with_no_complete_row_is_empty_and_not_an_error(audited):
    report = audited("a,b,s\nx,,1\n,y,2\n", group=("a", "b"), score="s", threshold=2)
    assert (report["tables"][2]["groups"], report["tables"][2]["unknown"]) == ([], 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "--decision"),
        ({"decision": "pred", "score": "pred", "threshold": 1}, "--decision"),
        ({"score": "pred"}, "--threshold"),
        ({"decision": "pred", "threshold": 1}, "goes with a score"),
        ({"decision": "pred", "label": "PRED"}, "two roles"),
        ({"decision": "hired"}, "no column 'hired'. The table has 'group' and 'pred'"),
        ({"decision": "pred", "positive": "2"}, "never holds '2'"),
        ({"decision": "pred", "bands": ("group<9,3",)}, "rising edges"),
        ({"decision": "pred", "only": ("group",)}, "COL=A,B"),
    ],
)
def test_choices_that_cannot_work_are_refused_by_name(audited, options, message):
    with pytest.raises(BadInput, match=message):
        audited("group,pred\nA,1\nB,0\n", **options)


@pytest.mark.parametrize(
    ("limit", "value"),
    [
        ("TABLE_ROWS", 39),
        ("TABLE_ROWS", 5),
        ("TABLE_BYTES", 99),
        ("TABLE_GROUPS", 5),
        ("TABLE_COLUMNS", 2),
        ("REPORT_GROUPS", 9),
    ],
)
def test_a_limit_is_refused_with_its_setting(audited, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    text = "group,pred,job\n" + "".join(f"g{at},1,j{at % 2}\n" for at in range(40))
    with pytest.raises(BadInput, match=f"AISAFE_MAX_{limit}"):
        audited(text, decision="pred", within="job")
