"""agentc.lock: the tools of the project's MCP servers, as `agentc lock` last saw them."""

import json
from collections.abc import Mapping as AnyMapping
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from pydantic import JsonValue

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.escapes import visible_json
from agentc_compiler.diagnostics.source import SourceFile
from agentc_compiler.project.codes import INVALID_LOCK
from agentc_compiler.project.files import Files
from agentc_compiler.syntax.json import parse_json
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence

LOCK_FILE = "agentc.lock"
_VERSION = 1
_USE_KEYS = ("file", "toolset", "settings")
_WRITE_AGAIN = "run 'agentc lock' to write the file again"

N = TypeVar("N", bound=Node)
Tools: TypeAlias = AnyMapping[str, AnyMapping[str, JsonValue]]


@dataclass(frozen=True, order=True)
class Use:
    """A toolset, by where it is written."""

    file: str
    toolset: str

    @classmethod
    def of(cls, key: Scalar) -> "Use":
        return cls(key.span.file.path, key.text)


@dataclass(frozen=True)
class Record:
    settings: str
    """The `settings_digest` of the toolset."""
    tools: Tools


@dataclass(frozen=True)
class LockedRecord:
    """A record as it stands in the file."""

    settings: str
    tools: dict[str, Mapping]

    @property
    def record(self) -> Record:
        return Record(self.settings, {name: tool.plain() for name, tool in self.tools.items()})


def read_lock(files: Files) -> dict[Use, LockedRecord]:
    """Empty if there is no file. Raises `Mistake`."""
    return parse_lock(files.read(LOCK_FILE)) if files.tree.exists(LOCK_FILE) else {}


def parse_lock(file: SourceFile) -> dict[Use, LockedRecord]:
    """Raises `Mistake`."""
    report = Report()
    root = parse_json(file, report)
    if root is None or report.error_count:
        first = report.diagnostics[0]
        raise Mistake(INVALID_LOCK, first.span, first.message, _WRITE_AGAIN)
    version = _part(root, "version", Scalar)
    if version.value != _VERSION:
        message = f"this file is of version {version.text}, and this agentc reads version {_VERSION}"
        raise Mistake(INVALID_LOCK, version.span, message, "upgrade agentc, or run 'agentc lock' to write it again")
    found = {}
    for server in _part(root, "servers", Sequence).items:
        listed = _part(server, "tools", Mapping)
        tools = {name: _part(listed, name, Mapping) for name in listed.values}
        for tool in tools.values():
            _part(tool, "description", Scalar)
            _part(tool, "inputSchema", Mapping)
        for use in _part(server, "used_by", Sequence).items:
            path, toolset, settings = (_part(use, key, Scalar).text for key in _USE_KEYS)
            found[Use(path, toolset)] = LockedRecord(settings, tools)
    return found


def lock_text(records: AnyMapping[Use, Record]) -> str:
    """Toolsets that have the same tools share one list of them."""
    servers: dict[str, list[dict[str, str]]] = {}
    for use, record in sorted(records.items()):
        described = dict(zip(_USE_KEYS, (use.file, use.toolset, record.settings), strict=True))
        servers.setdefault(json.dumps(record.tools, sort_keys=True), []).append(described)
    listed = [{"used_by": uses, "tools": json.loads(tools)} for tools, uses in servers.items()]
    text = json.dumps({"version": _VERSION, "servers": listed}, indent=2, ensure_ascii=False)
    # A model reads these descriptions, so whoever reviews the file has to see every character.
    return visible_json(text) + "\n"


def _part(node: Node, key: str, kind: type[N]) -> N:
    if isinstance(node, Mapping) and isinstance(part := node.values.get(key), kind):
        return part
    raise Mistake(INVALID_LOCK, node.span, f"'{key}' is missing or damaged here", _WRITE_AGAIN)
