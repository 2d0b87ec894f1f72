"""`tagfloor hours`."""

import click


@click.command()
def hours() -> None:
    raise NotImplementedError


@click.command()
def venue() -> None:
    raise NotImplementedError
