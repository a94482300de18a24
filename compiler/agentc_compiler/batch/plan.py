"""A batch that is ready to run: its input is read, its journal is held, and both fit its output."""

import asyncio
import inspect
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from agentc_compiler.batch.attempt import Job
from agentc_compiler.batch.csv_input import CsvInput
from agentc_compiler.batch.csv_output import CsvOutput
from agentc_compiler.batch.fields import Fields
from agentc_compiler.batch.formats import Input, is_table
from agentc_compiler.batch.journal import Journal, opened
from agentc_compiler.batch.jsonl_input import JsonLinesInput
from agentc_compiler.batch.jsonl_output import JsonLinesOutput
from agentc_compiler.batch.output_file import OutputFile
from agentc_compiler.batch.rows import BatchError
from agentc_compiler.batch.source_file import copied
from agentc_compiler.batch.workers import Workers
from agentc_runtime import ModelError
from agentc_runtime._core import json_text
from agentc_runtime._models import choice_of

_MUST_STAY = {
    "agent": "another agent",
    "input": "another input, or the file has changed since",
    "deps": "other --deps",
    "model": "another --model",
    "header": "other output fields",
}


@dataclass(frozen=True)
class Batch:
    job: Job
    rows: Input
    journal: Journal
    writer: CsvOutput | JsonLinesOutput
    output: OutputFile
    spec_has_changed: bool

    def reopen_failed(self) -> None:
        if (first := self.journal.first_failed()) is not None:
            self.output.cut_before(first)
            self.journal.forget_failed()

    def run(self, concurrency: int, on_finished: Callable[[], None]) -> None:
        def finished() -> None:
            self.output.catch_up()
            on_finished()

        self.output.catch_up()
        workers = Workers(self.job, self.journal, self.writer.line, finished)
        asyncio.run(workers.run(self.rows.rows(), min(concurrency, self.rows.count)))
        self.output.catch_up()


@contextmanager
def prepared(job: Job, source: Path, output: Path) -> Iterator[Batch]:
    journal_path = output.with_name(f"{output.name}.journal")
    writes_table = is_table(output)
    _check_output(source, output, journal_path)
    _check_model(job.model)
    agent = job.loaded.source
    fields = Fields(agent, job.deps)
    fields.check_shared(job.loaded)
    with copied(source, output.parent) as file:
        rows = CsvInput(file, fields) if is_table(source) else JsonLinesInput(file, fields)
        if not rows.count:
            raise BatchError(f"{source} has no rows.")
        delimiter = "\t" if output.suffix.lower() == ".tsv" else rows.delimiter
        writer = CsvOutput(agent, rows, delimiter) if writes_table else JsonLinesOutput()
        public_deps = {name: job.deps[name] for name in sorted(job.deps.keys() - fields.secret)}
        settings = {
            "agent": agent.module,
            "input": file.digest,
            "deps": _digest(json_text.write(public_deps).encode()),
            "model": json.dumps(job.model),
            "header": _digest(writer.header),
            "spec": _digest(inspect.getsource(sys.modules[job.loaded.module]).encode()),
        }
        with opened(journal_path) as journal:
            _adopt(journal, settings, output)
            spec_has_changed = journal.settings()["spec"] != settings["spec"]
            yield Batch(job, rows, journal, writer, OutputFile(output, writer.header, journal), spec_has_changed)


def _adopt(journal: Journal, settings: dict[str, str], output: Path) -> None:
    """A batch that has done nothing yet may be begun again in any other way."""
    before = journal.settings()
    if not before or (before != settings and not _has_content(output) and not journal.holds_work()):
        journal.start_over(settings)
    elif changed := [words for name, words in _MUST_STAY.items() if before[name] != settings[name]]:
        raise BatchError(
            f"The batch in {output} was begun with {changed[0]}. "
            f"Choose another output, or delete it and {journal.path} to start over."
        )
    journal.forget_held()


def _check_output(source: Path, output: Path, journal: Path) -> None:
    if output.exists() and output.samefile(source):
        raise BatchError(f"{output} is the input. Choose another output.")
    if not output.parent.is_dir():
        raise BatchError(f"There is no folder {output.parent} for the output.")
    if output.exists() and not output.is_file():
        raise BatchError(f"{output} is not a file. Choose another output.")
    if _has_content(output) and not journal.exists():
        raise BatchError(
            f"{output} exists, and has no journal of a batch beside it. Move it, or choose another output."
        )


def _check_model(model: str | None) -> None:
    try:
        if model is not None:
            choice_of(model)
    except ModelError as error:
        raise BatchError(f"--model: {error}") from None


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()
