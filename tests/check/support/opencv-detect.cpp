#include "opencv-detect.h"

#include <algorithm>

#include <opencv2/imgproc.hpp>
#include <opencv2/video/background_segm.hpp>
#include <opencv2/video/tracking.hpp>

#include "opencv-mat.hpp"

Mat *opencv_canny(const Mat *source, const OpencvCanny *canny) {
  cv::Mat edges;
  if (source->depth == U16) {
    /* OpenCV takes no deeper samples, but it does take their derivatives as s16. */
    const double scale = canny->ksize == 3 ? 0x1p-4 : canny->ksize == 5 ? 0x1p-7 : 0x1p-11;
    cv::Mat derivatives[2];
    for (int down = 0; down < 2; down++) {
      cv::Mat sums;
      cv::Sobel(to_opencv(source), sums, CV_64F, 1 - down, down, canny->ksize, 1, 0,
                cv::BORDER_REPLICATE);
      sums.convertTo(derivatives[down], CV_16S, scale);
    }
    cv::Canny(derivatives[0], derivatives[1], edges, canny->threshold1 * scale,
              canny->threshold2 * scale, canny->is_l2);
    return from_opencv(edges);
  }
  cv::Canny(to_opencv(source), edges, canny->threshold1, canny->threshold2, canny->ksize,
            canny->is_l2);
  return from_opencv(edges);
}

Mat *opencv_blobs(const Mat *binary, int connectivity, const Mat *picture) {
  cv::Mat_<int> labels, stats;
  cv::Mat centroids, table, sorted;
  std::vector<bool> is_seen(
      cv::connectedComponentsWithStats(to_opencv(binary), labels, stats, centroids, connectivity));
  std::vector<int> order;
  for (const int label : labels) {
    if (label != 0 && !is_seen[label])
      order.push_back(label);
    is_seen[label] = true;
  }
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
    return stats(a, cv::CC_STAT_AREA) > stats(b, cv::CC_STAT_AREA);
  });
  cv::Mat_<double> measures(stats.rows, N_BLOB_FIELDS - BLOB_MU20, 0.);
  for (int label = 1; picture != nullptr && label < stats.rows; label++) {
    const cv::Rect box(stats(label, 0), stats(label, 1), stats(label, 2), stats(label, 3));
    const cv::Mat inside = labels(box) == label;
    const cv::Moments moments = cv::moments(inside, true);
    measures.row(label) << moments.mu20, moments.mu11, moments.mu02,
        cv::mean(to_opencv(picture)(box), inside)[0];
  }
  cv::hconcat(std::vector<cv::Mat>{widened(stats), centroids, measures}, table);
  for (const int label : order)
    sorted.push_back(table.row(label));
  return order.empty() ? nullptr : from_opencv(sorted);
}

static cv::Mat differs_from_average(const cv::Mat &frame, cv::Mat &average,
                                    const OpencvMotion *motion) {
  if (average.empty())
    frame.convertTo(average, CV_32F);
  cv::Mat background, difference, largest;
  average.convertTo(background, frame.depth());
  cv::absdiff(frame, background, difference);
  cv::accumulateWeighted(frame, average, motion->rate);
  cv::reduce(widened(difference).reshape(1, static_cast<int>(frame.total())), largest, 1,
             cv::REDUCE_MAX);
  return largest.reshape(1, frame.rows) > motion->threshold;
}

void opencv_motion(const Mat *const *frames, int n_frames, const OpencvMotion *motion,
                   Mat **masks) {
  const auto mog2 = cv::createBackgroundSubtractorMOG2(500, motion->threshold, false);
  const double unit = motion->full_scale * motion->full_scale / (255 * 255);
  mog2->setVarInit(mog2->getVarInit() * unit);
  mog2->setVarMin(mog2->getVarMin() * unit);
  mog2->setVarMax(mog2->getVarMax() * unit);
  cv::Mat average, mask;
  for (int i = 0; i < n_frames; i++) {
    if (motion->is_mog2)
      mog2->apply(to_opencv(frames[i]), mask, motion->rate);
    else
      mask = differs_from_average(to_opencv(frames[i]), average, motion);
    masks[i] = from_opencv(i > 0 ? mask : cv::Mat(mask * 0));
  }
}

Mat *opencv_match(const Mat *source, const Mat *pattern, int method) {
  cv::Mat scores;
  cv::matchTemplate(to_opencv(source), to_opencv(pattern), scores, method);
  return from_opencv(scores);
}

Mat *opencv_flow(const Mat *from, const Mat *to, const OpencvFarneback *settings) {
  cv::Mat flow;
  cv::calcOpticalFlowFarneback(to_opencv(from), to_opencv(to), flow, settings->scale,
                               settings->levels, settings->window, settings->iterations,
                               settings->poly, settings->poly_sigma,
                               settings->is_gaussian ? cv::OPTFLOW_FARNEBACK_GAUSSIAN : 0);
  return from_opencv(flow);
}

Mat *opencv_texture(int seed, int width, int height, double degrees, double right, double down) {
  cv::Mat noise(height, width, CV_32F), moved;
  cv::RNG(seed).fill(noise, cv::RNG::NORMAL, 128, 300);
  cv::GaussianBlur(noise, noise, {}, 2);
  cv::Mat_<double> matrix =
      cv::getRotationMatrix2D(cv::Point2d(width / 2., height / 2.), degrees, 1);
  matrix(0, 2) += right;
  matrix(1, 2) += down;
  cv::warpAffine(noise, moved, matrix, noise.size(), cv::INTER_CUBIC, cv::BORDER_REFLECT_101);
  moved.convertTo(moved, CV_8U);
  return from_opencv(moved);
}
