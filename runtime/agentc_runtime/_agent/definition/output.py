"""What ends a run: how the output is asked for, read and checked."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from agentc_runtime._agent.definition.checks import Check, run_checks
from agentc_runtime._agent.definition.context import DepsT, RunContext, render
from agentc_runtime._agent.definition.feedback import tool_error
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._messages.errors import ModelRetry
from agentc_runtime._messages.model import Model, OutputMode, ToolDefinition
from agentc_runtime._values import json_text
from agentc_runtime._values.codec import Codec, InvalidValue, Problem
from agentc_runtime._values.partial import fit, load_partial
from agentc_runtime._values.repairs import repair

OutputT = TypeVar("OutputT")

_TEXT = Codec(str)
_WRAPPER = "response"
_STARTS_AS_OBJECT = re.compile(r'\s*(```\w*\s*)?\{\s*["}]')


@dataclass(frozen=True, kw_only=True)
class OutputOption:
    """One shape that the output can take. If `wrapped`, it travels as `{"response": value}`, as `schema` says."""

    codec: Codec[Any]
    schema: Mapping[str, object]
    tool_name: str = "final_result"
    description: str | None = None
    wrapped: bool = False
    kind: str | None = None
    partial: object = JsonValue
    """The type of this output while it is being written."""

    def definition(self) -> ToolDefinition:
        description = self.description or "Give the final result, which ends the conversation."
        return ToolDefinition(name=self.tool_name, description=description, parameters=self.schema)

    def read_args(self, args_json: str) -> Any:
        if self.wrapped:
            return _member(_load_leniently(args_json), _WRAPPER, self.codec.parse_leniently)
        return self.codec.parse_leniently(args_json)

    def read_text(self, text: str) -> Any:
        if self.wrapped and _is_wrapper(data := _load_leniently(text)):
            return _member(data, _WRAPPER, self.codec.parse_leniently)
        return self.codec.parse_leniently(text)


class OutputSpec(ABC, Generic[DepsT, OutputT]):
    or_text = False
    """Whether plain text is an answer in every mode, so that no tool has to be called."""

    def __init__(self, checks: Sequence[Check[DepsT, OutputT]] = ()) -> None:
        self._checks = checks

    def load(self) -> None:
        try:
            for check in self._checks:
                check.load()
        except Exception as error:
            raise tool_error("An output check could not be loaded", error) from error

    async def check(self, ctx: RunContext[DepsT], output: OutputT) -> OutputT:
        """The output, or what a Python check made of it."""
        try:
            return await run_checks(self._checks, ctx, output, self.revalidated) if self._checks else output
        except ModelRetry:
            raise
        except Exception as error:
            raise tool_error("An output check failed", error) from error

    def revalidated(self, output: OutputT) -> OutputT:
        """A fresh copy of what Python code has changed. Raises `ValueError` or `TypeError`."""
        return self.parse(json_text.write(self.dump(output)))

    def mode_for(self, model: Model, *, has_tools: bool) -> OutputMode | None:
        """How this model is asked for the output. None is plain text."""
        return None

    @property
    def tools(self) -> Mapping[str, OutputOption]:
        """The output tools of tool mode, by name."""
        return {}

    @property
    def schema(self) -> Mapping[str, object] | None:
        """The schema of native and prompted mode."""
        return None

    def instruction(self, ctx: RunContext[DepsT]) -> str:
        """What the model is told in prompted mode."""
        return ""

    def read_partial(self, text: str, tool_name: str | None) -> object:
        """The output in unfinished text, or in the unfinished arguments of an output tool. None if nothing shows."""
        return text

    def dump_partial(self, partial: object) -> JsonValue:
        data: JsonValue = to_jsonable_python(partial, by_alias=True)
        return data

    @abstractmethod
    def read_text(self, text: str) -> OutputT:
        """The output in a model's text, after any repairs."""

    @abstractmethod
    def parse(self, text: str) -> OutputT:
        """The exact check of what `dump` gives, as JSON text."""

    @abstractmethod
    def dump(self, output: OutputT) -> JsonValue: ...


class TextOutput(OutputSpec[DepsT, str]):
    def read_text(self, text: str) -> str:
        return text

    def parse(self, text: str) -> str:
        return _TEXT.parse(text)

    def dump(self, output: str) -> JsonValue:
        return output


class StructuredOutput(OutputSpec[DepsT, OutputT]):
    """A typed output. A union of named objects has an option for each, and a `schema` of the tagged form."""

    def __init__(
        self,
        *,
        options: Sequence[OutputOption],
        schema: Mapping[str, object] | None = None,
        mode: OutputMode | Literal["auto"] = "auto",
        prompt: Callable[[RunContext[DepsT], str], str] | None = None,
        checks: Sequence[Check[DepsT, OutputT]] = (),
        or_text: bool = False,
    ) -> None:
        super().__init__(checks)
        self.or_text = or_text
        self._first = options[0]
        self._tools = {option.tool_name: option for option in options}
        self._members = {option.kind: option.codec for option in options if option.kind is not None}
        self._schema = self._first.schema if schema is None else schema
        self._mode: OutputMode | Literal["auto"] = mode
        self._prompt = prompt or _default_prompt

    def mode_for(self, model: Model, *, has_tools: bool) -> OutputMode:
        return model.default_output_mode(has_tools=has_tools) if self._mode == "auto" else self._mode

    @property
    def tools(self) -> Mapping[str, OutputOption]:
        return self._tools

    @property
    def schema(self) -> Mapping[str, object]:
        return self._schema

    def instruction(self, ctx: RunContext[DepsT]) -> str:
        return render([lambda ctx: self._prompt(ctx, self._schema_json)], ctx, "output_mode")

    def read_text(self, text: str) -> OutputT:
        if self._members:
            data = _load_leniently(text)
            return _member(data, "value", self._tagged(data).parse_leniently)
        if self.or_text and self._is_plain(text):
            return self.parse(json.dumps(text))
        output: OutputT = self._first.read_text(text)
        return output

    def read_partial(self, text: str, tool_name: str | None) -> object:
        if self.or_text and tool_name is None and not text.lstrip().startswith(("{", "[", "`")):
            return text
        data = load_partial(text)
        envelope = data if isinstance(data, dict) else {}
        if tool_name is None and self._members:
            tagged = (option for option in self._tools.values() if option.kind == envelope.get("kind"))
            return next((fit(option.partial, envelope.get("value")) for option in tagged), None)
        option = self._first if tool_name is None else self._tools[tool_name]
        if option.wrapped and (tool_name is not None or envelope.keys() == {_WRAPPER}):
            data = envelope.get(_WRAPPER)
        return fit(option.partial, data)

    def dump_partial(self, partial: object) -> JsonValue:
        data = super().dump_partial(partial)
        kinds = (option.kind for option in self._tools.values() if option.kind and option.partial is type(partial))
        return next(({"kind": kind, "value": data} for kind in kinds), data)

    def parse(self, text: str) -> OutputT:
        if self._members:
            data = json_text.load(text)
            return _member(data, "value", self._tagged(data).parse)
        output: OutputT = self._first.codec.parse(text)
        return output

    def dump(self, output: OutputT) -> JsonValue:
        if not self._members:
            return self._first.codec.dump(output)
        for kind, codec in self._members.items():
            if isinstance(codec.type, type) and isinstance(output, codec.type):
                return {"kind": kind, "value": codec.dump(output)}
        raise TypeError(f"Expected {' or '.join(self._members)}, not {type(output).__name__}.")

    @cached_property
    def _schema_json(self) -> str:
        return json.dumps(self._schema, ensure_ascii=False)

    def _is_plain(self, text: str) -> bool:
        """A broken object is a failed attempt at another member, and must not pass for the string."""
        if _STARTS_AS_OBJECT.match(text):
            return False
        with suppress(InvalidValue):
            return isinstance(self._first.codec.parse(text), str)
        with suppress(InvalidValue):
            return not _is_wrapper(_load_leniently(text))
        return True

    def _tagged(self, data: JsonValue) -> Codec[OutputT]:
        kind = _field(data, "kind")
        if isinstance(kind, str) and kind in self._members:
            return self._members[kind]
        raise InvalidValue([Problem(("kind",), f"Input should be {' or '.join(map(repr, self._members))}", kind)])


def _default_prompt(ctx: RunContext[object], schema: str) -> str:
    return f"Give your final answer as JSON that satisfies this JSON Schema, with no other text:\n\n{schema}"


def _load_leniently(text: str) -> JsonValue:
    return json_text.load(repair(text, []) or text)


def _is_wrapper(data: JsonValue) -> bool:
    return isinstance(data, dict) and data.keys() == {_WRAPPER}


def _field(data: JsonValue, name: str) -> JsonValue:
    if not isinstance(data, dict):
        raise InvalidValue([Problem((), f"Input should be an object with the field '{name}'", data)])
    if name not in data:
        raise InvalidValue([Problem((name,), "Field required", data)])
    return data[name]


def _member(data: JsonValue, name: str, parse: Callable[[str], OutputT]) -> OutputT:
    """Parses one field of an envelope, with its problems located in the whole."""
    value = _field(data, name)
    try:
        return parse(json_text.write(value))
    except RecursionError:
        raise InvalidValue([Problem((name,), "Input is nested too deeply")]) from None
    except InvalidValue as error:
        raise InvalidValue([replace(p, location=(name, *p.location)) for p in error.problems]) from None
