#include "opencv.h"

#include <map>
#include <string>

#include <opencv2/imgproc.hpp>

#include "opencv-mat.hpp"

// OpenCV names a pattern for the second and third pixels of its second row.
Mat *opencv_demosaic(const Mat *mosaic, const char *order, gboolean to_gray) {
  const std::map<std::string, std::pair<int, int>> codes = {
      {"rggb", {cv::COLOR_BayerBG2RGB, cv::COLOR_BayerBG2GRAY}},
      {"grbg", {cv::COLOR_BayerGB2RGB, cv::COLOR_BayerGB2GRAY}},
      {"gbrg", {cv::COLOR_BayerGR2RGB, cv::COLOR_BayerGR2GRAY}},
      {"bggr", {cv::COLOR_BayerRG2RGB, cv::COLOR_BayerRG2GRAY}}};
  cv::Mat out;
  cv::cvtColor(to_opencv(mosaic), out, to_gray ? codes.at(order).second : codes.at(order).first);
  return from_opencv(out);
}

Mat *opencv_fit(const Mat *source, Part from, Part to, int width, int height,
                const double *border) {
  const cv::Mat in = to_opencv(source)(cv::Rect(from.x, from.y, from.width, from.height)).clone();
  cv::Mat scaled, out;
  cv::resize(in, scaled, {to.width, to.height});
  cv::copyMakeBorder(scaled, out, to.y, height - to.y - to.height, to.x, width - to.x - to.width,
                     cv::BORDER_CONSTANT, {border[0], border[1], border[2]});
  return from_opencv(out);
}

Mat *opencv_half_bits(const Mat *reals) {
  cv::Mat halves;
  to_opencv(reals).convertTo(halves, CV_16F);
  return from_opencv(cv::Mat(halves.size(), CV_16UC(halves.channels()), halves.data));
}
