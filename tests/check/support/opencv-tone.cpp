#include "opencv-tone.h"

#include <opencv2/imgproc.hpp>

#include "opencv-mat.hpp"

namespace {

// The pixels inside a mask, as one column.
cv::Mat gather(const Mat *source, const Mat *mask) {
  const cv::Mat all = to_opencv(source).reshape(0, source->width * source->height);
  cv::Mat inside;
  for (int i = 0; i < all.rows; i++)
    if (!mask || mat_get(mask, i) != 0)
      inside.push_back(all.row(i));
  return inside;
}

Mat *change_inside(const Mat *source, const Mat *mask, Depth depth,
                   const std::function<void(cv::Mat &)> &change) {
  cv::Mat inside = gather(source, mask);
  Mat *result = mat_convert(source, depth);
  if (inside.empty())
    return result;
  change(inside);
  const cv::Mat all = to_opencv(result).reshape(0, source->width * source->height);
  for (int i = 0, next = 0; i < all.rows; i++)
    if (!mask || mat_get(mask, i) != 0)
      inside.row(next++).copyTo(all.row(i));
  return result;
}

// equalizeHist takes only bytes. This is its formula, by ranks.
void equalize_words(cv::Mat &samples) {
  std::vector<ushort> sorted = samples;
  std::sort(sorted.begin(), sorted.end());
  const auto rank = [&](ushort value) {
    return std::upper_bound(sorted.begin(), sorted.end(), value) - sorted.begin();
  };
  const auto darkest = rank(sorted.front()), brighter = rank(sorted.back()) - darkest;
  for (int i = 0; brighter > 0 && i < samples.rows; i++) {
    auto &sample = samples.at<ushort>(i);
    sample = cv::saturate_cast<ushort>(static_cast<float>(rank(sample) - darkest) *
                                       (65535.F / static_cast<float>(brighter)));
  }
}

} // namespace

Mat *opencv_in_range(const Mat *source, double lower, double upper) {
  cv::Mat result;
  cv::inRange(to_opencv(source), cv::Scalar(lower), cv::Scalar(upper), result);
  return from_opencv(result);
}

Mat *opencv_blend(const Mat *first, const Mat *second, const Mat *first_weights,
                  const Mat *second_weights) {
  const cv::Mat a = to_opencv(first), b = to_opencv(second);
  const cv::Mat u = to_opencv(first_weights), v = to_opencv(second_weights);
  cv::Mat result;
  if (first->depth == U8 || first->depth == F32)
    cv::blendLinear(a, b, u, v, result);
  else
    cv::divide(widened(a).mul(widened(u)) + widened(b).mul(widened(v)), widened(u) + widened(v),
               result);
  return mat_convert(from_opencv(result), first->depth);
}

Mat *opencv_histogram(const Mat *source, const Mat *mask, int bins, double low, double high) {
  const bool is_native = source->depth == U8 || source->depth == U16;
  const std::vector<cv::Mat> images = {to_opencv(is_native ? source : mat_convert(source, F32))};
  cv::Mat counts;
  cv::calcHist(images, {0}, mask ? to_opencv(mask) : cv::Mat(), counts, {bins},
               {static_cast<float>(low), static_cast<float>(high)});
  return from_opencv(counts.reshape(1, 1));
}

double opencv_otsu_level(const Mat *source, const Mat *mask) {
  const cv::Mat inside = gather(source, mask);
  cv::Mat unused;
  return inside.empty() ? 0 : cv::threshold(inside, unused, 0, 1, cv::THRESH_OTSU);
}

Mat *opencv_adaptive_threshold(const Mat *source, const char *method, const char *type, int ksize,
                               double offset, double max_value) {
  cv::Mat result;
  cv::adaptiveThreshold(to_opencv(source), result, max_value,
                        g_str_equal(method, "adaptive-mean") ? cv::ADAPTIVE_THRESH_MEAN_C
                                                             : cv::ADAPTIVE_THRESH_GAUSSIAN_C,
                        g_str_equal(type, "binary") ? cv::THRESH_BINARY : cv::THRESH_BINARY_INV,
                        ksize, offset);
  return from_opencv(result);
}

Mat *opencv_equalize(const Mat *source, const Mat *mask) {
  return change_inside(source, mask, source->depth, [](cv::Mat &samples) {
    if (samples.depth() == CV_8U)
      cv::equalizeHist(samples, samples);
    else
      equalize_words(samples);
  });
}

Mat *opencv_normalize(const Mat *source, const Mat *mask, Depth depth) {
  return change_inside(source, mask, depth, [&](cv::Mat &samples) {
    cv::normalize(samples.clone(), samples, 0, depths[depth].full_scale, cv::NORM_MINMAX, depth);
  });
}

Mat *opencv_clahe(const Mat *source, double clip_limit, int tiles_x, int tiles_y) {
  cv::Mat result;
  cv::createCLAHE(clip_limit, {tiles_x, tiles_y})->apply(to_opencv(source), result);
  return from_opencv(result);
}
