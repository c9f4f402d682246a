"""Runs the programs in tests/examples, and the Python in docs/embedding.md, as a user would."""

import contextlib
import io
import json
import os
import re
import runpy
import shlex
import signal
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from unittest import mock

import numpy as np
from cases import case, has_gpu, import_on_gpu, main, skip
from onnx_graph import Graph

ROOT = Path(__file__).resolve().parents[3]
EXAMPLES = ROOT / "tests/examples"


def run(*command, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.check_output(command, env=environment, text=True)


def launch(description):
    run("gst-launch-1.0", *description.split())


def find(directory, name):
    return next(Path(directory).rglob(name)).parent


def install(directory):
    """Return the variables with which to use only what is installed there."""
    run("meson", "install", "--no-rebuild", "-C", os.environ["CUDAVISION_BUILD"], DESTDIR=directory)
    package = find(directory, "*.pc") / "cudavision-dlpack.pc"
    package.write_text(package.read_text().replace("prefix=", f"prefix={directory}", 1))
    libraries = find(directory, "libcudavision-dlpack.so")
    gstreamer = run("pkg-config", "--variable=libdir", "gstreamer-1.0").strip()
    return {
        "PKG_CONFIG_PATH": f"{package.parent}:{os.environ.get('PKG_CONFIG_PATH', '')}",
        "LD_LIBRARY_PATH": f"{libraries}:{gstreamer}",
        "GST_PLUGIN_PATH": find(directory, "libgstcudavision.so"),
        "GST_REGISTRY": f"{directory}/registry.bin",
        "GST_REGISTRY_UPDATE": "yes",
        "PYTHONPATH": find(directory, "cudavision.*.so"),
    }


@case
def c_program_builds_against_installed_files():
    packages = ["cudavision-dlpack", "gstreamer-app-1.0", "gstreamer-controller-1.0"]
    options = ["--dont-define-prefix", "--cflags", "--libs"]
    with tempfile.TemporaryDirectory() as directory:
        variables = install(directory)
        flags = shlex.split(run("pkg-config", *options, *packages, **variables))
        program = f"{directory}/embed"
        run("cc", "-Wall", "-Werror", "-o", program, EXAMPLES / "embed.c", *flags, **variables)
        output = run(program, **variables)
        module = run(sys.executable, "-c", "import cudavision as m; print(m)", **variables)
        assert directory in module
    place = "512 on the GPU" if has_gpu() else "320 on the CPU"
    contrasts = re.findall(rf"contrast (\S+), 320x240 with a pitch of {place}", output)
    assert len(contrasts) == 11, output
    assert all(float(before) > float(after) for before, after in pairwise(contrasts)), output


def read_messages(*pipeline):
    output = run(sys.executable, EXAMPLES / "messages.py", *pipeline)
    return [json.loads(line) for line in output.splitlines()]


@case
def messages_become_json():
    assert [message["mean"] for message in read_messages()] == [[255, 0, 0]] * 3
    histogram, blobs = read_messages(
        "videotestsrc num-buffers=1 pattern=red ! video/x-raw,format=RGB,width=4,height=2 !",
        "cudahistogram bins=2 ! cudablobs ! fakesink",
    )
    assert histogram["histogram"] == [[0, 8], [8, 0], [8, 0]]
    assert [(blob["area"], blob["centroid-x"]) for blob in blobs["blobs"]] == [(8, 1.5)]


@case
def camera_falls_back_to_a_test_picture():
    command = [sys.executable, EXAMPLES / "camera.py", "--device", EXAMPLES / "no-camera"]
    assert "videotestsrc" in run(*command, "--frames", "2")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        lines = [process.stdout.readline() for _ in range(2)]
        process.send_signal(signal.SIGINT)
        lines += process.stdout.readlines()
    assert "motion begins" in lines[1] and process.returncode == 0, lines
    assert "motion ends" in lines[-1], lines


@case
def camera_opens_a_device_that_exists():
    with tempfile.NamedTemporaryFile() as file:
        command = [sys.executable, EXAMPLES / "camera.py", "--device", file.name]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "v4l2src" in result.stdout and result.returncode == 1, result
    assert "isn't a device" in result.stderr, result


@case
def python_in_the_docs_runs():
    page = (ROOT / "docs/embedding.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert blocks
    for block in blocks:
        if "import torch" in block:
            assert block in (EXAMPLES / "classify.py").read_text()
        else:
            expected = re.findall(r"  # prints (.*)", block)
            assert run(sys.executable, "-c", block).splitlines() == expected


@case
def model_sees_the_decoded_frames():
    torch, torchvision = import_on_gpu("torch"), import_on_gpu("torchvision")
    # Untrained, so that nothing is downloaded.
    model = torchvision.models.resnet18()
    inputs = []
    model.register_forward_pre_hook(lambda _, given: inputs.append(given[0].clone()))
    with (
        tempfile.NamedTemporaryFile() as clip,
        mock.patch("torchvision.models.resnet18", return_value=model),
        mock.patch("sys.argv", ["classify.py", clip.name]),
        contextlib.redirect_stdout(io.StringIO()) as output,
    ):
        source = "videotestsrc num-buffers=3 pattern=red ! video/x-raw,format=I420 ! matroskamux"
        run("gst-launch-1.0", *source.split(), "!", "filesink", f"location={clip.name}")
        try:
            runpy.run_path(str(EXAMPLES / "classify.py"))
        except SystemExit as end:
            assert not end.code, end.code
    assert len(output.getvalue().splitlines()) == 3
    batch = torch.cat(inputs)
    assert batch.is_cuda and batch.shape == (3, 3, 224, 224)
    red = torch.tensor([1.0, 0, 0], device="cuda")[:, None, None]
    expected = torchvision.transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])(red)
    assert (batch - expected).abs().max() < 3 / 255 / 0.224


def one_box_model():
    """An ONNX detector of one fixed box, whose score is the red of its input's middle."""
    weights = np.zeros((5, 3, 1, 1), "f4")
    weights[4, 0] = 1
    graph = Graph()
    picture = graph.add_input("images", "f4", [1, 3, 640, 640])
    # Strides of 320 sample the corner, two edges and the middle.
    box = np.array([320, 320, 200, 120, 0], "f4")
    grid = graph.add("Conv", picture, weights, box, kernel_shape=[1, 1], strides=[320, 320])
    graph.add_output("output", "f4", [1, 5, 4], graph.add("Reshape", grid, np.array([1, 5, 4])))
    return graph.encode()


@case
def detector_draws_on_an_encoded_video():
    if subprocess.run(["gst-inspect-1.0", "--exists", "vp8enc"], check=False).returncode:
        skip("needs the element vp8enc")
    with tempfile.TemporaryDirectory() as directory, contextlib.ExitStack() as stack:
        stack.callback(os.chdir, Path.cwd())
        os.chdir(directory)
        Path("model.onnx").write_bytes(one_box_model())
        source = "videotestsrc num-buffers=4 pattern=red ! video/x-raw,width=320,height=180"
        launch(f"{source} ! jpegenc ! matroskamux ! filesink location=in.mkv")
        run(sys.executable, EXAMPLES / "detect.py", "model.onnx", "in.mkv", "out.webm")
        launch(
            "filesrc location=out.webm ! matroskademux ! vp8dec ! videoconvert ! "
            "video/x-raw,format=RGB ! filesink location=out.raw"
        )
        frames = np.fromfile("out.raw", np.uint8).reshape(4, 180, 320, 3).astype(int)
        missing = [sys.executable, EXAMPLES / "detect.py", "model.onnx", "none.mkv", "out.webm"]
        assert subprocess.run(missing, capture_output=True, check=False).returncode == 1
    is_drawn = np.abs(frames - frames[:, :1, :1]).sum(axis=3) > 60
    # The box is 110,60,100,60 of the frame, with its caption above it.
    assert is_drawn[:, 119, 112:208].mean() > 0.9 and is_drawn[:, 62:118, 209].mean() > 0.9
    assert is_drawn[:, 50:58, 112:130].mean() > 0.5 and not is_drawn[:, 70:110, 120:200].any()


main()
