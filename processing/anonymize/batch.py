"""`anonymize`: one video gives a video, and a data set gives a ZIP with neutral names."""

import secrets
import tempfile
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from processing.anonymize import tables
from processing.anonymize.outcome import describe_options, result_of
from processing.anonymize.recordings import FEWEST_FRAMES, Recording, recordings_in
from processing.anonymize.tool import USUAL_FPS, Options
from processing.anonymize.video import anonymize_video
from processing.errors import BadInput
from processing.media import collection
from processing.media.collection import Member
from processing.tools import Progress, Result, ResultFile, Source, Verdict, no_progress
from processing.verdicts import worst

VIDEO_NAME, ZIP_NAME = "anonymised.mp4", "anonymised.zip"


def anonymize(
    source: Source,
    folder: Path,
    options: Options = Options(),  # noqa: B008 (it is frozen)
    progress: Progress = no_progress,
) -> Result:
    """Write into `folder` the anonymised video, or the ZIP of a folder's or a ZIP's recordings."""
    if not collection.is_collection(source):
        if options.format != "zip":
            return _one(source, folder / VIDEO_NAME, options, progress)
        only = Recording(source.name, [Member.of_file(source.path, Path(source.name))])
        return _many([only], [], folder, options, progress)
    with collection.opened(source) as found:
        recordings = recordings_in(found.members)
        if not recordings:
            frames = f"{FEWEST_FRAMES} or more numbered frames"
            raise BadInput(f"{source.name} holds neither a video nor {frames}.")
        if len(recordings) > 1 and options.leave:
            raise BadInput("Faces are numbered within one video, so a batch can leave none alone.")
        notes = _notes(recordings, len(found.members), options)
        if options.format != "mp4":
            return _many(recordings, notes, folder, options, progress)
        if len(recordings) > 1:
            raise BadInput(
                f"{source.name} holds {len(recordings)} videos, so OUT must end in .zip."
            )
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            video = recordings[0].source(Path(scratch), options.fps)
            result = _one(video, folder / VIDEO_NAME, options, progress)
        return replace(result, report=result.report | {"notes": notes + result.report["notes"]})


def _one(video: Source, target: Path, options: Options, progress: Progress) -> Result:
    return result_of(anonymize_video(video, target, options, progress), video, target, options)


def _notes(recordings: Sequence[Recording], files: int, options: Options) -> list[str]:
    notes = []
    if others := files - sum(len(recording.members) for recording in recordings):
        notes.append(f"Files that are not videos or numbered frames were left out: {others}.")
    if not options.fps and any(each.numbers and not each.clock for each in recordings):
        notes.append(
            f"Numbered frames state no rate, so {USUAL_FPS} a second was assumed. "
            "If that is wrong, every pulse's rate is too: set fps, and run it again."
        )
    return notes


def _many(
    recordings: list[Recording],
    notes: list[str],
    folder: Path,
    options: Options,
    progress: Progress,
) -> Result:
    secrets.SystemRandom().shuffle(recordings)  # or the order would give the old names away
    rows, names = [], []
    with zipfile.ZipFile(folder / ZIP_NAME, "w") as archive:
        for index, recording in enumerate(recordings):

            def tell(share: float, stage: str, interim: object = None, done: int = index) -> None:
                progress(
                    (done + share) / len(recordings), f"{done + 1} of {len(recordings)}: {stage}"
                )

            name = f"video-{index + 1:0{max(len(str(len(recordings))), 3)}}.mp4"
            result = _pack(recording, name, archive, folder, options, tell)
            rows.append(tables.check_row(name, result))
            names.append(tables.name_row(name, recording, result))
        archive.writestr(zipfile.ZipInfo(tables.CHECKS), tables.as_csv(rows))
    if all(name["problem"] for name in names):
        raise BadInput(names[0]["problem"])
    (folder / tables.NAMES).write_text(tables.as_csv(names), "utf-8-sig", newline="")
    counts = Counter(Verdict(row["verdict"]) for row in rows)
    tally = ", ".join(f"{counts[v]} {v.replace('_', ' ')}" for v in Verdict if counts[v])
    delivered = counts[Verdict.NOT_PROTECTED] < len(rows)
    files = (ResultFile(folder / ZIP_NAME), ResultFile(folder / tables.NAMES, True, aside=True))
    return Result(
        f"Of {len(rows)} video{'s' * (len(rows) > 1)}: {tally}.",
        describe_options(options) | {"videos": rows, "notes": notes},
        files if delivered else (),
        worst(counts),
        {"names": {name["file"]: name for name in names}},
        delivered_in_part=delivered and counts[Verdict.NOT_PROTECTED] > 0,
    )


def _pack(
    recording: Recording,
    name: str,
    archive: zipfile.ZipFile,
    folder: Path,
    options: Options,
    progress: Progress,
) -> Result:
    """Add one recording to the archive, if it may be delivered. A bad one stops no other."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        try:
            video = recording.source(Path(scratch), options.fps)
            result = _one(video, Path(scratch) / name, options, progress)
        except BadInput as error:  # its text has the old name, so it is private
            private = {"problem": str(error)}
            return Result("It could not be read.", {}, (), Verdict.NOT_PROTECTED, private)
        for file in result.files:
            archive.write(file.path, name)
    return result
