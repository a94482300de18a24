"""Finds lines that are indented wrongly, by moving a line and seeing whether the spec then makes sense."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar, cast

import yaml

from agentc_compiler.diagnostics import Report
from agentc_compiler.diagnostics.source import SourceFile
from agentc_compiler.spec.agent import AgentSpec
from agentc_compiler.spec.field import TYPE_WORDS, FieldSpec
from agentc_compiler.spec.module import ModuleSpec
from agentc_compiler.spec.reading.sections import Entries, Section, declared_keys, read_section
from agentc_compiler.spec.tool import CheckSpec, ToolSpec
from agentc_compiler.spec.workflow import WorkflowSpec, is_workflow
from agentc_compiler.syntax import codes
from agentc_compiler.syntax.cursor import FileAtCursor
from agentc_compiler.syntax.indentation import Layout, Line, Reindent
from agentc_compiler.syntax.limits import MAX_NESTING, quick_events
from agentc_compiler.syntax.nodes import Node, Scalar, Sequence, parts
from agentc_compiler.syntax.yaml import parse_yaml, shifted

S = TypeVar("S", bound=ModuleSpec)

_MOST_REINDENTS = 10
_MOST_FAULTS_TRIED = 10
_ALLOWANCE = 300_000
"""The characters that a search may parse, beyond one more reading of the file."""
_LIBYAML_SPEEDUP = 20


@dataclass
class _Draft(Generic[S]):
    """The file as it reads with some lines moved."""

    report: Report = field(default_factory=Report)
    root: Node | None = None
    spec: S | None = None
    faults: list[int] = field(default_factory=list)
    """The line of each mistake."""
    keys: set[int] = field(default_factory=set)
    """The offsets of the keys that the language knows in their place."""
    names: set[int] = field(default_factory=set)
    """Those of the names of fields, tools and the like."""
    explained: set[int] = field(default_factory=set)
    """Those of unknown keys that have advice of their own."""

    def take_stock(self) -> None:
        self.faults = [found.span.line for found in self.report.diagnostics if found.severity == "error"]
        types = TYPE_WORDS | {"null"} | {name.text for name, _ in (self.spec and self.spec.types) or ()}
        has_imports = bool(self.spec and self.spec.imports)
        for part in _parts(self.spec):
            if isinstance(part, Entries):
                self.names |= {name.span.start for name, entry in part if entry}
                continue
            self.keys |= {key.span.start for key in part.written_keys}
            self.explained |= {key.span.start for key in part.explained_keys}
            # A key that is indented among fields is read as one, but its value is no type.
            if isinstance(part, FieldSpec) and part.type and not _may_be_type(part.type, types, has_imports):
                self.faults.append(part.type.span.line)


def _may_be_type(written: Scalar | Sequence, types: frozenset[str], has_imports: bool) -> bool:
    if isinstance(written, Sequence):
        return any(isinstance(item, Scalar) for item in written.items)
    return any(word in types or (has_imports and word.isidentifier()) for word in re.split(r"[\s()]+", written.text))


def _parts(value: object) -> Iterator[Section | Entries[Section]]:
    if isinstance(value, Section | Entries):
        yield value
        for _, inner in value:
            yield from _parts(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _parts(inner)


def load_spec(kind: type[S], file: SourceFile, report: Report, name: str = "") -> S | None:
    """The spec as it was meant. Each line that had to move for that is an error. Messages call the file `name`."""
    if isinstance(file, FileAtCursor) and (root := file.root()):
        return read_section(_kind_of(root, kind), root, report, name)
    draft = _read(kind, file, name, {})
    if draft.faults:
        draft = _Search(kind, file, name).mended(draft)
    report.include(draft.report)
    return draft.spec


def _read(kind: type[S], file: SourceFile, name: str, shifts: dict[int, int]) -> _Draft[S]:
    draft: _Draft[S] = _Draft()
    draft.root = parse_yaml(file, draft.report, shifts)
    draft.spec = read_section(_kind_of(draft.root, kind), draft.root, draft.report, name) if draft.root else None
    draft.take_stock()
    return draft


def _kind_of(root: Node, kind: type[S]) -> type[S]:
    return cast("type[S]", WorkflowSpec) if kind is AgentSpec and is_workflow(root) else kind


class _Search(Generic[S]):
    def __init__(self, kind: type[S], file: SourceFile, name: str) -> None:
        self._kind, self._file, self._name = kind, file, name
        self._layout = Layout(file)
        self._shifts: dict[int, int] = {}
        self._allowance = _ALLOWANCE + len(file.text)

    def mended(self, written: _Draft[S]) -> _Draft[S]:
        draft, reindents = written, Report()
        while len(self._shifts) < _MOST_REINDENTS and (found := self._best(draft)):
            move, draft = found
            line = self._layout.lines[move.at]
            self._shifts[line.span.line] = move.by
            self._layout.apply(move)
            reindents.error(codes.INDENTATION, line.span, *self._wording(move, draft))
        if not draft.root and any(found.code == codes.INDENTATION for found in draft.report.diagnostics):
            return written  # Many lines are out of place, so the moves are only guesses.
        draft.report.include(reindents)
        return draft

    def _best(self, draft: _Draft[S]) -> tuple[Reindent, _Draft[S]] | None:
        if any(found.code in (codes.TOO_LARGE, codes.TAB) for found in draft.report.diagnostics):
            return None
        tried: set[Reindent] = set()
        for fault in sorted(set(draft.faults))[:_MOST_FAULTS_TRIED] if draft.root else draft.faults[-1:]:
            moves = [move for move in self._layout.moves_near(fault) if move not in tried]
            tried.update(moves)
            if options := list(self._options(draft, fault, moves)):
                return min(options, key=lambda option: self._rank(*option))
        return None

    def _options(self, draft: _Draft[S], fault: int, moves: list[Reindent]) -> Iterator[tuple[Reindent, _Draft[S]]]:
        size = len(self._file.text)
        for move in moves:
            line = self._layout.lines[move.at]
            if self._allowance < size:
                return
            if line.span.line in self._shifts:
                continue
            shifts = self._shifts | {line.span.line: move.by}
            self._allowance -= size // _LIBYAML_SPEEDUP
            stop = _first_misfit(shifted(self._file, shifts))
            if stop is not None and (draft.root or stop <= fault):
                continue
            self._allowance -= size
            moved = _read(self._kind, self._file, self._name, shifts)
            if self._mends(draft, fault, move, moved):
                yield move, moved

    def _mends(self, draft: _Draft[S], fault: int, move: Reindent, moved: _Draft[S]) -> bool:
        line = self._layout.lines[move.at]
        if not moved.root:
            # Another mistake follows. Without a spec to judge the move by, its looks have to do.
            passes = bool(moved.faults) and moved.faults[-1] > max(fault, line.span.line)
            return not draft.root and passes and move.improvement > 0
        text = _text_around(moved.root, line)
        if text and not _may_be_text(line, text):
            return False
        key = line.span.start + line.dashes
        if not draft.root:
            return key in moved.keys or line.span.line not in moved.faults or bool(text)
        mended = len(draft.faults) - len(moved.faults)
        if (
            mended <= 0
            or line.span.line in moved.faults
            or len(moved.keys | moved.names) < len(draft.keys | draft.names)
        ):
            return False
        # The file is valid YAML, so the mistake may well be another: it takes more to blame the indentation.
        if not draft.report.error_count:
            return key in moved.keys and abs(move.by) <= self._layout.step
        if move.improvement > 0 or text:
            return move.improvement > 0 or not line.key.islower()
        if abs(move.by) > self._layout.step:
            return False
        if key in draft.explained:
            return key in moved.keys and (move.by < 0 or mended > 1)
        return key in moved.keys or key in moved.names

    def _rank(self, move: Reindent, moved: _Draft[S]) -> tuple[int, ...]:
        line = self._layout.lines[move.at]
        key = line.span.start + line.dashes
        reach = 0 if moved.root else moved.faults[-1]
        understood = len(moved.keys | moved.names)
        is_forced = move.improvement < 0 and bool(moved.faults)  # As when it lines up with a second wrong line.
        fit = is_forced, not moved.root, -reach, len(moved.faults)
        return *fit, -move.improvement, key not in moved.keys, -understood, abs(move.by)

    def _wording(self, move: Reindent, moved: _Draft[S]) -> tuple[str, str]:
        line = self._layout.lines[move.at]
        message = f"this line is indented {_spaces(abs(move.by))} too {'far' if move.by < 0 else 'little'}"
        parent = next((self._layout.lines[at] for at in self._layout.parents(move.at)), None)
        if parent is None:
            return message, "remove the spaces at its start" if move.by < 0 else f"start it with {_spaces(line.indent)}"
        if moved.root and _text_around(moved.root, line):
            place = "is part of the text"
        elif parent.dashes and line.indent == parent.indent + parent.dashes:
            place = f"lines up with '{parent.key[:60]}'"
        elif line.dashes and not parent.opens:
            place = "lines up with the other dashes"
        else:
            place = f"stands under '{parent.key[:60]}'"
        return message, f"start it with {_spaces(line.indent)}, so that it {place}"


def _spaces(count: int) -> str:
    return "1 space" if count == 1 else f"{count} spaces"


def _first_misfit(file: SourceFile) -> int | None:
    """The line at which the groups stop fitting together. libyaml is quick, so it sorts out most moves."""
    depth = 0
    try:
        for event in quick_events(file.text):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                break
    except yaml.MarkedYAMLError as error:
        # Between brackets it is stricter than YAML 1.2.
        if error.problem_mark and not re.search("flow|plain scalar", error.context or ""):
            mark = error.context_mark if "simple key" in (error.context or "") else None
            return file.span((mark or error.problem_mark).index).line
    except (yaml.YAMLError, UnicodeError):
        pass
    return None


def _text_around(node: Node, line: Line) -> Scalar | None:
    """The text, begun on an earlier line, that this line is part of."""
    if isinstance(node, Scalar):
        return node if node.span.start < line.span.start < node.span.end else None
    return next(filter(None, (_text_around(each, line) for _, each in parts(node))), None)


def _may_be_text(line: Line, text: Scalar) -> bool:
    """Any line can be made to fit by turning it into text, even a key that lacks its colon."""
    word = re.split(r"[\s:=]", line.text)[0]
    if any(word in declared_keys(section) for section in (AgentSpec, ToolSpec, CheckSpec)):
        return False
    return text.style != "plain" or (text.span.file.text.count("\n", text.span.start, text.span.end) > 1)
