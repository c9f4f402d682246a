#!/usr/bin/env python3
"""Time a frame's way from Python through cudadraw or a batch of crops, and back, at 1080p."""

import time

import cudavision
import numpy as np
from gi.repository import Gst

ANY_MEMORY = "video/x-raw(memory:CUDAMemory); video/x-raw; video/x-matrix(ANY)"
CROPS = "cudatensor regions=meta width=224 height=224 max-batch=1000"
SECONDS = 0.2


def start(description: str) -> Gst.Element:
    pipeline = Gst.parse_launch(f'{description} ! appsink name=out sync=false caps="{ANY_MEMORY}"')
    pipeline.set_state(Gst.State.PLAYING)
    return pipeline


def measure(elements: str, frame: Gst.Sample, count: int) -> tuple[float, float]:
    """Return the microseconds of with_boxes, and of the whole way."""
    random = np.random.default_rng(0)
    boxes = np.hstack([random.integers(0, 950, (count, 2)), np.full((count, 2), 128)])
    labels, scores = ["car"] * count, random.random(count)
    pipeline = start(f"appsrc name=in format=time ! {elements}")
    source, sink = pipeline.get_by_name("in"), pipeline.get_by_name("out")
    times: list[tuple[float, float]] = []
    while len(times) < 9 or sum(whole for _, whole in times[1:]) < SECONDS:
        begun = time.perf_counter()
        marked = cudavision.with_boxes(frame, boxes, labels, scores)
        attached = time.perf_counter()
        source.emit("push-sample", marked)
        sink.emit("pull-sample")
        times.append((attached - begun, time.perf_counter() - begun))
    pipeline.set_state(Gst.State.NULL)
    attaching, whole = np.median(times, axis=0) * 1e6
    return attaching, whole


def main() -> None:
    Gst.init([])
    camera = start(
        "videotestsrc num-buffers=1 ! video/x-raw,format=NV12,width=1920,height=1080 "
        "! cudaflip video-direction=horiz"
    )
    frame = camera.get_by_name("out").emit("pull-sample")
    print("Microseconds: with_boxes, and from there through appsrc and appsink")
    for elements in ("cudadraw", CROPS):
        for count in (0, 5, 50, 1000):
            attaching, whole = measure(elements, frame, count)
            print(f"{attaching:8.1f} {whole:9.1f} {count:5} boxes  {elements}")
    camera.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
