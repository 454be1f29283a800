"""Shows the faces at the start of a video, with the numbers that a job will give them."""

from collections.abc import Sequence
from itertools import takewhile

from processing.anonymize.following import Follower
from processing.anonymize.searching import Searcher
from processing.anonymize.stand_in import portrait_of
from processing.media.reader import VideoReader
from processing.media.video_batch import is_batch
from processing.pulse.traces import data_url
from processing.tools import Report, Source

PREVIEW_S = 4.0


def first_faces(videos: Sequence[Source]) -> Report:
    if is_batch(videos):
        return {"batch": True, "faces": []}
    follower, faces = Follower(Searcher().look), {}
    with VideoReader(videos[0]) as reader:
        for frame in takewhile(lambda frame: frame.time_s < PREVIEW_S, reader.frames()):
            for face in follower.observe(frame):
                if face.number and face.number not in faces:
                    portrait = data_url(portrait_of(frame, face.pose))
                    faces[face.number] = {"face": face.number, "portrait": portrait}
    return {"batch": False, "faces": list(faces.values())}
