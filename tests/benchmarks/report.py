#!/usr/bin/env python3
"""Put the benchmark's output, read from standard input, into docs/performance.md.

The standard rows make the table and the chart, and the rows of --camera make the camera table.
"""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
ROW = re.compile(
    r" *(?P<ours>\S+) +(?P<npp>\S+) +(?P<floor>\S+) +(?P<target>\S+) [ !] *\S+ +\S+ +\S+"
    r" (?P<size>\d+x\d+) +(?P<input>\S+) +(?P<pipeline>.*?)(?: # .*)?"
)
LIST = re.compile(r"=(-?\d\.\d+|<\S+?>),\S*")
SIZES = ("1920x1080", "3840x2160")
LABEL_WIDTH, BAR_WIDTH, LINE = 380, 400, 16


@dataclass(frozen=True)
class Times:
    ours: str
    npp: str
    floor: str
    target: str

    def ours_marked(self) -> str:
        misses = self.target != "-" and float(self.ours) > float(self.target)
        return f"**{self.ours}**" if misses else self.ours

    def gain(self) -> float | None:
        return None if self.npp == "-" else float(self.npp) / float(self.ours)


Rows = dict[tuple[str, str], dict[str, Times]]


def read_rows(lines: list[str]) -> Rows:
    rows: Rows = {}
    for match in filter(None, map(ROW.fullmatch, lines)):
        times = Times(*match.group("ours", "npp", "floor", "target"))
        rows.setdefault((match["pipeline"], match["input"]), {})[match["size"]] = times
    return rows


def shorten(pipeline: str) -> str:
    pipeline = LIST.sub(r"=\1,...", pipeline)
    elements = pipeline.split(" ! ")
    return pipeline if len(elements) < 3 else f"{elements[0]} ! ..."


def write_table(rows: Rows) -> str:
    lines = ["| Elements | Input | Ours | NPP | Floor | Target | NPP / ours |", "|---" * 7 + "|"]
    for (pipeline, source), by_size in rows.items():
        sizes = [by_size[size] for size in SIZES]
        columns = [
            [times.ours_marked() for times in sizes],
            [times.npp for times in sizes],
            [times.floor for times in sizes],
            [times.target for times in sizes],
            [f"{gain:.1f}" if (gain := times.gain()) else "-" for times in sizes],
        ]
        cells = ["" if set(column) == {"-"} else " / ".join(column) for column in columns]
        lines.append(f"| `{shorten(pipeline)}` | {source} | {' | '.join(cells)} |")
    return "\n".join(lines)


def draw_chart(rows: Rows) -> str:
    gains = [
        (gain, f"{shorten(pipeline)}, {source}")
        for (pipeline, source), by_size in rows.items()
        if (gain := by_size[SIZES[-1]].gain())
    ]
    gains.sort(reverse=True)
    unit = BAR_WIDTH / gains[0][0]
    width, height = LABEL_WIDTH + BAR_WIDTH + 50, (len(gains) + 3) * LINE
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LABEL_WIDTH}" y="{LINE}">Times as fast as NPP, at 4K; the line is 2x</text>',
    ]
    for index, (gain, label) in enumerate(gains):
        y, length = (index + 2) * LINE, round(gain * unit)
        parts += [
            f'<text x="{LABEL_WIDTH - 6}" y="{y + 10}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{y}" width="{length}" height="12" fill="#2a78b5"/>',
            f'<text x="{LABEL_WIDTH + max(length, round(2 * unit)) + 4}" y="{y + 10}">'
            f"{gain:.1f}</text>",
        ]
    x = LABEL_WIDTH + round(2 * unit)
    parts += [f'<path d="M{x} {2 * LINE - 4}V{height - LINE}" stroke="black"/>', "</svg>\n"]
    return "\n".join(parts)


def replace_section(name: str, text: str) -> None:
    page = DOCS / "performance.md"
    section = f"(?<=<!-- {name} -->\n).*(?=<!-- end of {name} -->)"
    updated, count = re.subn(section, lambda _: text, page.read_text(), flags=re.DOTALL)
    if not count:
        sys.exit(f"{page} has no <!-- {name} --> and <!-- end of {name} -->")
    page.write_text(updated)


def main() -> None:
    lines = sys.stdin.read().splitlines()
    rows = read_rows(lines)
    if not rows or any(set(by_size) != set(SIZES) for by_size in rows.values()):
        sys.exit("report.py takes the output of a whole ./run benchmark")
    card = lines[0].partition(". Microseconds")[0]
    summary = [f"{line}." for line in lines if line.startswith("Geometric mean")]
    text = "\n\n".join(["", f"{card}. {lines[1]}", write_table(rows), *summary, ""])[1:]
    if any(pipeline.startswith("cudaresize") for pipeline, _ in rows):
        replace_section("camera table", text)
    else:
        replace_section("table", text)
        (DOCS / "performance.svg").write_text(draw_chart(rows))


if __name__ == "__main__":
    main()
