"""An agent as it was at a git revision, with today's eval compiled against its types."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agentc_commands.diff import git, project_in
from agentc_commands.evals.contender import Contender
from agentc_commands.evals.rows import shared_deps
from agentc_commands.running.agents import LoadedAgent, NotRunnable
from agentc_compiler.build.compilation import compile_loaded, load_specs
from agentc_compiler.build.output_folder import OutputFolder, generated_files
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.evals import Eval
from agentc_compiler.ir.types import Named, reachable, sole_object
from agentc_compiler.project.files import Files
from agentc_compiler.project.layout import Project
from agentc_compiler.spec.agent import AgentSpec
from agentc_compiler.spec.reading.sections import Entries
from agentc_runtime.for_commands import json_text

_SETUP_KEYS = ("deps", "tools", "tool_cases", "steps", "step_cases", "real_tools", "approve", "require")
_OWN_PACKAGES = ("agentc_commands", "agentc_compiler", "agentc_runtime", "agentc_templates")


class NewAgent(Exception):
    """The revision did not have the agent."""


@contextmanager
def at_revision(project: Project, ref: str, today: Contender) -> Iterator[Contender]:
    """Meanwhile the project's Python is the revision's too. Raises `GitError`, `NewAgent` and `NotRunnable`."""
    git.folder_in_repository(project.root)
    _ = today.label_codecs  # Taken while today's module is in place.
    with TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        git.export(project.root, ref, root)
        try:
            old = project_in(root)
        except Mistake as mistake:
            raise NotRunnable(f"The configuration was not valid at '{ref}'.", [mistake.diagnostic]) from None
        source = _built(old, ref, project, today)
        _check_input(source, today.loaded.source, ref)
        with _importing_from(old, project):
            module = f"{old.package}.{source.module}"
            try:
                loaded = LoadedAgent(importlib.import_module(module).agent, source, module)
            except Exception as error:
                raise NotRunnable(f"The agent at '{ref}' cannot be imported: {error}.") from error
            yield Contender(ref, loaded, _with_todays_setup(source, today.eval), today.model, today)


def _built(old: Project, ref: str, project: Project, today: Contender) -> Agent:
    agent, files = today.loaded.source, Files(old.tree)
    specs, reports = load_specs(old.spec_paths(), files)
    specs = {path: spec.model_copy(update={"tests": None, "evals": None}) for path, spec in specs.items()}
    now = agent.span.file.path
    path = next((path for path, spec in specs.items() if spec.names[1] == agent.module), now)
    if path not in reports:
        raise NewAgent
    new = load_specs([now], Files(project.tree))[0][now]
    if path in specs:
        specs[path] = _with_eval(specs[path], new, today)
    compilation = compile_loaded(old, files, specs, reports, {})
    if errors := compilation.errors.get(path):
        if all(error.span.file is new.span().file for error in errors):
            message = f"Today's eval '{today.eval.name}' does not fit the types that the agent had at '{ref}'."
            raise NotRunnable(f"{message} Use only what both revisions have.", errors)
        raise NotRunnable(f"{path} did not build at '{ref}'.", errors)
    OutputFolder(old, compilation, generated_files(old)).update(Report())
    sources = (module.source for module in compilation.agents)
    return next(source for source in sources if isinstance(source, Agent) and source.span.file.path == path)


def _with_eval(old: AgentSpec, new: AgentSpec, today: Contender) -> AgentSpec:
    """With the eval's scores and labels, and those types of the labels that have been added since."""
    key, eval_ = next((key, each) for key, each in new.evals or () if each and key.text == today.eval.name)
    table, labels = today.loaded.source.types, today.eval.labels
    used = reachable([Named(labels)] if labels else [], table)
    wanted = {table[each.name].spec_name for each in used if isinstance(each, Named)}
    wanted -= {key.text for key, _ in old.types or ()}
    added = [(key, each) for key, each in new.types or () if key.text in wanted]
    scores = Entries(
        (
            key,
            score.model_copy(update={"model": next(iter(new.model or ()))})
            if score.judge and not score.model
            else score,
        )
        for key, score in eval_.scores or ()
        if score
    )
    evals = Entries([(key, eval_.model_copy(update={**dict.fromkeys(_SETUP_KEYS), "scores": scores}))])
    return old.model_copy(update={"evals": evals, "types": Entries([*(old.types or ()), *added])})


def _with_todays_setup(old: Agent, today: Eval) -> Eval:
    """Tools and deps that the revision lacked are simply not used."""
    (own,), given = old.evals, shared_deps(today)
    deps = {} if today.setup.real_tools else shared_deps(own)
    deps |= {field.name: given[field.name] for field in old.deps_definition.fields if field.name in given}
    return replace(own, setup=replace(today.setup, deps_json=json_text.write(deps)), judges=today.judges)


def _check_input(old: Agent, new: Agent, ref: str) -> None:
    start = f"Today's rows do not fit the agent at '{ref}'"
    if bool(old.input) != bool(new.input):
        raise NotRunnable(f"{start}, which took {'an input' if old.input else 'text'}.")
    was, now = (sole_object(each.input.type, each.types) if each.input else None for each in (old, new))
    for field in was.fields if was else ():
        if field.required and not (now and any(other.name == field.name for other in now.fields)):
            raise NotRunnable(f"{start}, whose input needed '{field.name}'.")


@contextmanager
def _importing_from(old: Project, project: Project) -> Iterator[None]:
    def modules_of(owner: Project) -> list[str]:
        def is_own(top: str) -> bool:
            module = sys.modules.get(top)
            places = [*getattr(module, "__path__", ())] or [getattr(module, "__file__", None) or ""]
            return top not in _OWN_PACKAGES and any(Path(place).parent in roots for place in places)

        roots = owner.import_roots
        tops = set(filter(is_own, {name.partition(".")[0] for name in sys.modules}))
        return [name for name in sys.modules if name.partition(".")[0] in tops]

    path, todays = [*sys.path], {name: sys.modules.pop(name) for name in modules_of(project)}
    sys.path[:0] = map(str, old.import_roots)
    try:
        yield
    finally:
        for name in modules_of(old):
            del sys.modules[name]
        sys.modules.update(todays)
        sys.path[:] = path
