"""Follows the tutorial's pages in turn. The model is a script on loopback, which misses sarcasm until it is told."""

import json

from support.model_server import ModelServer, chat_reply
from support.reader import Reader


def model(request):
    instructions, prompt, *later = (message["content"] for message in request.json["messages"])
    assert "a bike shop" in instructions
    if "Apologise" in instructions:
        return chat_reply("We are sorry that the bell was missing. Please come by, and we will fit one.")
    if "bell" in prompt:
        return chat_reply(json.dumps({"mood": "mixed", "stars": 3, "complaints": ["The bell was missing."]}))
    if "Never again" in prompt or ("tyre" in prompt and "sarcasm" in instructions):
        is_corrected = "Say what the customer is unhappy about." in str(later)
        complaints = ["The repair was slow."] if is_corrected else []
        return chat_reply(json.dumps({"mood": "unhappy", "stars": 1, "complaints": complaints}))
    return chat_reply(json.dumps({"mood": "happy", "stars": 5, "complaints": []}))


def test_the_tutorial_can_be_followed(tmp_path):
    with (
        ModelServer(default=model) as server,
        Reader("docs/tutorial/first-agent.md", tmp_path, OLLAMA_HOST=server.url) as reader,
    ):
        reader.follow()
        assert len(server.requests) == 3, "render sends nothing, and the answer that breaks the rule is sent back"
        reader.open("docs/tutorial/first-workflow.md")
        reader.follow()
    assert "Three weeks for a flat tyre." in (reader.folder / "report.html").read_text("utf-8")
