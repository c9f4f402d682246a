#include "opencv-peer.h"

#include <cmath>
#include <opencv2/imgproc.hpp>

namespace {

struct Call {
  const Row *row;
  cv::Mat in, operand, out, gray, blurred, taps, table;
};

void run(gpointer data) {
  Call &c = *static_cast<Call *>(data);
  const cv::Size window(c.row->window, c.row->window);
  const bool has_alpha = c.in.channels() == 4;
  cv::Scalar first, second;
  cv::Point lowest, highest;
  // clang-format off
  switch (c.row->peer) {
  default: break;
  case PEER_GAUSSIAN: cv::GaussianBlur(c.in, c.out, window, 0); break;
  case PEER_BOX: cv::blur(c.in, c.out, window); break;
  case PEER_ERODE: cv::erode(c.in, c.out, cv::getStructuringElement(cv::MORPH_RECT, window)); break;
  case PEER_SOBEL: cv::Sobel(c.in, c.out, -1, 0, 1); break;
  case PEER_LAPLACIAN: cv::Laplacian(c.in, c.out, -1, window.width); break;
  case PEER_FILTER: cv::filter2D(c.in, c.out, -1, c.taps); break;
  case PEER_MULTIPLY: c.in.convertTo(c.out, -1, 1.5); break;
  case PEER_ADD: cv::add(c.in, c.operand, c.out); break;
  case PEER_LUT: cv::LUT(c.in, c.table, c.out); break;
  case PEER_THRESHOLD: cv::threshold(c.in, c.out, 40, 255, cv::THRESH_BINARY); break;
  case PEER_SWAP_CHANNELS: cv::cvtColor(c.in, c.out, has_alpha ? cv::COLOR_RGBA2BGRA : cv::COLOR_RGB2BGR); break;
  case PEER_MIRROR: cv::flip(c.in, c.out, 1); break;
  case PEER_TRANSPOSE: cv::transpose(c.in, c.out); break;
  case PEER_GRAY: cv::cvtColor(c.in, c.out, cv::COLOR_RGBA2GRAY); break;
  case PEER_HSV: cv::cvtColor(c.in, c.out, cv::COLOR_RGB2HSV); break;
  case PEER_NV12_TO_RGBA: cv::cvtColor(c.in, c.out, cv::COLOR_YUV2RGBA_NV12); break;
  case PEER_MEAN_STDDEV: cv::meanStdDev(c.in, first, second); break;
  case PEER_MIN_MAX: cv::minMaxLoc(c.in, first.val, second.val, &lowest, &highest); break;
  case PEER_SUM: cv::sum(c.in); break;
  case PEER_ELLIPSE: cv::erode(c.in, c.out, cv::getStructuringElement(cv::MORPH_ELLIPSE, window)); break;
  case PEER_ADD_SCALAR: cv::add(c.in, cv::Scalar::all(20), c.out); break;
  case PEER_BLEND: cv::addWeighted(c.in, 0.5, c.operand, 0.5, 0, c.out); break;
  case PEER_NOT: cv::bitwise_not(c.in, c.out); break;
  case PEER_COMPARE: cv::compare(c.in.reshape(1), 40, c.out, cv::CMP_GT); break;
  case PEER_SPLIT: cv::extractChannel(c.in, c.out, 1); break;
  case PEER_ROTATE: cv::rotate(c.in, c.out, cv::ROTATE_90_CLOCKWISE); break;
  case PEER_NV12_TO_RGB: cv::cvtColor(c.in, c.out, cv::COLOR_YUV2RGB_NV12); break;
  case PEER_TO_I420: cv::cvtColor(c.in, c.out, cv::COLOR_RGB2YUV_I420); break;
  case PEER_EDGES:
    cv::cvtColor(c.in, c.gray, cv::COLOR_RGBA2GRAY);
    cv::GaussianBlur(c.gray, c.blurred, {5, 5}, 0);
    cv::Sobel(c.blurred, c.gray, -1, 0, 1);
    cv::threshold(c.gray, c.out, 40, 255, cv::THRESH_BINARY);
    break;
  }
  // clang-format on
}

gboolean finish(gpointer /*data*/) {
  return TRUE;
}

cv::Mat random_bytes(int rows, int columns, int channels) {
  cv::Mat mat(rows, columns, CV_8UC(channels));
  cv::randu(mat, 0, 256);
  return mat;
}

} // namespace

const char *opencv_version(void) {
  return CV_VERSION;
}

double opencv_measure(const Row *row, Effort effort) {
  if (row->peer == PEER_NONE)
    return NAN;
  cv::setNumThreads(1);
  const GstVideoFormatInfo *format =
      gst_video_format_get_info(gst_video_format_from_string(row->format));
  const int rows = format->n_planes > 1 ? row->view.height * 3 / 2 : row->view.height;
  g_autofree float *taps = row_make_taps(row->window);

  Call call{};
  call.row = row;
  call.in = random_bytes(rows, row->view.width, GST_VIDEO_FORMAT_INFO_PSTRIDE(format, 0));
  call.operand = call.in.clone();
  call.taps = cv::Mat(row->window, row->window, CV_32F, taps);
  call.table = random_bytes(1, 256, 1);
  const Work work = {run, finish, &call, 0};
  try {
    return stopwatch_measure_processor(&work, effort);
  } catch (const cv::Exception &) {
    return NAN; // It refuses some sizes, such as odd ones for NV12.
  }
}
