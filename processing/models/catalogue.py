"""Every pretrained file that AISafe can use."""

from processing.models import recognisers
from processing.models.store import Model, Wheel

_MEDIAPIPE = Wheel("mediapipe", "0.10.21", "manylinux_2_28_x86_64")

NEAR_FACES = Model(
    "face_detection_short_range.tflite",
    "finds faces that fill much of the picture (BlazeFace)",
    "Apache-2.0",
    _MEDIAPIPE,
    "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8",
)
FAR_FACES = Model(
    "face_detection_full_range_sparse.tflite",
    "finds faces further from the camera (BlazeFace)",
    "Apache-2.0",
    _MEDIAPIPE,
    "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
)
FACE_MESH = Model(
    "face_landmark.tflite",
    "puts 468 points on a face",
    "Apache-2.0",
    _MEDIAPIPE,
    "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
)
PEOPLE = Model(
    "selfie_segmentation.tflite",
    "tells people from the background",
    "Apache-2.0",
    _MEDIAPIPE,
    "9ee168ec7c8f2a16c56fe8e1cfbc514974cbbb7e434051b455635f1bd1462f5c",
)

MODELS: tuple[Model, ...] = (NEAR_FACES, FAR_FACES, FACE_MESH, PEOPLE, *recognisers.MODELS)
