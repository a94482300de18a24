"""Turns `types` and field maps into definitions."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal

from pydantic import JsonValue

from agentc_compiler.check import codes
from agentc_compiler.check.bindings import python_reference
from agentc_compiler.check.constraints import allowed_values, constrain, is_constrained
from agentc_compiler.check.definitions import Definitions
from agentc_compiler.check.type_uses import TypeUse
from agentc_compiler.check.type_words import RESERVED_WORDS, parse_type
from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.ir.python import PythonReference
from agentc_compiler.ir.types import (
    NULL,
    UNKNOWN,
    AliasDefinition,
    Field,
    Named,
    ObjectDefinition,
    PythonClass,
    Type,
    Union,
    alternatives,
    union,
)
from agentc_compiler.load.codes import CONFLICTING_KEYS, MISSING_KEY
from agentc_compiler.load.field_spec import FieldSpec
from agentc_compiler.load.sections import Entries
from agentc_compiler.names import class_name, field_names, python_names
from agentc_compiler.nodes import Scalar, Sequence

Extra = Literal["ignore", "forbid"]


class TypeResolver:
    """Mistakes are reported, and leave `UNKNOWN` in their place."""

    def __init__(self, definitions: Definitions, report: Report) -> None:
        self.named: dict[str, Type] = {}
        """The types that words can name."""
        self.uses: list[TypeUse] = []
        """What can be judged only once every type is known."""
        self.classes: list[PythonReference] = []
        self.lenient = False
        """Set when some names could not be read, so that a name that is not known may be one of them."""
        self._definitions = definitions
        self._table = definitions.table
        self._report = report
        self._unresolved: dict[str, tuple[Scalar, FieldSpec]] = {}
        self._resolving: list[str] = []

    def take_uses(self) -> list[TypeUse]:
        taken, self.uses = self.uses, []
        return taken

    def declare(self, types: Entries[FieldSpec]) -> None:
        objects = []
        names = python_names((key.text for key, _ in types), fallback="Type")
        for key, spec in types:
            if not self._check_name(key) or spec is None or (spec.has("fields") and spec.fields is None):
                self.named[key.text] = UNKNOWN
                continue
            name = self._definitions.reserve(names[key.text])
            self.named[key.text] = self._definitions.define(ObjectDefinition(name, (), spec_name=key.text))
            self._check_keys(spec)
            if spec.fields is None:
                self._unresolved[name] = key, spec
            else:
                objects.append((name, key, spec))
        # Aliases go first: whether a field is required depends on what they stand for.
        while self._unresolved:
            self._resolve_alias(next(iter(self._unresolved)))
        for name, key, spec in objects:
            self._resolve_object(name, key, spec)

    def fields(self, name: str, fields: Entries[FieldSpec], extra: Extra, *, live: bool = False) -> Named:
        """Define a field map as the class `name`. `live` allows Python objects."""
        chosen = field_names(key.text for key, _ in fields)
        defined = tuple(self._field(name, key, chosen[key.text], spec, extra, live) for key, spec in fields)
        return self._definitions.define(ObjectDefinition(name, defined, extra))

    def type_of(self, spec: FieldSpec, path: tuple[str, ...], extra: Extra = "ignore", *, is_dep: bool = False) -> Type:
        """An object among it is named after `path`."""
        if not is_dep:
            self._refuse_env(spec)
        type_ = self._guarded(lambda: constrain(self._base(spec, path, extra), spec, self._table))
        if spec.optional is False and NULL in alternatives(type_, self._table):
            message = "the type is optional, but this says that it is not"
            self._report.error(CONFLICTING_KEYS, spec.span("optional"), message, "remove one of the two")
        return union(type_, NULL) if spec.optional else type_

    def _refuse_env(self, spec: FieldSpec) -> None:
        if spec.env:
            message = "only a field directly under 'deps' can come from the environment"
            self._report.error(codes.MISPLACED_KEY, spec.key_span("env"), message, "make it a dep of its own")

    def _guarded(self, resolve: Callable[[], Type]) -> Type:
        try:
            return resolve()
        except Mistake as mistake:
            if not (self.lenient and mistake.diagnostic.code is codes.UNKNOWN_TYPE):
                self._report.add(mistake.diagnostic)
            return UNKNOWN

    def _base(self, spec: FieldSpec, path: tuple[str, ...], extra: Extra) -> Type:
        if spec.fields is not None:
            return self.fields(self._definitions.reserve(class_name(*path)), spec.fields, extra)
        if isinstance(spec.type, Sequence):
            return allowed_values(spec.type, self.named)
        if spec.type:
            type_ = parse_type(spec.type, self.named)
            self._resolve_members(type_, spec.type)
            return type_
        if spec.python:
            message = "only a field directly under 'deps' can be a Python object"
            raise Mistake(codes.MISPLACED_KEY, spec.key_span("python"), message, "give this field a type")
        if not spec.has("type", "fields", "python"):
            if spec.has("$ref", "const", "items", "format"):
                return UNKNOWN
            raise Mistake(MISSING_KEY, spec.span(), "this definition has no type", "add a key such as 'type: string'")
        return UNKNOWN

    def _field(
        self, owner: str, key: Scalar, python_name: str, spec: FieldSpec | None, extra: Extra, live: bool
    ) -> Field:
        if spec is None:
            return Field(key.text, python_name, UNKNOWN)
        if live and spec.python:
            type_ = self._guarded(lambda: self._python_class(spec))
        else:
            type_ = self.type_of(spec, (owner, key.text), extra, is_dep=live)
            self.uses.append(TypeUse(type_, spec, spec.span("type")))
        return Field(
            key.text,
            python_name,
            type_,
            required=spec.default is None and spec.env is None and NULL not in alternatives(type_, self._table),
            default=spec.default.plain() if spec.default else None,
            description=_description(spec),
            examples=_examples(spec),
            env=spec.env.text if spec.env else None,
        )

    def _python_class(self, spec: FieldSpec) -> Type:
        assert spec.python
        if is_constrained(spec) or spec.default or spec.examples or spec.env:
            message = "a Python object takes only 'description' and 'optional'"
            raise Mistake(codes.MISPLACED_KEY, spec.key_span("python"), message, "remove the other keys")
        reference = python_reference(spec.python, "Class")
        self.classes.append(reference)
        type_ = PythonClass(reference.module, reference.name)
        return union(type_, NULL) if spec.optional else type_

    def _resolve_object(self, name: str, key: Scalar, spec: FieldSpec) -> None:
        assert spec.fields is not None
        self._refuse_env(spec)
        named = self.fields(name, spec.fields, "ignore")
        self._table[name] = replace(
            self._table[name], description=_description(spec), spec_name=key.text, examples=_examples(spec)
        )
        self._guarded(lambda: constrain(named, spec, self._table))
        self.uses.append(TypeUse(named, spec, key.span))

    def _resolve_alias(self, name: str) -> None:
        key, spec = self._unresolved.pop(name)
        self._resolving.append(name)
        type_ = self.type_of(spec, (name,))
        self._resolving.pop()
        self._definitions.define(AliasDefinition(name, type_, _description(spec), key.text, _examples(spec)))
        self.uses.append(TypeUse(Named(name), spec, key.span, check_unions=False))

    def _resolve_members(self, type_: Type, words: Scalar) -> None:
        for name in _direct_names(type_):
            if name in self._resolving:
                message = f"'{self._table[name].spec_name}' is defined as itself"
                help = "a type can hold itself only through a list, a map or a field"
                raise Mistake(codes.ENDLESS_TYPE, words.span, message, help)
            if name in self._unresolved:
                self._resolve_alias(name)

    def _check_name(self, key: Scalar) -> bool:
        if key.text in self.named:
            message = f"an imported file already defines '{key.text}'"
            self._report.error(codes.NAME_CLASH, key.span, message, "rename this type, or remove it to use that one")
            return False
        if key.text in RESERVED_WORDS:
            message, help = f"'{key.text}' is a word of the language", f"call the type '{key.text.title()}'"
        elif not key.text.replace("-", "_").isidentifier():
            message, help = "a type's name is one word that starts with a letter", f"call it '{class_name(key.text)}'"
        else:
            return True
        self._report.error(codes.INVALID_NAME, key.span, message, help)
        return False

    def _check_keys(self, spec: FieldSpec) -> None:
        for key in ("default", "optional") if spec.fields is not None else ("default",):
            if getattr(spec, key) is not None:
                message = f"'{key}' belongs to a field, not to a named type"
                self._report.error(codes.MISPLACED_KEY, spec.key_span(key), message, "move it to the field")


def _direct_names(type_: Type) -> Iterator[str]:
    members = type_.members if isinstance(type_, Union) else (type_,)
    return (member.name for member in members if isinstance(member, Named))


def _description(spec: FieldSpec) -> str | None:
    return spec.description.text.strip() if spec.description else None


def _examples(spec: FieldSpec) -> tuple[JsonValue, ...]:
    return tuple(example.plain() for example in spec.examples or ())
