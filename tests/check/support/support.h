/* Everything that a test program needs. */
#pragma once

#include "case.h"
#include "compare.h"
#include "opencv.h"
#include "rig.h"
