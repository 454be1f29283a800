"""Where one face is in one frame, and how sure that is."""

from dataclasses import dataclass

import numpy as np

from processing.anonymize.bearing import Bearing
from processing.faces.pose import Pose

DOUBTFUL_AFTER_S = 0.2  # from the nearest frame in which the face was seen


@dataclass
class Placed:
    """One face in one frame, in the stored frame's pixels."""

    track: object  # the same for as long as it is followed
    number: int | None  # for users; None between losing sight of who it is and the next sighting
    pose: Pose
    motion: Pose | None  # takes `pose` to that of the same skin a frame earlier, in faces
    bearing: Bearing
    unseen_s: float  # to the nearest frame in which it was seen
    features: np.ndarray | None = None  # as `features_of`, where the mesh holds the face

    @property
    def meshed(self) -> bool:
        return self.features is not None

    @property
    def doubtful(self) -> bool:
        return self.unseen_s > DOUBTFUL_AFTER_S

    @property
    def pose_before(self) -> Pose | None:
        if self.motion is None:
            return None
        centre, axis = self.pose.centre, self.pose.axis
        return Pose(centre + self.motion.centre * axis, self.motion.axis * axis)
