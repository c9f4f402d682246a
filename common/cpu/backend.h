/* The back end for machines without a GPU. Its device is NULL. */
#pragma once

#include "common/runner.h"

extern const GcvBackend gcv_cpu_backend;
