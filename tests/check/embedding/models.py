"""Models with known answers. As a program, it writes the one that a file's name suggests."""

import sys
from pathlib import Path

import numpy as np
from onnx_graph import TYPES, Graph

NAMES = "{0: 'person', 1: 'car', 2: \"cat's toy\"}"
SIDE = 64


def add_picture(graph, kind="f4", shape=("batch", 3, SIDE, SIDE)):
    """Return the input, planar and in single precision."""
    picture = graph.add("Cast", graph.add_input("images", kind, shape), to=TYPES["f4"])
    return graph.add("Transpose", picture, perm=[0, 3, 1, 2]) if shape[3] == 3 else picture


def add_probe(graph, picture, at=SIDE // 2):
    """Return one pixel of each picture, as N x 3."""
    pixel = graph.add("Slice", picture, *map(np.array, ([at, at], [at + 1, at + 1], [2, 3])))
    return graph.add("Flatten", pixel)


def add_linear(graph, name, probe, offsets, weights=None, kind="f4", batch=-1):
    """An output that is the offsets, plus the probe's red, green and blue times the weights."""
    offsets = np.asarray(offsets, "f4")
    weights = np.zeros((3, *offsets.shape), "f4") if weights is None else np.asarray(weights, "f4")
    rows = graph.add("Add", graph.add("MatMul", probe, weights.reshape(3, -1)), offsets.ravel())
    shaped = graph.add("Reshape", rows, np.array([batch, *offsets.shape]))
    graph.add_output(name, kind, ["n", *offsets.shape], graph.add("Cast", shaped, to=TYPES[kind]))


def linear(outputs, kind="f4", shape=("batch", 3, SIDE, SIDE), batch=-1, **metadata):
    """Outputs map each name to its offsets and weights."""
    graph = Graph()
    probe = add_probe(graph, add_picture(graph, kind, shape))
    for name, numbers in outputs.items():
        add_linear(graph, name, probe, *numbers, kind="f2" if kind == "f2" else "f4", batch=batch)
    return graph.encode(**metadata)


def yolo_head(gain=1.0, extra_rows=0):
    """Red scores a person, with a weaker double, and green a car in the same place."""
    offsets, weights = np.zeros((7 + extra_rows, 40)), np.zeros((3, 7 + extra_rows, 40))
    offsets[:4, 3] = offsets[:4, 21] = 32, 32, 16, 8
    offsets[:4, 39] = 33, 32, 16, 8
    offsets[7:] = 5
    weights[0, 4, 3], weights[0, 4, 39], weights[1, 5, 21] = gain, 0.9 * gain, gain
    return offsets, weights


def yolo(kind="f4", **options):
    head = yolo_head(1 / 255 if kind == "u1" else 1)
    return linear({"output0": head}, kind, **{"names": NAMES, **options})


def classifier(**options):
    """Its logits are the probe's own numbers."""
    names = '["red", "green", "blue"]'
    return linear({"logits": (np.zeros(3), np.eye(3))}, **{"names": names, **options})


def segmenter(shape=("batch", 3, SIDE, SIDE), kind="f4"):
    """Its outputs are the red plane, and all three."""
    graph = Graph()
    picture = graph.add("Cast", graph.add("Relu", add_picture(graph, "f4", shape)), to=TYPES[kind])
    red = graph.add("Slice", picture, *map(np.array, ([0], [1], [1])))
    graph.add_output("mask", kind, ["n", 1, *shape[2:]], red)
    graph.add_output("planes", kind, ["n", *shape[1:]], picture)
    return graph.encode()


if __name__ == "__main__":
    path = Path(sys.argv[1])
    makers = {"yolo": yolo, "resnet": classifier, "matte": lambda: segmenter((1, 3, "h", "w"))}
    path.write_bytes(next(make for name, make in makers.items() if name in path.name)())
