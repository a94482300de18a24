"""A spec that its own model would refuse is reported on the line of the cause, and no other spec is."""

import pytest

from support.project import Scratch

TOOL = "tools:\n  t{}:\n    description: A tool.\n    python: mine:tool\n"
ONE_TOOL = TOOL.format(0)
OUTPUT = "output:\n  answer: string\n"
TREE = "types:\n  Node:\n    fields:\n      children: list of Node\noutput: Node\n"
SCANS = "input:\n  scans: list of file\nprompt: Read them.\n"
SETTING, LIMIT, NATIVE = "unsupported-setting", "model-limit", "no-native-output"


def spec(model, settings="", rest=""):
    lines = "".join(f"  {line}\n" for line in settings.split("; ") if line)
    return f"model: {model}\n" + (f"model_settings:\n{lines}" if lines else "") + rest


def many_tools(count):
    return "tools:\n" + "".join(TOOL.format(n).removeprefix("tools:\n") for n in range(count))


def build(tmp_path, text):
    project = Scratch(tmp_path)
    project.spec("example", text)
    return project.build()


ERRORS = [
    (spec("openai:o3-mini", rest=SCANS), "unsupported-file", "model", "neither images nor PDFs"),
    (spec("anthropic:claude-opus-5", 'stop: [END, "\\n"]'), SETTING, "stop", "line breaks"),
    (spec("anthropic:claude-haiku-4-5", "thinking: low; max_tokens: 1024"), LIMIT, "max_tokens", "2,048"),
    (spec("openai:anything", "seed: 1"), SETTING, "seed", "does not take"),
    (spec("openai:gpt-5.6-terra", "temperature: 0"), SETTING, "temperature", "by default"),
    (spec("openai:gpt-5.4", "thinking: low; top_p: 0.5"), SETTING, "top_p", "while it thinks"),
    (spec("openai:o3-2025-04-16", "temperature: 1"), SETTING, "temperature", "always thinks"),
    (spec("openai:anything", "stop: END"), SETTING, "stop", "does not take"),
    (spec("openai-chat:gpt-6-luna", "stop: END"), SETTING, "stop", "does not take"),
    (spec("openai:gpt-4.1", "thinking: high"), SETTING, "thinking", "cannot think"),
    (spec("anthropic:claude-opus-5-5", "thinking: off"), SETTING, "thinking", "cannot turn"),
    (spec("anthropic:claude-sonnet-5-5", "thinking: off; temperature: 0"), SETTING, "temperature", "does not take"),
    (spec("anthropic:claude-haiku-4-5", "temperature: 0; top_p: 1"), SETTING, "top_p", "together with"),
    (spec("anthropic:anything", "seed: 1"), SETTING, "seed", "does not take"),
    (spec("google:gemini-3-pro-preview", "thinking: medium"), SETTING, "thinking", "has no"),
    (spec("anthropic:claude-haiku-4-5", "temperature: 1.5"), LIMIT, "temperature", "0 to 1"),
    (spec("anthropic:claude-haiku-4-5-20251001", "max_tokens: 64001"), LIMIT, "max_tokens", "64,000"),
    (spec("anthropic:claude-haiku-4-5", "thinking: low; max_tokens: 2048"), LIMIT, "max_tokens", "2,048"),
    (spec("openai:gpt-4.1", "max_tokens: 15"), LIMIT, "max_tokens", "below 16"),
    (spec("openai-chat:gpt-4.1", "stop: [a, b, c, d, e]"), LIMIT, "stop", "at most 4"),
    (spec("openai-chat:gpt-4.1", rest=many_tools(128) + OUTPUT + "output_mode: tool"), LIMIT, "tools", "129"),
    (spec("openai-chat:gpt-5.4", "thinking: low", ONE_TOOL), "tools-while-thinking", "model", "cannot call"),
    (spec("openai-chat:gpt-6-sol", rest=OUTPUT + "output_mode: tool"), "tools-while-thinking", "model", "cannot call"),
    (spec("deepseek:deepseek-chat", rest=OUTPUT + "output_mode: native"), NATIVE, "output_mode", "no native"),
    (spec("google:gemini-2.5-pro", rest=ONE_TOOL + OUTPUT + "output_mode: native"), NATIVE, "output_mode", "tools"),
    (spec("anthropic:claude-opus-5", rest=TREE + "output_mode: native"), NATIVE, "output_mode", "contains itself"),
    (spec("google:gemini-3.8-flash", rest=TREE + "output_mode: native"), NATIVE, "output_mode", "required field"),
    (
        spec("\n- ollama:qwen3\n- name: openai:gpt-5\n  settings:\n    top_p: 1", "top_p: 0.5"),
        SETTING,
        "top_p: 1",
        "openai:gpt-5 ",
    ),
]
WARNINGS = [
    (spec("[openai:o3-mini, openai:gpt-5]", rest=SCANS), "unsupported-file", "model", "o3-mini"),
    (spec("[ollama:qwen3, anthropic:claude-opus-5]", "temperature: 0"), SETTING, "temperature", "claude-opus-5"),
    (
        spec("anthropic:claude-haiku-4-5", "thinking: low", OUTPUT + "output_mode: tool"),
        "unforced-output",
        "output_mode",
        "while it thinks",
    ),
    (spec("groq:anything", rest=ONE_TOOL + OUTPUT + "output_mode: native"), NATIVE, "output_mode", "tools"),
]
FINE = [
    spec("ollama:qwen3", 'stop: "\\n"', SCANS),
    spec("[anthropic:claude-sonnet-5-5, openai:gpt-5.6-terra]", rest=ONE_TOOL + TREE),
    spec("openai:gpt-5.6-terra", "temperature: 0.2; thinking: off; max_tokens: 128000"),
    spec("\n- name: openai:gpt-5.6-terra\n  settings: {thinking: off}", "temperature: 0.2; thinking: high"),
    spec("openai:gpt-4.1", "thinking: off", TREE + "output_mode: native"),
    spec("openai:gpt-4.1", rest="output: map of json\noutput_mode: native"),
    spec("openai-chat:gpt-5.6-terra", "thinking: off", ONE_TOOL),
    spec("openai-chat:gpt-5.6-terra", rest=OUTPUT),
    spec("openai-chat:gpt-4.1", "stop: [a, b, c, d]", many_tools(128)),
    spec("openai-chat:gpt-5.9", "temperature: 2; thinking: high; stop: [a, b, c, d, e]; max_tokens: 999999", ONE_TOOL),
    spec("anthropic:claude-opus-9", "temperature: 1; max_tokens: 999999", OUTPUT + "output_mode: tool"),
    spec("anthropic:claude-haiku-4-5", "thinking: low; max_tokens: 2049", OUTPUT),
    spec("anthropic:claude-opus-5", "thinking: high; max_tokens: 500"),
]


@pytest.mark.parametrize(
    ("severity", "text", "code", "line_start", "says"),
    [*(("error", *case) for case in ERRORS), *(("warning", *case) for case in WARNINGS)],
    ids=lambda value: value[:30],
)
def test_reported(tmp_path, severity, text, code, line_start, says):
    (found,) = build(tmp_path, text)
    assert (found["severity"], found["code"]) == (severity, code)
    assert text.splitlines()[found["line"] - 1].strip().startswith(line_start)
    assert says in found["message"]
    assert (tmp_path / "generated/example").exists() == (severity == "warning")


@pytest.mark.parametrize("text", FINE, ids=lambda text: text[:40])
def test_no_false_alarm(tmp_path, text):
    assert build(tmp_path, text) == []
