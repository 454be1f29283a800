"""A batch's outcome in plain words."""

from processing.tools import Report, Result, Verdict
from processing.verdicts import in_words, tally

NAMED = 3  # how many failed photos a summary names
CAVEAT = "Later or commercial systems may still match a cloaked photo."
NO_CHECKER = (
    "An independent check needs a second recogniser on this machine: 'aisafe models fetch'."
)


def summary(report: Report) -> str:
    photos = report["photos"]
    if len(photos) == 1:
        (photo,) = photos
        failed = photo["verdict"] == Verdict.NOT_PROTECTED
        sentences = [f"{photo['name']} is not protected."] * failed + [photo["reason"]]
    else:
        sentences = [tally([photo["verdict"] for photo in photos], "photo")]
        withheld = [photo for photo in photos if not photo["file"]]
        sentences += [f"No file for {p['name']}: {p['reason']}" for p in withheld[:NAMED]]
        if len(withheld) > NAMED:
            sentences.append(f"No file for {len(withheld) - NAMED} more.")
        if 0 < len(withheld) < len(photos):
            sentences.append("The rest are delivered.")
    return " ".join(sentences + _advice(report))


def _advice(report: Report) -> list[str]:
    photos, advice = report["photos"], []
    matching = [photo for photo in photos if photo["still_matches"]]
    if any(photo["file"] for photo in matching):
        advice.append("What still matches has not-protected in its name.")
    if report["next_strength"]:
        advice.append(f"Try the strength {report['next_strength']}.")
    if any(sum(face["cloaked"] for face in photo["faces"]) > 1 for photo in matching):
        advice.append("If a face that matches is someone else's, you can choose only your own.")
    if any(not photo["file"] for photo in matching):
        advice.append("To take what still matches knowingly, use keep-unprotected.")
    faces = [face for photo in photos for face in photo["faces"] if face["cloaked"]]
    if linked := sum(bool(face["linked_to_photos"]) for face in faces):
        advice.append(f"{linked} cloaked faces still match another cloaked photo of their person.")
    checks = (check for face in faces for check in face["checks"])
    compared = [check for check in checks if check["against"] == "reference"]
    if compared and not any(check["matched_before"] for check in compared):
        advice.append("The reference photo matched no face even before, so it proves nothing.")
    if faces and all(item["optimised_against"] for item in report["recognisers"]):
        advice.append(NO_CHECKER)
    return advice + [CAVEAT] * any(photo["file"] for photo in photos)


def listing(result: Result) -> str:
    """What a terminal shows: a line for each photo, the recognisers, and the summary."""
    photos = result.report["photos"]
    reasons = (f" {photo['reason']}" * (len(photos) > 1) for photo in photos)  # else in the summary
    lines = [
        f"{p['name']}: {in_words(p['verdict'])}.{why}"
        for p, why in zip(photos, reasons, strict=True)
    ]
    used = (
        f"{item['name']} ({'optimised against' if item['optimised_against'] else 'kept back'})"
        for item in result.report["recognisers"]
    )
    ending = [] if result.verdict is Verdict.NOT_PROTECTED else [result.summary]  # else an error
    return "\n".join([*lines, f"Checked with {', '.join(used)}.", *ending])
