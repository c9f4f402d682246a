#include "opencv-core.h"

#include <map>
#include <set>
#include <string>

#include <opencv2/imgproc.hpp>

#include "opencv-mat.hpp"

namespace {

const std::map<std::string, int> &comparisons() {
  static const std::map<std::string, int> codes = {{"eq", cv::CMP_EQ}, {"ne", cv::CMP_NE},
                                                   {"lt", cv::CMP_LT}, {"le", cv::CMP_LE},
                                                   {"gt", cv::CMP_GT}, {"ge", cv::CMP_GE}};
  return codes;
}

// These take an output depth. Returns an empty matrix for any other operation.
cv::Mat with_depth(const std::string &op, const cv::Mat &a, cv::InputArray b,
                   const OpencvArithmetic &values, int depth) {
  cv::Mat result;
  if (op == "convert")
    a.convertTo(result, depth, values.scale, values.delta);
  else if (op == "add")
    cv::add(a, b, result, cv::noArray(), depth);
  else if (op == "subtract")
    cv::subtract(a, b, result, cv::noArray(), depth);
  else if (op == "multiply")
    cv::multiply(a, b, result, values.scale, depth);
  else if (op == "divide")
    cv::divide(a, b, result, values.scale, depth);
  else if (op == "add-weighted")
    cv::addWeighted(a, values.weight, b, 1 - values.weight, values.delta, result, depth);
  return result;
}

// These fix their output depth.
cv::Mat on_any_depth(const std::string &op, const cv::Mat &a, cv::InputArray b) {
  cv::Mat result;
  if (op == "absdiff")
    cv::absdiff(a, b, result);
  else if (op == "abs")
    cv::absdiff(a, cv::Scalar(0), result);
  else if (op == "min")
    cv::min(cv::_InputArray(a), b, cv::OutputArray(result));
  else if (op == "max")
    cv::max(cv::_InputArray(a), b, cv::OutputArray(result));
  else if (op == "and")
    cv::bitwise_and(a, b, result);
  else if (op == "or")
    cv::bitwise_or(a, b, result);
  else if (op == "xor")
    cv::bitwise_xor(a, b, result);
  else if (op == "not")
    cv::bitwise_not(a, result);
  else if (comparisons().count(op) != 0)
    cv::compare(a, b, result, comparisons().at(op));
  return result;
}

// OpenCV has these only for reals.
cv::Mat on_reals(const std::string &op, const cv::Mat &a, const cv::Mat &b,
                 const OpencvArithmetic &values) {
  cv::Mat result;
  cv::Mat unused;
  const bool degrees = values.degrees != 0;
  if (op == "exp")
    cv::exp(a, result);
  else if (op == "log")
    cv::log(a, result);
  else if (op == "sqrt")
    cv::sqrt(a, result);
  else if (op == "pow")
    cv::pow(a, values.scalar, result);
  else if (op == "magnitude")
    cv::magnitude(a, b, result);
  else if (op == "phase")
    cv::phase(a, b, result, degrees);
  else if (op == "polar-x")
    cv::polarToCart(a, b, result, unused, degrees);
  else if (op == "polar-y")
    cv::polarToCart(a, b, unused, result, degrees);
  return result;
}

cv::Mat in_double(const std::string &op, const cv::Mat &source, const OpencvArithmetic &values) {
  const cv::Mat a = widened(source);
  const cv::Mat b = values.operand != nullptr ? widened(to_opencv(values.operand))
                                              : cv::Mat(a.size(), CV_64F, values.scalar);
  cv::Mat result = with_depth(op, a, b, values, CV_64F);
  if (result.empty())
    result = on_any_depth(op, a, b);
  return result.empty() ? on_reals(op, a, b, values) : result;
}

// On x86, OpenCV turns reals beyond 32 bits into INT_MIN, even after an integer division by zero.
void mend_overflows(const std::string &op, const cv::Mat &exact, cv::Mat &result) {
  result.setTo(INT_MAX, exact > INT_MAX);
  result.setTo(INT_MIN, exact < INT_MIN);
  if (op == "divide")
    result.setTo(0, ~(cv::abs(exact) <= DBL_MAX));
}

} // namespace

Mat *opencv_arithmetic(const Mat *source, const OpencvArithmetic *arithmetic, Depth depth) {
  const std::string op = arithmetic->op;
  const cv::Mat a = to_opencv(source);
  const cv::Scalar scalar(arithmetic->scalar);
  const cv::Mat operand =
      arithmetic->operand != nullptr ? to_opencv(arithmetic->operand) : cv::Mat();
  const cv::_InputArray b = operand.empty() ? cv::_InputArray(scalar) : cv::_InputArray(operand);

  cv::Mat result = with_depth(op, a, b, *arithmetic, depth);
  if (result.empty() && (depth == source->depth || comparisons().count(op) != 0))
    result = on_any_depth(op, a, b);
  if (result.empty())
    return mat_convert(from_opencv(in_double(op, a, *arithmetic)), depth);
  if (depth < F32 && std::set<std::string>{"convert", "multiply", "divide"}.count(op) != 0)
    mend_overflows(op, in_double(op, a, *arithmetic), result);
  return from_opencv(result);
}

Mat *opencv_threshold(const Mat *source, const char *type, double threshold, double max_value) {
  static const std::map<std::string, int> types = {{"binary", cv::THRESH_BINARY},
                                                   {"binary-inv", cv::THRESH_BINARY_INV},
                                                   {"trunc", cv::THRESH_TRUNC},
                                                   {"to-zero", cv::THRESH_TOZERO},
                                                   {"to-zero-inv", cv::THRESH_TOZERO_INV}};
  // OpenCV does the same for the integers that it takes.
  const double level = source->depth < F32 ? std::floor(threshold) : threshold;
  return natively_or_widened(source, source->depth, [&](const cv::Mat &in, cv::Mat &out, int) {
    cv::threshold(in, out, level, max_value, types.at(type));
  });
}

Mat *opencv_lut(const Mat *source, const Mat *table) {
  cv::Mat result;
  cv::LUT(to_opencv(source), to_opencv(table), result);
  return from_opencv(result);
}

Mat *opencv_flip(const Mat *source, const char *direction) {
  static const std::map<std::string, int> rotations = {{"90r", cv::ROTATE_90_CLOCKWISE},
                                                       {"180", cv::ROTATE_180},
                                                       {"90l", cv::ROTATE_90_COUNTERCLOCKWISE}};
  const std::string name = direction;
  const cv::Mat in = to_opencv(source);
  cv::Mat result;
  if (name == "identity")
    result = in;
  else if (name == "horiz" || name == "vert")
    cv::flip(in, result, name == "horiz" ? 1 : 0);
  else if (name == "ul-lr")
    cv::transpose(in, result);
  else if (name == "ur-ll")
    cv::flip(in.t(), result, -1);
  else
    cv::rotate(in, result, rotations.at(name));
  return from_opencv(result);
}

OpencvStatistics opencv_statistics(const Mat *source, const Mat *subtracted, const Mat *mask) {
  cv::Mat samples = widened(to_opencv(source));
  if (subtracted != nullptr)
    samples -= widened(to_opencv(subtracted));
  const cv::Mat inside = to_opencv(mask);
  samples.setTo(0, inside == 0);

  OpencvStatistics result = {};
  cv::Scalar mean;
  cv::Scalar stddev;
  cv::Point lowest;
  cv::Point highest;
  cv::meanStdDev(samples, mean, stddev, inside);
  cv::minMaxLoc(samples, &result.min, &result.max, &lowest, &highest, inside);
  result.count = cv::countNonZero(inside);
  result.sum = cv::sum(samples)[0];
  result.abs_sum = result.norm_l1 = cv::norm(samples, cv::NORM_L1);
  result.sqr_sum = cv::norm(samples, cv::NORM_L2SQR);
  result.mean = mean[0];
  result.stddev = stddev[0];
  result.count_nonzero = cv::countNonZero(samples);
  result.min_x = lowest.x;
  result.min_y = lowest.y;
  result.max_x = highest.x;
  result.max_y = highest.y;
  result.norm_inf = cv::norm(samples, cv::NORM_INF);
  result.norm_l2 = cv::norm(samples, cv::NORM_L2);
  return result;
}
