// Between the tests' matrices and OpenCV's.
#pragma once

#include <opencv2/core.hpp>

#include "mat.h"

// Shares the samples.
cv::Mat to_opencv(const Mat *mat);
Mat *from_opencv(const cv::Mat &mat);
