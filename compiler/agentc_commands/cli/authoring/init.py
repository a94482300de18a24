"""`agentc init`."""

import json
import re
import shlex
import sys
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path, PurePosixPath

import click

from agentc_commands.cli.authoring.schema import AGENT_SCHEMA, refresh_editor_schemas
from agentc_commands.cli.authoring.templates import Template, read_template
from agentc_commands.cli.reporting import repository_top, show
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.project.layout import Project

_SETTINGS = ".vscode/settings.json"
_NEXT = """
Next:
{cd}  agentc build          checks your specs and turns them into Python
{steps}"""
_FIRST_RUN = """\
  agentc run feedback "Great coffee, but I queued for twenty minutes."

The agent is {spec}. Its comments say what to change and how to choose a model."""
_OFFER = "To have GitHub check and test each pull request, run 'agentc init --github' in the project."
_SET_SOURCE = """\
The workflow has to know where to get agentc. On GitHub, under Settings, Secrets and variables, Actions, Variables,
set AGENTC_SOURCE to the address of agentc's repository, as git+https://HOST/PATH@COMMIT."""


def start_project(directory: Path, *, github: bool, template: str | None = None) -> None:
    project = _project(directory)
    is_new = template is not None or not (github and project.spec_paths())
    start = _default(project.specs) if template is None else read_template(template, project.specs)
    if is_new:
        _write_starter(directory, project.specs, start)
    if github:
        _write_workflow(directory)
    if is_new:
        cd = "" if project.root == Path.cwd().resolve() else f"  cd {shlex.quote(str(directory))}\n"
        click.echo(_NEXT.format(cd=cd, steps=start.next_steps.rstrip()), err=True)
    if not github:
        click.echo(_OFFER, err=True)


def _default(specs: str) -> Template:
    spec = f"{specs}/feedback.yaml"
    return Template({spec: _starter("feedback.yaml").encode()}, _FIRST_RUN.format(spec=spec))


def _write_starter(directory: Path, specs: str, start: Template) -> None:
    for name, content in start.files.items():
        path = PurePosixPath(name)
        is_agent = path.parent == PurePosixPath(specs) and path.suffix == ".yaml" and not path.name.startswith("_")
        _create(directory / name, _schema_comment(specs).encode() + content if is_agent else content)
    _create(directory / ".gitignore", _starter("gitignore"))
    _set_up_editor(directory, specs)


def _write_workflow(directory: Path) -> None:
    """GitHub looks for workflows only at the top of a repository, and the project may lie below it."""
    root = directory.resolve()
    top = repository_top(root)
    folder = root.relative_to(top)
    if "${{" in folder.as_posix():
        raise click.ClickException(f"GitHub would read the folder's name '{folder}' as an expression. Rename it.")
    source = _installed_from()
    values = {
        "FOLDER": json.dumps(folder.as_posix(), ensure_ascii=False),
        "PYTHON": f"{sys.version_info.major}.{sys.version_info.minor}",
        "OR_SOURCE": f" || '{source}'" if source else "",
    }
    text = re.sub(f"__({'|'.join(values)})__", lambda found: values[found[1]], _starter("workflow.yml"))
    name = re.sub(r"\W", "-", "-".join(["agentc", *folder.parts]))
    _create((directory if top == root else top) / f".github/workflows/{name}.yml", text)
    click.echo(f"The workflow installs agentc from {source}." if source else _SET_SOURCE, err=True)


def _installed_from() -> str | None:
    """The commit that this agentc came from, if its address is one that a runner can reach, and holds no login."""
    record = json.loads(distribution("agentc-compiler").read_text("direct_url.json") or "{}")
    origin = record.get("vcs_info", {})
    source = f"{origin.get('vcs')}+{record.get('url')}@{origin.get('commit_id')}"
    if "subdirectory" in record:
        source += f"#subdirectory={record['subdirectory']}"
    return source if re.fullmatch(r"git\+https://[\w.:/~%+-]+@[0-9a-f]+(#subdirectory=[\w./-]+)?", source) else None


def _project(directory: Path) -> Project:
    """As the directory's own configuration has it. That of a project around it does not count."""
    try:
        project = Project.find(directory)
    except Mistake as mistake:
        show([mistake.diagnostic], err=True)
        raise click.exceptions.Exit(1) from None
    return project if project.root == directory.resolve() else Project(directory.resolve())


def _starter(name: str) -> str:
    return (files("agentc_templates") / "starter" / name).read_text("utf-8")


def _schema_comment(specs: str) -> str:
    """Works in any editor that has yaml-language-server, and travels with a copy of the file."""
    return f"# yaml-language-server: $schema={'../' * len(PurePosixPath(specs).parts)}{AGENT_SCHEMA}\n"


def _set_up_editor(directory: Path, specs: str) -> None:
    """The settings cover specs that start from an empty file."""
    refresh_editor_schemas(directory)
    globs = [f"{specs}/**/*.yaml", f"{specs}/**/*.yml", f"!{specs}/**/_*.y*ml", f"!{specs}/**/_*/**"]
    schemas = {f"./{AGENT_SCHEMA}": globs}
    _create(directory / ".vscode/extensions.json", _starter("extensions.json"))
    settings = directory / _SETTINGS
    _create(settings, json.dumps({"yaml.schemas": schemas}, indent=2) + "\n")
    if not settings.is_file() or AGENT_SCHEMA.encode() not in settings.read_bytes():
        click.echo(f'For hints in new specs, add this to it:\n  "yaml.schemas": {json.dumps(schemas)}', err=True)


def _create(path: Path, content: str | bytes) -> None:
    if path.exists() or path.is_symlink():
        click.echo(f"Kept {path}, which was already there.", err=True)
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise click.ClickException(f"Cannot create {path}: {error.strerror} ({error.filename}).") from None
    click.echo(f"Created {path}", err=True)
