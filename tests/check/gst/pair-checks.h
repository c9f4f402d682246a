/* What cudapair's test programs share. */
#pragma once

#include "gst/base/pair-meta.h"
#include "support/support.h"

#define CASE(run, n_variants)                                                                      \
  { #run, run, n_variants }

/* The plugin exports no functions, so the meta is found by name. */
static inline const GcvPairMeta *meta_of(GstBuffer *buffer) {
  GType api = g_type_from_name("GcvPairMetaAPI");
  return api ? (GcvPairMeta *)gst_buffer_get_meta(buffer, api) : NULL;
}

static inline void expect_text(const GError *error, const char *text) {
  fail_unless(error != NULL, "no message about \"%s\"", text);
  test_expect(strstr(error->message, text), "\"%s\" lacks \"%s\"", error->message, text);
}
