"""Photos and recognisers for tests, all made from scikit-image's public-domain astronaut."""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from PIL import Image, ImageEnhance
from skimage import data

from processing.models import catalogue, recognisers, store

DLIB_MODELS = (recognisers.LANDMARKS, recognisers.DLIB_RESNET)


def dlib_alone(folder):
    """Make a models folder with no other recogniser, whatever this machine has fetched."""
    folder.mkdir(exist_ok=True)
    for model in catalogue.MODELS:
        if model.essential:
            (folder / model.file).symlink_to(store.path_of(model))
    copies = distribution("face-recognition-models").locate_file("face_recognition_models/models")
    for model in DLIB_MODELS:  # the store checks these against the pins of dlib's own files
        (folder / model.file).symlink_to(Path(copies) / model.file)
    return folder


def portrait():
    """256 pixels square, with the face's centre near (128, 125)."""
    return Image.fromarray(data.astronaut()[:256, 96:352])


def another_portrait():
    """The same person, mirrored, tilted and darker."""
    turned = portrait().transpose(Image.Transpose.FLIP_LEFT_RIGHT).rotate(6, Image.BICUBIC)
    return ImageEnhance.Brightness(turned).enhance(0.85)


def couple():
    return Image.fromarray(np.hstack([portrait(), another_portrait()]))


def landscape():
    """No face, but a badge that BlazeFace half takes for one lying on its side."""
    return Image.fromarray(data.astronaut()[300:, :256])


def write_onnx(path, nodes, constants, side_px=112):
    """Save a graph that goes from `picture` to `embedding`."""
    entry = helper.make_tensor_value_info("picture", 1, [1, 3, side_px, side_px])
    result = helper.make_tensor_value_info("embedding", 1, None)
    stored = [numpy_helper.from_array(values, name) for name, values in constants.items()]
    graph = helper.make_graph(nodes, "recogniser", [entry], [result], stored)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), path)
    return path


def write_coarse_recogniser(path, cell_px=16):
    """It sees only the mean colour of each cell, which a cloak barely changes."""
    size = [cell_px] * 2
    nodes = [
        helper.make_node("AveragePool", ["picture"], ["cells"], kernel_shape=size, strides=size),
        helper.make_node("Flatten", ["cells"], ["embedding"]),
    ]
    return write_onnx(path, nodes, {})


def write_edge_recogniser(path):
    """It sees the shading of the middle of the face, which is what a cloak changes."""
    bump = np.hanning(8)
    kernel = np.outer(bump, bump) - np.outer(bump, bump).mean()
    middle = np.zeros((1, 1, 27, 27), np.float32)
    middle[..., 9:25, 7:20] = 1
    nodes = [
        helper.make_node("Conv", ["picture", "k"], ["edges"], kernel_shape=[8, 8], strides=[4, 4]),
        helper.make_node("Mul", ["edges", "middle"], ["kept"]),
        helper.make_node("Flatten", ["kept"], ["embedding"]),
    ]
    constants = {"k": np.tile(kernel, (1, 3, 1, 1)).astype(np.float32), "middle": middle}
    return write_onnx(path, nodes, constants)
