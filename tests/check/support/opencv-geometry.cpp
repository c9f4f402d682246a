#include "opencv-geometry.h"

// A macro of GstCheck, and a method of every C++ stream.
#undef fail

#include <array>
#include <map>
#include <string>

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "opencv-mat.hpp"
#include "window.h"

namespace {

int interpolation_of(const char *name) {
  const std::map<std::string, int> codes = {
      {"nearest", cv::INTER_NEAREST},  {"linear", cv::INTER_LINEAR},
      {"area", cv::INTER_AREA},        {"cubic", cv::INTER_CUBIC},
      {"lanczos", cv::INTER_LANCZOS4}, {"nearest-exact", cv::INTER_NEAREST_EXACT}};
  return codes.at(name);
}

int code_of(int border) {
  return std::array<int, N_BORDERS>{cv::BORDER_REFLECT_101, cv::BORDER_REPLICATE,
                                    cv::BORDER_REFLECT, cv::BORDER_CONSTANT}
      .at(border);
}

cv::Rect rect_of(Rect rect) {
  return {rect.x, rect.y, rect.width, rect.height};
}

} // namespace

void opencv_resize(const Mat *source, Rect from, Mat *result, Rect to, const char *interpolation) {
  const Mat *scaled =
      natively_or_widened(source, source->depth, [&](const cv::Mat &in, cv::Mat &out, int) {
        cv::resize(in(rect_of(from)), out, rect_of(to).size(), 0, 0,
                   interpolation_of(interpolation));
      });
  to_opencv(scaled).copyTo(to_opencv(result)(rect_of(to)));
}

Mat *opencv_matrix_map(const Mat *matrix, gboolean is_inverse, int width, int height) {
  cv::Mat square = cv::Mat::eye(3, 3, CV_64F);
  to_opencv(matrix).copyTo(square.rowRange(0, matrix->height));
  cv::Mat_<cv::Vec2d> map(height, width);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      map(y, x) = cv::Vec2d(x, y);
  cv::perspectiveTransform(map, map, is_inverse != 0 ? square : cv::Mat(square.inv()));
  return from_opencv(map);
}

Mat *opencv_lens_map(const Mat *camera, const Mat *distortion, const Mat *new_camera,
                     const Mat *rotation, gboolean is_fisheye, int width, int height) {
  std::array<cv::Mat, 2> axes;
  if (is_fisheye != 0)
    cv::fisheye::initUndistortRectifyMap(to_opencv(camera), to_opencv(distortion),
                                         to_opencv(rotation), to_opencv(new_camera),
                                         {width, height}, CV_32FC1, axes[0], axes[1]);
  else
    cv::initUndistortRectifyMap(to_opencv(camera), to_opencv(distortion), to_opencv(rotation),
                                to_opencv(new_camera), {width, height}, CV_32FC1, axes[0], axes[1]);
  cv::Mat map;
  cv::merge(axes.data(), axes.size(), map);
  return from_opencv(widened(map));
}

Mat *opencv_warp(const Mat *source, const Mat *matrix, const char *interpolation, int border,
                 double border_value) {
  return natively_or_widened(source, source->depth, [&](const cv::Mat &in, cv::Mat &out, int) {
    const int flags = interpolation_of(interpolation);
    if (matrix->height == 2)
      cv::warpAffine(in, out, to_opencv(matrix), in.size(), flags, code_of(border),
                     cv::Scalar::all(border_value));
    else
      cv::warpPerspective(in, out, to_opencv(matrix), in.size(), flags, code_of(border),
                          cv::Scalar::all(border_value));
  });
}

Mat *opencv_rotation_matrix(double x, double y, double angle, double scale) {
  return from_opencv(cv::getRotationMatrix2D(cv::Point2d(x, y), angle, scale));
}

Mat *opencv_remap(const Mat *source, const Mat *map, const char *interpolation, int border) {
  cv::Mat result;
  cv::remap(to_opencv(source), result, to_opencv(map), cv::noArray(),
            interpolation_of(interpolation), code_of(border));
  return from_opencv(result);
}

int opencv_border_index(int index, int length, int border) {
  return cv::borderInterpolate(index, length, code_of(border));
}
