"""The `agentc` command."""

import click

from agentc_compiler.cli.build import build, check
from agentc_compiler.cli.init import init
from agentc_compiler.cli.run import run


@click.group(commands=[init, build, check, run], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="agentc-compiler", prog_name="agentc")
def main() -> None:
    """Compile YAML specs of AI agents to typed Python, and run them."""
