"""Stored formats are dumped from dataclasses, so renaming a field would leave users' data unreadable.

A stored_keys.json lists the keys and tags that a release could write, and is never made again. A format may gain keys
that have a default. The adapters are private, but no sample of data would show every key.
"""

import json
from pathlib import Path

import pytest

from agentc_commands.testing import recording
from agentc_runtime._agent import pause
from agentc_runtime._host import replay
from agentc_runtime._host.runs import records
from agentc_runtime._messages import history
from agentc_runtime._workflow import progress

HERE = Path(__file__).parent
ADAPTERS = {
    "history": history._stored,
    "pause": pause._stored,
    "run": records._adapter,
    "step": replay._adapter,
    "failure": progress._adapter,
    "recording": recording._adapter,
}


def objects(schema):
    """Each as its keys, with `?` after one that may be absent, and `key=value` for each fixed value."""
    found = []
    for each in [schema, *schema["$defs"].values()]:
        words = []
        for key, value in each.get("properties", {}).items():
            words.append(key if key in each.get("required", ()) else f"{key}?")
            for option in value.get("anyOf", [value]):
                words += [
                    f"{key}={tag}" for tag in ([option["const"]] if "const" in option else option.get("enum", ()))
                ]
        found.append(words)
    return found


def reads(now, released):
    required = {word for word in now if not word.endswith("?") and "=" not in word}
    return required <= set(released) and all(word in now or f"{word}?" in now for word in released)


@pytest.mark.parametrize("file", ["stored_keys.json", "v0.2/stored_keys.json"])
def test_the_formats_keep_the_keys_of_a_release(file):
    for name, released in json.loads((HERE / file).read_text("utf-8")).items():
        current = objects(ADAPTERS[name]().json_schema())
        assert [line for line in released if not any(reads(now, line.split()) for now in current)] == [], name
