#include "common/rows/threads.h"

#include <stdatomic.h>

#include "common/rows/rows.h"

#define MAX_THREADS 64
/* Waking a thread takes about this many microseconds, so waiting that long awake loses little. */
#define SPIN_TIME 60

/* The bands that a thread has still to do. It takes the first, and others take from the end. */
typedef struct {
  _Alignas(guint64) guint32 first;
  guint32 end;
} Bands;

typedef struct {
  _Alignas(GCV_CACHE_LINE) _Atomic Bands bands;
} Share;

typedef struct {
  Share shares[MAX_THREADS];
  int n_threads, height, band_height;
  GcvBandFunc func;
  gpointer data;
  GList link;
  guint64 vacancies; /* a bit for each share that has no thread; in the queue unless 0 */
  atomic_int n_helping;
} Job;

static struct {
  GMutex lock;
  GCond helper_left;
  GQueue jobs;
  GThreadPool *threads;
  int n_awake, n_helping; /* of its threads */
  int n_sleeping;         /* callers */
  _Alignas(GCV_CACHE_LINE) atomic_int n_vacancies;
} pool;

int gcv_count_threads(int wanted) {
  static gsize n_cores;
  if (g_once_init_enter(&n_cores))
    g_once_init_leave(&n_cores, MIN(g_get_num_processors(), MAX_THREADS));
  return wanted > 0 ? MIN(wanted, (int)n_cores) : (int)n_cores;
}

static void relax(void) {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

/* All helpers come at once, and GMutex would put them to sleep. */
static void lock_pool(void) {
  for (int attempt = 0; attempt < 500; attempt++) {
    if (g_mutex_trylock(&pool.lock))
      return;
    for (int i = 0; i < 4; i++)
      relax();
  }
  g_mutex_lock(&pool.lock);
}

static gboolean spin_until(atomic_int *number, gboolean is_zero) {
  const gint64 deadline = g_get_monotonic_time() + SPIN_TIME;
  for (int i = 1; (*number == 0) != is_zero; i++) {
    if (i % 16 == 0 && g_get_monotonic_time() > deadline)
      return FALSE;
    relax();
  }
  return TRUE;
}

static gboolean take_first(Share *share, int *band) {
  Bands bands = share->bands;
  while (
      bands.first < bands.end &&
      !atomic_compare_exchange_weak(&share->bands, &bands, ((Bands){bands.first + 1, bands.end}))) {
  }
  *band = (int)bands.first;
  return bands.first < bands.end;
}

/* Refills an empty share with half of another. */
static gboolean steal(Job *job, int thread) {
  for (int i = 1; i < job->n_threads; i++) {
    Share *other = &job->shares[(thread + i) % job->n_threads];
    for (Bands bands = other->bands; bands.first < bands.end;) {
      const guint32 middle = (bands.first + bands.end) / 2;
      if (atomic_compare_exchange_weak(&other->bands, &bands, ((Bands){bands.first, middle}))) {
        job->shares[thread].bands = (Bands){middle, bands.end};
        return TRUE;
      }
    }
  }
  return FALSE;
}

static void work(Job *job, int thread) {
  do {
    for (int band = 0; take_first(&job->shares[thread], &band);) {
      const int top = band * job->band_height;
      job->func(job->data, thread, top, MIN(top + job->band_height, job->height));
    }
  } while (steal(job, thread));
}

static void close_vacancies(Job *job, guint64 closed) {
  if (job->vacancies && job->vacancies == closed)
    g_queue_unlink(&pool.jobs, &job->link);
  job->vacancies &= ~closed;
  pool.n_vacancies -= __builtin_popcountll(closed);
}

/* Unlocks. Each thread wakes two more, since waking all would hold up the first for long. */
static void wake_helpers(void) {
  const int wanted = MIN(pool.n_helping + pool.n_vacancies, gcv_count_threads(0) - 1);
  const int count = CLAMP(wanted - pool.n_awake, 0, 2);
  pool.n_awake += count;
  g_mutex_unlock(&pool.lock);
  for (int i = 0; i < count; i++)
    g_thread_pool_push(pool.threads, &pool, NULL);
}

/* Takes the share that it had last if it can, whose rows may still be in its cache. */
static void help_with(Job *job, int *thread) {
  if (!(job->vacancies >> *thread & 1))
    *thread = __builtin_ctzll(job->vacancies);
  close_vacancies(job, 1ULL << *thread);
  job->n_helping++;
  pool.n_helping++;
  wake_helpers();
  work(job, *thread);
  lock_pool();
  close_vacancies(job, job->vacancies);
  pool.n_helping--;
  if (--job->n_helping == 0 && pool.n_sleeping > 0)
    g_cond_broadcast(&pool.helper_left);
}

static void help(gpointer unused, gpointer no_data) {
  int thread = 0;
  gboolean is_needed = TRUE;
  lock_pool();
  while (is_needed || pool.jobs.head) {
    if (pool.jobs.head) {
      help_with(pool.jobs.head->data, &thread);
      is_needed = TRUE;
      continue;
    }
    g_mutex_unlock(&pool.lock);
    is_needed = spin_until(&pool.n_vacancies, FALSE);
    lock_pool();
  }
  pool.n_awake--;
  g_mutex_unlock(&pool.lock);
}

static void offer(Job *job) {
  job->link = (GList){job};
  job->vacancies = (G_MAXUINT64 >> (64 - job->n_threads)) - 1;
  lock_pool();
  if (!pool.threads)
    pool.threads = g_thread_pool_new(help, NULL, gcv_count_threads(0) - 1, FALSE, NULL);
  g_queue_push_tail_link(&pool.jobs, &job->link);
  pool.n_vacancies += job->n_threads - 1;
  wake_helpers();
}

/* Waits only for helpers that have begun, so a busy pool holds nobody up. */
static void withdraw(Job *job) {
  lock_pool();
  close_vacancies(job, job->vacancies);
  g_mutex_unlock(&pool.lock);
  if (spin_until(&job->n_helping, TRUE))
    return;
  lock_pool();
  pool.n_sleeping++;
  while (job->n_helping > 0)
    g_cond_wait(&pool.helper_left, &pool.lock);
  pool.n_sleeping--;
  g_mutex_unlock(&pool.lock);
}

void gcv_share_bands(int n_threads, int height, int band_height, GcvBandFunc func, gpointer data) {
  const gint64 n_bands = gcv_divide_up(height, band_height);
  Job job;
  job.n_threads = n_threads = (int)CLAMP(n_bands, 1, n_threads);
  job.height = height;
  job.band_height = band_height;
  job.func = func;
  job.data = data;
  atomic_init(&job.n_helping, 0);
  for (int i = 0; i < n_threads; i++)
    atomic_init(&job.shares[i].bands,
                ((Bands){n_bands * i / n_threads, n_bands * (i + 1) / n_threads}));
  if (n_threads > 1)
    offer(&job);
  work(&job, 0);
  if (n_threads > 1)
    withdraw(&job);
}

typedef struct {
  const GcvRoutine *routine;
  const GcvCpuRun *run;
  GcvRowsFunc func;
  gpointer data;
} Split;

static void run_rows(gpointer data, int thread, int top, int bottom) {
  const Split *split = data;
  const GcvCpuRun run = gcv_run_of_thread(split->run, thread);
  split->func(split->routine, &run, top, bottom, split->data);
}

void gcv_split_rows(const GcvRoutine *routine, const GcvCpuRun *run, int height, int band_height,
                    GcvRowsFunc func, gpointer data) {
  gcv_share_bands(run->n_threads, height, band_height, run_rows,
                  &(Split){routine, run, func, data});
}
