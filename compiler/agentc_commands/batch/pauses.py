"""The folder of pause files. One appears only once its row is done, so no later command can write it again."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, cast

from pydantic import TypeAdapter

from agentc_commands.batch.rows import Outcome
from agentc_runtime import Usage
from agentc_runtime.for_commands import json_text

_DRAFT = ".draft"
_RESUMED = ".resumed"
_ID_LENGTH = 8
_NAME = re.compile(r"line-(\d+)-[0-9a-f]{8}\.paused\.json")


class Pauses:
    def __init__(self, output: Path) -> None:
        self._folder = output.with_name(f"{output.name}.paused")

    def path(self, line: int, run_id: str) -> Path:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        return self._folder / f"line-{line}-{run_id[:_ID_LENGTH]}.paused.json"

    def record(self, name: str, outcome: Outcome) -> None:
        """Leaves a note of how the run in the pause file `name` went on, for whoever next holds the journal."""
        usage = json_text.load(TypeAdapter(Usage).dump_json(outcome.usage))
        text = json_text.write([outcome.output, outcome.error, outcome.pause_file, usage])
        part = self._folder / f"{name}.part"
        with os.fdopen(os.open(part, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
            file.write(text)
        part.replace(self._folder / f"{name}{_RESUMED}")

    def resumed(self) -> set[str]:
        return {note.stem for note in self._folder.glob(f"*{_RESUMED}")}

    def outcome(self, name: str) -> Outcome:
        note = json_text.load((self._folder / f"{name}{_RESUMED}").read_bytes())
        output, error, pause_file, usage = cast("list[Any]", note)
        return Outcome(output, error, pause_file, TypeAdapter(Usage).validate_json(json_text.write(usage)))

    def forget(self, name: str) -> None:
        (self._folder / f"{name}{_RESUMED}").unlink()

    @staticmethod
    def named_in(line: bytes) -> set[str]:
        """The row's own pause file, which is the last that its line names. Its input may name others."""
        return {found[0] for found in [*_NAME.finditer(line.decode())][-1:]}

    def settle(self, unfinished: Collection[str]) -> None:
        """After a crash, with the ids of the runs whose rows are not done."""
        starts = {run_id[:_ID_LENGTH] for run_id in unfinished}
        for draft in [*self._folder.glob(f"*{_DRAFT}")]:
            if draft.name.partition(".")[0].rpartition("-")[2] in starts:
                draft.unlink()
            else:
                publish(draft.with_suffix(""))


def journal_of(output: Path) -> Path:
    return output.with_name(f"{output.name}.journal")


def batch_of(pause_file: Path) -> tuple[Path, int] | None:
    """The output and the input's line that a pause file belongs to, if it lies where a batch has put it."""
    folder, name = pause_file.parent, _NAME.fullmatch(pause_file.name)
    return (folder.with_suffix(""), int(name[1])) if name and folder.suffix == ".paused" else None


def draft_of(path: Path) -> Path:
    return path.with_name(path.name + _DRAFT)


def is_draft(path: Path) -> bool:
    return path.suffix == _DRAFT


def publish(path: Path) -> None:
    draft_of(path).replace(path)
