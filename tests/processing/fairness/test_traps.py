"""Small tables of the kinds that have tripped up other fairness tools."""

import pytest

from processing.errors import BadInput


def figures(report, *names, table=0):
    rows = report["tables"][table]["groups"]
    return {" ".join(row["group"]): tuple(row[name] for name in names) for row in rows}


def said(report):
    return " ".join(finding["text"] for finding in report["findings"])


def levels(report):
    return {finding["level"] for finding in report["findings"]}


def test_rows_with_no_group_are_counted_and_shown(audited):
    report = audited("group,pred\nA,1\nA,0\nB,1\nB,1\n,0\n,0\n", decision="pred")
    assert figures(report, "selected", "count", "impact_ratio") == {
        "A": (1, 2, 0.5),
        "B": (2, 2, 1),
    }
    assert (report["rows"], report["tables"][0]["unknown"]) == (6, 2)
    assert "2 of 6 rows have no group (0 of them selected)" in said(report)


def test_a_rate_with_no_one_in_it_is_undefined_with_its_reason(audited):
    text = "group,label,score\nA,1,0.9\nA,0,0.2\nB,0,0.3\nB,0,0.1\n"
    report = audited(text, score="score", threshold=0.5, label="label")
    assert figures(report, "tpr", "fpr", "auc") == {"A": (1, 0, 1), "B": (None, 0, None)}
    (table,) = report["tables"]
    assert "no one in the group had" in table["groups"][1]["undefined"]["tpr"]
    assert table["eo_gap"] is None and table["worst_eo_gap"] is None
    assert "equalised-odds gap cannot be assessed" in said(report)


def test_a_group_of_one_is_marked_and_does_not_set_the_reference_unnoticed(audited):
    report = audited("group,pred\nA,1\nA,0\nA,0\nA,1\nB,1\n", decision="pred")
    marks = figures(report, "impact_ratio", "small", "reference_small")
    assert marks == {"A": (0.5, True, True), "B": (1, True, True)}
    assert "B, is the best-off group" in said(report)


def test_a_repeated_header_is_refused_and_both_columns_are_offered(audited):
    text = "group,group,pred\na,x,1\na,x,1\nb,x,0\nb,x,0\n"
    with pytest.raises(BadInput, match=r"repeats 'group'.*'group \(1\)' or 'group \(2\)'"):
        audited(text, decision="pred")
    first = audited(text, group=("group (1)",), decision="pred")
    assert figures(first, "selection_rate") == {"a": (1,), "b": (0,)}


def test_the_positive_value_of_a_one_two_coding_is_asked_for(audited):
    text = "group,label,pred\nA,1,1\nA,2,1\nA,2,2\nB,1,2\nB,1,1\nB,2,2\n"
    with pytest.raises(BadInput, match="--positive"):
        audited(text, decision="pred")
    with pytest.raises(BadInput, match="--label-positive"):
        audited(text, decision="pred", positive="1", label="label")
    report = audited(text, decision="pred", positive="1", label="label", label_positive="1")
    assert figures(report, "tpr", "fpr") == {"A": (1, 0.5), "B": (0.5, 0)}


def test_nothing_passes_or_fails_when_no_one_is_selected(audited):
    text = "sex,age,pred\nF,young,0\nF,old,0\nM,young,0\nM,old,0\n"
    report = audited(text, group=("sex", "age"), decision="pred")
    for at, names in enumerate([("F", "M"), ("old", "young")]):
        found = figures(report, "selected", "count", "impact_ratio", "four_fifths", table=at)
        assert found == dict.fromkeys(names, (0, 2, None, None))
        assert report["tables"][at]["dp_gap"] == 0
    assert levels(report) == {"caution"}


def test_a_score_equal_to_the_threshold_is_selected_and_the_rule_says_so(audited):
    text = "group,label,score\nA,1,0.9\nA,1,0.8\nA,1,0.3\nA,0,0.1\nB,1,0.9\nB,0,0.85\n"
    report = audited(text, score="score", threshold=0.8, label="label")
    assert figures(report, "tp", "fn", "fp", "tn") == {"A": (2, 1, 0, 1), "B": (1, 0, 1, 0)}
    assert "selected when score is at least 0.8." in report["rule"]


def test_opposite_gaps_in_the_two_error_rates_do_not_cancel(audited):
    report = audited(
        "group,label,pred\nA,1,1\nA,0,0\nB,1,0\nB,0,1\n", decision="pred", label="label"
    )
    assert [report["tables"][0][f"{rate}_gap"] for rate in ("tpr", "fpr", "eo")] == [1, 1, 1]
    assert "clear" not in levels(report)


@pytest.mark.parametrize(
    ("bands", "expected"),
    [
        ("age<=25", {"age <= 25": (1, 3, 1 / 3), "age > 25": (2, 2, 1)}),
        ("age<25", {"age < 25": (1, 1, 1), "age >= 25": (2, 4, 0.5)}),
        (
            "age<25,40",
            {"age < 25": (1, 1, 1), "25 <= age < 40": (1, 3, 1 / 3), "age >= 40": (1, 1, 1)},
        ),
    ],
)
def test_band_names_show_on_which_side_an_edge_falls(audited, bands, expected):
    text = "age,pred\n22,1\n25,0\n25,0\n30,1\n40,1\n"
    report = audited(text, group=("age",), bands=(bands,), decision="pred")
    assert figures(report, "selected", "count", "impact_ratio") == expected
