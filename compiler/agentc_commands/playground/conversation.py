"""One conversation with an agent. It goes on whether or not a page is watching."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, Literal

from agentc_commands.playground.refusal import Refusal
from agentc_commands.playground.workers import Worker, Workers

Event = dict[str, Any]


class Conversation:
    """Each turn has a new worker, and so the specs and the Python as they are now.

    `stamp` gives an event its number and time, and wakes the pages that wait for one.
    """

    def __init__(self, id_: str, path: str, workers: Workers, stamp: Callable[[Event], Event]) -> None:
        self.id, self.path = id_, path
        self.events: list[Event] = []
        """All that a page needs to show it."""
        self.state: Literal["running", "waiting", "idle"] = "idle"
        self.worker: Worker | None = None
        """Kept while the turn can be resumed or saved."""
        self._workers, self._stamp = workers, stamp
        self._turns = 0
        self._history: str | None = None
        self._pause: Event = {}
        self._answers: dict[str, Mapping[str, str]] = {}
        self._is_stopping = False
        self._tasks: set[asyncio.Task[None]] = set()

    def take_turn(self, arguments: Mapping[str, object]) -> None:
        if self.state != "idle":
            raise Refusal("The agent has not finished its turn.", 409)
        if self.events and not self._history:
            raise Refusal("This conversation cannot go on. Press Run to start a new one.", 409)
        self.let_go()
        self.state, self._is_stopping = "running", False
        self.log({"kind": "turn"})
        self._spawn(self._start({**arguments, "conversation": self.id, "history": self._history}))

    def answer(self, pause: int, answers: Mapping[str, Mapping[str, str]]) -> None:
        """`pause` is the number of its event. A call is decided once, and the run goes on when all are."""
        if self.state != "waiting" or pause != self._pause["number"]:
            raise Refusal("The run no longer waits for this.", 409)
        pending = {call["id"] for call in self._pause["pending"]}
        if not answers.keys() <= pending - self._answers.keys():
            raise Refusal("This call has been decided already.", 409)
        self._answers |= answers
        for id_, answer in answers.items():
            self.log({"kind": "decided", "id": id_, "choice": answer["choice"]})
        if self._answers.keys() == pending:
            assert self.worker
            self.state = "running"
            self.log({"kind": "resumed"})
            self._spawn(self._follow(self.worker, "resume", {"answers": self._answers}))

    def stop(self) -> None:
        """A turn that runs is said to have stopped only when its process has."""
        if self.state == "idle":
            return
        if self.state == "running" and not self._is_stopping:
            self._is_stopping = True
            self.log({"kind": "stopping"})
        elif self.state == "waiting":
            self._end({"kind": "stopped"})
        self.let_go()

    def expire(self, reason: str) -> None:
        """Ends the worker of a turn that is not running."""
        self.let_go()
        self._end({"kind": "expired", "message": reason})

    async def as_test(self, name: str, spec_text: str) -> Event:
        if self._turns > 1:
            raise Refusal("A test is one turn, so a conversation of several cannot be saved as one.", 409)
        if self.state != "idle" or not self.worker:
            raise Refusal("Only a run that has just finished can be saved. Run the agent again.", 409)
        test = await self.worker.answer("test", {"name": name, "spec_text": spec_text})
        if test["kind"] == "error":
            raise Refusal(test["message"])
        return test

    def let_go(self) -> None:
        worker, self.worker = self.worker, None
        if worker:
            worker.stop()

    def log(self, event: Event) -> None:
        self.events.append(self._stamp(event))

    async def _start(self, arguments: Mapping[str, object]) -> None:
        worker = await self._workers.take()
        if self._is_stopping:
            worker.stop()
        self.worker = worker
        await self._follow(worker, "start", arguments)
        await worker.ended()
        if self.worker is worker and self.state != "running":
            self.expire("Its process has ended.")

    async def _follow(self, worker: Worker, action: str, arguments: Mapping[str, object]) -> None:
        ending: Event = {}
        async for event in worker.ask(action, arguments):
            if event["kind"] == "history":
                self._history = event["json"]
            elif event["kind"] in ("paused", "result", "error"):
                ending = event
            else:
                self._turns += event["kind"] == "begun"
                self.log(event)
        if ending["kind"] == "paused" and not self._is_stopping:
            self.log(ending)
            self.state, self._pause, self._answers = "waiting", self.events[-1], {}
        elif ending["kind"] == "result":
            if self._turns > 1:
                self.let_go()
            self._end(ending | {"can_be_saved": bool(self.worker)})
        else:
            self.let_go()
            self._end({"kind": "stopped"} if self._is_stopping else ending)

    def _end(self, event: Event) -> None:
        self.state = "idle"
        self.log(event | {"can_go_on": bool(self._history)})

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.remove)
