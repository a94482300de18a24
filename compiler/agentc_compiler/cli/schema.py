"""`agentc schema`, and the copies of the schema that a project's editors read."""

import json
from contextlib import suppress
from pathlib import Path

import click

from agentc_compiler.build.staging import replace_file
from agentc_compiler.load.agent_spec import AgentSpec
from agentc_compiler.load.editor_schema import editor_schema
from agentc_compiler.load.module_spec import SharedSpec

AGENT_SCHEMA = ".agentc/agent.schema.json"
SHARED_SCHEMA = ".agentc/shared.schema.json"


def export_schema(output: Path | None, *, shared: bool) -> None:
    text = _schema_text(shared=shared)
    if output is None:
        click.echo(text, nl=False)
        return
    try:
        output.write_text(text, "utf-8", newline="\n")
    except OSError as error:
        raise click.ClickException(f"Cannot write {output}: {error.strerror}.") from None


def refresh_editor_schemas(root: Path) -> None:
    """They lie in the cache and each build renews them, so they follow an upgrade and appear in a new clone."""
    for path, shared in ((AGENT_SCHEMA, False), (SHARED_SCHEMA, True)):
        with suppress(OSError):  # An editor's hints are no reason to fail a build.
            _replace(root / path, _schema_text(shared=shared).encode())


def _schema_text(*, shared: bool) -> str:
    return json.dumps(editor_schema(SharedSpec if shared else AgentSpec), indent=2) + "\n"


def _replace(file: Path, content: bytes) -> None:
    if file.is_file() and file.read_bytes() == content:
        return
    file.parent.mkdir(exist_ok=True)
    replace_file(file, content)
