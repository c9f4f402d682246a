/* A driver and an NVRTC for machines that a test makes up. Memory is the host's, copies work, and
 * kernels do nothing, so this shows what happens around pixels and never what is in them. */
#pragma once

#include <gmodule.h>

typedef struct {
  int driver_version; /* as 13000; 0 for no driver */
  int nvrtc_major;    /* 0 for no NVRTC */
  int architecture;   /* as 90; 0 for no GPU */
  gboolean refuses_to_compile;
  int nvrtc_minor;
  int newest_known; /* the last architecture that NVRTC knows; 0 for 90 */
} Machine;

#define WORKING_MACHINE ((Machine){13000, 13, 90})

/* Takes the process, and makes CUDA the default back end. Call it first. */
void stand_in_for(Machine machine);
/* Only the part of that which gives this process a kernel cache of its own. */
void stand_in_keep_kernels_apart(void);
/* Takes the driver away, before anything has loaded it. */
void stand_in_unplug(void);
int stand_in_count_compilations(void);
/* Those that have compiled, and not yet ended. */
int stand_in_count_compiling_threads(void);
/* What NVRTC last compiled for, as "sm_90" or "compute_90". */
const char *stand_in_last_target(void);
/* Whether the last kernel was allowed to start before the one ahead of it ended. */
gboolean stand_in_last_launch_overlaps(void);

/* For the spy. Each returns whether the request was the stand-in's to answer. */
gboolean stand_in_open(const char *name, GModule **module);
gboolean stand_in_look_up(GModule *module, const char *name, gpointer *symbol);
