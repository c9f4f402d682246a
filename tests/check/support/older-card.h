/* Has NVRTC pose as one that knows no card after an older one. Kernels then compile to that card's
 * PTX, which the driver finishes for the real card. */
#pragma once

#include <glib.h>

/* Call before anything uses the GPU. 75 is compute capability 7.5. */
void older_card_pose(int architecture);
/* Only those for the older card. */
int older_card_count_compilations(void);

/* For the spy: what to call in place of a library's function. */
gpointer older_card_replace(const char *name, gpointer function);
