"""A batch that is ready to run: its input is read, its journal is held, and both fit its output."""

import asyncio
import inspect
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from agentc_commands.batch.attempt import Job
from agentc_commands.batch.changed_input import ChangedInput
from agentc_commands.batch.fields import Fields
from agentc_commands.batch.formats.expansion import Expansion, expansion_of
from agentc_commands.batch.formats.options import ReadOptions
from agentc_commands.batch.formats.output_columns import Layout, OutputColumns
from agentc_commands.batch.formats.reading import open_rows
from agentc_commands.batch.formats.suffixes import Input, output_format
from agentc_commands.batch.formats.writing import Writer, layout_of, writer_for
from agentc_commands.batch.journal import Journal, opened
from agentc_commands.batch.pauses import Pauses, journal_of
from agentc_commands.batch.results import Results, stored_layout
from agentc_commands.batch.rows import BatchError
from agentc_commands.batch.workers import Workers
from agentc_runtime import ModelError
from agentc_runtime.for_commands import InvalidValue, choice_of, json_text, parse_deps

_ANOTHER_INPUT = "another input, or the file has changed since"
_MUST_STAY = {
    "agent": "another agent",
    "deps": "other --deps",
    "model": "another --model",
    "reading": "another --sheet, --encoding, --dates, --decimal or --timezone",
    "header": "other output fields",
}


@dataclass(frozen=True)
class Batch:
    job: Job
    rows: Input
    journal: Journal
    results: Results
    spec_has_changed: bool

    def reopen_failed(self) -> None:
        if (first := self.journal.first_failed()) is not None:
            self.cut_output(first)
            self.journal.forget_failed()

    def cut_output(self, row: int) -> None:
        if self.job.cap:  # Otherwise the output would be cut for rows that cannot start.
            self.job.cap.allow_row(besides=self.journal.totals().usage)
        self.results.file.cut_before(row)

    def run(self, concurrency: int, on_finished: Callable[[], None]) -> None:
        def finished() -> None:
            self.results.file.catch_up()
            on_finished()

        self.results.file.catch_up()
        workers = Workers(self.job, self.journal, self.results.writer.line, finished)
        try:
            asyncio.run(workers.run(self.rows.rows(), min(concurrency, self.rows.count)))
        except (BatchError, KeyboardInterrupt):
            with suppress(BatchError, OSError):  # Why the batch stopped matters more.
                self.results.complete()
            raise
        self.results.complete()


@contextmanager
def prepared(
    job: Job, source: Path, output: Path, reading: ReadOptions, *, expand: str | None, retry_failed: bool
) -> Iterator[Batch]:
    journal_path = journal_of(output)
    if output_format(output) == "jsonl" and expand is not None:
        raise BatchError("--expand is for a workbook or a CSV file. JSON Lines keeps a list as it is.")
    _check_output(source, output, journal_path)
    _check_model(job.model)
    agent = job.loaded.source
    fields = Fields(agent, job.deps)
    _check_shared(job, fields)
    with open_rows(source, fields, reading, output.parent, allow_ambiguous=journal_path.exists()) as rows:

        def laid_out(layout: Layout) -> tuple[Writer, Expansion | None]:
            writer = writer_for(output, agent, layout, rows.cells)
            return writer, None if expand is None else expansion_of(agent, OutputColumns(agent, layout.columns), expand)

        layout = layout_of(output, rows)
        writer, expansion = laid_out(layout)
        public_deps = {name: job.deps[name] for name in sorted(job.deps.keys() - fields.secret)}
        modules = [job.loaded.module, *(job.loaded.sibling(local.module) for local in agent.local_agents)]
        modules = [module for module in modules if module in sys.modules]  # No step may run one of them.
        settings = {
            "agent": agent.module,
            "input": rows.digest,
            "deps": _digest(json_text.write(public_deps).encode()),
            "model": json.dumps(job.model),
            "reading": _described(reading),
            "header": _digest(writer.header),
            "spec": _digest("".join(inspect.getsource(sys.modules[module]) for module in modules).encode()),
        }
        with opened(journal_path) as journal:
            if not _start_over(journal, settings, output):
                if earlier := _earlier_layout(journal, layout):
                    layout = earlier
                    writer, expansion = laid_out(layout)
                _check_settings(journal, settings | {"header": _digest(writer.header)}, output)
            journal.forget_held()
            # A journal without this setting began with ambiguous cells as errors of their rows, and carries on so.
            if "reading" in journal.settings():
                rows.refuse_ambiguous()
            results = Results(output, writer, journal)
            Pauses(output).settle(journal.unfinished())
            batch = Batch(job, rows, journal, results, journal.settings()["spec"] != settings["spec"])
            read_as = f"{rows.digest} {settings['spec']}"  # The spec's types decide how a cell is read.
            if journal.settings()["input"] != rows.digest:
                changes = _allowed_changes(batch, source, output, retry_failed=retry_failed)
                batch.cut_output(0)
                changes.apply({"input": rows.digest, "rows": read_as}, results.moved)
            elif journal.settings().get("rows") != read_as:
                journal.record_input(rows.rows(), read_as)
            journal.set("layout", json.dumps(asdict(layout)))
            if retry_failed:
                batch.reopen_failed()
            results.expand(expansion)
            yield batch


def _described(reading: ReadOptions) -> str:
    """A journal that names no zone has to match a command that names none."""
    return json.dumps({name: value for name, value in asdict(reading).items() if value or name != "timezone"})


def _start_over(journal: Journal, settings: dict[str, str], output: Path) -> bool:
    """A batch that has done nothing yet may be begun again in any other way."""
    before = journal.settings()
    if not before or (not settings.items() <= before.items() and not _has_content(output) and not journal.holds_work()):
        journal.start_over(settings)
        return True
    return False


def _earlier_layout(journal: Journal, layout: Layout) -> Layout | None:
    """A corrected file may show another separator or decimal mark than the finished rows are written with."""
    earlier = stored_layout(journal)
    return earlier if earlier and layout.columns.items() <= earlier.columns.items() else None


def _check_settings(journal: Journal, settings: dict[str, str], output: Path) -> None:
    before = journal.settings()
    changed = [name for name in _MUST_STAY if before.get(name, settings[name]) != settings[name]]
    if before["input"] != settings["input"] and "agent" not in changed:
        if "rows" not in before:
            raise _refusal(journal, output, f"{_ANOTHER_INPUT}.")
        if "header" in changed:
            raise _refusal(journal, output, f"{_ANOTHER_INPUT}. Its columns have to stay the same.")
    if changed:
        raise _refusal(journal, output, f"{_MUST_STAY[changed[0]]}.")


def _allowed_changes(batch: Batch, source: Path, output: Path, *, retry_failed: bool) -> ChangedInput:
    changes = batch.journal.compare_input(batch.rows.rows())
    if lost := changes.first_lost():
        number, line = lost
        given = batch.results.writer.row_of(batch.journal.line(number) or b"").given
        row = next(iter(given.values())) if source.is_dir() else f"The row that was on line {line}"
        why = f"{row} is answered or paused, and is now different or gone. To carry on, put it back as it was."
        raise _refusal(batch.journal, output, f"{_ANOTHER_INPUT}. {why}")
    if changes.needs_retry() and not retry_failed:
        raise BatchError(
            f"In {source}, rows that failed or were interrupted have changed or moved. Add --retry-failed to carry on. "
            "A changed row starts from the beginning, and calls its tools again."
        )
    return changes


def _refusal(journal: Journal, output: Path, begun_with: str) -> BatchError:
    return BatchError(
        f"The batch in {output} was begun with {begun_with} "
        f"To start over, choose another output, or delete it and {journal.path}."
    )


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


def _check_shared(job: Job, fields: Fields) -> None:
    """Refuses the mistakes in the deps that no row could make good."""
    try:
        parse_deps(job.loaded.agent, json_text.write(fields.shared))
    except InvalidValue as error:
        left_to_rows = {(name,) for name in fields.deps.keys() - fields.reserved.keys() - fields.shared.keys()}
        if problems := [problem for problem in error.problems if problem.location not in left_to_rows]:
            raise BatchError(f"--deps does not fit the spec: {InvalidValue(problems)}") from None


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
