"""The lock's reports in words."""

from processing.tools import Report, Result
from processing.wording import counted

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
OTHER_IMAGES = (
    " These test images are not the ones that training held out. If the model has seen some of "
    "them, the figures are too high."
)
JPEG_LOSS_NOTED = 0.02
EXPORT_WARNING = (
    "This export is unsealed: anyone who has the file can read its weights. "
    "It holds no key, so it works only on keyed images."
)


def shape_text(shape: tuple[int, ...]) -> str:
    return f"{shape[1]}×{shape[0]} {'grey' if shape[2] == 1 else 'colour'}"


def notes(scheme: str, scores: dict[str, float]) -> list[str]:
    found = [SCHEME_NOTES[scheme]] if scheme in SCHEME_NOTES else []
    if scores.get("jpeg", 1) < scores["key"] - JPEG_LOSS_NOTED:
        found.append("JPEG spoils this model's keyed images. Save them as PNG.")
    return [*found, *LIMITS]


def cost_sentence(cost: float | None) -> str:
    if cost is None:
        return ""
    if round(cost, 3) <= 0:
        return " An unlocked model did no better."
    return f" An unlocked model did {cost * 100:.1f} points better."


def attack_summary(report: Report) -> str:
    scores, gain = report["accuracy"], report["thief_gain"]
    few = report["leaked_pairs"][0]
    return (
        f"With the key the model gets {scores['key']:.1%} right. A thief with its weights gets "
        f"{max(scores['relabelled'], scores['best_guess']):.1%} with no key or a guessed one, and "
        f"{few['accuracy']:.1%} from {counted(few['pairs'], 'leaked pair')}. With "
        f"{counted(report['labels'], 'label')} the thief gets {scores['from_scratch'] + gain:.1%}, "
        f"against {scores['from_scratch']:.1%} by training from scratch."
    )


def table(report: Report) -> list[Report]:
    """Name each accuracy that a report has, for the terminal and the page alike."""
    labels = counted(report.get("labels", 0), "label")
    lines = {
        "key": ("owner", "With the key"),
        "png": ("owner", "Keyed, and saved as PNG"),
        "jpeg": ("owner", "Keyed, and saved as JPEG"),
        "unlocked": ("reference", "An unlocked model, for comparison"),
        "chance": ("reference", "Always answering the commonest class"),
        "no_key": ("thief", "No key"),
        "relabelled": ("thief", "No key, after the best relabelling"),
        "best_guess": ("thief", f"The best of {counted(report['guesses'], 'guessed key')}"),
        "key_search": ("thief", f"A gradient search for a key, with {labels}"),
        "fine_tuned": ("thief", f"Fine-tuning on {labels}"),
        "from_scratch": ("reference", f"Training from scratch on {labels}"),
    }
    rows = [(*line, report["accuracy"].get(name)) for name, line in lines.items()]
    for leak in report.get("leaked_pairs", ()):
        share = f" ({leak['share']:.0%} of the images)" if leak["share"] else ""
        rows.append(("thief", counted(leak["pairs"], "leaked pair") + share, leak["accuracy"]))
    return [
        {"whose": whose, "text": text, "share": share, "shown": f"{share:.1%}"}
        for whose, text, share in rows
        if share is not None
    ]


def table_text(result: Result) -> str:
    lines = ["{shown:>7}  {text}".format(**row) for row in result.report["table"]]
    return "\n".join([result.summary, "", *lines, "", *result.report["notes"]])


def predictions_text(result: Result) -> str:
    rows = result.private_report["predictions"]
    lines = []
    for row in rows:
        answer = "no idea" if row["key"]["guessing"] else "{class} ({confidence:.0%})"
        lines.append(f"{row['name']}: {answer.format_map(row['key'])}")
    return "\n".join([*lines, result.summary])
