"""An agent's variables, the code of its tools, and the programs and services that they use."""

import json
import os
import shlex
import shutil
from collections.abc import Iterator, Mapping, Set
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import JsonValue

from agentc_commands.doctor.findings import Finding, reach
from agentc_commands.running.agents import LoadedAgent
from agentc_commands.running.placeholders import missing_values, offline_agent
from agentc_compiler.ir.address import Address
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.implementation import Resource
from agentc_compiler.ir.placeholders import whole_placeholder
from agentc_runtime.for_commands import (
    InvalidValue,
    find_program,
    load_failures,
    makes_own_request,
    parse_deps,
    tool_address,
)


def check_parts(loaded: LoadedAgent, given: Mapping[str, JsonValue], passed: Set[str], root: Path) -> Iterator[Finding]:
    """`passed` are the deps that every caller supplies, so that their variables are not read."""
    source = loaded.source
    fields = source.deps_definition.fields
    given = {field.name: given[field.name] for field in fields if field.name in given}
    missing = missing_values("deps", source.deps.type, source.types, json.dumps(given))
    agent = offline_agent(loaded)
    deps, unfit = None, set[object]()
    try:
        deps = parse_deps(agent, json.dumps({**missing, **given}))
    except InvalidValue as error:
        unfit = {problem.location[0] for problem in error.problems if problem.location}
    for field in fields:
        subject = f"variable {field.env}"
        if field.name in given and field.name in unfit:
            yield Finding("wrong", f"dep {field.name}", "what --deps gives does not fit its type.")
        elif not field.env or field.name in given or field.name in passed:
            continue
        elif field.name in missing:
            yield Finding("wrong", subject, f"it is not set, and the dep '{field.name}' needs it.")
        elif field.name in unfit:
            yield Finding("wrong", subject, f"its value does not fit the type of the dep '{field.name}'.")
        else:
            yield Finding("ok", subject, "it is set." if os.environ.get(field.env, "").strip() else "it is optional.")
    yield from (Finding("wrong", "code", reason) for reason in load_failures(loaded.agent))
    reached: set[str] = set()
    for tool in source.all_tools:
        target = tool.implementation.target if makes_own_request(loaded.agent, tool.name) else None
        if isinstance(target, Resource) and target.noun == "command":
            yield _check_program(tool.name, shlex.split(target.name)[0], root)
        elif isinstance(target, Address):
            yield from _check_service(loaded, tool, deps, missing.keys() | passed - given.keys(), reached)


def _check_program(tool: str, program: str, root: Path) -> Finding:
    if shutil.which(root / program if os.sep in program else find_program(program)):
        return Finding("ok", f"tool {tool}", f"the program '{program}' is there.")
    return Finding("wrong", f"tool {tool}", f"the program '{program}' is not installed, or may not be run.")


def _check_service(
    loaded: LoadedAgent, tool: Tool, deps: object, unknown: Set[str], reached: set[str]
) -> Iterator[Finding]:
    subject, host_deps, source = f"service of {tool.name}", tool.implementation.host_deps, loaded.source
    if needed := sorted(host_deps & unknown):
        yield Finding("unchecked", subject, f"its address needs the dep '{needed[0]}', which --deps can give.")
        return
    try:
        args = json.dumps(whole_placeholder(tool.args.type, "args", source.types))
        url = tool_address(loaded.agent, tool.name, deps, args)
        parts = urlsplit(url)
        origin = f"{parts.scheme}://{parts.hostname}:{parts.port}"
    except Exception:  # Its words might quote a secret.
        yield Finding("unchecked", subject, "its address cannot be worked out without a call.")
        return
    if not host_deps and (parts.hostname or "") not in repr(tool.implementation.target).lower():
        yield Finding("unchecked", subject, "its address depends on the call.")
    elif origin not in reached:
        reached.add(origin)
        yield reach(subject, url, is_secret=bool(host_deps & source.secret_deps))
