#include "clips.h"
#include "pages.h"

#include <glib/gstdio.h>

#include "tests/check/support/support.h"

#define N_FRAMES 5
#define FRAME_RATE 30
#define N_MACROBLOCKS (320 / 16 * 240 / 16)
/* Intra 16x16, predicted as the mean of its neighbours, with no residual. */
#define FLAT_MACROBLOCK 0x27
#define STOP_BIT 0x80

static void remove_directory(gpointer path) {
  g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
  for (const char *name; directory && (name = g_dir_read_name(directory));) {
    g_autofree char *file = g_build_filename(path, name, NULL);
    g_remove(file);
  }
  g_rmdir(path);
  g_free(path);
}

const char *clips_directory_new(void) {
  char *directory = g_dir_make_tmp("cudavision-XXXXXX", NULL);
  if (!directory)
    test_abort("cannot make a temporary directory");
  return test_keep(directory, remove_directory);
}

/* Most installations have no H.264 encoder, and a grey key frame needs none. */
static GstBuffer *grey_frame(int number) {
  static const guint8 sequence_set[] = {0, 0, 0, 1, 0x67, 0x42, 0xc0, 0x1e, 0xda, 0x05, 0x07, 0xe4};
  static const guint8 picture_set[] = {0, 0, 0, 1, 0x68, 0xce, 0x3c, 0x80};
  /* Neighbouring key frames must differ in idr_pic_id. */
  const guint8 slice_header[] = {0, 0, 0, 1, 0x65, 0x88, 0x81, number % 2 ? 0x4a : 0x0a};
  GByteArray *bytes = g_byte_array_new();
  g_byte_array_append(bytes, sequence_set, sizeof sequence_set);
  g_byte_array_append(bytes, picture_set, sizeof picture_set);
  g_byte_array_append(bytes, slice_header, sizeof slice_header);
  for (int i = 0; i <= N_MACROBLOCKS; i++)
    g_byte_array_append(bytes, &(guint8){i < N_MACROBLOCKS ? FLAT_MACROBLOCK : STOP_BIT}, 1);

  g_autoptr(GBytes) data = g_byte_array_free_to_bytes(bytes);
  GstBuffer *buffer = gst_buffer_new_wrapped_bytes(data);
  GST_BUFFER_PTS(buffer) = GST_BUFFER_DTS(buffer) = number * GST_SECOND / FRAME_RATE;
  GST_BUFFER_DURATION(buffer) = GST_SECOND / FRAME_RATE;
  return buffer;
}

static void write_h264(const char *file, const char *muxer) {
  GError *error = NULL;
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      test_format("appsrc name=source format=time caps=video/x-h264,stream-format=byte-stream,"
                  "alignment=au,framerate=%d/1 ! h264parse ! %s ! filesink location=\"%s\"",
                  FRAME_RATE, muxer, file),
      &error);
  if (error)
    test_abort("cannot write %s: %s", file, error->message);
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  GstFlowReturn flow = GST_FLOW_OK;
  for (int i = 0; i < N_FRAMES; i++) {
    g_autoptr(GstBuffer) frame = grey_frame(i);
    g_signal_emit_by_name(source, "push-buffer", frame, &flow);
  }
  g_signal_emit_by_name(source, "end-of-stream", &flow);
  g_autoptr(GstMessage) end =
      gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR)
    test_abort("cannot write %s: %s", file, message_error(end)->message);
}

static void write_still(const char *file, const char *encoder) {
  const GError *error = run_pipeline(
      test_format("videotestsrc num-buffers=1 ! %s ! filesink location=\"%s\"", encoder, file));
  if (error)
    test_abort("cannot write %s: %s", file, error->message);
}

static void write_text(const char *file, const char *text) {
  if (!g_file_set_contents(file, text, -1, NULL))
    test_abort("cannot write %s", file);
}

static void write_model(const char *file, const char *script) {
  g_autofree char *program = page_file(script), *library = page_file("tests/benchmarks");
  const char *command[] = {
      "env", test_format("PYTHONPATH=%s", library), "python3", "-B", program, file, NULL};
  int status = 0;
  if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
                    &status, NULL) ||
      status)
    test_abort("cannot write %s", file);
}

gboolean clip_write(const char *file) {
  static const struct {
    const char *suffix;
    void (*write)(const char *file, const char *element);
    const char *element;
  } kinds[] = {{".png", write_still, "pngenc"},
               {".jpg", write_still, "jpegenc"},
               {".mp4", write_h264, "mp4mux"},
               {".mov", write_h264, "qtmux"},
               {".mkv", write_h264, "matroskamux"},
               {".h264", write_h264, "identity"},
               {".onnx", write_model, "tests/check/embedding/models.py"},
               {".cube", write_text, "LUT_1D_SIZE 2\n0 0 0\n1 1 0.5\n"}};
  FOR_EACH (kind, kinds) {
    if (g_str_has_suffix(file, kind->suffix)) {
      kind->write(file, kind->element);
      return TRUE;
    }
  }
  return FALSE;
}
