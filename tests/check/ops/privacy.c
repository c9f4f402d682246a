/* cudablur's pixelation, and its work in boxes: what it hides, and that nothing else changes. */
#include "support/chain.h"
#include "support/opencv.h"
#include "support/pipeline.h"
#include "support/support.h"

#ifdef GCV_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define WIDTH 301
#define HEIGHT 75

typedef struct {
  int count;
  const Rect *rects;
} Boxes;

#define BOXES(...)                                                                                 \
  ((Boxes){sizeof((Rect[]){__VA_ARGS__}) / sizeof(Rect), (const Rect[]){__VA_ARGS__}})

static const Rect face = {41, 13, 30, 37}, car = {200, 30, 60, 20}, whole = {0, 0, WIDTH, HEIGHT};
static const Boxes none = {0}, one_face = {1, &face};
/* No width, half outside, wholly outside, overlapping, one in another, and one pixel. */
static const Rect awkward_rects[] = {{20, 20, 0, 30},   {-15, -9, 40, 30}, {280, 60, 50, 50},
                                     {400, 10, 20, 20}, {-90, 5, 20, 20},  {101, 11, 70, 51},
                                     {160, 41, 33, 21}, {111, 21, 9, 9},   {250, 7, 1, 1}};
static const Boxes awkward = {G_N_ELEMENTS(awkward_rects), awkward_rects};

/* References, each for a whole frame */

typedef struct {
  int width, height;
  gboolean is_smooth;
} Cells;

static double spline(double distance) {
  const double d = fabs(distance);
  return d < 0.5 ? 0.75 - d * d : d < 1.5 ? (1.5 - d) * (1.5 - d) / 2 : 0;
}

/* A chroma sample belongs to the cell of its first pixel. */
static Mat *cells_reference(const void *parameters, const Channel *channel) {
  const Cells *cells = parameters;
  const Mat *in = channel->samples;
  const int x_step = 1 << frame_x_shift(channel->frame, channel->index);
  const int y_step = 1 << frame_y_shift(channel->frame, channel->index);
  const int columns = (in->width - 1) * x_step / cells->width + 1;
  const int rows = (in->height - 1) * y_step / cells->height + 1;
  double *sums = mat_new(F64, 1, columns, rows)->data,
         *counts = mat_new(F64, 1, columns, rows)->data;
  Mat *out = mat_copy(in);
  for (int pass = 0; pass < 2; pass++) {
    for (int i = 0; i < in->width * in->height; i++) {
      const int x = i % in->width * x_step, y = i / in->width * y_step;
      const int column = x / cells->width, row = y / cells->height, cell = row * columns + column;
      if (pass == 0) {
        sums[cell] += mat_get(in, i);
        counts[cell]++;
        continue;
      }
      double value = cells->is_smooth ? 0 : sums[cell] / counts[cell];
      for (int k = 0; cells->is_smooth && k < 9; k++) {
        const int c = column + k % 3 - 1, r = row + k / 3 - 1;
        const int other = CLAMP(r, 0, rows - 1) * columns + CLAMP(c, 0, columns - 1);
        value += sums[other] / counts[other] * spline((x + x_step / 2.) / cells->width - c - 0.5) *
                 spline((y + y_step / 2.) / cells->height - r - 0.5);
      }
      mat_set(out, i, value);
    }
  }
  return out;
}

static Frame *whole_frame(const Operation *operation, const Frame *frame) {
  return operation_expected(operation, frame, &(Setup){0});
}

static Frame *in_cells(const Frame *frame, Cells cells) {
  return whole_frame(&(Operation){NULL, SCOPE_ALL, cells_reference, &cells}, frame);
}

/* Every chroma sample that the box touches is inside. */
static void paste(Frame *to, const Frame *from, const Rect *box) {
  const int left = MAX(box->x, 0), right = MIN(box->x + box->width, to->width);
  const int top = MAX(box->y, 0), bottom = MIN(box->y + box->height, to->height);
  for (int c = 0; c < to->n_channels; c++) {
    for (int y = top; y < bottom; y++) {
      for (int x = left; x < right; x++) {
        const int i =
            (y >> frame_y_shift(to, c)) * to->channels[c]->width + (x >> frame_x_shift(to, c));
        mat_set(to->channels[c], i, mat_get(from->channels[c], i));
      }
    }
  }
}

static Frame *pasted(const Frame *frame, const Frame *blurred, Boxes boxes) {
  Frame *expected = frame_copy(frame);
  for (int i = 0; i < boxes.count; i++)
    paste(expected, blurred, &boxes.rects[i]);
  return expected;
}

/* At most six cells span a box, and the largest count where boxes overlap. */
static Frame *grown(const Frame *frame, Boxes boxes, gboolean is_smooth) {
  const int sizes[] = {0, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128};
  Frame *expected = frame_copy(frame);
  for (gsize level = 1; level < G_N_ELEMENTS(sizes); level++) {
    const Frame *blurred = NULL;
    for (const Rect *box = boxes.rects; box < boxes.rects + boxes.count; box++) {
      const int side = MIN(MAX(box->width, box->height), MAX(frame->width, frame->height));
      if (side <= 6 * sizes[level - 1] || side > 6 * sizes[level])
        continue;
      blurred = blurred ? blurred : in_cells(frame, (Cells){sizes[level], sizes[level], is_smooth});
      paste(expected, blurred, box);
    }
  }
  return expected;
}

/* Frames with boxes */

static GstBuffer *with_boxes(GstBuffer *buffer, const char *label, Boxes boxes) {
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(buffer);
  for (const Rect *box = boxes.rects; box < boxes.rects + boxes.count; box++)
    gst_buffer_add_video_region_of_interest_meta(buffer, label, box->x + (crop ? crop->x : 0),
                                                 box->y + (crop ? crop->y : 0), box->width,
                                                 box->height);
  return buffer;
}

static GstBuffer *detected(const Frame *frame, Layout layout, Boxes boxes) {
  return with_boxes(buffer_from_frame(frame, layout), "face", boxes);
}

static Frame *process(Rig *rig, const Frame *frame, Boxes boxes) {
  rig_push_buffer(rig, frame, detected(frame, rig->setup.layout, boxes));
  return rig_pull(rig);
}

static Frame *run_boxes(const char *description, const Frame *frame, Boxes boxes) {
  return process(rig_new(description, NULL), frame, boxes);
}

/* For what depends on where the boxes are, and not on how they are filled. */
#define PIXELATE "cudablur name=it type=pixelate ksize=8 regions=meta"

static void expect_hidden(const Frame *got, const Frame *frame, Boxes boxes) {
  expect_frame_equal(got, pasted(frame, in_cells(frame, (Cells){8, 8}), boxes));
}

static void set(Rig *rig, const char *property, const char *value) {
  gst_util_set_object_arg(G_OBJECT(rig_element(rig, "it")), property, value);
}

/* Pixelation */

static void pixelate_sizes(int variant) {
  const Cells sizes[] = {{1, 1}, {2, 2},   {3, 3},   {7, 5},   {1, 4},
                         {8, 1}, {16, 16}, {33, 33}, {255, 90}};
  FOR_EACH (cells, sizes) {
    const char *settings = window_size_settings(&(Window){cells->width, cells->height});
    expect_on_type(&(Operation){test_format("cudablur type=pixelate %s", settings), SCOPE_ALL,
                                cells_reference, cells},
                   variant ? "NV12" : "RGB");
  }
}

static void pixelate_in_a_roi_or_mask(int variant) {
  expect_regions(
      &(Operation){"cudablur type=pixelate", SCOPE_ALL, cells_reference, &(Cells){16, 16}},
      "GRAY8");
}

/* What fills a box */

typedef struct {
  const char *type;
  Window window;
  double sigma;
} Filter;

static Mat *filter_reference(const void *parameters, const Channel *channel) {
  const Filter *filter = parameters;
  const Window window = window_of_channel(filter->window, channel->frame, channel->index);
  if (g_str_equal(filter->type, "box"))
    return opencv_box(channel->samples, &window);
  if (g_str_equal(filter->type, "median"))
    return opencv_median(channel->samples, &window);
  return opencv_gaussian(channel->samples, &window,
                         ldexp(filter->sigma, -frame_x_shift(channel->frame, channel->index)),
                         ldexp(filter->sigma, -frame_y_shift(channel->frame, channel->index)));
}

static void check_filter(Filter filter, const char *type, int steps) {
  TEST_SCOPE;
  const Frame *frame = frame_random(type, WIDTH, HEIGHT);
  const Frame *got = run_boxes(test_format("cudablur regions=meta type=%s %s %s%s", filter.type,
                                           window_size_settings(&filter.window),
                                           window_edge_settings(&filter.window, frame->n_channels),
                                           number_settings("sigma", filter.sigma)),
                               frame, awkward);
  const Frame *blurred =
      whole_frame(&(Operation){NULL, SCOPE_ALL, filter_reference, &filter}, frame);
  expect_result(got, pasted(frame, blurred, awkward), steps, frame_largest(frame));
  expect_frame_equal(got, pasted(frame, got, awkward));
}

static void windows_as_in_opencv(int variant) {
  const char *const types[] = {"GRAY8", "RGBA", "NV12", "GRAY16_LE"};
  const Filter filters[] = {{"gaussian", {3, 3}},
                            {"gaussian", {5, 5}, 0.1},
                            {"gaussian", {31, 31, NULL, REPLICATE}},
                            {"gaussian", {0, 0, NULL, REFLECT}, 8},
                            {"gaussian", {255, 101}, 40},
                            {"box", {16, 16}},
                            {"box", {15, 1}}};
  FOR_EACH (filter, filters)
    check_filter(*filter, types[variant], g_str_equal(filter->type, "box") && variant == 3);
  check_filter((Filter){"box", {40, 255}}, types[variant], 1);
}

static void median_and_bilateral(int variant) {
  check_filter((Filter){"median", {5, 5, NULL, REPLICATE}}, "NV12", 0);
  check_filter((Filter){"median", {15, 15, NULL, REPLICATE}}, "RGB", 0);
  const Frame *frame = frame_random("I420", WIDTH, HEIGHT);
  const char *filter = "cudablur type=bilateral sigma=3 sigma-color=90";
  expect_frame_equal(run_boxes(test_format("%s regions=meta", filter), frame, awkward),
                     pasted(frame, run_frame(filter, frame, NULL), awkward));
}

static void check_growing(const Frame *frame, Layout layout, Boxes boxes, gboolean is_smooth) {
  TEST_SCOPE;
  const char *description =
      test_format("cudablur regions=meta %s", is_smooth ? "" : "type=pixelate");
  const Frame *got = process(rig_new(description, &(Setup){layout}), frame, boxes);
  expect_result(got, grown(frame, boxes, is_smooth), is_smooth || frame->depth != U8,
                frame_largest(frame));
  expect_frame_equal(got, pasted(frame, got, boxes));
}

/* Each way of each format has kernels of its own, so on a GPU the formats take turns. */
static void every_format(int way) {
  for (int i = 0; i < N_VIDEO_FORMATS; i++) {
    TEST_SCOPE;
    if (test_count_trials(3, 1) == 1 && i % 3 != way)
      continue;
    if (way == 2) {
      check_filter((Filter){"gaussian", {9, 9}}, video_formats[i], 0);
      continue;
    }
    check_growing(frame_random(video_formats[i], WIDTH, HEIGHT), i % N_LAYOUTS, awkward, way);
    check_growing(frame_random(video_formats[i], 3, 1), i % N_LAYOUTS, awkward, way);
  }
}

static void every_depth(int depth) {
  const double values[MAX_CHANNELS] = {100, 7, 0, 55};
  const char *type = matrix_type(depth, 1 + (depth + 1) % MAX_CHANNELS);
  for (int is_smooth = FALSE; is_smooth <= TRUE; is_smooth++)
    check_growing(frame_random(type, WIDTH, HEIGHT), LAYOUT_DEFAULT, awkward, is_smooth);
  check_filter((Filter){"gaussian", {13, 13, NULL, CONSTANT, values}, 3}, type, 1);
  check_filter((Filter){"box", {255, 3, &(Point){0, 2}}}, type, 1);
}

/* Four stripes across a box are as coarse as eyes and a mouth. Less than a tenth of them stays. */
static void hides_features_at_every_size(int variant) {
  const int sides[] = {24, 60, 200, 600};
  FOR_EACH (side, sides) {
    TEST_SCOPE;
    const Rect box = {5, 0, *side, 8};
    Frame *frame = frame_new("GRAY8", *side + 10, box.height);
    for (gsize i = 0; i < mat_length(frame->channels[0]); i++)
      mat_set(frame->channels[0], i, (int)i % frame->width / (*side / 8) % 2 * 255);
    const Mat *got = run_boxes("cudablur regions=meta", frame, (Boxes){1, &box})->channels[0];
    double contrast = 0;
    for (int x = box.x; x < box.x + box.width; x++)
      contrast += mat_get(got, x) * (mat_get(frame->channels[0], x) ? 2 : -2) / box.width;
    test_expect(fabs(contrast) < 25, "a box of %d keeps a contrast of %g", *side, contrast);
  }
}

/* Many boxes */

static Boxes random_boxes(int count, int longest, Rect area) {
  Rect *rects = test_keep(g_new(Rect, count), g_free);
  for (int i = 0; i < count; i++)
    rects[i] =
        (Rect){area.x + random_between(-3, area.width), area.y + random_between(-3, area.height),
               random_between(0, longest), random_between(0, longest)};
  return (Boxes){count, rects};
}

static void any_number(int variant) {
  const Frame *frame = frame_random(variant ? "NV12" : "RGB", WIDTH, HEIGHT);
  const Boxes crowds[] = {random_boxes(49, 9, whole), random_boxes(600, 5, whole),
                          random_boxes(150, 50, whole), random_boxes(3000, 4, (Rect){9, 9, 9, 9})};
  const Frame *blurred = run_frame("cudablur ksize=9", frame, NULL);
  FOR_EACH (boxes, crowds) {
    check_growing(frame, LAYOUT_DEFAULT, *boxes, FALSE);
    check_growing(frame, LAYOUT_DEFAULT, *boxes, TRUE);
    expect_frame_equal(run_boxes("cudablur regions=meta ksize=9", frame, *boxes),
                       pasted(frame, blurred, *boxes));
  }
}

static const char *const ways[] = {"", "type=pixelate", "sigma=3", "type=box ksize=20"};

static void same_bytes_in_any_order_and_on_the_cpu(int variant) {
  const char *const types[] = {"NV12", "RGBA", "GRAY16_LE"};
  const Boxes boxes = random_boxes(60, 70, whole);
  Rect *reversed = test_keep(g_new(Rect, boxes.count), g_free);
  for (int i = 0; i < boxes.count; i++)
    reversed[i] = boxes.rects[boxes.count - 1 - i];
  const char *blur = test_format("cudablur regions=meta %s", ways[variant]);
  FOR_EACH (type, types) {
    const Frame *frame = frame_random(*type, WIDTH, HEIGHT);
    const Frame *expected = run_boxes(test_format("%s backend=cpu", blur), frame, boxes);
    Rig *rig = rig_new(test_format("%s hold=0", blur), NULL);
    expect_frame_equal(process(rig, frame, boxes), expected);
    process(rig, frame_random(*type, WIDTH, HEIGHT), awkward);
    expect_frame_equal(process(rig, frame, (Boxes){boxes.count, reversed}), expected);
  }
}

static void count_plans(GstDebugCategory *category, GstDebugLevel level, const char *file,
                        const char *function, int line, GObject *object, GstDebugMessage *message,
                        gpointer count) {
  const char *text = gst_debug_message_get(message);
  *(int *)count += g_str_has_prefix(text, "kernel ") || g_str_has_prefix(text, "compiling ");
}

static void new_boxes_need_no_new_kernels(int variant) {
  static int count;
  test_take_process();
  gst_debug_remove_log_function(gst_debug_log_default);
  gst_debug_add_log_function(count_plans, &count, NULL);
  gst_debug_set_active(TRUE);
  gst_debug_set_threshold_for_name("cudavision", GST_LEVEL_DEBUG);
  const Frame *frame = frame_random("NV12", WIDTH, HEIGHT);
  Rig *rig = rig_new(test_format("cudablur regions=meta on-missing=pass %s", ways[variant]), NULL);
  process(rig, frame, none);
  const int at_first = count;
  for (int longest = 1; longest < 2 * WIDTH; longest *= 4)
    process(rig, frame, random_boxes(longest % 100, longest, whole));
  test_expect(at_first > 0 && count == at_first, "%d kernels were planned, then %d more", at_first,
              count - at_first);
}

static void fused_equals_unfused(int variant) {
  const char *const chains[] = {
      "cudacvtcolor to=rgba ! cudablur regions=meta ! cudacvtcolor to=gray",
      "cudaflip video-direction=horiz ! cudablur regions=meta sigma=2 ! cudalut gamma=2",
      "cudablur regions=meta type=pixelate ! cudablur zones=5,5,90,40 ! cudacvtcolor to=rgb",
      "cudaarith op=not ! cudablur type=median ksize=3 ! cudablur type=median ksize=9 ! cudasobel",
      "cudacvtcolor to=rgb ! cudablur type=bilateral ! cudaflip video-direction=90r"};
  const Frame *frame = frame_random("NV12", WIDTH, HEIGHT);
  expect_frame_equal(run_boxes(chains[variant], frame, awkward),
                     run_boxes(with_settings(chains[variant], "fuse=false"), frame, awkward));
}

/* Which boxes */

static void margins(int variant) {
  const Frame *frame = frame_random("NV12", WIDTH, HEIGHT);
  const Boxes boxes = BOXES(face, {-12, 60, 10, 10}, {150, 20, 0, 20});
  expect_hidden(run_boxes(PIXELATE " margin=5", frame, boxes), frame,
                BOXES({36, 8, 40, 47}, {0, 55, 3, 20}));
  expect_hidden(run_boxes(PIXELATE " margin=0.25", frame, boxes), frame,
                BOXES({33, 3, 46, 57}, {0, 57, 1, 16}));
}

static void huge_numbers(int variant) {
  const Frame *frame = frame_random("NV12", WIDTH, HEIGHT);
  const Boxes boxes = BOXES({G_MAXINT, G_MAXINT, G_MAXINT, G_MAXINT}, {G_MININT, 0, 99, 99},
                            {200, -1000000, -1, 1000030});
  expect_hidden(run_boxes(PIXELATE " zones=-1e12,60,1e13,1e30", frame, boxes), frame,
                BOXES({200, 0, WIDTH, 30}, {0, 60, WIDTH, HEIGHT}));
}

static void labels(int variant) {
  const Rect plate = {100, 50, 30, 10};
  const struct {
    const char *list;
    Boxes hidden;
  } lists[] = {{"face", one_face},
               {" Car , FACE,", BOXES(face, car)},
               {"car face", BOXES(face, car)},
               {"face;number plate", BOXES(face, plate)},
               {"fac,faces,plate", none},
               {" ", BOXES(face, car, plate)}};
  const Frame *frame = frame_random("GRAY8", WIDTH, HEIGHT);
  FOR_EACH (list, lists) {
    Rig *rig = rig_new(test_format(PIXELATE " labels=\"%s\"", list->list), NULL);
    GstBuffer *buffer = with_boxes(detected(frame, LAYOUT_DEFAULT, one_face), "car", BOXES(car));
    rig_push_buffer(rig, frame, with_boxes(buffer, "number plate", BOXES(plate)));
    expect_hidden(rig_pull(rig), frame, list->hidden);
  }
}

static void analytics(int variant) {
#ifdef GCV_HAVE_ANALYTICS
  const Frame *frame = frame_random("NV12", WIDTH, HEIGHT);
  const Boxes found = BOXES(car, {-10, -10, 30, 30}, {90, 9, 20, 20});
  GstBuffer *buffer = detected(frame, LAYOUT_DEFAULT, one_face);
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta(buffer);
  for (int i = 0; i < found.count; i++) {
    const Rect *box = &found.rects[i];
    gst_analytics_relation_meta_add_od_mtd(meta, g_quark_from_string(i ? "face" : "car"), box->x,
                                           box->y, box->width, box->height, 0.5F,
                                           &(GstAnalyticsODMtd){0});
  }
  Rig *rig = rig_new("cudaarith op=not ! cudaarith op=not ! " PIXELATE " labels=face", NULL);
  rig_push_buffer(rig, frame, buffer);
  expect_hidden(rig_pull(rig), frame, BOXES(face, found.rects[1], found.rects[2]));
#else
  test_skip("needs gstreamer-analytics-1.0, which is new in GStreamer 1.24");
#endif
}

static void zones(int variant) {
  const Frame *frame = frame_random("NV12", WIDTH, HEIGHT);
  const Rect window = {-5, 60, 30, 30};
  const char *list = "zones=\"200,30,60,20; -5 60 30 30;\"";
  expect_hidden(run_boxes(test_format("cudablur type=pixelate ksize=8 %s", list), frame, one_face),
                frame, BOXES(car, window));
  Rig *rig = rig_new(test_format(PIXELATE " hold=0 on-missing=pass %s", list), NULL);
  expect_hidden(process(rig, frame, one_face), frame, BOXES(face, car, window));
  expect_hidden(process(rig, frame, none), frame, BOXES(car, window));
  set(rig, "on-missing", "blur-all");
  expect_hidden(process(rig, frame, none), frame, BOXES(whole));
}

static void zone_off_the_picture(int variant) {
  const Frame *frame = frame_random("NV12", 320, 240);
  expect_error_with("480,0,160,120, which covers nothing of the 320x240 frame",
                    "cudablur zones=\"0,0,9,9;480,0,160,120\"", frame, NULL);
  expect_error_with("covers nothing", "cudablur regions=meta zones=9,9,0,20", frame, NULL);
  Rig *rig = rig_new("cudablur zones=300,0,160,120", NULL);
  rig_process(rig, frame);
  rig_push(rig, frame_random("NV12", 160, 120));
  test_expect(!rig_try_pull(rig) && rig_pop_error(rig), "a smaller frame left without its zone");
}

static void boxes_follow_the_picture(int variant) {
  const char *const moves[] = {"cudaflip video-direction=180", "cudaflip video-direction=90r",
                               "cudaflip video-direction=horiz fuse=false"};
  const Frame *frame = frame_random("GRAY8", WIDTH, HEIGHT);
  const Frame *marked = pasted(frame_new("GRAY8", WIDTH, HEIGHT),
                               frame_solid("GRAY8", WIDTH, HEIGHT, (double[]){255}), one_face);
  FOR_EACH (move, moves) {
    const Setup cropped = {LAYOUT_CROPPED}, masked = {.mask = run_frame(*move, marked, NULL)};
    const Frame *expected =
        run_frame("cudablur type=pixelate ksize=8", run_frame(*move, frame, NULL), &masked);
    Rig *rig = rig_new(test_format("%s ! " PIXELATE, *move), &cropped);
    expect_frame_equal(process(rig, frame, one_face), expected);
  }
}

/* Frames with no boxes */

static void nothing_to_hide_costs_no_copy(int variant) {
  const Frame *frame = frame_random("NV12", WIDTH, HEIGHT);
  Rig *rig = rig_new(PIXELATE " on-missing=pass", NULL);
  for (int i = 0; i < 3; i++) {
    const Boxes boxes = i == 1 ? one_face : none;
    expect_hidden(process(rig, frame, boxes), frame, boxes);
    const gboolean is_shared =
        gst_buffer_peek_memory(rig->output, 0) == gst_buffer_peek_memory(rig->input, 0);
    test_expect(is_shared == (boxes.count == 0), "the frame was%s copied", is_shared ? " not" : "");
  }
}

static void the_whole_frame_is_one_box(int variant) {
  const Frame *frame = frame_random("NV12", WIDTH, HEIGHT);
  Rig *rig = rig_new("cudablur regions=meta hold=0", NULL);
  const Boxes frames[] = {none, one_face, none};
  FOR_EACH (boxes, frames)
    expect_result(process(rig, frame, *boxes),
                  grown(frame, boxes->count ? *boxes : BOXES(whole), TRUE), 1, 0);
}

/* Leaks */

static void no_frame_leaves_after_an_error(int variant) {
  const Frame *frame = frame_random("NV12", WIDTH, HEIGHT);
  Rig *rig = rig_new(variant ? PIXELATE " ! cudaarith" : PIXELATE, NULL);
  process(rig, frame, one_face);
  set(rig, "margin", "-1");
  for (int i = 0; i < 3; i++) {
    rig_push_buffer(rig, frame, detected(frame, LAYOUT_DEFAULT, one_face));
    test_expect(!rig_try_pull(rig) && rig_pop_error(rig), "a frame left after the error");
  }
  set(rig, "margin", "0");
  expect_hidden(process(rig, frame, one_face), frame, one_face);
}

static GstPadProbeReturn detect(GstPad *pad, GstPadProbeInfo *info, gpointer unused) {
  info->data = with_boxes(gst_buffer_make_writable(info->data), "face", one_face);
  return GST_PAD_PROBE_OK;
}

static void shared_buffer(int variant) {
  const char *source = test_format("videotestsrc name=source num-buffers=4 pattern=snow ! "
                                   "video/x-raw,format=NV12,width=%d,height=%d ! %s",
                                   WIDTH, HEIGHT, variant ? "cudaarith op=not" : "identity");
  Pipeline *pipeline = pipeline_new(test_format("%s ! tee name=t ! " PIXELATE
                                                " ! fakesink name=blurred async=false t. ! queue ! "
                                                "fakesink name=other async=false",
                                                source));
  gst_pad_add_probe(pipeline_pad(pipeline, "source", "src"), GST_PAD_PROBE_TYPE_BUFFER, detect,
                    NULL, NULL);
  GAsyncQueue *blurred = pipeline_record(pipeline, "blurred");
  GAsyncQueue *other = pipeline_record(pipeline, "other");
  pipeline_expect_end(pipeline);
  Pipeline *alone = pipeline_new(test_format("%s ! fakesink name=sink", source));
  GAsyncQueue *originals = pipeline_record(alone, "sink");
  pipeline_expect_end(alone);
  for (int i = 0; i < 4; i++) {
    const Frame *original = recording_pop(originals);
    expect_frame_equal(recording_pop(other), original);
    expect_hidden(recording_pop(blurred), original, one_face);
  }
}

static const TestCase cases[] = {
    {"pixelate_sizes", pixelate_sizes, 2},
    {"pixelate_in_a_roi_or_mask", pixelate_in_a_roi_or_mask},
    {"windows_as_in_opencv", windows_as_in_opencv, 4},
    {"median_and_bilateral", median_and_bilateral},
    {"every_format", every_format, 3},
    {"every_depth", every_depth, N_DEPTHS},
    {"hides_features_at_every_size", hides_features_at_every_size},
    {"any_number", any_number, 2},
    {"same_bytes_in_any_order_and_on_the_cpu", same_bytes_in_any_order_and_on_the_cpu,
     G_N_ELEMENTS(ways)},
    {"new_boxes_need_no_new_kernels", new_boxes_need_no_new_kernels, G_N_ELEMENTS(ways)},
    {"fused_equals_unfused", fused_equals_unfused, 5},
    {"margins", margins},
    {"huge_numbers", huge_numbers},
    {"labels", labels},
    {"analytics", analytics},
    {"zones", zones},
    {"zone_off_the_picture", zone_off_the_picture},
    {"boxes_follow_the_picture", boxes_follow_the_picture},
    {"nothing_to_hide_costs_no_copy", nothing_to_hide_costs_no_copy},
    {"the_whole_frame_is_one_box", the_whole_frame_is_one_box},
    {"no_frame_leaves_after_an_error", no_frame_leaves_after_an_error, 2},
    {"shared_buffer", shared_buffer, 2},
};
TEST_MAIN(cases)
