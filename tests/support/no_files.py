"""A run that can open no more files. It has a process of its own, since the limit would hit other tests' threads."""

import json
import subprocess
import sys

PROGRAM = """
import asyncio, json, resource, sys

from agentc_runtime import ToolCallPart, ToolError
from agentc_runtime.testing import ScriptedModel
from generated.example import Deps, agent

tool, warming, starved = json.loads(sys.argv[1])


async def run(deps):
    await agent.run("Go.", deps=Deps(**deps), model=ScriptedModel([ToolCallPart(tool), "Done."]))


async def main():
    await run(warming)  # Imports need files too.
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        await run(starved)
    except ToolError as error:
        print(error)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


asyncio.run(main())
"""


def error_without_files(scratch, tool, warming, starved):
    """Calls the tool with the first deps, and then with the second, which have to need a new connection."""
    command = [sys.executable, "-c", PROGRAM, json.dumps([tool, warming, starved])]
    return subprocess.run(command, cwd=scratch.root, capture_output=True, text=True, check=True).stdout
