"""The lock's reports in words."""

from processing.tools import Report, Result

LIMITS = (
    "Leaked pairs defeat an input lock: a few images, raw and keyed, give the transform away.",
    "A customer who has the key has the whole model.",
)
SCHEME_NOTES = {
    "light": "The scheme 'light' has one small key for all blocks. It keeps photos' accuracy, but "
    "is weaker than 'block': a thief with the unsealed weights and a few labels can search it out.",
    "additive": "The scheme 'additive' is the paper's. It is weaker than 'block' and 'light'.",
    "spatial": "The scheme 'spatial' is the paper's. It is weaker than 'block' and 'light'.",
}
EXPORT_WARNING = (
    "This export is unsealed: anyone who has the file can read its weights. "
    "It holds no key, so it works only on keyed images."
)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def shape_text(shape: tuple[int, ...]) -> str:
    return f"{shape[1]}×{shape[0]} {'grey' if shape[2] == 1 else 'colour'}"


def notes(scheme: str) -> list[str]:
    return [*([SCHEME_NOTES[scheme]] if scheme in SCHEME_NOTES else []), *LIMITS]


def cost_sentence(cost: float | None) -> str:
    if cost is None:
        return ""
    if round(cost, 3) <= 0:
        return " An unlocked model did no better."
    return f" An unlocked model did {cost * 100:.1f} points better."


def attack_summary(report: Report) -> str:
    scores, gain = report["accuracy"], report["thief_gain"]
    fewest = report["leaked_pairs"][0]
    return (
        f"With the key the model gets {scores['key']:.1%} right. A thief with its weights gets "
        f"{max(scores['relabelled'], scores['best_guess']):.1%} with no key or a guessed one, and "
        f"{fewest['accuracy']:.1%} from {counted(fewest['pairs'], 'leaked pair')}. With "
        f"{counted(report['labels'], 'label')} the thief gets {scores['from_scratch'] + gain:.1%}, "
        f"against {scores['from_scratch']:.1%} by training from scratch."
    )


def training_rows(report: Report) -> list[tuple[str, float]]:
    """Name each accuracy, for the terminal and the page alike."""
    names = {
        "key": "With the key",
        "png": "Keyed, and saved as PNG",
        "jpeg": "Keyed, and saved as JPEG",
        "unlocked": "An unlocked model, for comparison",
        "no_key": "No key",
        "relabelled": "No key, after the best relabelling",
        "best_guess": f"The best of {counted(report['guesses'], 'guessed key')}",
        "chance": "Always the commonest class",
    }
    scores = report["accuracy"]
    return [(text, scores[name]) for name, text in names.items() if scores.get(name) is not None]


def attack_rows(report: Report) -> list[tuple[str, float]]:
    scores, labels = report["accuracy"], counted(report["labels"], "label")
    rows = training_rows(report)
    rows.append((f"A gradient search for a key, with {labels}", scores["key_search"]))
    rows.append((f"Fine-tuning on {labels}", scores["fine_tuned"]))
    rows.append((f"Training from scratch on {labels}", scores["from_scratch"]))
    for leak in report["leaked_pairs"]:
        share = f" ({leak['share']:.0%} of the images)" if leak["share"] else ""
        rows.append((counted(leak["pairs"], "leaked pair") + share, leak["accuracy"]))
    return rows


def table_text(result: Result) -> str:
    table = [f"{share:7.1%}  {text}" for text, share in result.report["table"]]
    return "\n".join([result.summary, "", *table, "", *result.report["notes"]])


def predictions_text(result: Result) -> str:
    rows = result.private_report["predictions"]
    lines = ["{name}: {key[class]} ({key[confidence]:.0%})".format(**row) for row in rows]
    return "\n".join([*lines, result.summary])
