from typing import Any

from gi.repository import Gst

class Frame:
    def __init__(self, sample: Gst.Sample, plane: int = -1) -> None: ...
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
def use_primary_context(pipeline: Gst.Element, device: int = 0) -> None: ...
