"""cudainfer, cudadetect and cudaclassify, on models with known answers."""

import contextlib
import os
import re
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cudavision
import models
import numpy as np
from cases import Gst, case, has_gpu, main, skip
from gi.repository import GObject
from onnx_graph import TYPES, Graph
from playing import array_of, noise, playing

RGB = "video/x-raw,format=RGB,framerate=30/1"
MATRIX = "video/x-matrix"
MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
# YOLO's box on a frame of 320x160, through a letterbox.
BOX = [120, 60, 80, 40]
FOLDER = tempfile.TemporaryDirectory()


def save(data, name=None):
    path = Path(tempfile.mkdtemp(dir=FOLDER.name), name or "model.onnx")
    path.write_bytes(data)
    return path


def solid(red=0, green=0, blue=0, pts=0):
    return cudavision.to_sample(np.full((160, 320, 3), (red, green, blue), np.uint8), RGB, pts=pts)


def look(description, *samples):
    with playing(description, "video/x-raw") as process:
        return [cudavision.Frame(process(sample)) for sample in samples]


def detect(model, sample, settings=""):
    return look(f"cudadetect model={save(model)} {settings}", sample)[0]


def expect_boxes(frame, boxes, labels, scores):
    assert (frame.boxes.tolist(), frame.labels) == (boxes, labels), (frame.boxes, frame.labels)
    assert np.allclose(frame.scores, scores, atol=2e-3), frame.scores


def run(description):
    """Return the messages of a pipeline that has ended, and how many frames reached its sink."""
    pipeline = Gst.parse_launch(f"{description} ! fakesink name=sink")
    passed = []
    pad = pipeline.get_by_name("sink").get_static_pad("sink")
    pad.add_probe(Gst.PadProbeType.BUFFER, lambda *_: passed.append(1) or Gst.PadProbeReturn.OK)
    pipeline.set_state(Gst.State.PLAYING)
    messages, ends = [], Gst.MessageType.EOS | Gst.MessageType.ERROR
    while not messages or not messages[-1].type & ends:
        messages.append(pipeline.get_bus().timed_pop(60 * Gst.SECOND))
    pipeline.set_state(Gst.State.NULL)
    return messages, len(passed)


def expect_error(text, elements, pattern="red"):
    messages, count = run(f"videotestsrc num-buffers=3 pattern={pattern} ! {RGB} ! {elements}")
    assert messages[-1].type == Gst.MessageType.ERROR, elements
    assert text in messages[-1].parse_error()[0].message, messages[-1].parse_error()
    assert count == 0, elements


@contextlib.contextmanager
def logged():
    """Give a list that fills with the plugin's log."""
    with tempfile.TemporaryFile("r+") as file:
        lines, terminal = [], os.dup(2)
        os.dup2(file.fileno(), 2)
        Gst.debug_set_active(True)
        Gst.debug_set_threshold_for_name("cudavision", Gst.DebugLevel.LOG)
        try:
            yield lines
        finally:
            Gst.debug_unset_threshold_for_name("cudavision")
            os.dup2(terminal, 2)
            file.seek(0)
            lines += file


@case
def yolo_as_it_was_exported():
    for options in (
        {},
        {"kind": "f2"},
        {"kind": "u1", "shape": ["n", 64, 64, 3]},
        {"shape": [1, 3, 64, 64]},
        {"shape": [4, 3, 64, 64]},
        {"shape": ["n", 3, "h", "w"], "imgsz": "[64, 64]"},
    ):
        frame = detect(models.yolo(**options), solid(204, 102))
        expect_boxes(frame, [BOX, BOX], ["person", "car"], [0.8, 0.4])


@case
def masks_and_points_are_no_classes():
    head = models.yolo_head(extra_rows=2)
    for model in (
        models.linear({"output0": head, "output1": [np.zeros((2, 4, 4))]}, names=models.NAMES),
        models.linear({"output0": head}, names=models.NAMES, task="pose"),
    ):
        expect_boxes(detect(model, solid(255)), [BOX], ["person"], [1])


@case
def settings_choose_boxes():
    model, sample = models.yolo(), solid(204, 102)
    assert detect(model, sample, "min-score=0.5").labels == ["person"]
    assert detect(model, sample, "labels=Car").labels == ["car"]
    assert detect(model, sample, "iou=0.9").labels == ["person", "person", "car"]
    assert detect(model, sample, "order=bgr").labels == ["car"]
    assert detect(model, sample, "fit=stretch").boxes[0].tolist() == [120, 70, 80, 20]
    assert detect(model, sample, "roi=160,0,160,160").boxes[0].tolist() == [220, 70, 40, 20]
    expect_boxes(detect(model, sample, "mean=0.5 std=0.5"), [BOX], ["person"], [0.6])


@case
def video_goes_on_unchanged():
    picture = noise(160, 320, 3)
    with playing(f"cudadetect model={save(models.yolo())}", "video/x-raw") as process:
        assert np.array_equal(array_of(process(cudavision.to_sample(picture, RGB, pts=5))), picture)
    resized = f"cudaresize width=160 ! cudadetect model={save(models.yolo())}"
    assert look(resized, solid(255))[0].boxes.tolist() == [[60, 30, 40, 20]]


@case
def end_to_end_yolo():
    rows, weights = np.zeros((30, 6)), np.zeros((3, 30, 6))
    rows[0], rows[1] = (24, 28, 40, 36, 0, 2), (-9, 0, 40, 36, 0.5, 7)
    weights[0, 0, 4] = 1
    frame = detect(models.linear({"output0": (rows, weights)}, names=models.NAMES), solid(204))
    expect_boxes(frame, [BOX, [0, 0, 200, 100]], ["cat's toy", "7"], [0.8, 0.5])


def detr(logits, weights, names=("logits", "pred_boxes"), has_mask=False):
    graph = Graph()
    probe = models.add_probe(graph, models.add_picture(graph))
    if has_mask:
        mask = graph.add_input("pixel_mask", "i8", ["batch", "h", "w"])
        share = graph.add("ReduceMean", graph.add("Cast", mask, to=TYPES["f4"]), axes=[1, 2])
        probe = graph.add("Mul", probe, graph.add("Flatten", share))
    boxes = np.tile([0.5, 0.5, 0.25, 0.25], (len(logits), 1))
    models.add_linear(graph, names[0], probe, logits, weights)
    models.add_linear(graph, names[1], probe, boxes)
    return graph.encode(id2label='{"0": "N/A", "1": "person", "2": "caf\\u00e9"}')


@case
def detr_family():
    normalized = (1 - MEAN[0]) / STD[0]
    logits, weights = np.tile([-9.0, -9, -9, 1], (10, 1)), np.zeros((3, 10, 4))
    logits[4, 2], weights[0, 4, 2] = 0, 1
    frame = detect(detr(logits, weights, has_mask=True), solid(255))
    expect_boxes(frame, [BOX], ["café"], [1 / (1 + np.exp(1 - normalized))])

    logits[4, 2] = -2
    for names, red in ((("logits", "pred_boxes"), 1), (("labels", "dets"), normalized)):
        frame = detect(detr(logits[:, :3], weights[..., :3], names), solid(255))
        expect_boxes(frame, [BOX], ["café"], [1 / (1 + np.exp(2 - red))])

    rows = np.zeros((20, 7))
    rows[3] = 0.5, 0.5, 0.25, 0.25, 0, 0.9, 0
    frame = detect(models.linear({"output0": [rows]}, names=models.NAMES), solid())
    expect_boxes(frame, [BOX], ["car"], [0.9])


@case
def detr_with_rows_of_six():
    """Its last two columns are a score and a class, or else the scores of two classes."""
    rows = np.tile([0.5, 0.5, 0.25, 0.25, 0.01, 0], (20, 1))
    for ends, label in (((0.9, 2), "cat's toy"), ((0.1, 0.9), "car")):
        rows[3, 4:] = ends
        names = models.NAMES if ends[1] > 1 else "['person', 'car']"
        frame = detect(models.linear({"output0": [rows]}, names=names), solid())
        expect_boxes(frame, [BOX], [label], [0.9])


@case
def yolo_that_finds_nothing_in_a_blank():
    weights = np.zeros((3, 30, 6))
    weights[0, 0] = 24, 28, 40, 36, 0.9, 1
    model = models.linear({"output0": (np.zeros((30, 6)), weights)}, names=models.NAMES)
    expect_boxes(detect(model, solid(255)), [BOX], ["car"], [0.9])


@case
def detr_that_decodes_its_boxes():
    graph = Graph()
    probe = models.add_probe(graph, models.add_picture(graph))
    size = graph.add("Cast", graph.add_input("orig_target_sizes", "i8", ["batch", 2]), to=1)
    corners = graph.add("Unsqueeze", graph.add("Concat", size, size, axis=1), np.array([1]))
    shares = np.array([[3, 3, 5, 5], [0, 0, 1, 1]], "f4") / 8
    models.add_linear(graph, "labels", probe, [1, 0], kind="i8")
    graph.add_output("boxes", "f4", ["n", 2, 4], graph.add("Mul", corners, shares))
    models.add_linear(graph, "scores", probe, [0.9, 0.1])
    expect_boxes(detect(graph.encode(), solid()), [BOX], ["1"], [0.9])


@case
def names_as_people_save_them():
    model = save(models.yolo(names=""))
    assert look(f"cudadetect model={model}", solid(255, 204))[0].labels == ["0", "1"]
    for data in (
        b"big dog\nb\nc\n",
        b"\xef\xbb\xbfbig dog \r\nb\r\nc\r\n\r\n",
        "big dog\r\nb\r\nc".encode("utf-16"),
        b"['big dog', \"b\", 'c']",
        b"  0: big dog\n  2: c\n  1: b\n",
    ):
        settings = f"model=\"'file://{model}' \" label-file={save(data, 'names.txt')}"
        assert look(f"cudadetect {settings}", solid(255, 204))[0].labels == ["big dog", "b"], data
    model.with_name("config.json").write_text('{"id2label": {\n"0": "a",\n"1": "b"}}')
    model.with_name("preprocessor_config.json").write_text('{"image_std": [\n2,\n2,\n2\n]}')
    frame = look(f"cudadetect model={model}", solid(255, 204))[0]
    expect_boxes(frame, [BOX, BOX], ["a", "b"], [0.5, 0.4])


@case
def bad_models_and_settings():
    yolo, classifier = save(models.yolo()), save(models.classifier())
    rows = save(models.linear({"odd": [np.zeros((2000, 8))]}))
    text = Graph()
    text.add_output("out", "i8", [1, 9], text.add_input("tokens", "i8", [1, 9]))
    for message, elements in (
        ("Set model to", "cudadetect"),
        ("none.onnx cannot be used. No such file", "cudadetect model=none.onnx"),
        ("Is a directory", f"cudaclassify model={yolo.parent}"),
        ("damaged, or not in ONNX", f"cudadetect model={save(models.yolo()[:200])}"),
        ("damaged, or not in ONNX", f"cudatensor ! cudainfer model={save(b'')}"),
        ("inputs are tokens (s64 1x9)", f"cudadetect model={save(text.encode())}"),
        ("outputs are odd (f32 1x2000x8)", f"cudadetect model={rows}"),
        ("logits (f32 1x3), which are not those of YOLO", f"cudadetect model={classifier}"),
        ("not those of a classifier", f"cudaclassify model={yolo}"),
        ("min-score is 50, but takes 0 to 1", f"cudadetect model={yolo} min-score=50"),
        ("width is 32, but the model takes only 64", f"cudadetect model={yolo} width=32"),
        ("which are person, car", f"cudadetect model={yolo} labels=people"),
        ("names 1 classes, but", f"cudadetect model={yolo} label-file={save(b'a')}"),
        ("label-file cannot be read", f"cudadetect model={yolo} label-file=none.txt"),
        ('fit is "wide"', f"cudadetect model={yolo} fit=wide"),
        ("order must give", f"cudadetect model={yolo} order=gray"),
        ("std takes numbers above 0", f"cudadetect model={yolo} std=0"),
        ("tensorrt=true", f"cudadetect model={yolo} tensorrt=true"),
        (
            "cudatensor width=64 height=64 depth=f32",
            f"cudatensor depth=u8 ! cudainfer model={yolo}",
        ),
        ("The outputs are output0", f"cudatensor ! cudainfer model={yolo} output=mask"),
    ):
        expect_error(message, elements)


def fragile():
    """YOLO, but a blue picture makes it read past the end of a table."""
    graph = Graph()
    probe = models.add_probe(graph, models.add_picture(graph))
    blue = graph.add("Slice", probe, *map(np.array, ([2], [3], [1])))
    excess = graph.add("Cast", graph.add("ReduceMax", blue), to=TYPES["i8"])
    shape = graph.add("Add", graph.add("Reshape", excess, np.array([1])), np.array([3]))
    zeros = graph.add("Reshape", np.zeros(3, "f4"), shape)
    models.add_linear(graph, "output0", graph.add("Add", probe, zeros), *models.yolo_head())
    return graph.encode()


@case
def a_failure_is_never_an_empty_frame():
    expect_error("ONNX Runtime reports", f"cudadetect model={save(fragile())}", "blue")
    offsets, weights = models.yolo_head()
    for bad in (np.nan, -np.nan, np.inf):
        offsets[5, 9] = bad
        for kind in ("f4", "f2"):
            model = save(models.linear({"output0": (offsets, weights)}, kind))
            expect_error("not finite", f"cudadetect model={model}")
    model = save(models.linear({"logits": [[0, np.nan]]}))
    expect_error("not finite", f"cudaclassify model={model}")


@case
def a_missing_runtime_is_named():
    command = f"gst-launch-1.0 videotestsrc ! cudadetect model={save(models.yolo())} ! fakesink"
    variables = os.environ | {"GST_CUDAVISION_ONNXRUNTIME": "/none.so"}
    result = subprocess.run(command.split(), env=variables, capture_output=True, text=True)
    assert result.returncode and "There is no ONNX Runtime (/none.so" in result.stderr


@case
def a_missing_provider_is_like_a_missing_gpu():
    detect(models.yolo(), solid())
    library = re.search(r"/\S*libonnxruntime\.so\S*", Path("/proc/self/maps").read_text())[0]
    # It looks for its providers beside itself.
    alone = save(Path(library).read_bytes(), "libonnxruntime.so.1")
    variables = os.environ | {
        "GST_CUDAVISION_ONNXRUNTIME": str(alone),
        "GST_CUDAVISION_BACKEND": "auto",
        "LD_LIBRARY_PATH": f"{os.environ.get('LD_LIBRARY_PATH', '')}:{Path(library).parent}",
    }
    for backend, status, text in (("auto", 0, "Running on the CPU"), ("cuda", 1, "cannot run")):
        command = (
            f"gst-launch-1.0 -m videotestsrc num-buffers=2 pattern=red ! cudadetect "
            f"model={save(models.yolo())} backend={backend} post-messages=true ! fakesink"
        )
        result = subprocess.run(command.split(), env=variables, capture_output=True, text=True)
        assert bool(result.returncode) == status and text in result.stdout + result.stderr, result
        assert result.stdout.count("count=(int)1") == (0 if status else 2)


@case
def hides_people_and_nothing_else():
    chain = (
        f"cudadetect model={save(models.yolo())} ! ioutracker "
        "! cudablur regions=meta labels=person hold=0"
    )
    picture = noise(160, 320, 3)
    with playing(chain, "video/x-raw") as process:
        for number, red in enumerate((0, 255, 255, 0, 0)):
            picture[70:90, 150:170] = red, 0, 0
            sample = process(cudavision.to_sample(picture.copy(), RGB, pts=number * Gst.SECOND))
            changes = (array_of(sample) != picture).any(axis=2)
            assert changes[60:100, 120:200].mean() > 0.8 if red else not changes.any()
            assert not changes[:40].any()
            assert cudavision.Frame(sample).ids.tolist() == [0] * bool(red)


@case
def interval_and_messages():
    source = f"videotestsrc num-buffers=9 pattern=red ! {RGB},width=320,height=160"
    settings = f"model={save(models.yolo())} interval=100000000 post-messages=true"
    messages, count = run(f"{source} ! cudadetect {settings}")
    results = [each.get_structure() for each in messages if each.has_name("cudadetect")]
    assert count == 9 and [each.get_value("timestamp") for each in results] == [0, 10**8, 2 * 10**8]
    text = results[0].to_string().replace("\\", "")
    assert "count=(int)1" in text and "x=(int)120, y=(int)60, width=(int)80" in text, text
    assert "label=(string)person" in text


def tiles():
    """Forty boxes, each of one of three colours."""
    picture, boxes = np.zeros((160, 320, 3), np.uint8), []
    for i in range(40):
        x, y = i % 8 * 40, i // 8 * 32
        picture[y : y + 32, x : x + 40, i % 3] = 255
        boxes.append([x, y, 40, 32])
    return cudavision.to_sample(picture, RGB, pts=0), boxes


@case
def classifies_each_box():
    sample, boxes = tiles()
    marked = cudavision.with_boxes(sample, [[900, 0, 5, 5], *boxes], ["far", "a"] + ["b"] * 39)
    colors = [("red", "green", "blue")[i % 3] for i in range(40)]
    for options in ({}, {"shape": [1, 3, 64, 64]}, {"shape": [3, 3, 64, 64]}, {"batch": 1}):
        settings = f"cudaclassify model={save(models.classifier(**options))}"
        frames = look(settings, *[marked] * 3, cudavision.with_boxes(sample, []), sample)
        assert [frame.classes for frame in frames] == [[None, *colors]] * 3 + [[], []], options
    assert look(f"{settings} labels=a", marked)[0].classes == [None, "red"] + [None] * 39
    assert look(f"{settings} min-score=0.999", marked)[0].classes == [None] * 41
    blobs = f"cudaarith op=and scalar=255,0,0 ! cudablobs ! {settings} ! cudaresize width=160"
    assert set(look(blobs, solid(255))[0].classes) == {"red"}


@case
def classifies_the_whole_frame():
    source = f"videotestsrc num-buffers=2 pattern=blue ! {RGB}"
    for options, logits in (
        ({}, ([0, 0, 1] - MEAN) / STD),
        ({"task": "classify"}, np.array([0, 0, 1])),
    ):
        model = save(models.classifier(**options))
        messages, _ = run(f"{source} ! cudaclassify model={model} post-messages=true")
        texts = [m.get_structure().to_string() for m in messages if m.has_name("cudaclassify")]
        found = re.findall(
            r"\)(\w+), class-score=\(double\)([\d.]+)", "".join(texts).replace("\\", "")
        )
        # Ultralytics' models end with a softmax, which this one's numbers could be.
        expected = 1 if options else np.exp(logits[2]) / np.exp(logits).sum()
        assert [name for name, _ in found] == ["blue"] * 2, texts
        assert abs(float(found[0][1]) - expected) < 1e-3


@case
def classes_are_drawn():
    def draw(description, sample):
        with playing(description, "video/x-raw") as process:
            return array_of(process(sample)).copy()

    classify = f"cudaclassify model={save(models.classifier())}"
    marked = cudavision.with_boxes(solid(255), [BOX], ["car"], [0.5])
    expected = draw(
        'cudadraw caption="car 0.50 {label}" color=white',
        cudavision.with_boxes(marked, [BOX], ["red"]),
    )
    assert np.array_equal(
        draw(f'{classify} ! cudadraw color=white caption="car 0.50 {{class}}"', marked), expected
    )
    assert not np.array_equal(draw(f"{classify} ! cudadraw", marked), draw("cudadraw", marked))
    changes = (draw(f"{classify} ! cudadraw", solid(255)) != (255, 0, 0)).any(axis=2)
    assert changes[130:, :60].any() and not changes[:120].any()


@case
def stock_decoders_read_the_outputs():
    names = save(b"a\nb\nc\n")
    for kind, depth in (("f4", "f32"), ("f2", "f16")):
        chain = (
            "tee name=t ! queue ! cudapair name=p t. ! queue "
            f"! cudatensor fit=letterbox depth={depth} ! cudainfer model={save(models.yolo(kind))} "
            f"! yolov8tensordec label-file={names} ! p.boxes p."
        )
        expect_boxes(look(chain, solid(204))[0], [BOX], ["a"], [0.8])
    chain = (
        f"cudatensor ! cudainfer model={save(models.classifier())} ! classifiertensordecoder "
        f"labels-file={names} ! cudadraw"
    )
    with playing(chain, "video/x-raw") as process:
        drawn = [array_of(process(each)).tolist() for each in (solid(99), solid(0, 99), solid(99))]
    assert drawn[0] == drawn[2] != drawn[1]


@case
def crops_go_through():
    sample, boxes = tiles()
    chain = (
        f"cudatensor regions=meta width=64 height=64 ! cudainfer model={save(models.classifier())}"
    )
    with playing(chain, MATRIX) as process:
        for count in (5, 0, 1):
            batch = process(cudavision.with_boxes(sample, boxes[:count]))
            assert array_of(batch).shape == (count, 3, 64, 64)
            assert batch.get_buffer().get_meta(GObject.type_from_name("GstTensorMetaAPI"))


@case
def a_picture_goes_on_as_a_matrix():
    pictures = [noise(64, 64, 3) + np.uint8(i) for i in range(4)]
    back = "cudaarith depth=u8 scale=255"
    for kind, settings, plane in (
        ("f4", "output=mask", 0),
        ("f4", "output=1 channel=2", 2),
        ("f2", "output=0", 0),
    ):
        model = save(models.segmenter(kind=kind))
        with playing(
            f"cudatensor ! cudainfer model={model} {settings} ! {back}", MATRIX
        ) as process:
            results = [process(cudavision.to_sample(each, RGB, pts=0)) for each in pictures]
            for result, picture in zip(results, pictures, strict=True):
                assert np.array_equal(array_of(result), picture[..., plane])


def watch(model, camera, count, settings=""):
    """Each frame's score says which camera and which frame it is."""
    pipeline = Gst.parse_launch(
        f"appsrc name=in format=time ! cudadetect model={model} {settings} ! appsink name=out "
        "sync=false caps=video/x-raw"
    )
    reds = [70 + (camera * 37 + number * 11) % 180 for number in range(count)]
    pipeline.set_state(Gst.State.PLAYING)
    for number, red in enumerate(reds):
        pipeline.get_by_name("in").emit("push-sample", solid(red, pts=number))
    for red in reds:
        sample = pipeline.get_by_name("out").emit("try-pull-sample", 30 * Gst.SECOND)
        assert sample, pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR).parse_error()
        assert abs(cudavision.Frame(sample).scores[0] * 255 - red) < 0.3
    return pipeline


@case
def cameras_share_a_model():
    for options, batches in (({}, True), ({"shape": [4, 3, 64, 64]}, True), ({"batch": 1}, False)):
        model = save(models.yolo(**options))
        with logged() as log, ThreadPoolExecutor(8) as pool:
            first = watch(model, 9, 1)
            for _ in range(3):
                for pipeline in list(pool.map(watch, [model] * 8, range(8), [60] * 8)):
                    pipeline.set_state(Gst.State.NULL)
            first.set_state(Gst.State.NULL)
        assert sum(f"reading {model}" in line for line in log) == 1
        loads = re.findall(r"for batches of (\d+)", "".join(log))
        assert len(loads) == len(set(loads)), loads
        assert (max(map(int, re.findall(r"from (\d+) buffers", "".join(log)))) > 1) == batches


@case
def one_camera_harms_no_other():
    model = save(fragile())
    stop = threading.Event()

    def misbehave():
        while not stop.is_set():
            expect_error("ONNX Runtime reports", f"cudadetect model={model}", "blue")
            pipeline = Gst.parse_launch(f"videotestsrc ! cudadetect model={model} ! fakesink")
            pipeline.set_state(Gst.State.PLAYING)
            for position in range(3):
                assert pipeline.get_state(30 * Gst.SECOND)[0] == Gst.StateChangeReturn.SUCCESS
                assert pipeline.seek_simple(Gst.Format.TIME, Gst.SeekFlags.FLUSH, position * 10**9)
            pipeline.set_state(Gst.State.NULL)

    stalled = Gst.parse_launch(f"videotestsrc ! cudadetect model={model} ! fakesink")
    stalled.set_state(Gst.State.PAUSED)
    with ThreadPoolExecutor(4) as pool:
        other = pool.submit(misbehave)
        try:
            for pipeline in pool.map(watch, [model] * 3, range(3), [300] * 3):
                pipeline.set_state(Gst.State.NULL)
        finally:
            stop.set()
        other.result()
    stalled.set_state(Gst.State.NULL)


@case
def a_lone_stream_does_not_wait():
    model = save(models.yolo())
    with playing(f"cudadetect model={model} max-wait=1000000000", "video/x-raw") as process:
        process(solid())
        start = time.monotonic()
        for _ in range(100):
            process(solid())
        # Waiting would take 100 seconds.
        assert time.monotonic() - start < 50


@case
def frames_stay_on_the_device():
    if not has_gpu():
        skip("needs a GPU")
    chain = (
        f"cudadetect model={save(models.yolo())} ! ioutracker "
        f"! cudaclassify model={save(models.classifier())} ! cudablur regions=meta ! cudadraw "
        f"! cudatensor ! cudainfer model={save(models.segmenter())} output=mask ! cudastats"
    )
    on_device = "cudaflip video-direction=horiz ! video/x-raw(memory:CUDAMemory)"
    with logged() as log:
        Gst.debug_set_threshold_for_name("cudavision", Gst.DebugLevel.TRACE)
        messages, count = run(f"videotestsrc num-buffers=9 pattern=red ! {on_device} ! {chain}")
    assert count == 9 and not any(each.type == Gst.MessageType.WARNING for each in messages)
    text = "".join(log)
    assert "uploading" in text and "downloading" not in text and "on device -1" not in text


main()
