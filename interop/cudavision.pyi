from typing import Any

import numpy as np
from gi.repository import Gst
from numpy.typing import NDArray

class Frame:
    def __init__(self, sample: Gst.Sample, plane: int = -1) -> None: ...
    @property
    def boxes(self) -> NDArray[np.int32]: ...
    @property
    def labels(self) -> list[str | None]: ...
    @property
    def classes(self) -> list[str | None]: ...
    @property
    def scores(self) -> NDArray[np.float32]: ...
    @property
    def ids(self) -> NDArray[np.int64]: ...
    @property
    def transform(self) -> NDArray[np.float64]: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any: ...

def to_sample(
    tensor: object, caps: Gst.Caps | str, *, pts: int | None = None, duration: int | None = None
) -> Gst.Sample: ...
def with_boxes(
    sample: Gst.Sample,
    boxes: object,
    labels: object = None,
    scores: object = None,
    ids: object = None,
    *,
    space: Gst.Sample | None = None,
) -> Gst.Sample: ...
def use_primary_context(pipeline: Gst.Element, device: int = 0) -> None: ...
