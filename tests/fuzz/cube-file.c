/* For libFuzzer: any bytes are an error with a line number, or tables that map colours to finite
 * numbers without reading outside them. */
#include "common/ops/color/cube.h"

#include <stdint.h>
#include <string.h>

static void check_tables(const GcvCube *cube, float tone) {
  for (int c = 0; c < 3; c++) {
    GcvValues curve = {0};
    curve.table = cube->tables + gcv_cube_curve_offset(cube, c);
    const float *lattice = cube->tables + gcv_cube_lattice_offset(cube);
    g_assert_true(cube->curves.high[c] > cube->curves.low[c]);
    g_assert_true(cube->lattice.high[c] > cube->lattice.low[c]);
    g_assert_true(!cube->curves.size || isfinite(gcv_curve_f32(&curve, tone, 0, 0)));
    g_assert_true(!cube->lattice.size || isfinite(gcv_lattice(lattice, tone, tone, 1, c)));
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_malloc0(size + 1);
  memcpy(text, data, size);
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) cube = gcv_cube_parse(text, size, &error);
  if (!cube) {
    g_assert_true(g_str_has_prefix(error->message, "line ") && g_str_is_ascii(error->message));
    return 0;
  }
  const float tones[] = {-1, 0, 0.4F, 1, INFINITY, NAN};
  for (gsize i = 0; i < G_N_ELEMENTS(tones); i++)
    check_tables(g_bytes_get_data(cube, NULL), tones[i]);
  return 0;
}
