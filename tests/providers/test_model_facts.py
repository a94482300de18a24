"""What the table of models means for a request."""

import pytest

from support.asking import PROVIDERS, resolve_model
from support.vendor_requests import sent


def spelling_of_thinking(body):
    """None if the request says nothing of it."""
    gemini = body.get("generationConfig", {}).get("thinkingConfig", {})
    claude = body.get("thinking", {})
    spellings = body.get("reasoning", {}).get("effort"), claude.get("budget_tokens", claude.get("type"))
    spellings += gemini.get("thinkingBudget"), gemini.get("thinkingLevel")
    return next((spelling for spelling in spellings if spelling is not None), None)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_an_unknown_model_has_no_limits_of_its_own(scratch, provider):
    unknown = resolve_model(f"{provider}:mystery")
    window = 4096 if unknown.provider == "ollama" else None
    assert (unknown.context_window, unknown.default_output_mode(has_tools=True)) == (window, "tool")
    settings = "{temperature: 1, top_p: 1, thinking: high, max_tokens: 9000000}"
    scratch.spec("a", f"model: {provider}:mystery\nmodel_settings: {settings}")
    assert scratch.build() == []


def test_a_dated_name_matches_and_a_successor_does_not():
    dated, plain = (resolve_model(f"openai:gpt-5.4-mini{date}").context_window for date in ("-2026-03-17", ""))
    assert dated == plain is not None
    assert resolve_model("google:models/gemini-2.5-flash-preview-09-2025").context_window
    assert resolve_model("anthropic:claude-opus-5-9").context_window is None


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
    assert [resolve_model(model).default_output_mode(has_tools=tools) for tools in (False, True)] == [alone, with_tools]


@pytest.mark.parametrize(
    ("model", "thinking", "spelling"),
    [
        ("openai:gpt-5.6-terra", "off", "none"),
        ("openai:gpt-6-astra", "off", "low"),
        ("openai:gpt-4.1", "high", None),
        ("anthropic:claude-sonnet-5-5", "off", "between_tools"),
        ("anthropic:claude-haiku-4-5", "low", 2048),
        ("google:gemini-2.5-flash", "off", 128),
        ("google:gemini-3-pro-preview", "medium", "HIGH"),
    ],
)
def test_thinking_is_spelt_for_the_model(server, model, thinking, spelling):
    assert spelling_of_thinking(sent(server, model, settings={"thinking": thinking})) == spelling
    assert spelling_of_thinking(sent(server, model)) is None


@pytest.mark.parametrize("model", ["anthropic:claude-haiku-4-5", "anthropic:mystery"])
@pytest.mark.parametrize("limit", [{}, {"max_tokens": 1025}, {"max_tokens": 16_384}, {"max_tokens": 10**6}])
def test_a_thinking_budget_stays_below_the_limit(server, model, limit):
    body = sent(server, model, settings={"thinking": "high", **limit})
    assert 1024 <= spelling_of_thinking(body) < body["max_tokens"]


@pytest.mark.parametrize("model", ["anthropic:claude-opus-5-6", "bedrock:global.anthropic.claude-sonnet-5-6"])
def test_the_context_window_of_claude_5_6(model):
    assert resolve_model(model).context_window == 1_000_000
