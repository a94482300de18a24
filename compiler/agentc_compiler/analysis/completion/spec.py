"""What can be written at a cursor in a spec or a shared file."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from agentc_compiler.analysis import spelling
from agentc_compiler.analysis.completion import surroundings, vocabulary
from agentc_compiler.analysis.completion.cursor import Cursor
from agentc_compiler.analysis.completion.declared import (
    after_name,
    declared_keys_at,
    declared_values,
    entry,
    leaves,
    new_names,
    wants_dash,
)
from agentc_compiler.analysis.completion.expressions import Hearing, in_tag
from agentc_compiler.analysis.completion.item import Offer, escaped, respelled
from agentc_compiler.analysis.completion.surroundings import ColumnsOf
from agentc_compiler.analysis.completion.tags import OpenTag
from agentc_compiler.analysis.completion.trial import Listener, Trial
from agentc_compiler.analysis.completion.typed import takes_file, typed_keys, typed_values
from agentc_compiler.analysis.keys import Group, Key, Named
from agentc_compiler.analysis.places import text_under
from agentc_compiler.expressions.cursor import Visit
from agentc_compiler.project.files import from_root
from agentc_compiler.project.layout import Project
from agentc_compiler.spec.evals import EvalSpec
from agentc_compiler.spec.workflow import WorkflowSpec
from agentc_compiler.syntax.cursor import CURSOR, Names, Wanted, holds_cursor
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar, Sequence
from agentc_compiler.types.citation import CITATION
from agentc_compiler.types.words import PRIMITIVES

_LABELS = Key(EvalSpec, "expected")
_NO_TAGS = ("prose", "type", "model", "python", "data", "number")


class _Heard(NamedTuple):
    names: list[Names]
    wanted: list[Wanted]
    is_expression: bool
    """Whether the checker took the cursor's word for one."""


class SpecOffers:
    def __init__(self, cursor: Cursor, trial: Trial, project: Project, columns_of: ColumnsOf) -> None:
        self._cursor, self._trial, self._project, self._columns_of = cursor, trial, project, columns_of
        self._holds = {leaf.reader.holds for leaf in leaves(cursor)}

    def all(self) -> Iterator[Offer]:
        cursor = self._cursor
        if cursor.is_value and (tag := OpenTag.at_end_of(cursor.before)):
            yield from self._in_tag(tag) if not self._holds.issubset(_NO_TAGS) else ()
            return
        if cursor.is_value and not cursor.follows_key and cursor.may_be_key and self._prefers_keys:
            yield from self._laid_out(self._keys())
        if cursor.is_value:
            dash = "- " * cursor.lacks_dash
            yield from (replace(offer, snippet=dash + offer.written) for offer in self._values())
        if cursor.may_be_key and not (cursor.is_value and self._prefers_keys):
            yield from self._laid_out(self._keys())
        elif cursor.is_value and not cursor.before and cursor.scalar.style == "plain" and not cursor.may_be_key:
            yield from self._keys_below()

    @property
    def _prefers_keys(self) -> bool:
        """A word on a line of its own is a key more often than a value, but not so after a dash."""
        return not self._cursor.follows_dash and not self._cursor.lacks_dash

    def _keys(self) -> list[Offer]:
        cursor = self._cursor
        offers = [*declared_keys_at(cursor)]
        forms = cursor.place.forms
        if forms and not self._holds and not any(isinstance(form, Named) for form in forms):
            return offers
        names, wanted, _ = self._heard(cursor.root_with_key())
        known = [*self._columns(), *(offer for each in names for offer in self._named(each))]
        value = after_name(cursor)
        known = [replace(offer, reopen=True) for offer in known if offer.label not in cursor.sibling_names]
        offers += [*typed_keys(wanted, cursor), *(entry(offer, value, cursor) for offer in known)]
        is_open = not (offers or names) or cursor.place.key == _LABELS
        return [*offers, *new_names(cursor, is_open=is_open)]

    def _laid_out(self, keys: list[Offer]) -> Iterator[Offer]:
        """With the dash that they need, and with further lines below the key."""
        cursor = self._cursor
        dash = "- " * (cursor.lacks_dash or wants_dash(cursor))
        for offer in keys:
            yield replace(offer, snippet=dash + offer.written.replace("\n", "\n" + cursor.margin + " " * len(dash)))

    def _keys_below(self) -> Iterator[Offer]:
        """Where a value is to follow on the same line, keys go between brackets or on the next."""
        cursor = self._cursor
        if not any(isinstance(form, Group | Named) for form in cursor.place.forms):
            return
        if self._holds:  # The usual value is short, and its list should stay so.
            inside = "- $0" if wants_dash(cursor) and not cursor.in_flow else "$0"
            keys = [Offer("…", "snippet", "the longer form, with keys", "", inside, reopen=True)]
        else:
            dash = "- " * (wants_dash(cursor) and not cursor.in_flow)
            keys = [
                replace(key, snippet=dash + key.written.replace("\n", "\n" + " " * len(dash))) for key in self._keys()
            ]
        for key in keys:
            yield replace(key, snippet=cursor.group(key.written).lstrip(" ").replace("\n", "\n" + cursor.margin))

    def _values(self) -> Iterator[Offer]:
        cursor, holds, span = self._cursor, self._holds, self._cursor.scalar.span
        if holds & {"text", "type", "filled", "data", "sql"}:
            names, wanted, is_expression = self._heard(
                cursor.root_with_text(CURSOR) if holds == {"text"} else cursor.top.node
            )
            holds = {"expression"} if holds == {"text"} and is_expression else holds
            yield from self._types(names) if "type" in holds else (one for each in names for one in self._named(each))
            yield from typed_values(wanted, cursor)
            holds = holds | {"file"} if takes_file(wanted) else holds
        if "model" in holds:
            yield from surroundings.models(self._project, span)
        if "file" in holds:
            for offer in surroundings.files(self._project, cursor.before, span):
                yield from self._as_part(offer)
        if "python" in holds:
            yield from surroundings.python_names(self._project, cursor.before)
        if "expression" in holds:
            yield from self._in_tag(OpenTag("", "", cursor.before))
        yield from declared_values(cursor)

    def _types(self, names: list[Names]) -> Iterator[Offer]:
        if self._cursor.place.name is None:  # The items of a list are the author's own allowed values.
            return iter(())
        *before, typed = re.split(r"[\s(]+", self._cursor.before)
        last = before[-1] if before else ""
        if last in ("list", "map"):
            offers = [Offer("of", "keyword", snippet="of ", reopen=True)]
        elif last not in ("", "of", "optional", "or"):
            offers = [Offer("or", "keyword", "", "A value of either type.", "or ", reopen=True)]
        else:
            offers = [
                *(Offer(name, "type", detail, about or "") for each in names for name, detail, about in each.known),
                *(Offer(name, "type", "", vocabulary.TYPES[name]) for name in (*PRIMITIVES, CITATION)),
                *(
                    Offer(name, "keyword", "", about, f"{name} ", True)
                    for name, about in vocabulary.TYPE_PREFIXES.items()
                ),
            ]
        if not self._cursor.before and self._cursor.scalar.style == "plain":
            offers.append(Offer("[ ]", "snippet", "allowed values", "One of these words.", "[${1:first}, ${2:second}]"))
        return (replace(offer, typed=len(typed)) for offer in offers)

    def _named(self, names: Names) -> Iterator[Offer]:
        cursor = self._cursor
        typed = len(re.split(r"\W", cursor.before)[-1]) if names.among_words else None
        for name, detail, about in names.known:
            write = escaped if names.among_words else cursor.worded if names.kind == "value" else cursor.spelled
            offer = Offer(name, names.kind, detail, about or "", write(name), typed=typed)
            yield from self._as_part(offer) if names.among_words else [offer]

    def _columns(self) -> Iterator[Offer]:
        place = self._cursor.place
        if place.parent and place.key == _LABELS and (rows := text_under(place.parent, "rows")):
            path, tree = from_root(rows, self._cursor.scalar.span), self._project.tree
            options = text_under(place.parent, "sheet"), text_under(place.parent, "encoding")
            is_there = tree.is_inside(path) and tree.is_file(path)
            for name in self._columns_of(self._project.root / path, *options) if is_there else ():
                yield Offer(name, "column", "", f"A column of {rows}.", self._cursor.spelled(name))

    def _in_tag(self, tag: OpenTag) -> Iterator[Offer]:
        cursor = self._cursor

        def checked() -> list[Offer]:
            hearing = Hearing(tag, {place.node.span.start for place in cursor.place.outwards()})
            self._check(cursor.root_with_text(tag.ended()), hearing)
            return hearing.offers

        for offer in in_tag(tag, checked, lambda typed: surroundings.files(self._project, typed, cursor.scalar.span)):
            yield from self._as_part(offer)

    def _as_part(self, offer: Offer) -> Iterator[Offer]:
        """For a part of a longer text. Nothing, if the text would need quotes to hold it."""
        style, snippet = self._cursor.scalar.style, offer.written
        if style == "plain" and spelling.ends_plain(offer.text, in_flow=self._cursor.in_flow):
            if offer.kind == "filter":  # Its name is still of use, without the arguments.
                yield replace(offer, snippet=None, reopen=False)
            return
        if style == "double" and offer.text != offer.label and not re.search(r"['\\]", snippet):
            snippet = snippet.replace('"', "'")  # Easier to read than with backslashes.
        yield replace(offer, snippet=respelled(snippet, partial(spelling.within, style)))

    def _heard(self, root: Node) -> _Heard:
        heard: list[object] = []
        self._check(root, heard.append)
        return _Heard(
            [each for each in heard if isinstance(each, Names)],
            [each for each in heard if isinstance(each, Wanted)],
            any(isinstance(each, Visit) and each.source.text == CURSOR for each in heard),
        )

    def _check(self, root: Node, listener: Listener) -> None:
        if isinstance(root, Mapping):
            keys, values = dict(root.keys), dict(root.values)
            if self._cursor.top.sections() == [WorkflowSpec] and "steps" not in keys:
                keys["steps"], values["steps"] = Scalar("steps", "steps", root.span), Sequence((), root.span)
            for name in ("tests", "evals"):  # Nothing depends on the others, and they are often most of a file.
                if isinstance(group := values.get(name), Mapping):
                    kept = {key: value for key, value in group.values.items() if holds_cursor(value)}
                    values[name] = Mapping(kept, {key: group.keys[key] for key in kept}, group.span)
            root = Mapping(values, keys, root.span)
        self._trial.of_nodes(root, listener)
