"""`agentc build --watch`."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import click
import watchfiles

from agentc_commands.cli.reporting import find_project
from agentc_compiler.build.compilation import compile_project
from agentc_compiler.build.watching import is_watched
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.render import FORMATS
from agentc_compiler.emit.header import generated_from
from agentc_compiler.ir.agent import Agent
from agentc_compiler.project.layout import Project

_CONFIGURATION = ("agentc.toml", "pyproject.toml")


def watch_project(build: Callable[[], None]) -> None:
    root = find_project().root
    # The first time-out starts the first build, by when the watcher is up and misses no edit.
    batches = watchfiles.watch(
        root,
        watch_filter=partial(is_watched, root),
        rust_timeout=200,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    built = None
    with suppress(KeyboardInterrupt):
        for batch in batches:
            if built is not None and not batch:
                continue
            # Any file may be one that a spec reads. Compiling in silence tells those from, say, this command's log.
            project, result, rows = _compile(root)
            if result != built or any(Path(path) in rows or _is_source(project, Path(path)) for _, path in batch):
                built = result
                _survive(build)
                click.echo("Watching for changes. Press Ctrl-C to stop.\n", err=True)


def _compile(root: Path) -> tuple[Project, list[str], set[Path]]:
    """The project as it is now configured, all the text that its specs give, and their evals' files of rows."""
    try:
        project = Project.find(root)
    except Mistake as mistake:
        return Project(root), [mistake.diagnostic.message], set()
    report = Report()
    modules = compile_project(project, report).modules
    texts = [FORMATS["concise"](report.diagnostics), *(text for m in modules for text in m.files.values())]
    agents = (module.source for module in modules if isinstance(module.source, Agent))
    return project, texts, {project.root / each.rows for agent in agents for each in agent.evals}


def _is_source(project: Project, file: Path) -> bool:
    if not file.is_relative_to(project.root):
        return False
    path, generated = file.relative_to(project.root).as_posix(), project.root / project.generated
    if file.suffix not in (".py", ".pyi"):
        return path in _CONFIGURATION or project.is_agent(path)
    if not file.is_relative_to(generated):
        return True
    try:
        text = file.read_text("utf-8-sig", errors="replace")
    except OSError:
        return False  # A build removed it.
    return generated_from(file.relative_to(generated).as_posix(), text) is None


def _survive(build: Callable[[], None]) -> None:
    try:
        build()
    except click.ClickException as error:
        error.show()
    except click.exceptions.Exit:
        pass  # The mistakes have been shown.
