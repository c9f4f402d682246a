#include "opencv-mat.hpp"
