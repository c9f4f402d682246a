"""YOLOv8n and ResNet-18 in half precision, with random weights, which do for timing."""

from __future__ import annotations

import numpy as np
from onnx_graph import TYPES, Graph

N_BOXES = 20
# A node's output, and how many channels it has.
Value = tuple[str, int]


class Network(Graph):
    def __init__(self) -> None:
        super().__init__()
        self.random = np.random.default_rng(0)

    def begin(self, name: str, kind: str, side: int) -> Value:
        picture = self.add_input(name, kind, ["batch", 3, side, side])
        return self.add("Cast", picture, to=TYPES["f2"]), 3

    def convolve(self, value: Value, channels: int, size: int = 3, stride: int = 1) -> Value:
        spread = (value[1] * size * size) ** -0.5
        weights = self.random.normal(0, spread, (channels, value[1], size, size)).astype("f2")
        pads, strides = [size // 2] * 4, [stride] * 2
        bias = np.zeros(channels, "f2")
        return self.add("Conv", value[0], weights, bias, pads=pads, strides=strides), channels

    def silu(self, value: Value, channels: int, size: int = 3, stride: int = 1) -> Value:
        name, _ = self.convolve(value, channels, size, stride)
        return self.add("Mul", name, self.add("Sigmoid", name)), channels

    def join(self, *values: Value) -> Value:
        return self.add("Concat", *(name for name, _ in values), axis=1), sum(n for _, n in values)

    def c2f(self, value: Value, channels: int, count: int = 1, adds: bool = False) -> Value:
        both, half = self.silu(value, channels, 1), channels // 2
        last = self.add("Slice", both[0], *map(np.array, ([half], [channels], [1]))), half
        parts = [both]
        for _ in range(count):
            inner = self.silu(self.silu(last, half), half)
            last = (self.add("Add", last[0], inner[0]), half) if adds else inner
            parts.append(last)
        return self.silu(self.join(*parts), channels, 1)

    def double(self, value: Value) -> Value:
        return self.add("Resize", value[0], "", np.array([1, 1, 2, 2], "f4")), value[1]

    def pool(self, value: Value, size: int, stride: int) -> Value:
        settings = {"kernel_shape": [size] * 2, "pads": [size // 2] * 4, "strides": [stride] * 2}
        return self.add("MaxPool", value[0], **settings), value[1]

    def reshape(self, name: str, *shape: int) -> str:
        return self.add("Reshape", name, np.array([0, *shape]))


def detector(kind: str) -> bytes:
    """Whatever it sees, it finds the same boxes, of which every other is a person."""
    net = Network()
    value = net.silu(net.begin("images", kind, 640), 16, stride=2)
    levels = []
    for channels, count in ((32, 1), (64, 2), (128, 2), (256, 1)):
        value = net.c2f(net.silu(value, channels, stride=2), channels, count, adds=True)
        levels.append(value)
    pooled = [net.silu(value, 128, 1)]
    for _ in range(3):
        pooled.append(net.pool(pooled[-1], 5, 1))
    top = net.silu(net.join(*pooled), 256, 1)
    middle = net.c2f(net.join(net.double(top), levels[2]), 128)
    small = net.c2f(net.join(net.double(middle), levels[1]), 64)
    medium = net.c2f(net.join(net.silu(small, 64, stride=2), middle), 128)
    large = net.c2f(net.join(net.silu(medium, 128, stride=2), top), 256)

    heads = []
    for width in (64, 80):
        ends = (net.silu(net.silu(level, width), width) for level in (small, medium, large))
        rows = (net.reshape(net.convolve(end, width, 1)[0], width, -1) for end in ends)
        heads.append(net.add("Concat", *rows, axis=2))
    bins = net.add("Transpose", net.reshape(heads[0], 4, 16, -1), perm=[0, 2, 1, 3])
    sides = net.convolve((net.add("Softmax", bins, axis=1), 16), 1, 1)[0]
    whole = net.add("Concat", net.reshape(sides, 4, -1), net.add("Sigmoid", heads[1]), axis=1)

    found = np.zeros((84, 8400), "f2")
    for i in range(N_BOXES):
        found[:4, i] = 70 + i % 5 * 125, 190 + i // 5 * 85, 40, 60
        found[4 + i % 2, i] = 0.9
    output = net.add("Add", net.add("Mul", whole, np.array(0.001, "f2")), found)
    net.add_output("output0", kind, ["batch", 84, 8400], net.add("Cast", output, to=TYPES[kind]))
    return net.encode(names="{0: 'person', 1: 'car'}")


def classifier(kind: str) -> bytes:
    net = Network()
    stem = net.convolve(net.begin("input", kind, 224), 64, 7, 2)
    value = net.pool((net.add("Relu", stem[0]), 64), 3, 2)
    for channels in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = channels // value[1]
        inner = net.add("Relu", net.convolve(value, channels, stride=stride)[0]), channels
        short = net.convolve(value, channels, 1, 2) if stride > 1 else value
        total = net.add("Add", net.convolve(inner, channels)[0], short[0])
        value = net.add("Relu", total), channels
    logits = net.convolve((net.add("GlobalAveragePool", value[0]), 512), 1000, 1)[0]
    output = net.add("Cast", net.add("Flatten", logits), to=TYPES[kind])
    net.add_output("logits", kind, ["batch", 1000], output)
    return net.encode()
