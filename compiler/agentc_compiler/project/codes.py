"""Mistakes in a project's settings, and in references to its files and code."""

from agentc_compiler.diagnostics import Code

MISSING_FILE = Code(
    "missing-file",
    "A file that the spec names cannot be read. A path starts from the folder of the file that mentions it.",
    wrong="instructions: {file: specs/_tone.md}",
    right="instructions: {file: _tone.md}",
    files={"specs/_tone.md": "Be kind."},
)
OUTSIDE_PROJECT = Code(
    "outside-project",
    "A path or a link leads out of the project. A build reads only the project, so it gives the same result anywhere.",
    wrong="instructions: {file: ../../tone.md}",
    right="instructions: {file: _tone.md}",
    files={"specs/_tone.md": "Be kind."},
)
NOT_UTF8 = Code(
    "not-utf8",
    "Files are read as UTF-8, with or without a byte order mark. Choose UTF-8 as the encoding in your editor's "
    "*Save As* dialog.",
)
INVALID_CONFIGURATION = Code(
    "invalid-configuration",
    "`agentc.toml`, or `[tool.agentc]` in `pyproject.toml`, has a mistake.",
)
UNBOUND_AGENT = Code(
    "unbound-agent",
    "A caller in `[serve.callers]` takes a dep from a token's claim, and may run all agents. But one of them has no "
    "dep of that name, so whoever signs in can set its deps freely, for instance to another customer's name. List the "
    "caller's `agents`, or give the dep the same name in each spec.",
)
NOT_ALLOWED = Code(
    "not-allowed",
    "The project's engineers decide which models, hosts, Python modules, commands and environment variables specs may "
    "use, under `policy` in `agentc.toml` or `pyproject.toml`. Without a policy, `python` may name only the project's "
    "own modules, and no command is allowed.",
    wrong="model: ollama:llama3.2",
    right="model: ollama:qwen3",
    files={"agentc.toml": '[policy]\nmodels = ["ollama:qwen*"]\n'},
)
INVALID_LOCK = Code(
    "invalid-lock",
    "agentc.lock cannot be read, as after a merge conflict or an edit by hand, or because a newer agentc wrote it. "
    "`agentc lock` writes it again.",
)
INVALID_REFERENCE = Code(
    "invalid-reference",
    "Python code is named as `module:function`, so `get_time` in the file `shop/clock.py` is `shop.clock:get_time`.",
    wrong="tools:\n  get_time: {description: The time., python: clock.get_time}",
    right="tools:\n  get_time: {description: The time., python: clock:get_time}",
    files={"clock.py": 'def get_time() -> str:\n    return "noon"\n'},
)
