"""The latest conversation with each agent, and the news of them that pages wait for."""

import asyncio
import time
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from operator import itemgetter

from agentc_commands.playground.conversation import Conversation, Event
from agentc_commands.playground.refusal import Refusal
from agentc_commands.playground.workers import Workers

_NUMBER = itemgetter("number")
_MOST_KEPT_WORKERS = 4
# A browser opens only a few connections to a server, and its tabs share them.
_SECONDS_TO_WAIT_FOR_NEWS = 1


class Runs:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._by_path: dict[str, Conversation] = {}
        self._evaluated: list[str] = []
        self._latest = time.time_ns() // 1000
        """The number of the last event. It starts above those of an earlier server, which a page may still have."""
        self._changed = asyncio.Event()

    def __getitem__(self, id_: str) -> Conversation:
        for conversation in self._by_path.values():
            if conversation.id == id_:
                return conversation
        raise Refusal("This run is over. Run the agent again.", 404)

    def start(self, id_: str, path: str, arguments: Mapping[str, object]) -> None:
        """In place of the agent's last conversation."""
        if earlier := self._by_path.get(path):
            if earlier.state != "idle":
                raise Refusal("This agent is running already. Stop that run first.", 409)
            earlier.let_go()
        self._by_path[path] = conversation = Conversation(id_, path, self._workers, self._stamp)
        conversation.take_turn(arguments)
        self._make_room()

    def discard(self, id_: str) -> None:
        if (conversation := self[id_]).state != "idle":
            raise Refusal("This agent is running. Stop it first.", 409)
        conversation.let_go()
        del self._by_path[conversation.path]
        self._stamp({})

    @contextmanager
    def evaluating(self, path: str) -> Iterator[None]:
        self._evaluated.append(path)
        try:
            yield
        finally:
            self._evaluated.remove(path)

    def check_idle(self, path: str) -> None:
        """A run must not go on under a name that the page no longer lists."""
        if path in self._by_path and self._by_path[path].state != "idle":
            raise Refusal(f"A run of {path} has not ended. Finish it or stop it first.", 409)
        if path in self._evaluated:
            raise Refusal(f"An eval of {path} is running. Wait for it or stop it first.", 409)

    def forget(self, path: str) -> None:
        """A new agent does not inherit the finished conversation of an earlier one of its name."""
        if (earlier := self._by_path.get(path)) and earlier.state == "idle":
            self.discard(earlier.id)

    def rename(self, old: str, new: str) -> None:
        """Both must be idle."""
        conversation = self._by_path.pop(old, None)
        self.forget(new)
        if conversation:
            self._by_path[new], conversation.path = conversation, new
            if conversation.worker:
                conversation.expire("The agent was renamed.")
            self._stamp({})

    async def news(self, after: int) -> dict[str, object]:
        """Every conversation, with its events after that number. If there are none, it waits a moment for some."""
        if after == self._latest:
            self._changed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), _SECONDS_TO_WAIT_FOR_NEWS)
        runs = [
            {"id": each.id, "path": path, "events": each.events[bisect_right(each.events, after, key=_NUMBER) :]}
            for path, each in self._by_path.items()
        ]
        return {"latest": self._latest, "now": time.time(), "runs": runs}

    def _stamp(self, event: Event) -> Event:
        self._latest += 1
        self._changed.set()
        return event | {"number": self._latest, "time": time.time()}

    def _make_room(self) -> None:
        """Those that have finished give their worker up before those that wait, and the oldest first."""
        resting = [each for each in self._by_path.values() if each.worker and each.state != "running"]
        resting.sort(key=lambda each: (each.state == "waiting", each.events[-1]["number"]))
        for conversation in resting[:-_MOST_KEPT_WORKERS]:
            conversation.expire(f"The playground keeps the runs of only {_MOST_KEPT_WORKERS} other agents open.")
