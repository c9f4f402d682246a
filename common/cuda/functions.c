#include "common/cuda/expression.h"
