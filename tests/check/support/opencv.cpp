#include "opencv.h"

#include <opencv2/dnn/dnn.hpp>
#include <opencv2/imgproc.hpp>

#include "opencv-mat.hpp"

Mat *opencv_cvt_color(const Mat *source, int code) {
  cv::Mat result;
  cv::cvtColor(to_opencv(source), result, code);
  return from_opencv(result);
}

const OpencvConstant opencv_constants[] = {
    {"cudablur", "border", "constant", cv::BORDER_CONSTANT},
    {"cudablur", "border", "replicate", cv::BORDER_REPLICATE},
    {"cudablur", "border", "reflect", cv::BORDER_REFLECT},
    {"cudablur", "border", "reflect-101", cv::BORDER_REFLECT_101},
    {"cudawarp", "border", "constant", cv::BORDER_CONSTANT},
    {"cudasobel", "border", "reflect-101", cv::BORDER_DEFAULT},
    {"cudaresize", "interpolation", "nearest", cv::INTER_NEAREST},
    {"cudaresize", "interpolation", "linear", cv::INTER_LINEAR},
    {"cudaresize", "interpolation", "cubic", cv::INTER_CUBIC},
    {"cudaresize", "interpolation", "area", cv::INTER_AREA},
    {"cudawarp", "interpolation", "nearest", cv::INTER_NEAREST},
    {"cudalut", "colormap", "autumn", cv::COLORMAP_AUTUMN},
    {"cudalut", "colormap", "bone", cv::COLORMAP_BONE},
    {"cudalut", "colormap", "cool", cv::COLORMAP_COOL},
    {"cudalut", "colormap", "hot", cv::COLORMAP_HOT},
    {"cudalut", "colormap", "inferno", cv::COLORMAP_INFERNO},
    {"cudalut", "colormap", "jet", cv::COLORMAP_JET},
    {"cudalut", "colormap", "magma", cv::COLORMAP_MAGMA},
    {"cudalut", "colormap", "ocean", cv::COLORMAP_OCEAN},
    {"cudalut", "colormap", "plasma", cv::COLORMAP_PLASMA},
    {"cudalut", "colormap", "rainbow", cv::COLORMAP_RAINBOW},
    {"cudalut", "colormap", "spring", cv::COLORMAP_SPRING},
    {"cudalut", "colormap", "summer", cv::COLORMAP_SUMMER},
    {"cudalut", "colormap", "turbo", cv::COLORMAP_TURBO},
    {"cudalut", "colormap", "viridis", cv::COLORMAP_VIRIDIS},
    {"cudalut", "colormap", "winter", cv::COLORMAP_WINTER},
    {"cudathreshold", "type", "binary", cv::THRESH_BINARY},
    {"cudathreshold", "type", "binary-inv", cv::THRESH_BINARY_INV},
    {"cudathreshold", "type", "trunc", cv::THRESH_TRUNC},
    {"cudathreshold", "type", "to-zero", cv::THRESH_TOZERO},
    {"cudathreshold", "type", "to-zero-inv", cv::THRESH_TOZERO_INV},
    {"cudathreshold", "method", "otsu", cv::THRESH_OTSU},
    {"cudathreshold", "method", "adaptive-mean", cv::ADAPTIVE_THRESH_MEAN_C},
    {"cudathreshold", "method", "adaptive-gaussian", cv::ADAPTIVE_THRESH_GAUSSIAN_C},
    {"cudamorphology", "op", "erode", cv::MORPH_ERODE},
    {"cudamorphology", "op", "dilate", cv::MORPH_DILATE},
    {"cudamorphology", "op", "open", cv::MORPH_OPEN},
    {"cudamorphology", "op", "close", cv::MORPH_CLOSE},
    {"cudamorphology", "op", "gradient", cv::MORPH_GRADIENT},
    {"cudamorphology", "op", "tophat", cv::MORPH_TOPHAT},
    {"cudamorphology", "op", "blackhat", cv::MORPH_BLACKHAT},
    {"cudamorphology", "shape", "rect", cv::MORPH_RECT},
    {"cudamorphology", "shape", "cross", cv::MORPH_CROSS},
    {"cudamorphology", "shape", "ellipse", cv::MORPH_ELLIPSE},
    {"cudaarith", "op", "eq", cv::CMP_EQ},
    {"cudaarith", "op", "ne", cv::CMP_NE},
    {"cudaarith", "op", "lt", cv::CMP_LT},
    {"cudaarith", "op", "le", cv::CMP_LE},
    {"cudaarith", "op", "gt", cv::CMP_GT},
    {"cudaarith", "op", "ge", cv::CMP_GE},
    {"cudaequalize", "method", "min-max", cv::NORM_MINMAX},
    {"cudaarith", "depth", "u8", CV_8U},
    {"cudaarith", "depth", "s8", CV_8S},
    {"cudaarith", "depth", "u16", CV_16U},
    {"cudaarith", "depth", "s16", CV_16S},
    {"cudaarith", "depth", "s32", CV_32S},
    {"cudaarith", "depth", "f32", CV_32F},
    {"cudaarith", "depth", "f64", CV_64F},
    {"cudatensor", "depth", "f32", CV_32F},
    {"cudatensor", "depth", "f16", CV_16F},
#if CV_VERSION_MAJOR > 4 || CV_VERSION_MINOR >= 8
    {"cudatensor", "fit", "crop", cv::dnn::DNN_PMODE_CROP_CENTER},
    {"cudatensor", "fit", "letterbox", cv::dnn::DNN_PMODE_LETTERBOX},
    {"cudatensor", "layout", "planar", cv::dnn::DNN_LAYOUT_NCHW},
    {"cudatensor", "layout", "interleaved", cv::dnn::DNN_LAYOUT_NHWC},
#endif
    {}};
