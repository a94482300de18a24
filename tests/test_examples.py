"""The example agents do what their specs say, on a scripted model."""

from decimal import Decimal

import pytest

from agentc_runtime import RetryPromptPart, ToolCallPart, ToolReturnPart
from agentc_runtime.testing import ScriptedModel
from support.examples import ROOT, copy_examples

INVOICE = {
    "number": "2026-0417",
    "supplier": "Harbour Office Supplies Ltd",
    "issued": "2026-03-02",
    "due": "2026-04-01",
    "currency": "EUR",
    "lines": [{"description": "Paper", "amount": "0.10"}, {"description": "Toner", "amount": "0.20"}],
    "tax": "0",
    "total": "0.30",
}


@pytest.fixture
def examples(scratch):
    copy_examples(scratch.root)
    return scratch


def parts(result, kind):
    return [part for message in result.messages for part in message.parts if isinstance(part, kind)]


def retries(result):
    return "\n".join(part.model_response() for part in parts(result, RetryPromptPart))


def test_the_committed_output_is_fresh_and_type_checks(examples):
    result = examples.agentc("check", "--format", "concise")
    assert (result.exit_code, result.stdout) == (0, "")


def test_triage_tells_the_model_what_it_knows_and_never_plays_down_security(examples):
    triage = examples.load("generated.ticket_triage")
    verdict = {"summary": "Sees other people's data.", "team": "security"}
    model = ScriptedModel(ToolCallPart("final_result", verdict | {"priority": it}) for it in ("low", "urgent"))
    ticket = triage.Input(subject="Wrong account", body="I see a stranger's orders.", plan="enterprise")

    result = triage.agent.run_sync(ticket, deps=triage.Deps(known_incidents=["Login is slow"]), model=model)

    assert result.output.priority == "urgent"
    assert "always high or urgent, not low" in retries(result)
    instructions = model.requests[0].parameters.instructions
    assert "enterprise contract" in instructions
    assert instructions.endswith("- Login is slow")


def test_the_sample_ticket_fits_the_spec(examples):
    ticket = examples.load("generated.ticket_triage").Input.model_validate_json(
        (ROOT / "examples/ticket.json").read_bytes()
    )
    assert ticket.plan == "pro"


@pytest.mark.parametrize(
    ("misread", "complaint"), [({"total": "0.31"}, "do not add up"), ({"due": "2026-01-04"}, "before the issue date")]
)
def test_a_misread_invoice_is_read_again(examples, misread, complaint):
    model = ScriptedModel(ToolCallPart("final_result_Invoice", it) for it in (INVOICE | misread, INVOICE))
    result = examples.load("generated.invoice_extraction").agent.run_sync("...", model=model)
    assert complaint in retries(result)
    assert result.output.total == Decimal("0.30")


def test_other_documents_are_reported_as_unreadable(examples):
    extraction = examples.load("generated.invoice_extraction")
    model = ScriptedModel([ToolCallPart("final_result_Unreadable", {"reason": "A menu."})])
    assert extraction.agent.run_sync("Soup 4.50", model=model).output == extraction.Unreadable(reason="A menu.")


def help_ada(examples, *calls):
    support = examples.load("generated.order_support")
    script = [ToolCallPart(tool, {"order_id": order}) for tool, order in calls]
    model = ScriptedModel([*script, ToolCallPart("final_result", {"reply": "Done.", "needs_person": False})])
    return support.agent.run_sync("Help.", deps=support.Deps(customer_id="ada", customer_name="Ada"), model=model)


def test_an_order_is_looked_up_before_it_is_cancelled(examples):
    result = help_ada(examples, ("cancel_order", "A101"), ("get_order", "A101"), ("cancel_order", "A101"))
    assert "Look A101 up" in retries(result)
    assert [part.content["status"] for part in parts(result, ToolReturnPart)[:2]] == ["processing", "cancelled"]


def test_a_shipped_order_cannot_be_cancelled(examples):
    result = help_ada(examples, ("get_order", "A100"), ("cancel_order", "A100"))
    refusal = parts(result, ToolReturnPart)[1]
    assert (refusal.outcome, refusal.content) == ("failed", "Order A100 is already shipped.")


def test_another_customers_order_is_out_of_reach(examples):
    assert "has no order G200" in retries(help_ada(examples, ("get_order", "G200")))


def test_the_examples_own_tests_pass_offline_on_a_real_models_recordings(examples):
    result = examples.agentc("test")
    assert (result.exit_code, result.stdout.count("(recording of openai-chat:SmolLM2-1.7B-Instruct)")) == (0, 2)
