// Between the tests' matrices and OpenCV's.
#pragma once

#include <functional>

#include <opencv2/core.hpp>

#include "mat.h"

// Shares the samples.
cv::Mat to_opencv(const Mat *mat);
Mat *from_opencv(const cv::Mat &mat);
cv::Mat widened(const cv::Mat &mat);

using OpencvCall = std::function<void(const cv::Mat &in, cv::Mat &out, int depth)>;
// Depths that OpenCV's filters refuse go through f64, and are rounded and saturated afterwards.
Mat *natively_or_widened(const Mat *source, Depth depth, const OpencvCall &call);
