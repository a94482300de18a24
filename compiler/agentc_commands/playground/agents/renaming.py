"""Renames an agent's file, its `name`, what refers to it, and its folder of recordings."""

import json
import re
from collections import defaultdict
from contextlib import ExitStack
from pathlib import PurePosixPath

from agentc_commands.playground.agents.names import check_free, check_name, module_for, spec_at
from agentc_commands.playground.agents.rehearsal import new_errors, unsure
from agentc_commands.playground.folder import Document, SpecsFolder
from agentc_commands.playground.refusal import Refusal
from agentc_commands.testing.recording import recordings_folder
from agentc_compiler.analysis import Analysis, Reference, Span
from agentc_compiler.check.handoffs.tools import tool_name
from agentc_compiler.project.layout import Project
from agentc_compiler.spec.workflow import WorkflowSpec
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.syntax.yaml import plain_value

_QUOTES = "\"'\\"  # Within a quoted text, a quote is escaped.


class Renaming:
    """Works out the change from the files on disk. `apply` makes it. Both raise `Refusal`."""

    def __init__(self, project: Project, analysis: Analysis, path: str, name: str) -> None:
        check_name(name)
        if not (spec := spec_at(project, path)):
            raise Refusal(f"{path} cannot be read. Fix its errors first.")
        self._project, self._folder, self._old_path = project, SpecsFolder(project), path
        self.path = str(PurePosixPath(path).with_stem(name))
        if self.path == path:
            raise Refusal("Its file has this name already.")
        check_free(project, self.path, module_for(name), apart_from=path)
        self._recordings = [recordings_folder(project, module) for module in (spec.names[1], module_for(name))]

        defined = spec.name.span if spec.name else spec.span().file.span()
        uses = analysis.uses(Reference("agent", spec.names[1], defined, defined))
        self._refuse_capture(uses, name)
        self._edits: dict[str, tuple[Document, str]] = {}
        self._respell([*uses, defined] if spec.name else uses, name)
        self.breaks = self._rename_transfers(uses, name)
        """In sentences."""

        texts = {self._moved(each): text for each, (_, text) in self._edits.items()}
        texts.setdefault(self.path, spec.span().file.text)
        errors = new_errors(analysis, path, self.path, texts)
        self.breaks += [f"{each.span.file.path}, line {each.span.line}: {each.message}." for each in errors]
        for each in unsure(analysis, project, path, {self.path, *(each.span.file.path for each in errors)}):
            self.breaks.append(f"{each} has errors, and may still use the old name.")

    @property
    def changed(self) -> list[str]:
        """The other files that it edits."""
        return sorted(self._edits.keys() - {self._old_path})

    def apply(self) -> None:
        """All of it, or nothing."""
        folder, (old, new) = self._folder, self._recordings
        with ExitStack() as undo:
            for path, (before, text) in self._edits.items():
                undo.callback(folder.write, path, before.text, folder.write(path, text, before.version))
            if old != new and (self._project.root / old).exists():
                folder.move(old, new)
                undo.callback(folder.move, new, old)
            folder.move(self._old_path, self.path)
            undo.pop_all()

    def _moved(self, path: str) -> str:
        return self.path if path == self._old_path else path

    def _respell(self, spans: list[Span], name: str) -> None:
        by_file = defaultdict[str, list[Span]](list)
        for span in spans:
            by_file[span.file.path].append(span)
        for path, within in by_file.items():
            if (document := self._folder.read(path)) is None or document.text != within[0].file.text:
                raise Refusal(f"{path} was changed just now. Try again.", 409)
            text = document.text
            for span in sorted(within, key=lambda span: -span.start):
                text = text[: span.start] + _spelled(name, like=text[span.start : span.end]) + text[span.end :]
            self._edits[path] = document, text

    def _rename_transfers(self, uses: list[Span], name: str) -> list[str]:
        """A handoff's tool is named after the agent. Tests and prompts can follow, but not what a model was asked."""
        written = {span.file.text[span.start : span.end].strip(_QUOTES) for span in uses} - {name}
        if not written:
            return []
        tools = "|".join(re.escape(_transfer(each, uses[0])) for each in written)
        pattern, outdated = re.compile(rf"\b(?:{tools})(?![\w-])"), []
        for path in self._folder.paths():
            try:
                document = self._folder.read(path)
            except Refusal:
                continue
            if not (document and pattern.search(document.text)):
                continue
            if path.startswith(recordings_folder(self._project, "")):
                outdated.append(f"{path} has the handoff's old name. Make it again with 'agentc test --record'.")
            else:
                before, text = self._edits.get(path, (document, document.text))
                self._edits[path] = before, pattern.sub(_transfer(name, uses[0]), text)
        return outdated

    def _refuse_capture(self, uses: list[Span], name: str) -> None:
        """A workflow's own agent of the new name would take the calls, and no error would say so."""
        for path in {span.file.path for span in uses}:
            spec = spec_at(self._project, path) if self._project.is_agent(path) else None
            own = spec.agents if isinstance(spec, WorkflowSpec) else None
            if any(module_for(key.text) == module_for(name) for key, _ in own or ()):
                raise Refusal(f"{path} uses this agent, and has one of its own called '{name}'.", 409)


def _spelled(name: str, *, like: str) -> str:
    if quote := like[: len(like) - len(like.lstrip(_QUOTES))]:
        return f"{quote}{name}{quote}"
    return name if plain_value(name) == name else json.dumps(name)


def _transfer(agent: str, anywhere: Span) -> str:
    return tool_name(Scalar(agent, agent, anywhere))
