"""`tagfloor roles`."""

import click


@click.command()
def roles() -> None:
    raise NotImplementedError
