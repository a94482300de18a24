import pytest

from agentc_runtime._http.events import EventReader
from support.model_server import split_anywhere

BARE = '{\n  "error": {\n    "message": "data: no"\n  }\n}'
STREAM = (
    f"\ufeffdata: é🙂\u2028\n\n: comment\n\nid: 7\nevent: two\ndata:a\n: more\ndata:  b\n\ndata:\n\n{BARE}\n\ndata: end"
)
EVENTS = [(b"", "é🙂\u2028".encode()), (b"two", b"a\n b"), (b"", BARE.encode()), (b"", b"end")]


def read(chunks):
    reader = EventReader()
    return [*(event for chunk in chunks for event in reader.feed(chunk)), *reader.close()]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_any_split_gives_the_same_events(newline):
    content = STREAM.replace("\n", newline).encode()
    for position in range(len(content) + 1):
        assert read([content[:position], b"", content[position:]]) == EVENTS
    for seed in range(50):
        assert read(split_anywhere(content, seed)) == EVENTS


def test_an_event_is_passed_on_as_soon_as_it_ends():
    assert list(EventReader().feed(b"data: 1\r\r")) == [(b"", b"1")]


def test_a_long_line_in_small_pieces():
    assert read([b"data: ", *[b"x" * 100] * 100_000, b"\n\n"]) == [(b"", b"x" * 10_000_000)]
