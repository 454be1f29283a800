"""docs/licences.md keeps up with the pinned packages and the models."""

import re
from importlib.metadata import distributions

from processing.models import catalogue
from tests import checkout

COPYLEFT = re.compile(r"GPL|General Public|MPL|Mozilla Public")
COPYLEFT_LIBRARY = re.compile(r"lib(x26[45]|avcodec|heif|gomp|gfortran|quadmath)[-.]")


def test_every_package_that_declares_or_bundles_copyleft_is_named():
    pinned = (checkout.ROOT / "requirements.txt").read_text()
    found = set()
    for package in distributions():
        name = re.sub(r"[_.]", "-", package.name).lower()
        if not re.search(f"^{name}==", pinned, re.MULTILINE):
            continue
        facts = package.metadata
        declared = [*facts.get_all("License-Expression", []), *facts.get_all("Classifier", [])]
        bundled = package.read_text("RECORD") or ""
        if COPYLEFT.search(" ".join(declared)) or COPYLEFT_LIBRARY.search(bundled):
            found.add(name)
    assert {"av", "pebble"} <= found
    assert found - set(re.findall(r"`([\w-]+)`", checkout.doc("licences.md"))) == set()


def test_every_models_licence_is_named():
    models = checkout.doc("licences.md").partition("## Models")[2]
    assert all(model.licence in models for model in catalogue.MODELS)
