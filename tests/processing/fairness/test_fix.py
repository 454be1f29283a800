import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import sparse, stats
from scipy.optimize import check_grad
from sklearn.linear_model import LogisticRegression

from processing.cli import cli
from processing.errors import BadInput
from processing.fairness.fix.mitigate import mitigate_file
from processing.fairness.fix.penalties import PENALTIES, Family, unfairness
from processing.fairness.fix.rescore import rescore_file
from processing.fairness.fix.training import train_path
from processing.fairness.options import MitigateOptions, RescoreOptions
from processing.fairness.report.files import write_reports
from processing.tools import Source


def people(seed, rows=4000, skill_counts=1.5):
    """Group A has the larger `network`, which raises the outcome. `skill` is alike in both."""
    random = np.random.default_rng(seed)
    group = random.choice(["A", "B"], rows)
    skill, network = random.normal(size=rows), random.normal(size=rows) + 1.5 * (group == "A")
    outcome = skill_counts * skill + network + random.logistic(size=rows) > 0.75
    return {
        "name": [f"=p{at}" for at in range(rows)],
        "group": group,
        "skill": skill.round(4),
        "network": network.round(4),
        "site": random.choice(["North", "South"], rows),
        "y": outcome.astype(int),
    }


def text_of(columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def scores_in(folder):
    with (folder / "scores.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, map(np.array, zip(*rows, strict=True)), strict=True))


def worst_gap(scores, columns, goal, rows=True):
    classes = [True] if goal == "dp" else [columns["y"] == value for value in (0, 1)]
    pairs = [[scores[own & rows & (columns["group"] == name)] for name in "AB"] for own in classes]
    return max(stats.ks_2samp(*pair, method="asymp").statistic for pair in pairs)


def said(report):
    return " ".join(finding["text"] for finding in report["findings"])


@pytest.fixture
def fix(saved, tmp_path):
    def run(columns, goal="dp", **options):
        chosen = MitigateOptions(group=("group",), label="y", goal=goal, **options)
        return mitigate_file(saved(text_of(columns)), chosen, tmp_path)

    return run


@pytest.fixture
def rescored(saved, tmp_path):
    def run(columns, **options):
        (folder := tmp_path / "new").mkdir(exist_ok=True)
        model = Source(tmp_path / "model.json", "model.json")
        report = rescore_file(saved(text_of(columns)), model, RescoreOptions(**options), folder)
        return scores_in(folder), report

    return run


@pytest.mark.parametrize("goal", ["dp", "eo"])
@pytest.mark.parametrize(
    "how",
    [{"repair": True}, {"blind": True}, {"blind": True, "model": "svm", "penalty": "gaussian"}],
    ids=["repair", "histogram", "gaussian svm"],
)
def test_a_fix_closes_the_gap_for_people_it_never_saw(fix, rescored, tmp_path, goal, how):
    columns = people(0)
    report, written = fix(columns, goal, **how), scores_in(tmp_path)
    before, after, held_out = report["before"], report["after"], written["held_out"] == "1"
    assert held_out.mean() == pytest.approx(0.3, abs=0.001)
    gap = worst_gap(written["score"].astype(float), columns, goal, held_out)
    assert after[f"worst_{goal}_gap"] == pytest.approx(gap)
    assert after["accuracy"] == pytest.approx(
        np.mean((written["decision"] == written["y"])[held_out])
    )
    by_skill_alone = np.mean(((columns["skill"] > 0) == columns["y"])[held_out])
    assert before[f"worst_{goal}_gap"] > 0.17 and after["accuracy"] > by_skill_alone - 0.01
    assert (rescored(columns)[0]["score"] == written["score"]).all()

    strangers = people(1, 12_000)
    hidden = {"y", "group"} if "blind" in how else {"y"}
    new, _ = rescored({name: own for name, own in strangers.items() if name not in hidden})
    assert worst_gap(new["score"].astype(float), strangers, goal) < 0.08


def test_the_held_out_rows_play_no_part_in_the_model(fix, tmp_path):
    columns = people(0, 1000)
    fix(columns, blind=True)
    model, held_out = (tmp_path / "model.json").read_text(), scores_in(tmp_path)["held_out"] == "1"
    fix(columns | {"network": np.where(held_out, 0, columns["network"])}, blind=True)
    assert (tmp_path / "model.json").read_text() == model


def test_a_repair_of_tied_scores_keeps_each_groups_order_and_follows_the_strength(fix, tmp_path):
    columns = people(0)
    columns["decile"] = (columns["skill"] + columns["network"]).round()
    half = fix(columns, repair=True, score="decile", strength=0.55)
    full, scores = (
        fix(columns, repair=True, score="decile"),
        scores_in(tmp_path)["score"].astype(float),
    )
    assert (half["strength"], full["strength"]) == (0.55, 1)
    assert (
        full["before"]["worst_dp_gap"]
        > half["after"]["worst_dp_gap"]
        > full["after"]["worst_dp_gap"]
    )
    assert worst_gap(scores, columns, "dp") < 0.03
    own = columns["group"] == "A"
    order = np.lexsort([scores[own], columns["decile"][own]])
    assert (np.diff(scores[own][order]) >= 0).all()


def test_it_says_when_fair_scores_are_little_better_than_guessing(fix, tmp_path):
    columns = people(0, skill_counts=0)
    columns["network"] = columns["network"] + 3 * (columns["group"] == "A")
    report = fix(columns, blind=True)
    assert "little better than guessing" in said(report)
    assert "'network' gives the group away" in said(report)
    (page, _) = write_reports(report, tmp_path, ["html", "pdf"])
    assert "little better than guessing" in page.path.read_text("utf-8")


def test_features_default_to_the_other_columns_and_a_giveaway_is_named(fix, tmp_path):
    columns = people(0, 1000)
    columns |= {
        "later": np.where(columns["y"], "kept", "let go"),
        "seen": ["2026-01-05", "2026-01-06"] * 500,
    }
    report = fix(columns, repair=True, keep=("name",))
    assert [feature["name"] for feature in report["features"]] == [
        "skill",
        "network",
        "site",
        "later",
    ]
    assert "'later' gives the outcome away" in said(report) and "unlawful" in said(report)
    assert scores_in(tmp_path)["name"][0] == "'=p0"
    assert "gives the outcome away" not in said(fix(columns, repair=True, ignore=("later",)))


def test_a_blind_model_that_decides_by_another_protected_trait_says_so(fix):
    columns = people(0, 400) | {"ApplicantAge": np.arange(400) % 40, "user_id": np.arange(400)}
    report = fix(columns, blind=True)
    assert "decides partly by 'ApplicantAge'" in said(report)
    assert "user_id" not in [feature["name"] for feature in report["features"]]


def test_scores_line_up_with_the_table_when_rows_are_filtered(fix, tmp_path):
    columns = people(0, 1000)
    fix(columns, repair=True, only=("site=South",))
    assert (
        scores_in(tmp_path)["row"].astype(int).tolist()
        == (np.flatnonzero(columns["site"] == "South") + 1).tolist()
    )


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"blind": True, "feature": ("group",)}, "two roles"),
        ({}, {"repair": True, "feature": ("y",)}, "two roles"),
        ({}, {"repair": True, "score": "skill", "label_positive": "0"}, "goes against"),
        ({"y": [1] * 400}, {"blind": True}, "nothing to learn"),
        ({"group": ["A"] * 399 + ["B"]}, {"blind": True}, "two groups"),
        ({"skill": [*range(399), "about 3"]}, {"blind": True}, "'about 3' in row 401"),
        ({}, {"blind": True, "ignore": ("skill", "network", "site")}, "No column is left"),
    ],
)
def test_what_cannot_be_fixed_is_refused(fix, change, options, message):
    with pytest.raises(BadInput, match=message):
        fix(people(0, 400) | change, **options)


def test_a_new_table_may_spell_yes_another_way(fix, rescored, tmp_path):
    columns = people(0, 400)
    referred = columns["y"] * (columns["skill"] > 0)
    fix(columns | {"site": np.where(referred, "Yes", "No")}, repair=True)
    scores, _ = rescored(columns | {"site": np.where(referred, "TRUE", "FALSE")})
    assert scores["score"].tolist() == scores_in(tmp_path)["score"].tolist()


def test_a_new_table_that_does_not_fit_the_model_is_refused_or_noted(fix, rescored):
    columns = people(0, 400)
    fix(columns, repair=True)
    with pytest.raises(BadInput, match="no column 'skill'"):
        rescored({name: own for name, own in columns.items() if name != "skill"})
    with pytest.raises(BadInput, match="none of the model's groups"):
        rescored(columns | {"group": ["Z"] * 400})
    with pytest.raises(BadInput, match="--percent"):
        rescored(columns | {"skill": ["5%"] * 400})
    _, report = rescored(columns | {"group": ["a", "Z"] * 200, "site": ["north", "East"] * 200})
    assert report["scored"] == 400 and sum("200 rows" in note for note in report["notes"]) == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version"),
        ({"format": "other"}, "not a model"),
        ({"threshold": float("nan")}, "not a model"),
        ({"features": [{"name": "site", "values": ["North"], "weights": [1, 2]}]}, "not a model"),
        ({"repair": {"group": 5}}, "not a model"),
    ],
)
def test_a_damaged_model_is_refused(fix, rescored, tmp_path, change, message):
    fix(columns := people(0, 400), repair=True)
    model = tmp_path / "model.json"
    model.write_text(json.dumps(json.loads(model.read_text()) | change))
    with pytest.raises(BadInput, match=message):
        rescored(columns)


@pytest.mark.parametrize("name", PENALTIES)
def test_a_penaltys_gradient_is_its_slope(name):
    codes = np.arange(90) % 3
    margins = np.random.default_rng(0).normal(size=90) * (1 + codes) + codes
    families = [Family(np.arange(90), codes, np.bincount(codes))]
    value, gradient = (
        lambda x, at=at: unfairness(x, families, PENALTIES[name])[at] for at in (0, 1)
    )
    assert check_grad(value, gradient, margins) < 1e-3 * np.linalg.norm(gradient(margins))


def test_with_no_penalty_the_model_is_scikit_learns_logistic_regression():
    columns = people(0)
    matrix = np.c_[columns["skill"], columns["network"]]
    peer = LogisticRegression().fit(matrix, columns["y"])
    (weights,) = train_path(sparse.csr_array(matrix), columns["y"])
    assert weights == pytest.approx([*peer.coef_[0], *peer.intercept_], rel=0.01)


def test_results_in_the_way_are_refused_before_the_table_is_read(saved, tmp_path):
    table, earlier = saved(b"\0 not a table"), saved("earlier", "report.html")
    flags = ["--group", "g", "--label", "y", "--goal", "dp", "--blind", "--out", str(tmp_path)]
    refusal = CliRunner().invoke(cli, ["mitigate", str(table.path), *flags]).exception
    assert "report.html exists already" in str(refusal)
    assert earlier.path.read_text() == "earlier"
