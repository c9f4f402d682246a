#!/usr/bin/env python3
"""Put the benchmark's output, read from standard input, into docs/performance*.md.

The standard rows make the table and the chart, the rows of --camera make the camera table, and
those of --mode=cv-cuda the CV-CUDA table.
"""

from __future__ import annotations

import re
import sys
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
ROW = re.compile(
    r"(?P<times>[-\d. !]+) (?P<size>\d+x\d+) +(?P<input>\S+) +(?P<pipeline>.*?)(?: # .*)?"
)
LIST = re.compile(r"=(-?\d?\.\d+|<\S+?>|1(?=,\.)),\S*")
SIZES = ("1920x1080", "3840x2160")
LABEL_WIDTH, BAR_WIDTH, LINE = 380, 400, 16

# Each column's heading, and its place among the numbers that the benchmark prints.
NPP_COLUMNS = {"Ours": 0, "NPP": 1, "Floor": 2, "NPP / ours": 6}
CV_CUDA_COLUMNS = {
    "One pipeline": 0,
    "CV-CUDA": 1,
    "CV-CUDA / ours": 3,
    "16 pipelines": 4,
    "Its batch of 16": 5,
    "Its batch / ours": 7,
}

Rows = dict[tuple[str, str], dict[str, list[str]]]


def read_rows(lines: list[str]) -> Rows:
    rows: Rows = {}
    for match in filter(None, map(ROW.fullmatch, lines)):
        numbers = match["times"].replace("!", " ").split()
        rows.setdefault((match["pipeline"], match["input"]), {})[match["size"]] = numbers
    return rows


def shorten(pipeline: str) -> str:
    pipeline = LIST.sub(r"=\1,...", pipeline)
    elements = pipeline.split(" ! ")
    return pipeline if len(elements) < 3 else f"{elements[0]} ! ..."


def write_cell(numbers: list[str]) -> str:
    if set(numbers) == {"-"}:
        return ""
    return " / ".join(number if number == "-" else f"{float(number):.1f}" for number in numbers)


def write_table(rows: Rows, columns: dict[str, int]) -> str:
    lines = [f"| Elements | Input | {' | '.join(columns)} |", "|---" * (len(columns) + 2) + "|"]
    for (pipeline, source), by_size in rows.items():
        cells = [write_cell([by_size[size][at] for size in SIZES]) for at in columns.values()]
        lines.append(f"| `{shorten(pipeline)}` | {source} | {' | '.join(cells)} |")
    return "\n".join(lines)


def draw_chart(rows: Rows) -> str:
    gains = [
        (float(text), f"{shorten(pipeline)}, {source}")
        for (pipeline, source), by_size in rows.items()
        if (text := by_size[SIZES[-1]][NPP_COLUMNS["NPP / ours"]]) != "-"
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
    section = f"(?<=<!-- {name} -->\n).*(?=<!-- end of {name} -->)"
    for page in DOCS.glob("performance*.md"):
        updated, count = re.subn(section, lambda _: text, page.read_text(), flags=re.DOTALL)
        if count:
            page.write_text(updated)
            return
    sys.exit(f"No docs/performance*.md has <!-- {name} --> and <!-- end of {name} -->")


def main() -> None:
    lines = sys.stdin.read().splitlines()
    rows = read_rows(lines)
    if not rows or any(set(by_size) != set(SIZES) for by_size in rows.values()):
        sys.exit("report.py takes the output of a whole ./run benchmark")
    card = lines[0].partition(". Microseconds")[0]
    summary = [f"{line}." for line in lines if line.startswith("Geometric mean")]
    is_cv_cuda = "CV-CUDA" in card
    table = write_table(rows, CV_CUDA_COLUMNS if is_cv_cuda else NPP_COLUMNS)
    text = "\n\n".join(["", f"{card}. {lines[1]}", table, *summary, ""])[1:]
    if is_cv_cuda:
        replace_section("CV-CUDA table", text)
    elif any(pipeline.startswith("cudaresize") for pipeline, _ in rows):
        replace_section("camera table", text)
    else:
        replace_section("table", text)
        (DOCS / "performance.svg").write_text(draw_chart(rows))


if __name__ == "__main__":
    main()
