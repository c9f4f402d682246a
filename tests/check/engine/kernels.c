/* Every walk and step compiles for every generation of GPU. This needs NVRTC, but no GPU.
 * CUDAVISION_TEST_NVRTC names the version that must do it, as 12.0, or is "none" to only write the
 * kernels' source. */
#include "support/support.h"

#ifdef GCV_HAVE_CUDA
#include <cuda.h>
#include <elf.h>

#include "common/cuda/codegen/kernel.h"
#include "common/cuda/nvrtc/compiler.h"
#include "gst/base/filter.h"

#define MULTIPROCESSORS 132
#define EVERY_FRAME 0xffff

/* The code differs at 80 and 90. One that NVRTC does not know, as the last, gets PTX. */
static const int architectures[] = {75, 80, 86, 90, 100, 120, 990};

static const struct {
  const char *description, *type, *walk; /* part of the name of its first kernel's file */
  const char *downstream;
} families[] = {
    {"cudacvtcolor to=hsv", "NV12", "map"},
    {"cudacvtcolor to=lab", "RGB", "map"},
    {"cudaflip video-direction=vert roi=1,1,9,9", "YUY2", "map"},
    {"cudaarith op=to-cartesian depth=f64", "f32c2", "map"},
    {"cudalut gamma=2", "RGBA", "map"},
    {"cudacvtcolor", "P010_10LE,colorimetry=bt2100-hlg", "map", "video/x-raw,format=I420"},
    {"cudastats stats=norms+locations+stddev", "I420", "measure"},
    {"cudastats stats=sqr-sum roi=1,1,9,9", "s32c2", "measure"},
    {"cudastats", "f32c1", "measure"},
    {"cudablur ksize=5", "RGBA", "slide"},
    {"cudablur ksize=3", "GRAY16_LE", "slide"},
    {"cudasobel", "RGB", "slide"},
    {"cudamorphology shape=ellipse ksize=5", "GRAY8", "slide"},
    {"cudafilter2d kernel=1,2,3;4,5,6", "f64c1", "slide"},
    {"cudamorphology op=tophat", "RGBA", "slide"},
    {"cudablur ksize=31", "RGBA", "matrix"},
    {"cudablur type=box ksize=99", "GRAY8", "matrix"},
    {"cudafilter2d kernel=.1,2,3,4,5;1,2,3,4,5;1,2,3,4,5;1,2,3,4,5", "RGB", "weights"},
    {"cudablur ksize=15", "f32c3", "area"},
    {"cudamorphology ksize=15", "RGBA", "doubling"},
    {"cudablur type=box ksize=15", "s16c1", "doubling"},
    {"cudacvtcolor to=rgba", "u8c1,space=rggb", "demosaic"},
    {"cudacvtcolor to=gray", "f32c1,space=gbrg", "demosaic"},
    {"cudatensor width=15 height=15 fit=letterbox depth=f16", "NV12", "resize"},
    {"cudainrange lower=9,9,9", "NV12", "map"},
    {"cudahistogram", "RGB", "histogram"},
    {"cudahistogram bins=999 range=1,9", "GRAY16_LE", "histogram"},
    {"cudathreshold method=otsu", "GRAY16_LE", "otsu"},
    {"cudaequalize", "GRAY8", "equalize"},
    {"cudaequalize method=clahe", "GRAY8", "clahe"},
    {"cudaequalize method=min-max depth=u8", "f32c3", "min-max"},
    {"cudacanny", "GRAY8", "canny"},
    {"cudacanny ksize=7 l2-gradient=true roi=1,1,9,9", "RGBA", "canny"},
    {"cudacanny", "P010_10LE", "canny"},
    {"cudaarith op=not", "v210", "map"},
    {"cudablobs", "GRAY8", "blobs"},
    {"cudablobs roi=1,1,9,9", "f32c3", "blobs"},
    {"cudablobs measure=true", "NV12", "map"},
    {"cudaflow", "NV12", "map"},
    {"cudaflow window=gaussian poly-n=7 winsize=31", "f32c1", "map"},
    {"cudamatch", "NV12", "match"},
    {"cudamatch output=map method=sqdiff", "RGB", "match"},
    {"cudamatch output=part", "u8c4", "match"},
    {"cudaexpr expr=clamp(atan2(r,X)%sin(g),p0,T)?mix(-b,cos(Y),round(y)):floor(u)<<(v>1||a)",
     "NV12", "map"},
    {"cudamotion", "NV12", "motion"},
    {"cudamotion method=mog2 output=mask roi=1,1,9,9", "RGB", "motion"},
    {"cudablur type=median ksize=3", "RGBA", "median-network"},
    {"cudablur type=median ksize=5", "f64c1", "median-network"},
    {"cudablur type=median ksize=31", "s16c1", "median-bits"},
    {"cudablur type=bilateral", "RGB", "bilateral"},
    {"cudablur type=bilateral ksize=31", "f64c4", "bilateral"},
    {"cudablur zones=1,1,9,9", "NV12", "boxes"},
    {"cudablur zones=1,1,9,9 sigma=9", "RGBA64_LE", "boxes"},
    {"cudablur type=pixelate", "f32c3", "boxes"},
    {"cudadeinterlace", "NV12,interlace-mode=interleaved", "deinterlace"},
    {"cudadeinterlace mode=interlaced", "s32c1", "deinterlace"},
    {"cudaflip video-direction=90r", "NV12", "transpose"},
    {"cudaresize width=99 height=99 fit=letterbox", "NV12", "resize"},
    {"cudaresize width=9 interpolation=cubic", "RGB", "resize"},
    {"cudaresize width=3 interpolation=area", "u16c3", "resize-tiles"},
    {"cudaresize width=9 interpolation=lanczos", "RGB", "resize-tiles"},
    {"cudatensor width=7 interpolation=area", "NV12", "resize-tiles"},
    {"cudatensor width=8 height=8 regions=meta fit=letterbox", "NV12", "crops"},
    {"cudatensor width=8 height=8 regions=meta depth=f16", "f32c3,space=rgb", "crops"},
    {"cudadraw", "NV12", "paint"},
    {"cudadraw", "RGBA64_LE", "paint"},
    {"cudablend mode=overlay operand=previous", "RGBA", "overlay"},
    {"cudawarp angle=9", "GRAY8", "warp"},
    {"cudawarp matrix=1,0.1,0;0,1,0;0.01,0,1", "RGBA", "warp"},
    {"cudawarp camera-matrix=9,0,4;0,9,4;0,0,1 model=fisheye interpolation=cubic border=reflect",
     "f32c1", "warp"},
};

/* Returns FALSE if nothing is to be compiled. */
static gboolean load_compiler(void) {
  const char *wanted = g_getenv("CUDAVISION_TEST_NVRTC");
  if (g_strcmp0(wanted, "none") == 0)
    return FALSE;
  /* Else the NVRTC that goes with the headers, where several are installed. */
  const int major = wanted ? (int)g_ascii_strtoll(wanted, NULL, 10) : CUDA_VERSION / 1000;
  g_autoptr(GError) error = NULL;
  if (!gcv_compiler_load(1000 * major + 990, &error)) {
    ck_assert_msg(!wanted, "%s", error->message);
    test_skip(error->message);
  }
  const char *name = wanted ? test_format("NVRTC %s", wanted) : test_format("NVRTC %d", major);
  ck_assert_msg(g_str_has_prefix(gcv_compiler_name(), name), "This is %s", gcv_compiler_name());
  return TRUE;
}

static void expect_compiles(const char *source, int architecture) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) code = gcv_compiler_compile(source, architecture, &error);
  if (!code)
    test_abort("%s", error->message);
  const int target = gcv_compiler_target(architecture, NULL);
  gsize size = 0;
  const char *bytes = g_bytes_get_data(code, &size);
  if (target == architecture)
    test_expect(size > SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0, "No binary");
  else
    test_expect(size && !bytes[size - 1] && strstr(bytes, test_format(".target sm_%d", target)),
                "No PTX");
}

static void trial(int variant) {
  if (!load_compiler())
    test_skip("CUDAVISION_TEST_NVRTC is none.");
  FOR_EACH (architecture, architectures)
    expect_compiles(GCV_TRIAL_KERNEL, *architecture);
}

static GPtrArray *write_kernels(const char *description, const Frame *frame, const char *downstream,
                                guint unaligned_frames) {
  /* The schedule is the same on both back ends. */
  Rig *rig = rig_new(
      test_format("%s backend=cpu name=it", description),
      &(Setup){.downstream = downstream,
               .operand = strstr(description, "cudamatch") ? frame_new_like(frame, 9, 9) : NULL});
  rig_push(rig, frame);
  const GcvSchedule *schedule = ((GcvFilter *)rig_element(rig, "it"))->runner->schedules[0];
  GPtrArray *kernels = g_ptr_array_new_with_free_func((GDestroyNotify)gcv_kernel_free);
  gcv_kernels_add(kernels, schedule, unaligned_frames, MULTIPROCESSORS);
  return kernels;
}

/* NVRTC 12 takes the oldest code, and a later one the newest. A long run takes both, and a turn at
 * the others. */
static gboolean takes_architecture(int family, int a) {
  if (g_getenv("CUDAVISION_TEST_LONG"))
    return a == 0 || architectures[a] == 90 || a == family % (int)G_N_ELEMENTS(architectures);
  return architectures[a] == (g_str_has_prefix(gcv_compiler_name(), "NVRTC 12") ? 75 : 90);
}

static void every_family(int index) {
  const gboolean compiles = load_compiler();
  g_autoptr(GPtrArray) kernels =
      write_kernels(families[index].description, frame_random(families[index].type, 35, 21),
                    families[index].downstream, index % 2 * EVERY_FRAME);
  for (guint i = 0; i < kernels->len; i++) {
    const GcvKernel *kernel = kernels->pdata[i];
    test_expect(i > 0 || strstr(kernel->file, families[index].walk), "It uses %s", kernel->file);
    for (int a = 0; compiles && a < (int)G_N_ELEMENTS(architectures); a++)
      if (takes_architecture(index, a))
        expect_compiles(kernel->source->str, architectures[a]);
  }
}

static const char *source_of(const char *description, const char *type) {
  g_autoptr(GPtrArray) kernels = write_kernels(description, frame_random(type, 80, 40), NULL, 0);
  return test_format("%s", ((const GcvKernel *)kernels->pdata[0])->source->str);
}

static void zooming_needs_no_new_kernel(int variant) {
  const char *const scalers[] = {"linear", "cubic", "lanczos", "antialias", "nearest", "area"};
  const char *const sizes[] = {"width=79 height=79", "width=64 height=32", "width=9 height=2",
                               "width=40 height=20", "width=3 height=1",   "width=300 height=150"};
  FOR_EACH (scaler, scalers) {
    const char *first = NULL;
    /* Area halves and enlarges with the kernel of linear. */
    const gboolean is_area = g_str_equal(*scaler, "area");
    FOR_EACH (size, sizes) {
      if (is_area && (size == &sizes[3] || size == &sizes[5]))
        continue;
      const char *source =
          source_of(test_format("cudaresize fit=letterbox interpolation=%s %s", *scaler, *size),
                    variant ? "GRAY16_LE" : "RGB");
      first = first ? first : source;
      test_expect(g_str_equal(source, first), "The kernel differs");
    }
  }
}

static void ordinary_cards_need_no_doubles(int variant) {
  static const char *const jobs[][2] = {{"cudaarith op=divide scalar=255 depth=f32", "RGB"},
                                        {"cudaarith op=multiply scalar=1.5", "GRAY16_LE"},
                                        {"cudaexpr expr=sqrt(r)/g+exp(b)*log(X)+pow(r,p0)", "RGB"},
                                        {"cudaexpr expr=atan2(r,b)+hypot(r,g)%3", "RGB"},
                                        {"cudasobel dx=1", "s32c1"}};
  if (!load_compiler())
    test_skip("CUDAVISION_TEST_NVRTC is none.");
  FOR_EACH (job, jobs) {
    g_autoptr(GPtrArray) kernels =
        write_kernels((*job)[0], frame_random((*job)[1], 35, 21), NULL, 0);
    /* There is no such card, so this is the PTX of sm_75. */
    g_autoptr(GBytes) ptx =
        gcv_compiler_compile(((GcvKernel *)kernels->pdata[0])->source->str, 76, NULL);
    test_expect(ptx && !g_regex_match_simple("\\s(add|sub|mul|fma|div|min|max|setp|cvt)\\S*\\.f64",
                                             g_bytes_get_data(ptx, NULL), 0, 0),
                "It has doubles");
  }
}

static void sizes_share_kernels(int variant) {
  static const struct {
    const char *setting;
    int first, last, step, most_kernels;
  } ramps[] = {{"cudablur ksize", 9, 255, 6, 5},
               {"cudablur type=median ksize", 9, 31, 2, 2},
               {"cudaequalize method=clahe tiles", 1, 16, 5, 2},
               {"cudamorphology iterations", 4, 64, 6, 4}};
  FOR_EACH (ramp, ramps) {
    g_autoptr(GHashTable) sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int size = ramp->first; size <= ramp->last; size += ramp->step) {
      TEST_SCOPE;
      g_autoptr(GPtrArray) kernels = write_kernels(test_format("%s=%d", ramp->setting, size),
                                                   frame_random("GRAY8", 35, 21), NULL, 0);
      for (guint i = 0; i < kernels->len; i++)
        g_hash_table_add(sources, g_strdup(((GcvKernel *)kernels->pdata[i])->source->str));
    }
    test_expect((int)g_hash_table_size(sources) <= ramp->most_kernels, "%u kernels",
                g_hash_table_size(sources));
  }
}

static const TestCase cases[] = {{"trial", trial},
                                 {"zooming_needs_no_new_kernel", zooming_needs_no_new_kernel, 2},
                                 {"ordinary_cards_need_no_doubles", ordinary_cards_need_no_doubles},
                                 {"sizes_share_kernels", sizes_share_kernels},
                                 {"every_family", every_family, G_N_ELEMENTS(families)}};
#else
static void every_family(int index) {
  test_skip("This build has no CUDA back end.");
}

static const TestCase cases[] = {{"every_family", every_family}};
#endif

TEST_MAIN(cases)
