"""What the table of models means for a request."""

import pytest

from agentc_runtime._catalog import PROVIDERS, facts_for


def facts(model):
    return facts_for(*model.split(":"))


@pytest.mark.parametrize("provider", PROVIDERS)
def test_an_unknown_model_has_no_limits_of_its_own(provider):
    unknown = facts_for(provider, "mystery")
    assert (unknown.known, unknown.context_window, unknown.max_output_tokens) == (False, None, None)
    assert unknown.rejected_settings({"temperature": 1, "top_p": 1, "thinking": "high"}) == {}
    assert unknown.auto_output_mode(has_tools=True) == "tool"


def test_a_dated_name_matches_and_a_successor_does_not():
    assert facts("openai:gpt-5.4-mini-2026-03-17") == facts("openai:gpt-5.4-mini")
    assert facts("google:models/gemini-2.5-flash-preview-09-2025").known
    assert not facts("anthropic:claude-opus-5-9").known
    assert not facts("anthropic:claude-opus-5-9").can_force_tool({})


@pytest.mark.parametrize(
    ("model", "alone", "with_tools"),
    [
        ("openai:gpt-5.6-terra", "native", "native"),
        ("openai-chat:stub", "tool", "tool"),
        ("anthropic:claude-sonnet-5-5", "native", "native"),
        ("google:gemini-2.5-pro", "native", "tool"),
        ("ollama:qwen3", "native", "tool"),
        ("deepseek:deepseek-chat", "tool", "tool"),
    ],
)
def test_auto_output_mode(model, alone, with_tools):
    assert [facts(model).auto_output_mode(has_tools=tools) for tools in (False, True)] == [alone, with_tools]


@pytest.mark.parametrize(
    ("model", "thinking", "spelling"),
    [
        ("openai:gpt-5.6-terra", "off", "none"),
        ("openai:gpt-6-astra", "off", "low"),
        ("openai:gpt-4.1", "high", None),
        ("anthropic:claude-sonnet-5-5", "off", "between_tools"),
        ("anthropic:claude-haiku-4-5", "low", 2048),
        ("google:gemini-2.5-flash", "off", 0),
        ("google:gemini-3-pro-preview", "medium", "HIGH"),
    ],
)
def test_thinking_is_spelt_for_the_model(model, thinking, spelling):
    assert facts(model).spell_thinking({"thinking": thinking}) == spelling
    assert facts(model).spell_thinking({}) is None


@pytest.mark.parametrize("model", ["anthropic:claude-haiku-4-5", "anthropic:mystery"])
@pytest.mark.parametrize("limit", [{}, {"max_tokens": 1025}, {"max_tokens": 16_384}, {"max_tokens": 10**6}])
def test_a_thinking_budget_stays_below_the_limit(model, limit):
    settings = {"thinking": "high", **limit}
    assert 1024 <= facts(model).spell_thinking(settings) < facts(model).max_tokens(settings)
