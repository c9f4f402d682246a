#include "opencv.h"

#include <opencv2/imgproc.hpp>

#include "opencv-mat.hpp"

Mat *opencv_cvt_color(const Mat *source, int code) {
  cv::Mat result;
  cv::cvtColor(to_opencv(source), result, code);
  return from_opencv(result);
}
