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
    {"cudaflip video-direction=180 roi=1,1,9,9", "YUY2", "map"},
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

static void every_family(int index) {
  const gboolean compiles = load_compiler();

  /* The schedule is the same on both back ends. */
  Rig *rig = rig_new(test_format("%s backend=cpu name=it", families[index].description),
                     &(Setup){.downstream = families[index].downstream});
  rig_process(rig, frame_random(families[index].type, 35, 21));
  const GcvSchedule *schedule = ((GcvFilter *)rig_element(rig, "it"))->runner->schedules[0];

  g_autoptr(GPtrArray) kernels = g_ptr_array_new_with_free_func((GDestroyNotify)gcv_kernel_free);
  gcv_kernels_add(kernels, schedule, index % 2 * EVERY_FRAME, MULTIPROCESSORS);
  for (guint i = 0; i < kernels->len; i++) {
    const GcvKernel *kernel = kernels->pdata[i];
    test_expect(i > 0 || strstr(kernel->file, families[index].walk), "It uses %s", kernel->file);
    /* Each takes the oldest code and the newest, and a turn at the others. */
    const int n_architectures = compiles ? G_N_ELEMENTS(architectures) : 0;
    for (int a = 0; a < n_architectures; a++)
      if (a == 0 || architectures[a] == 90 || a == index % n_architectures)
        expect_compiles(kernel->source->str, architectures[a]);
  }
}

static const TestCase cases[] = {{"trial", trial},
                                 {"every_family", every_family, G_N_ELEMENTS(families)}};
#else
static void every_family(int index) {
  test_skip("This build has no CUDA back end.");
}

static const TestCase cases[] = {{"every_family", every_family}};
#endif

TEST_MAIN(cases)
