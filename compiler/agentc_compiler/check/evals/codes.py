"""Mistakes in `evals`."""

from agentc_compiler.diagnostics import Code

_EVAL = "evals:\n  brevity:\n    rows: _data/questions.csv\n    scores:\n"

INVALID_EVAL = Code(
    "invalid-eval",
    "An eval cannot be run as it is written. A score has to give true, false or a number, and a judge needs a model. "
    "`agentc build` and `agentc check` also read the file of rows. Each row's input has to fit the agent, and its "
    "labels have to fit the types under `expected`.",
    wrong=f"{_EVAL}      length: output",
    right=f"{_EVAL}      length: output | length",
    files={"specs/_data/questions.csv": "prompt\nWhere is Lisbon?\n"},
)
