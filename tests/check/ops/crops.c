/* cudatensor's regions=meta: each crop is what its roi would give. */
#include "support/support.h"

#define SIZE "cudatensor width=40 height=24"

typedef struct {
  double index, scale[2], offset[2];
} Record;

typedef struct {
  GstBuffer *buffer;
  int count, first, total;
  const Record *records;
} Batch;

static void push_boxes(Rig *rig, const Frame *frame, const Rect *boxes, int count) {
  GstBuffer *buffer = buffer_from_frame(frame, rig->setup.layout);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(buffer);
  for (int i = 0; i < count; i++)
    gst_buffer_add_video_region_of_interest_meta(
        buffer, i % 2 ? "car" : "face", boxes[i].x + (crop ? crop->x : 0),
        boxes[i].y + (crop ? crop->y : 0), boxes[i].width, boxes[i].height);
  rig_push_buffer(rig, frame, buffer);
}

static const GstStructure *result_of(GstBuffer *buffer) {
  return gst_custom_meta_get_structure(gst_buffer_get_custom_meta(buffer, "GcvResultMeta"));
}

static GstBuffer *pull(Rig *rig) {
  GstBuffer *buffer = gst_harness_try_pull(rig->harness);
  GstMessage *error = buffer ? NULL : rig_pop_error(rig);
  if (!buffer)
    test_abort("%s", error ? message_error(error)->message : "no buffer came");
  return test_keep_as(buffer, gst_buffer_unref);
}

static Batch pull_batch(Rig *rig) {
  Batch batch = {pull(rig)};
  const GstStructure *result = result_of(batch.buffer);
  gst_structure_get(result, "count", G_TYPE_INT, &batch.count, "first", G_TYPE_INT, &batch.first,
                    "total", G_TYPE_INT, &batch.total, NULL);
  batch.records =
      g_bytes_get_data(g_value_get_boxed(gst_structure_get_value(result, "crops")), NULL);
  return batch;
}

static void expect_crop(const Batch *batch, int item, const char *description, const Frame *frame,
                        Rect box) {
  TEST_SCOPE;
  Rig *rig = rig_new(test_format("%s backend=cpu %s", description, roi_settings(&box)), NULL);
  rig_push(rig, frame);
  GstBuffer *alone = pull(rig);
  g_autofree gpointer expected = NULL;
  gsize size = 0;
  gst_buffer_extract_dup(alone, 0, gst_buffer_get_size(alone), &expected, &size);
  test_expect(gst_buffer_get_size(batch->buffer) == size * batch->count, "the size is wrong");
  test_expect(gst_buffer_memcmp(batch->buffer, size * item, expected, size) == 0, "crop %d differs",
              item);
  Record record = {batch->records[item].index};
  gst_structure_get(result_of(alone), "scale-x", G_TYPE_DOUBLE, &record.scale[0], "scale-y",
                    G_TYPE_DOUBLE, &record.scale[1], "offset-x", G_TYPE_DOUBLE, &record.offset[0],
                    "offset-y", G_TYPE_DOUBLE, &record.offset[1], NULL);
  for (int axis = 0; axis < 2; axis++)
    test_expect(record.scale[axis] == batch->records[item].scale[axis] &&
                    record.offset[axis] == batch->records[item].offset[axis],
                "crop %d maps back wrongly", item);
}

static const struct {
  const char *type, *settings;
} kinds[] = {
    {"NV12", "mean=0.485,0.456,0.406 std=0.229,0.224,0.225"},
    {"RGB", "fit=letterbox border-value=114 layout=interleaved"},
    {"I420", "depth=f16 order=bgr fit=crop"},
    {"BGRA", "depth=u8 width=33 height=35 fit=corner"},
    {"YUY2", "depth=u8 layout=interleaved width=37"},
    {"P010_10LE", "order=gray fit=letterbox"},
    {"P010_10LE,colorimetry=bt2100-pq", ""},
    {"f32c3,space=rgb", "width=70"},
    {"GRAY8", ""},
    {"NV12,interlace-mode=interleaved", ""},
};

static void crops_equal_rois(int variant) {
  const char *const interpolations[] = {"linear",  "nearest",   "area",         "cubic",
                                        "lanczos", "antialias", "nearest-exact"};
  const Frame *frame = frame_random(kinds[variant].type, 210, 100);
  /* The same size, halved, a third, one pixel, thin, partly outside, and all of it. */
  Rect boxes[12] = {{3, 5, 40, 24},  {11, 7, 80, 48},    {1, 1, 120, 72},    {209, 99, 1, 1},
                    {50, 0, 2, 100}, {-20, -10, 57, 43}, {190, 80, 100, 90}, {0, 0, 210, 100}};
  for (Rect *box = boxes + 8; box < boxes + G_N_ELEMENTS(boxes); box++)
    *box = (Rect){g_rand_int_range(test_random(), 0, 200), g_rand_int_range(test_random(), 0, 90),
                  g_rand_int_range(test_random(), 1, 150), g_rand_int_range(test_random(), 1, 90)};
  FOR_EACH (interpolation, interpolations) {
    TEST_SCOPE;
    const char *description =
        test_format(SIZE " %s interpolation=%s", kinds[variant].settings, *interpolation);
    const Layout layout = strstr(kinds[variant].type, "interlace") ? 0 : variant % N_LAYOUTS;
    Rig *rig = rig_new(test_format("%s regions=meta", description), &(Setup){layout});
    push_boxes(rig, frame, boxes, G_N_ELEMENTS(boxes));
    const Batch batch = pull_batch(rig);
    fail_unless_equals_int(batch.count, G_N_ELEMENTS(boxes));
    for (int i = 0; i < batch.count; i++)
      expect_crop(&batch, i, description, frame, boxes[i]);
  }
}

static void count_changes_freely(int variant) {
  const Frame *frame = frame_random("NV12", 128, 64);
  const char *const memories[] = {"video/x-matrix", "video/x-matrix(memory:CUDAMemory)"};
  if (variant)
    test_skip_without_gpu();
  Rig *rig = rig_new(SIZE " regions=meta max-batch=4", &(Setup){.downstream = memories[variant]});
  Rect boxes[9];
  for (int i = 0; i < 9; i++)
    boxes[i] = (Rect){3 * i, i, 20 + i, 30};
  const int counts[] = {0, 2, 4, 0, 9, 1};
  const GstMemory *memory = NULL;
  FOR_EACH (count, counts) {
    TEST_SCOPE;
    push_boxes(rig, frame, boxes, *count);
    for (int first = 0; first == 0 || first < *count; first += 4) {
      const Batch batch = pull_batch(rig);
      test_expect(batch.count == MIN(*count - first, 4) && batch.first == first &&
                      batch.total == *count &&
                      GST_BUFFER_PTS(batch.buffer) == GST_BUFFER_PTS(rig->input),
                  "%d crops from %d of %d", batch.count, batch.first, batch.total);
      test_expect(batch.count > 0 || gst_buffer_get_size(batch.buffer) == 0, "it is not empty");
      for (int i = 0; i < batch.count; i++) {
        test_expect(batch.records[i].index == first + i, "the index is wrong");
        expect_crop(&batch, i, SIZE, frame, boxes[first + i]);
      }
      g_autoptr(GstBuffer) copy = gst_buffer_copy_deep(batch.buffer);
      test_expect(gst_buffer_get_size(copy) == gst_buffer_get_size(batch.buffer), "a copy grows");
      /* Until two buffers are out at once. */
      test_expect(!memory || count >= counts + 4 ||
                      memory == gst_buffer_peek_memory(batch.buffer, 0),
                  "it allocated again");
      memory = gst_buffer_peek_memory(batch.buffer, 0);
    }
    test_expect(gst_harness_buffers_in_queue(rig->harness) == 0, "there is a buffer too many");
  }
  int n_caps = 0;
  for (GstEvent *event; (event = gst_harness_try_pull_event(rig->harness)); gst_event_unref(event))
    n_caps += GST_EVENT_TYPE(event) == GST_EVENT_CAPS;
  fail_unless_equals_int(n_caps, 1);
}

static void labels_margin_and_the_frame_choose(int variant) {
  const Frame *frame = frame_random("RGB", 128, 64);
  const Rect boxes[] = {{10, 10, 20, 20}, {500, 0, 9, 9}, {5, 5, 5, 5}, {40, 20, 20, 10}};
  Rig *rig = rig_new("cudaarith op=not ! " SIZE " regions=meta labels=car margin=0.2", NULL);
  push_boxes(rig, frame, boxes, G_N_ELEMENTS(boxes));
  const Batch batch = pull_batch(rig);
  fail_unless(batch.count == 1 && batch.records[0].index == 3);
  expect_crop(&batch, 0, SIZE, run_frame("cudaarith op=not", frame, NULL), (Rect){36, 18, 28, 14});
}

static void bad_settings(int variant) {
  const char *const rows[][2] = {
      {SIZE " labels=car", "labels needs regions=meta"},
      {SIZE " max-batch=8", "max-batch needs regions=meta"},
      {"cudatensor regions=meta", "needs the width and height"},
      {SIZE " regions=meta roi=0,0,4,4", "no use for roi"},
      {SIZE " regions=meta max-batch=0", "max-batch"},
      {"cudatensor width=4096 height=4096 regions=meta", "under 2 GiB"},
      {SIZE " regions=meta layout=interleaved ! cudastats", "cannot take a batch"}};
  FOR_EACH (row, rows)
    expect_error_with((*row)[1], (*row)[0], frame_new("RGB", 8, 8), NULL);
}

static const TestCase cases[] = {
    {"crops_equal_rois", crops_equal_rois, G_N_ELEMENTS(kinds)},
    {"count_changes_freely", count_changes_freely, 2},
    {"labels_margin_and_the_frame_choose", labels_margin_and_the_frame_choose},
    {"bad_settings", bad_settings},
};
TEST_MAIN(cases)
