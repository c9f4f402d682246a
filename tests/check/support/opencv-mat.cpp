#include "opencv-mat.hpp"

#include <opencv2/core/utility.hpp>

cv::Mat to_opencv(const Mat *mat) {
  // Every call passes here first. Intel's library rounds differently from OpenCV's own code.
  cv::ipp::setUseIPP(false);
  cv::setNumThreads(1);
  return {mat->height, mat->width, CV_MAKETYPE(mat->depth, mat->channels), mat->data};
}

Mat *from_opencv(const cv::Mat &mat) {
  Mat *copy = mat_new(static_cast<Depth>(mat.depth()), mat.channels(), mat.cols, mat.rows);
  mat.copyTo(to_opencv(copy));
  return copy;
}

cv::Mat widened(const cv::Mat &mat) {
  cv::Mat wide;
  mat.convertTo(wide, CV_64F);
  return wide;
}

Mat *natively_or_widened(const Mat *source, Depth depth, const OpencvCall &call) {
  const Depth from = source->depth;
  const bool is_native =
      from != S8 && from != S32 &&
      (depth == from || (from == U8 && depth == S16) || (from < F32 && depth == F32));
  cv::Mat result;
  if (is_native)
    call(to_opencv(source), result, depth);
  else
    call(widened(to_opencv(source)), result, CV_64F);
  return result.depth() == depth ? from_opencv(result) : mat_convert(from_opencv(result), depth);
}
