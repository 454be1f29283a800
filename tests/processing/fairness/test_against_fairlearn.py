"""The audit's figures on generated tables, against fairlearn, scikit-learn and scipy."""

import numpy as np
import pytest
from fairlearn import metrics
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import precision_score, roc_auc_score

from processing.fairness import statistics, thresholds
from processing.fairness.audit import audit
from processing.fairness.decisions import Decisions
from processing.fairness.tables.categories import Categories

checked = settings(max_examples=25, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 2**32)
PEER = {
    "count": metrics.count,
    "selection_rate": metrics.selection_rate,
    "tpr": metrics.true_positive_rate,
    "fpr": metrics.false_positive_rate,
    "fnr": metrics.false_negative_rate,
    "ppv": lambda truth, decided: precision_score(truth, decided, zero_division=0),
}


def generate(seed, rows, groups, levels):
    random = np.random.default_rng(seed)
    codes = [random.integers(0, size, rows, np.int32) for size in (groups, 2)]
    truth = (random.random(rows) < random.uniform(0.2, 0.8)).astype(np.int8)
    scores = random.integers(0, levels, rows) + truth * (codes[0] % 2) * 1.0
    threshold = float(random.choice(scores))
    columns = [Categories(name, tuple("abcd"), own) for name, own in zip("xy", codes, strict=True)]
    report = audit(Decisions(columns, scores >= threshold, scores, threshold, truth))
    names = np.array(list("abcd"))[np.stack(codes, axis=1)]
    return report, names, truth, scores, threshold


@checked
@given(seeds, st.integers(2, 120), st.integers(1, 4), st.sampled_from([2, 5, 1000]))
def test_every_defined_figure_of_every_intersection_is_fairlearns(seed, rows, groups, levels):
    report, names, truth, scores, threshold = generate(seed, rows, groups, levels)
    decided = (scores >= threshold).astype(int)
    peer = metrics.MetricFrame(metrics=PEER, y_true=truth, y_pred=decided, sensitive_features=names)
    expected, table = peer.by_group.dropna(), report["tables"][2]
    assert [tuple(row["group"]) for row in table["groups"]] == list(expected.index)
    assert table["dp_gap"] in (None, pytest.approx(peer.difference()["selection_rate"]))
    for row in table["groups"]:
        theirs, own = expected.loc[tuple(row["group"])], (names == row["group"]).all(axis=1)
        some = {"tpr": truth[own], "fnr": truth[own], "fpr": 1 - truth[own], "ppv": decided[own]}
        for name in PEER:  # fairlearn gives 0 where a rate is undefined
            defined = name not in some or some[name].any()
            assert row[name] == (pytest.approx(theirs[name], abs=1e-12) if defined else None)
        both = 0 < truth[own].mean() < 1
        assert row["auc"] == (
            pytest.approx(roc_auc_score(truth[own], scores[own])) if both else None
        )
        if len(expected) > 1:
            best = expected["selection_rate"].max()
            assert row["impact_ratio"] == pytest.approx(theirs["selection_rate"] / best)


@settings(checked, max_examples=6)
@given(seeds, st.integers(2, 4))
def test_the_worst_gaps_are_the_largest_of_fairlearns_over_the_thresholds(seed, groups):
    report, names, truth, scores, _ = generate(seed, 400, groups, 4)
    peers = {"dp": metrics.demographic_parity_difference, "eo": metrics.equalized_odds_difference}
    table = report["tables"][0]
    for goal, peer in peers.items():
        gaps = {
            t: peer(truth, scores >= t, sensitive_features=names[:, 0]) for t in np.unique(scores)
        }
        assert table["sweep"][f"{goal}_gap"] == pytest.approx(list(gaps.values()))
        assert table[f"worst_{goal}_gap"] == pytest.approx(max(gaps.values()))
        assert gaps[table[f"worst_{goal}"]["threshold"]] == pytest.approx(max(gaps.values()))


@checked
@given(
    seeds,
    st.sampled_from([3, 50, 30_000]),
    st.sampled_from([0, 1, 9]),
    st.sampled_from([0, 0.1, 9]),
)
def test_the_worst_gap_is_the_largest_kolmogorov_smirnov_distance(seed, rows, decimals, shift):
    random = np.random.default_rng(seed)
    samples = [np.sort(random.normal(shift * at, 1, rows + at).round(decimals)) for at in range(3)]
    pairs = [(samples[a], samples[b]) for a, b in ((0, 1), (0, 2), (1, 2))]
    expected = max(stats.ks_2samp(a, b, method="asymp").statistic for a, b in pairs)
    found = thresholds.worst_gap(samples)
    assert found.size == pytest.approx(expected, abs=1e-12)
    assert thresholds.gap_curve(samples, np.array([found.threshold])) == pytest.approx([expected])


@pytest.mark.parametrize("decimals", [0, 9])
def test_the_noise_is_what_shuffling_the_groups_gives(decimals):
    random = np.random.default_rng(1)
    scores = random.normal(size=1500).round(decimals)

    def shuffled():
        return [np.sort(part) for part in np.split(random.permutation(scores), [200, 600])]

    gaps = [thresholds.worst_gap(shuffled()).size for _ in range(1000)]
    noise = thresholds.noise(shuffled())
    assert noise.typical == pytest.approx(np.mean(gaps), rel=0.08)
    assert noise.rare == pytest.approx(np.quantile(gaps, 0.95), rel=0.08)


shares = st.integers(1, 3000).flatmap(
    lambda total: st.tuples(st.integers(0, total), st.just(total))
)


@settings(checked, max_examples=100)
@given(shares, shares)
def test_intervals_and_tests_are_scipys(first, second):
    interval = stats.binomtest(*first).proportion_ci(method="wilson")
    assert statistics.wilson(*first) == pytest.approx(tuple(interval), abs=1e-12)
    table = [[hits, total - hits] for hits, total in (first, second)]
    assert statistics.fisher(*first, *second) == pytest.approx(
        stats.fisher_exact(table).pvalue, abs=1e-9
    )


def test_intervals_of_ratios_and_of_the_auc_cover_the_truth_nineteen_times_in_twenty():
    random = np.random.default_rng(2)
    draws = zip(random.binomial(60, 0.2, 2000), random.binomial(150, 0.4, 2000), strict=True)
    ratios = [statistics.ratio_interval(a, 60, b, 150) for a, b in draws]
    assert np.mean([low <= 0.5 <= high for low, high in ratios]) == pytest.approx(0.95, abs=0.02)
    wins = (random.normal(1, 1, (1000, 40, 1)) > random.normal(0, 1, (1000, 1, 60))).mean((1, 2))
    areas, truth = [statistics.auc_interval(auc, 40, 60) for auc in wins], stats.norm.cdf(0.5**0.5)
    assert np.mean([low <= truth <= high for low, high in areas]) == pytest.approx(0.95, abs=0.025)


def test_holm_steps_down_and_never_falls():
    assert statistics.holm([0.04, 0.01, 0.03], 3) == pytest.approx([0.06, 0.03, 0.06])
