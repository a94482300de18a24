"""Files as other editors and systems save them give the same result, or a message that names the cause."""

import json

import pytest

from support.examples import ROOT, copy_example_data

SAME = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "blank lines at the end": lambda text: f"{text}\n\n".encode(),
}
FILES = {
    "specs/a.yaml": (
        "model: ollama:qwen3\ndeps: {name: string}\noutput_schema: _verdict.json\n"
        "system_prompt: |\n  You run a café.\n  Be brief.\ninstructions: {file: _tone.md}\n"
    ),
    "specs/_tone.md": "Greet {{ deps.name }}.\n{% if deps.name %}\nOffer a crêpe.\n{% endif %}\nSay goodbye.\n",
    "specs/_verdict.json": '{\n  "type": "object",\n  "properties": {"café": {"type": "integer"}}\n}\n',
    "deps.json": '{\n  "name": "Zoë"\n}\n',
}


def render(scratch, files):
    for path, content in files.items():
        scratch.write(path, content)
    return scratch.agentc("render", "a", "Hi", "--deps", "deps.json", "--json")


@pytest.mark.parametrize("variant", SAME)
def test_the_examples_compile_to_the_same_code(scratch, variant):
    copy_example_data(scratch.root)

    def generated(save):
        for spec in ROOT.glob("specs/*.yaml"):
            scratch.write(f"specs/{spec.name}", save(spec.read_text("utf-8")))
        assert scratch.build() == []
        return {path: path.read_bytes() for path in scratch.root.glob("generated/*/*.py")}

    assert generated(SAME[variant]) == generated(str.encode) != {}


@pytest.mark.parametrize("variant", SAME)
def test_every_kind_of_file_gives_the_same_request(scratch, variant):
    request = json.loads(render(scratch, {path: SAME[variant](text) for path, text in FILES.items()}).stdout)
    assert request["instructions"] == "Greet Zoë.\nOffer a crêpe.\nSay goodbye."
    assert request["system_prompt"] == "You run a café.\nBe brief."
    assert request["output_schema"]["properties"] == {"café": {"type": "integer"}}


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize("path", FILES)
def test_another_encoding_is_named(scratch, path, encoding):
    result = render(scratch, FILES | {path: FILES[path].encode(encoding)})
    assert result.exit_code != 0
    assert "save it again as UTF-8" in result.stderr
