"""`agentc lock`."""

import json
from collections.abc import Iterator
from pathlib import Path

import click
from pydantic import JsonValue

from agentc_commands.cli.authoring.lock_databases import lock_databases
from agentc_commands.cli.reporting import counted, find_project, show
from agentc_compiler.build.servers import ask_server, find_servers
from agentc_compiler.build.staging import replace_file
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import SourceFile
from agentc_compiler.project.files import Files
from agentc_compiler.project.lock import LOCK_FILE, Record, Use, lock_text, parse_lock, read_lock
from agentc_compiler.syntax.limits import MAX_FILE_BYTES
from agentc_runtime.for_cli import json_argument, printable
from agentc_runtime.for_commands import McpError, fingerprint, require_sdk


def lock_project(deps: str | None, format_: str, *, check: bool) -> None:
    project, given, report = find_project(format_), given_deps(deps), Report()
    databases = lock_databases(project, given, report, check=check)  # First, since specs are checked against them.
    servers = find_servers(project, report)
    before: dict[Use, Record] = {}
    with (report if check else Report()).catching():  # A damaged file is simply written again.
        before = {use: locked.record for use, locked in read_lock(Files(project.tree)).items()}
    show(report.diagnostics, format_)
    if servers:
        try:
            require_sdk()
        except McpError as error:
            raise click.ClickException(str(error)) from None
    # What cannot be asked keeps its record, and after a mistake it is not known which toolsets are gone.
    in_use = {wanted.use for wanted in servers}
    after = {use: record for use, record in before.items() if use in in_use or report.error_count}
    failures = report.error_count
    for wanted in servers:
        try:
            after[wanted.use] = Record(wanted.settings, ask_server(wanted, project, given))
        except McpError as error:
            _say(wanted.use, str(error))
            failures += 1
    for use in sorted({*before, *after}):
        for change in _changes(before.get(use), after.get(use)):
            _say(use, change)
    if check and after != before:
        raise click.ClickException(f"{LOCK_FILE} is out of date. Run 'agentc lock', and review the change.")
    if not check and (after or not failures):
        _write(project.root / LOCK_FILE, after)
    if databases.failures:
        raise click.ClickException(f"Not every database {'matches its schema' if check else 'could be locked'}.")
    if failures > report.error_count:
        raise click.ClickException(f"Not every toolset could be {'checked' if check else 'locked'}.")
    if failures:
        errors = sum(found.severity == "error" for found in report.diagnostics)
        again = "agentc lock --check" if check else "agentc lock"
        raise click.ClickException(f"Found {counted(errors, 'error')}. Correct the spec, then run '{again}' again.")
    done = [counted(len(after), "MCP toolset")] if after or not databases.count else []
    done += [counted(databases.count, "database")] if databases.count else []
    click.echo(f"{'Checked' if check else 'Locked'} {' and '.join(done)}.", err=True)


def given_deps(option: str | None) -> dict[str, JsonValue]:
    try:
        given = json.loads(json_argument("--deps", option))
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise click.UsageError("--deps takes a JSON object, or a file that holds one.")
    return given


def _changes(before: Record | None, after: Record | None) -> Iterator[str]:
    if before is None or after is None:
        yield f"new, with {counted(len(after.tools), 'tool')}" if after else "no longer in use"
        return
    if before.settings != after.settings:
        yield "its settings have changed"
    for name in sorted({*before.tools, *after.tools}):
        old, new = before.tools.get(name), after.tools.get(name)
        if old is None or new is None:
            yield f"'{name}' is {'new' if new else 'gone'}"
        elif fingerprint(old) != fingerprint(new):
            yield f"'{name}' has another schema"
        elif old != new:
            yield f"'{name}' is described differently"


def _write(file: Path, records: dict[Use, Record]) -> None:
    text = lock_text(records)
    if len(text.encode()) > MAX_FILE_BYTES:
        raise click.ClickException(f"{LOCK_FILE} would be larger than {MAX_FILE_BYTES:,} bytes, and is not written.")
    try:
        parse_lock(SourceFile(LOCK_FILE, text))
    except Mistake as mistake:
        raise click.ClickException(f"{LOCK_FILE} is not written, since no build could read it: {mistake}.") from None
    try:
        if records:
            replace_file(file, text.encode())
        else:
            file.unlink(missing_ok=True)
    except OSError as error:
        raise click.ClickException(f"{LOCK_FILE} cannot be written: {error.strerror}.") from None


def _say(use: Use, text: str) -> None:
    click.echo(printable(f"{use.file}, toolset '{use.toolset}': {text}"), err=True)
