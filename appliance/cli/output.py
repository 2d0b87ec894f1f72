"""Results on standard output; progress and messages on standard error."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import click

ENGINE_SUMMARY = (
    "{ticks} ticks ({late} late, {missed} missed), {frames} frames. Players: {players}. "
    "Tags: {tags}. Work per tick: {work[median_ms]:.2f} ms median, {work[p99_ms]:.2f} ms at 99 %."
)

_Figures = TypeVar("_Figures")


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with how much is done."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)


def tell(message: str) -> None:
    click.echo(message, err=True)


def print_text(figures: _Figures, as_json: bool, text: Callable[[_Figures], str]) -> None:
    click.echo(json.dumps(figures, indent=2) if as_json else text(figures))


def print_figures(figures: Mapping[str, Any], as_json: bool, sentence: str) -> None:
    print_text(figures, as_json, sentence.format_map)
