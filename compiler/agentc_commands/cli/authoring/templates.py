"""The projects that `agentc init --template` starts from. Each is a folder in `agentc_templates/projects/`.

Its files are copied as they are, and its `specs/` becomes the project's folder of specs. Two names are special.
`next.txt` is printed as the steps after the build, with `{specs}` for that folder. `NAME.sqlite.sql` holds the rows for
the schema in `specs/_db/NAME.sql`, and becomes the database `NAME.sqlite`.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib.resources import files
from importlib.resources.abc import Traversable

import click


@dataclass(frozen=True)
class Template:
    files: dict[str, bytes]
    """By their path in the project."""
    next_steps: str


def read_template(name: str, specs: str) -> Template:
    folders = {each.name: each for each in (files("agentc_templates") / "projects").iterdir() if each.is_dir()}
    if name not in folders:
        raise click.UsageError(f"There is no template {name!r}. Choose from: {', '.join(sorted(folders))}.")
    found = dict(_files_in(folders[name], ""))
    next_steps = found.pop("next.txt").decode().replace("{specs}", specs)
    for rows in [path for path in found if path.endswith(".sqlite.sql")]:
        schema = found[f"specs/_db/{rows.removesuffix('.sqlite.sql')}.sql"]
        found[rows.removesuffix(".sql")] = _database(schema + found.pop(rows))
    return Template({re.sub("^specs/", lambda _: f"{specs}/", path): found[path] for path in sorted(found)}, next_steps)


def _files_in(folder: Traversable, prefix: str) -> Iterator[tuple[str, bytes]]:
    for entry in folder.iterdir():
        if entry.is_file():
            yield prefix + entry.name, entry.read_bytes()
        elif entry.name != "__pycache__":
            yield from _files_in(entry, f"{prefix}{entry.name}/")


def _database(script: bytes) -> bytes:
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(script.decode())
        return database.serialize()
