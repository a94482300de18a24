"""`agentc dev`."""

import asyncio
import os
import threading
import webbrowser
from contextlib import suppress

import click

from agentc_commands.cli.reporting import find_project
from agentc_commands.playground.server import listen, serve


def open_playground(port: int | None, model: str | None, *, browser: bool) -> None:
    project = find_project()
    try:
        listener = listen(project, port)
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise click.ClickException(f"Cannot use port {port}: {reason}. Leave out --port to get a free one.") from None

    def announce(address: str) -> None:
        click.echo(address)
        click.echo("The playground is at this address. Press Ctrl-C to stop it.", err=True)
        if browser:  # Opening some browsers lasts until they are closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    with listener, suppress(KeyboardInterrupt):
        asyncio.run(serve(project, listener, model, announce))
