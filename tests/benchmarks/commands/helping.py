import click

from appliance.cli import main
from tests.benchmarks.commands.cost import second_cost


def names(command):
    yield ()
    for name, inner in command.commands.items() if isinstance(command, click.Group) else ():
        yield from ((name, *rest) for rest in names(inner))


def rows(folder):
    costs = [second_cost(*name, "--help") for name in names(main)]
    slowest = max(costs, key=lambda cost: float(cost.split()[0]))
    yield f"`--help`, the slowest of {len(costs)}", slowest, ""
