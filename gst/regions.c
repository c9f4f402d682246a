#include "gst/regions.h"

#ifdef GCV_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif
#include <string.h>

#include "common/frame.h"

#define SEPARATORS ",; \t\n"

static gboolean is_blank(const char *list) {
  return !list || !list[strspn(list, SEPARATORS)];
}

gboolean gcv_regions_are_used(const GcvRegionSettings *settings) {
  return settings->regions == GCV_REGIONS_META || !is_blank(settings->zones);
}

static gboolean check_zones(GcvBuild *build, const char *text) {
  const GcvNumberList *zones = gcv_build_list(build, "zones", text);
  if (!zones)
    return FALSE;
  gboolean is_valid = zones->columns % 4 == 0;
  for (int i = 0; i < gcv_number_list_length(zones); i++)
    is_valid &=
        zones->numbers[i] == floor(zones->numbers[i]) && (i % 4 < 2 || zones->numbers[i] >= 0);
  return is_valid ||
         gcv_build_refuse(build, "zones takes x,y,width,height for each zone, split by "
                                 "semicolons: whole numbers, the last two not negative.");
}

gboolean gcv_regions_check(GcvBuild *build, const GcvRegionSettings *settings) {
  const char *unused = !is_blank(settings->labels)                ? "labels"
                       : settings->margin > 0                     ? "margin"
                       : settings->on_missing != GCV_MISSING_HOLD ? "on-missing"
                       : settings->hold != GCV_DEFAULT_HOLD       ? "hold"
                                                                  : NULL;
  if (unused && settings->regions != GCV_REGIONS_META)
    return gcv_build_refuse(build, "%s needs regions=meta.", unused);
  return check_zones(build, settings->zones);
}

/* A label may hold spaces, so it is looked for in the list, between separators. */
static gboolean is_wanted(const char *list, GQuark quark) {
  if (is_blank(list))
    return TRUE;
  const char *label = quark ? g_quark_to_string(quark) : "";
  const gsize length = strlen(label);
  for (const char *at = list; length > 0 && *(at += strspn(at, SEPARATORS));
       at += strcspn(at, SEPARATORS))
    if (g_ascii_strncasecmp(at, label, length) == 0 && strchr(SEPARATORS, at[length]))
      return TRUE;
  return FALSE;
}

static GArray *read_metas(const char *labels, GstBuffer *buffer) {
  GArray *boxes = g_array_new(FALSE, FALSE, sizeof(GcvRect));
  gpointer state = NULL;
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta(buffer, &state));) {
    const GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)meta;
    /* A detector's negative corner arrives as a huge unsigned one. */
    if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE &&
        is_wanted(labels, region->roi_type))
      g_array_append_vals(boxes,
                          &(GcvRect){(int)region->x, (int)region->y, (int)MIN(region->w, G_MAXINT),
                                     (int)MIN(region->h, G_MAXINT)},
                          1);
#ifdef GCV_HAVE_ANALYTICS
    gpointer position = NULL;
    GstAnalyticsODMtd detection;
    while (meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE &&
           gst_analytics_relation_meta_iterate((GstAnalyticsRelationMeta *)meta, &position,
                                               gst_analytics_od_mtd_get_mtd_type(), &detection)) {
      GcvRect box = {0};
      float confidence = 0;
      gst_analytics_od_mtd_get_location(&detection, &box.x, &box.y, &box.width, &box.height,
                                        &confidence);
      if (is_wanted(labels, gst_analytics_od_mtd_get_obj_type(&detection)))
        g_array_append_val(boxes, box);
    }
#endif
  }
  return boxes;
}

/* It is not clipped to the frame, since its whole size decides its strength. */
static void add_if_visible(GArray *rects, const GcvFormat *format, const double rect[4]) {
  const GcvRect visible = gcv_format_clip(format, rect);
  if (visible.width == 0 || visible.height == 0)
    return;
  const double x = MAX(rect[0], -GCV_MAX_SIDE), y = MAX(rect[1], -GCV_MAX_SIDE);
  const GcvRect near = {(int)x, (int)y, (int)(MIN(rect[0] + rect[2], 2 * GCV_MAX_SIDE) - x),
                        (int)(MIN(rect[1] + rect[3], 2 * GCV_MAX_SIDE) - y)};
  g_array_append_val(rects, near);
}

static void add_boxes(GArray *rects, const GArray *boxes, double margin, const GcvFormat *format,
                      GcvRect crop) {
  /* A frame that QoS drops comes before the settings are checked. */
  margin = fmin(fmax(margin, 0), GCV_MAX_SIDE);
  for (guint i = 0; i < boxes->len; i++) {
    const GcvRect *box = &g_array_index(boxes, GcvRect, i);
    const double across = ceil(margin < 1 ? margin * box->width : margin);
    const double down = ceil(margin < 1 ? margin * box->height : margin);
    if (box->width > 0 && box->height > 0)
      add_if_visible(rects, format,
                     (double[]){box->x - across - crop.x, box->y - down - crop.y,
                                box->width + 2 * across, box->height + 2 * down});
  }
}

/* Where there is no time to go by, boxes are held until the next. */
static gboolean still_holds(GcvHeldBoxes *held, GstClockTime now, guint64 hold) {
  if (!GST_CLOCK_TIME_IS_VALID(held->time))
    held->time = now;
  return held->boxes && hold > 0 &&
         (!GST_CLOCK_TIME_IS_VALID(now) || now < held->time || now - held->time <= hold);
}

/* Returns whether the whole frame must be hidden. */
static gboolean add_detections(GArray *rects, const GcvRegionSettings *settings,
                               const GcvView *view, GstBuffer *input) {
  GcvHeldBoxes *held = view->memo;
  const GcvFormat *in = view->in;
  const GcvRect crop = gcv_frame_crop(input, in);
  g_autoptr(GArray) boxes = read_metas(settings->labels, input);
  add_boxes(rects, boxes, settings->margin, in, crop);
  if (rects->len > 0) {
    gcv_held_boxes_clear(held);
    *held = (GcvHeldBoxes){g_steal_pointer(&boxes), view->running_time, in->width, in->height};
    return FALSE;
  }
  if (settings->on_missing != GCV_MISSING_HOLD ||
      !still_holds(held, view->running_time, settings->hold))
    return settings->on_missing == GCV_MISSING_BLUR_ALL;
  add_boxes(rects, held->boxes, settings->margin, in, crop);
  /* Nothing says where they lie in a picture of another size. */
  return held->width != in->width || held->height != in->height;
}

GBytes *gcv_regions_find(const GcvRegionSettings *settings, const GcvView *view, GstBuffer *input) {
  if (!gcv_regions_are_used(settings))
    return NULL;
  g_autoptr(GArray) rects = g_array_new(FALSE, FALSE, sizeof(GcvRect));
  if (settings->regions == GCV_REGIONS_META && add_detections(rects, settings, view, input))
    return NULL;
  g_autofree GcvNumberList *zones = gcv_number_list_parse(settings->zones, NULL);
  for (int i = 0; zones && i + 4 <= gcv_number_list_length(zones); i += 4)
    add_if_visible(rects, view->in, &zones->numbers[i]);
  return g_bytes_new(rects->data, rects->len * sizeof(GcvRect));
}

void gcv_held_boxes_clear(gpointer held) {
  g_clear_pointer(&((GcvHeldBoxes *)held)->boxes, g_array_unref);
}
