"""The project's own files, for tests that install or extend it."""

import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]


def copy_to(folder):
    """Copy what a wheel is built from, as it is now, committed or not."""
    for name in ("aisafe", "processing", "aisafe_web", "templates", "frontend"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("manage.py", "pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def doc(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")
