"""Keeps the editor's diagnostics up to date: those of the open files, and of the files that use them."""

import asyncio
from collections import defaultdict
from collections.abc import Callable

from lsprotocol import types

from agentc_commands.lsp import messages
from agentc_commands.lsp.positions import Positions
from agentc_commands.lsp.projects import Document, Projects
from agentc_compiler.analysis import Diagnostic

_PAUSE = 0.15
"""Seconds without a key, after which a check starts."""
_DISK_INTERVAL = 1


class Publisher:
    def __init__(
        self, projects: Projects, positions: Positions, send: Callable[[types.PublishDiagnosticsParams], None]
    ) -> None:
        self._projects = projects
        self._positions = positions
        self._send = send
        self._found: dict[str, list[Diagnostic]] = {}
        self._shown: dict[str, list[types.Diagnostic]] = {}
        self._edited: set[str] = set()
        self._check: asyncio.Task[None] | None = None
        self._watch = asyncio.create_task(self._follow_disk())

    def check_soon(self, edited: str | None = None) -> None:
        """In place of a check that is waiting or under way. The edited file gets an answer, even an unchanged one."""
        if edited:
            self._edited.add(edited)
        if self._check:
            self._check.cancel()
        self._check = asyncio.create_task(self._check_all())

    def diagnostics(self, uri: str) -> list[Diagnostic]:
        """Of an open file in a project, as it is now."""
        if self._check and self._check.done():
            return self._found.get(uri, [])
        document = self._projects.documents[uri]
        found = self._projects.analysis(document.root).diagnostics(document.path)
        return [each for each in found if each.span.file.path == document.path]

    async def _check_all(self) -> None:
        await asyncio.sleep(_PAUSE)
        for uri in self._edited & self._projects.documents.keys():
            document = self._projects.documents[uri]
            analysis = self._projects.analysis(document.root)
            if analysis.is_module(document.path):
                own = self.diagnostics(uri)
                if analysis.unchecked():  # It need not wait for the rest of a large project.
                    self._show(uri, own)
        for analysis in self._projects.in_use:
            for path in analysis.unchecked():
                analysis.diagnostics(path)
                await asyncio.sleep(0)  # Requests and further edits get their turn.
        self._found = self._gathered()
        for uri in {*self._found, *self._shown, *self._edited}:
            self._show(uri, self._found.get(uri, []))

    def _gathered(self) -> dict[str, list[Diagnostic]]:
        found: defaultdict[str, dict[Diagnostic, None]] = defaultdict(dict)
        for document in self._projects.documents.values():
            for each in self._projects.analysis(document.root).diagnostics(document.path, importers=True):
                found[self._projects.uri(Document(document.root, each.span.file.path))][each] = None
        return {uri: [*each] for uri, each in found.items()}

    def _show(self, uri: str, found: list[Diagnostic]) -> None:
        shown = [messages.diagnostic(each, self._positions.range(uri, each.span)) for each in found]
        if shown != self._shown.pop(uri, []) or uri in self._edited:
            self._send(types.PublishDiagnosticsParams(uri, shown))
        self._edited.discard(uri)
        if shown:
            self._shown[uri] = shown

    async def _follow_disk(self) -> None:
        """It looks only at the paths that went into an answer, and needs nothing of the editor."""
        while True:
            await asyncio.sleep(_DISK_INTERVAL)
            if self._projects.refresh():
                for uri in self._projects.texts:
                    self._projects.locate(uri)
                self.check_soon()
