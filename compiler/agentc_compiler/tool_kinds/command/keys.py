"""The keys of a `command` tool."""

from agentc_compiler.spec.kind import KindKeys
from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.sections import Section, key
from agentc_compiler.spec.reading.values import FilledPairs, Items, Template, Text


class CommandSpec(Section):
    """A program to run."""

    shorthand = ("run",)
    required = {"run": '[wc, -w, --, "{{ args.path }}"]'}
    habits = table({"cmd command program argv": "run", "input": "stdin"})
    advice = table(
        {
            "args arguments": "write them in 'run', after the program",
            "environment": "write 'env'",
            "shell": "remove it: no shell reads a command",
            "cwd dir directory": "remove it: a program runs in the project's folder",
            "timeout returns description approval": "indent it less, so that it stands beside 'command'",
        }
    )

    run: Items[Text] | None = key("The program, which the project has to allow, and a template for each argument.")
    stdin: Template | None = key("What the program reads: a template.")
    env: FilledPairs | None = key("Environment variables for it, each a template.")


class CommandKeys(KindKeys):
    example = "command"
    advice = table({"run stdin": "move it under 'command'"})

    command: CommandSpec | None = key("Makes this a tool that runs a program on the same machine.")
