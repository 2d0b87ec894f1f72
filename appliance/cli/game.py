"""`tagfloor game`."""

import click


@click.command()
def game() -> None:
    raise NotImplementedError
