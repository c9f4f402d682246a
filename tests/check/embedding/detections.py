"""Boxes to and from Python."""

import cudavision
import numpy as np
from cases import Gst, case, import_on_gpu, main, raises, skip
from playing import array_of, noise, playing

RGB = "video/x-raw,format=RGB,framerate=30/1"
BOXES = [[10, 20, 30, 40], [-5, 0, 50, 7], [100, 50, 20, 10]]
CROPS = "cudatensor width=16 height=12 regions=meta depth=u8"


def blank(pts=0):
    return cudavision.to_sample(np.zeros((90, 160, 3), np.uint8), RGB, pts=pts)


@case
def boxes_come_back_as_given():
    picture = noise(90, 160, 3)
    sample = cudavision.to_sample(picture, RGB, pts=7)
    marked = cudavision.with_boxes(sample, BOXES, ["car", None, 3], [0.5, None, 1], [None, 9, 0])
    frame = cudavision.Frame(marked)
    assert frame.boxes.tolist() == BOXES and frame.labels == ["car", None, "3"]
    assert np.array_equal(frame.scores, [0.5, np.nan, 1], equal_nan=True)
    assert frame.ids.tolist() == [-1, 9, 0] and marked.get_buffer().pts == 7
    assert np.shares_memory(array_of(marked), picture)
    assert cudavision.Frame(sample).boxes.shape == (0, 4)

    for given in (np.array(BOXES, "f4") + 0.2, tuple(map(tuple, BOXES)), list(np.array(BOXES))):
        assert cudavision.Frame(cudavision.with_boxes(marked, given)).boxes.tolist() == BOXES
    for nothing in ([], np.zeros((0, 4))):
        assert cudavision.Frame(cudavision.with_boxes(marked, nothing)).labels == []


@case
def bad_boxes_raise():
    sample = blank()
    for kind, text, arguments in (
        (TypeError, "boxes must be", (None,)),
        (TypeError, "each box", ([1, 2, 3, 4],)),
        (ValueError, "needs 4", ([[1, 2, 3]],)),
        (TypeError, "real number", ([[1, 2, 3, "4"]],)),
        (ValueError, "is not the x, y", ([[1, 2, -3, 4]],)),
        (ValueError, "is not the x, y", ([[1, np.nan, 3, 4]],)),
        (ValueError, "is not the x, y", ([[1e30, 2, 3, 4]],)),
        (ValueError, "at most 4096", (np.zeros((5000, 4)),)),
        (TypeError, "labels must be", (BOXES, "car")),
        (ValueError, "scores has 1 entries", (BOXES, None, [1])),
        (OverflowError, "", (BOXES, None, None, [1, 2, 10**30])),
    ):
        with raises(kind, text):
            cudavision.with_boxes(sample, *arguments)
    with raises(TypeError, "Gst.Sample"):
        cudavision.with_boxes(sample.get_buffer(), BOXES)
    with raises(ValueError, "needs a buffer"):
        cudavision.with_boxes(Gst.Sample.new(None, None, None, None), BOXES)
    with raises(ValueError, "needs a buffer"):
        _ = cudavision.Frame(Gst.Sample.new(None, None, None, None)).boxes


@case
def boxes_of_a_tensor_map_back():
    sample = blank()
    with playing("cudatensor width=80 height=80 fit=letterbox", "video/x-matrix") as process:
        tensor = process(sample)
    assert cudavision.Frame(tensor).transform.tolist() == [0.5, 0.5, 0, 17]
    assert cudavision.Frame(sample).transform.tolist() == [1, 1, 0, 0]
    marked = cudavision.with_boxes(sample, [[5, 27, 15, 20]], space=tensor)
    assert cudavision.Frame(marked).boxes.tolist() == BOXES[:1]


@case
def boxes_of_a_turned_tensor_map_back():
    sample = blank()
    with playing("cudaflip video-direction=90r ! cudatensor width=45", "video/x-matrix") as process:
        tensor = process(sample)
    assert cudavision.Frame(tensor).transform.tolist() == [0.5, 0.5, 0, 0]
    marked = cudavision.with_boxes(sample, [[15, 5, 20, 15]], space=tensor)
    assert cudavision.Frame(marked).boxes.tolist() == BOXES[:1]

    lens = 'cudawarp camera-matrix="99,0,80;0,99,45;0,0,1" distortion=0.1,0,0,0'
    with playing(f"{lens} ! cudatensor", "video/x-matrix") as process:
        tensor = process(sample)
    with raises(ValueError, "lens"):
        cudavision.with_boxes(sample, BOXES, space=tensor)


@case
def boxes_are_drawn_and_blurred():
    picture = noise(90, 160, 3)
    sample = cudavision.with_boxes(cudavision.to_sample(picture, RGB, pts=0), BOXES[:1])
    with playing("cudablur regions=meta ! cudadraw color=red", RGB) as process:
        changed = (array_of(process(sample)) != picture).any(axis=2)
    assert changed[20:60, 10:40].mean() > 0.99 and changed.sum() <= 30 * 40
    assert np.array_equal(picture, noise(90, 160, 3))


@case
def stock_tracker_follows_them():
    if not Gst.ElementFactory.find("ioutracker"):
        skip("needs the element ioutracker")
    # The samples are kept, so each element must copy the buffer.
    samples = [
        cudavision.with_boxes(
            blank(i * Gst.SECOND // 30), [[10 + i, 20, 30, 40], [90, 9, 9, 9]], ["a", "b"], [1, 1]
        )
        for i in range(4)
    ]
    with playing("ioutracker ! videoconvert ! cudadraw", RGB) as process:
        frames = [cudavision.Frame(process(sample)) for sample in samples]
    assert [frame.boxes[0, 0] for frame in frames] == [10, 11, 12, 13]
    assert len({tuple(frame.ids) for frame in frames}) == 1 and len(set(frames[0].ids) - {-1}) == 2


def check_batches(from_dlpack, caps):
    picture = noise(90, 160, 3)
    boxes = [[10, 20, 16, 12], [900, 0, 5, 5], [100, 50, 16, 12]]
    sample = cudavision.to_sample(picture, RGB, pts=0)
    expected = np.stack([picture[20:32, 10:26], picture[50:62, 100:116]])
    for layout, order in (("planar", (0, 3, 1, 2)), ("interleaved", (0, 1, 2, 3))):
        with playing(f"{CROPS} layout={layout}", caps) as process:
            batch = process(cudavision.with_boxes(sample, boxes, ["a", "b", "c"]))
            empty = cudavision.Frame(process(cudavision.with_boxes(sample, [])))
        frame = cudavision.Frame(batch)
        assert from_dlpack(frame).tolist() == expected.transpose(order).tolist()
        assert frame.boxes.tolist() == boxes[::2] and frame.labels == ["a", "c"]
        assert frame.transform.tolist() == [[1, 1, -10, -20], [1, 1, -100, -50]]
        assert tuple(from_dlpack(empty).shape) == expected[:0].transpose(order).shape
        assert empty.transform.shape == (0, 4)
        with raises(ValueError, "batch of crops"):
            cudavision.with_boxes(sample, boxes, space=batch)


@case
def batches_export():
    check_batches(np.from_dlpack, "video/x-matrix")


@case
def batches_export_on_the_gpu():
    torch, cupy = import_on_gpu("torch"), import_on_gpu("cupy")
    for library in (torch, cupy):
        check_batches(library.from_dlpack, "video/x-matrix(memory:CUDAMemory)")
    boxes = torch.tensor(BOXES, device="cuda", dtype=torch.float32)
    assert cudavision.Frame(cudavision.with_boxes(blank(), boxes)).boxes.tolist() == BOXES


main()
