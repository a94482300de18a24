import base64
import json

import pytest

from agentc_runtime import File, FilePart, dump_messages, load_messages
from agentc_runtime.testing import ScriptedModel
from support.model_server import ModelServer, chat_reply

PNG = b"\x89PNG\r\n\x1a\n pixels"
PDF = b"%PDF-1.7 pages"
SPEC = """
input:
  cover: optional file
  pages: {type: list of file, default: []}
prompt: "{% if input.cover %}With a cover. {% endif %}{{ input.pages | length }} pages."
"""


def test_files_follow_the_prompt_and_survive_a_stored_history(scratch):
    module = scratch.agent(SPEC)
    assert scratch.build(typecheck=True) == []
    cover = File.from_path(scratch.write("cover.jpg", PNG))
    request = module.Input(cover=cover, pages=[File.from_url("https://example.com/a%20b.PDF?v=1")])
    result = module.agent.run_sync(request, attachments=[File.from_bytes(PDF)], model=ScriptedModel(["Seen."]))
    prompt, *files = result.messages[0].parts
    assert prompt.content == "With a cover. 1 pages."
    assert files == [
        FilePart(media_type="image/png", data=base64.b64encode(PNG).decode(), name="cover.jpg"),
        FilePart(media_type="application/pdf", url="https://example.com/a%20b.PDF?v=1", name="a b.PDF"),
        FilePart(media_type="application/pdf", data=base64.b64encode(PDF).decode()),
    ]
    assert load_messages(dump_messages(result.messages)) == result.messages
    assert module.Input.model_validate_json(request.model_dump_json()) == request


def test_json_cannot_name_a_path(scratch):
    module = scratch.agent(SPEC)
    path = scratch.write("private.png", PNG)
    for location in [str(path), path.as_uri()]:
        with pytest.raises(ValueError, match="starts with https://"):
            module.Input.model_validate_json(json.dumps({"cover": location}))


@pytest.mark.parametrize(
    ("make", "says"),
    [
        (lambda: File.from_bytes(b"plain text", "notes.png"), "notes.png is not a PNG"),
        (lambda: File.from_bytes(PDF + bytes(20 * 2**20)), "larger than 20 MiB"),
        (lambda: File.from_path("absent.png"), "cannot be read"),
        (lambda: File.from_url("https://example.com/picture"), "media_type"),
        (lambda: File.from_url("data:image/png;base64,???"), "base64"),
    ],
)
def test_what_is_not_an_image_or_a_pdf_is_refused(make, says):
    with pytest.raises(ValueError, match=says):
        make()


def test_a_template_cannot_print_a_file(scratch):
    scratch.spec("a", 'input: {scan: file}\nprompt: "{{ input.scan }}"\ninstructions: "{{ input }}"')
    assert [(found["code"], found["line"]) for found in scratch.build()] == [("wrong-operand", 2), ("wrong-operand", 3)]


@pytest.mark.parametrize(
    ("spec", "arguments", "prompt"),
    [
        (SPEC, ["--attach", "a.png", "--attach", "b.png"], "With a cover. 1 pages."),
        (SPEC, ["--input", '{"cover": null}', "--attach", "a.png", "--attach", "b.png"], "2 pages."),
        (SPEC, ["--input", '{"pages": ["a.png", "b.png"]}'], "2 pages."),
        ("", ["Look.", "--attach", "a.png", "--attach", "b.png"], "Look."),
    ],
)
def test_attach(scratch, monkeypatch, spec, arguments, prompt):
    scratch.spec("a", spec)
    scratch.write("a.png", PNG)
    scratch.write("b.png", PNG)
    with ModelServer(chat_reply("Seen.")) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        assert scratch.agentc("run", "a", *arguments).stdout == "Seen.\n"
    text, *images = server.requests[0].json["messages"][0]["content"]
    assert (text["text"], [image["type"] for image in images]) == (prompt, ["image_url"] * 2)
