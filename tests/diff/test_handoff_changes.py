def test_a_new_handoff_brings_the_other_agents_permissions_outputs_and_pauses(repo):
    repo.spec("bank", "output: {paid: boolean}\ntools: {pay: {description: Pay., external: true}}\nhandoffs: [a]")
    changes = repo.edit("instructions: Help.", "instructions: Help.\nhandoffs: [bank]")
    said = [(change["group"], change["message"]) for change in changes if change["file"] == "specs/a.yaml"]
    assert any(group == "permission" and "hands the conversation to" in words for group, words in said)
    assert any(group == "permission" and words.startswith("Through the agent") for group, words in said)
    assert any(group == "break" and "after a handoff" in words for group, words in said)
    assert any(group == "break" and "can now pause" in words for group, words in said)
