#include "opencv.h"

#include <opencv2/imgproc.hpp>

#include "opencv-mat.hpp"

namespace {

struct Named {
  const char *name;
  int value;
};

// clang-format off
#define CODE(name) {#name, cv::COLOR_##name}
#define BOTH_WAYS(a, b, suffix) CODE(a##2##b##suffix), CODE(b##2##a##suffix)
#define SPACE(space, suffix) BOTH_WAYS(RGB, space, suffix), BOTH_WAYS(BGR, space, suffix)
#define WITH_ALPHA(space) SPACE(space, ), BOTH_WAYS(RGBA, space, ), BOTH_WAYS(BGRA, space, )
#define MAP(name) {#name, cv::COLORMAP_##name}

const Named conversions[] = {
    WITH_ALPHA(GRAY), WITH_ALPHA(BGR565), WITH_ALPHA(BGR555),
    BOTH_WAYS(GRAY, BGR565, ), BOTH_WAYS(GRAY, BGR555, ), BOTH_WAYS(RGB, BGR, ),
    BOTH_WAYS(RGB, RGBA, ), BOTH_WAYS(BGR, BGRA, ), BOTH_WAYS(RGBA, BGRA, ),
    SPACE(HSV, ), SPACE(HSV, _FULL), SPACE(HLS, ), SPACE(HLS, _FULL),
    SPACE(XYZ, ), SPACE(YCrCb, ), SPACE(YUV, ), SPACE(Lab, ), SPACE(Luv, ),
    BOTH_WAYS(RGB, YUV, _I420), CODE(YUV2RGB_YUY2),
#if CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR >= 410
    CODE(RGB2YUV_YUY2),
#endif
};

const Named colormaps[] = {
    MAP(AUTUMN), MAP(BONE), MAP(COOL), MAP(HOT), MAP(INFERNO), MAP(JET), MAP(MAGMA), MAP(OCEAN),
    MAP(PLASMA), MAP(RAINBOW), MAP(SPRING), MAP(SUMMER), MAP(TURBO), MAP(VIRIDIS), MAP(WINTER),
    {nullptr, 0},
};
// clang-format on

int code_of(const char *name) {
  for (const Named &conversion : conversions)
    if (g_ascii_strcasecmp(conversion.name, name) == 0)
      return conversion.value;
  return -1;
}

} // namespace

gboolean opencv_has_conversion(const char *name) {
  return code_of(name) >= 0;
}

Mat *opencv_convert(const Mat *source, const char *name) {
  if (!opencv_has_conversion(name))
    g_error("OpenCV has no conversion %s", name);
  return opencv_cvt_color(source, code_of(name));
}

const char *opencv_colormap_name(int index) {
  return colormaps[index].name;
}

Mat *opencv_apply_colormap(const Mat *source, int index) {
  cv::Mat result;
  cv::applyColorMap(to_opencv(source), result, colormaps[index].value);
  return from_opencv(result);
}
