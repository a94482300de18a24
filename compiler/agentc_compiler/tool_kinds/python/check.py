"""Checks a `python` tool."""

from agentc_compiler.check.checked import ToolSource
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools.kind import CheckTool
from agentc_compiler.ir.python import Function
from agentc_compiler.python.names import python_names
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.python.implementation import PythonCall
from agentc_compiler.types import kinds
from agentc_compiler.types.references import fix_names


def _source(key: Scalar, spec: ToolSpec, signatures: Signatures) -> ToolSource:
    args, returns = signatures.params(key.text, spec), signatures.returns(key.text, spec)

    def implement(scopes: Scopes) -> PythonCall | None:
        if not (bound := spec.python and scopes.bind(spec.python, spec.context)):
            return None
        fields = kinds.fields(args.type, scopes.table).values()
        fix_names(scopes.report, fields, f"is a parameter of the Python function {bound.reference.name}")
        # A name such as `schema` is taken on a model, but free as a keyword.
        keywords = python_names(field.name for field in fields)
        parameters = tuple((keywords[field.name], field.type) for field in fields)
        function = Function(bound.reference, bound.context, parameters, True, returns.type if returns else None)
        renamed = {f.python_name: keywords[f.name] for f in fields if f.python_name != keywords[f.name]}
        return PythonCall(function, renamed)

    return ToolSource(args, returns, implement)


CHECK_TOOL: CheckTool = _source
