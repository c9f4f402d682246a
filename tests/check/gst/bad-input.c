/* Caps, buffers and numbers that make no sense, or that are too large, under a cap on memory. */
#include <sys/mman.h>
#include <sys/resource.h>

#include "support/elements.h"
#include "support/numbered.h"
#include "support/support.h"

#define WIDTH 38
#define HEIGHT 20
#define LONGEST 16384
#define HEADROOM ((rlim_t)3 << 29)

static void restore_limit(gpointer limit) {
  setrlimit(RLIMIT_DATA, limit);
  g_free(limit);
}

/* From what is in use, which with a GPU or a sanitizer is a great deal of address space. */
static void cap_memory(void) {
  run_frame(BRIGHTEN, frame_numbered("NV12", WIDTH, HEIGHT, 0), NULL);
  g_autofree char *status = NULL;
  g_file_get_contents("/proc/self/status", &status, NULL, NULL);
  const rlim_t used = g_ascii_strtoull(strstr(status, "VmData:") + strlen("VmData:"), NULL, 10);
  struct rlimit *before = test_keep(g_new(struct rlimit, 1), restore_limit);
  getrlimit(RLIMIT_DATA, before);
  setrlimit(RLIMIT_DATA,
            &(struct rlimit){MIN((used << 10) + HEADROOM, before->rlim_cur), before->rlim_max});
}

/* Takes the buffer. */
static GstFlowReturn push_as(Rig *rig, const char *caps, GstBuffer *buffer) {
  test_describe("%s: %s", caps, rig->description);
  gst_harness_push_event(
      rig->harness, gst_event_new_caps(test_keep_as(gst_caps_from_string(caps), gst_caps_unref)));
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_harness_push_event(rig->harness, gst_event_new_segment(&segment));
  return gst_harness_push(rig->harness, buffer);
}

static void expect_error(Rig *rig, GstFlowReturn flow, const char *cause) {
  test_expect(flow < GST_FLOW_EOS && !gst_harness_buffers_in_queue(rig->harness), "it is taken");
  GstMessage *error = rig_pop_error(rig);
  if (cause)
    test_expect(error && strstr(message_error(error)->message, cause), "expected '%s', got '%s'",
                cause, error ? message_error(error)->message : "no error");
  test_expect(!rig_pop_error(rig), "a second error");
}

#define VIDEO(format, width, height)                                                               \
  "video/x-raw,format=" #format ",width=" #width ",height=" #height
#define MATRIX(depth, channels, side)                                                              \
  "video/x-matrix,depth=" #depth ",channels=" #channels ",width=" #side ",height=" #side

static void absurd_caps_are_refused(int variant) {
  /* With no cause, the pad's template refuses them, and upstream reports it. */
  const struct {
    const char *caps, *cause, *settings;
  } refusals[] = {
      {VIDEO(GRAY8, 0, 4), "1 to 16384"},
      {VIDEO(NV12, 4, -4), "1 to 16384"},
      {VIDEO(GRAY8, 16385, 1), "1 to 16384"},
      {VIDEO(RGBA, 2147483647, 2147483647), "1 to 16384"},
      {VIDEO(RGBA, wide, 4.5), "1 to 16384"},
      {"video/x-raw,format=RGB", "1 to 16384"},
      {"video/x-raw,width=4,height=4", "format"},
      {VIDEO(NV12_4L4, 48, 4), "NV12_4L4"},
      {VIDEO(GRAY8, 4, 4) ",framerate=-1/1"},
      {VIDEO(NV12, 4, 4) ",interlace-mode=fields", "deinterlace"},
      {VIDEO(NV12, 4, 4) ",interlace-mode=alternate,field-order=top-field-first", "deinterlace"},
      {MATRIX(u8, 0, 4)},
      {MATRIX(u8, 5, 4)},
      {MATRIX(u128, 1, 4)},
      {MATRIX(u8, 2, 4) ",space=hsv", "space"},
      {"video/x-matrix,width=4,height=4", "depth"},
      {MATRIX(f16, 1, 4), "cudatensor"},
      {MATRIX(f32, 3, 4) ",space=rgb,layout=planar", "cudatensor"},
      {MATRIX(u8, 3, 4) ",layout=planar", "planar"},
      {"video/x-bayer,format=rggb,width=0,height=4", "1 to 16384"},
      {"video/x-bayer,format=rggb11le,width=4,height=4"},
      {"video/x-bayer,width=4,height=4", "Bayer format"},
      {"audio/x-raw,rate=8000"},
      {MATRIX(f64, 4, 16384), "4 GiB"},
      {MATRIX(f32, 4, 16384), "4 GiB"},
      {MATRIX(u8, 4, 16384), "4 GiB", "depth=f64"},
  };
  cap_memory();
  FOR_EACH (refusal, refusals) {
    TEST_SCOPE;
    Rig *rig =
        rig_new(test_format("cudaarith %s", refusal->settings ? refusal->settings : ""), NULL);
    expect_error(rig, push_as(rig, refusal->caps, gst_buffer_new_allocate(NULL, 64, NULL)),
                 refusal->cause);
  }
}

static void unmap_largest(gpointer pixels) {
  munmap(pixels, (gsize)LONGEST * LONGEST);
}

/* Black GRAY8 but for its last pixel. The untouched pages take no memory. */
static GstBuffer *largest_buffer(guint8 last) {
  const gsize size = (gsize)LONGEST * LONGEST;
  guint8 *pixels = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pixels[size - 1] = last;
  return gst_buffer_new_wrapped_full(0, pixels, size, 0, size, pixels, unmap_largest);
}

static void largest_frame_is_measured(int variant) {
  cap_memory();
  Rig *rig = rig_new("cudastats stats=sum+locations", NULL);
  push_as(rig, VIDEO(GRAY8, 16384, 16384), largest_buffer(7));
  const GstStructure *result = rig_pop_element_message(rig);
  if (!result)
    test_abort("no result");
  const struct {
    const char *field;
    double value;
  } expected[] = {{"count", 1 << 28}, {"sum", 7}, {"max-x", LONGEST - 1}, {"max-y", LONGEST - 1}};
  FOR_EACH (entry, expected) {
    const double got = g_value_get_double(
        gst_value_array_get_value(gst_structure_get_value(result, entry->field), 0));
    test_expect(got == entry->value, "%s is %g", entry->field, got);
  }
}

static void host_memory_runs_out(int variant) {
  cap_memory();
  const char *const descriptions[] = {
      "cudaarith depth=f64 backend=cpu",
      "cudaarith depth=f64 backend=cpu ! cudablur backend=cpu ! cudablur backend=cpu ! "
      "cudaflip video-direction=90r backend=cpu ! cudaarith depth=u8 backend=cpu"};
  Rig *rig = rig_new(descriptions[variant], NULL);
  expect_error(rig, push_as(rig, VIDEO(GRAY8, 16384, 16384), largest_buffer(0)), "Out of memory");
}

typedef enum {
  NO_MEMORY,
  NO_BYTES,
  LAST_ROW_CUT,
  ZERO_STRIDE,
  NEGATIVE_STRIDE,
  HUGE_STRIDE,
  OFFSET_AT_END,
  WRAPPING_OFFSET,
  SMALL_META,
  CROP_OUTSIDE,
  WRAPPING_CROP,
  EMPTY_CROP,
  HUGE_CROP,
  N_FLAWS
} Flaw;

static void add_crop(GstBuffer *buffer, guint x, guint width) {
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
  crop->x = x;
  crop->width = width;
  crop->height = HEIGHT;
}

static GstBuffer *flawed_buffer(const Frame *frame, Flaw flaw) {
  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_PADDED);
  GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
  const int strides[N_FLAWS] = {[NEGATIVE_STRIDE] = -meta->stride[1], [HUGE_STRIDE] = G_MAXINT};
  if (flaw == NO_MEMORY)
    gst_buffer_remove_all_memory(buffer);
  else if (flaw <= LAST_ROW_CUT)
    gst_buffer_set_size(buffer, flaw == NO_BYTES
                                    ? 0
                                    : (gssize)meta->offset[1] + (HEIGHT / 2 - 1) * meta->stride[1] +
                                          WIDTH - 1);
  else if (flaw <= HUGE_STRIDE)
    meta->stride[1] = strides[flaw];
  else if (flaw <= WRAPPING_OFFSET)
    meta->offset[1] = flaw == OFFSET_AT_END ? gst_buffer_get_size(buffer) : G_MAXSIZE - 8;
  else if (flaw == SMALL_META)
    meta->height = HEIGHT / 2;
  else if (flaw <= WRAPPING_CROP)
    add_crop(buffer, flaw == CROP_OUTSIDE ? 30 : G_MAXUINT - 1, 10);
  else
    add_crop(buffer, 0, flaw == EMPTY_CROP ? 0 : G_MAXUINT);
  return buffer;
}

static void flawed_buffers_are_dropped(int variant) {
  cap_memory();
  const char *const descriptions[] = {BRIGHTEN, "cudaarith ! " BRIGHTEN, "cudastats ! " BRIGHTEN};
  const Frame *frame = frame_numbered("NV12", WIDTH, HEIGHT, 0);
  Rig *rig = rig_new(descriptions[variant], NULL);
  rig_process(rig, frame);
  for (Flaw flaw = 0; flaw < N_FLAWS; flaw++) {
    const GstFlowReturn flow = gst_harness_push(rig->harness, flawed_buffer(frame, flaw));
    test_expect(flow == GST_FLOW_OK && !gst_harness_buffers_in_queue(rig->harness) &&
                    rig_pop_warning(rig),
                "flaw %d: expected only a warning", flaw);
    expect_frame_equal(rig_process(rig, frame), frame_brightened(frame));
  }
}

static void samples_need_no_alignment(int variant) {
  const char *const descriptions[] = {BRIGHTEN,
                                      "cudablur",
                                      "cudaflip video-direction=90r",
                                      "cudablur type=median",
                                      "cudablur type=bilateral",
                                      "cudablur zones=1,1,20,9",
                                      "cudaequalize method=min-max",
                                      "cudaresize width=9",
                                      "cudaresize width=99",
                                      "cudawarp matrix=1,0.3,5.5;0,1,3"};
  const char *const types[] = {"GRAY16_LE", "f64c1"};
  const Frame *frame = frame_numbered(types[variant], WIDTH, HEIGHT, 0);
  FOR_EACH (description, descriptions) {
    const Frame *expected = run_frame(*description, frame, NULL);
    g_autoptr(GstBuffer) aligned = buffer_from_frame(frame, LAYOUT_DEFAULT);
    GstBuffer *buffer = gst_buffer_append(gst_buffer_new_memdup("", 1), gst_buffer_ref(aligned));
    gst_buffer_replace_all_memory(buffer, gst_buffer_get_all_memory(buffer));
    gst_buffer_resize(buffer, 1, -1);
    Rig *rig = rig_new(*description, NULL);
    rig_push_buffer(rig, frame, buffer);
    expect_frame_equal(rig_pull(rig), expected);
  }
}

static void expect_refused(const char *element, const char *property, const char *value) {
  TEST_SCOPE;
  const GError *error = run_pipeline(
      test_format("videotestsrc num-buffers=1 ! " VIDEO(GRAY8, 8, 8) " ! %s %s=%s ! fakesink",
                  element, property, value));
  test_expect(error && strstr(error->message, property), "%s", error ? error->message : "no error");
}

static void absurd_numbers_are_refused(int variant) {
  cap_memory();
  const char *const reals[] = {"nan", "inf", "-inf", "1e300", "-1e300"};
  const char *const integers[] = {"2147483647", "-2147483648"};
  for (const char *const *element = filter_names(); *element; element++) {
    for (GParamSpec *const *spec = filter_properties(*element); *spec; spec++) {
      if (G_IS_PARAM_SPEC_DOUBLE(*spec))
        FOR_EACH (real, reals)
          expect_refused(*element, (*spec)->name, *real);
      if (G_IS_PARAM_SPEC_INT(*spec))
        FOR_EACH (integer, integers)
          expect_refused(*element, (*spec)->name, *integer);
    }
  }
}

static const TestCase cases[] = {
    {"absurd_caps_are_refused", absurd_caps_are_refused},
    {"largest_frame_is_measured", largest_frame_is_measured},
    {"host_memory_runs_out", host_memory_runs_out, 2},
    {"flawed_buffers_are_dropped", flawed_buffers_are_dropped, 3},
    {"samples_need_no_alignment", samples_need_no_alignment, 2},
    {"absurd_numbers_are_refused", absurd_numbers_are_refused},
};
TEST_MAIN(cases)
