"""The projects that releases have left in tests/compatibility/."""

import shutil
import sqlite3
from contextlib import closing

from support.examples import ROOT


def unpack(release, scratch):
    """Databases are kept as SQL, so that they can be read in a review."""
    shutil.copytree(ROOT / "tests/compatibility" / release, scratch.root, dirs_exist_ok=True)
    for dump in scratch.root.glob("stored/*.sql"):
        with closing(sqlite3.connect(dump.with_suffix(""))) as database:
            database.executescript(dump.read_text("utf-8"))
    return scratch


def stored(project, name):
    return (project.root / "stored" / name).read_text("utf-8")


def holds(now, then):
    """Whether JSON has lost nothing. It may have gained keys."""
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then
