"""A review as text, Markdown, JSON and GitHub's annotations."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Literal

import click

from agentc_commands.diff.changes import Change, Group, Review, quote, written
from agentc_compiler.diagnostics.escapes import visible
from agentc_compiler.diagnostics.render import annotation

_TITLES: dict[Group, str] = {
    "break": "What breaks calling code",
    "permission": "What it newly may do",
    "model": "What changed for the model",
    "note": "Notes",
}
_ADVICE: dict[Group, str] = {
    "break": "have an engineer change the calling code along with this",
    "permission": "make sure that the agent should be able to do this",
    "model": "run the agent's tests to see how it behaves now",
    "note": "consider this before you merge",
}
_LEVELS: dict[Group, Literal["error", "warning"]] = {"break": "error", "permission": "warning"}
_COLOURS = {"break": "red", "permission": "yellow", "+": "green", "-": "red"}


def _sections(review: Review) -> Iterator[tuple[str | None, list[tuple[Group, list[Change]]]]]:
    """By agent and then by group, the gravest first. What concerns no one agent comes last."""
    ordered = sorted(review.changes, key=lambda c: (c.agent is None, c.agent or "", list(_TITLES).index(c.group)))
    for agent, changes in groupby(ordered, lambda change: change.agent):
        yield agent, [(group, list(members)) for group, members in groupby(changes, lambda change: change.group)]


def _ordered(review: Review) -> list[Change]:
    return [change for _, groups in _sections(review) for _, changes in groups for change in changes]


def _summary(review: Review) -> str:
    since = f"since {quote(review.ref)}"
    if not review.changes:
        return f"No change to the agents {since}."
    nouns = {"break": "break", "permission": "new permission", "model": "change", "note": "note"}
    counts = {noun: sum(change.group == group for change in review.changes) for group, noun in nouns.items()}
    found = ", ".join(f"{count} {noun}{'' if count == 1 else 's'}" for noun, count in counts.items() if count)
    return f"Found {since}: {found}."


def _text(review: Review) -> str:
    lines = []
    for agent, groups in _sections(review):
        lines.append(click.style(visible(agent) if agent else "The project", bold=True))
        for group, changes in groups:
            lines.append(f"  {click.style(_TITLES[group], fg=_COLOURS.get(group), bold=True)}")
            for change in changes:
                lines.append(f"    {visible(change.span.file.path)}:{change.span.line}: {written(change.message)}")
                lines += (f"      {click.style(_spaced(line), fg=_COLOURS.get(line[0]))}" for line in change.lines)
        lines.append("")
    return "\n".join([*lines, written(_summary(review)), ""])


def _markdown(review: Review) -> str:
    lines = ["## Changes to the agents", "", written(_summary(review), _code)]
    for agent, groups in _sections(review):
        lines += ["", f"### {_code(visible(agent)) if agent else 'The project'}"]
        for group, changes in groups:
            lines += ["", f"**{_TITLES[group]}**", ""]
            for change in changes:
                place = _code(f"{visible(review.folder + change.span.file.path)}:{change.span.line}")
                lines.append(f"- {written(change.message, _code)} ({place})")
                if change.lines:
                    fence = _fence("\n".join(change.lines), 3)
                    lines += (f"  {line}" for line in (f"{fence}diff", *map(_spaced, change.lines), fence))
    return "\n".join([*lines, ""])


def _code(text: str) -> str:
    """In a code span, nothing is markup, a link or a mention."""
    fence, space = _fence(text, 1), " " if not text or text != text.strip("` ") else ""
    return f"{fence}{space}{text}{space}{fence}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _spaced(line: str) -> str:
    return f"{line[0]} {line[1:]}"


def _json(review: Review) -> str:
    changes = [
        {
            "agent": change.agent,
            "group": change.group,
            "file": change.span.file.path,
            "line": change.span.line,
            "message": written(change.message),
            "diff": list(change.lines),
        }
        for change in _ordered(review)
    ]
    return json.dumps({"version": 1, "ref": review.ref, "breaks": review.breaks, "changes": changes}, indent=2) + "\n"


def _github(review: Review) -> str:
    def line(change: Change) -> str:
        subject, group = f"{visible(change.agent)}: " if change.agent else "", change.group
        text = "\n".join([subject + written(change.message), *map(_spaced, change.lines), f"help: {_ADVICE[group]}"])
        return annotation(_LEVELS.get(group, "notice"), change.span, _TITLES[group], text, review.folder)

    return "".join(map(line, _ordered(review))) + f"{written(_summary(review))}\n"


FORMATS: dict[str, Callable[[Review], str]] = {"text": _text, "markdown": _markdown, "json": _json, "github": _github}
