"""The words in which a report explains its figures."""

from processing.tools import Report
from processing.wording import counted

LAW_144 = (
    "New York City's Local Law 144 asks for these tables by sex, by race or ethnicity, "
    "and by both. "
    "AISafe computes them for the group columns that were chosen. The law wants the audit done by "
    "an independent auditor, so these tables alone do not meet it. A category under 2% of the data "
    "may be left out of the ratios if the auditor says why."
)
WITHIN = (
    "An overall gap can come from groups applying to different parts, and can hide a gap in one "
    "part. These pooled ratios compare like with like (Mantel and Haenszel's method). "
    "Each part follows on its own."
)
_WORST = (
    "The largest difference between any two groups, at any threshold. For equalised odds it is the "
    "larger of the differences in TPR and in FPR, so the two cannot cancel."
)


def of_audit(report: Report) -> list[tuple[str, str]]:
    scored, known = report["threshold"] is not None, bool(report["options"]["label"])
    terms = {
        "Selection rate": "The share of a group that was selected.",
        "Points": "Percentage points: rates of 40% and 25% differ by 15 points.",
        "Impact ratio": "A group's rate of the good outcome over that of the best-off group, "
        "which is the reference.",
        "Four-fifths rule": "US agencies generally take a ratio under 0.8 as evidence of adverse "
        "impact (29 CFR 1607.4(D)). Meeting it does not prove a decision fair, and missing it "
        "does not prove it unlawful.",
        "p-value": "How often chance alone would give so large a difference from the reference, by "
        "Fisher's exact test. Holm's adjustment allows for every pair of groups in the table. "
        "Under 0.05 is called significant.",
        "Intervals": "95% intervals: Wilson's for rates, MOVER for ratios and Newcombe's for the "
        "AUC. They take each row to be a different person.",
        "Small groups": f"Those under {report['small_below']} rows. They are marked, and left out "
        "of the worst gaps.",
    }
    if known:
        terms |= {
            "TPR and FNR": "Of those who had the outcome, the shares selected and missed.",
            "FPR": "Of those who did not have the outcome, the share selected.",
            "PPV": "Of those selected, the share who had the outcome.",
        }
    if known and scored:
        terms |= {
            "AUC": "The chance that someone with the outcome outscores someone without it. "
            "0.5 is a coin's.",
            "Calibration": "How much more often a group had the outcome than everyone did in the "
            "same tenths of the scores.",
        }
    terms["Worst gap"] = _WORST if scored else _WORST.replace("any threshold", "this decision")
    terms["Chance alone"] = (
        "The worst gap in simulated groups of these sizes that are all treated alike: its mean, "
        "and the level that it passes one time in twenty."
    )
    terms["What this cannot show"] = (
        "Why groups differ, whether a difference is justified, or whether the recorded outcomes "
        "are themselves biased."
    )
    return list(terms.items())


def of_fix(report: Report) -> list[tuple[str, str]]:
    options = report["options"]
    base = f"the column {options['score']}" if options["score"] else "a logistic regression"
    if options["blind"]:
        kind = "logistic regression" if options["model"] == "logistic" else "linear SVM"
        shape = "histograms" if options["penalty"] == "histogram" else "fitted Gaussians"
        among = ", among people with the same true outcome" * (options["goal"] == "eo")
        fix = (
            f"A {kind}, trained with a penalty on the difference between the {shape} of the "
            f"groups' scores{among}. It does not see the group when it scores, "
            "and its scores move in small steps, as a scorecard's do."
        )
        default = "the weakest that closed the gap on the training rows, or came nearest"
    else:
        fix = f"The scores of {base}, mapped group by group. " + (
            "Each person keeps their rank in their group, with ties broken at random, and gets the "
            "score that this rank has on average."
            if options["goal"] == "dp"
            else "Each band of scores has a lottery over new scores, chosen to be as accurate as "
            "equal error rates allow. It does not use a person's true outcome."
        )
        default = "a full repair"
    return [
        ("The fix", fix),
        (
            "Before",
            f"The column {options['score']}."
            if options["score"]
            else "The same model with no fix.",
        ),
        (
            "Strength",
            f"{report['strength']:g}, {default if options['strength'] is None else 'as given'}.",
        ),
        (
            "Held-out rows",
            f"The fix and its threshold were fitted on {counted(report['training_rows'], 'row')}, "
            f"and measured on {report['held_out_rows']:,} others, drawn at random from each group "
            f"and outcome with seed {options['seed']}.",
        ),
        ("Accuracy", "The share of right decisions, at the threshold that was best in training."),
        ("Worst gap", _WORST + " Groups with under 30 held-out rows are left out."),
    ]
