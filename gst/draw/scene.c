#include "gst/draw/scene.h"

#include "common/coordinates/movement.h"
#include "common/image/frame.h"
#include "gst/draw/style.h"
#include "gst/draw/template.h"

#define OPAQUE 0xff000000
#define TINT 0x70000000
#define SHADE 0xa0000000
#define WHITE 0xffffffff
#define SHAPE_COLOR (OPAQUE | GCV_RGB(255, 208, 0))
/* Of a frame's width plus height. */
#define USUAL_THICKNESS (1 / 1000.)
#define MAX_PIECES 32
/* A stream's overlay is scaled smoothly up to so many pixels. */
#define MAX_SCALED_AREA (1 << 25)

/* The work on one frame. */
typedef struct {
  const GcvFrameContext *context;
  const GcvDrawSettings *settings;
  const GcvStyle *style;
  GcvScene *scene;
  GstBuffer *input;
  GcvRect view; /* metas count from the corner of the frame before its crop */
  int thickness;
  GcvMarks marks;
} Painter;

#define PLACE(self, left, top, width, height)                                                      \
  ((const double[]){(double)(left) - (self)->view.x, (double)(top) - (self)->view.y, width, height})

void gcv_scene_clear(gpointer data) {
  GcvScene *scene = data;
  gcv_atlas_clear(&scene->atlas);
  gcv_lettering_clear(&scene->lettering);
  g_free(scene->font);
  g_clear_pointer(&scene->detections, g_array_unref);
  if (scene->piece)
    g_string_free(scene->piece, TRUE);
}

/* Boxes */

static gboolean is_shown(const GcvDrawSettings *settings, const GcvDetection *detection) {
  return !(detection->score >= 0 && detection->score < (float)settings->min_score) &&
         (gcv_labels_are_blank(settings->labels) ||
          gcv_labels_hold(settings->labels, detection->label));
}

static guint32 color_of(const Painter *self, const GcvDetection *detection) {
  if (self->style->has_color)
    return self->style->color;
  return OPAQUE | gcv_palette(detection->is_tracked ? (guint32)detection->track
                              : detection->label ? g_str_hash(g_quark_to_string(detection->label))
                                                 : 0);
}

static guint32 contrast_with(guint32 color) {
  const int luma = 77 * (color & 0xff) + 150 * (color >> 8 & 0xff) + 29 * (color >> 16 & 0xff);
  return luma > 125 * 256 ? OPAQUE : WHITE;
}

typedef struct {
  const GcvDetection *detection;
  char text[G_ASCII_DTOSTR_BUF_SIZE];
} Fields;

/* Quicker than printf, and free of the locale. */
static const char *write_number(char *end, guint64 number, int decimals) {
  *--end = '\0';
  for (int digits = 0; number > 0 || digits <= decimals; digits++, number /= 10) {
    if (digits == decimals && decimals > 0)
      *--end = '.';
    *--end = (char)('0' + number % 10);
  }
  return end;
}

static const char *get_caption_field(int field, gpointer data) {
  Fields *fields = data;
  const GcvDetection *detection = fields->detection;
  char *end = fields->text + sizeof fields->text;
  if (field == GCV_FIELD_LABEL)
    return g_quark_to_string(detection->label);
  if (field == GCV_FIELD_ID)
    return detection->is_tracked ? write_number(end, detection->track, 0) : NULL;
  if (field == GCV_FIELD_CLASS)
    return g_quark_to_string(detection->class.name);
  const float score = field == GCV_FIELD_SCORE ? detection->score
                      : detection->class.name  ? detection->class.score
                                               : -1;
  return score >= 0 ? write_number(end, lround(MIN(score, 1e6) * 100.), 2) : NULL;
}

/* On a plate, which is moved so that it lies in the frame. */
static void draw_pieces(Painter *self, const GcvSprite *pieces, int count, double x, double y,
                        guint32 color) {
  const GcvLettering *lettering = &self->scene->lettering;
  double plate[] = {0, 0, lettering->space, lettering->line_height};
  for (int i = 0; i < count; i++)
    plate[2] += pieces[i].width + lettering->space;
  plate[0] = MAX(MIN(x, self->view.width - plate[2]), 0);
  plate[1] = MAX(MIN(y, self->view.height - plate[3]), 0);
  gcv_marks_add_box(&self->marks, plate, 0, color);
  x = plate[0] + lettering->space;
  for (const GcvSprite *piece = pieces; piece < pieces + count; piece++) {
    const double top = plate[1] + floor((plate[3] - piece->height) / 2);
    gcv_marks_add_sprite(&self->marks, GCV_MARK_STENCIL, *piece,
                         (double[]){x, top, piece->width, piece->height}, contrast_with(color));
    x += piece->width + lettering->space;
  }
}

/* A piece at a time, since few labels, scores and ids make very many captions. */
static void draw_caption(Painter *self, const GcvDetection *detection, const double place[4]) {
  GcvScene *scene = self->scene;
  GcvSprite pieces[MAX_PIECES];
  int count = 0;
  Fields fields = {detection};
  const char *rest = self->settings->caption ? self->settings->caption : GCV_DEFAULT_CAPTION;
  while (rest && count < MAX_PIECES) {
    rest = gcv_template_next(rest, gcv_caption_fields, count == MAX_PIECES - 1, get_caption_field,
                             &fields, scene->piece);
    if (rest && scene->piece->len > 0)
      pieces[count++] = gcv_lettering_get(&scene->lettering, &scene->atlas, scene->piece->str);
  }
  if (count > 0)
    draw_pieces(self, pieces, count, place[0], place[1] - scene->lettering.line_height,
                color_of(self, detection));
}

/* Captions come last, so that no outline crosses one. */
static void draw_boxes(Painter *self) {
  const GArray *detections = self->scene->detections;
  for (int pass = 0; pass < 2; pass++) {
    for (guint i = 0; i < detections->len; i++) {
      const GcvDetection *detection = &g_array_index(detections, GcvDetection, i);
      const GcvRect box = detection->box;
      const double *place = PLACE(self, box.x, box.y, box.width, box.height);
      if (!is_shown(self->settings, detection) ||
          !gcv_rect_has_area(gcv_format_clip(self->context->in, place)))
        continue;
      if (pass == 0)
        gcv_marks_add_box(&self->marks, place, self->thickness, color_of(self, detection));
      else
        draw_caption(self, detection, place);
    }
  }
}

/* In the bottom left corner. */
static void draw_frame_class(Painter *self) {
  const GcvClass class = self->scene->frame_class;
  const double space = self->scene->lettering.space;
  if (class.name && class.score >= (float)self->settings->min_score)
    draw_caption(self, &(GcvDetection){.label = class.name, .score = class.score},
                 (double[]){space, self->view.height - space, 0, 0});
}

/* Pictures in metas */

static GcvSprite keep_picture(Painter *self, const char *key, GstBuffer *buffer,
                              GstVideoFormat format, int pixel_size) {
  const GstVideoMeta *meta = buffer ? gst_buffer_get_video_meta(buffer) : NULL;
  GstMapInfo map;
  if (!meta || meta->format != format || meta->height == 0 || meta->stride[0] < 0 ||
      !gst_buffer_map(buffer, &map, GST_MAP_READ))
    return (GcvSprite){0};
  const gsize end = meta->offset[0] + (gsize)meta->stride[0] * (meta->height - 1) +
                    (gsize)meta->width * pixel_size;
  const GcvSprite sprite =
      end <= map.size
          ? gcv_atlas_add(&self->scene->atlas, key, map.data + meta->offset[0], meta->stride[0],
                          pixel_size, (int)meta->width, (int)meta->height)
          : (GcvSprite){0};
  gst_buffer_unmap(buffer, &map);
  return sprite;
}

#if defined(GCV_HAVE_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
static const GcvDetection *find_owner(const Painter *self, const GstAnalyticsMtd *mask) {
  const GArray *detections = self->scene->detections;
  for (guint i = 0; self->scene->result_time == self->context->time && i < detections->len; i++) {
    const GcvDetection *detection = &g_array_index(detections, GcvDetection, i);
    if (detection->record >= 0 &&
        (gst_analytics_relation_meta_get_relation(mask->meta, detection->record, mask->id) ||
         gst_analytics_relation_meta_get_relation(mask->meta, mask->id, detection->record)))
      return detection;
  }
  return NULL;
}

static void draw_masks(Painter *self) {
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta(self->input);
  gpointer state = NULL;
  GstAnalyticsMtd record;
  while (meta && gst_analytics_relation_meta_iterate(
                     meta, &state, gst_analytics_segmentation_mtd_get_mtd_type(), &record)) {
    const GcvDetection *owner = find_owner(self, &record);
    if (owner && !is_shown(self->settings, owner))
      continue;
    int x = 0, y = 0;
    guint width = 0, height = 0;
    g_autoptr(GstBuffer) mask =
        gst_analytics_segmentation_mtd_get_mask(&record, &x, &y, &width, &height);
    /* Black would pick from the palette. */
    const guint32 color = owner ? (color_of(self, owner) & ~OPAQUE) | 1 : 0;
    gcv_marks_add_sprite(&self->marks, GCV_MARK_REGIONS,
                         keep_picture(self, NULL, mask, GST_VIDEO_FORMAT_GRAY8, 1),
                         PLACE(self, x, y, width, height), TINT | color);
  }
}
#else
static void draw_masks(Painter *self) {}
#endif

static void draw_overlay(Painter *self, GstVideoOverlayRectangle *overlay) {
  int x = 0, y = 0;
  guint width = 0, height = 0;
  gst_video_overlay_rectangle_get_render_rectangle(overlay, &x, &y, &width, &height);
  if (width == 0 || height == 0)
    return;
  /* No text has such a key, which is not UTF-8. */
  char key[48];
  g_snprintf(key, sizeof key, "\xff %u %u %u", gst_video_overlay_rectangle_get_seqnum(overlay),
             width, height);
  const GcvSprite *known = gcv_atlas_find(&self->scene->atlas, key);
  GstBuffer *pixels = known ? NULL
                      : (guint64)width * height <= MAX_SCALED_AREA
                          ? gst_video_overlay_rectangle_get_pixels_argb(overlay, 0)
                          : gst_video_overlay_rectangle_get_pixels_unscaled_argb(overlay, 0);
  gcv_marks_add_sprite(
      &self->marks, GCV_MARK_PICTURE,
      known ? *known : keep_picture(self, key, pixels, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 4),
      PLACE(self, x, y, width, height), 0);
}

static void draw_overlays(Painter *self) {
  gpointer state = NULL;
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(
                           self->input, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE));) {
    GstVideoOverlayComposition *composition = ((GstVideoOverlayCompositionMeta *)meta)->overlay;
    for (guint i = 0; i < gst_video_overlay_composition_n_rectangles(composition); i++)
      draw_overlay(self, gst_video_overlay_composition_get_rectangle(composition, i));
  }
}

/* What the settings ask for */

static void draw_shapes(Painter *self) {
  const guint32 color = self->style->has_color ? self->style->color : SHAPE_COLOR;
  for (int i = 0; i < self->style->n_strokes; i++) {
    const GcvStroke *stroke = &self->style->strokes[i];
    if (stroke->is_rectangle)
      gcv_marks_add_box(&self->marks, stroke->numbers, self->thickness, color);
    else
      gcv_marks_add_line(&self->marks, stroke->numbers, stroke->numbers + 2, self->thickness,
                         color);
  }
}

typedef struct {
  GstClockTime stream_time;
  GDateTime *now;
  char *text;
} Times;

static const char *get_text_field(int field, gpointer data) {
  Times *times = data;
  const GstClockTime time = times->stream_time;
  g_free(times->text);
  if (field != GCV_FIELD_TIME && !times->now)
    times->now = g_date_time_new_now_local();
  if (field != GCV_FIELD_TIME)
    return times->text = g_date_time_format(times->now, field == GCV_FIELD_DATE ? "%F" : "%T");
  if (!GST_CLOCK_TIME_IS_VALID(time))
    return times->text = g_strdup("-:--:--.---");
  const guint seconds = time / GST_SECOND;
  return times->text = g_strdup_printf("%u:%02u:%02u.%03u", seconds / 3600, seconds / 60 % 60,
                                       seconds % 60, (guint)(time % GST_SECOND / GST_MSECOND));
}

static void draw_text(Painter *self) {
  GcvScene *scene = self->scene;
  Times times = {self->context->stream_time};
  if (self->settings->text && gcv_template_next(self->settings->text, gcv_text_fields, TRUE,
                                                get_text_field, &times, scene->piece)) {
    const GcvSprite line = gcv_lettering_get(&scene->lettering, &scene->atlas, scene->piece->str);
    draw_pieces(self, &line, 1, scene->lettering.space, scene->lettering.space, SHADE);
  }
  g_clear_pointer(&times.now, g_date_time_unref);
  g_free(times.text);
}

/* A frame */

/* Fonts load with the first frame, so that the first box does not hold a live stream up. */
static void follow_font(Painter *self) {
  GcvScene *scene = self->scene;
  if (scene->lettering.layout && g_strcmp0(scene->font, self->settings->font) == 0)
    return;
  gcv_lettering_clear(&scene->lettering);
  gcv_lettering_init(&scene->lettering, self->settings->font, self->view.width, self->view.height);
  g_free(scene->font);
  scene->font = g_strdup(self->settings->font);
  gcv_atlas_renew(&scene->atlas, FALSE);
}

static void follow_detector(Painter *self) {
  GcvScene *scene = self->scene;
  const guint n_held = scene->detections->len;
  const GcvDetectorState state = gcv_detections_read(self->input, scene->detections);
  if (state == GCV_DETECTOR_GARBLED)
    gcv_frame_context_warn_of_lost_boxes(self->context);
  if (state != GCV_DETECTOR_SILENT)
    scene->result_time = self->context->time;
  if (n_held > 0 && (state != GCV_DETECTOR_SILENT ||
                     self->context->time - scene->result_time > self->settings->hold))
    g_array_remove_range(scene->detections, 0, n_held);
}

static void follow_classifier(Painter *self) {
  GcvScene *scene = self->scene;
  const GcvClass class = gcv_detections_read_frame_class(self->input);
  if (class.name)
    scene->class_time = self->context->time;
  if (class.name || self->context->time - scene->class_time > self->settings->hold)
    scene->frame_class = class;
}

static GBytes *draw_all(Painter *self) {
  gcv_marks_init(&self->marks, self->view.width, self->view.height);
  draw_masks(self);
  draw_shapes(self);
  draw_boxes(self);
  draw_frame_class(self);
  draw_overlays(self);
  draw_text(self);
  return gcv_marks_finish(&self->marks, self->scene->atlas.view, self->scene->atlas.memory);
}

GBytes *gcv_scene_draw(const GcvFrameContext *context, GstBuffer *input) {
  GcvScene *scene = context->stream_state;
  Painter self = {context, (const GcvDrawSettings *)context->settings, context->prepared, scene,
                  input,   gcv_frame_crop(input, context->in)};
  if (!self.style)
    return NULL;
  const int usual = (int)MAX(lround((self.view.width + self.view.height) * USUAL_THICKNESS), 1);
  self.thickness =
      self.settings->thickness > 0 ? MIN(self.settings->thickness, GCV_MAX_SIDE) : usual;
  if (!scene->detections) {
    scene->detections = g_array_new(FALSE, FALSE, sizeof(GcvDetection));
    scene->piece = g_string_new(NULL);
  }
  follow_font(&self);
  follow_detector(&self);
  follow_classifier(&self);

  gboolean was_empty = scene->atlas.view.size == 0;
  GBytes *marks = draw_all(&self);
  for (; scene->atlas.is_full && gcv_atlas_renew(&scene->atlas, was_empty); was_empty = TRUE) {
    g_bytes_unref(marks);
    marks = draw_all(&self);
  }
  return marks;
}
