#include "opencv.h"

#include <algorithm>
#include <array>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "opencv-mat.hpp"

namespace {

cv::Mat padded(const cv::Mat &in, const Window *window) {
  constexpr std::array<int, N_BORDERS> codes = {cv::BORDER_REFLECT_101, cv::BORDER_REPLICATE,
                                                cv::BORDER_REFLECT, cv::BORDER_CONSTANT};
  cv::Scalar value;
  if (window->border_values != nullptr)
    std::copy_n(window->border_values, in.channels(), value.val);
  cv::Mat out;
  cv::copyMakeBorder(in, out, window->height / 2, window->height / 2, window->width / 2,
                     window->width / 2, codes.at(window->border), value);
  return out;
}

cv::Mat unpadded(const cv::Mat &mat, const Mat *source) {
  return mat(cv::Rect((mat.cols - source->width) / 2, (mat.rows - source->height) / 2,
                      source->width, source->height));
}

void bilateral_pixel(const cv::Mat &area, const std::array<double, 3> &sigmas, double *out) {
  const int rx = area.cols / 2;
  const int ry = area.rows / 2;
  const auto *centre = area.ptr<double>(ry, rx);
  cv::Scalar sums;
  double total = 0;
  for (int y = -ry; y <= ry; y++) {
    for (int x = -rx; x <= rx; x++) {
      if (x * x * ry * ry + y * y * rx * rx > rx * rx * ry * ry)
        continue;
      const auto *pixel = area.ptr<double>(ry + y, rx + x);
      double distance = 0;
      for (int c = 0; c < area.channels(); c++)
        distance += std::abs(pixel[c] - centre[c]);
      const cv::Vec3d away(x / sigmas[0], y / sigmas[1], distance / sigmas[2]);
      const double weight = std::exp(-away.dot(away) / 2);
      total += weight;
      for (int c = 0; c < area.channels(); c++)
        sums[c] += weight * pixel[c];
    }
  }
  for (int c = 0; c < area.channels(); c++)
    out[c] = sums[c] / total;
}

} // namespace

Mat *opencv_median(const Mat *source, const Window *window) {
  const cv::Mat in = to_opencv(source);
  const bool takes_depth = source->depth == U8 || (window->width <= 5 && source->depth != S8 &&
                                                   source->depth != S32 && source->depth != F64);
  cv::Mat out;
  if (takes_depth && window->width == window->height) {
    cv::medianBlur(window->border == REPLICATE ? in : padded(in, window), out, window->width);
    return from_opencv(unpadded(out, source));
  }
  const cv::Mat wide = widened(padded(in, window));
  out.create(in.size(), CV_64F);
  for (int y = 0; y < in.rows; y++) {
    for (int x = 0; x < in.cols; x++) {
      std::vector<double> samples =
          wide(cv::Rect(x, y, window->width, window->height)).clone().reshape(1, 1);
      const auto middle = samples.begin() + static_cast<int>(samples.size() / 2);
      std::nth_element(samples.begin(), middle, samples.end());
      out.at<double>(y, x) = *middle;
    }
  }
  return mat_convert(from_opencv(out), source->depth);
}

Mat *opencv_bilateral(const Mat *source, const Window *window, double sigma_x, double sigma_y,
                      double sigma_color) {
  const cv::Mat in = to_opencv(source);
  cv::Mat out;
  if ((source->depth == U8 || source->depth == F32) && source->channels % 2 == 1 &&
      window->width == window->height && sigma_x == sigma_y) {
    cv::bilateralFilter(window->border == REFLECT_101 ? in : padded(in, window), out, window->width,
                        sigma_color, sigma_x);
    return from_opencv(unpadded(out, source));
  }
  const cv::Mat wide = widened(padded(in, window));
  out.create(in.size(), wide.type());
  for (int y = 0; y < in.rows; y++)
    for (int x = 0; x < in.cols; x++)
      bilateral_pixel(wide(cv::Rect(x, y, window->width, window->height)),
                      {sigma_x, sigma_y, sigma_color}, out.ptr<double>(y, x));
  return mat_convert(from_opencv(out), source->depth);
}
