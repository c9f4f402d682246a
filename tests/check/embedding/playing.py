"""Samples through a pipeline."""

from contextlib import contextmanager

import cudavision
import numpy as np
from cases import Gst


@contextmanager
def playing(description, caps="video/x-raw", primary=False):
    """Give a function that pushes a sample, and returns what comes out."""
    pipeline = Gst.parse_launch(
        f'appsrc name=in format=time ! {description} ! appsink name=out caps="{caps}" '
        "sync=false async=false enable-last-sample=false"
    )
    if primary:
        cudavision.use_primary_context(pipeline)

    def process(sample):
        pipeline.get_by_name("in").emit("push-sample", sample)
        result = pipeline.get_by_name("out").emit("try-pull-sample", 30 * Gst.SECOND)
        assert result, pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR).parse_error()
        return result

    pipeline.set_state(Gst.State.PLAYING)
    try:
        yield process
    finally:
        pipeline.set_state(Gst.State.NULL)


def noise(*shape):
    return np.random.default_rng(1).integers(0, 256, shape, np.uint8)


def array_of(sample, **options):
    return np.from_dlpack(cudavision.Frame(sample, **options))
