"""What the server keeps while it is up: the runs, the worker that previews, and a count of changes on disk."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import watchfiles

from agentc_compiler.build.watching import is_watched
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.load.project import Project
from agentc_compiler.playground.folder import Document, SpecsFolder
from agentc_compiler.playground.refusal import Refusal
from agentc_compiler.playground.workers import Worker, Workers

_MOST_RUNS = 4
_SECONDS_TO_PREVIEW = 60


@dataclass
class Run:
    worker: Worker
    path: str
    spec: Document


class Bench:
    def __init__(self, project: Project, model: str | None) -> None:
        self.model = model
        self.revision = 0
        """Rises whenever a file of the project changes."""
        self._root = project.root
        self._generated = project.root / project.generated
        self._workers = Workers(project.root)
        self._previewer: Worker | None = None
        self._previewing = asyncio.Lock()
        self._runs: dict[str, Run] = {}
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
        await self._workers.close()

    async def preview(self, arguments: Mapping[str, object]) -> dict[str, Any]:
        async with self._previewing:
            if not (self._previewer and self._previewer.alive):
                self._previewer = await self._workers.take()
            try:
                async with asyncio.timeout(_SECONDS_TO_PREVIEW):
                    return await self._previewer.answer("preview", {**arguments, "revision": self.revision})
            except TimeoutError:
                raise Refusal(f"The prompt was not ready after {_SECONDS_TO_PREVIEW} seconds.") from None

    async def new_run(self, id_: str, path: str) -> Run:
        """Each has a new worker, and so the specs and the Python as they are now."""
        if (spec := self.folder.read(path)) is None:
            raise Refusal(f"There is no file {path}.", 404)
        worker = await self._workers.take()
        self.stop(id_)
        self._runs[id_] = run = Run(worker, path, spec)
        for oldest in list(self._runs)[:-_MOST_RUNS]:
            self.stop(oldest)
        return run

    def run(self, id_: str) -> Run:
        if id_ not in self._runs:
            raise Refusal("This run is over. Run the agent again.", 404)
        return self._runs[id_]

    def stop(self, id_: str) -> None:
        if run := self._runs.pop(id_, None):
            run.worker.stop()

    async def save_test(self, id_: str, name: str) -> str:
        """Writes the recording and the spec, or neither. Gives the recording's path."""
        run, folder = self.run(id_), self.folder
        if folder.read(run.path) != run.spec:
            raise Refusal(f"{run.path} has changed since this run began. Run the agent again.", 409)
        test = await run.worker.answer("test", {"name": name, "spec_text": run.spec.text})
        if test["kind"] == "error":
            raise Refusal(test["message"])
        recording: str = test["recording_path"]
        if folder.locate(recording).exists():
            raise Refusal(f"{recording} already exists. Remove it, or choose another name.", 409)
        folder.write(recording, test["recording_text"], None)
        try:
            folder.write(run.path, test["spec_text"], run.spec.version)
        except Refusal:
            folder.locate(recording).unlink()
            raise
        self.revision += 1
        return recording
