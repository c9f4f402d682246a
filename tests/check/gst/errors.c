/* Bad settings and impossible links must say what to change. */
#include "support/support.h"

typedef struct {
  const char *description;
  const char *advice; /* a word of the message: for settings, the property */
  const char *type;   /* NULL for GRAY8 */
  const char *operand_type, *downstream;
} Mistake;

static const GError *error_of(const Mistake *mistake) {
  const Setup setup = {
      .downstream = mistake->downstream,
      .operand = mistake->operand_type ? frame_random(mistake->operand_type, 16, 12) : NULL};
  return expect_error_with(mistake->advice, mistake->description,
                           frame_random(mistake->type ? mistake->type : "GRAY8", 16, 12), &setup);
}

static const Mistake settings[] = {
    {"cudaarith op=add", "scalar"},
    {"cudaarith op=add scalar=one", "scalar"},
    {"cudaarith op=add scalar=1,2", "scalar", "RGB"},
    {"cudaarith op=add scalar=1,2,3", "scalar", "NV12"},
    {"cudaarith op=add scalar=1 operand=previous", "scalar"},
    {"cudaarith op=not scalar=1", "scalar"},
    {"cudaarith op=add scalar=1 scale=2", "scale"},
    {"cudaarith op=multiply scalar=1 delta=2", "delta"},
    {"cudaarith op=add scalar=1 weight=0.2", "weight"},
    {"cudaarith op=add scalar=1 degrees=true", "degrees"},
    {"cudaarith depth=f32 roi=0,0,4,4", "roi"},
    {"cudalut table=1,2,3", "table"},
    {"cudalut gamma=0", "gamma"},
    {"cudalut gamma=-1", "gamma"},
    {"cudathreshold type=trunc max-value=9", "max-value"},
    {"cudachannels select=3", "select", "RGB"},
    {"cudachannels select=-1", "select", "RGB"},
    {"cudachannels select=0.5", "select", "RGB"},
    {"cudachannels select=0,0,0,0,0", "select", "RGB"},
    {"cudachannels", "select", "RGB"},
    {"cudaflip video-direction=custom", "video-direction"},
    {"cudablur ksize=4", "ksize"},
    {"cudablur ksize=-3", "ksize"},
    {"cudablur ksize=257", "ksize"},
    {"cudablur ksize=3 ksize-y=4", "ksize-y"},
    {"cudablur sigma=-1", "sigma"},
    {"cudablur sigma=43", "sigma"},
    {"cudablur sigma=1 sigma-y=43", "sigma-y"},
    {"cudablur type=box ksize=3 sigma=2", "sigma"},
    {"cudablur type=box ksize=3 anchor-x=3", "anchor-x"},
    {"cudablur type=box ksize=3 anchor-y=-2", "anchor-y"},
    {"cudablur border-value=9", "border-value"},
    {"cudablur border=constant border-value=1,2", "border-value", "RGB"},
    {"cudablur type=median ksize=4", "ksize"},
    {"cudablur type=median ksize=33", "31"},
    {"cudablur type=median sigma=2", "sigma"},
    {"cudablur type=median anchor-x=0", "anchor-x"},
    {"cudablur type=median regions=meta", "ksize"},
    {"cudablur type=bilateral sigma=11", "sigma"},
    {"cudablur type=bilateral sigma-color=-1", "sigma-color"},
    {"cudablur sigma-color=9", "sigma-color"},
    {"cudablur type=pixelate border=reflect", "border"},
    {"cudablur labels=face", "regions=meta"},
    {"cudablur margin=4", "regions=meta"},
    {"cudablur on-missing=pass", "regions=meta"},
    {"cudablur hold=1", "regions=meta"},
    {"cudablur regions=meta margin=-1", "margin"},
    {"cudablur zones=1,2,3", "zones"},
    {"cudablur zones=0,0,-4,4", "zones"},
    {"cudablur zones=0.5,0,4,4", "zones"},
    {"cudablur roi=1,2,3", "roi"},
    {"cudablur roi=0,0,-4,4", "roi"},
    {"cudablur roi=left", "roi"},
    {"cudablur roi=480,0,160,120", "roi must hold"},
    {"cudamotion roi=-9,0,9,9", "roi must hold"},
    {"cudasobel ksize=4", "ksize"},
    {"cudasobel ksize=33", "ksize"},
    {"cudasobel dx=3", "dx"},
    {"cudasobel dy=-1", "dy"},
    {"cudasobel operator=scharr dx=1 dy=1", "dx"},
    {"cudasobel operator=scharr ksize=5", "ksize"},
    {"cudalaplacian ksize=2", "ksize"},
    {"cudalaplacian ksize=33", "ksize"},
    {"cudamorphology ksize=256", "ksize"},
    {"cudamorphology iterations=-1", "iterations"},
    {"cudamorphology iterations=65", "iterations"},
    {"cudamorphology kernel=\"1,1;1\"", "kernel"},
    {"cudamorphology kernel=0,0,0", "kernel"},
    {"cudamorphology kernel=1,1,1 shape=ellipse", "kernel"},
    {"cudafilter2d", "kernel"},
    {"cudafilter2d kernel=\"1,2;3\"", "kernel"},
    {"cudafilter2d kernel=1,x,1", "kernel"},
    {"cudafilter2d kernel=1,nan,1", "kernel"},
    {"cudafilter2d kernel=1,1,1 anchor-y=1", "anchor-y"},
    {"cudafilter2d kernel=1,0,-1 normalize=true", "normalize"},
    {"cudastats roi=1,2", "roi"},
};

static void expect_settings_error(const Mistake *mistake) {
  TEST_SCOPE;
  const GError *error = error_of(mistake);
  if (error)
    test_expect(g_error_matches(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS),
                "'%s' is not a settings error", error->message);
}

static void settings_errors_name_the_property(int variant) {
  FOR_EACH (mistake, settings)
    expect_settings_error(mistake);
}

static void long_lists_are_checked(int variant) {
  Mat *too_wide = mat_new(U8, 1, 64, 1), *too_bright = mat_new(U16, 1, 256, 1);
  mat_fill(too_wide, 1);
  mat_fill(too_bright, 256);
  expect_settings_error(
      &(Mistake){test_format("cudafilter2d kernel=%s", rows_text(too_wide)), "kernel"});
  expect_settings_error(
      &(Mistake){test_format("cudalut table=%s", rows_text(too_bright)), "table"});
  expect_settings_error(&(Mistake){
      test_format("cudalut table=%s", rows_text(mat_new(U8, 1, 256, 2))), "table", "RGB"});
}

static void bad_value_while_playing(int variant) {
  const Frame *frame = frame_random("GRAY8", 16, 12);
  Rig *rig = rig_new("cudablur name=blur", NULL);
  rig_process(rig, frame);
  g_object_set(rig_element(rig, "blur"), "ksize", 1000, NULL);
  rig_push(rig, frame);
  test_expect(!rig_try_pull(rig), "the value was ignored");
  GstMessage *error = rig_pop_error(rig);
  test_expect(error && strstr(message_error(error)->message, "ksize"), "no error about ksize");
}

static void impossible_links_give_advice(int variant) {
  const Mistake links[] = {
      {"cudablur", "cudachannels", "u8c2", .downstream = "video/x-raw"},
      {"cudablur", "cudacvtcolor", "f32c3,space=hsv", .downstream = "video/x-raw"},
      {"cudablur", "cudacvtcolor", "RGB16"},
      {"cudasobel depth=f32", "depth", .downstream = "video/x-raw"},
      {"cudablur", "depth", "f32c1", .downstream = "video/x-raw,format=GRAY8"},
      {"cudalut gamma=2", "cudacvtcolor", "f32c1"},
      {"cudablur", "videoscale", .downstream = "video/x-raw,format=GRAY8,width=99"},
  };
  FOR_EACH (link, links) {
    TEST_SCOPE;
    const GError *error = error_of(link);
    if (error)
      test_expect(g_error_matches(error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION) ||
                      g_error_matches(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT),
                  "'%s' is not a negotiation or format error", error->message);
  }
}

static void unusable_operands(int variant) {
  const Mistake operands[] = {
      {"cudaarith op=add", "operand", "RGB", "GRAY8"},
      {"cudaarith op=add", "operand", "u8c1", "f32c1"},
      {"cudaarith op=not", "operand", "GRAY8", "GRAY8"},
      {"cudablur", "operand", "GRAY8", "GRAY8"},
      {"cudachannels select=0,1", "operand", "u8c1", "f32c1"},
      {"cudastats", "operand", "RGB", "GRAY8"},
  };
  FOR_EACH (operand, operands)
    error_of(operand);
}

static const TestCase cases[] = {
    {"settings_errors_name_the_property", settings_errors_name_the_property},
    {"long_lists_are_checked", long_lists_are_checked},
    {"bad_value_while_playing", bad_value_while_playing},
    {"impossible_links_give_advice", impossible_links_give_advice},
    {"unusable_operands", unusable_operands},
};
TEST_MAIN(cases)
