"""All that goes into a package."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files as resources
from pathlib import Path
from typing import Any

import tomli_w
from jinja2 import StrictUndefined, Template
from packaging.requirements import Requirement

from agentc_commands.package.environment import Variable, extras_of, notes_on_deps, variables_of
from agentc_commands.package.folder import PackageFile
from agentc_commands.package.pins import Pins
from agentc_commands.package.project_files import ProjectFiles
from agentc_commands.package.refusal import CannotPackage
from agentc_commands.package.stated_requirements import stated_requirements
from agentc_commands.package.wheel import runtime_project, runtime_wheel
from agentc_commands.running.callees import callee_needs
from agentc_compiler.build import Compilation, Project
from agentc_compiler.ir.agent import Agent
from agentc_compiler.ir.withheld import why_withheld
from agentc_runtime.for_commands import MANIFEST, AgentFacts, Manifest, PackagedAgent, ServeSettings


@dataclass(frozen=True)
class Choices:
    output: Path
    modules: Sequence[str]
    """Of the agents to serve."""
    include: Sequence[Path]
    mcp: bool


@dataclass(frozen=True)
class Contents:
    files: dict[str, PackageFile]
    manifest: Manifest
    variables: list[Variable]
    notes: list[str]


def contents_of(project: Project, compilation: Compilation, choices: Choices) -> Contents:
    """Of a project that has been built. Raises `CannotPackage` or `OSError`."""
    agents = {each.source.module: each.source for each in compilation.agents if isinstance(each.source, Agent)}
    served = [agents[module] for module in sorted({*choices.modules})]
    own = ProjectFiles(project, compilation, choices.output)
    for path in choices.include:
        own.include(path)
    own.add_agents([agent.module for agent in served])
    packaged = [
        PackagedAgent(
            name=agent.name,
            module=agent.module,
            callees=[*callee_needs([agent], lambda modules: map(agents.__getitem__, modules))],
        )
        for agent in served
    ]
    table = _serve_table(project, served if len(served) < len(agents) else None)
    callees = [needs for agent in packaged for needs in agent.callees]
    variables = variables_of(served, callees, own.modules, ServeSettings.of(table))
    extras = sorted(extras_of(own.modules) | ({"mcp"} if choices.mcp else set()))
    pins = _pins(extras, project, own)
    notes = sorted({*own.notes, *pins.notes, *notes_on_deps(served)})
    wheel_name, wheel = runtime_wheel()
    files = {
        wheel_name: PackageFile(wheel),
        "requirements.txt": _rendered("requirements.txt", wheel=wheel_name, extras=extras, pins=pins.lines),
        "agentc.toml": PackageFile(tomli_w.dumps({"serve": table}).encode()),
        "Dockerfile": _rendered("Dockerfile", python=sys.version_info, wheel=wheel_name, mcp=choices.mcp),
        "DEPLOY.md": _rendered("DEPLOY.md", agents=served, variables=variables, notes=notes, mcp=choices.mcp),
    }
    if clashes := sorted(own.paths.keys() & {*files, MANIFEST}):
        raise CannotPackage(f"The agents use {clashes[0]}, but a package has its own. Move it into a folder.")
    files |= {path: PackageFile(file) for path, file in own.paths.items()}
    entries = sorted({re.sub(r"[][*?\\]", r"\\\g<0>", path.partition("/")[0]) for path in (*files, MANIFEST)})
    files[".dockerignore"] = _rendered("dockerignore", entries=entries)
    manifest = Manifest(
        package=project.package,
        import_roots=[root.relative_to(project.root).as_posix() for root in project.import_roots],
        agents=packaged,
        files={path: files[path].digest for path in sorted(files)},
    )
    return Contents(files, manifest, variables, notes)


def _serve_table(project: Project, only: Sequence[Agent] | None) -> dict[str, Any]:
    """The rest of the settings is for builds, and pyproject.toml may hold a registry's password."""
    written = project.configuration.serve() if project.configuration else None
    table = dict(written) if isinstance(written, dict) else {}
    if only is not None and "callers" in table:
        facts = [AgentFacts(agent.name, agent.module, why_withheld(agent)) for agent in only]
        table["callers"] = {
            name: table["callers"][name] | {"agents": caller.agents, "deps": caller.deps}
            for name, caller in ServeSettings.of(table).only_for(facts).callers.items()
        }
    return table


def _pins(extras: Sequence[str], project: Project, own: ProjectFiles) -> Pins:
    pins, runtime = Pins(), runtime_project()
    pins.add(map(Requirement, runtime["dependencies"]), "Install agentc again.")
    for extra in extras:
        wanted = "" if extra in ("serving", "prices") else f"[{extra}]"  # The compiler always has these.
        pins.add(
            map(Requirement, runtime["optional-dependencies"][extra]), f"Run: pip install '/path/to/agentc{wanted}'"
        )
    pins.add(stated_requirements(project.root), "Install the project's requirements first.")
    pins.add_imported(own.foreign_imports, project.root)
    return pins


def _rendered(name: str, **values: object) -> PackageFile:
    source = (resources("agentc_templates") / "package" / f"{name}.jinja").read_text("utf-8")
    template = Template(source, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    return PackageFile(template.render(values).encode())
