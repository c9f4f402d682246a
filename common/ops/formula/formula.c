#include "common/ops/formula/formula.h"

#include <string.h>

#define NO_TERM (-1)

static const char *const variables[GCV_N_VARIABLES] = {
    "r",   "g",   "b",   "a",   "y",   "u",    "v",    "c0",   "c1",   "c2",   "c3", "r_2", "g_2",
    "b_2", "a_2", "y_2", "u_2", "v_2", "c0_2", "c1_2", "c2_2", "c3_2", "mask", "X",  "Y",   "W",
    "H",   "T",   "N",   "p0",  "p1",  "p2",   "p3",   "p4",   "p5",   "p6",   "p7"};

static const struct {
  const char *name;
  GcvStep step;
  int n_inputs;
} functions[] = {
    {"min", GCV_STEP_MIN, 2},     {"max", GCV_STEP_MAX, 2},         {"abs", GCV_STEP_ABS, 1},
    {"clamp", GCV_STEP_CLAMP, 3}, {"mix", GCV_STEP_MIX, 3},         {"sqrt", GCV_STEP_SQRT, 1},
    {"pow", GCV_STEP_POW, 2},     {"exp", GCV_STEP_EXP, 1},         {"log", GCV_STEP_LOG, 1},
    {"sin", GCV_STEP_SIN, 1},     {"hypot", GCV_STEP_MAGNITUDE, 2}, {"atan2", GCV_STEP_ATAN2, 2},
    {"cos", GCV_STEP_COS, 1},     {"floor", GCV_STEP_FLOOR, 1},     {"round", GCV_STEP_ROUND, 1}};

/* Longer signs come first. */
static const struct {
  const char *sign;
  int precedence;
  GcvStep step;
  gboolean swaps;
} operators[] = {{"||", 1, GCV_STEP_EITHER},
                 {"&&", 2, GCV_STEP_BOTH},
                 {"==", 6, GCV_STEP_IS_EQUAL},
                 {"!=", 6, GCV_STEP_IS_UNEQUAL},
                 {"<=", 7, GCV_STEP_IS_AT_MOST},
                 {">=", 7, GCV_STEP_IS_AT_MOST, TRUE},
                 {"<<", 8, GCV_STEP_SHIFT_LEFT},
                 {">>", 8, GCV_STEP_SHIFT_RIGHT},
                 {"|", 3, GCV_STEP_OR},
                 {"^", 4, GCV_STEP_XOR},
                 {"&", 5, GCV_STEP_AND},
                 {"<", 7, GCV_STEP_IS_LESS},
                 {">", 7, GCV_STEP_IS_LESS, TRUE},
                 {"+", 9, GCV_STEP_ADD},
                 {"-", 9, GCV_STEP_SUBTRACT},
                 {"*", 10, GCV_STEP_PRODUCT},
                 {"/", 10, GCV_STEP_QUOTIENT},
                 {"%", 10, GCV_STEP_REMAINDER}};

typedef struct {
  const char *text, *at; /* a byte for each of the user's characters */
  GArray *terms;
  GHashTable *names; /* to a term's index, plus 1 */
  guint64 variables;
  int nesting;
  GError *error;
} Parser;

const char *gcv_variable_name(GcvVariable variable) {
  return variables[variable];
}

G_GNUC_PRINTF(3, 4) static int refuse(Parser *self, const char *where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (!self->error)
    self->error = g_error_new(GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, "expr, column %d: %s.",
                              (int)(where - self->text) + 1, cause);
  return NO_TERM;
}

/* Terms */

static const GcvTerm *term_at(const Parser *self, int index) {
  return &g_array_index(self->terms, GcvTerm, index);
}

static int add_term(Parser *self, GcvTerm term) {
  if (self->error)
    return NO_TERM;
  for (int i = 0; i < (int)self->terms->len; i++)
    if (memcmp(term_at(self, i), &term, sizeof term) == 0) /* NOLINT: 0 and -0 differ */
      return i;
  g_array_append_val(self->terms, term);
  return (int)self->terms->len - 1;
}

static int add_number(Parser *self, float number) {
  return add_term(self, (GcvTerm){GCV_TERM_NUMBER, .number = number});
}

static int add_step(Parser *self, GcvStep step, int n_inputs, const int *inputs) {
  GcvTerm term = {GCV_TERM_STEP, step, n_inputs};
  memcpy(term.inputs, inputs, n_inputs * sizeof *inputs);
  return add_term(self, term);
}

/* Tokens */

static const char *skip_space(Parser *self) {
  return self->at += strspn(self->at, " ");
}

static gboolean take(Parser *self, const char *sign) {
  const gboolean is_there = g_str_has_prefix(skip_space(self), sign);
  self->at += is_there ? strlen(sign) : 0;
  return is_there;
}

static gboolean starts_name(char character) {
  return g_ascii_isalpha(character) || character == '_';
}

static char *take_name(Parser *self) {
  const char *start = skip_space(self);
  while (starts_name(*self->at) || (self->at > start && g_ascii_isdigit(*self->at)))
    self->at++;
  return g_strndup(start, self->at - start);
}

static int refuse_token(Parser *self, const char *wanted) {
  const char *at = skip_space(self);
  if (*at == '=')
    return refuse(self, at, "= only names a value at the start; write == to compare");
  if (*at == ',')
    return refuse(self, at,
                  "a comma only splits a function's arguments; write 0.5 for a half, and "
                  "; between channels");
  if (!*at)
    return refuse(self, at, "it ends where %s must come", wanted);
  return g_ascii_isprint(*at) ? refuse(self, at, "%s must come here, not %c", wanted, *at)
                              : refuse(self, at, "this character has no meaning in a formula");
}

static void expect(Parser *self, const char *sign) {
  if (!self->error && !take(self, sign))
    refuse_token(self, sign);
}

/* Expressions */

static int parse_expression(Parser *self);

static int find_variable(const char *name) {
  for (int i = 0; i < GCV_N_VARIABLES; i++)
    if (strcmp(name, variables[i]) == 0)
      return i;
  return -1;
}

static int find_function(const char *name) {
  for (int i = 0; i < (int)G_N_ELEMENTS(functions); i++)
    if (strcmp(name, functions[i].name) == 0)
      return i;
  return -1;
}

static int parse_number(Parser *self) {
  const char *start = self->at;
  const float number = (float)g_ascii_strtod(start, (char **)&self->at);
  if (self->at == start)
    return refuse_token(self, "a value");
  self->at += *self->at == 'f' && !starts_name(self->at[1]);
  return isfinite(number) ? add_number(self, number)
                          : refuse(self, start, "this number is too large for f32");
}

/* min and max take any number of arguments. */
static int parse_call(Parser *self, const char *start, int function) {
  const GcvStep step = functions[function].step;
  const int wanted = functions[function].n_inputs;
  int inputs[GCV_MAX_STEP_INPUTS], count = 0;
  do {
    if (count == wanted && (step == GCV_STEP_MIN || step == GCV_STEP_MAX))
      inputs[0] = add_step(self, step, count--, inputs);
    if (count == wanted)
      break;
    inputs[count++] = parse_expression(self);
  } while (!self->error && take(self, ","));
  if (count < wanted || self->at[-1] == ',')
    return refuse(self, start, "%s takes %d argument%s", functions[function].name, wanted,
                  wanted > 1 ? "s" : "");
  expect(self, ")");
  return add_step(self, step, count, inputs);
}

static int refuse_name(Parser *self, const char *start, const char *name) {
  g_autofree char *lower = g_ascii_strdown(name, -1), *upper = g_ascii_strup(name, -1);
  const char *meant = find_variable(lower) >= 0 || find_function(lower) >= 0  ? lower
                      : find_variable(upper) >= 0 || g_str_equal(upper, "PI") ? upper
                                                                              : NULL;
  return meant ? refuse(self, start, "%s is unknown; write %s", name, meant)
               : refuse(self, start, "%.40s is no channel, function or value with a name", name);
}

static int parse_name(Parser *self) {
  const char *start = self->at;
  g_autofree char *name = take_name(self);
  const int function = find_function(name), variable = find_variable(name);
  if (function >= 0) {
    expect(self, "(");
    return self->error ? NO_TERM : parse_call(self, start, function);
  }
  if (g_hash_table_contains(self->names, name))
    return GPOINTER_TO_INT(g_hash_table_lookup(self->names, name)) - 1;
  if (variable < 0)
    return refuse_name(self, start, name);
  self->variables |= G_GUINT64_CONSTANT(1) << variable;
  return add_term(self, (GcvTerm){GCV_TERM_VARIABLE, variable});
}

static int parse_operand(Parser *self);

/* Runs a rule one level deeper. */
static int descend(Parser *self, int (*rule)(Parser *)) {
  if (self->error || self->nesting > GCV_MAX_NESTING)
    return refuse(self, self->at, "it has over %d levels of nesting", GCV_MAX_NESTING);
  self->nesting++;
  const int term = rule(self);
  self->nesting--;
  return term;
}

static int parse_prefixed(Parser *self, char sign) {
  const int term = descend(self, parse_operand);
  if (term == NO_TERM || sign == '+')
    return term;
  if (sign == '-')
    return term_at(self, term)->kind == GCV_TERM_NUMBER
               ? add_number(self, -term_at(self, term)->number)
               : add_step(self, GCV_STEP_NEGATE, 1, &term);
  return add_step(self, sign == '!' ? GCV_STEP_IS_EQUAL : GCV_STEP_XOR, 2,
                  (int[]){term, add_number(self, sign == '!' ? 0 : -1)});
}

static int parse_operand(Parser *self) {
  const char first = *skip_space(self);
  if (first && strchr("+-!~", first))
    return parse_prefixed(self, *self->at++);
  if (take(self, "(")) {
    const int term = parse_expression(self);
    expect(self, ")");
    return self->error ? NO_TERM : term;
  }
  return starts_name(first) ? parse_name(self) : parse_number(self);
}

/* In FFmpeg and on paper, ^ is a power. */
static gboolean could_be_exponent(const GcvTerm *term) {
  return term->kind == GCV_TERM_NUMBER &&
         (term->number == 2 || term->number == 3 || term->number != floorf(term->number));
}

static int parse_binary(Parser *self, int lowest) {
  int left = parse_operand(self);
  while (!self->error) {
    const char *start = skip_space(self);
    if (g_str_has_prefix(start, "**"))
      return refuse(self, start, "write pow(a, b) for a power");
    gsize i = 0;
    while (i < G_N_ELEMENTS(operators) && !g_str_has_prefix(start, operators[i].sign))
      i++;
    if (i == G_N_ELEMENTS(operators) || operators[i].precedence < lowest)
      return left;
    take(self, operators[i].sign);
    if (operators[i].step == GCV_STEP_XOR) {
      Parser ahead = *self;
      const int next =
          g_ascii_isdigit(*skip_space(&ahead)) || *ahead.at == '.' ? parse_number(&ahead) : NO_TERM;
      g_clear_error(&ahead.error);
      if (next != NO_TERM && could_be_exponent(term_at(self, next)))
        return refuse(self, start, "^ is C's exclusive or; write pow(a, b) for a power");
    }
    const int right = parse_binary(self, operators[i].precedence + 1);
    left = add_step(self, operators[i].step, 2,
                    operators[i].swaps ? (int[]){right, left} : (int[]){left, right});
  }
  return NO_TERM;
}

static int parse_choice(Parser *self) {
  const int condition = parse_binary(self, 0);
  if (self->error || !take(self, "?"))
    return condition;
  const int chosen = parse_expression(self);
  expect(self, ":");
  return add_step(self, GCV_STEP_CHOOSE, 3, (int[]){chosen, parse_expression(self), condition});
}

static int parse_expression(Parser *self) {
  return descend(self, parse_choice);
}

/* Statements */

static void parse_statement(Parser *self, GcvFormula *formula) {
  const char *start = skip_space(self);
  g_autofree char *name = take_name(self);
  const gboolean is_named = *name && !g_str_has_prefix(skip_space(self), "==") && take(self, "=");
  if (is_named && (find_variable(name) >= 0 || find_function(name) >= 0))
    refuse(self, start, "%s has a meaning already; give a channel's value with no name, in order",
           name);
  if (!is_named && formula->n_outputs == GCV_MAX_CHANNELS)
    refuse(self, start, "it gives over %d channels", GCV_MAX_CHANNELS);
  self->at = is_named ? self->at : start;
  const int term = parse_expression(self);
  if (!self->error && *skip_space(self) && !take(self, ";"))
    refuse_token(self, "an operator or ;");
  if (!self->error && is_named)
    g_hash_table_insert(self->names, g_steal_pointer(&name), GINT_TO_POINTER(term + 1));
  else if (!self->error)
    formula->outputs[formula->n_outputs++] = term;
}

/* As pasted from a document. */
static char to_ascii(gunichar character) {
  if (g_unichar_isspace(character) || character == 0xfeff || character == 0x200b)
    return ' ';
  if (character == 0x2212 || character == 0x2013)
    return '-';
  if (character == 0xd7 || character == 0xb7 || character == 0xf7)
    return character == 0xf7 ? '/' : '*';
  if (character == '\'' || (character >= 0x2018 && character <= 0x201d))
    return '"';
  return (char)(character < 0x7f ? character : 0x7f);
}

static char *simplify(const char *given) {
  g_autofree char *valid =
      g_utf8_make_valid(given, (gssize)strnlen(given, 4 * GCV_MAX_FORMULA + 4));
  GString *text = g_string_new(NULL);
  for (const char *at = valid; *at; at = g_utf8_next_char(at))
    g_string_append_c(text, to_ascii(g_utf8_get_char(at)));
  char *first = text->str + strspn(text->str, " "), *last = strrchr(first, '"');
  if (*first == '"' && last > first && !last[1 + strspn(last + 1, " ")])
    *first = *last = ' ';
  return g_string_free(text, FALSE);
}

GcvFormula *gcv_formula_parse(const char *text, GError **error) {
  g_autofree char *simple = simplify(text ? text : "");
  g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(GcvTerm));
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Parser self = {simple, simple, terms, names};
  GcvFormula head = {0};
  if (strlen(simple) > GCV_MAX_FORMULA)
    refuse(&self, simple + GCV_MAX_FORMULA, "it is over %d characters long", GCV_MAX_FORMULA);
  if (strstr(simple, "PI"))
    g_hash_table_insert(names, g_strdup("PI"), GINT_TO_POINTER(add_number(&self, (float)G_PI) + 1));
  while (!self.error && *skip_space(&self))
    parse_statement(&self, &head);
  if (head.n_outputs == 0)
    refuse(&self, self.at, "it gives no channel; end it with a value that has no name");
  if (self.error) {
    g_propagate_error(error, self.error);
    return NULL;
  }
  head.variables = self.variables;
  head.n_terms = (int)terms->len;
  GcvFormula *formula = g_malloc(sizeof head + terms->len * sizeof(GcvTerm));
  *formula = head;
  memcpy(formula->terms, terms->data, terms->len * sizeof(GcvTerm));
  return formula;
}
