#!/usr/bin/env python3
"""Writes the kernel sources as a C table, for NVRTC to read at run time."""

import sys
from pathlib import Path


def main(output: str, *sources: str) -> None:
    lines = [
        '#include "common/cuda/nvrtc/compiler.h"',
        "const GcvEmbeddedFile gcv_embedded_files[] = {",
    ]
    for source in map(Path, sources):
        text = ",".join(str(byte) for byte in source.read_text(encoding="ascii").encode())
        lines.append(f'{{"{source.name}", (const char[]){{{text},0}}}},')
    lines.append("{0}};\n")
    Path(output).write_text("\n".join(lines), encoding="ascii")


if __name__ == "__main__":
    main(*sys.argv[1:])
