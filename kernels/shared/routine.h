/* What a routine has besides its inputs and outputs, in the memory of whichever processor runs it.
 */
#pragma once

#include "portable.h"

typedef struct {
  int input_width, input_height;
  const void *table;
  void *workspace; /* zeroed before the first frame, and then as the last frame left it */
  void *state;     /* outlives changes of settings; holds anything while age is 0 */
  void *result;    /* on the host */
  gcv_s64 age;     /* how many frames the state has seen */
} GcvRoutineMemory;
