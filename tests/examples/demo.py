#!/usr/bin/env python3
"""Find the edges in a video, print their statistics, and save a before-and-after picture."""

from __future__ import annotations

import argparse
import sys
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import cv2
import gi
import numpy as np
import numpy.typing as npt

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import Gst, GstVideo

EDGES = "cudacvtcolor to=gray ! cudablur ksize=5 ! cudasobel ! cudastats"
GENERATED = "videotestsrc horizontal-speed=4 ! video/x-raw,format=I420,width=640,height=360"
DECODED = "filesrc name=file ! decodebin ! videoconvert ! video/x-raw"
SINK = "appsink sync=false max-buffers=2"
FIELDS = ("mean", "stddev", "min", "max")
FRAMES_A_LINE = 30


class DemoError(Exception):
    pass


@dataclass(frozen=True)
class Frame:
    before: Gst.Sample
    after: Gst.Sample
    seconds: float
    statistics: dict[str, float]


def make_pipeline(video: Path | None) -> Gst.Pipeline:
    pipeline = Gst.parse_launch(
        f"{DECODED if video else GENERATED} ! tee name=tee "
        f"tee. ! queue ! {SINK} name=before "
        f"tee. ! queue ! {EDGES} ! {SINK} name=after"
    )
    if video:
        pipeline.get_by_name("file").set_property("location", str(video))
    return pipeline


def next_statistics(bus: Gst.Bus) -> Gst.Structure | None:
    """Return what cudastats measured in the next frame, or None at the end."""
    while True:
        message = bus.timed_pop(Gst.CLOCK_TIME_NONE)
        if message.type == Gst.MessageType.ERROR:
            raise DemoError(message.parse_error()[0].message)
        if message.type == Gst.MessageType.EOS:
            return None
        if message.type == Gst.MessageType.WARNING:
            warning = message.parse_warning()[0]
            if warning.matches(Gst.parse_error_quark(), Gst.ParseError.DELAYED_LINK):
                raise DemoError("It has no video track that GStreamer can decode.")
            print(warning.message, file=sys.stderr)
        elif message.has_name("cudastats"):
            return message.get_structure().copy()


def read_frames(pipeline: Gst.Pipeline) -> Iterator[Frame]:
    sinks = [pipeline.get_by_name(name) for name in ("before", "after")]
    while structure := next_statistics(pipeline.get_bus()):
        before, after = (sink.emit("try-pull-sample", 10 * Gst.SECOND) for sink in sinks)
        if before and after:
            # Each field has one number a channel.
            statistics = {name: structure.get_array(name)[1].get_nth(0) for name in FIELDS}
            yield Frame(before, after, structure.get_value("running-time") / Gst.SECOND, statistics)


def to_picture(sample: Gst.Sample) -> npt.NDArray[np.uint8]:
    """Return the pixels in OpenCV's order. Only now do they leave the GPU."""
    caps = Gst.Caps.from_string("video/x-raw,format=BGRx,pixel-aspect-ratio=1/1")
    sample = GstVideo.video_convert_sample(sample, caps, Gst.CLOCK_TIME_NONE)
    info = GstVideo.VideoInfo.new_from_caps(sample.get_caps())
    pixels = np.frombuffer(sample.get_buffer().extract_dup(0, info.size), np.uint8)
    return pixels.reshape(info.height, info.width, 4)[..., :3]


def print_statistics(frames: Iterator[Frame]) -> Frame:
    """Print some frames' statistics, and return the frame with the most edges."""
    busiest = next(frames, None)
    if busiest is None:
        raise DemoError("It has no video frames.")
    print(EDGES, f"{'seconds':>8}" + "".join(f"{name:>9}" for name in FIELDS), sep="\n")
    start = time.monotonic()
    for count, frame in enumerate(chain([busiest], frames), 1):
        if count % FRAMES_A_LINE == 1:
            values = "".join(f"{value:9.2f}" for value in frame.statistics.values())
            print(f"{frame.seconds:8.2f}{values}")
        busiest = max(busiest, frame, key=lambda each: each.statistics["mean"])
    print(f"{count} frames in {time.monotonic() - start:.2f} s")
    return busiest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", nargs="?", type=Path, help="default: a generated one")
    parser.add_argument("--frames", type=int, default=300, help="stop after this many")
    parser.add_argument("--picture", type=Path, default=Path("demo.png"), help="where to save it")
    arguments = parser.parse_args()

    # Plain PyGObject has no other way to read a GstValueArray.
    warnings.filterwarnings("ignore", "GObject.ValueArray")
    Gst.init([])
    pipeline = make_pipeline(arguments.video)
    pipeline.set_state(Gst.State.PLAYING)
    try:
        frame = print_statistics(islice(read_frames(pipeline), max(arguments.frames, 1)))
        picture = np.hstack([to_picture(frame.before), to_picture(frame.after)])
    except DemoError as error:
        sys.exit(f"Cannot process {arguments.video or 'the generated video'}: {error}")
    finally:
        pipeline.set_state(Gst.State.NULL)
    if not cv2.imwrite(str(arguments.picture), picture):
        sys.exit(f"Cannot write {arguments.picture}")
    print(f"Before and after, at {frame.seconds:.2f} s: {arguments.picture}")


if __name__ == "__main__":
    main()
