"""The keys of a `python` tool."""

from agentc_compiler.spec.kind import KindKeys
from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.sections import key
from agentc_compiler.spec.reading.values import Flag, PythonName


class PythonKeys(KindKeys):
    example = "python: module:function"
    habits = table({"function run uses handler call implementation": "python", "takes_ctx ctx": "context"})
    advice = table({"script command shell code": "a tool runs a Python function, named as 'python: module:function'"})

    python: PythonName | None = key("Makes this a tool that calls Python code, named as module:function.")
    context: Flag | None = key(
        "Whether the Python function is given the run, with its deps, as its first argument (a RunContext)."
    )
