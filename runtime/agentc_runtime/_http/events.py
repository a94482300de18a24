"""Server-sent events: from bytes, split anywhere, to the documents that they carry."""

from abc import ABC, abstractmethod
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from agentc_runtime._http.documents import JsonObject, as_objects, parse
from agentc_runtime._http.failures import Failure, is_error, reported_failure


class Event(NamedTuple):
    name: bytes
    data: bytes


class Reader(Protocol):
    """Splits the bytes of a stream into events."""

    def feed(self, chunk: bytes) -> Iterator[Event]: ...

    def close(self) -> Iterator[Event]: ...


class Assembler(ABC):
    """Tells a sink of one streamed reply, and builds the document that an unstreamed request would have got."""

    ended: bool = False
    """Set this at the protocol's last event, if it has one. Nothing that follows is read, or can fail the reply."""

    @abstractmethod
    def add(self, event: JsonObject) -> None:
        """Take the next event. Those that are errors, or not JSON, have been raised as a `Failure` instead."""

    @abstractmethod
    def document(self) -> JsonObject:
        """The whole reply, once the stream is over. Raise `incomplete_stream()` if it stopped before its proper end."""

    def reader(self) -> Reader:
        return EventReader()

    def done(self) -> None:
        """The host sent `[DONE]`."""
        self.ended = True


class EventReader:
    """Splits a stream into events, in time linear in its length."""

    def __init__(self) -> None:
        self._line_start: list[bytes] = []
        self._after_cr = False
        self._name = b""
        self._data: list[bytes] = []
        self._is_bare = False

    def feed(self, chunk: bytes) -> Iterator[Event]:
        if not chunk:
            return
        ends_crlf = self._after_cr and chunk.startswith(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        for piece in (chunk[1:] if ends_crlf else chunk).splitlines(keepends=True):
            self._line_start.append(piece)
            if piece.endswith((b"\n", b"\r")):
                yield from self._end_line()

    def close(self) -> Iterator[Event]:
        """Some hosts leave out the last blank line. An event that was really cut shows as broken JSON."""
        yield from self._end_line()
        yield from self._end_event()

    def _end_line(self) -> Iterator[Event]:
        line = b"".join(self._line_start).rstrip(b"\r\n").removeprefix(BOM_UTF8)
        self._line_start.clear()
        field, _, value = line.partition(b":")
        if not line:
            yield from self._end_event()
        elif self._is_bare and field not in (b"data", b"event"):
            self._data.append(line)
        elif self._is_bare:
            yield from self._end_event()
            self._line_start.append(line)
            yield from self._end_line()
        elif field == b"data":
            self._data.append(value.removeprefix(b" "))
        elif field == b"event":
            self._name = value.strip()
        elif field.lower() == b"error" and value.strip() not in (b"", b"null"):
            # llama.cpp has a field of its own for a failure, and then ends the stream as if all were well.
            yield from self._end_event()
            self._name, self._data, self._is_bare = b"error", [value], True
        elif line.startswith((b"{", b"[")):
            # Gemini writes an error into the stream as plain JSON, on many lines.
            yield from self._end_event()
            self._is_bare = True
            self._data.append(line)

    def _end_event(self) -> Iterator[Event]:
        event = Event(self._name, b"\n".join(self._data).strip())
        self._name, self._data, self._is_bare = b"", [], False
        if event.data or event.name == b"error":
            yield event


def feed_events(events: Iterator[Event], assembler: Assembler) -> None:
    for event in events:
        if assembler.ended:
            return
        if event.data == b"[DONE]" and event.name != b"error":
            assembler.done()
        elif event.name != b"ping":
            assembler.add(_document(event))


def _document(event: Event) -> JsonObject:
    parsed = parse(event.data)
    document = next(iter(as_objects(parsed)), parsed)
    if not isinstance(document, dict):
        text = event.data.decode(errors="replace")
        if event.name == b"error":
            raise reported_failure({"message": text})
        raise Failure("sent an event that is not a JSON object", text, transient=True)
    if is_error(document) or event.name == b"error":
        raise reported_failure(document)
    return document
