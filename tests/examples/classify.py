#!/usr/bin/env python3
"""Name what each frame of a video file shows. The model reads the pipeline's own buffers."""

import sys

import cudavision
import torch
from gi.repository import Gst
from torchvision.models import ResNet18_Weights, resnet18

Gst.init([])
model = resnet18(weights=ResNet18_Weights.DEFAULT).eval().requires_grad_(False).cuda()
pipeline = Gst.parse_launch(
    "filesrc name=file ! decodebin ! "
    "cudatensor width=224 height=224 fit=crop interpolation=antialias "
    "mean=0.485,0.456,0.406 std=0.229,0.224,0.225 ! "
    "appsink name=sink caps=video/x-matrix(memory:CUDAMemory) sync=false max-buffers=2"
)
pipeline.get_by_name("file").set_property("location", sys.argv[1])
pipeline.set_state(Gst.State.PLAYING)
while sample := pipeline.get_by_name("sink").emit("try-pull-sample", 10 * Gst.SECOND):
    scores = model(torch.from_dlpack(cudavision.Frame(sample))[None])
    print(ResNet18_Weights.DEFAULT.meta["categories"][scores.argmax()])
error = pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)
pipeline.set_state(Gst.State.NULL)
sys.exit(error and error.parse_error()[0].message)
