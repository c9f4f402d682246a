#!/usr/bin/env python3
"""Time a whole job on a GPU: decode, detect, track, classify, blur and draw, with 20 boxes a frame.

Beside it, time decoding alone, the models alone, and the job with OpenCV on downloaded frames. The
last two need Python's onnxruntime-gpu.
"""

from __future__ import annotations

import argparse
import contextlib
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cudavision
import gi
import numpy as np
import random_networks

gi.require_version("Gst", "1.0")
from gi.repository import Gst

DECODE = (
    "multifilesrc name=file loop=true caps=video/x-h264,stream-format=byte-stream,framerate=30/1 "
    "! h264parse ! nvh264dec"
)
ON_DEVICE = "video/x-raw(memory:CUDAMemory)"
# This cudaflip touches no frame. Without it, each decoder would make a context of its own.
ONE_CONTEXT = f"cudaflip ! {ON_DEVICE}"
JOB = (
    "cudadetect name=first model={0}/yolo.onnx ! ioutracker ! cudaclassify model={0}/resnet.onnx "
    "! cudablur regions=meta labels=person ! cudadraw"
)
SINK = "fakesink name=sink sync=false async=false enable-last-sample=false"
MEAN, STD = np.array([0.485, 0.456, 0.406], "f4"), np.array([0.229, 0.224, 0.225], "f4")


@contextlib.contextmanager
def playing(options: argparse.Namespace, elements: str, count: int) -> Iterator[list[Gst.Element]]:
    pipelines = [Gst.parse_launch(f"{DECODE} ! {elements}") for _ in range(count)]
    for pipeline in pipelines:
        pipeline.get_by_name("file").set_property("location", options.video)
        pipeline.set_state(Gst.State.PLAYING)
    try:
        yield pipelines
    finally:
        for pipeline in pipelines:
            pipeline.set_state(Gst.State.NULL)


def count_frames(pipelines: list[Gst.Element]) -> list[int]:
    for pipeline in pipelines:
        if error := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
            sys.exit(error.parse_error()[0].message)
    sinks = (pipeline.get_by_name("sink") for pipeline in pipelines)
    return [sink.get_property("stats").get_value("rendered") for sink in sinks]


def measure(seconds: float, count: Callable[[], list[int]]) -> tuple[float, float]:
    """Once all streams run, return the frames a second and the CPU cores."""
    deadline = time.monotonic() + 20 * seconds
    while min(count()) < 3:
        if time.monotonic() > deadline:
            sys.exit("A stream does not start")
        time.sleep(0.05)
    frames, start, busy = sum(count()), time.monotonic(), time.process_time()
    time.sleep(seconds)
    frames, elapsed = sum(count()) - frames, time.monotonic() - start
    return frames / elapsed, (time.process_time() - busy) / elapsed


def used_megabytes() -> int:
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query))


def time_decoding(options: argparse.Namespace) -> None:
    for streams in options.streams:
        with playing(options, f"{ONE_CONTEXT} ! {SINK}", streams) as pipelines:
            rate, cores = measure(options.seconds / 2, lambda: count_frames(pipelines))
        print(f"decoding {streams:3} streams {rate:6.0f} fps {cores:5.1f} cores")


def open_model(path: Path) -> Any:
    import onnxruntime

    settings = {"cudnn_conv_algo_search": "HEURISTIC"}
    session = onnxruntime.InferenceSession(path, providers=[("CUDAExecutionProvider", settings)])
    if session.get_providers()[0] != "CUDAExecutionProvider":
        sys.exit("ONNX Runtime has no CUDA provider")
    return session


def time_model(options: argparse.Namespace, name: str, side: int, batch: int) -> float:
    session = open_model(options.models / name)
    binding = session.io_binding()
    pictures = np.random.default_rng(0).random((batch, 3, side, side), "f4").astype("f2")
    binding.bind_cpu_input(session.get_inputs()[0].name, pictures)
    binding.bind_output(session.get_outputs()[0].name, "cuda")
    times: list[float] = []
    while sum(times[3:]) < options.seconds / 8:
        start = time.monotonic()
        session.run_with_iobinding(binding)
        times.append(time.monotonic() - start)
    rate = batch / float(np.median(times[3:]))
    print(f"{name:12} {batch:3} at once {rate:6.0f} a second")
    return rate


def time_models(options: argparse.Namespace) -> None:
    frames = max(time_model(options, "yolo.onnx", 640, batch) for batch in (16, 32, 64))
    crops = max(time_model(options, "resnet.onnx", 224, batch) for batch in (64, 128, 256))
    print(f"both models {1 / (1 / frames + random_networks.N_BOXES / crops):6.0f} fps")


def watch_latency(pipeline: Gst.Element, delays: list[float]) -> None:
    entries: dict[int, float] = {}

    def enter(_: Gst.Pad, info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
        entries[info.get_buffer().pts] = time.monotonic()
        return Gst.PadProbeReturn.OK

    def leave(_: Gst.Pad, info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
        if start := entries.pop(info.get_buffer().pts, None):
            delays.append(time.monotonic() - start)
        return Gst.PadProbeReturn.OK

    for name, probe in (("first", enter), ("sink", leave)):
        pipeline.get_by_name(name).get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, probe)


def time_job(options: argparse.Namespace) -> None:
    job = f"{JOB.format(options.models)} ! {ON_DEVICE} ! {SINK}"
    empty = used_megabytes()
    # The first keeps the models loaded, while the others bring on all their sizes of batch.
    with playing(options, job, 1) as (keeper,):
        with playing(options, job, 16) as pipelines:
            measure(4 * options.seconds, lambda: count_frames(pipelines))
        keeper.get_by_name("file").set_state(Gst.State.READY)
        loaded = used_megabytes()
        print(f"the models and CUDA take {loaded - empty} MB")
        for streams in options.streams:
            with playing(options, job, streams) as pipelines:
                rate, cores = measure(options.seconds, lambda: count_frames(pipelines))
                memory = (used_megabytes() - loaded) / streams
            each = f" {memory:.0f} MB each" if streams > 1 else ""
            print(f"ours     {streams:3} streams {rate:6.0f} fps {cores:5.1f} cores{each}")
            if rate < 30 * streams:
                continue
            delays: list[float] = []
            with playing(options, f"clocksync sync-to-first=true ! {job}", streams) as pipelines:
                measure(options.seconds / 4, lambda: count_frames(pipelines))
                watch_latency(pipelines[0], delays)
                rate, cores = measure(options.seconds, lambda: count_frames(pipelines))
            print(
                f"  live   {streams:3} streams {rate:6.0f} fps {cores:5.1f} cores, "
                f"{1e3 * np.median(delays):.1f} ms of latency, {1e3 * max(delays):.1f} at most"
            )


def process_with_opencv(sample: Gst.Sample, detector: Any, classifier: Any) -> None:
    """Leaves the tracking out."""
    import cv2

    luma, chroma = (np.from_dlpack(cudavision.Frame(sample, plane=plane)) for plane in (0, 1))
    frame = cv2.cvtColorTwoPlane(luma, chroma, cv2.COLOR_YUV2RGB_NV12)
    scale = 640 / frame.shape[1]
    small = cv2.resize(frame, None, fx=scale, fy=scale)
    bar = (640 - len(small)) // 2
    small = cv2.copyMakeBorder(small, bar, bar, 0, 0, cv2.BORDER_CONSTANT, value=(114,) * 3)

    rows = detector.run(None, {"images": cv2.dnn.blobFromImage(small, 1 / 255)})[0][0]
    rows = rows[:, rows[4:].max(axis=0) > 0.25].T
    boxes = (np.hstack([rows[:, :2] - rows[:, 2:4] / 2 - (0, bar), rows[:, 2:4]]) / scale).astype(
        int
    )
    scores, labels = rows[:, 4:].max(axis=1), rows[:, 4:].argmax(axis=1)
    kept = cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), 0.25, 0.7)
    crops = [frame[y : y + h, x : x + w] for x, y, w, h in (boxes[i] for i in kept)]
    batch = cv2.dnn.blobFromImages(crops, 1 / 255 / STD.mean(), (224, 224), (255 * MEAN).tolist())
    classes = classifier.run(None, {"input": batch})[0].argmax(axis=1)
    for i, crop, kind in zip(kept, crops, classes, strict=True):
        if labels[i] == 0:
            crop[:] = cv2.GaussianBlur(crop, (31, 31), 0)
        cv2.rectangle(frame, boxes[i].tolist(), (255, 64, 64), 3)
        caption = f"{labels[i]} {scores[i]:.2f} {kind}"
        cv2.putText(frame, caption, boxes[i, :2].tolist(), cv2.FONT_HERSHEY_SIMPLEX, 1, (255,) * 3)


def time_opencv(options: argparse.Namespace) -> None:
    models = [open_model(options.models / name) for name in ("f4-yolo.onnx", "f4-resnet.onnx")]
    sink = f"{ONE_CONTEXT} ! cudadownload ! video/x-raw ! appsink name=sink sync=no max-buffers=2"

    def work(pipeline: Gst.Element, counts: list[int], index: int) -> None:
        while sample := pipeline.get_by_name("sink").emit("pull-sample"):
            process_with_opencv(sample, *models)
            counts[index] += 1

    for streams in options.streams:
        counts = [0] * streams
        with playing(options, sink, streams) as pipelines:
            threads = [
                threading.Thread(target=work, args=(pipeline, counts, index), daemon=True)
                for index, pipeline in enumerate(pipelines)
            ]
            for thread in threads:
                thread.start()
            rate, cores = measure(options.seconds, counts.copy)
        for thread in threads:
            thread.join()
        print(f"OpenCV   {streams:3} streams {rate:6.0f} fps {cores:5.1f} cores")


PARTS = {"job": time_job, "decoding": time_decoding, "models": time_models, "opencv": time_opencv}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", help="a raw H.264 stream of 1080p, which is looped")
    parser.add_argument("--streams", type=int, nargs="+", default=[1, 16, 64])
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--models", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.models:
        Gst.init([])
        PARTS[options.parts[0]](options)
        return
    with tempfile.TemporaryDirectory() as folder:
        # NumPy is slow in half precision, so its models convert their inputs and outputs.
        for prefix, kind in (("", "f2"), ("f4-", "f4")):
            Path(folder, f"{prefix}yolo.onnx").write_bytes(random_networks.detector(kind))
            Path(folder, f"{prefix}resnet.onnx").write_bytes(random_networks.classifier(kind))
        # A process each, since Python's ONNX Runtime is not the plugin's.
        for part in options.parts:
            subprocess.run(
                [sys.executable, *sys.argv, "--parts", part, "--models", folder], check=True
            )


if __name__ == "__main__":
    main()
