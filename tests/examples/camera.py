#!/usr/bin/env python3
"""Say when motion begins and ends before a camera, or in a live test picture if there is none."""

import argparse
import signal
import sys
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst

TEST_PICTURE = "videotestsrc is-live=true pattern=ball ! video/x-raw,format=YUY2"
# A live source cannot wait, so frames are dropped while the first kernels compile.
ALARM = "queue leaky=downstream max-size-buffers=2 ! cudablur ! cudamotion min-fraction=0.002"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=Path, default=Path("/dev/video0"))
    parser.add_argument("--frames", type=int, default=0, help="default: until Ctrl-C")
    parser.add_argument("--show", action="store_true", help="open a window")
    arguments = parser.parse_args()

    Gst.init([])
    source = f'v4l2src device="{arguments.device}"' if arguments.device.exists() else TEST_PICTURE
    sink = "videoconvert ! autovideosink" if arguments.show else "fakesink"
    pipeline = Gst.parse_launch(f"{source} ! {ALARM} ! {sink}")
    print(f"Watching {source}", flush=True)
    signal.signal(signal.SIGINT, lambda *_: pipeline.send_event(Gst.Event.new_eos()))
    pipeline.set_state(Gst.State.PLAYING)

    frames, error = 0, None
    while not arguments.frames or frames < arguments.frames:
        # Python handles Ctrl-C only between calls.
        message = pipeline.get_bus().timed_pop(Gst.SECOND // 4)
        if not message:
            continue
        if message.type == Gst.MessageType.ERROR:
            error = message.parse_error()[0].message
        if error or message.type == Gst.MessageType.EOS:
            break
        if message.has_name("cudamotion"):
            frames += 1
            result = message.get_structure()
            if event := result.get_string("event"):
                seconds = result.get_value("running-time") / Gst.SECOND
                print(f"{seconds:.2f} s: motion {event}s", flush=True)
    pipeline.set_state(Gst.State.NULL)
    sys.exit(error)


if __name__ == "__main__":
    main()
