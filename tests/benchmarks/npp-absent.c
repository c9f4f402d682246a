#include <math.h>

#include "npp-peer.h"

char *npp_version(void) {
  return g_strdup("not built in");
}

double npp_measure(const Row *row, Effort effort, const char **winner) {
  return NAN;
}
