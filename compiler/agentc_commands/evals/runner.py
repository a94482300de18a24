"""Takes an eval through its variants and their rows."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import partial
from hashlib import sha256
from itertools import groupby

from agentc_commands.batch.attempt import stored_steps
from agentc_commands.batch.cost_cap import CostCap
from agentc_commands.batch.formats.options import ReadOptions
from agentc_commands.batch.formats.suffixes import Input
from agentc_commands.batch.journal import Journal, opened
from agentc_commands.batch.pool import Pool
from agentc_commands.batch.rows import Row
from agentc_commands.evals.admission import Admission
from agentc_commands.evals.attempt import Attempt, Setting
from agentc_commands.evals.contender import Contender
from agentc_commands.evals.kept import Kept
from agentc_commands.evals.results import EvalResult, OnProgress, Progress, Score, Variant
from agentc_commands.evals.rows import checked_rows, sample
from agentc_commands.evals.scoring import requirements
from agentc_commands.evals.statistics import Mean
from agentc_commands.evals.store import Store
from agentc_commands.running.agents import LoadedAgent
from agentc_compiler.ir.evals import Eval
from agentc_compiler.project.layout import Project

_FOLDER = ".agentc/evals"


@dataclass(frozen=True)
class Options:
    models: tuple[str, ...] = ()
    against: str | None = None
    limit: int | None = None
    repeat: int = 1
    concurrency: int = 8
    fresh: bool = False
    cap: CostCap | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)


@asynccontextmanager
async def evaluated(
    project: Project, loaded: LoadedAgent, eval_: Eval, options: Options, on_progress: OnProgress = lambda _: None
) -> AsyncIterator[EvalResult]:
    """Raises `BadRows` and `BatchError`, and with `against` also `GitError` and `NotRunnable`."""
    folder, agent = project.root / _FOLDER, loaded.source
    folder.mkdir(parents=True, exist_ok=True)
    own_name = "working tree" if options.against else agent.models[0].id if agent.models else agent.name
    contenders = [Contender(model or own_name, loaded, eval_, model) for model in options.models or (None,)]
    absent_at = None
    with closing(Store()) as store:
        with (
            checked_rows(project, agent, eval_, options.reading, folder) as rows,
            opened(folder / f"{agent.module}.journal") as journal,
        ):
            job = _Job(project, rows, journal, store, options, on_progress, len(contenders) + bool(options.against))
            if options.against:
                from agentc_commands.evals.revision import NewAgent, at_revision  # It brings the whole compiler.

                try:
                    with at_revision(project, options.against, contenders[0]) as old:
                        await job.run(old)
                except NewAgent:
                    absent_at = options.against
                    job.skip_variant()
            for contender in contenders:
                await job.run(contender)
        scores = tuple(
            Score(
                score.name,
                "number" if score.kind == "number" else "boolean",
                " ".join(score.code.source.split()),
                eval_.judges[score.name].id if score.kind == "judge" else None,
                score.labels is not None,
            )
            for score in eval_.scores
        )
        place = eval_.span.file.path, eval_.span.line
        variants = tuple(job.variants)
        yield EvalResult(agent.name, eval_.name, scores, variants, options.repeat, eval_.rows, *place, absent_at)


class _Job:
    def __init__(
        self,
        project: Project,
        rows: Input,
        journal: Journal,
        store: Store,
        options: Options,
        on_progress: OnProgress,
        variants: int,
    ) -> None:
        self._project = project
        self._rows = rows
        self._journal = journal
        self._store = store
        self._options = options
        self._on_progress = on_progress
        self._chosen = sample(rows.count, options.limit)
        self._count = len(self._chosen) if self._chosen else rows.count
        self._total = self._count * options.repeat * variants
        self._done = self._errors = 0
        self._judge_cost: Decimal | None = None
        self._admission = Admission(options.cap)
        self.variants: list[Variant] = []

    async def run(self, contender: Contender) -> None:
        folder = (self._project.root / contender.eval.rows).parent
        setting, pool = Setting(contender, folder, self._options.cap is not None), Pool()
        self._judge_cost = Decimal(0)
        self._tell()
        concurrency = min(self._options.concurrency, self._count * self._options.repeat)
        await pool.run(self._runs(), lambda run: self._run_row(setting, pool, *run), concurrency)
        self.variants.append(self._summed_up(contender))

    def skip_variant(self) -> None:
        self._total -= self._count * self._options.repeat

    def _runs(self) -> Iterator[tuple[Row, int, int]]:
        """Each with its repeat, and its number in the journal."""
        for position, row in enumerate(self._rows.rows()):
            identity = self._store.identity(len(self.variants), row)
            for repeat in range(self._options.repeat) if self._chosen is None or position in self._chosen else ():
                yield row, repeat, int.from_bytes(sha256(f"{identity}:{repeat}".encode()).digest()[:8], signed=True)

    async def _run_row(self, setting: Setting, pool: Pool, row: Row, repeat: int, number: int) -> None:
        run = self._journal.begin(number, date.today(), anew=self._options.fresh)
        with stored_steps(self._journal, number) as step, self._admission.of_a_run() as before_spending:
            attempt = Attempt(setting, row, Kept(run, step, before_spending, setting.contender.origins))
            await attempt.run(run.id, run.day)
            if cap := self._options.cap:
                cap.spend(attempt.usage + attempt.judges_usage)
        self._store.add(len(self.variants), row, repeat, attempt)
        self._judge_cost = _sum(self._judge_cost, attempt.judges_usage.cost)
        self._done += 1
        self._errors += attempt.error is not None
        if attempt.got_no_reply:
            pool.note_no_reply(attempt.error, is_first_try=run.is_new)
        elif attempt.usage.requests and not pool.stop:
            pool.note_reply()
        self._tell()

    def _tell(self) -> None:
        self._on_progress(Progress(self._done, self._total, self._errors))

    def _summed_up(self, contender: Contender) -> Variant:
        results = partial(self._store.results, len(self.variants))
        means = {score.name: Mean(is_boolean=score.kind != "number") for score in contender.eval.scores}
        cost: Decimal | None = Decimal(0)
        errors = 0
        for _, group in groupby(results(), lambda run: run.line):
            runs = [*group]
            for name, mean in means.items():
                mean.add([run.marks[name].value for run in runs])
            for run in runs:
                cost, errors = _sum(cost, run.cost), errors + (run.error is not None)
        found = {name: mean.estimate().mean for name, mean in means.items()}
        required = tuple(requirements(contender.loaded, contender.eval, found, cost, errors))
        return Variant(contender.name, results, self._count, errors, cost, self._judge_cost, required)


def _sum(first: Decimal | None, second: Decimal | None) -> Decimal | None:
    return None if first is None or second is None else first + second
