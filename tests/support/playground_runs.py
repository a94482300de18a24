"""Runs in the playground, driven as its page drives them."""

import time
from uuid import uuid4

ENDINGS = ("paused", "result", "error", "stopped", "expired")


class PlaygroundRun:
    """Each step waits for the run's next pause or end, and gives the events up to it."""

    def __init__(self, client, path="specs/example.yaml"):
        self.client, self.path, self.id = client, path, uuid4().hex
        self.address = f"/runs/{self.id}"
        self.events = []
        self._read = 0

    def start(self, until=ENDINGS, **arguments):
        self.client.put(self.address, json={"path": self.path, **arguments}).raise_for_status()
        return self.wait(until)

    def reply(self, **arguments):
        self.post("turns", path=self.path, **arguments).raise_for_status()
        return self.wait()

    def answer(self, answers, until=ENDINGS):
        self.post("answers", pause=self.pause["number"], answers=answers).raise_for_status()
        return self.wait(until)

    def post(self, action, **body):
        return self.client.post(f"{self.address}/{action}", json=body)

    @property
    def pause(self):
        return next(event for event in reversed(self.events) if event["kind"] == "paused")

    def wait(self, kinds=ENDINGS):
        start, deadline = self._read, time.monotonic() + 180
        while time.monotonic() < deadline:
            for event in self.events[self._read :]:
                self._read += 1
                if event["kind"] in kinds:
                    return self.events[start : self._read]
            after = self.events[-1]["number"] if self.events else 0
            runs = self.client.post("/news", json={"after": after}).json()["runs"]
            self.events += next(run["events"] for run in runs if run["id"] == self.id)
        raise TimeoutError(self.events)
