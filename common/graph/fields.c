#include "common/graph/build.h"

gboolean gcv_build_by_fields(GcvBuild *build, GcvBuildFunc build_operation) {
  return build_operation(build);
}
