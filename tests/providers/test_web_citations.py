"""The citations of each provider's own search, in the shapes that the vendors' SDKs declare."""

import json

import pytest
from anthropic.types import CitationsWebSearchResultLocation
from google.genai.types import GroundingMetadata
from openai.types.chat.chat_completion_message import Annotation
from openai.types.responses.response_output_text import AnnotationURLCitation

from agentc_runtime import ModelResponse, TextPart, WebCitation, dump_messages, load_messages
from support.anthropic_wire import answering, message, text
from support.asking import Listener, ask, ask_streamed
from support.model_server import Reply, Stream, chat_reply, events

URL, ANSWER, WORDS = "https://example.com/", "Flut? Früh um sechs.", "Früh um sechs."
PAGE = {"url": URL, "title": "Tides"}
PLACE = PAGE | {"start_index": 6, "end_index": 20}
LOCATION = PAGE | {"type": "web_search_result_location", "cited_text": "6:00", "encrypted_index": "MQ"}
CHUNKS = [{"web": {"uri": "https://unused.example/"}}, {"web": {"uri": URL, "title": "Tides"}}]
SUPPORTS = [{"segment": {"startIndex": 6, "endIndex": 21, "text": WORDS}, "groundingChunkIndices": [1]}]


def chat(**more):
    note = {"type": "url_citation", "url_citation": PLACE | more}
    Annotation.model_validate(note)

    def reply(request):
        if not request.json.get("stream"):
            return chat_reply(ANSWER, message={"annotations": [note]})
        choices = [{"delta": {"content": ANSWER}}, {"delta": {"annotations": [note]}, "finish_reason": "stop"}]
        return Stream(events(*({"choices": [choice]} for choice in choices), "[DONE]"))

    return reply


def responses(request):
    note = AnnotationURLCitation(type="url_citation", **PLACE).model_dump()
    item = {"type": "message", "content": [{"type": "output_text", "text": ANSWER, "annotations": [note]}]}
    whole = {"status": "completed", "output": [item]}
    last = {"type": "response.completed", "response": whole}
    return Stream(events(last, named=True)) if request.json.get("stream") else Reply(whole)


def gemini(request):
    def reply(parts, chunks, supports, **more):
        grounding = {"groundingChunks": chunks, "groundingSupports": supports}
        GroundingMetadata.model_validate(grounding)
        return {"candidates": [{"content": {"parts": parts}, "groundingMetadata": grounding, **more}]}

    if "streamGenerateContent" not in request.path:
        return Reply(reply([{"text": ANSWER}], CHUNKS, SUPPORTS, finishReason="STOP"))
    return Stream(
        events(reply([{"text": ANSWER}], CHUNKS[:1], []), reply([], CHUNKS[1:], SUPPORTS, finishReason="STOP"))
    )


CITED = CitationsWebSearchResultLocation(**LOCATION).model_dump()
REPLIES = {
    "anthropic:claude-sonnet-4-6": (answering(message(text("Flut? "), text(WORDS, citations=[CITED]))), "6:00"),
    "openai:gpt-5.6-terra": (responses, ""),
    "openai-chat:m": (chat(), ""),
    "openai-chat:with-quotes": (chat(content="6:00"), "6:00"),
    "google:gemini-3.8-flash": (gemini, ""),
}


@pytest.mark.parametrize("model", REPLIES)
def test_a_citation_has_one_form_whether_streamed_or_stored(server, model):
    reply, quote = REPLIES[model]
    server.script(reply, reply)
    for response in (ask(model), ask_streamed(Listener(), model)):
        assert response.text == ANSWER
        assert response.parts[-1].citations == (WebCitation(URL, title="Tides", text=WORDS, quote=quote),)
        assert load_messages(dump_messages([response])) == [response]


def test_a_text_without_any_is_stored_without_the_key():
    assert "citations" not in dump_messages([ModelResponse([TextPart("Hello.")])])


def test_the_command_line_shows_them(server, scratch):
    scratch.write("specs/tides.yaml", "model: openai-chat:m\ninstructions: Answer.")
    server.script(chat(), chat())
    shown = scratch.agentc("run", "tides", "When?")
    assert shown.stdout == f"{ANSWER}\n" and shown.stderr.endswith(f"Sources:\n- Tides {URL}\n")
    record = json.loads(scratch.agentc("run", "tides", "When?", "--json").stdout)
    assert record["citations"] == [PAGE | {"text": WORDS, "quote": ""}]
