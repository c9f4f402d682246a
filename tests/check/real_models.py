#!/usr/bin/env python3
"""Compare cudadetect and cudaclassify with two real models' own libraries, on videos of yours.

It needs torch, timm, transformers and onnx, and downloads the weights, so CI leaves it out:

    ./run python tests/check/real_models.py VIDEO...
"""

import sys
import tempfile
from pathlib import Path

import cudavision
import numpy as np
import timm
import torch
import transformers
from gi.repository import Gst

DETR, RESNET = "facebook/detr-resnet-50", "resnet18.a1_in1k"
IMAGENET = "mean=0.485,0.456,0.406 std=0.229,0.224,0.225"
SIZE = "width=800 height=448"
MIN_SCORE, PIXELS, SCORES = 0.5, 2, 0.02


def play(video, elements):
    """Yield a frame for every other second."""
    pipeline = Gst.parse_launch(
        "filesrc name=file ! decodebin ! videorate ! video/x-raw,framerate=1/2 "
        f"! {elements} ! appsink name=out sync=false max-buffers=2"
    )
    pipeline.get_by_name("file").set_property("location", video)
    pipeline.set_state(Gst.State.PLAYING)
    while sample := pipeline.get_by_name("out").emit("try-pull-sample", 60 * Gst.SECOND):
        yield sample
    error = pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)
    pipeline.set_state(Gst.State.NULL)
    assert not error, error.parse_error()


def tensor_of(sample):
    return torch.from_numpy(np.from_dlpack(cudavision.Frame(sample)).copy())


class Outputs(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, pixel_values, pixel_mask):
        outputs = self.model(pixel_values=pixel_values, pixel_mask=pixel_mask)
        return outputs.logits, outputs.pred_boxes


def check_detr(folder, videos):
    model = transformers.DetrForObjectDetection.from_pretrained(DETR).eval()
    processor = transformers.DetrImageProcessor.from_pretrained(DETR)
    model.config.save_pretrained(folder)
    torch.onnx.export(
        Outputs(model).eval(),
        (torch.zeros(1, 3, 320, 416), torch.ones(1, 320, 416, dtype=torch.long)),
        folder / "detr.onnx",
        input_names=["pixel_values", "pixel_mask"],
        output_names=["logits", "pred_boxes"],
        dynamic_axes={
            "pixel_values": {0: "batch", 2: "height", 3: "width"},
            "pixel_mask": {0: "batch", 1: "height", 2: "width"},
        },
        dynamo=False,
    )
    errors = []
    for video in videos:
        ours = play(video, f"cudadetect model={folder}/detr.onnx {SIZE} min-score={MIN_SCORE}")
        for sample, tensor in zip(ours, play(video, f"cudatensor {SIZE} {IMAGENET}"), strict=True):
            caps = sample.get_caps().get_structure(0)
            size = caps.get_value("width"), caps.get_value("height")
            outputs = model(pixel_values=tensor_of(tensor)[None])
            (theirs,) = processor.post_process_object_detection(outputs, MIN_SCORE, [size[::-1]])
            frame, order = cudavision.Frame(sample), theirs["scores"].argsort(descending=True)
            assert frame.labels == [model.config.id2label[int(i)] for i in theirs["labels"][order]]
            for (x, y, width, height), score, i in zip(
                frame.boxes, frame.scores, order, strict=True
            ):
                corners = theirs["boxes"][i].numpy().clip(0, size * 2)
                distance = np.abs(corners - (x, y, x + width, y + height)).max()
                errors.append((distance, abs(score - float(theirs["scores"][i]))))
    pixels, scores = np.max(errors, axis=0)
    print(f"{DETR}: {len(errors)} boxes, within {pixels:.2f} pixels and {scores:.5f}")
    assert pixels <= PIXELS and scores <= SCORES


def check_resnet(folder, videos):
    model = timm.create_model(RESNET, pretrained=True).eval()
    path = folder / "resnet" / "model.onnx"
    path.parent.mkdir()
    torch.onnx.export(
        model,
        torch.zeros(2, 3, 224, 224),
        path,
        input_names=["input"],
        dynamic_axes={"input": {0: "batch"}},
        dynamo=False,
    )
    find = "cudamotion output=mask ! cudablobs min-area=900"
    boxes = f"tee name=t ! queue ! cudapair name=p t. ! queue ! {find} ! p.boxes p."
    crop = f"cudatensor regions=meta width=224 height=224 max-batch=256 {IMAGENET}"
    count = 0
    for video in videos:
        for sample in play(video, f"{boxes} ! cudaclassify model={path} ! {crop}"):
            if classes := cudavision.Frame(sample).classes:
                assert classes == [str(int(i)) for i in model(tensor_of(sample)).argmax(1)]
                count += len(classes)
    print(f"{RESNET}: the same class for {count} boxes")
    assert count > 0


if __name__ == "__main__":
    Gst.init([])
    with tempfile.TemporaryDirectory() as directory, torch.no_grad():
        check_detr(Path(directory), sys.argv[1:])
        check_resnet(Path(directory), sys.argv[1:])
