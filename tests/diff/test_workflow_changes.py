from support.review_workflow import REVIEW

PLAIN = "steps:\n  - {id: a, value: one}\n  - {id: b, value: two}\n  - {id: c, value: three}\n  - return: Done.\n"


def said(changes):
    return [(change["group"], change["message"], change["line"]) for change in changes]


def test_comments_and_layout_are_no_change(repo):
    assert repo.edit(REVIEW, "# A note.\n" + REVIEW.replace("args: {text: one}", "args: { text:  one }")) == []


def test_steps_that_are_added_removed_moved_and_changed(repo):
    new = "steps:\n  - {id: c, value: three}\n  - {id: a, value: uno}\n  - {id: q, ask: 'Well?'}\n  - return: Done.\n"
    found = said(repo.edit(PLAIN, new))
    assert ("model", "The value step 'b' is gone.", 1) in found
    assert ("model", "The ask step 'q' is new, at the top level.", 4) in found
    assert ("model", "'value' of the step 'a' changed from 'one' to 'uno'.", 3) in found
    assert ("break", "A run can now pause, for the step 'q'. Calling code has to handle that.", 4) in found
    assert sum("moved" in words for _, words, _ in found) == 1 and len(found) == 5


def test_a_local_agent_is_part_of_its_workflow(repo):
    new = REVIEW.replace("Write a reply.", "Write a reply.\n    model: anthropic:claude-sonnet-4-5")
    new = new.replace("Sort mail", "File mail").replace("codes: list of string", "codes: list of string, x: string")
    changes = repo.edit(REVIEW, new)
    assert {change["agent"] for change in changes} == {"a"}
    found = said(changes)
    assert ("model", "In the agent 'classify': The instructions changed.", 8) in found
    assert any(group == "permission" and "the provider 'anthropic'" in words for group, words, _ in found)
    assert not any(group == "break" for group, _, _ in found)


def test_a_changed_question_breaks_its_answerer_and_paused_runs(repo):
    old = "steps:\n  - {id: q, ask: 'Well?'}\n  - return: Done.\n"
    found = said(repo.edit(old, old.replace("'Well?'", "'Well?', returns: integer")))
    assert any(group == "break" and "answer to 'q'" in words for group, words, _ in found)
    assert any(group == "note" and "may not be resumable" in words for group, words, _ in found)


def test_a_step_brings_what_its_agent_can_reach(repo):
    repo.spec("bank", "tools: {pay: {description: Pay., http: {method: POST, url: 'https://bank.example/pay'}}}")
    words = repo.said(PLAIN, PLAIN.replace("value: two", "agent: bank, prompt: Pay."), "permission")
    assert "It may now run the agent 'bank'." in words
    assert "Through the agent 'bank': It may now send requests to 'https://bank.example'." in words
