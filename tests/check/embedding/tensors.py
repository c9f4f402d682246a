"""The Python module, with NumPy, and on a GPU with PyTorch and CuPy."""

import gc
import time
import weakref

import cudavision
import numpy as np
from cases import Gst, case, import_on_gpu, main, raises, skip
from playing import array_of, noise, playing

ON_GPU = "video/x-raw(memory:CUDAMemory)"
GRAY = "video/x-raw,format=GRAY8"
RGB = "video/x-raw,format=RGB"
INVERT = "cudaarith op=not"
N_FRAMES = 24
BUSY_CYCLES = 20_000_000


def expect_freed(reference):
    deadline = time.monotonic() + 30
    while reference() is not None:
        assert time.monotonic() < deadline, "the tensor is never released"
        time.sleep(0.01)


@case
def arrays_pass_through_pipelines():
    picture = noise(20, 31, 3)
    # Stock elements must follow the strides too.
    for description in (
        INVERT,
        f"videoconvert ! video/x-raw,format=BGRx ! videoconvert ! {INVERT}",
    ):
        with playing(description, RGB) as process:
            for given in (picture, picture[3:, 5:], picture[::2], picture[:1, :1], picture[None]):
                result = process(cudavision.to_sample(given, RGB, pts=7, duration=9))
                assert np.array_equal(array_of(result), ~given.reshape(given.shape[-3:]))
                assert (result.get_buffer().pts, result.get_buffer().duration) == (7, 9)


@case
def matrices_keep_their_type():
    for dtype in ("u1", "i1", "u2", "i2", "i4", "f2", "f4", "f8"):
        planar = dtype == "f2"
        given = noise(3, 5, 4).astype(dtype)
        caps = Gst.Caps.from_string("video/x-matrix" + ",layout=planar,space=bgr" * planar)
        result = array_of(cudavision.to_sample(given, caps))
        assert result.dtype == given.dtype and np.array_equal(result, given)
        assert result.ctypes.data == given.ctypes.data


@case
def model_inputs_are_contiguous():
    picture = noise(7, 9, 3)
    with playing("cudatensor width=9 height=7", "video/x-matrix") as process:
        result = array_of(process(cudavision.to_sample(picture, RGB)))
    assert result.flags.c_contiguous and result.dtype == np.float32
    assert np.allclose(result, picture.transpose(2, 0, 1) / 255, rtol=0, atol=1e-6)


@case
def planes_come_one_by_one():
    with playing("videoconvert", "video/x-raw,format=NV12") as process:
        sample = process(cudavision.to_sample(np.zeros((6, 10, 3), np.uint8), RGB))
    assert np.array_equal(array_of(sample, plane=0), np.full((6, 10), 16))
    assert np.array_equal(array_of(sample, plane=1), np.full((3, 5, 2), 128))
    with raises(BufferError, "Set plane to one of 0 to 1"):
        array_of(sample)


@case
def frames_are_read_only_and_can_go_back_in():
    view = array_of(cudavision.to_sample(noise(4, 4), GRAY))
    assert not view.flags.writeable
    if np.lib.NumpyVersion(np.__version__) < "2.1.0":
        skip("needs NumPy 2.1, before which read-only arrays cannot be given")
    assert array_of(cudavision.to_sample(view, GRAY)).ctypes.data == view.ctypes.data


@case
def elements_never_write_to_a_tensor():
    given = noise(8, 8, 3)
    with playing("videobalance brightness=1", RGB) as process:
        assert not np.array_equal(array_of(process(cudavision.to_sample(given, RGB))), given)
    assert np.array_equal(given, noise(8, 8, 3))


@case
def memory_lives_as_long_as_any_user():
    given = noise(4, 4)
    reference = weakref.ref(given)
    frame = cudavision.Frame(cudavision.to_sample(given, GRAY))
    view, unused_capsule = np.from_dlpack(frame), frame.__dlpack__()
    del given, frame
    gc.collect()
    assert reference() is not None and np.array_equal(view, noise(4, 4))
    del view
    assert reference() is not None
    del unused_capsule
    assert reference() is None


@case
def mistakes_are_explained():
    given = noise(4, 6, 3)
    reference = weakref.ref(given)
    with raises(BufferError, "Make it contiguous"):
        cudavision.to_sample(given[..., ::-1], RGB)
    with raises(BufferError, "must be one of: u8"):
        cudavision.to_sample(given.astype(np.int64), RGB)
    with raises(BufferError, "the caps ask for GRAY8"):
        cudavision.to_sample(given, GRAY)
    with raises(ValueError, "caps must be"):
        cudavision.to_sample(given, 3)
    with raises(OverflowError, "negative"):
        cudavision.to_sample(given, RGB, pts=-1)
    with raises(TypeError, "must support DLPack"):
        cudavision.to_sample([1], RGB)
    with raises(TypeError, "must be a Gst.Sample, not None"):
        cudavision.Frame(None)
    with raises(TypeError, "must be a Gst.Element"):
        cudavision.use_primary_context("pipeline")
    with raises(BufferError, "only ever a view"):
        cudavision.Frame(cudavision.to_sample(given, RGB)).__dlpack__(copy=True)
    with raises(BufferError, "not (2, 0)"):
        cudavision.Frame(cudavision.to_sample(given, RGB)).__dlpack__(dl_device=(2, 0))
    del given
    assert reference() is None


def numbered(number):
    return cudavision.to_sample(np.full((33, 47), number, np.uint8), GRAY)


@case
def torch_shares_memory():
    torch = import_on_gpu("torch")
    picture = torch.from_numpy(noise(20, 31, 3)).cuda()
    given = picture[3:, 5:]
    view = torch.from_dlpack(cudavision.Frame(cudavision.to_sample(given, RGB)))
    assert (view.data_ptr(), view.stride()) == (given.data_ptr(), given.stride())
    planes = picture.permute(2, 0, 1).contiguous()
    for tensor, caps in ((given, RGB), (planes, "video/x-raw,format=RGBP")):
        with playing(INVERT, ON_GPU) as process:
            result = torch.from_dlpack(
                cudavision.Frame(process(cudavision.to_sample(tensor, caps)))
            )
        assert result.is_cuda and torch.equal(result, ~tensor)
    with playing(INVERT) as process:
        pinned = picture.cpu().pin_memory()
        assert np.array_equal(array_of(process(cudavision.to_sample(pinned, RGB))), ~pinned)


@case
def slow_torch_reader_keeps_its_frames():
    torch = import_on_gpu("torch")
    copies = torch.zeros(N_FRAMES, 33, 47, dtype=torch.uint8, device="cuda")
    torch.cuda.synchronize()
    with playing(INVERT, ON_GPU) as process, torch.cuda.stream(torch.cuda.Stream()):
        for number in range(N_FRAMES):
            view = torch.from_dlpack(cudavision.Frame(process(numbered(number))))
            torch.cuda._sleep(BUSY_CYCLES)
            copies[number].copy_(view)
        torch.cuda.synchronize()
    assert all((copy == 255 - number).all() for number, copy in enumerate(copies))


@case
def slow_torch_writer_is_waited_for():
    torch = import_on_gpu("torch")
    with playing(INVERT) as process, torch.cuda.stream(torch.cuda.Stream()):
        for number in range(N_FRAMES):
            torch.cuda._sleep(BUSY_CYCLES)
            given = torch.full((33, 47), number, dtype=torch.uint8, device="cuda")
            assert (array_of(process(cudavision.to_sample(given, GRAY))) == 255 - number).all()
    reference = weakref.ref(given.untyped_storage())
    del given
    expect_freed(reference)


@case
def cupy_arrays_outlive_their_stream():
    cupy = import_on_gpu("cupy")
    with playing(INVERT, ON_GPU) as process:
        for number in range(N_FRAMES):
            with cupy.cuda.Stream(non_blocking=True) as stream:
                given = cupy.asarray(np.full((40, 50), number, np.uint8))[1:, 3:]
                view = cupy.from_dlpack(
                    cudavision.Frame(process(cudavision.to_sample(given, GRAY)))
                )
                stream.synchronize()
            del stream
            assert view.shape == given.shape and (view.get() == 255 - number).all()


@case
def stock_elements_can_use_the_primary_context():
    torch = import_on_gpu("torch")
    if not Gst.ElementFactory.find("cudaupload"):
        skip("needs cudaupload")
    picture = noise(16, 32, 4)
    caps = "video/x-raw,format=RGBA"
    with playing("cudaupload", ON_GPU) as process, raises(BufferError, "use_primary_context"):
        torch.from_dlpack(cudavision.Frame(process(cudavision.to_sample(picture, caps))))
    with playing("cudaupload", ON_GPU, primary=True) as process:
        view = torch.from_dlpack(cudavision.Frame(process(cudavision.to_sample(picture, caps))))
    assert np.array_equal(view.cpu(), picture)


main()
