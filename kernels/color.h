/* The steps of colour conversion. */
#pragma once

#include "step.h"

#define GCV_COLOR_STEPS(X)
