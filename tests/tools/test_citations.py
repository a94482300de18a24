"""The type `citation`."""

import json

import pytest

from agentc_runtime import RetryPromptPart
from agentc_runtime.testing import ScriptedModel
from support.agents import call
from support.documents import pdf, word

FIND = "tools:\n  find: {description: Search., search: {files: _docs}}\n"
DOCUMENTS = {
    "leave.md": "# Leave\n\nYou have **25 days** of [unpaid leave](https://hr.example).\n\n> It’s “yours”\n> to use.\n",
    "safety.pdf": pdf(["The \xaere exit of the ware-", "house is self-", "closing and", "green."], ["Use it."]),
    "site.html": "<p>Parking&nbsp;is <b>fr</b>ee.</p><script>Dogs are banned.</script>",
    "travel.docx": word("Travel", "Book trains early.", ["Hotel", "120"]),
    "rates.txt": "You earn 2.5 days a month, and up to 1,000 euros, at -5 degrees in 2026. Ask us.",
    "japan.txt": "有給休暇は年に\n二十日です。İZİN",
}
TRUE = [
    ("leave.md", "you HAVE 25 days  of unpaid leave."),
    ("leave.md", "have **25 days** of"),
    ("leave.md", 'It\'s "yours" to use'),
    ("safety.pdf", "The fire exit of the warehouse is self-closing and green. Use it."),
    ("safety.pdf", "ware-\nhouse"),
    ("site.html", "Parking is free."),
    ("travel.docx", "Hotel | 120"),
    ("japan.txt", "休暇は年に二十日"),
    ("japan.txt", "izin"),
    ("rates.txt", "2.5 days a month, and up to 1,000"),
    ("rates.txt", "-5 degrees in 2026"),
]
FALSE = [
    ("leave.md", "You have 26 days"),
    ("leave.md", "5 days"),
    ("leave.md", "paid leave"),
    ("rates.txt", "5 days a month"),
    ("rates.txt", "up to 1"),
    ("rates.txt", "5 degrees"),
    ("leave.md", "You have ... leave"),
    ("leave.md", "Parking is free."),
    ("leave.md", " "),
    ("site.html", "Dogs are banned."),
    ("../example.yaml", "tools"),
]


def complaints(module, wrong, right):
    model = ScriptedModel([call("final_result", **wrong), call("final_result", **right)])
    messages = module.agent.run_sync("Go.", model=model).messages
    return [part.content for message in messages for part in message.parts if isinstance(part, RetryPromptPart)]


def cited(pairs):
    return [{"source": source, "quote": quote} for source, quote in pairs]


def test_only_quotes_that_stand_in_their_documents_pass(scratch):
    for name, content in DOCUMENTS.items():
        scratch.write(f"specs/_docs/{name}", content)
    module = scratch.agent(FIND + "output: {sources: list of citation}\noutput_mode: tool")
    [told] = complaints(module, {"sources": cited(TRUE + FALSE)}, {"sources": cited(TRUE)})
    assert [line.split('"')[-2] for line in told.splitlines() if '"' in line] == [quote for _, quote in FALSE]


def test_it_is_checked_at_any_depth_and_from_shared_files(scratch):
    scratch.write("specs/_docs/a.md", "Dogs are welcome.")
    scratch.write("specs/_claims.yaml", "types: {Claim: {fields: {proof: optional citation, parts: list of Claim}}}")
    scratch.write("specs/_notes.yaml", "types: {Note: {fields: {proof: citation}}}\n" + FIND)
    module = scratch.agent(
        "imports: [_claims.yaml, _notes.yaml]\noutput: {claims: map of Claim, note: optional Note}\noutput_mode: tool"
    )
    wrong, right = (
        {"claims": {"a": {"parts": [{"proof": {"source": "a.md", "quote": quote}, "parts": []}]}}}
        for quote in ("Cats are welcome.", "Dogs are welcome.")
    )
    [told] = complaints(module, wrong, right)
    assert 'The quote "Cats are welcome." is not in a.md.' in told
    assert scratch.build(typecheck=True) == []


@pytest.mark.parametrize("text", ["output: citation", "imports: [_notes.yaml]\noutput: Note"])
def test_it_needs_a_search_tool(scratch, text):
    scratch.write("specs/_notes.yaml", "types: {Note: {fields: {proof: citation}}}")
    scratch.spec("example", text)
    assert [mistake["code"] for mistake in scratch.build()] == ["nothing-to-cite"]


def test_a_type_of_that_name_replaces_it(scratch):
    module = scratch.agent("types: {citation: {fields: {url: string}}}\noutput: {sources: list of citation}")
    assert module.agent.parse_output(json.dumps({"sources": [{"url": "x"}]})).sources[0].url == "x"


def test_a_workflow_searches_in_a_step_and_passes_on_checked_citations(scratch):
    scratch.write("specs/_docs/a.md", "Dogs are welcome.")
    scratch.spec("helper", FIND + "output: {sources: list of citation}\noutput_mode: tool")
    steps = """\
output: {sources: list of citation}
steps:
  - {id: found, tool: find, args: {query: "{{ prompt }}"}}
  - {id: answer, agent: helper, prompt: "{{ steps.found[0].text }}"}
  - return: {sources: "{{ steps.answer.sources }}"}
"""
    scratch.write("specs/flow.yaml", FIND + steps)
    assert scratch.build() == []
    assert "flow, find: 1 documents" in scratch.agentc("index", "flow").stdout
    model = ScriptedModel(call("final_result", sources=cited([("a.md", quote)])) for quote in ("Cats", "Dogs"))
    assert scratch.load("generated.flow").agent.run_sync("dog", model=model).output.sources[0].quote == "Dogs"
    assert model.requests[0].messages[0].parts[0].content == "Dogs are welcome."
