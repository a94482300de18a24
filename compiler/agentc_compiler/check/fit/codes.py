"""Specs that ask of a model what it cannot do."""

from agentc_compiler.diagnostics import Code

_SETTINGS = "model: {}\nmodel_settings:\n  {}"
_TOOL = "tools:\n  get_time:\n    description: The time.\n    python: clock:get_time"
_SCAN = "input:\n  scan: file\nprompt: Read the attached scan."
_OUTPUT = "model: anthropic:{}\noutput_mode: {}\noutput:\n  scores: {}"

UNSUPPORTED_SETTING = Code(
    "unsupported-setting",
    "The model refuses or ignores this setting, either always or together with another. Many models take no "
    "`temperature` while they think, and some think unless told not to. It is only a warning when the setting is "
    "shared with another model in the list that does take it.",
    wrong=_SETTINGS.format("openai:gpt-5.6-terra", "temperature: 0.2"),
    right=_SETTINGS.format("openai:gpt-5.6-terra", "temperature: 0.2\n  thinking: off"),
)
MODEL_LIMIT = Code(
    "model-limit",
    "A number is outside what the model takes: `max_tokens`, `temperature`, or how many `stop` texts or tools there "
    "are. Where thinking has a budget of tokens, `max_tokens` must be larger than that budget.",
    wrong=_SETTINGS.format("anthropic:claude-haiku-4-5", "thinking: high\n  max_tokens: 4000"),
    right=_SETTINGS.format("anthropic:claude-haiku-4-5", "thinking: low\n  max_tokens: 4000"),
)
UNSUPPORTED_FILE = Code(
    "unsupported-file",
    "The input has a `file`, but the model reads neither images nor PDFs. It is only a warning when another model in "
    "the list does, since a run with a file then falls back to that one.",
    wrong=f"model: openai:o3-mini\n{_SCAN}",
    right=f"model: openai:o4-mini\n{_SCAN}",
)
TOOLS_WHILE_THINKING = Code(
    "tools-while-thinking",
    "Through `openai-chat`, OpenAI's newer models cannot call tools while they think. Through `openai` they can. "
    "The same holds for `azure` and `azure-responses`. It is a warning when a name only hints at the model.",
    wrong=f"model: openai-chat:gpt-5.6-terra\n{_TOOL}",
    right=f"model: openai:gpt-5.6-terra\n{_TOOL}",
    files={"clock.py": 'def get_time() -> str:\n    return "noon"\n'},
)
INVALID_TOOL_CHOICE = Code(
    "invalid-tool-choice",
    "`tool_choice` is `auto`, `required`, `none`, or the name of one of the agent's tools. `required` needs a tool "
    "that the model can call. It is only a warning when a capability in Python may bring the tool.",
    wrong=_SETTINGS.format("ollama:qwen3", f"tool_choice: get_date\n{_TOOL}"),
    right=_SETTINGS.format("ollama:qwen3", f"tool_choice: get_time\n{_TOOL}"),
    files={"clock.py": 'def get_time() -> str:\n    return "noon"\n'},
)
NO_NATIVE_OUTPUT = Code(
    "no-native-output",
    "`output_mode: native` has the provider hold the model to the output's type. This model cannot do that at all, or "
    "not beside tools, or not for this type. Without `output_mode`, agentc chooses a way that works.",
    wrong=_OUTPUT.format("claude-sonnet-5-5", "native", "map of number"),
    right=_OUTPUT.format("claude-sonnet-5-5", "native", "list of number"),
)
UNFORCED_OUTPUT = Code(
    "unforced-output",
    "With `output_mode: tool` the model is normally made to call a tool. Some models cannot be made to, or not while "
    "they think. The agent still runs, but the model may answer in plain text and use up a retry.",
    wrong=_OUTPUT.format("claude-sonnet-5-5", "tool", "list of number"),
    right=_OUTPUT.format("claude-sonnet-5-5", "auto", "list of number"),
)
NO_WEB_SEARCH = Code(
    "no-web-search",
    "`web_search` is the provider's own search, which not every model has. Each that the agent may ask needs it.",
    wrong="model: ollama:qwen3\ncapabilities: [web_search]",
    right="model: anthropic:claude-sonnet-5-5\ncapabilities: [web_search]",
)
UNKNOWN_PRICE = Code(
    "unknown-price",
    "A run can be held to `limits.cost` only if the price of every model that it may ask is known. Give the model a "
    "`price`, in US dollars for a million tokens.",
    wrong="model: ollama:qwen3\nlimits: {cost: 0.05}",
    right="model: {name: 'ollama:qwen3', price: {input: 0.10, output: 0.40}}\nlimits: {cost: 0.05}",
)
