"""Keeps, for each person, the few numbers a frame that reading and checking a pulse need."""

import base64
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import cv2
import numpy as np

from processing.faces.pose import Pose
from processing.media.miniature import Miniature, miniatures
from processing.media.reader import VideoReader
from processing.pulse.areas import FaceArea
from processing.pulse.observing import FaceSampler, Observer
from processing.pulse.regions import REGIONS, by_region, skin_by_region
from processing.pulse.windows import Window, windows
from processing.tools import Report, Source

_COLOURS = ("f4", (len(REGIONS), 3))
_ROW = np.dtype(
    [
        ("frame", "i4"),
        ("time_s", "f8"),
        ("pose", "c8", 2),
        ("pose_before", "c8", 2),  # zero where there is none
        ("lost", "?"),
        ("skin", "f2", len(REGIONS)),
        ("change", *_COLOURS),  # since the frame before, as a share of the level
        ("cover", *_COLOURS),  # what the guard added, as a share of the level
    ]
)
_BODY_SKIN = 0.01  # of the picture: about a hand at arm's length
_GAP_S = 0.5


@dataclass(frozen=True)
class Trace:
    """One person's skin colour, region by region, in the frames where they were followed."""

    person: int
    rows: np.ndarray
    thumbnail: str  # a data URL

    @property
    def times_s(self) -> np.ndarray:
        return self.rows["time_s"]

    @property
    def length_s(self) -> float:
        return float(self.times_s[-1] - self.times_s[0])

    @property
    def size(self) -> float:
        return float(np.median(abs(self.rows["pose"][:, 1])))

    def windows(self, changes: np.ndarray | None = None) -> list[Window]:
        """Cut up its own changes in colour, or others measured in the same places."""
        changes = self.rows["change"] if changes is None else changes
        return list(windows(self.times_s, self.rows["skin"], changes))

    def describe(self) -> Report:
        first_s, last_s = (round(float(time_s), 2) for time_s in self.times_s[[0, -1]])
        return {"face": self.person, "first_s": first_s, "last_s": last_s, "lost_s": self._lost()}

    def _lost(self) -> list[list[float]]:
        held = np.append(self.times_s[~self.rows["lost"]], self.times_s[-1])
        missed = np.diff(np.append(self.rows["frame"][~self.rows["lost"]], self.rows["frame"][-1]))
        gaps = np.flatnonzero((np.diff(held) > _GAP_S) & (missed > 1))
        return [[round(float(held[gap]), 1), round(float(held[gap + 1]), 1)] for gap in gaps]


@dataclass
class _Record:
    rows: bytearray = field(default_factory=bytearray)
    person: int | None = None
    thumbnail: str = ""


class Recorder:
    def __init__(self) -> None:
        self._records: defaultdict[int, _Record] = defaultdict(_Record)
        self._frames = 0
        self._frames_with_skin = 0

    def add(
        self,
        time_s: float,
        faces: Sequence[FaceArea],
        covers: Sequence[np.ndarray] = (),
        body_skin: float = 0.0,
    ) -> None:
        for index, face in enumerate(faces):
            record, row = self._records[face.track], np.zeros((), _ROW)
            row["frame"], row["time_s"], row["lost"] = self._frames, time_s, face.lost
            row["pose"] = face.pose.centre, face.pose.axis
            if face.sample and face.pose_before:
                row["pose_before"] = face.pose_before.centre, face.pose_before.axis
                row["skin"] = skin_by_region(face.sample)
                row["change"] = by_region(face.sample, face.sample.change)
                if covers:
                    row["cover"] = by_region(face.sample, covers[index])
            record.rows += row.tobytes()
            record.person = face.person
            if face.portrait is not None:
                record.thumbnail = data_url(face.portrait)
        self._frames += 1
        self._frames_with_skin += body_skin > _BODY_SKIN

    @property
    def saw_skin(self) -> bool:
        """Whether someone's skin was in view, faces aside, for more than a passing guess."""
        return self._frames_with_skin >= min(0.5 * self._frames, 45)

    def traces(self) -> list[Trace]:
        traces = [
            Trace(record.person, np.frombuffer(record.rows, _ROW), record.thumbnail)
            for record in self._records.values()
            if record.person
        ]
        return sorted(traces, key=lambda trace: trace.person)


def trace_faces(source: Source, progress: Callable[[float], None]) -> list[Trace]:
    """Find and follow everyone in a video."""
    observer, recorder = Observer(), Recorder()
    with closing(_played(source, progress)) as played:
        for now in played:
            recorder.add(now.time_s, observer.faces(now))
    return recorder.traces()


def retrace(
    source: Source, traces: Sequence[Trace], progress: Callable[[float], None]
) -> list[np.ndarray]:
    """Measure an edited video's changes in colour where `traces` found the original's faces."""
    changes = [np.zeros_like(trace.rows["change"]) for trace in traces]
    samplers = [FaceSampler() for _ in traces]
    cursors = [0] * len(traces)
    before = None
    with closing(_played(source, progress)) as played:
        for number, now in enumerate(played):
            for index, trace in enumerate(traces):
                at = cursors[index]
                if at == len(trace.rows) or (row := trace.rows[at])["frame"] != number:
                    continue
                cursors[index] += 1
                pose, earlier = (Pose(*row[name].tolist()) for name in ("pose", "pose_before"))
                *_, sample = samplers[index].look(
                    before, now, earlier if earlier.axis else None, pose
                )
                if sample:
                    changes[index][at] = by_region(sample, sample.change)
            before = now
    if cursors != [len(trace.rows) for trace in traces]:
        raise RuntimeError("The edited video has fewer frames than its original.")
    return changes


def _played(source: Source, progress: Callable[[float], None]) -> Generator[Miniature, None, None]:
    with VideoReader(source) as reader, closing(miniatures(reader.frames())) as made:
        for miniature in made:
            yield miniature
            progress(reader.share_at(miniature.time_s))


def data_url(rgb: np.ndarray) -> str:
    _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.tobytes()).decode()
