/* Each side of our elements against the stock ones, with one or the other held up. */
#include "support/device.h"
#include "support/h264.h"
#include "support/numbered.h"
#include "support/pipeline.h"
#include "support/support.h"

/* Not whole macroblocks, so a decoder's planes are taller than the picture. */
#define WIDTH 320
#define HEIGHT 184
#define N_FRAMES 16

typedef enum { RAW, H264 } Source;

typedef struct {
  const char *element; /* the one under test */
  Source source;
  const char *before, *after; /* each gives or takes CUDA memory; NULL for none */
  gboolean keeps_pixels;      /* else the CPU back end in our place gives the right frames */
  gboolean may_start_on_host; /* since it decodes before it is linked */
} Link;

#define AS(format) " ! " CUDA_CAPS ",format=" format
#define TEE                                                                                        \
  "tee name=t ! queue ! cudadownload ! fakesink async=false enable-last-sample=false t. ! queue "  \
  "max-size-buffers=1 ! "
#define HALVED " ! " CUDA_CAPS ",width=160,height=92"

static const Link links[] = {
    {"cudaupload", RAW, "cudaupload", NULL, TRUE},
    {"cudadownload", RAW, NULL, "cudadownload ! video/x-raw", TRUE},
    {"cudadownload", RAW, "cudaupload", "tee ! queue ! cudadownload", TRUE},
    {"nvh264dec", H264, "h264parse ! nvh264dec", NULL, TRUE},
    {"nvh264dec", H264, "h264parse ! nvh264dec num-output-surfaces=0", NULL, TRUE},
    {"nvh264dec", H264, "h264parse ! nvh264dec num-output-surfaces=2 ! tee ! queue", NULL, TRUE},
    {"nvh264dec", H264, "decodebin3", NULL, TRUE, TRUE},
    {"nvjpegdec", RAW, "videoconvert ! video/x-raw,format=I420 ! jpegenc ! nvjpegdec"},
    {"nvjpegenc", RAW, NULL, "nvjpegenc ! jpegdec"},
    {"nvjpegenc", RAW, "cudaupload ! cudaconvert" AS("I420"), "nvjpegenc ! jpegdec"},
    {"cudaconvert", RAW, "cudaupload ! cudaconvert" AS("Y444")},
    {"cudaconvert", RAW, NULL, "cudaconvert" AS("RGBA") " ! cudadownload"},
    {"cudascale", RAW, "cudaupload ! cudascale" HALVED},
    {"cudascale", RAW, NULL, "cudascale" HALVED " ! cudadownload"},
    {"cudacompositor", RAW, "cudaupload ! cudacompositor" AS("NV12")},
    {"cudacompositor", RAW, NULL, "cudacompositor" AS("NV12") " ! cudadownload"},
    /* No stream is shared across a tee. Short queues make our pool reuse its frames at once. */
    {"cudaconvert", RAW, NULL, TEE "cudaconvert" AS("RGBA") " ! queue ! cudadownload"},
    {"cudascale", RAW, NULL, "cudastats ! " TEE "cudascale" HALVED " ! queue ! cudadownload"},
    {"cudascale", RAW, NULL, "cudaconvert ! " TEE "cudascale" HALVED " ! queue ! cudadownload"},
    {"cudacompositor", RAW, NULL, TEE "cudacompositor" AS("NV12") " ! cudadownload"},
    {"nvjpegenc", RAW, NULL, TEE "nvjpegenc ! jpegdec"},
    {"cudadownload", RAW, NULL, "videorate ! videoscale ! videoconvert ! cudadownload", TRUE},
};

static const char *h264_source(void) {
  return test_format("filesrc location=%s", numbered_h264_file(WIDTH, HEIGHT, N_FRAMES));
}

static Pipeline *link_up(const Link *link, const char *source, const char *middle) {
  return pipeline_new(test_format("%s ! %s ! %s ! %s ! fakesink name=sink", source,
                                  link->before ? link->before : "identity", middle,
                                  link->after ? link->after : "identity"));
}

static void find_right_frames(const Link *link, const char *source, const Frame **frames) {
  if (link->keeps_pixels) {
    for (int n = 0; n < N_FRAMES; n++)
      frames[n] = frame_brightened(frame_numbered("NV12", WIDTH, HEIGHT, n));
    return;
  }
  /* cudaupload reuses a frame that another branch still reads, so the reference has no tee. */
  Link straight = *link;
  if (link->after) {
    GString *after = g_string_new(link->after);
    g_string_replace(after, TEE, "", 0);
    straight.after = test_keep(g_string_free(after, FALSE), g_free);
  }
  Pipeline *pipeline =
      link_up(&straight, source,
              test_format("%s" BRIGHTEN " backend=cpu%s", link->before ? "cudadownload ! " : "",
                          link->after ? " ! cudaupload" : ""));
  GAsyncQueue *recording = pipeline_record(pipeline, "sink");
  pipeline_expect_end(pipeline);
  for (int n = 0; n < N_FRAMES; n++) {
    if (!(frames[n] = recording_pop(recording)))
      test_abort("the reference has only %d frames", n);
    const Mat *first = frames[n]->channels[0];
    if (n > 0 && memcmp(first->data, frames[n - 1]->channels[0]->data, mat_length(first)) == 0)
      test_abort("the reference repeats frame %d", n - 1);
  }
}

static GstPadProbeReturn count_on_device(GstPad *pad, GstPadProbeInfo *info, gpointer count) {
  *(int *)count += device_memory_of(GST_PAD_PROBE_INFO_BUFFER(info)) != NULL;
  return GST_PAD_PROBE_OK;
}

static void expect_link(const Link *link, const char *source, const Frame **frames, Calls delayed) {
  TEST_SCOPE;
  Pipeline *pipeline = link_up(link, source, BRIGHTEN " name=ours");
  GAsyncQueue *recording = pipeline_record(pipeline, "sink");
  int n_in = 0, n_out = 0;
  gst_pad_add_probe(pipeline_pad(pipeline, "ours", "sink"), GST_PAD_PROBE_TYPE_BUFFER,
                    count_on_device, &n_in, NULL);
  gst_pad_add_probe(pipeline_pad(pipeline, "ours", "src"), GST_PAD_PROBE_TYPE_BUFFER,
                    count_on_device, &n_out, NULL);
  spy_delay(delayed);
  pipeline_expect_end(pipeline);
  spy_delay(0);

  test_expect(!link->before || link->may_start_on_host || n_in == N_FRAMES,
              "%d inputs were in CUDA memory", n_in);
  test_expect(!link->after || n_out == N_FRAMES, "%d outputs were in CUDA memory", n_out);
  if (g_async_queue_length(recording) != N_FRAMES)
    test_abort("got %d frames", g_async_queue_length(recording));
  for (int n = 0; n < N_FRAMES; n++)
    if (!expect_frame_equal(recording_pop(recording), frames[n]))
      test_abort("frame %d is wrong, with calls %d delayed", n, delayed);
}

/* Without an NVRTC that it can load, GStreamer has no cudaconvert, and its nvjpegenc no NV12. */
static void skip_unless_stock_can(const Link *link) {
  test_skip_without_element(link->element);
  if (strstr(test_format("%s %s", link->before ? link->before : "", link->after ? link->after : ""),
             "cudaconvert"))
    test_skip_without_element("cudaconvert");
  g_autoptr(GstElementFactory) factory = gst_element_factory_find(link->element);
  g_autoptr(GstCaps) ours = gst_caps_from_string(CUDA_CAPS ",format=NV12");
  if (!link->before && !gst_element_factory_can_sink_any_caps(factory, ours))
    test_skip(test_format("this %s takes no NV12", link->element));
}

static void links_without_copies(int index) {
  const Link *link = &links[index];
  test_skip_without_gpu();
  skip_unless_stock_can(link);
  const char *source =
      link->source == H264 ? h264_source() : numbered_source("NV12", WIDTH, HEIGHT, N_FRAMES);
  const Frame *frames[N_FRAMES];
  find_right_frames(link, source, frames);
  expect_link(link, source, frames, CALL_KERNEL);
  expect_link(link, source, frames, CALL_STOCK_KERNEL | CALL_COPY);
}

/* This also shows that the clip is what the tests above take it for. */
static void follows_a_software_decoder(int variant) {
  test_skip_without_element("avdec_h264");
  Pipeline *pipeline = pipeline_new(test_format(
      "%s ! h264parse ! avdec_h264 ! " BRIGHTEN " ! fakesink name=sink", h264_source()));
  GAsyncQueue *recording = pipeline_record(pipeline, "sink");
  pipeline_expect_end(pipeline);
  expect_brightened(recording, "I420", WIDTH, HEIGHT, 0, N_FRAMES);
}

#define ANALYSIS "cudacvtcolor to=gray ! cudablur ! cudasobel ! cudastats stats=sum"

static double next_sum(Pipeline *pipeline) {
  for (GstMessage *message;
       (message = pipeline_wait(pipeline, GST_MESSAGE_ELEMENT | GST_MESSAGE_EOS)) &&
       GST_MESSAGE_TYPE(message) != GST_MESSAGE_EOS;)
    if (gst_message_has_name(message, "cudastats"))
      return g_value_get_double(gst_value_array_get_value(
          gst_structure_get_value(gst_message_get_structure(message), "sum"), 0));
  const GError *error = pipeline_stop(pipeline);
  test_abort("%s", error ? error->message : "too few messages");
}

static void decoded_frames_stay_on_the_gpu(int n_surfaces) {
  test_skip_without_gpu();
  test_skip_without_element("nvh264dec");
  Pipeline *pipeline = pipeline_new(
      test_format("%s ! h264parse ! nvh264dec num-output-surfaces=%d ! " ANALYSIS " ! fakesink",
                  h264_source(), n_surfaces));
  const SpyCounts before = spy_counts();
  gst_element_set_state(pipeline->element, GST_STATE_PLAYING);
  double sums[N_FRAMES];
  FOR_EACH (sum, sums)
    *sum = next_sum(pipeline);
  pipeline_expect_end(pipeline);
  const SpyCounts after = spy_counts();
  test_expect(after.uploads == before.uploads && after.downloads == before.downloads,
              "%d uploads and %d downloads", after.uploads - before.uploads,
              after.downloads - before.downloads);

  Pipeline *from_host = pipeline_new(test_format("%s ! " ANALYSIS " ! fakesink",
                                                 numbered_source("NV12", WIDTH, HEIGHT, N_FRAMES)));
  gst_element_set_state(from_host->element, GST_STATE_PLAYING);
  for (int n = 0; n < N_FRAMES; n++) {
    const double expected = next_sum(from_host);
    test_expect(sums[n] == expected && expected > 0, "frame %d sums to %g, not %g", n, sums[n],
                expected);
  }
}

static void expect_primary_context(const GValue *item, gpointer primary) {
  GstElement *element = g_value_get_object(item);
  g_autoptr(GstContext) given = gst_element_get_context(element, GST_CUDA_CONTEXT_TYPE);
  GstCudaContext *context = NULL;
  if (gst_cuda_handle_set_context(element, given, -1, &context))
    test_expect(context == primary, "%s has another context", GST_OBJECT_NAME(element));
  gst_clear_object(&context);
}

static void stock_elements_join_the_primary_context(int variant) {
  test_skip_without_gpu();
  test_skip_without_element("nvh264dec");
  const char *const jobs[] = {
      "nvh264dec ! cudablur ! fakesink",
      "decodebin ! cudablur ! fakesink",
      "nvh264dec ! cudablur ! cudadownload ! fakesink",
      "nvh264dec ! tee name=t ! queue ! cudablur ! queue ! fakesink t. ! queue ! cudadownload ! "
      "fakesink",
  };
  FOR_EACH (job, jobs) {
    Pipeline *pipeline = pipeline_new(test_format("%s ! h264parse ! %s", h264_source(), *job));
    pipeline_reach(pipeline, GST_STATE_PAUSED);
    g_autoptr(GstIterator) elements = gst_bin_iterate_recurse(GST_BIN(pipeline->element));
    gst_iterator_foreach(elements, expect_primary_context, device_primary_context());
    pipeline_expect_end(pipeline);
  }
}

/* The samples are read only when the pipeline has gone. */
static void application_gives_and_takes_cuda_memory(int variant) {
  test_skip_without_gpu();
  GstCudaContext *context = device_primary_context();
  GstSample *samples[N_FRAMES];
  {
    TEST_SCOPE;
    Pipeline *pipeline = pipeline_new("appsrc name=source ! " BRIGHTEN
                                      " ! appsink name=sink sync=false caps=" CUDA_CAPS);
    GstElement *source = pipeline_element(pipeline, "source");
    g_object_set(source, "caps", device_caps(frame_new("NV12", WIDTH, HEIGHT)), NULL);
    spy_delay(CALL_KERNEL);
    gst_element_set_state(pipeline->element, GST_STATE_PLAYING);
    for (int n = 0; n < N_FRAMES; n++) {
      g_autoptr(GstBuffer) buffer =
          device_buffer_from_frame(context, frame_numbered("NV12", WIDTH, HEIGHT, n));
      GstFlowReturn flow = GST_FLOW_OK;
      g_signal_emit_by_name(source, "push-buffer", buffer, &flow);
    }
    FOR_EACH (sample, samples)
      g_signal_emit_by_name(pipeline_element(pipeline, "sink"), "pull-sample", sample);
    spy_delay(0);
  }
  for (int n = 0; n < N_FRAMES; n++) {
    g_autoptr(GstSample) sample = samples[n];
    GstBuffer *buffer = gst_sample_get_buffer(sample);
    test_expect(device_memory_of(buffer), "frame %d is in system memory", n);
    expect_frame_equal(buffer_to_frame(buffer, gst_sample_get_caps(sample), TRUE),
                       frame_brightened(frame_numbered("NV12", WIDTH, HEIGHT, n)));
  }
}

static const TestCase cases[] = {
    {"links_without_copies", links_without_copies, G_N_ELEMENTS(links)},
    {"follows_a_software_decoder", follows_a_software_decoder},
    {"decoded_frames_stay_on_the_gpu", decoded_frames_stay_on_the_gpu, 2},
    {"stock_elements_join_the_primary_context", stock_elements_join_the_primary_context},
    {"application_gives_and_takes_cuda_memory", application_gives_and_takes_cuda_memory},
};
TEST_MAIN(cases)
