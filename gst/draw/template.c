#include "gst/draw/template.h"

#include <gst/gst.h>
#include <string.h>

/* Of a field's value. */
#define MAX_BYTES 512

static gboolean is_doubled_brace(const char *at) {
  return (*at == '{' || *at == '}') && at[1] == *at;
}

/* The field at an opening brace, or -1. */
static int find_field(const char *at, const char *const *names) {
  for (int i = 0; names[i]; i++) {
    const gsize length = strlen(names[i]);
    if (g_ascii_strncasecmp(at + 1, names[i], length) == 0 && at[1 + length] == '}')
      return i;
  }
  return -1;
}

gboolean gcv_template_check(const char *template, const char *const *names, GError **error) {
  if (strlen(template) > GCV_MAX_TEMPLATE) {
    g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, "is over %d bytes long.",
                GCV_MAX_TEMPLATE);
    return FALSE;
  }
  for (const char *at = template; (at = strchr(at, '{')); at += 1 + is_doubled_brace(at)) {
    if (is_doubled_brace(at) || find_field(at, names) >= 0)
      continue;
    g_autofree char *list = g_strjoinv("}, {", (char **)names);
    g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                "has an unknown field at column %d. It takes {%s}, and {{ for a brace.",
                (int)(at - template) + 1, list);
    return FALSE;
  }
  return TRUE;
}

static gboolean word_has_brace(const char *word) {
  return word[strcspn(word, " {")] == '{';
}

/* Words without fields stay together, so that a script from right to left keeps their order. */
static const char *find_end(const char *start) {
  const char *end = start + strcspn(start, " ");
  for (const char *next = NULL;
       !word_has_brace(start) && *(next = end + strspn(end, " ")) && !word_has_brace(next);)
    end = next + strcspn(next, " ");
  return end;
}

const char *gcv_template_next(const char *template, const char *const *names, gboolean is_whole,
                              GcvFieldFunc get_field, gpointer data, GString *piece) {
  const char *at = template + strspn(template, " ");
  if (!*at)
    return NULL;
  const char *end = is_whole ? at + strlen(at) : find_end(at);
  g_string_truncate(piece, 0);
  while (at < end) {
    const int field = *at == '{' ? find_field(at, names) : -1;
    if (field < 0) {
      g_string_append_c(piece, *at);
      at += 1 + is_doubled_brace(at);
      continue;
    }
    const char *value = get_field(field, data);
    if (!value) {
      g_string_truncate(piece, 0);
      break;
    }
    g_string_append_len(piece, value, (gssize)strnlen(value, MAX_BYTES));
    at += strlen(names[field]) + 2;
  }
  return end;
}
