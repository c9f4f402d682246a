#!/usr/bin/env python3
"""Print what reductions measure, as one line of JSON a message, with plain PyGObject."""

import json
import sys
import warnings
from typing import Any

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GObject, Gst

DEFAULT = "videotestsrc num-buffers=3 pattern=red ! video/x-raw,format=RGB ! cudastats ! fakesink"


def read_structure(structure: Gst.Structure) -> dict[str, Any]:
    names = map(structure.nth_field_name, range(structure.n_fields()))
    return {name: read_field(structure, name) for name in names}


def read_field(structure: Gst.Structure, name: str) -> Any:
    # get_value() fails on an array, unless gst-python is installed.
    if structure.get_field_type(name).name != "GstValueArray":
        return structure.get_value(name)
    array = structure.get_array(name)[1]
    try:
        items = [array.get_nth(index) for index in range(array.n_values)]
    except TypeError:
        return [pop_inner_array(array) for _ in range(array.n_values)]
    return [read_structure(item) if isinstance(item, Gst.Structure) else item for item in items]


def pop_inner_array(array: GObject.ValueArray) -> Any:
    """Only a field can be read as an array, and fixating a list leaves its first item there."""
    holder = Gst.Structure.new_empty("holder")
    holder.set_list("item", array)
    holder.fixate()
    array.remove(0)
    return read_field(holder, "item")


def main() -> None:
    warnings.filterwarnings("ignore", "GObject.ValueArray")
    Gst.init([])
    pipeline = Gst.parse_launch(" ".join(sys.argv[1:]) or DEFAULT)
    pipeline.set_state(Gst.State.PLAYING)
    wanted = Gst.MessageType.ELEMENT | Gst.MessageType.EOS | Gst.MessageType.ERROR
    while True:
        message = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, wanted)
        if message.type != Gst.MessageType.ELEMENT:
            break
        structure = message.get_structure()
        if structure.get_name().startswith("cuda"):
            print(json.dumps({"element": message.src.get_name(), **read_structure(structure)}))
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        sys.exit(message.parse_error()[0].message)


if __name__ == "__main__":
    main()
