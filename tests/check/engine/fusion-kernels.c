/* What the debug log says of kernels, compilations and transfers. */
#include "support/chain.h"
#include "support/support.h"

static void keep_line(GstDebugCategory *category, GstDebugLevel level, const char *file,
                      const char *function, int line, GObject *object, GstDebugMessage *message,
                      gpointer lines) {
  if (g_str_equal(gst_debug_category_get_name(category), "cudavision"))
    g_async_queue_push(lines, g_strdup(gst_debug_message_get(message)));
}

static void stop_log(gpointer lines) {
  gst_debug_unset_threshold_for_name("cudavision");
  gst_debug_remove_log_function_by_data(lines);
  g_async_queue_unref(lines);
}

static GAsyncQueue *start_log(void) {
  GAsyncQueue *lines = g_async_queue_new_full(g_free);
  if (!g_getenv("GST_DEBUG"))
    gst_debug_remove_log_function(gst_debug_log_default);
  gst_debug_add_log_function(keep_line, lines, NULL);
  gst_debug_set_active(TRUE);
  gst_debug_set_threshold_for_name("cudavision", GST_LEVEL_TRACE);
  return test_keep(lines, stop_log);
}

/* Empties the log. Expects the pattern's group in the lines that match it, joined by commas. */
static void expect_log(GAsyncQueue *lines, const char *pattern, const char *expected) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
  const char *found = "";
  for (const char *line; (line = test_keep(g_async_queue_try_pop(lines), g_free));) {
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(regex, line, 0, &match))
      found = test_format("%s%s%s", found, *found ? ", " : "",
                          (char *)test_keep(g_match_info_fetch(match, 1), g_free));
  }
  test_expect(g_regex_match_simple(test_format("^%s$", expected), found, 0, 0),
              "the log has \"%s\", expected \"%s\"", found, expected);
}

#define COVERS "^kernel \\d+ of \\d+, .* covers (.*)"
#define COMPILES "^(compiling) kernel"
#define TRANSFERS "^(upload|download)ing"

/* Kernels are separated by commas, and each lists the elements that it covers. */
static void expect_kernels(GAsyncQueue *lines, const char *kernels) {
  expect_log(lines, COVERS, test_format("\\Q%s\\E", kernels));
}

/* The schedule is the same on both back ends, so these compile nothing. */
static Rig *rig_on_cpu(const char *description) {
  return rig_new(with_settings(description, "backend=cpu"), NULL);
}

static void elements_share_kernels(int variant) {
  static const struct {
    const char *type, *description, *kernels;
  } chains[] = {
      {"RGBA",
       "cudaarith op=multiply scalar=1.5 name=a ! cudalut gamma=2 name=b ! cudaarith op=not name=c "
       "! cudacvtcolor to=hsv name=d ! cudathreshold name=e ! cudaarith depth=f32 name=f",
       "a + b + c + d + e + f"},
      {"RGB", "cudacvtcolor to=gray name=a ! cudablur name=b ! cudathreshold name=c", "a + b + c"},
      {"RGB", "cudaarith op=not name=a ! cudablur ksize=31 name=b ! cudaarith op=not name=c",
       "a + b + c"},
      {"RGB",
       "cudaarith op=not name=a ! cudaflip video-direction=90r name=b ! cudaarith op=not name=c",
       "a + b + c"},
      {"NV12",
       "cudacvtcolor to=rgb name=a ! cudaflip video-direction=vert name=b ! cudaarith op=not "
       "name=c",
       "a + b + c"},
      {"RGB", "cudacvtcolor to=gray name=a ! cudathreshold name=b ! cudastats name=c", "a + b + c"},
      {"NV12",
       "cudaarith op=not name=a ! cudaexpr expr=(r-g)/(r+g+1)+X depth=f32 name=b ! cudathreshold "
       "name=c",
       "a + b + c"},
      {"NV12", "cudatensor width=16 height=16 fit=letterbox name=a", "a"},
      {"u16c1,space=rggb",
       "cudaarith op=subtract scalar=64 depth=f32 name=a ! cudacvtcolor to=rgb name=b ! "
       "cudaarith depth=u16 name=c",
       "a + b + c"},
      /* A reduction takes a walk of its own, so it shares none with a window. */
      {"GRAY8", "cudasobel name=a ! cudaarith op=not name=b ! cudastats name=c", "a + b, c"},
      {"RGB",
       "cudacvtcolor to=gray name=a ! cudablur name=b ! cudaarith op=not name=c ! cudasobel name=d "
       "! cudaarith op=not name=e",
       "a + b + c + d + e"},
      {"GRAY8", "cudablur ksize=31 name=a ! cudathreshold name=b ! cudasobel name=c", "a + b, c"},
      /* Nobody reads the blurred chroma. */
      {"NV12", "cudablur name=a", "a, a"},
      {"NV12", "cudablur name=a ! cudasobel name=b", "a + b"},
      {"RGB",
       "cudaarith op=not name=a ! cudaarith op=not name=b fuse=false ! cudaarith op=not name=c ! "
       "cudaarith op=not name=d",
       "a, b, c + d"},
      {"RGB",
       "cudaarith op=not name=a ! cudaarith op=not name=b ! identity ! cudaarith op=not name=c",
       "a + b, c"},
      {"RGB",
       "cudaarith op=not name=a ! tee ! cudaarith op=not name=b ! queue ! cudaarith op=not name=c",
       "a, b, c"},
  };
  GAsyncQueue *lines = start_log();
  FOR_EACH (chain, chains) {
    TEST_SCOPE;
    Rig *rig = rig_on_cpu(chain->description);
    for (int i = 0; i < 2; i++) {
      rig_process(rig, frame_random(chain->type, 66, 20));
      expect_kernels(lines, i == 0 ? chain->kernels : "");
    }
  }
}

static void probe_splits_a_kernel(int on_sink) {
  GAsyncQueue *lines = start_log();
  const Frame *frame = frame_random("RGB", 66, 20);
  Rig *rig =
      rig_on_cpu("cudaarith op=not name=a ! cudaarith op=not name=b ! cudaarith op=not name=c");
  g_autoptr(GstPad) pad =
      gst_element_get_static_pad(rig_element(rig, "b"), on_sink ? "sink" : "src");
  rig_process(rig, frame);
  expect_kernels(lines, "a + b + c");
  const gulong probe = gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, NULL, NULL, NULL);
  rig_process(rig, frame);
  expect_kernels(lines, on_sink ? "a, b + c" : "a + b, c");
  gst_pad_remove_probe(pad, probe);
  /* Else the first schedule would serve again, and nothing be logged. */
  g_object_set(rig_element(rig, "c"), "process-alpha", TRUE, NULL);
  rig_process(rig, frame);
  expect_kernels(lines, "a + b + c");
}

static void long_run_overflows_into_few_kernels(int variant) {
  GAsyncQueue *lines = start_log();
  const char *description = "cudaarith op=not name=e0";
  for (int i = 1; i < 40; i++)
    description = test_format("%s ! cudaarith op=not name=e%d", description, i);
  const Frame *frame = frame_random("GRAY8", 66, 20);
  expect_frame_equal(rig_process(rig_on_cpu(description), frame), frame);
  expect_log(lines, COVERS, "e0 [^,]*, [^,]* e39");
}

/* A neutral element does not wait for its kernel. */
static void expect_compilation(GAsyncQueue *lines) {
  const char *line = "";
  while (line && !g_regex_match_simple(COMPILES, line, 0, 0))
    line = test_keep(g_async_queue_timeout_pop(lines, G_TIME_SPAN_MINUTE), g_free);
  test_expect(line, "nothing is compiled");
  expect_log(lines, COMPILES, ".*");
}

static void schedules_are_built_once(int variant) {
  GAsyncQueue *lines = start_log();
  Rig *rig = rig_on_cpu(test_format("%s name=a ! cudastats interval=100000000 name=b",
                                    variant ? "cudaexpr expr=r+N+T" : "cudacvtcolor to=gray"));
  const Frame *frame = frame_random("RGB", 16, 8);
  for (int n = 0; n < 90; n++)
    rig_process(rig, frame);
  expect_kernels(lines, "a + b, a");
}

static void values_never_compile(int variant) {
  static const struct {
    const char *type, *description, *changes;
  } elements[] = {
      {"RGB", "cudaarith op=add scalar=1", "scalar=0 scalar=300 scalar=-4.5 scalar=1,2,3"},
      {"RGB", "cudaarith", "scale=2 delta=-3 scale=1 delta=0"},
      {"GRAY8", "cudathreshold", "threshold=-1 threshold=300 threshold=9.5 max-value=7"},
      {"u8c3,space=hsv", "cudainrange lower=5 upper=9", "lower=170,5,5 upper=10,255,255"},
      {"GRAY8", "cudahistogram roi=1,1,9,9", "bins=7 range=3,99 roi=2,3,40,11"},
      {"GRAY8", "cudaequalize method=clahe", "clip-limit=2 clip-limit=0 tiles=3,2"},
      {"RGB", "cudaexpr expr=r*p0+p7+N+T", "p0=1 p7=-3.5 p0=0"},
      {"GRAY8", "cudacanny", "threshold1=0 threshold2=900.5"},
      {"GRAY8", "cudablobs", "connectivity=4 min-area=9 max-blobs=500"},
      {"GRAY8", "cudamotion", "threshold=3 learning-rate=0.5 min-fraction=0.1"},
      {"NV12", "cudablur zones=0,0,9,9",
       "zones=1,1,60,20 zones=3,3,2,2;9,9,30,9 regions=meta on-missing=blur-all"},
      {"RGBA", "cudablur zones=0,0,9,9 sigma=1",
       "sigma=0.1 sigma=42 zones=5,5,50,9 border=constant type=gaussian"},
      {"GRAY8", "cudablur type=pixelate", "ksize=2 ksize=255"},
      {"RGB", "cudablur type=bilateral ksize=11", "sigma=2 sigma-color=9 ksize=31"},
      {"RGBA", "cudalut", "gamma=2.2 gamma=0.5 gamma=1 table=<table>"},
      {"NV12", "cudaarith op=not roi=0,0,9,9", "roi=3,5,31,7 roi=0,0,999,999 roi=0,0,0,0"},
      {"GRAY8", "cudablur ksize=5",
       "sigma=0.1 sigma=3 border=replicate border=reflect border=constant border-value=9"},
      {"RGBA", "cudablur ksize=21", "sigma=0.1 sigma=9 border=replicate border=constant"},
      {"GRAY8", "cudafilter2d kernel=\"1,2,1;0,1,0\"",
       "kernel=0.5,0,-1;7,300,1 kernel=1,1,1;1,1,1 normalize=true delta=5"},
      {"GRAY8", "cudasobel", "scale=0.5 delta=3 border=constant"},
      {"GRAY8", "cudastats roi=1,1,9,9", "roi=2,3,40,11"},
  };
  test_take_process();
  /* A cache on disk would hide a compilation. */
  g_setenv("XDG_CACHE_HOME", "/dev/null", TRUE);
  test_skip_without_gpu();
  GAsyncQueue *lines = start_log();
  const char *table = "255";
  for (int i = 254; i >= 0; i--)
    table = test_format("%s,%d", table, i);

  FOR_EACH (element, elements) {
    TEST_SCOPE;
    const Frame *frame = frame_random(element->type, 66, 20);
    Rig *rig =
        rig_new(test_format(variant ? "%s name=it ! cudaarith op=xor scalar=5" : "%s name=it",
                            element->description),
                NULL);
    rig_process(rig, frame);
    expect_compilation(lines);
    g_auto(GStrv) words = g_strsplit_set(element->changes, "= ", -1);
    for (char **word = words; *word; word += 2) {
      gst_util_set_object_arg(G_OBJECT(rig_element(rig, "it")), word[0],
                              g_str_equal(word[1], "<table>") ? table : word[1]);
      rig_process(rig, frame);
      test_describe("%s, then %s=%s", rig->description, word[0], word[1]);
      expect_log(lines, COMPILES, "");
    }
  }
}

static void chain_transfers_once_each_way(int variant) {
  static const char *const descriptions[] = {
      "cudacvtcolor to=gray name=a ! cudablur ! cudasobel ! cudathreshold",
      "cudacvtcolor to=gray name=a fuse=false ! cudablur ! queue ! cudasobel ! cudathreshold",
      "cudacvtcolor to=gray name=a ! cudablur ! cudastats ! identity ! cudaarith op=absdiff "
      "operand=previous",
  };
  test_skip_without_gpu();
  GAsyncQueue *lines = start_log();
  FOR_EACH (description, descriptions) {
    TEST_SCOPE;
    Rig *rig = rig_new(*description, NULL);
    for (int i = 0; i < 3; i++) {
      rig_process(rig, frame_random("RGBA", 66, 20));
      expect_log(lines, TRANSFERS, "upload, download");
    }
  }
}

static const TestCase cases[] = {
    {"elements_share_kernels", elements_share_kernels},
    {"probe_splits_a_kernel", probe_splits_a_kernel, 2},
    {"long_run_overflows_into_few_kernels", long_run_overflows_into_few_kernels},
    {"schedules_are_built_once", schedules_are_built_once, 2},
    {"values_never_compile", values_never_compile, 2},
    {"chain_transfers_once_each_way", chain_transfers_once_each_way},
};
TEST_MAIN(cases)
