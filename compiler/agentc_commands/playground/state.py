"""What the server keeps while it is up: its runs, its workers, and a count of changes on disk."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import watchfiles

from agentc_commands.playground.folder import SpecsFolder
from agentc_commands.playground.refusal import Refusal
from agentc_commands.playground.runs import Runs
from agentc_commands.playground.workers import Worker, Workers
from agentc_compiler.build.watching import is_watched
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.project.layout import Project

_SECONDS_TO_PREVIEW = 60


class ServerState:
    def __init__(self, project: Project, model: str | None) -> None:
        self.model = model
        self.revision = 0
        """Rises whenever a file of the project changes."""
        self._root = project.root
        self._generated = project.root / project.generated
        self.workers = Workers(project.root)
        self.runs = Runs(self.workers)
        self._previewer: Worker | None = None
        self._previewing = asyncio.Lock()
        self._closing = asyncio.Event()

    @property
    def project(self) -> Project:
        try:
            return Project.find(self._root)
        except Mistake as mistake:
            raise Refusal(f"{mistake.diagnostic.span.file.path}: {mistake}") from None

    @property
    def folder(self) -> SpecsFolder:
        return SpecsFolder(self.project)

    async def watch(self) -> None:
        def matters(change: watchfiles.Change, path: str) -> bool:
            return is_watched(self._root, change, path) and not Path(path).is_relative_to(self._generated)

        changes = watchfiles.awatch(
            self._root, watch_filter=matters, stop_event=self._closing, ignore_permission_denied=True
        )
        async for batch in changes:
            if self._previewer and any(path.endswith(".py") for _, path in batch):
                self._previewer.stop()
            self.revision += 1

    async def close(self) -> None:
        self._closing.set()
        await self.workers.close()

    async def preview(self, arguments: Mapping[str, object]) -> dict[str, Any]:
        async with self._previewing:
            if not (self._previewer and self._previewer.alive):
                self._previewer = await self.workers.take()
            try:
                async with asyncio.timeout(_SECONDS_TO_PREVIEW):
                    return await self._previewer.answer("preview", {**arguments, "revision": self.revision})
            except TimeoutError:
                raise Refusal(f"The prompt was not ready after {_SECONDS_TO_PREVIEW} seconds.") from None
