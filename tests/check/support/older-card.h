/* Has this machine's GPU pose as an older one. Kernels then compile for that, but only as far as
 * PTX, which the driver finishes for the real card. */
#pragma once

#include <glib.h>

/* Call before anything uses the GPU. 75 is compute capability 7.5. */
void older_card_pose(int architecture);
int older_card_count_compilations(void);

/* For the spy: what to call in place of a library's function. */
gpointer older_card_replace(const char *name, gpointer function, gpointer library);
