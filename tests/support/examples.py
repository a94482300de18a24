"""This repository's own example agents."""

import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def copy_examples(folder):
    """Makes `folder` a project of the example specs, their tools and their compiled output."""
    for name in ("specs", "examples", "generated"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))


def copy_example_data(folder):
    """The schemas, documents and rows that the example specs name."""
    shutil.copytree(ROOT / "specs", folder / "specs", ignore=shutil.ignore_patterns("*.yaml", "_recordings"))
