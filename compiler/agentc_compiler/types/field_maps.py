"""Turns `types` and field maps into definitions."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

from pydantic import JsonValue

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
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
from agentc_compiler.project.python_references import python_reference
from agentc_compiler.python.names import class_name, field_names, python_names
from agentc_compiler.spec.codes import CONFLICTING_KEYS, INVALID_NAME, MISPLACED_KEY, MISSING_KEY, NAME_CLASH
from agentc_compiler.spec.field import FieldSpec
from agentc_compiler.spec.reading.sections import Entries
from agentc_compiler.syntax.cursor import Known, offer, want
from agentc_compiler.syntax.nodes import Scalar, Sequence
from agentc_compiler.types import codes
from agentc_compiler.types.citation import CITATION, citation_type
from agentc_compiler.types.constraints import allowed_values, constrain, is_constrained
from agentc_compiler.types.definitions import Definitions
from agentc_compiler.types.references import record
from agentc_compiler.types.uses import TypeUse
from agentc_compiler.types.words import RESERVED_WORDS, TOKEN, parse_type

Extra = Literal["ignore", "forbid"]


class TypeResolver:
    """Mistakes are reported, and leave `UNKNOWN` in their place."""

    def __init__(self, definitions: Definitions, report: Report) -> None:
        self.named: dict[str, Type] = {}
        """The types that words can name."""
        self.defined_at: dict[str, Span] = {}
        self.uses: list[TypeUse] = []
        """What can be judged only once every type is known."""
        self.classes: list[PythonReference] = []
        self.cited_at: Span | None = None
        """Where the built-in `citation` is first written."""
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
            self.defined_at[key.text] = key.span
            record(self._report, "type", key.text, key.span, key.span, (self.named[key.text], self._table))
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
            self._report.error(MISPLACED_KEY, spec.key_span("env"), message, "make it a dep of its own")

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
            self._record_names(spec.type)
            offer(spec.type, "type", self._known(), among_words=True)
            type_ = parse_type(spec.type, self._with_citation(spec.type))
            self._resolve_members(type_, spec.type)
            return type_
        if spec.python:
            message = "only a field directly under 'deps' can be a Python object"
            raise Mistake(MISPLACED_KEY, spec.key_span("python"), message, "give this field a type")
        if not spec.has("type", "fields", "python"):
            if spec.has("$ref", "const", "items", "format"):
                return UNKNOWN
            raise Mistake(MISSING_KEY, spec.span(), "this definition has no type", "add a key such as 'type: string'")
        return UNKNOWN

    def _known(self) -> Iterator[Known]:
        for name, type_ in self.named.items():
            yield Known(name, "", self._table[type_.name].description if isinstance(type_, Named) else None)

    def _with_citation(self, words: Scalar) -> dict[str, Type]:
        if CITATION in self.named or CITATION not in TOKEN.findall(words.text):
            return self.named
        self.cited_at = self.cited_at or words.span
        return {**self.named, CITATION: citation_type(self._definitions, words.span)}

    def _record_names(self, words: Scalar) -> None:
        for word in TOKEN.finditer(words.text):
            if definition := self.defined_at.get(word[0]):
                use = partial(words.span_of, *word.span())
                record(self._report, "type", word[0], use, definition, (self.named[word[0]], self._table))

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
        record(self._report, "field", key.text, key.span, key.span, (type_, self._table), _description(spec))
        for given in (spec.default, *(spec.examples or ())):
            want(given, type_, self._table)
        return Field(
            key.text,
            python_name,
            type_,
            required=spec.default is None and spec.env is None and NULL not in alternatives(type_, self._table),
            default=spec.default.plain() if spec.default else None,
            description=_description(spec),
            examples=_examples(spec),
            env=spec.env.text if spec.env else None,
            span=key.span,
        )

    def _python_class(self, spec: FieldSpec) -> Type:
        assert spec.python
        if is_constrained(spec) or spec.default or spec.examples or spec.env:
            message = "a Python object takes only 'description' and 'optional'"
            raise Mistake(MISPLACED_KEY, spec.key_span("python"), message, "remove the other keys")
        reference = python_reference(spec.python, "Class")
        self.classes.append(reference)
        type_ = PythonClass(reference.module, reference.name)
        return union(type_, NULL) if spec.optional else type_

    def _resolve_object(self, name: str, key: Scalar, spec: FieldSpec) -> None:
        assert spec.fields is not None
        self._refuse_env(spec)
        named = self.fields(name, spec.fields, "ignore")
        self._table[name] = replace(
            self._table[name],
            description=_description(spec),
            spec_name=key.text,
            examples=_examples(spec),
            span=key.span,
        )
        self._guarded(lambda: constrain(named, spec, self._table))
        self.uses.append(TypeUse(named, spec, key.span))

    def _resolve_alias(self, name: str) -> None:
        key, spec = self._unresolved.pop(name)
        self._resolving.append(name)
        type_ = self.type_of(spec, (name,))
        self._resolving.pop()
        self._definitions.define(AliasDefinition(name, type_, _description(spec), key.text, _examples(spec), key.span))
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
            self._report.error(NAME_CLASH, key.span, message, "rename this type, or remove it to use that one")
            return False
        if key.text in RESERVED_WORDS:
            message, help = f"'{key.text}' is a word of the language", f"call the type '{key.text.title()}'"
        elif not key.text.replace("-", "_").isidentifier():
            message, help = "a type's name is one word that starts with a letter", f"call it '{class_name(key.text)}'"
        else:
            return True
        self._report.error(INVALID_NAME, key.span, message, help)
        return False

    def _check_keys(self, spec: FieldSpec) -> None:
        for key in ("default", "optional") if spec.fields is not None else ("default",):
            if getattr(spec, key) is not None:
                message = f"'{key}' belongs to a field, not to a named type"
                self._report.error(MISPLACED_KEY, spec.key_span(key), message, "move it to the field")


def _direct_names(type_: Type) -> Iterator[str]:
    members = type_.members if isinstance(type_, Union) else (type_,)
    return (member.name for member in members if isinstance(member, Named))


def _description(spec: FieldSpec) -> str | None:
    return spec.description.text.strip() if spec.description else None


def _examples(spec: FieldSpec) -> tuple[JsonValue, ...]:
    return tuple(example.plain() for example in spec.examples or ())
