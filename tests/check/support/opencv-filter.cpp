#include "opencv-filter.h"

#include <array>
#include <map>
#include <string>

#include <opencv2/imgproc.hpp>

#include "opencv-mat.hpp"

namespace {

int border_of(const Window *window) {
  constexpr std::array<int, N_BORDERS> codes = {cv::BORDER_REFLECT_101, cv::BORDER_REPLICATE,
                                                cv::BORDER_REFLECT, cv::BORDER_CONSTANT};
  return codes.at(window->border);
}

cv::Point anchor_of(const Window *window) {
  return window->anchor != nullptr ? cv::Point(window->anchor->x, window->anchor->y)
                                   : cv::Point(-1, -1);
}

// OpenCV's linear filters have no border value, so they get a frame that is padded with it.
Mat *filtered(const Mat *source, const Window *window, Depth depth, const OpencvCall &call) {
  if (window->border_values == nullptr)
    return natively_or_widened(source, depth, call);
  const int margin = std::max({window->width, window->height, 3});
  return natively_or_widened(source, depth, [&](const cv::Mat &in, cv::Mat &out, int out_depth) {
    cv::Mat padded;
    cv::copyMakeBorder(in, padded, margin, margin, margin, margin, cv::BORDER_CONSTANT,
                       window->border_values[0]);
    call(padded, out, out_depth);
    out = out(cv::Rect(margin, margin, in.cols, in.rows));
  });
}

} // namespace

Mat *opencv_box(const Mat *source, const Window *window) {
  return filtered(source, window, source->depth, [&](const cv::Mat &in, cv::Mat &out, int) {
    cv::blur(in, out, {window->width, window->height}, anchor_of(window), border_of(window));
  });
}

Mat *opencv_gaussian(const Mat *source, const Window *window, double sigma_x, double sigma_y) {
  return filtered(source, window, source->depth, [&](const cv::Mat &in, cv::Mat &out, int) {
    cv::GaussianBlur(in, out, {window->width, window->height}, sigma_x, sigma_y, border_of(window));
  });
}

Mat *opencv_sobel(const Mat *source, const OpencvDerivative *derivative, Depth depth) {
  const Window *window = &derivative->window;
  const int size = derivative->scharr != 0 ? cv::FILTER_SCHARR : window->width;
  return filtered(source, window, depth, [&](const cv::Mat &in, cv::Mat &out, int out_depth) {
    if (derivative->dx + derivative->dy > 0) {
      cv::Sobel(in, out, out_depth, derivative->dx, derivative->dy, size, derivative->scale,
                derivative->delta, border_of(window));
      return;
    }
    cv::Mat x;
    cv::Mat y;
    cv::Sobel(widened(in), x, CV_64F, 1, 0, size, 1, 0, border_of(window));
    cv::Sobel(widened(in), y, CV_64F, 0, 1, size, 1, 0, border_of(window));
    cv::magnitude(x, y, out);
    out.convertTo(out, CV_64F, derivative->scale, derivative->delta);
  });
}

Mat *opencv_laplacian(const Mat *source, const OpencvDerivative *derivative, Depth depth) {
  const Window *window = &derivative->window;
  return filtered(source, window, depth, [&](const cv::Mat &in, cv::Mat &out, int out_depth) {
    cv::Laplacian(in, out, out_depth, window->width, derivative->scale, derivative->delta,
                  border_of(window));
  });
}

Mat *opencv_filter2d(const Mat *source, const Window *window, const Mat *kernel, double delta,
                     Depth depth) {
  return filtered(source, window, depth, [&](const cv::Mat &in, cv::Mat &out, int out_depth) {
    cv::filter2D(in, out, out_depth, to_opencv(kernel), anchor_of(window), delta,
                 border_of(window));
  });
}

Mat *opencv_structuring_element(const char *shape, int width, int height) {
  static const std::map<std::string, int> shapes = {
      {"rect", cv::MORPH_RECT}, {"cross", cv::MORPH_CROSS}, {"ellipse", cv::MORPH_ELLIPSE}};
  return from_opencv(cv::getStructuringElement(shapes.at(shape), {width, height}));
}

Mat *opencv_morphology(const Mat *source, const Window *window, const char *op, const Mat *kernel,
                       int iterations) {
  static const std::map<std::string, int> ops = {
      {"erode", cv::MORPH_ERODE},       {"dilate", cv::MORPH_DILATE},
      {"open", cv::MORPH_OPEN},         {"close", cv::MORPH_CLOSE},
      {"gradient", cv::MORPH_GRADIENT}, {"tophat", cv::MORPH_TOPHAT},
      {"blackhat", cv::MORPH_BLACKHAT}};
  const cv::Scalar value = window->border_values != nullptr
                               ? cv::Scalar::all(window->border_values[0])
                               : cv::morphologyDefaultBorderValue();
  return natively_or_widened(source, source->depth, [&](const cv::Mat &in, cv::Mat &out, int) {
    cv::morphologyEx(in, out, ops.at(op), to_opencv(kernel), anchor_of(window), iterations,
                     border_of(window), value);
  });
}
