#include "common/ops/filter/median.h"

/* Until slots are given out, a value is numbered as the comparison that makes it. */
static int compare(GArray *all, int first, int second, gboolean is_max) {
  g_array_append_vals(all, &(GcvComparison){(int)all->len, first, second, is_max}, 1);
  return (int)all->len - 1;
}

typedef struct {
  const int *values;
  int count, step;
} List;

static List every_other(List list, int first) {
  return (List){list.values + (list.count > first ? first * list.step : 0),
                (list.count + 1 - first) / 2, 2 * list.step};
}

/* Batcher's odd-even merge, for sorted lists of any length. */
static void merge(GArray *all, List a, List b, int *merged) {
  const int count = a.count + b.count;
  if (a.count == 0 || b.count == 0) {
    const List *rest = a.count ? &a : &b;
    for (gsize i = 0; i < (gsize)count; i++)
      merged[i] = rest->values[i * rest->step];
    return;
  }
  g_autofree int *parts = g_new0(int, count);
  const int n_even = (a.count + 1) / 2 + (b.count + 1) / 2, n_odd = count - n_even;
  if (count == 2) {
    merged[0] = compare(all, *a.values, *b.values, FALSE);
    merged[1] = compare(all, *a.values, *b.values, TRUE);
    return;
  }
  const int *even = parts, *odd = parts + n_even;
  merge(all, every_other(a, 0), every_other(b, 0), parts);
  merge(all, every_other(a, 1), every_other(b, 1), parts + n_even);
  *merged++ = even[0];
  for (int i = 0; i < n_odd || i + 1 < n_even; i++) {
    if (i < n_odd && i + 1 < n_even) {
      *merged++ = compare(all, odd[i], even[i + 1], FALSE);
      *merged++ = compare(all, odd[i], even[i + 1], TRUE);
    } else {
      *merged++ = i < n_odd ? odd[i] : even[i + 1];
    }
  }
}

/* Sorts values that come in sorted pieces of one length. */
static void sort(GArray *all, int *values, int count, int piece) {
  if (count <= piece)
    return;
  const int half = piece << (g_bit_storage(count / piece - 1) - 1);
  sort(all, values, half, piece);
  sort(all, values + half, count - half, piece);
  g_autofree int *halves = g_memdup2(values, count * sizeof *values);
  merge(all, (List){halves, half, 1}, (List){halves + half, count - half, 1}, values);
}

/* However many of the lower half come from the line, the median is at most the greatest of them. */
static int median_of_sorted(GArray *all, const int *shared, int n_shared, const int *line,
                            int length) {
  const int rank = (n_shared + length) / 2;
  if (n_shared == 0)
    return line[rank];
  int median = shared[rank];
  for (int i = 0; i < length; i++)
    median = compare(all, median, compare(all, shared[rank - 1 - i], line[i], TRUE), FALSE);
  return median;
}

/* For each value, the last comparison that needs it; 0 if none does. */
static int *find_last_uses(const GArray *all, int n_inputs, const int medians[2]) {
  int *last_uses = g_new0(int, all->len);
  last_uses[medians[0]] = last_uses[medians[1]] = G_MAXINT;
  for (int i = (int)all->len - 1; i >= n_inputs; i--) {
    const GcvComparison *made = &g_array_index(all, GcvComparison, i);
    if (last_uses[i]) {
      last_uses[made->first] = MAX(last_uses[made->first], i);
      last_uses[made->second] = MAX(last_uses[made->second], i);
    }
  }
  return last_uses;
}

/* Keeps the comparisons that the medians need, and reuses slots so that they stay in the cache. */
static GcvNetwork *prune(GArray *all, int n_inputs, const int medians[2]) {
  g_autofree int *last_uses = find_last_uses(all, n_inputs, medians);
  g_autofree int *free_slots = g_new(int, all->len);
  int n_free = 0;
  GcvComparison *values = &g_array_index(all, GcvComparison, 0);
  GcvNetwork *network = g_malloc0(sizeof *network + all->len * sizeof *values);
  network->n_inputs = network->n_slots = n_inputs;
  for (int i = n_inputs; i < (int)all->len; i++) {
    if (!last_uses[i])
      continue;
    const int read[] = {values[i].first, values[i].second};
    values[i].to = n_free ? free_slots[--n_free] : network->n_slots++;
    network->comparisons[network->n_comparisons++] =
        (GcvComparison){values[i].to, values[read[0]].to, values[read[1]].to, values[i].is_max};
    for (int k = 0; k < 2; k++)
      if (read[k] >= n_inputs && last_uses[read[k]] == i)
        free_slots[n_free++] = values[read[k]].to;
  }
  for (int k = 0; k < 2; k++)
    network->medians[k] = values[medians[k]].to;
  return network;
}

GcvNetwork *gcv_network_new(int lines, int length) {
  const int n_inputs = (lines + 1) * length, n_shared = (lines - 1) * length;
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(GcvComparison));
  g_autofree int *values = g_new0(int, n_inputs);
  for (int i = 0; i < n_inputs; i++)
    values[i] = compare(all, 0, 0, FALSE);
  for (int first = 0; first < n_inputs; first += length)
    sort(all, values + first, length, 1);
  int *shared = values + length;
  sort(all, shared, n_shared, length);

  int medians[2];
  medians[0] = median_of_sorted(all, shared, n_shared, values, length);
  medians[1] = median_of_sorted(all, shared, n_shared, shared + n_shared, length);
  GcvNetwork *network = prune(all, n_inputs, medians);
  g_assert(network->n_slots <= gcv_network_most_slots(lines, length));
  return network;
}
