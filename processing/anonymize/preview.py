"""Shows the faces at the start of a video, with the numbers that a job will give them."""

from itertools import takewhile

from processing.anonymize.following import Follower
from processing.anonymize.searching import Searcher
from processing.anonymize.stand_in import portrait_of
from processing.media import collection
from processing.media.reader import VideoReader
from processing.pulse.traces import data_url
from processing.tools import Report, Source

PREVIEW_S = 4.0


def first_faces(video: Source) -> Report:
    if collection.is_collection(video):
        return {"batch": True, "faces": []}
    follower, faces = Follower(Searcher().look), {}
    with VideoReader(video) as reader:
        for frame in takewhile(lambda frame: frame.time_s < PREVIEW_S, reader.frames()):
            for face in follower.observe(frame):
                if face.number and face.number not in faces:
                    portrait = data_url(portrait_of(frame, face.pose))
                    faces[face.number] = {"face": face.number, "portrait": portrait}
    return {"batch": False, "faces": list(faces.values())}
