#include "opencv-peer.h"

#include <cmath>
#include <cstring>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video.hpp>

namespace {

struct Call {
  const Row *row;
  cv::Size size; /* of the output */
  int interpolation;
  cv::Matx33d matrix;
  cv::Mat in, operand, out, taps, table;
  cv::Mat steps[4]; /* what lies between calls, or is made ahead */
  cv::Ptr<cv::CLAHE> clahe;
  cv::Ptr<cv::BackgroundSubtractor> mixture;
};

void convert_to_bgr(const Call &c, cv::Mat &out) {
  cv::cvtColor(c.in, out,
               g_str_equal(c.row->format, "NV12")   ? cv::COLOR_YUV2BGR_NV12
               : g_str_equal(c.row->format, "I420") ? cv::COLOR_YUV2BGR_I420
                                                    : cv::COLOR_BayerRGGB2BGR);
}

void make_tensor(Call &c) {
  if (c.in.channels() == 1)
    convert_to_bgr(c, c.steps[0]);
  const cv::Mat &colors = c.in.channels() == 1 ? c.steps[0] : c.in;
  const double scale = MIN(1. * c.size.width / colors.cols, 1. * c.size.height / colors.rows);
  cv::resize(colors, c.steps[1], {cvRound(colors.cols * scale), cvRound(colors.rows * scale)});
  cv::copyMakeBorder(c.steps[1], c.steps[2], 0, c.size.height - c.steps[1].rows, 0,
                     c.size.width - c.steps[1].cols, cv::BORDER_CONSTANT);
  c.steps[3].create(3 * c.size.height, c.size.width, CV_8U);
  cv::Mat planes[3];
  for (int i = 0; i < 3; i++)
    planes[i] = c.steps[3].rowRange(i * c.size.height, (i + 1) * c.size.height);
  cv::split(c.steps[2], planes);
  c.steps[3].convertTo(c.out, CV_32F, 0.017, -2.1);
}

void blur_boxes(Call &c) {
  c.in.copyTo(c.out);
  for (int i = 0; i < c.row->boxes.count; i++) {
    const GcvRect box = row_box(c.row, i);
    const cv::Rect rect(box.x, box.y, box.width, box.height);
    cv::GaussianBlur(c.in(rect), c.out(rect), {c.row->window, c.row->window}, 0);
  }
}

void count_levels(Call &c) {
  const int bins = 256;
  const float range[] = {0, bins}, *ranges = range;
  for (int channel = 0; channel < c.in.channels(); channel++)
    cv::calcHist(&c.in, 1, &channel, cv::noArray(), c.out, 1, &bins, &ranges);
}

void subtract_average(Call &c) {
  if (c.steps[0].empty())
    c.in.convertTo(c.steps[0], CV_32F);
  c.steps[0].convertTo(c.steps[1], CV_8U);
  cv::absdiff(c.in, c.steps[1], c.steps[1]);
  cv::threshold(c.steps[1], c.out, 25, 255, cv::THRESH_BINARY);
  cv::countNonZero(c.out);
  cv::accumulateWeighted(c.in, c.steps[0], 0.05);
}

/* With maps that are made once, in their quickest form. */
void undistort(Call &c) {
  cv::Matx14d distortion;
  if (c.steps[0].empty()) {
    row_read_numbers(c.row, "distortion", distortion.val, 4);
    cv::initUndistortRectifyMap(c.matrix, distortion, cv::noArray(), c.matrix, c.size, CV_16SC2,
                                c.steps[0], c.steps[1]);
  }
  cv::remap(c.in, c.out, c.steps[0], c.steps[1], c.interpolation);
}

void run(gpointer data) {
  Call &c = *static_cast<Call *>(data);
  const cv::Size window(c.row->window, c.row->window);
  const bool has_alpha = c.in.channels() == 4;
  cv::Scalar first, second;
  cv::Point lowest, highest;
  const cv::Scalar lower(40, 50, 60), upper(200, 210, 220);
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
  case PEER_TO_BGR: convert_to_bgr(c, c.out); break;
  case PEER_TO_I420: cv::cvtColor(c.in, c.out, cv::COLOR_RGB2YUV_I420); break;
  case PEER_IN_RANGE: cv::inRange(c.in, lower, upper, c.out); break;
  case PEER_MEDIAN: cv::medianBlur(c.in, c.out, window.width); break;
  case PEER_BILATERAL: cv::bilateralFilter(c.in, c.out, window.width, 30, 3); break;
  case PEER_BOXES: blur_boxes(c); break;
  case PEER_RESIZE: cv::resize(c.in, c.out, c.size, 0, 0, c.interpolation); break;
  case PEER_AFFINE: cv::warpAffine(c.in, c.out, c.matrix.get_minor<2, 3>(0, 0), c.size, c.interpolation); break;
  case PEER_PERSPECTIVE: cv::warpPerspective(c.in, c.out, c.matrix, c.size, c.interpolation); break;
  case PEER_UNDISTORT: undistort(c); break;
  case PEER_HISTOGRAM: count_levels(c); break;
  case PEER_OTSU: cv::threshold(c.in, c.out, 0, 255, cv::THRESH_OTSU); break;
  case PEER_EQUALIZE: cv::equalizeHist(c.in, c.out); break;
  case PEER_CLAHE: c.clahe->apply(c.in, c.out); break;
  case PEER_CANNY: cv::Canny(c.in, c.out, 30, 90); break;
  case PEER_MOTION: subtract_average(c); break;
  case PEER_MIXTURE: c.mixture->apply(c.in, c.out); break;
  case PEER_LABEL: cv::connectedComponentsWithStats(c.in, c.out, c.steps[0], c.steps[1]); break;
  case PEER_TENSOR: make_tensor(c); break;
  case PEER_MATCH:
    cv::matchTemplate(c.in, c.operand({0, 0, c.row->template_side, c.row->template_side}), c.out,
                      cv::TM_CCOEFF_NORMED);
    cv::minMaxLoc(c.out, nullptr);
    break;
  case PEER_FLOW: cv::calcOpticalFlowFarneback(c.in, c.operand, c.out, 0.5, 3, 15, 3, 5, 1.2, 0); break;
  case PEER_EDGES:
    cv::cvtColor(c.in, c.steps[0], cv::COLOR_RGBA2GRAY);
    cv::GaussianBlur(c.steps[0], c.steps[1], {5, 5}, 0);
    cv::Sobel(c.steps[1], c.steps[0], -1, 0, 1);
    cv::threshold(c.steps[0], c.out, 40, 255, cv::THRESH_BINARY);
    break;
  case PEER_COLOR_MASK:
    cv::cvtColor(c.in, c.steps[0], cv::COLOR_BGR2HSV);
    cv::inRange(c.steps[0], lower, upper, c.steps[1]);
    cv::erode(c.steps[1], c.out, cv::Mat());
    break;
  case PEER_THUMBNAIL:
    convert_to_bgr(c, c.steps[0]);
    cv::resize(c.steps[0], c.steps[1], c.size);
    cv::GaussianBlur(c.steps[1], c.out, {3, 3}, 0);
    break;
  case PEER_GRADE:
    c.in.convertTo(c.steps[0], -1, 1.5);
    cv::LUT(c.steps[0], c.table, c.steps[0]);
    cv::bitwise_not(c.steps[0], c.steps[0]);
    cv::flip(c.steps[0], c.out, 1);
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

/* The same picture as ours, if there is one. Planes lie one below the other. */
cv::Mat make_input(const Row *row) {
  GcvFormat format;
  CV_Assert(row_format(row, &format, nullptr));
  cv::Mat in = random_bytes(format.n_planes > 1 ? format.height * 3 / 2 : format.height,
                            format.width, format.channels[0].step);
  if (picture_name())
    cv::Mat(in.size(), in.type(), (void *)picture_frame(row, &format, &format.layout, 0),
            format.layout.stride[0])
        .copyTo(in);
  return in;
}

} // namespace

const char *opencv_version(void) {
  return CV_VERSION;
}

double opencv_measure(const Row *row, Effort effort) {
  if (row->peer == PEER_NONE)
    return NAN;
  cv::setNumThreads((int)g_get_num_processors());
  g_autofree float *taps = row_make_taps(row->window);

  Call call{};
  call.row = row;
  call.size = {row_output(row).width, row_output(row).height};
  call.interpolation = strstr(row->pipeline, "=nearest") ? cv::INTER_NEAREST
                       : strstr(row->pipeline, "=area")  ? cv::INTER_AREA
                       : strstr(row->pipeline, "=cubic") ? cv::INTER_CUBIC
                                                         : cv::INTER_LINEAR;
  row_read_numbers(row, "(camera-)?matrix", call.matrix.val, 9);
  call.clahe = cv::createCLAHE(2);
  call.mixture = cv::createBackgroundSubtractorMOG2(500, 16, false);
  call.taps = cv::Mat(row->window, row->window, CV_32F, taps);
  call.table = random_bytes(1, 256, 1);
  const Work work = {run, finish, &call, 0};
  try {
    call.in = make_input(row);
    call.operand = call.in.clone();
    return stopwatch_measure_frames(&work, effort);
  } catch (const cv::Exception &) {
    return NAN; // It refuses some sizes, such as odd ones for NV12.
  }
}
