"""Runs functions as test cases, with the command line and the output of the GstCheck programs."""

import fnmatch
import importlib
import os
import sys
import time
from contextlib import contextmanager

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst

EXIT_SKIPPED = 77
CASES = []


def case(function):
    CASES.append(function)
    return function


def skip(reason):
    print(f"SKIP: {reason}")
    sys.exit(EXIT_SKIPPED)


def has_gpu():
    element = Gst.ElementFactory.make("cudablur")
    # A run that asks for the GPU must fail without one, not skip.
    if (backend := os.environ.get("GST_CUDAVISION_BACKEND")) in ("cpu", "cuda"):
        return backend == "cuda"
    Gst.util_set_object_arg(element, "backend", "cuda")
    starts = element.set_state(Gst.State.READY) != Gst.StateChangeReturn.FAILURE
    element.set_state(Gst.State.NULL)
    return starts


def import_on_gpu(name):
    if not has_gpu():
        skip("needs a GPU")
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        skip(f"needs {name}")


@contextmanager
def raises(kind, text):
    try:
        yield
    except kind as error:
        assert text in str(error), error
    else:
        raise AssertionError(f"no {kind.__name__} with {text!r}")


def main():
    patterns = os.environ.get("GST_CHECKS", "*").split(",")
    Gst.init([])
    for pattern in patterns:
        for function in (each for each in CASES if fnmatch.fnmatch(each.__name__, pattern)):
            if "--list-tests" in sys.argv:
                print(f"Test: {function.__name__}")
                continue
            print(f"{function.__name__}: CUDAVISION_TEST_SEED=0", flush=True)
            start = time.monotonic()
            function()
            print(f"PASSED in {int(1000 * (time.monotonic() - start))} ms", flush=True)
