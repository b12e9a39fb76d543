/*
 * The calling thread, worker 0, takes tasks like the others, and a job ends when its tasks have. So
 * it never waits for a worker that was too slow to take one, and no lock lies on the way. Nothing
 * calls sched_yield(), which on a busy machine gives away a whole time slice.
 */
#include "base/thread_pool.h"

#include "base/backoff.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/os/clock.h"
#include "base/os/cpus.h"
#include "base/os/threads.h"

#include <math.h>
#include <string.h>

/* Starting and joining a thread takes 60 to 200 us; handing a job to a running one, about 1 us. */
static const double NS_TO_START = 200e3, NS_TO_WAKE = 8e3;
/* Many time slices. Waiting for one at the end does not matter, so such a job keeps its threads. */
static const double NS_OF_LONG_JOB = 50e6;
static const double SECONDS_TO_SPIN = 200e-6, SECONDS_TO_MEASURE = 1e-3;

/* The load is the machine's, so each call learns from those before it. */
static lg_backoff_t backoff;

typedef _Atomic int64_t counter_t;

typedef struct {
    int workers;
    bool backs_off;
    lg_task_t *work, *merge;
    void *context;
    counter_t failed_task; /* INT64_MAX if none has */
    int64_t first_ticket;
    logit_status_t status;
    char message[LG_MESSAGE_SIZE];
} job_t;

typedef struct {
    _Alignas(64) counter_t invitations; /* to look for tasks, or to leave */
    struct lg_pool_threads *threads;
    lg_thread_t thread;
    /* Asleep until *awaited >= wanted; or awake, and `awaited` is NULL. */
    _Alignas(64) const counter_t *_Atomic awaited;
    counter_t wanted;
    lg_semaphore_t wakeup;
    _Alignas(64) _Atomic double seconds_spun;
} worker_t;

/* Tasks are numbered through all of a pool's jobs by tickets, so that a worker that comes late
 * cannot take a task of one job for that of another. */
typedef struct lg_pool_threads {
    _Alignas(64) counter_t next_ticket;
    counter_t end_ticket;
    atomic_int n_active; /* workers that may take tasks */
    job_t *job;          /* only for the owner, and whoever holds a ticket */
    _Alignas(64) counter_t n_finished;
    _Alignas(64) atomic_int n_started; /* with the owner */
    atomic_int owners_cpu;
    atomic_bool leaving;
    lg_thread_pool_t *pool;
    lg_mutex_t failure_lock;
    _Alignas(64) struct {
        double start, work; /* the time, and seconds_worked() then */
        double last_job_end;
    } measured;
    worker_t workers[LG_MAX_THREADS];
} threads_t;

/* Whether the counter got there in time. */
static bool spin(worker_t *self, const counter_t *counter, int64_t value)
{
    const double start = lg_seconds_now(), spun_before = self->seconds_spun;
    for (;;) {
        for (int k = 0; k < 1000 && *counter < value; k++) continue;
        const double seconds = lg_seconds_now() - start;
        atomic_store_explicit(&self->seconds_spun, spun_before + fmin(seconds, SECONDS_TO_SPIN),
                              memory_order_relaxed);
        if (*counter >= value) return true;
        if (seconds >= SECONDS_TO_SPIN) return false;
    }
}

/* Waits are mostly short, so spin first. Only the owner may run the progress callback, so it goes
 * on doing that while others work. */
static void await(threads_t *threads, int worker, const counter_t *counter, int64_t value)
{
    worker_t *self = &threads->workers[worker];
    lg_thread_pool_t *pool = threads->pool;
    if (*counter >= value || spin(self, counter, value)) return;
    self->wanted = value;
    self->awaited = counter;
    while (*counter < value) {
        const bool reports = !worker && pool->progress &&
                             lg_report_progress(pool, pool->latest_stage, NAN) == LOGIT_OK;
        lg_semaphore_wait(&self->wakeup, reports ? LG_SECONDS_BETWEEN_REPORTS : INFINITY);
    }
    self->awaited = NULL;
}

static void wake_if_ready(worker_t *worker, const counter_t *counter)
{
    if (worker->awaited == counter && *counter >= worker->wanted)
        lg_semaphore_post(&worker->wakeup);
}

static void invite(worker_t *worker)
{
    worker->invitations++;
    wake_if_ready(worker, &worker->invitations);
}

/* Tasks after a failed one are skipped, so the lowest failure is found whatever the timing. */
static void attempt(threads_t *threads, job_t *job, lg_task_t *step, int64_t task, int worker)
{
    if (task >= job->failed_task) return;
    const logit_status_t status = step(job->context, task, worker);
    if (status == LOGIT_OK) return;
    lg_mutex_lock(&threads->failure_lock);
    if (task < job->failed_task) {
        job->failed_task = task;
        job->status = status;
        memcpy(job->message, logit_last_error(), LG_MESSAGE_SIZE);
    }
    lg_mutex_unlock(&threads->failure_lock);
}

/* Runs the next task, if there is one for this worker. */
static bool take_task(threads_t *threads, int worker)
{
    int64_t ticket = threads->next_ticket;
    do {
        if (ticket >= threads->end_ticket || worker >= threads->n_active) return false;
    } while (!atomic_compare_exchange_weak(&threads->next_ticket, &ticket, ticket + 1));
    job_t *job = threads->job;
    const int64_t task = ticket - job->first_ticket;
    attempt(threads, job, job->work, task, worker);
    if (job->merge) {
        await(threads, worker, &threads->n_finished, ticket);
        attempt(threads, job, job->merge, task, worker);
    }
    const int may_be_waiting = job->merge ? job->workers : 1;
    threads->n_finished++; /* from here, the job may be gone */
    for (int m = 0; m < may_be_waiting; m++)
        wake_if_ready(&threads->workers[m], &threads->n_finished);
    return true;
}

static void *worker_loop(void *argument)
{
    worker_t *self = argument;
    threads_t *threads = self->threads;
    const int worker = (int)(self - threads->workers);
    const lg_thread_t own = lg_thread_self();
    lg_thread_avoid_cpu(&own, threads->owners_cpu); /* in case it displaced the owner */
    for (int64_t seen; seen = self->invitations, !threads->leaving;) {
        while (take_task(threads, worker)) continue;
        await(threads, worker, &self->invitations, seen + 1);
    }
    return NULL;
}

/* Linux often puts a thread on the CPU of the one that woke it, even while others are idle, and
 * takes milliseconds to part them. There it could only take time from the owner. */
static void reserve_owners_cpu(threads_t *threads)
{
    const int cpu = lg_current_cpu();
    if (cpu == threads->owners_cpu) return;
    threads->owners_cpu = cpu;
    for (int m = 1; m < threads->n_started; m++)
        lg_thread_avoid_cpu(&threads->workers[m].thread, cpu);
}

/* Starts as many of the threads as the system allows. */
static void start_workers(threads_t *threads, int workers)
{
    for (; threads->n_started < workers; threads->n_started++) {
        worker_t *worker = &threads->workers[threads->n_started];
        worker->threads = threads;
        lg_semaphore_init(&worker->wakeup);
        if (!lg_thread_start(&worker->thread, worker_loop, worker)) {
            lg_semaphore_destroy(&worker->wakeup);
            break;
        }
        lg_thread_avoid_cpu(&worker->thread, threads->owners_cpu);
    }
}

/* The CPU time of all the workers, without their spinning. */
static double seconds_worked(const threads_t *threads)
{
    double sum = 0;
    for (const worker_t *worker = threads->workers; worker < threads->workers + threads->n_started;
         worker++)
        sum += lg_thread_seconds(&worker->thread) - worker->seconds_spun;
    return sum;
}

/* Records what the threads have gained since the last call, or `least` if that is more. Reading
 * their clocks takes a system call each, so short jobs are measured together. */
static void measure_gain(threads_t *threads, double now, double least)
{
    const double work = seconds_worked(threads);
    const double gain = (work - threads->measured.work) - (now - threads->measured.start);
    if (threads->n_active > 1)
        lg_backoff_record(&backoff, now, threads->n_active, fmax(gain, least));
    threads->measured.start = now;
    threads->measured.work = work;
}

static void measure_if_due(threads_t *threads, double now)
{
    if (threads->n_active > 1 && now - threads->measured.start > SECONDS_TO_MEASURE)
        measure_gain(threads, now, -INFINITY);
}

/* After a long gap between jobs, the owner may have lost time in waiting for a file or a callback,
 * which is no fault of the threads. */
static bool has_been_away(const threads_t *threads, double now)
{
    return now - threads->measured.last_job_end > SECONDS_TO_MEASURE;
}

/* Sets how many workers may take the job's tasks. It comes before they are invited. */
static void set_active(threads_t *threads, const job_t *job, double now)
{
    const int count =
        job->backs_off ? lg_backoff_threads(&backoff, now, job->workers) : job->workers;
    if (count == threads->n_active) return;
    if (threads->n_active <= 1) measure_gain(threads, now, 0);
    threads->n_active = count;
}

static void run_job(threads_t *threads, job_t *job, int64_t n_tasks)
{
    double now = lg_seconds_now();
    if (threads->n_active > 1 && has_been_away(threads, now)) measure_gain(threads, now, 0);
    set_active(threads, job, now);
    job->first_ticket = threads->end_ticket;
    threads->job = job;
    threads->end_ticket += n_tasks;
    for (int n_invited = 1;;) {
        if (threads->n_active > 1) reserve_owners_cpu(threads);
        if (n_invited < threads->n_active) start_workers(threads, threads->n_active);
        for (; n_invited < threads->n_active; n_invited++) invite(&threads->workers[n_invited]);
        n_invited = threads->n_active;
        if (!take_task(threads, 0) || threads->next_ticket == threads->end_ticket) break;
        measure_if_due(threads, now = lg_seconds_now());
        set_active(threads, job, now);
    }
    await(threads, 0, &threads->n_finished, threads->end_ticket);
    measure_if_due(threads, threads->measured.last_job_end = lg_seconds_now());
}

static logit_status_t make_threads(lg_thread_pool_t *pool)
{
    LG_CHECK(LG_NEW_ZEROED(pool->threads, 1));
    threads_t *threads = pool->threads;
    threads->pool = pool;
    threads->n_started = 1;
    threads->workers[0].thread = lg_thread_self();
    lg_semaphore_init(&threads->workers[0].wakeup);
    lg_mutex_init(&threads->failure_lock);
    return LOGIT_OK;
}

static logit_status_t run(lg_thread_pool_t *pool, int workers, int64_t n_tasks, lg_task_t *work,
                          lg_task_t *merge, void *context, bool may_be_long)
{
    workers = (int)LG_MIN(workers, n_tasks);
    if (workers <= 1 || pool->busy) {
        for (int64_t task = 0; task < n_tasks; task++) {
            LG_CHECK(work(context, task, 0));
            if (merge) LG_CHECK(merge(context, task, 0));
        }
        return LOGIT_OK;
    }
    if (!pool->threads) LG_CHECK(make_threads(pool));
    const bool is_long = may_be_long && pool->latest_estimate > NS_OF_LONG_JOB;
    job_t job = {workers, !is_long, work, merge, context, INT64_MAX};
    pool->latest_estimate = 0;
    pool->busy = true;
    run_job(pool->threads, &job, n_tasks);
    pool->busy = false;
    if (job.status != LOGIT_OK) return lg_fail(job.status, "%s", job.message);
    return pool->cancelled ? lg_report_progress(pool, pool->latest_stage, NAN) : LOGIT_OK;
}

/* It always backs off: tasks that are merged in order can stall one another at every task. */
logit_status_t lg_parallel_reduce(lg_thread_pool_t *pool, int workers, int64_t n_tasks,
                                  lg_task_t *work, lg_task_t *merge, void *context)
{
    return run(pool, workers, n_tasks, work, merge, context, false);
}

logit_status_t lg_parallel_for(lg_thread_pool_t *pool, int workers, int64_t n_tasks,
                               lg_task_t *work, void *context)
{
    return run(pool, workers, n_tasks, work, NULL, context, true);
}

int lg_pool_workers(lg_thread_pool_t *pool, double nanoseconds)
{
    if (pool->busy) return 1;
    pool->latest_estimate = nanoseconds;
    const double affordable = nanoseconds / (pool->threads ? NS_TO_WAKE : NS_TO_START);
    if (affordable < 2) return 1;
    if (!pool->size) pool->size = lg_default_threads();
    return (int)LG_MIN(affordable, LG_MIN(pool->size, LG_MAX_THREADS));
}

void lg_pool_start(lg_thread_pool_t *pool, const logit_options_t *options)
{
    *pool = (lg_thread_pool_t){.size = (int)lg_option_integer(options, LG_OPT_threads),
                               .owner = lg_thread_id(),
                               .latest_stage = "working"};
    pool->progress = lg_options_progress(options, &pool->progress_context);
    if (pool->progress) pool->next_report = lg_seconds_now() + lg_options_progress_delay(options);
}

/* A descheduled thread must run once more to end, so that wait counts as a loss too. */
static void join_workers(threads_t *threads)
{
    const double start = lg_seconds_now();
    measure_gain(threads, start, has_been_away(threads, start) ? 0 : -INFINITY);
    threads->leaving = true;
    for (int m = 1; m < threads->n_started; m++) invite(&threads->workers[m]);
    for (int m = 1; m < threads->n_started; m++) lg_thread_join(&threads->workers[m].thread);
    const double end = lg_seconds_now();
    lg_backoff_record(&backoff, end, threads->n_started, start - end);
}

void lg_pool_stop(lg_thread_pool_t *pool)
{
    threads_t *threads = pool->threads;
    if (!threads) return;
    if (threads->n_started > 1) join_workers(threads);
    for (int m = 0; m < threads->n_started; m++) lg_semaphore_destroy(&threads->workers[m].wakeup);
    lg_mutex_destroy(&threads->failure_lock);
    lg_free(threads);
    pool->threads = NULL;
}
