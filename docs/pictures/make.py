#!/usr/bin/env python3
"""Draw a scene, run it through each element, and save the pictures that the docs show.

./run python docs/pictures/make.py [NAME...]
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cudavision
import cv2
import gi
import numpy as np
import numpy.typing as npt

gi.require_version("Gst", "1.0")
from gi.repository import Gst
from scene import HEIGHT, WHITE, WIDTH, Picture, draw_scene, write

TO_RGB = "videoconvert ! video/x-raw,format=RGBx"
CAPTION_HEIGHT, GAP = 20, 4
INK = (40, 40, 40)

Panel = tuple[str, Picture]


@dataclass(frozen=True)
class Result:
    """What became of the last frame."""

    sample: Gst.Sample
    message: Gst.Structure | None

    def samples(self, kind: npt.DTypeLike) -> npt.NDArray[Any]:
        buffer = self.sample.get_buffer()
        return np.frombuffer(buffer.extract_dup(0, buffer.get_size()), kind)

    def field(self, name: str) -> list[Any]:
        assert self.message
        array = self.message.get_array(name)[1]
        items = [array.get_nth(index) for index in range(array.n_values)]
        # A structure would be freed with the array.
        return [item.copy() if isinstance(item, Gst.Structure) else item for item in items]


def feed(source: Gst.Element, frames: Sequence[Picture]) -> None:
    height, width = frames[0].shape[:2]
    kind = "GRAY8" if frames[0].ndim == 2 else "RGB"
    caps = f"video/x-raw,format={kind},width={width},height={height},framerate=30/1"
    source.set_property("caps", Gst.Caps.from_string(caps))
    for index, frame in enumerate(frames):
        buffer = Gst.Buffer.new_wrapped(frame.tobytes())
        buffer.pts = index * Gst.SECOND // 30
        source.emit("push-buffer", buffer)
    source.emit("end-of-stream")


def play(elements: str, *frames: Picture, **sides: Picture) -> Result:
    """Each of the sides names a pad of a cudapair that goes before the elements."""
    pipeline = Gst.parse_launch(
        f"appsrc name=main format=time ! {'cudapair name=pair ! ' if sides else ''}{elements}"
        " ! fakesink name=sink "
        + " ".join(f"appsrc name={pad} format=time ! pair.{pad}" for pad in sides)
    )
    pipeline.set_state(Gst.State.PLAYING)
    feed(pipeline.get_by_name("main"), frames)
    for pad, frame in sides.items():
        feed(pipeline.get_by_name(pad), [frame])
    structure = None
    while (
        message := pipeline.get_bus().timed_pop(Gst.CLOCK_TIME_NONE)
    ).type != Gst.MessageType.EOS:
        if message.type == Gst.MessageType.ERROR:
            sys.exit(f"{elements}: {message.parse_error()[0].message}")
        if message.type == Gst.MessageType.ELEMENT:
            structure = message.get_structure().copy()
    sample = pipeline.get_by_name("sink").get_property("last-sample")
    pipeline.set_state(Gst.State.NULL)
    return Result(sample, structure)


def apply(elements: str, *frames: Picture, **sides: Picture) -> Picture:
    result = play(f"{elements} ! {TO_RGB}", *frames, **sides)
    width = result.sample.get_caps().get_structure(0).get_value("width")
    return result.samples(np.uint8).reshape(-1, width, 4)[..., :3].copy()


def compare(element: str, before: Picture, *settings: str) -> list[Panel]:
    afters = [(each or element, apply(f"{element} {each}", before)) for each in settings]
    return [("input", before), *afters]


def join(panels: list[Panel]) -> Picture:
    """Put the panels side by side, each over its caption."""
    height = max(picture.shape[0] for _, picture in panels)
    cards = []
    for caption, picture in panels:
        card = np.full((height + CAPTION_HEIGHT, picture.shape[1] + GAP, 3), 255, np.uint8)
        card[height - picture.shape[0] : height, :-GAP] = np.atleast_3d(picture)
        write(card, caption, (2, height + 14), INK)
        cards.append(card)
    return np.hstack(cards)[:, :-GAP]


SCENE = draw_scene()
GREY = cv2.cvtColor(SCENE, cv2.COLOR_RGB2GRAY).astype(np.uint8)
RED_MASK = "cudacvtcolor to=hsv ! cudainrange lower=170,120,70 upper=10,255,255"
LENS = f'camera-matrix="200,0,{WIDTH / 2}; 0,200,{HEIGHT / 2}; 0,0,1" distortion=0.5,0,0,0'


def disc(softness: float) -> Picture:
    mask = np.zeros_like(GREY)
    cv2.circle(mask, (90, 95), 62, WHITE, cv2.FILLED)
    return np.asarray(cv2.GaussianBlur(mask, (0, 0), softness), np.uint8)


def show_blend() -> list[Panel]:
    blurred, mask = apply("cudablur sigma=5", SCENE), disc(8)
    blend = apply("cudablend", SCENE, operand=blurred, mask=mask)
    return [("input", SCENE), ("mask", mask), ("over a blurred operand", blend)]


def show_deinterlace() -> list[Panel]:
    frames = []
    for x in (60, 80):
        frames.append(draw_scene(car_x=x))
        frames[-1][1::2] = draw_scene(car_x=x + 10)[1::2]
    return [("input", frames[-1]), ("output", apply("cudadeinterlace mode=interlaced", *frames))]


def outline_blobs() -> Picture:
    marked = SCENE.copy()
    for blob in play(f"{RED_MASK} ! cudablobs min-area=50", SCENE).field("blobs"):
        x, y, width, height = (int(blob.get_value(name)) for name in ("x", "y", "width", "height"))
        centroid = [round(blob.get_value(name)) for name in ("centroid-x", "centroid-y")]
        cv2.rectangle(marked, (x, y, width, height), WHITE)
        cv2.drawMarker(marked, centroid, WHITE, markerSize=6)
    return marked


def mark_scene() -> Gst.Sample:
    sample = cudavision.to_sample(SCENE, "video/x-raw,format=RGB,framerate=30/1", pts=0)
    boxes = [[146, 114, 86, 47], [42, 36, 88, 88], [29, 141, 22, 22]]
    return cudavision.with_boxes(
        sample, boxes, ["car", "house", "ball"], [0.94, 0.81, 0.6], [7, 2, 3]
    )


def push(elements: str, sample: Gst.Sample) -> Picture:
    pipeline = Gst.parse_launch(f"appsrc name=in format=time ! {elements} ! appsink name=out")
    pipeline.set_state(Gst.State.PLAYING)
    pipeline.get_by_name("in").emit("push-sample", sample)
    result = pipeline.get_by_name("out").emit("pull-sample")
    pipeline.set_state(Gst.State.NULL)
    return np.array(np.from_dlpack(cudavision.Frame(result)), np.uint8)


def show_crops() -> list[Panel]:
    crops = "cudatensor regions=meta width=120 height=120 fit=letterbox depth=u8 layout=interleaved"
    batch = push(crops, mark_scene())
    return [("boxes", push("cudadraw", mark_scene())), *((f"crop {i}", batch[i]) for i in range(3))]


def show_drawing() -> list[Panel]:
    styled = 'color=white caption={label} text="Gate {time}" shapes="line 4,170,250,140"'
    return [
        ("input, with three boxes", SCENE),
        ("cudadraw", push("cudadraw", mark_scene())),
        ("color, caption, text and shapes", push(f"cudadraw {styled}", mark_scene())),
    ]


def show_formulas() -> list[Panel]:
    formulas = {
        "green against red": "128 + 255 * (g - r) / (g + r + 1)",
        "a vignette": "k = 1 - hypot(X/W - 0.5, Y/H - 0.5); r*k; g*k; b*k",
    }
    afters = [(name, apply(f'cudaexpr expr="{text}"', SCENE)) for name, text in formulas.items()]
    return [("input", SCENE), *afters]


def show_flow() -> list[Panel]:
    grain = np.random.default_rng(0).integers(0, 12, SCENE.shape[:2], np.uint8)[..., None]
    frames = [
        np.asarray(cv2.subtract(draw_scene(car_x=x), grain.repeat(3, 2)), np.uint8)
        for x in (70, 74)
    ]
    speed = apply('cudaflow ! cudaexpr expr="60*hypot(c0,c1)" depth=u8', *frames)
    return [("the frame before", frames[0]), ("input", frames[1]), ("the flow's length", speed)]


def show_match() -> list[Panel]:
    car = SCENE[112:164, 144:236].copy()
    scores = "cudamatch output=map ! cudaarith depth=u8 scale=127 delta=128"
    return [
        ("template", car),
        ("cudamatch ! cudadraw", apply("cudamatch ! cudadraw", SCENE, operand=car)),
        ("output=map", apply(scores, SCENE, operand=car)),
    ]


def show_histogram() -> list[Panel]:
    result = play("cudahistogram bins=32 packed=true", GREY)
    counts = np.frombuffer(result.field("histogram")[0].get_data(), np.uint32)
    chart, step = np.full_like(SCENE, 240), WIDTH // len(counts)
    for index, height in enumerate((counts * HEIGHT // counts.max()).astype(int)):
        chart[HEIGHT - height :, index * step : (index + 1) * step - 1] = INK
    return [("input", GREY), ("the message for bins=32", chart)]


def show_motion() -> list[Panel]:
    frames = [draw_scene(car_x=-90)] * 30 + [SCENE]
    mask = apply("cudamotion method=mog2 output=mask", *frames)
    return [("earlier frames", frames[0]), ("input", SCENE), ("method=mog2 output=mask", mask)]


def show_pair() -> list[Panel]:
    mask = disc(0.1)
    masked = apply("cudablur sigma=5", SCENE, mask=mask)
    return [("input", SCENE), ("mask", mask), ("cudapair ! cudablur sigma=5", masked)]


def show_stats() -> list[Panel]:
    result = play("cudastats stats=mean+stddev+min-max+locations", GREY)
    card = np.full_like(SCENE, 240)
    for line, name in enumerate(("count", "mean", "stddev", "min", "max", "max-x", "max-y"), 1):
        write(card, name, (40, 22 * line + 6), INK)
        write(card, f"{result.field(name)[0]:g}", (130, 22 * line + 6), INK)
    return [("input", GREY), ("the message", card)]


def show_tensor() -> list[Panel]:
    tensor = play(f"cudatensor width={HEIGHT} height={HEIGHT} fit=letterbox", SCENE)
    planes = (tensor.samples(np.float32) * 255).round().astype(np.uint8).reshape(3, HEIGHT, HEIGHT)
    return [("input", SCENE), *zip(("red plane", "green plane", "blue plane"), planes, strict=True)]


def speckle(picture: Picture) -> Picture:
    chance = np.random.default_rng(0).random(picture.shape)
    return np.where(chance < 0.03, 255 - picture, picture).astype(np.uint8)


PICTURES: dict[str, Callable[[], list[Panel]]] = {
    "cudaarith": lambda: compare("cudaarith", SCENE, "scale=1.8 delta=-110", "op=not"),
    "cudablend": show_blend,
    "cudablobs": lambda: [
        ("input", apply(RED_MASK, SCENE)),
        ("the blobs, drawn on the scene", outline_blobs()),
    ],
    "cudablur": lambda: compare(
        "cudablur", SCENE, "sigma=3", "type=median ksize=9", "type=pixelate ksize=12"
    ),
    "cudacanny": lambda: compare("cudacanny", GREY, "threshold1=50 threshold2=150"),
    "cudachannels": lambda: compare("cudachannels", SCENE, "select=2,1,0", "select=0"),
    "cudacvtcolor": lambda: compare(
        "cudacvtcolor", SCENE, "to=gray", "to=hsv ! cudachannels select=1"
    ),
    "cudadeinterlace": show_deinterlace,
    "cudaequalize": lambda: compare(
        "cudaequalize", GREY // 4 + 60, "method=histogram", "method=clahe tiles=4"
    ),
    "crops": show_crops,
    "cudadraw": show_drawing,
    "cudaexpr": show_formulas,
    "cudafilter2d": lambda: compare(
        "cudafilter2d", SCENE, 'kernel="0,-1,0; -1,5,-1; 0,-1,0"', 'kernel="-1,0; 0,1" delta=128'
    ),
    "cudaflip": lambda: compare("cudaflip", SCENE, "video-direction=horiz", "video-direction=180"),
    "cudaflow": show_flow,
    "cudahistogram": show_histogram,
    "cudainrange": lambda: [
        ("input, before cudacvtcolor to=hsv", SCENE),
        ("hues from 170 to 10", apply(RED_MASK, SCENE)),
    ],
    "cudalaplacian": lambda: compare("cudalaplacian", GREY, "ksize=3 delta=128"),
    "cudalut": lambda: compare("cudalut", GREY, "gamma=0.45", "colormap=inferno"),
    "cudamatch": show_match,
    "cudamorphology": lambda: compare(
        "cudamorphology", speckle((GREY < 110).astype(np.uint8) * 255), "op=close", "op=open"
    ),
    "cudamotion": show_motion,
    "cudapair": show_pair,
    "cudaresize": lambda: compare(
        "cudaresize width=180 height=180", SCENE, "fit=stretch", "fit=letterbox", "fit=crop"
    ),
    "cudasobel": lambda: compare("cudasobel", GREY, "", "dx=1 scale=0.5 delta=128"),
    "cudastats": show_stats,
    "cudatensor": show_tensor,
    "cudathreshold": lambda: compare(
        "cudathreshold", GREY, "method=otsu", "method=adaptive-mean offset=5"
    ),
    "cudawarp": lambda: [
        ("input", SCENE),
        ("a 3x3 matrix", apply('cudawarp matrix="0.7,0,20; -0.15,0.8,30; -0.001,0,1"', SCENE)),
        ("camera-matrix and distortion", apply(f"cudawarp {LENS}", SCENE)),
    ],
    "overview": lambda: [
        (
            "cudablur type=pixelate",
            apply("cudablur type=pixelate ksize=8 roi=144,112,88,48", SCENE),
        ),
        ("cudacanny", apply("cudacanny threshold1=50 threshold2=150", GREY)),
        ("cudalut colormap=inferno", apply("cudalut colormap=inferno", SCENE)),
        ("cudainrange ! cudablobs", outline_blobs()),
    ],
}


def main() -> None:
    # Plain PyGObject has no other way to read a GstValueArray.
    warnings.filterwarnings("ignore", "GObject.ValueArray")
    Gst.init([])
    for name in sys.argv[1:] or PICTURES:
        if name not in PICTURES:
            sys.exit(f"There is no picture {name}. The names are: {', '.join(PICTURES)}")
        picture = cv2.cvtColor(join(PICTURES[name]()), cv2.COLOR_RGB2BGR)
        file = Path(__file__).with_name(f"{name}.png")
        cv2.imwrite(str(file), picture, [cv2.IMWRITE_PNG_COMPRESSION, 9])


if __name__ == "__main__":
    main()
