/* NVIDIA's image library doing a row's work, as bare calls. */
#pragma once

#include "row.h"
#include "stopwatch.h"

char *npp_version(void);
/* The time of the fastest way that NPP has, or NAN if it has none. Names that way in *winner. */
double npp_measure(const Row *row, Effort effort, const char **winner);
