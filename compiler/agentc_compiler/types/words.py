"""Parses a type that is written in words."""

import re
from collections.abc import Mapping
from typing import get_args

from agentc_compiler.diagnostics import Code, Mistake
from agentc_compiler.diagnostics.source import SourceFile
from agentc_compiler.diagnostics.wording import closest, did_you_mean
from agentc_compiler.ir.types import NULL, Kind, ListOf, MapOf, Primitive, Type, union
from agentc_compiler.spec.codes import AMBIGUOUS_TYPE
from agentc_compiler.syntax.codes import TOO_LARGE
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.syntax.yaml_errors import unnamed_fields
from agentc_compiler.types import codes

PRIMITIVES: Mapping[str, Type] = {kind: Primitive(kind) for kind in get_args(Kind) if kind != "null"}
RESERVED_WORDS = frozenset({*PRIMITIVES, "list", "map", "of", "optional", "or", "null"})

_MAX_DEPTH = 16
_LONGEST_RESPELT = 200
TOKEN = re.compile(r"[()]|[^\s()]+")
_OTHER_WORDS = {
    other: ours
    for ours, others in {
        "string": "str text strings varchar",
        "integer": "int long integers",
        "number": "float double real numbers",
        "boolean": "bool booleans",
        "decimal": "money",
        "datetime": "timestamp date-time",
        "url": "uri link httpurl anyurl",
        "email": "emailstr",
        "secret": "password secretstr",
        "json": "any object",
        "list": "array set",
        "map": "dict dictionary record",
        "optional": "nullable",
    }.items()
    for other in others.split()
}
_OTHER_FORMS = [
    (re.compile(pattern, re.IGNORECASE), ours)
    for pattern, ours in [
        (r"([\w-]+)\[\]", r"list of \1"),
        (r"^(.+?)\s*(\?|(\||\bor)\s*(null|none))$", r"optional \1"),
        (r"\b(?:list|array|set)\s*[\[<]([^\[\]<>]+)[\]>]", r"list of \1"),
        (r"\b(?:dict|map|record)\s*[\[<]\w+,\s*([^\[\]<>]+)[\]>]", r"map of \1"),
        (r"\boptional\s*[\[<]([^\[\]<>]+)[\]>]", r"optional \1"),
        (r"^union\[(\w+), *(\w+)\]$", r"\1 or \2"),
        (r"^(.+?),? \(?optional\)?$", r"optional \1"),
        (r"^\[(.+)\]$", r"list of \1"),
        (r"\s*\|\s*", " or "),
    ]
]


def parse_type(words: Scalar, named: Mapping[str, Type]) -> Type:
    """Raises `Mistake`."""
    try:
        return _Parser(words, named).parse()
    except Mistake as mistake:
        if mistake.diagnostic.code is codes.UNKNOWN_TYPE and (ours := in_spec_words(words.text, named)):
            raise Mistake(codes.UNKNOWN_TYPE, words.span, f"'{words.text}' is not a type", f"write '{ours}'") from None
        if mistake.diagnostic.code is codes.UNKNOWN_TYPE and (help := _other_intent(words.text, named)):
            raise Mistake(codes.UNKNOWN_TYPE, words.span, f"'{words.text[:60]}' is not a type", help) from None
        raise


def _other_intent(text: str, named: Mapping[str, Type]) -> str | None:
    """The fix, if this is something else that stands where a type should."""
    if len(text) > _LONGEST_RESPELT:
        return None
    if help := unnamed_fields(text):
        return help
    known = [*named, *RESERVED_WORDS, *_OTHER_WORDS]
    if (found := re.fullmatch(r"(.+?) *= *(.+)", text)) and (type_ := in_spec_words(found[1], named)):
        return f"write {{type: {type_}, default: {found[2]}}}"
    if found := re.fullmatch(r"(?:Literal|enum|one of) *[\[(](.+)[\])]", text, re.IGNORECASE):
        return f"write the allowed values as a list: [{found[1]}]"
    if re.fullmatch(r"\S+\.(json|ya?ml)", text):
        return "a schema's file goes under 'output_schema', 'deps_schema' or 'params_schema'"
    if text in ("None", "none", "void"):
        return "if a tool returns nothing, remove 'returns'; for a value that may be absent, write 'optional string'"
    values = re.split(r" *[|,/] *| or ", text)
    if len(values) > 1 and all(re.fullmatch(r"['\"]?[a-z\d][\w-]*['\"]?", v) and not closest(v, known) for v in values):
        return f"write the allowed values as a list: [{', '.join(values)}]"
    first, *rest = text.split() or [""]
    if rest and "or" not in rest and text[0].isupper() and not closest(first, known):
        return "this is read as a field; to describe one, write {type: ..., description: ...}, or check the indentation"
    return None


def in_spec_words(text: str, named: Mapping[str, Type]) -> str | None:
    """`text` in the language's words, if it is a type in the style of some other language."""
    if len(text) > _LONGEST_RESPELT:
        return None

    def respell_word(match: re.Match[str]) -> str:
        word = match[0].lower()
        return match[0] if match[0] in named else word if word in RESERVED_WORDS else _OTHER_WORDS.get(word, match[0])

    for _ in range(_MAX_DEPTH):
        for pattern, ours in _OTHER_FORMS:
            text = pattern.sub(ours, text)
    text = re.sub(r"\b(list|map)$", r"\1 of string", re.sub(r"[\w-]+", respell_word, text))
    try:
        _Parser(Scalar.whole_file(SourceFile("", text)), named).parse()
    except Mistake:
        return None
    return text


class _Parser:
    def __init__(self, words: Scalar, named: Mapping[str, Type]) -> None:
        self._words = words
        self._named = named
        self._tokens = list(TOKEN.finditer(words.text))
        self._position = 0

    def parse(self) -> Type:
        type_ = self._union(0)
        if self._next:
            help = "put 'or' between types; to describe a field, write {type: ..., description: ...}"
            raise self._mistake(f"the type ends before '{self._next}'", help)
        return type_

    @property
    def _next(self) -> str:
        return self._tokens[self._position][0] if self._position < len(self._tokens) else ""

    def _accept(self, word: str) -> bool:
        found = self._next == word
        self._position += found
        return found

    def _union(self, depth: int) -> Type:
        members = []
        while True:
            first = self._next
            members.append(self._member(depth))
            if self._next == "or" and first in ("list", "map", "optional"):
                prefix = first if first == "optional" else f"{first} of"
                help = f"write '{prefix} (A or B)', or '({prefix} A) or B'"
                raise self._mistake(f"it is not clear how far '{prefix}' reaches", help, AMBIGUOUS_TYPE)
            if not self._accept("or"):
                return union(*members)

    def _member(self, depth: int) -> Type:
        if depth > _MAX_DEPTH:
            raise self._mistake(f"this type is nested more than {_MAX_DEPTH} deep", "name its inner parts", TOO_LARGE)
        word = self._next
        if self._accept("("):
            inner = self._union(depth + 1)
            if not self._accept(")"):
                raise self._mistake("a parenthesis is not closed", "add ')'")
            return inner
        if self._accept("optional"):
            return union(self._member(depth + 1), NULL)
        if self._accept("list") or self._accept("map"):
            if not self._accept("of"):
                raise self._mistake(f"'{word}' needs the type of its items", f"write, for example, '{word} of string'")
            inner = self._member(depth + 1)
            return ListOf(inner) if word == "list" else MapOf(inner)
        if found := self._named.get(word) or PRIMITIVES.get(word):
            self._position += 1
            return found
        raise self._unknown(word)

    def _unknown(self, word: str) -> Mistake:
        if word in ("", ")", "or", "of"):
            return self._mistake("a type is missing here", "add a type, such as string")
        if similar := closest(word, [*self._named, *PRIMITIVES, "optional", "list", "map"]):
            return self._mistake(f"there is no type '{word}'", did_you_mean(word, similar))
        help = f"define it under 'types', or use one of {', '.join(PRIMITIVES)}; allowed values go in a list: [a, b]"
        return self._mistake(f"there is no type '{word}'", help)

    def _mistake(self, message: str, help: str, code: Code = codes.UNKNOWN_TYPE) -> Mistake:
        span = self._words.span_of(*self._tokens[self._position].span()) if self._next else self._words.span
        return Mistake(code, span, message, help)
