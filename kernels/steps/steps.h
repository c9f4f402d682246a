/* Every step. */
#pragma once

#include "arithmetic.h"
#include "color.h"

#define GCV_STEPS(X) GCV_ARITHMETIC_STEPS(X) GCV_COLOR_STEPS(X)
