/* The least time in which the card can do a row's work. NAN if it cannot be measured. */
#pragma once

#include "stopwatch.h"

/* A copy kernel that reads and writes that many bytes in all, and that the host may wait for. */
double floor_of_copy(gsize bytes, gboolean waits, Effort effort);
/* Pinned memory going up and down the bus at once. */
double floor_of_bus(gsize bytes_up, gsize bytes_down, Effort effort);
/* Launches of an empty kernel, on a new stream that lasts as long as the process. */
Work floor_empty_launches(void);
