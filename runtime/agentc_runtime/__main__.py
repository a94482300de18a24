"""`python -m agentc_runtime`: the commands for a folder that `agentc package` wrote."""

from pathlib import Path

from agentc_runtime._extras import needs_extra

with needs_extra("serving"):
    import click

from agentc_runtime._cli.commands import shared_commands
from agentc_runtime._cli.console import tolerate_any_text
from agentc_runtime._cli.packaged import PackagedAgents


@click.group(
    commands=shared_commands(lambda: PackagedAgents(Path.cwd())),
    context_settings={"help_option_names": ["-h", "--help"]},
)
def _main() -> None:
    """Run the agents in this folder, which 'agentc package' wrote."""
    tolerate_any_text()


if __name__ == "__main__":
    _main()
