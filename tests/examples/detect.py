#!/usr/bin/env python3
"""Find objects in a video with a YOLOv8 or YOLO11 model in ONNX, and write it with their boxes."""

import argparse
import sys

import cudavision
import cv2
import numpy as np
from gi.repository import Gst

ANY_MEMORY = "video/x-raw(memory:CUDAMemory); video/x-raw"


def detect(network: cv2.dnn.Net, tensor: Gst.Sample, sample: Gst.Sample) -> Gst.Sample:
    network.setInput(np.from_dlpack(cudavision.Frame(tensor))[None])
    # A row for each candidate: its centre, its size, and a score for each class.
    rows = network.forward()[0].T
    boxes = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, 2:4]])
    scores, classes = rows[:, 4:].max(axis=1), rows[:, 4:].argmax(axis=1)
    kept = list(cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), 0.25, 0.45))
    return cudavision.with_boxes(sample, boxes[kept], classes[kept], scores[kept], space=tensor)


def exit_on_error(*pipelines: Gst.Element) -> None:
    for pipeline in pipelines:
        if message := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
            sys.exit(message.parse_error()[0].message)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("video")
    parser.add_argument("output", help="a WebM file")
    arguments = parser.parse_args()
    network = cv2.dnn.readNetFromONNX(arguments.model)

    Gst.init([])
    reader = Gst.parse_launch(
        "filesrc name=file ! decodebin ! cudacvtcolor ! tee name=t "
        f't. ! queue ! appsink name=frames caps="{ANY_MEMORY}" sync=false max-buffers=2 '
        "t. ! queue ! cudatensor width=640 height=640 fit=letterbox border-value=114 "
        "! appsink name=tensors sync=false max-buffers=2"
    )
    writer = Gst.parse_launch(
        "appsrc name=frames format=time block=true ! cudadraw ! vp8enc deadline=1 end-usage=cq "
        "cq-level=10 ! webmmux ! filesink name=file"
    )
    for pipeline, path in ((reader, arguments.video), (writer, arguments.output)):
        pipeline.get_by_name("file").set_property("location", path)
        pipeline.set_state(Gst.State.PLAYING)

    frames, tensors = reader.get_by_name("frames"), reader.get_by_name("tensors")
    source = writer.get_by_name("frames")
    try:
        exit_on_error(reader, writer)
        while not tensors.get_property("eos"):
            if tensor := tensors.emit("try-pull-sample", Gst.SECOND // 10):
                source.emit("push-sample", detect(network, tensor, frames.emit("pull-sample")))
            exit_on_error(reader, writer)
        source.emit("end-of-stream")
        ends = Gst.MessageType.EOS | Gst.MessageType.ERROR
        end = writer.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, ends)
        if end.type == Gst.MessageType.ERROR:
            sys.exit(end.parse_error()[0].message)
    finally:
        reader.set_state(Gst.State.NULL)
        writer.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main()
