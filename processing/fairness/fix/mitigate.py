"""`mitigate`: fit a fix at each strength, choose one, and measure it on held-out rows."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from processing.errors import BadInput
from processing.fairness import gaps, thresholds
from processing.fairness.fix import features
from processing.fairness.fix.candidates import (
    Candidate,
    blind_candidates,
    matchable,
    repair_candidates,
    sorted_groups,
)
from processing.fairness.fix.examples import Examples, check_choices, read_examples
from processing.fairness.fix.findings import fix_findings
from processing.fairness.fix.giveaways import giveaways
from processing.fairness.fix.model import Linear, Model, model_json
from processing.fairness.fix.scores_file import decided, write_scores
from processing.fairness.measures import Figures, auc, group_figures
from processing.fairness.options import MODEL_FILE, SCORES_FILE, MitigateOptions
from processing.fairness.provenance import fingerprint, recorded
from processing.fairness.tables.filters import filter_columns
from processing.fairness.tables.table import open_table
from processing.fairness.wording import quoted
from processing.tools import Progress, Report, Source, no_progress

FORMAT = {"format": "aisafe-mitigate", "version": 1}
STRENGTHS = tuple(step / 10 for step in range(11))
CLOSED_GAP = 0.03  # with the noise of new rows added, still about the 5 points that an audit notes
BACKWARDS_AUC = 0.45


def mitigate_file(
    source: Source, options: MitigateOptions, folder: Path, progress: Progress = no_progress
) -> Report:
    """Write the new scores and the model in `folder`, and return the report's JSON."""
    check_choices(options)
    progress(0.0, "Reading the table")
    wanted = [*options.group, options.label, *options.feature, *options.keep]
    wanted += [*filter(None, [options.score]), *filter_columns(options.only)]
    every = not options.feature and not (options.repair and options.score)
    with (
        threadpool_limits(1),  # vectors this short are slower when shared between threads
        fingerprint(source) as file,
        open_table(source, options, wanted, folder, every_column=every) as table,
    ):
        examples = read_examples(table, options)
        _check_direction(examples)
        candidates, curve = _try_strengths(examples, options, progress)
        at = _choose(curve, options)
        chosen, everyone = candidates[at], np.arange(table.rows)
        old = examples.score.values if examples.score else candidates[0].scores(everyone)
        new = chosen.scores(everyone)
        before = _measure(examples, old[examples.train], old[examples.test], in_full=True)
        after = _measure(examples, new[examples.train], new[examples.test], in_full=True)

        progress(0.85, "Writing the scores")
        held_out = np.zeros(table.rows)
        held_out[examples.test] = 1
        added = {"old_score": old, "score": new, "decision": decided(new, after["threshold"])}
        copied = [*options.keep, *options.group, options.label]
        write_scores(folder / SCORES_FILE, table, copied, added | {"held_out": held_out})
    predicts = examples.label.in_words
    model = Model(
        predicts, options.goal, chosen.strength, after["threshold"], chosen.base, chosen.repair
    )
    (folder / MODEL_FILE).write_text(model_json(model), encoding="utf-8")
    report = {
        **FORMAT,
        "before": before,
        "after": after,
        "strength": chosen.strength,
        "curve": curve,
        "predicts": predicts,
        "rows": table.rows,
        **_describe(examples, options, chosen),
        "notes": table.notes,
        "file": file.result(),
        "options": recorded(options),
    }
    return {"findings": fix_findings(report), **report}


def _check_direction(examples: Examples) -> None:
    if not examples.score:
        return
    scores, outcomes = examples.score.values[examples.train], examples.label.codes[examples.train]
    if _auc(scores, outcomes) < BACKWARDS_AUC:
        raise BadInput(
            f"A high {quoted(examples.score.name)} goes against the outcome that "
            f"{examples.label.in_words}. Name the outcome that it predicts (--label-positive)."
        )


def _auc(scores: np.ndarray, outcomes: np.ndarray) -> float:
    return auc(np.sort(scores[outcomes == 1]), np.sort(scores[outcomes == 0]))


def _try_strengths(
    examples: Examples, options: MitigateOptions, progress: Progress
) -> tuple[list[Candidate], list[Figures]]:
    strengths = sorted({*STRENGTHS, options.strength or 0.0})
    fit = blind_candidates if options.blind else repair_candidates
    matched = matchable(examples, options.goal)
    candidates, curve = [], []
    progress(0.1, "Fitting each strength")
    for candidate in fit(examples, options, strengths):
        trained = candidate.scores(examples.train)
        groups = sorted_groups(examples, examples.train, trained)
        seen = gaps.worst_gaps([groups[at] for at in matched])
        curve.append(
            {
                "strength": candidate.strength,
                **_measure(examples, trained, candidate.scores(examples.test)),
                "training_gap": seen[f"worst_{options.goal}_gap"],
                "training_noise": seen[f"worst_{options.goal}"]["noise"]["typical"],
            }
        )
        candidates.append(candidate)
        progress(0.1 + 0.75 * len(curve) / len(strengths), "Fitting each strength")
    return candidates, curve


def _choose(curve: Sequence[Figures], options: MitigateOptions) -> int:
    """By the training rows alone, so that the held-out figures stay honest."""
    if options.strength is not None:
        return [point["strength"] for point in curve].index(options.strength)
    if options.repair:
        return len(curve) - 1
    reachable = min(point["training_gap"] for point in curve)
    return next(
        at
        for at, point in enumerate(curve)
        if point["training_gap"] <= max(CLOSED_GAP, point["training_noise"], reachable)
    )


def best_threshold(scores: np.ndarray, outcomes: np.ndarray) -> float:
    """The threshold that is most often right, of 200 at even shares of the rows."""
    positives, negatives = np.sort(scores[outcomes == 1]), np.sort(scores[outcomes == 0])
    marks = thresholds.landmarks([positives, negatives], 200)
    gain = thresholds.at_least(positives, marks) - thresholds.at_least(negatives, marks)
    return float(marks[np.argmax(gain)])


def _measure(
    examples: Examples, trained: np.ndarray, scores: np.ndarray, in_full: bool = False
) -> Figures:
    """The held-out rows' figures, at the threshold that suits the training rows."""
    threshold = best_threshold(trained, examples.label.codes[examples.train])
    outcomes = examples.label.codes[examples.test]
    groups = [group for group in sorted_groups(examples, examples.test, scores) if group.count]
    worst = gaps.worst_gaps(groups, with_noise=in_full)
    figures = {
        "accuracy": float(np.mean((scores >= threshold) == outcomes)),
        "worst_dp_gap": worst["worst_dp_gap"],
        "worst_eo_gap": worst["worst_eo_gap"],
        "auc": _auc(scores, outcomes),
        "threshold": threshold,
    }
    if in_full:
        figures |= worst | {"selection_rate": float(np.mean(scores >= threshold))}
        figures["groups"] = [group_figures(group, threshold, False, True) for group in groups]
        figures["sweep"] = gaps.sweep(groups, [threshold]) if groups else None
    return figures


def _describe(examples: Examples, options: MitigateOptions, chosen: Candidate) -> Figures:
    columns, split = examples.columns, (examples.train, examples.test)
    share = float(examples.label.codes[examples.test].mean())
    matched = matchable(examples, options.goal)
    used = chosen.base.features if isinstance(chosen.base, Linear) else ()
    proxies = giveaways(columns, examples.groups.codes, *split) if options.blind else {}
    return {
        "by": list(examples.groups.by),
        "training_rows": len(examples.train),
        "held_out_rows": len(examples.test),
        "guess_accuracy": max(share, 1 - share),
        "features": [
            {
                "name": f.name,
                "kind": "number" if isinstance(f, features.NumberFeature) else "category",
            }
            for f in used
        ],
        "gives_label_away": giveaways(columns, examples.label.codes, *split),
        "gives_group_away": proxies,
        "unmatched": [list(n) for at, n in enumerate(examples.groups.names) if at not in matched],
        "unknown": int((examples.groups.codes < 0).sum()),
    }
