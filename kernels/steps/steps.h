/* Every step. */
#pragma once

#include "arithmetic.h"
#include "color.h"
#include "formula.h"
#include "packing.h"

#define GCV_STEPS(X)                                                                               \
  GCV_ARITHMETIC_STEPS(X) GCV_PACKING_STEPS(X) GCV_COLOR_STEPS(X) GCV_FORMULA_STEPS(X)
