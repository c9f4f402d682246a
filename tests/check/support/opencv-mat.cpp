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
