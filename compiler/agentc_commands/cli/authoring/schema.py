"""`agentc schema`, and the copies of the schema that a project's editors read."""

import json
from contextlib import suppress
from pathlib import Path

import click

from agentc_compiler.build.installation import compiler_digest
from agentc_compiler.build.staging import replace_file
from agentc_compiler.project.files import digest
from agentc_compiler.spec.agent import AgentSpec
from agentc_compiler.spec.editor_schema import editor_schema
from agentc_compiler.spec.module import SharedSpec

AGENT_SCHEMA = ".agentc/agent.schema.json"
SHARED_SCHEMA = ".agentc/shared.schema.json"
_STAMP = ".agentc/schemas.digest"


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
    with suppress(OSError):
        if (root / _STAMP).read_bytes() == _stamp(root):
            return
    with suppress(OSError):  # An editor's hints are no reason to fail a build.
        for path, shared in ((AGENT_SCHEMA, False), (SHARED_SCHEMA, True)):
            _replace(root / path, _schema_text(shared=shared).encode())
        _replace(root / _STAMP, _stamp(root))


def _stamp(root: Path) -> bytes:
    """Says which compiler wrote the schemas, and what. That is quicker to check than they are to make."""
    schemas = [digest((root / path).read_bytes()) for path in (AGENT_SCHEMA, SHARED_SCHEMA)]
    return " ".join([compiler_digest(), *schemas]).encode()


def _schema_text(*, shared: bool) -> str:
    return json.dumps(editor_schema(SharedSpec if shared else AgentSpec), indent=2) + "\n"


def _replace(file: Path, content: bytes) -> None:
    if file.is_file() and file.read_bytes() == content:
        return
    file.parent.mkdir(exist_ok=True)
    replace_file(file, content)
