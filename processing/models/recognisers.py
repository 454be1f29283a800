"""The pretrained files that align and recognise faces."""

from processing.models.download import Download, hub_file
from processing.models.store import Model

_DLIB = "https://github.com/davisking/dlib-models/raw/master"

LANDMARKS = Model(
    "shape_predictor_5_face_landmarks.dat",
    "finds the corners of the eyes and the base of the nose (dlib)",
    "CC0-1.0",
    Download(f"{_DLIB}/shape_predictor_5_face_landmarks.dat.bz2"),
    "c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888",
    essential=False,
)
DLIB_RESNET = Model(
    "dlib_face_recognition_resnet_model_v1.dat",
    "the recogniser that every cloak is optimised against (dlib's ResNet)",
    "CC0-1.0",
    Download(f"{_DLIB}/dlib_face_recognition_resnet_model_v1.dat.bz2"),
    "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
    essential=False,
)
SFACE = Model(
    "face_recognition_sface_2021dec.onnx",
    "the recogniser that is kept back to check a cloak (OpenCV's SFace)",
    "Apache-2.0",
    hub_file("opencv/face_recognition_sface", "face_recognition_sface_2021dec.onnx"),
    "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
    essential=False,
)

MODELS = (LANDMARKS, DLIB_RESNET, SFACE)
