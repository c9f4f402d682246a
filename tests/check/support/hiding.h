/* Noise with a detector's boxes on it, and what cudablur leaves sharp of that. */
#pragma once

#include "support.h"

#define HIDE "cudablur name=it type=pixelate ksize=4 regions=meta"
#define SCENE_WIDTH 320
#define SCENE_HEIGHT 120

static const Rect everything = {0, 0, SCENE_WIDTH, SCENE_HEIGHT}, nobody = {0};

/* Black and white pixels in turn, which any blur makes grey. */
static inline Frame *scene_new(int width, int height) {
  Frame *frame = frame_new("GRAY8", width, height);
  for (int i = 0; i < width * height; i++)
    mat_set(frame->channels[0], i, (i % width + i / width) % 2 * 255);
  return frame;
}

static inline int count_sharp(const Frame *frame, Rect area) {
  int count = 0;
  for (int y = area.y; y < MIN(area.y + area.height, frame->height); y++)
    for (int x = area.x; x < MIN(area.x + area.width, frame->width); x++)
      count += (int)mat_get(frame->channels[0], (gsize)y * frame->width + x) % 255 == 0;
  return count;
}

static inline int count_hidden(const Frame *frame) {
  return frame->width * frame->height - count_sharp(frame, everything);
}

static inline GstBuffer *add_box(GstBuffer *buffer, const char *label, Rect box) {
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(buffer);
  gst_buffer_add_video_region_of_interest_meta(buffer, label, box.x + (crop ? crop->x : 0),
                                               box.y + (crop ? crop->y : 0), box.width, box.height);
  return buffer;
}

/* Without a face, the detector is silent. */
static inline void push_scene(Rig *rig, const Frame *scene, const Rect *face) {
  GstBuffer *buffer = buffer_from_frame(scene, rig->setup.layout);
  rig_push_buffer(rig, scene, face ? add_box(buffer, "face", *face) : buffer);
}

/* There is exactly one, and it holds these words. */
static inline void expect_one_warning(Rig *rig, const char *words) {
  GstMessage *warning = rig_pop_warning(rig);
  const char *text = warning ? message_error(warning)->message : "no warning";
  test_expect(strstr(text, words), "'%s' does not mention %s", text, words);
  test_expect(!rig_pop_warning(rig), "there is a second warning");
}
