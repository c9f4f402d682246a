#!/usr/bin/env python3
"""Checks that the files given include only from the folders that theirs may use."""

import re
import sys
from pathlib import Path

# Each folder may use itself, those listed, and whatever they may use.
USES: dict[str, list[str]] = {
    "kernels/shared": [],
    "kernels/steps": ["kernels/shared"],
    "kernels/cuda": ["kernels/steps"],
    "kernels/ops": ["kernels/cuda"],
    "common/log": [],
    "common/pch": [],
    "common/image": ["common/log", "kernels/shared"],
    "common/memory": ["common/image"],
    "common/metas": ["common/coordinates"],
    "common/graph": ["common/image", "kernels/steps"],
    "common/coordinates": ["common/graph"],
    "common/rows": ["common/graph"],
    "common/ops/arithmetic": ["common/graph"],
    "common/ops/boxes": ["common/rows", "kernels/ops"],
    "common/ops/filter": ["common/ops/boxes"],
    "common/ops/color": ["common/rows", "kernels/ops"],
    "common/ops/geometry": ["common/coordinates", "common/rows", "kernels/ops"],
    "common/ops/draw": ["common/ops/color", "common/ops/geometry"],
    "common/ops/flow": ["common/rows", "kernels/ops"],
    "common/ops/formula": ["common/ops/color"],
    "common/ops/tone": ["common/rows", "kernels/ops"],
    "common/ops/detect": ["common/rows", "kernels/ops"],
    "common/plan": ["common/graph", "common/memory"],
    "common/cpu": ["common/plan", "common/rows"],
    "common/cuda/device": ["common/memory"],
    "common/cuda/nvrtc": ["common/cuda/device"],
    "common/cuda/codegen": ["common/plan", "common/rows", "kernels/cuda"],
    "common/cuda": ["common/cuda/codegen", "common/cuda/nvrtc"],
    "common/onnx": ["common/cuda/device", "common/rows"],
    "interop": ["common/cuda/device", "common/metas"],
    "gst/base": ["common/metas", "common/plan"],
    "gst/draw": ["common/ops/draw", "gst/base"],
    "gst/infer": ["common/onnx", "gst/base"],
    "gst/pair": ["gst/base"],
    "gst/privacy": ["gst/base"],
    "gst": ["gst/base", "gst/pair"],
}
FAMILIES = [name for name in USES if name.startswith("common/ops/")]
USES["gst/elements"] = ["gst/draw", "gst/privacy", *FAMILIES]

# NVRTC knows these by their names alone.
KERNEL_FILES = {path.name: path for path in Path("kernels").rglob("*") if path.is_file()}


def find_layer(path: Path) -> str | None:
    folder = "kernels/ops" if path.is_relative_to("kernels/ops") else path.parent.as_posix()
    return folder if folder in USES else None


def may_use(layer: str, other: str | None) -> bool:
    return layer == other or any(may_use(used, other) for used in USES[layer])


def find_faults(path: Path) -> list[str]:
    layer = find_layer(path)
    if layer is None:
        return [f"{path}: its folder is not listed in .ci/layers.py"]
    names = re.findall(r'^#include "(.+)"', path.read_text(encoding="utf-8"), re.MULTILINE)
    return [
        f"{path}: {layer}/ may not include {name}"
        for name in names
        if not may_use(layer, find_layer(KERNEL_FILES.get(name, Path(name))))
    ]


if __name__ == "__main__":
    faults = [fault for name in sys.argv[1:] for fault in find_faults(Path(name))]
    sys.exit("\n".join(faults) or None)
