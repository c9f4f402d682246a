#include "common/onnx/classes.h"

#include <glib/gstdio.h>
#include <string.h>

#define MAX_CLASSES 100000
#define MAX_FILE_MB 16
#define QUOTED "(?<quote>['\"])(?<name>(?:\\\\.|(?!\\k<quote>)[^\\\\\\n]){0,999})\\k<quote>"
#define DICTIONARY_ENTRY "['\"]?(?<index>\\d{1,9})['\"]?\\s*:\\s*" QUOTED
#define LINE "^[ \\t]*(?:(?<index>\\d{1,9}):[ \\t]+)?(?<name>[^\\r\\n]*?)[ \\t]*\\r?$"

/* JSON writes what is not ASCII as \uXXXX. */
static char *unescape(const char *text) {
  GString *plain = g_string_new(NULL);
  for (const char *at = text; *at; at++) {
    if (at[0] == '\\' && at[1] == 'u' && strspn(at + 2, "0123456789abcdefABCDEF") >= 4) {
      g_autofree char *digits = g_strndup(at + 2, 4);
      g_string_append_unichar(plain, g_ascii_strtoull(digits, NULL, 16));
      at += 5;
    } else {
      at += at[0] == '\\' && at[1];
      g_string_append_c(plain, *at);
    }
  }
  return g_string_free(plain, FALSE);
}

static GArray *parse(const char *given) {
  g_autofree char *text = g_strstrip(g_strdup(given ? given : ""));
  const char *pattern = *text == '{' ? DICTIONARY_ENTRY : *text == '[' ? QUOTED : LINE;
  g_autoptr(GRegex) regex =
      g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF | G_REGEX_RAW, 0, NULL);
  GArray *classes = g_array_new(FALSE, TRUE, sizeof(GQuark));
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(regex, text, 0, &match); *text && g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *number = g_match_info_fetch_named(match, "index");
    g_autofree char *written = g_match_info_fetch_named(match, "name");
    g_autofree char *plain = unescape(written), *name = g_utf8_make_valid(plain, -1);
    const guint64 index = number && *number ? g_ascii_strtoull(number, NULL, 10) : classes->len;
    if (index >= MAX_CLASSES)
      break;
    g_array_set_size(classes, MAX(classes->len, index + 1));
    g_array_index(classes, GQuark, index) = *name ? g_quark_from_string(name) : 0;
  }
  return classes;
}

GArray *gcv_classes_of_model(const GcvModel *model) {
  g_autofree char *text = gcv_model_find(model, "names", "(.+)");
  if (!text)
    text = gcv_model_find(model, "id2label", "(.+)");
  if (!text)
    text = gcv_model_find(model, NULL, "\"id2label\"\\s*:\\s*(\\{[^}]*+\\})");
  return parse(text);
}

GArray *gcv_classes_read(const char *path, GError **error) {
  g_autofree char *bytes = NULL;
  gsize size = 0;
  GStatBuf status;
  if (g_stat(path, &status) == 0 &&
      (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_MB << 20)) {
    (void)GCV_MODEL_REFUSE(error, "It must be a file of at most %d MB.", MAX_FILE_MB);
    return NULL;
  }
  if (!g_file_get_contents(path, &bytes, &size, error))
    return NULL;
  /* As Notepad and PowerShell save it. */
  const gboolean is_wide = g_str_has_prefix(bytes, "\xff\xfe");
  g_autofree char *text =
      is_wide ? g_utf16_to_utf8((gunichar2 *)bytes, (glong)size / 2, NULL, NULL, error)
              : g_steal_pointer(&bytes);
  return text ? parse(text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0)) : NULL;
}

void gcv_classes_complete(GArray *classes, int count) {
  g_array_set_size(classes, count);
  for (int i = 0; i < count; i++) {
    char number[16];
    g_snprintf(number, sizeof number, "%d", i);
    if (!g_array_index(classes, GQuark, i))
      g_array_index(classes, GQuark, i) = g_quark_from_string(number);
  }
}
