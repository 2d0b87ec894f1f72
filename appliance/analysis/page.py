"""One self-contained HTML page of figures and tables. All text is escaped."""

import base64
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

from appliance.analysis.colours import COLOURS, GREY, INK
from appliance.storage.files.atomic import replace_file

_HALF, _WIDE = 5.2, 10.9  # inches, at which a chart's text is the size of a caption
_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "text.parse_math": False,  # a name may hold dollar signs
    "text.color": INK,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.titlesize": 10,
    "axes.axisbelow": True,
    "grid.color": "#e4e8ec",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "tagfloor",  # so that the same input gives the same page
}


@dataclass(frozen=True)
class Text:
    text: str
    is_note: bool = False  # set apart, as a caveat


@dataclass(frozen=True)
class Facts:
    """Large figures side by side, as pairs of a value and what it is."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class PageTable:
    title: str
    heads: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""
    wide: bool = False
    text_columns: int = 1  # these lead, and are set left; the rest are figures


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    svg: str  # in base64
    wide: bool


Block = Text | Facts | PageTable | Chart


class PageSection:
    """Narrow charts and tables stand two abreast, in the order added."""

    def __init__(self, title: str, lead: str) -> None:
        self.title, self.lead = title, lead
        self.blocks: list[Block] = []

    def add(self, *blocks: Block) -> None:
        self.blocks += blocks

    @contextmanager
    def chart(
        self, title: str, caption: str = "", height: float = 3.1, wide: bool = False
    ) -> Iterator[Figure]:
        """Yields an empty figure to draw on, in the page's style."""
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text
            figure = Figure((_WIDE if wide else _HALF, height), layout="constrained")
            yield figure
            image = io.BytesIO()
            figure.savefig(image, format="svg", dpi=150, metadata={"Date": None})
        self.add(Chart(title, caption, base64.b64encode(image.getvalue()).decode(), wide))


class Page:
    def __init__(self, title: str, subtitle: str = "") -> None:
        self.title, self.subtitle = title, subtitle
        self.sections: list[PageSection] = []

    def section(self, title: str, lead: str = "") -> PageSection:
        self.sections.append(PageSection(title, lead))
        return self.sections[-1]

    def html(self) -> str:
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("appliance.analysis", "templates"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters["kind"] = lambda block: type(block).__name__
        return templates.get_template("page.html").render(page=self, version=version("tagfloor"))

    def save(self, path: Path) -> None:
        replace_file(path, self.html().encode(errors="replace"))

    def save_charts(self, folder: Path) -> None:
        """Each as an SVG, named after its title."""
        used: Counter[str] = Counter()
        for block in (block for section in self.sections for block in section.blocks):
            if isinstance(block, Chart):
                name = re.sub(r"\W+", "-", block.title.lower())[:60].strip("-")
                used[name] += 1
                name += f"-{used[name]}" * (used[name] > 1)
                replace_file(folder / f"{name}.svg", base64.b64decode(block.svg))
