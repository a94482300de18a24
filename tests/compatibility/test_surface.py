"""The public names, parameters, commands, flags, routes and codes are those in surface.txt.

After adding one, `UPDATE_GOLDEN=1` rewrites that file for review. Each release leaves a copy of it in surfaces/,
which is never changed, and from which nothing may go missing.
"""

import importlib
import inspect
import os
import pkgutil
from pathlib import Path

import click
import pytest

import agentc_runtime
from agentc_runtime.serving import create_app
from support.codes import code_names
from support.project import main

SURFACE = Path(__file__).with_name("surface.txt")
MADE_ONLY_BY_AGENTC = ("Agent", "AgentRun", "App", "Paused", "ReplySink", "RunContext", "StreamedRun", "Tool")


def parameters(function):
    """Without the types and the values of defaults, which Pythons print differently."""
    signature = inspect.signature(function)
    bare = (
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for each in signature.parameters.values()
        if not each.name.startswith("_")
    )
    return str(inspect.Signature(bare, __validate_parameters__=False)).replace("Ellipsis", "...")


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("agentc_runtime")


def described(name, thing, *, with_members):
    if inspect.isroutine(thing) and is_ours(thing):
        yield name + parameters(thing)
    elif not (inspect.isclass(thing) and is_ours(thing)):
        yield name
    else:
        is_made = inspect.isfunction(thing.__init__) and (
            ".compiled." in name or thing.__name__ not in MADE_ONLY_BY_AGENTC
        )
        yield name + (parameters(thing.__init__).replace("self, ", "") if is_made else "")
        own = {key for base in thing.__mro__ if is_ours(base) for key in [*vars(base), *inspect.get_annotations(base)]}
        for member in sorted(key for key in own if with_members and not key.startswith("_")):
            yield from described(f"{name}.{member}", getattr(thing, member, None), with_members=False)


def python_names():
    inner = (found.name for found in pkgutil.walk_packages(agentc_runtime.__path__, "agentc_runtime."))
    for path in ["agentc_runtime", *sorted(name for name in inner if "._" not in name and ".for_" not in name)]:
        module = importlib.import_module(path)
        for name in module.__all__:
            is_opaque = ".compiled" in path or name == "Tool"
            yield from described(f"{path}.{name}", getattr(module, name), with_members=not is_opaque)


def commands(group=main, prefix="agentc"):
    for name, command in sorted(group.commands.items()):
        yield " ".join([prefix, name, *map(option, command.params)])
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")


def routes(scratch):
    agent = scratch.agent("tools: {ask: {description: Ask., external: true}}", "name").agent
    for path, operations in sorted(create_app([agent], mcp=True).openapi()["paths"].items()):
        for method, operation in sorted(operations.items()):
            names = [f"?{each['name']}" for each in operation.get("parameters", ()) if each["in"] == "query"]
            yield " ".join(["route", method.upper(), path, *names])


def option(parameter):
    choices = f"={'|'.join(parameter.type.choices)}" if isinstance(parameter.type, click.Choice) else ""
    return "/".join(parameter.opts) + choices if isinstance(parameter, click.Option) else parameter.human_readable_name


def parts(line):
    """What a line names, the parts that callers give by position, and those that they give by name."""
    name, bracket, inside = line.removesuffix(")").partition("(")
    if bracket:
        by_position, _, by_name = inside.partition("*, ")
        return name, by_position.replace(",", " ").split(), by_name.replace(",", " ").split()
    if not line.startswith(("agentc ", "route ")):
        return line, [], []
    words = line.split()
    named = [word for word in words if word[0] in "-?"]
    arguments = [word for word in words if word.isupper() and words[0] == "agentc"]
    choices = [f"{word.partition('=')[0]}={each}" for word in named for each in word.partition("=")[2].split("|")]
    return " ".join(word for word in words if word not in (*named, *arguments)), arguments, choices


def still_takes(now, then):
    (_, by_position, by_name), (_, old_by_position, old_by_name) = now, then
    added = {*by_position[len(old_by_position) :], *by_name} - {*old_by_name}
    return (
        len(by_position) >= len(old_by_position)
        and all(new in (old, f"{old}=...") for old, new in zip(old_by_position, by_position, strict=False))
        and all({old, f"{old}=..."} & {*by_position, *by_name} for old in old_by_name)
        and all("=" in new or new.startswith("*") or new.isupper() for new in added)
    )


@pytest.mark.parametrize("released", sorted(SURFACE.with_name("surfaces").iterdir()), ids=lambda file: file.stem)
def test_nothing_that_a_release_had_is_gone(released):
    current = {found[0]: found for found in map(parts, SURFACE.read_text().splitlines())}
    old = map(parts, released.read_text().splitlines())
    assert [then for then in old if not (then[0] in current and still_takes(current[then[0]], then))] == []


@pytest.mark.parametrize(
    ("then", "now"),
    [("f(a, b)", "f(b, a)"), ("f(a=...)", "f(a)"), ("f(a)", "f(a, *, b)"), ("agentc a --b=c|d", "agentc a --b=c")],
)
def test_a_break_would_be_noticed(then, now):
    assert not still_takes(parts(now), parts(then))


def test_the_surface_is_as_pinned(scratch):
    lines = [*commands(), *routes(scratch), *(f"code {name}" for name in code_names()), *python_names()]
    if os.environ.get("UPDATE_GOLDEN"):
        SURFACE.write_text("\n".join(lines) + "\n")
    assert lines == SURFACE.read_text().splitlines()
