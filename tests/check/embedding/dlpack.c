/* The DLPack library, in system memory. */
#include <cudavision-dlpack.h>

#include "tests/check/support/support.h"

#define WIDTH 14
#define HEIGHT 6

static GstSample *sample_of(const Frame *frame, Layout layout) {
  g_autoptr(GstBuffer) buffer = buffer_from_frame(frame, layout);
  return test_keep_as(gst_sample_new(buffer, buffer_caps(frame, layout), NULL, NULL),
                      gst_sample_unref);
}

static const DLTensor *export(GstSample *sample, int plane) {
  GError *error = NULL;
  DLManagedTensor *managed = gcv_dlpack_export(sample, plane, NULL, &error);
  if (!managed)
    test_abort("%s", error->message);
  test_keep_as(managed, managed->deleter);
  return &managed->dl_tensor;
}

static void expect_message(const GError *error, const char *text) {
  test_expect(error && strstr(error->message, text), "expected \"%s\", got: %s", text,
              error ? error->message : "no error");
}

static void expect_no_export(GstSample *sample, int plane, const char *text) {
  g_autoptr(GError) error = NULL;
  test_expect(!gcv_dlpack_export(sample, plane, NULL, &error), "the frame is exported");
  expect_message(error, text);
}

/* `rows` is the axis of the rows, and `skipped` counts samples from the tensor's start. */
static void expect_channel(const DLTensor *tensor, int rows, gint64 skipped, const Mat *expected) {
  const int size = depths[expected->depth].size;
  if (tensor->shape[rows] != expected->height || tensor->shape[rows + 1] != expected->width ||
      tensor->dtype.bits != 8 * size)
    test_abort("the tensor has the wrong shape or type");
  Mat *got = mat_new(expected->depth, 1, expected->width, expected->height);
  const Samples from = {(guint8 *)tensor->data + skipped * size, tensor->strides[rows + 1] * size,
                        tensor->strides[rows] * size};
  samples_copy(mat_samples(got, 0, 0, 0), from, size, got->width, got->height);
  expect_mat_near(got, expected, 0, "tensor");
}

static void exports_follow_offsets_pitches_and_crops(int layout) {
  const char *interleaved[] = {"GRAY8", "RGB", "BGRx", "ARGB", "s8c2", "GRAY16_LE", "f32c3"};
  FOR_EACH (type, interleaved) {
    test_describe("%s, %s", *type, layout_names[layout]);
    const Frame *frame = frame_random(*type, WIDTH + 1, HEIGHT + 1);
    const DLTensor *tensor = export(sample_of(frame, layout), GCV_DLPACK_ALL_PLANES);
    test_expect(tensor->ndim == 2 + (frame->n_channels > 1), "%d dimensions", tensor->ndim);
    for (int c = 0; c < frame->n_channels; c++)
      expect_channel(tensor, 0, c, frame->channels[c]);
  }
  test_describe("NV12 and I420, %s", layout_names[layout]);
  const Frame *nv12 = frame_random("NV12", WIDTH + 1, HEIGHT + 1);
  const Frame *i420 = frame_random("I420", WIDTH + 1, HEIGHT + 1);
  for (int c = 0; c < 3; c++) {
    expect_channel(export(sample_of(nv12, layout), c > 0), 0, c == 2, nv12->channels[c]);
    expect_channel(export(sample_of(i420, layout), c), 0, 0, i420->channels[c]);
  }
}

static void planes_of_one_size_are_one_tensor(int variant) {
  const Frame *frame = frame_random("RGBP", WIDTH, HEIGHT);
  GstSample *sample = sample_of(frame, LAYOUT_DEFAULT);
  const DLTensor *tensor = export(sample, GCV_DLPACK_ALL_PLANES);
  test_expect(tensor->ndim == 3 && tensor->shape[0] == 3, "the planes are not an axis");
  for (int c = 0; c < 3; c++)
    expect_channel(tensor, 1, c * tensor->strides[0], frame->channels[c]);
}

static void packed_fields_are_words(int variant) {
  const Frame *rgba = frame_solid("RGB10A2_LE", 6, 2, (double[]){1 << 6, 2 << 6, 3 << 6, 21824});
  const Frame *v210 = frame_solid("v210", 7, 2, (double[]){2 << 6, 1 << 6, 3 << 6});
  const DLTensor *tensors[] = {export(sample_of(rgba, LAYOUT_DEFAULT), GCV_DLPACK_ALL_PLANES),
                               export(sample_of(v210, LAYOUT_DEFAULT), GCV_DLPACK_ALL_PLANES)};
  const gint32 fields = 1 | 2 << 10 | 3 << 20;
  for (int i = 0; i < 2; i++) {
    const DLTensor *tensor = tensors[i];
    test_expect(tensor->ndim == 2 && tensor->dtype.bits == 32 && tensor->shape[0] == 2 &&
                    tensor->shape[1] == (i ? 8 : 6),
                "tensor %d has the wrong shape", i);
    test_expect(((const gint32 *)tensor->data)[tensor->strides[0]] ==
                    (i ? fields : fields | 1 << 30),
                "tensor %d has the wrong word", i);
  }
}

static void impossible_exports_are_explained(int variant) {
  GstSample *nv12 = sample_of(frame_new("NV12", WIDTH, HEIGHT), LAYOUT_DEFAULT);
  expect_no_export(nv12, GCV_DLPACK_ALL_PLANES, "differ in size");
  expect_no_export(nv12, 2, "plane is 2, but NV12 has planes 0 to 1");
  expect_no_export(nv12, -2, "plane is -2");
  expect_no_export(sample_of(frame_new("A420", WIDTH, HEIGHT), LAYOUT_DEFAULT),
                   GCV_DLPACK_ALL_PLANES, "differ in size");
  expect_no_export(sample_of(frame_new("r210", WIDTH, HEIGHT), LAYOUT_DEFAULT), 0, "big-endian");

  GstSample *odd = sample_of(frame_new("GRAY16_LE", WIDTH, HEIGHT), LAYOUT_PADDED);
  gst_buffer_get_video_meta(gst_sample_get_buffer(odd))->stride[0] = 2 * WIDTH + 1;
  expect_no_export(odd, 0, "not multiples of its 2-byte samples");

  GstSample *uneven = sample_of(frame_new("RGBP", WIDTH, HEIGHT), LAYOUT_PADDED);
  gst_buffer_get_video_meta(gst_sample_get_buffer(uneven))->offset[2] = 0;
  expect_no_export(uneven, GCV_DLPACK_ALL_PLANES, "not evenly spaced");

  gst_sample_set_caps(nv12, caps_of_type("NV12", 2 * WIDTH, HEIGHT));
  expect_no_export(nv12, 0, "cannot hold");
  gst_sample_set_buffer(nv12, NULL);
  expect_no_export(nv12, 0, "needs a buffer");
}

static void count_release(gpointer count) {
  ++*(int *)count;
}

static void imports_keep_their_owner_to_the_last_reader(int variant) {
  const char *types[] = {"GRAY16_LE", "RGB",   "YUY2",      "Y444", "RGBP", "f32c3",
                         "s16c1",     "f64c4", "GBRA_10LE", "Y410", "VUYA"};
  FOR_EACH (type, types) {
    test_describe("%s", *type);
    const Frame *frame = frame_random(*type, WIDTH, HEIGHT);
    const DLTensor *tensor = export(sample_of(frame, LAYOUT_DEFAULT), GCV_DLPACK_ALL_PLANES);
    g_autoptr(GstCaps) caps = gst_caps_copy(frame->caps);
    gst_structure_remove_fields(gst_caps_get_structure(caps, 0), "width", "height", "depth",
                                "channels", NULL);
    int n_releases = 0;
    GstSample *sample = gcv_dlpack_import(tensor, caps, NULL, &n_releases, count_release, NULL);
    if (!sample)
      test_abort("the tensor is refused");
    expect_frame_equal(
        buffer_to_frame(gst_sample_get_buffer(sample), gst_sample_get_caps(sample), TRUE), frame);
    DLManagedTensor *again = gcv_dlpack_export(sample, GCV_DLPACK_ALL_PLANES, NULL, NULL);
    gst_sample_unref(sample);
    test_expect(again->dl_tensor.data == tensor->data, "the pixels were copied");
    test_expect(n_releases == 0, "the owner is released early");
    again->deleter(again);
    test_expect(n_releases == 1, "the owner is released %d times", n_releases);
  }
}

static void impossible_imports_are_explained(int variant) {
#define RAW "video/x-raw,format="
  struct {
    const char *caps, *message;
    int ndim;
    int64_t shape[4], strides[4];
  } mistakes[] = {
      {RAW "GRAY8", "has 1 dimensions", 1, {4}, {1}},
      {RAW "RGB", "a batch of at most one", 4, {2, 2, 2, 3}, {12, 6, 3, 1}},
      {RAW "GRAY8", "Dimension 0 of the tensor is 0", 2, {0, 4}, {4, 1}},
      {RAW "GRAY8", "Dimension 1 of the tensor is 16385", 2, {1, 16385}, {16385, 1}},
      {RAW "GRAY8", "Make it contiguous", 2, {4, 4}, {1, 4}},
      {RAW "GRAY8", "Make it contiguous", 2, {4, 4}, {0, 1}},
      {RAW "GRAY8", "Make it contiguous", 2, {4, 4}, {-4, 1}},
      {RAW "GRAY8", "Make it contiguous", 2, {4, 4}, {G_MAXINT64, 1}},
      {RAW "RGBP", "Make it contiguous", 3, {3, 2, 2}, {0, 2, 1}},
      {RAW "GRAY8,width=5", "5 columns", 2, {4, 4}, {4, 1}},
      {RAW "GRAY16_LE", "u16", 2, {4, 4}, {4, 1}},
      {RAW "RGB", "the caps ask for RGB", 3, {3, 4, 4}, {16, 4, 1}},
      {RAW "NV12", "subsampled chroma of NV12", 2, {6, 4}, {4, 1}},
      {RAW "YUY2", "subsampled chroma of YUY2", 3, {2, 3, 2}, {6, 2, 1}},
      {RAW "{RGB,BGR}", "must be fixed", 3, {2, 2, 3}, {6, 3, 1}},
      {RAW "NONSENSE", "not supported", 2, {4, 4}, {4, 1}},
      {"video/x-bayer,format=rggb16be", "big-endian", 2, {4, 4}, {4, 1}},
      {"video/x-matrix", "1 to 4 channels", 3, {2, 2, 5}, {10, 5, 1}},
  };
  guint8 pixels[64];
  FOR_EACH (mistake, mistakes) {
    test_describe("%s", mistake->caps);
    const DLTensor tensor = {pixels,          {kDLCPU, 0},    mistake->ndim,
                             {kDLUInt, 8, 1}, mistake->shape, mistake->strides};
    g_autoptr(GstCaps) caps = gst_caps_from_string(mistake->caps);
    g_autoptr(GError) error = NULL;
    int n_releases = 0;
    test_expect(!gcv_dlpack_import(&tensor, caps, NULL, &n_releases, count_release, &error) &&
                    n_releases == 1,
                "the tensor is taken");
    expect_message(error, mistake->message);
  }
}

static const TestCase cases[] = {
    {"exports_follow_offsets_pitches_and_crops", exports_follow_offsets_pitches_and_crops,
     N_LAYOUTS},
    {"planes_of_one_size_are_one_tensor", planes_of_one_size_are_one_tensor},
    {"packed_fields_are_words", packed_fields_are_words},
    {"impossible_exports_are_explained", impossible_exports_are_explained},
    {"imports_keep_their_owner_to_the_last_reader", imports_keep_their_owner_to_the_last_reader},
    {"impossible_imports_are_explained", impossible_imports_are_explained},
};
TEST_MAIN(cases)
