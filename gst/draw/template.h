/* Text with fields in braces, as in "{label} {score}". A doubled brace stands for itself. */
#pragma once

#include <glib.h>

#define GCV_MAX_TEMPLATE 1024

/* Gives a field's value by its place among the names, or NULL if it has none. */
typedef const char *(*GcvFieldFunc)(int field, gpointer data);

/* The names end with NULL. */
gboolean gcv_template_check(const char *template, const char *const *names, GError **error);
/* Fills in the next piece: a word with fields, or words without. One that lacks a field's value is
 * left empty. Returns where the piece after it starts, or NULL if there was none. With `is_whole`,
 * the whole template is one piece. */
const char *gcv_template_next(const char *template, const char *const *names, gboolean is_whole,
                              GcvFieldFunc get_field, gpointer data, GString *piece);
