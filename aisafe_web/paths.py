"""Where the app keeps its state, and where its templates and browser code are."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent


def home() -> Path:
    """Return AISAFE_HOME, made if need be."""
    folder = Path(os.environ.get("AISAFE_HOME") or platformdirs.user_data_path("aisafe"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


def private_folder(name: str) -> Path:
    """Return a folder in AISAFE_HOME that only this system user can open."""
    folder = home() / name
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def bundled(name: str) -> Path:
    """Find `templates` or `frontend`: inside the package in a wheel, beside it in a checkout."""
    return PACKAGE / name if (PACKAGE / name).is_dir() else PACKAGE.parent / name
