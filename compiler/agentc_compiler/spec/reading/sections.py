"""Groups of keys, read so that one mistake does not hide the next."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import Any, ClassVar, Generic, Self, TypeVar, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    PrivateAttr,
    TypeAdapter,
    ValidationInfo,
)
from pydantic.fields import FieldInfo
from pydantic_core import CoreSchema, core_schema

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.diagnostics.source import Span
from agentc_compiler.diagnostics.wording import closest, did_you_mean, listing
from agentc_compiler.spec import codes
from agentc_compiler.spec.reading.advice import VARIABLE_KEYS, advice_on_env
from agentc_compiler.spec.reading.layout_mistakes import (
    is_empty,
    is_on_own_lines,
    refuse_joined_keys,
    warn_of_key_in_group,
    warn_of_key_in_text,
    with_orphan_keys_indented,
)
from agentc_compiler.spec.reading.values import ReadContext, expect_mapping, read_context
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence

S = TypeVar("S", bound="Section")


def key(description: str, name: str | None = None) -> Any:
    """Declares a key, which is None when absent or unreadable. Editors show the description."""
    return Field(None, description=description, alias=name)


class Section(BaseModel):
    """A group of fixed keys."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    shorthand: ClassVar[tuple[str, ...]] = ()
    """The keys that a bare value stands for."""
    is_bare: ClassVar[bool] = False
    """Whether it is only ever written as the value of one of its keys."""
    without: ClassVar[frozenset[str]] = frozenset()
    """The keys of its base class that it does not have."""
    required: ClassVar[dict[str, str]] = {}
    """Keys that must be given, each with an example value."""
    exclusive: ClassVar[tuple[tuple[str, ...], ...]] = ()
    habits: ClassVar[dict[str, str]] = {}
    """What other tools call a key."""
    advice: ClassVar[dict[str, str]] = {}
    """For keys that people expect here, where another spelling is not the fix."""

    _node: Mapping = PrivateAttr()
    _meant: set[str] = PrivateAttr()
    _explained: list[Scalar] = PrivateAttr()

    @property
    def written_keys(self) -> list[Scalar]:
        """The keys that were given, and spelled as they are declared."""
        keys, values = self._node.keys, self._node.values
        return [key for name, key in keys.items() if key.text == name and key.span is not values[name].span]

    @property
    def explained_keys(self) -> list[Scalar]:
        """The unknown keys for which there is a better hint than a list of the known ones."""
        return self._explained

    def span(self, name: str | None = None) -> Span:
        """Where a key's value is, or the section."""
        return self._node.values.get(name or "", self._node).span

    def key_span(self, name: str) -> Span:
        return self._node.keys[name].span if name in self._node.keys else self._node.span

    def has(self, *names: str) -> bool:
        """Whether the author gave one of these keys, even if it could not be read."""
        return not self._meant.isdisjoint(names)

    def is_empty_list(self, name: str) -> bool:
        written = self._node.values.get(name)
        return isinstance(written, Sequence) and not written.items

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self if value is not None}

    @classmethod
    def prepare(cls, node: Node, reading: ReadContext) -> Mapping:
        """The node as a group of keys."""
        if cls.shorthand and not isinstance(node, Mapping):
            return as_mapping(node, *cls.shorthand)
        return expect_mapping(node, reading)

    @classmethod
    def expect_entries(cls, node: Node, reading: ReadContext) -> Mapping:
        """The node as a group of named sections of this kind."""
        return expect_mapping(node, reading)

    @classmethod
    def advice_for(cls, name: str, given: Mapping) -> str | None:
        """What to do about an unknown key, which may depend on its value and on the keys beside it."""
        return cls.advice.get(name) or (advice_on_env(given.values[name]) if name in VARIABLE_KEYS else None)

    @classmethod
    def check_entries(cls, group: Mapping, reading: ReadContext) -> None:
        """Raises `Mistake` if the group as a whole is something other than named sections of this kind."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: object, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.with_info_plain_validator_function(cls._read)

    @classmethod
    def _read(cls, node: Node, info: ValidationInfo[Any]) -> Self:
        reading = read_context(info)
        if isinstance(node, Mapping):
            refuse_joined_keys(node)
        given = with_orphan_keys_indented(
            cls.prepare(node, reading), lambda name: bool(cls.guess(name)), reading.report
        )
        known, meant = cls._known_keys(given, reading)
        absent = declared_keys(cls).keys() - meant
        values: dict[str, Any] = {}
        for name, value in known.values.items():
            attribute, _ = declared_keys(cls)[name]
            # A bare value is called by the key that the author wrote.
            label = reading.key if value is node else name
            warn_of_key_in_text(value, absent, reading.report)
            warn_of_key_in_group(name, value, absent, reading.report)
            values[attribute] = _attempt(_key_adapter(cls, name), value, ReadContext(reading.report, label))
        section = cls.model_construct(**values)
        section._node, section._meant = known, meant
        unknown = [] if "fields" in given.keys else [name for name in given.keys if name not in declared_keys(cls)]
        section._explained = [given.keys[name] for name in unknown if cls.advice_for(name, given) or cls.guess(name)]
        section._check_presence(reading)
        return section

    @classmethod
    def _known_keys(cls, given: Mapping, reading: ReadContext) -> tuple[Mapping, set[str]]:
        known, meant = Mapping({}, {}, given.span), set(given.keys)
        for name, written in given.keys.items():
            read_as: str | None = name
            if name not in declared_keys(cls):
                # A typo is read as what was meant, so that mistakes below it are found as well.
                is_advised = bool(cls.advice_for(name, given))
                is_habit = is_advised or name in cls.habits
                read_as = None if is_habit else closest(name, declared_keys(cls).keys() - given.keys.keys())
                guess = None if is_advised else read_as or cls.guess(name)
                meant.add(guess or name)
                message = f"{repr(reading.key) if reading.key else 'a spec'} has no key '{name}'"
                span = written.span
                if guess == "api_key_env" or name == "api_key":
                    span = given.values[name].span.masked().file.span(span.start, span.end)
                is_variable = reading.key in VARIABLE_KEYS and not guess
                help = advice_on_env(given) if is_variable else cls._advice(written, given, guess)
                reading.report.error(codes.UNKNOWN_KEY, span, message, help)
            if read_as:
                known.keys[read_as], known.values[read_as] = written, given.values[name]
        return known, meant

    @classmethod
    def guess(cls, name: str) -> str | None:
        if name in declared_keys(cls):
            return name
        similar = closest(name, [*declared_keys(cls), *cls.habits])
        return similar and cls.habits.get(similar, similar)

    @classmethod
    def _advice(cls, written: Scalar, given: Mapping, guess: str | None) -> str:
        before, value = written.span.file.text[: written.span.start].rstrip(), given.values[written.text]
        if before.endswith(",") and is_empty(value):
            return "between { }, a comma ends the text and a colon needs a space after it: quote text with commas"
        if written.text != written.text.strip():
            return "the key starts or ends with a character that only looks like a space: type the line again"
        if advice := cls.advice_for(written.text, given):
            return advice
        if not guess and "fields" in given.keys:
            return "if it is a field, indent it like the others under 'fields'"
        if guess:
            return did_you_mean(written.text, guess)
        known = f"the keys here are {listing(declared_keys(cls), 'and')}"
        above = next((first for first, second in pairwise(given.keys) if second == written.text), None)
        if above and isinstance(group := given.values[above], Mapping) and is_on_own_lines(group):
            return f"{known}; if it belongs under '{above}', indent it further"
        return known

    def _check_presence(self, reading: ReadContext) -> None:
        for name, example in self.required.items():
            if not self.has(name):
                reading.report.error(codes.MISSING_KEY, self.span(), f"'{name}' is missing", f"add '{name}: {example}'")
        for group in self.exclusive:
            present = [name for name in self._node.keys if name in group]
            if len(present) > 1:
                message = f"'{present[1]}' cannot be used with '{present[0]}' on line {self.key_span(present[0]).line}"
                reading.report.error(codes.CONFLICTING_KEYS, self.key_span(present[1]), message, "keep one of them")


@cache
def declared_keys(section: type[Section]) -> dict[str, tuple[str, FieldInfo]]:
    """The attribute and the declaration of each key."""
    section.model_rebuild()
    keys = {field.alias or attribute: (attribute, field) for attribute, field in section.model_fields.items()}
    return {name: declared for name, declared in keys.items() if name not in section.without}


@cache
def _key_adapter(section: type[Section], name: str) -> TypeAdapter[Any]:
    _, field = declared_keys(section)[name]
    return TypeAdapter(field.rebuild_annotation())


def _attempt(adapter: TypeAdapter[S], node: Node, reading: ReadContext) -> S | None:
    """The value, or None once its mistake is reported."""
    try:
        return adapter.validate_python(node, context=reading)
    except Mistake as mistake:
        reading.report.add(mistake.diagnostic)
        return None


def read_section(section: type[S], node: Node, report: Report, name: str = "") -> S | None:
    return _attempt(_adapter(section), node, ReadContext(report, name))


@cache
def _adapter(section: type[S]) -> TypeAdapter[S]:
    return TypeAdapter(section)


def as_mapping(node: Node, *names: str) -> Mapping:
    """A group in which each of these keys has `node` as its value."""
    return Mapping(dict.fromkeys(names, node), {name: Scalar(name, name, node.span) for name in names}, node.span)


class Entries(Generic[S]):
    """A group whose keys the author chooses. An entry is None if it could not be read."""

    def __init__(self, entries: Iterable[tuple[Scalar, S | None]] = ()) -> None:
        self._entries = tuple(entries)

    def __iter__(self) -> Iterator[tuple[Scalar, S | None]]:
        return iter(self._entries)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: object, handler: GetCoreSchemaHandler) -> CoreSchema:
        (section,) = get_args(source)

        def read(node: Node, info: ValidationInfo[Any]) -> "Entries[S]":
            reading = read_context(info)
            group = section.expect_entries(node, reading)
            refuse_joined_keys(group)
            section.check_entries(group, reading)
            values = (read_section(section, value, reading.report, name) for name, value in group.values.items())
            return cls(zip(group.keys.values(), values, strict=True))

        return core_schema.with_info_plain_validator_function(read)
