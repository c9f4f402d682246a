#include "chain.h"

#include "compare.h"

/* {a|b} is one of the choices, <1:9> a number, and a capital in brackets a rule below. */
static const struct {
  char name;
  const char *text;
} rules[] = {
    {'D', "{|||depth={u8|u8|s8|u16|s16|s32|f32|f64}}"},
    {'A', "{|||process-alpha=true}"},
    {'R', "{||||roi=<0:5>,<0:3>,<1:300>,<1:60>}"},
    {'B', "{|border={replicate|reflect|reflect-101}|border=constant border-value=<0:200>}"},
    {'N', "{|||anchor-x=<0:2> anchor-y=<0:2>}"},
    {'S', "scalar={<1:99>|<1:99>|<1:9>.5|\"<1:99>,<1:99>,<1:99>\"}"},
    {'T', "<-2:3>,<-2:3>,<0:3>"},
    {'Y', "{NV12|NV21|I420|YV12|Y42B|Y444|P010_10LE|YUY2|UYVY|YUY2|ARGB|BGRx|RGBP|RGBA64_LE}"},
    {'K', "{cudablur ksize=3|cudaflip video-direction={horiz|180|90r}|cudaarith op=not|"
          "cudalut gamma=1.<1:9>|cudamorphology ksize=<2:5>} [R]"},
    {'C', "cudacvtcolor chroma={nearest|linear}"},
    {'M', "stats={mean+stddev+min-max|sum+count-nonzero|norms+locations|abs-sum+sqr-sum}"},
};

typedef struct {
  LinkKinds kind;
  const char *pattern;
  gboolean is_inexact;
} Link;

static const Link links[] = {
    {LINKS_PER_PIXEL, "cudaarith scale={0.5|1.25|-1} delta=<0:200> [D] [A] [R]"},
    {LINKS_PER_PIXEL, "cudaarith op={add|subtract|absdiff|min|max|add-weighted} [S] [D] [A] [R]"},
    {LINKS_PER_PIXEL, "cudaarith op={multiply|divide} scalar=1.<1:9> [D] [R]"},
    {LINKS_PER_PIXEL, "cudaarith op={{and|or|xor|lt|ge|ne|magnitude} [S]|not|abs|sqrt} [A] [R]"},
    {LINKS_PER_PIXEL, "cudaarith op={log|pow scalar=0.9|{phase|to-polar|to-cartesian} [S]} [D]",
     TRUE},
    {LINKS_PER_PIXEL, "cudalut {gamma=<1:2>.<1:9> [A]|colormap={jet|viridis}} [R]"},
    {LINKS_PER_PIXEL, "cudathreshold type={binary|binary-inv|trunc|to-zero|to-zero-inv} "
                      "threshold=<20:160> [A] [R]"},
    {LINKS_PER_PIXEL, "cudainrange lower={<0:99>|<0:99>,<0:99>,<0:99>} upper=<120:250> [A]"},
    {LINKS_PER_PIXEL, "cudachannels select={<0:2>|0,<0:1>|2,<0:1>,0|0,0,0|<0:3>,<0:2>,1,<0:3>}"},
    {LINKS_PER_PIXEL, "[C] to={gray|rgb|bgr|rgba|bgra}"},
    {LINKS_PER_PIXEL, "[C] to={hsv|hsv-full|hls|xyz|ycrcb|yuv}"},
    {LINKS_PER_PIXEL, "[C] to={lab|luv}", TRUE},
    {LINKS_PER_PIXEL, "{cudaarith|cudalut|cudaflip|cudacvtcolor|cudastats post-messages=false}"},
    {LINKS_SPATIAL, "cudablur ksize={1|3|3|5|7} {||ksize-y={1|3|5}} {|sigma=1.<0:9>} [B] [N] [R]"},
    {LINKS_SPATIAL, "cudablur type=box ksize=<2:7> {||ksize-y=<1:7>} [B] [N] [R]"},
    {LINKS_SPATIAL, "cudablur {ksize={9|15|33|71} sigma=<1:3>|type=box ksize=<8:20>} [B] [N] [R]"},
    {LINKS_SPATIAL, "cudasobel {||dx=1|dy=1|dx=1 dy=1} {||ksize=5|operator=scharr} "
                    "{|scale=0.25 delta=<0:128>} [B] [D] [A] [R]"},
    {LINKS_SPATIAL, "cudalaplacian {|ksize=3|ksize=5|ksize=9 scale=0.001} delta=64 [B] [D] [R]"},
    {LINKS_SPATIAL, "cudamorphology op={erode|dilate|open|close|gradient|tophat|blackhat} "
                    "shape={rect|rect|cross|ellipse} ksize={2|3|3|5|9} {|||iterations=2} [B] [R]"},
    {LINKS_SPATIAL, "cudafilter2d kernel=\"{[T]|[T];[T];[T]|[T],[T],[T];[T],[T],[T]}\" "
                    "{|normalize=true} [B] [N] [D] [A] [R]"},
    {LINKS_SPATIAL, "cudathreshold method={otsu|adaptive-{mean|gaussian} ksize={3|11}} [A] [R]"},
    {LINKS_SPATIAL, "cudaequalize {|method=min-max|method=clahe tiles=<1:4>,<1:4>} [D] [A] [R]"},
    {LINKS_SPATIAL,
     "cudacanny threshold1=<10:90> threshold2=<90:400> {||ksize=5} {|l2-gradient=true} [A] [R]"},
    {LINKS_SPATIAL, "cudablur type=median ksize={3|5|9} [B] [R]"},
    {LINKS_SPATIAL, "cudablur type=bilateral ksize={3|5|11} sigma-color=<9:90> [B] [R]"},
    {LINKS_SPATIAL, "cudablur {type=pixelate ksize=<2:20>|{|type=pixelate|sigma=<1:3>} "
                    "zones=<-9:0>,<-9:0>,<10:60>,<10:30>} [R]"},
    {LINKS_SPATIAL, "cudaflip video-direction={horiz|vert|180} [R]"},
    {LINKS_SPATIAL, "cudaflip video-direction={90r|90l|ul-lr|ur-ll}"},
    {LINKS_SPATIAL, "cudatensor layout=interleaved width=<1:70> height=<1:70> order={rgb|bgr|gray} "
                    "fit={stretch|letterbox|crop} {|mean=0.5 std=0.01} [R]"},
    {LINKS_SPATIAL, "cudaresize width=<1:200> {|height=<1:60>} fit={stretch|letterbox|crop} "
                    "interpolation={nearest|linear|linear|area|cubic} [R]"},
    {LINKS_SPATIAL, "cudawarp {matrix=0.9,0.<0:9>,<-9:9>;-0.<0:9>,1.1,<-9:9>{|;0.00<0:9>,0.01,1}|"
                    "camera-matrix=<20:90>,0,30;0,50,9;0,0,1 distortion=-0.<0:4>,0.1,0,0.01 "
                    "model={pinhole|fisheye}} interpolation={nearest|linear|cubic} [B] [R]"},
    {LINKS_BREAKING, "[C] ! {|[K] !|[K] ! [K] !} capsfilter caps=video/x-raw,format=[Y]"},
    {LINKS_BREAKING, "[C] ! [K] ! capsfilter caps=video/x-raw,format={YUY2|UYVY|NV12}"},
    {LINKS_BREAKING, "cudaarith op={absdiff|add-weighted|max|xor} operand=previous [R]"},
    {LINKS_BREAKING, "cudastats [M] {||operand=previous} [R]"},
    {LINKS_BREAKING, "cudablobs connectivity={4|8} max-blobs=<1:9> [R]"},
    {LINKS_BREAKING, "cudamotion method={average|mog2} {|threshold=<1:9>} [R]"},
    {LINKS_BREAKING, "cudahistogram bins={4|256|300} {|range=10,200} [R]"},
    {LINKS_BREAKING, "cudablend operand=previous weight=0.<1:9> [A] [R]"},
    {LINKS_BREAKING, "{identity|queue|tee|capsfilter}"},
    {LINKS_BREAKING, "tee name=t# ! cudapair name=p# t#. ! cudaflip video-direction=180 ! "
                     "p#.operand p#. ! cudaarith op={absdiff|add-weighted|min}"},
};

static const Link paired = {
    .pattern = "{cudaarith op={add|subtract|absdiff|add-weighted|xor|lt|multiply scale=0.01} [D]|"
               "cudablend|cudachannels select={0,1|2,3,4|0,5,2,7}|cudastats [M]} [R]"};
static const Link final_statistics = {.pattern = "cudastats [M] [R]"};

int random_between(int low, int high) {
  return g_rand_int_range(test_random(), low, high + 1);
}

gboolean one_in(int n) {
  return random_between(1, n) == 1;
}

/* The bar, brace or end at which a choice stops. */
static const char *end_of_choice(const char *text) {
  for (int depth = 0; *text && (depth > 0 || (*text != '|' && *text != '}')); text++)
    depth += (*text == '{') - (*text == '}');
  return text;
}

static void expand(GString *out, const char *text, int serial);

/* Expands one of several choices, and returns the end of the last. */
static const char *expand_any(GString *out, const char *text, int serial) {
  const char *chosen = text;
  for (int n = 2; *(text = end_of_choice(text)) == '|'; n++) {
    text++;
    chosen = one_in(n) ? text : chosen;
  }
  expand(out, chosen, serial);
  return text;
}

static void expand(GString *out, const char *text, int serial) {
  for (const char *end = end_of_choice(text); text < end; text++) {
    if (*text == '{') {
      text = expand_any(out, text + 1, serial);
    } else if (*text == '<') {
      char *rest = NULL;
      const int low = (int)strtol(text + 1, &rest, 10), high = (int)strtol(rest + 1, &rest, 10);
      g_string_append_printf(out, "%d", random_between(low, high));
      text = rest;
    } else if (*text == '[') {
      FOR_EACH (rule, rules)
        if (rule->name == text[1])
          expand(out, rule->text, serial);
      text += 2;
    } else if (*text == '#') {
      g_string_append_printf(out, "%d", serial);
    } else if (*text != ' ' || !g_str_has_suffix(out->str, " ")) {
      g_string_append_c(out, *text);
    }
  }
}

static const char *random_text(const char *pattern, int serial) {
  GString *text = g_string_new(NULL);
  expand_any(text, pattern, serial);
  return g_strstrip(test_keep(g_string_free(text, FALSE), g_free));
}

const char *random_choice(const char *choices) {
  return random_text(choices, 0);
}

const char *with_settings(const char *description, const char *settings) {
  g_autoptr(GRegex) elements = g_regex_new("\\bcuda(?!pair)\\w+", 0, 0, NULL);
  return test_keep(
      g_regex_replace(elements, description, -1, 0, test_format("\\0 %s", settings), 0, NULL),
      g_free);
}

static int random_length(int large) {
  if (one_in(6))
    return random_between(1, 3);
  return one_in(4) ? random_between(large / 2, large) : random_between(4, 70);
}

Shape random_extreme_shape(void) {
  const int width = random_length(LARGE_WIDTH);
  const int height = random_length(width > 100 ? LARGE_HEIGHT : LARGE_WIDTH);
  return (Shape){width, height, random_between(0, N_LAYOUTS - 1)};
}

static const char *random_type(LinkKinds kinds) {
  if (!one_in(4))
    return video_formats[random_between(0, N_VIDEO_FORMATS - 1)];
  const Depth depth = random_between(U8, kinds & LINKS_EXACT ? S32 : F64);
  return matrix_type(depth, random_between(1, MAX_CHANNELS));
}

static gboolean is_varied(const Frame *frame) {
  const Mat *mat = frame->channels[frame_alpha_channel(frame) == 0];
  gsize changes = 0;
  for (gsize i = 1; i < mat_length(mat); i++)
    changes += !numbers_near(mat_get(mat, i), mat_get(mat, i - 1), 0);
  return changes * 16 > mat_length(mat);
}

/* Runs a link alone. Declines it if it refuses these frames, or wipes out the picture, after which
 * any comparison would pass. */
static gboolean try_link(Chain *chain, const Link *link, LinkKinds kinds, const Setup *setup,
                         const Frame *frames[CHAIN_FRAMES]) {
  const char *text = random_text(link->pattern, (int)strlen(chain->description));
  Rig *rig = rig_new(with_settings(text, "backend=cpu"), setup);
  const Frame *results[CHAIN_FRAMES];
  for (int i = 0; i < CHAIN_FRAMES; i++) {
    rig_push(rig, frames[i]);
    if (!(results[i] = rig_try_pull(rig)))
      return FALSE;
  }
  const gboolean is_exact = !link->is_inexact && !depth_is_real(results[0]->depth);
  if ((is_varied(frames[CHAIN_FRAMES - 1]) && !is_varied(results[CHAIN_FRAMES - 1])) ||
      ((kinds & LINKS_EXACT) && !is_exact))
    return FALSE;
  memcpy(frames, results, sizeof results);
  chain->description =
      test_format("%s%s%s", chain->description, *chain->description ? " ! " : "", text);
  chain->is_exact &= is_exact;
  return TRUE;
}

static const Link *random_link(LinkKinds kinds) {
  for (;;) {
    const Link *link = &links[random_between(0, G_N_ELEMENTS(links) - 1)];
    if (link->kind & kinds)
      return link;
  }
}

/* Starts the chain with a link that takes an operand, a mask, both or neither. */
static gboolean try_first_link(Chain *chain, LinkKinds kinds, const Frame *frames[CHAIN_FRAMES]) {
  const int width = frames[0]->width, height = frames[0]->height;
  Setup *setup = &chain->setup;
  setup->operand = one_in(4) ? frame_random(frame_type(frames[0]), width, height) : NULL;
  setup->mask = one_in(4) ? random_mask(width, height) : NULL;
  const Link *link = setup->operand ? &paired : random_link(kinds & ~LINKS_BREAKING);
  return try_link(chain, link, kinds, setup, frames);
}

Chain random_chain(int length, LinkKinds kinds) {
  const char *type = random_type(kinds);
  const Shape shape = random_extreme_shape();
  Chain chain = {.description = "", .setup.layout = shape.layout};
  const Frame *frames[CHAIN_FRAMES];
  for (int i = 0; i < CHAIN_FRAMES; i++)
    chain.inputs[i] = frames[i] = frame_random(type, shape.width, shape.height);
  chain.is_exact = !depth_is_real(frames[0]->depth);

  while (!try_first_link(&chain, kinds, frames))
    continue;
  const gboolean ends_in_statistics = one_in(4);
  for (int n = 1; n < length;)
    n += try_link(&chain,
                  ends_in_statistics && n == length - 1 ? &final_statistics : random_link(kinds),
                  kinds, NULL, frames);
  return chain;
}

/* As text, in which NaN equals NaN. */
static const char *pop_messages(Rig *rig) {
  const char *text = "";
  for (const GstStructure *message; (message = rig_pop_element_message(rig));)
    text = test_format("%s%s\n", text, (char *)test_keep(gst_structure_to_string(message), g_free));
  return text;
}

gboolean expect_same_messages(Rig *rig, Rig *model) {
  const char *messages = pop_messages(rig), *expected = pop_messages(model);
  const gboolean is_same = g_str_equal(messages, expected);
  test_expect(is_same, "the messages are\n%sexpected\n%s", messages, expected);
  return is_same;
}
