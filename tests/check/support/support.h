/* Everything that a test program needs. */
#pragma once

#include "case.h"
#include "compare.h"
#include "opencv-core.h"
#include "opencv-filter.h"
#include "opencv.h"
#include "operation.h"
#include "rig.h"
