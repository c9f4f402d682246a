#include "numbered.h"

#include <glib/gstdio.h>

#include "case.h"
#include "compare.h"
#include "pipeline.h"

Frame *frame_numbered(const char *type, int width, int height, int number) {
  Frame *frame = frame_new(type, width, height);
  for (int c = 0; c < frame->n_channels; c++) {
    Mat *channel = frame->channels[c];
    for (int y = 0; y < channel->height; y++)
      for (int x = 0; x < channel->width; x++)
        mat_set(channel, (gsize)y * channel->width + x, 24 + (7 * number + 37 * c + x + y) % 200);
  }
  return frame;
}

Frame *frame_brightened(const Frame *frame) {
  Frame *result = frame_copy(frame);
  Mat *luma = result->channels[0];
  for (gsize i = 0; i < mat_length(luma); i++)
    mat_set(luma, i, mat_get(luma, i) + BRIGHTENING);
  return result;
}

static void remove_file(gpointer path) {
  g_unlink(path);
  g_free(path);
}

const char *temporary_file(const GByteArray *content) {
  char *path = NULL;
  if (!g_close(g_file_open_tmp("cudavision-XXXXXX", &path, NULL), NULL) ||
      !g_file_set_contents_full(path, (const char *)content->data, content->len,
                                G_FILE_SET_CONTENTS_NONE, 0600, NULL))
    test_abort("cannot write a temporary file");
  return test_keep(path, remove_file);
}

const char *numbered_source(const char *format, int width, int height, int n_frames) {
  g_autoptr(GByteArray) content = g_byte_array_new();
  for (int n = 0; n < n_frames; n++) {
    TEST_SCOPE;
    g_autoptr(GstBuffer) buffer =
        buffer_from_frame(frame_numbered(format, width, height, n), LAYOUT_DEFAULT);
    const gsize start = content->len, size = gst_buffer_get_size(buffer);
    g_byte_array_set_size(content, start + size);
    gst_buffer_extract(buffer, 0, content->data + start, size);
  }
  return test_format("filesrc location=%s ! rawvideoparse format=%d width=%d height=%d "
                     "framerate=30/1",
                     temporary_file(content), gst_video_format_from_string(format), width, height);
}

void expect_brightened(GAsyncQueue *recording, const char *format, int width, int height, int first,
                       int end) {
  const int count = g_async_queue_length(recording);
  test_expect(count == end - first, "got %d frames, not %d", count, end - first);
  for (int n = first; n < first + count; n++) {
    TEST_SCOPE;
    if (!expect_frame_equal(recording_pop(recording),
                            frame_brightened(frame_numbered(format, width, height, n))))
      test_abort("frame %d is wrong", n);
  }
}
