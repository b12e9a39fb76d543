#include "base/team.h"

#include "base/cpus.h"
#include "base/memory.h"
#include "base/options.h"

#include <math.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <time.h>

/* Starting and joining a thread takes 60 to 200 us; handing a job to a running one, about 1 us. */
static const double NS_TO_START = 200e3, NS_TO_WAKE = 8e3;
static const double SECONDS_TO_SPIN = 200e-6, SECONDS_BETWEEN_REPORTS = 0.05;

typedef struct {
    int workers;
    int64_t n_tasks;
    lg_task_t *work, *merge;
    void *context;
    _Atomic int64_t next_task, next_merge;
    _Atomic int64_t failed_task; /* n_tasks if none has */
    logit_status_t status;
    char message[LG_MESSAGE_SIZE];
} job_t;

typedef struct {
    struct lg_crew *crew;
    pthread_t thread;
    int worker;
    int64_t jobs_seen;
} member_t;

typedef struct lg_crew {
    lg_team_t *team;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    job_t *job; /* NULL tells the members to leave */
    _Atomic int64_t jobs_posted, members_done;
    int n_members;
    member_t members[LG_MAX_THREADS - 1];
} crew_t;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Only the owner may run the callback, so it must go on doing so while others work. */
static void report_while_waiting(crew_t *crew, const _Atomic int64_t *counter, int64_t value)
{
    lg_team_t *team = crew->team;
    while (*counter < value && lg_team_report(team, team->latest_stage, NAN) == LOGIT_OK) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        const long nanoseconds = until.tv_nsec + (long)(1e9 * SECONDS_BETWEEN_REPORTS);
        until =
            (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
        pthread_mutex_lock(&crew->mutex);
        if (*counter < value) pthread_cond_timedwait(&crew->changed, &crew->mutex, &until);
        pthread_mutex_unlock(&crew->mutex);
    }
}

/* Waits are mostly short, so spin first. Yielding keeps that harmless on a crowded machine. */
static void await(crew_t *crew, _Atomic int64_t *counter, int64_t value)
{
    if (*counter >= value) return;
    for (const double end = seconds_now() + SECONDS_TO_SPIN; seconds_now() < end; sched_yield())
        for (int spin = 0; spin < 1000; spin++)
            if (*counter >= value) return;
    if (pthread_equal(crew->team->owner, pthread_self()) && crew->team->progress)
        report_while_waiting(crew, counter, value);
    pthread_mutex_lock(&crew->mutex);
    while (*counter < value) pthread_cond_wait(&crew->changed, &crew->mutex);
    pthread_mutex_unlock(&crew->mutex);
}

static void advance(crew_t *crew, _Atomic int64_t *counter)
{
    pthread_mutex_lock(&crew->mutex);
    ++*counter;
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->mutex);
}

/* Tasks after a failed one are skipped, so the lowest failure is found whatever the timing. */
static void attempt(crew_t *crew, job_t *job, lg_task_t *step, int64_t task, int worker)
{
    if (task >= job->failed_task) return;
    const logit_status_t status = step(job->context, task, worker);
    if (status == LOGIT_OK) return;
    pthread_mutex_lock(&crew->mutex);
    if (task < job->failed_task) {
        job->failed_task = task;
        job->status = status;
        memcpy(job->message, logit_last_error(), LG_MESSAGE_SIZE);
    }
    pthread_mutex_unlock(&crew->mutex);
}

static void take_tasks(crew_t *crew, job_t *job, int worker)
{
    for (int64_t task; (task = job->next_task++) < job->n_tasks;) {
        attempt(crew, job, job->work, task, worker);
        if (!job->merge) continue;
        await(crew, &job->next_merge, task);
        attempt(crew, job, job->merge, task, worker);
        advance(crew, &job->next_merge);
    }
}

static void *serve(void *argument)
{
    member_t *member = argument;
    crew_t *crew = member->crew;
    for (;;) {
        await(crew, &crew->jobs_posted, ++member->jobs_seen);
        if (!crew->job) return NULL;
        if (member->worker < crew->job->workers) take_tasks(crew, crew->job, member->worker);
        advance(crew, &crew->members_done);
    }
}

/* Starts as many of the threads as the system allows. They block all signals, which leaves those to
 * the host's own threads. */
static logit_status_t recruit(lg_team_t *team, int workers)
{
    if (!team->crew) {
        LG_CHECK(LG_NEW_ZEROED(team->crew, 1));
        team->crew->team = team;
        pthread_mutex_init(&team->crew->mutex, NULL);
        pthread_cond_init(&team->crew->changed, NULL);
    }
    crew_t *crew = team->crew;
    if (crew->n_members >= workers - 1) return LOGIT_OK;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; crew->n_members < workers - 1; crew->n_members++) {
        member_t *member = &crew->members[crew->n_members];
        *member = (member_t){crew, .worker = crew->n_members + 1, .jobs_seen = crew->jobs_posted};
        if (pthread_create(&member->thread, NULL, serve, member)) break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return LOGIT_OK;
}

logit_status_t lg_team_fold(lg_team_t *team, int workers, int64_t n_tasks, lg_task_t *work,
                            lg_task_t *merge, void *context)
{
    workers = (int)LG_MIN(workers, n_tasks);
    if (workers <= 1 || team->busy) {
        for (int64_t task = 0; task < n_tasks; task++) {
            LG_CHECK(work(context, task, 0));
            if (merge) LG_CHECK(merge(context, task, 0));
        }
        return LOGIT_OK;
    }
    LG_CHECK(recruit(team, workers));
    crew_t *crew = team->crew;
    job_t job = {workers, n_tasks, work, merge, context, .failed_task = n_tasks};
    team->busy = true;
    crew->job = &job;
    crew->members_done = 0;
    advance(crew, &crew->jobs_posted);
    take_tasks(crew, &job, 0);
    await(crew, &crew->members_done, crew->n_members);
    crew->job = NULL;
    team->busy = false;
    if (job.status != LOGIT_OK) return lg_fail(job.status, "%s", job.message);
    return team->cancelled ? lg_team_report(team, team->latest_stage, NAN) : LOGIT_OK;
}

logit_status_t lg_team_run(lg_team_t *team, int workers, int64_t n_tasks, lg_task_t *work,
                           void *context)
{
    return lg_team_fold(team, workers, n_tasks, work, NULL, context);
}

typedef struct {
    lg_team_t *team;
    const char *stage;
    int64_t n, length;
    lg_range_task_t *work;
    void *context;
} ranges_t;

static logit_status_t run_range(void *context, int64_t task, int worker)
{
    (void)worker;
    const ranges_t *ranges = context;
    const int64_t first = task * ranges->length;
    ranges->work(ranges->context, first, LG_MIN(first + ranges->length, ranges->n));
    return lg_team_report(ranges->team, ranges->stage, NAN);
}

logit_status_t lg_team_share(lg_team_t *team, const char *stage, int64_t n, double ns_per_row,
                             lg_range_task_t *work, void *context)
{
    /* The longest fills a huge page with doubles, so that no two threads fault in the same one. */
    int64_t length = 1 << 12;
    while (length < 1 << 18 && 16 * length < n) length *= 2;
    return lg_team_run(team, lg_team_workers(team, ns_per_row * (double)n), lg_divide_up(n, length),
                       run_range, &(ranges_t){team, stage, n, length, work, context});
}

int lg_team_workers(lg_team_t *team, double nanoseconds)
{
    if (team->busy) return 1;
    const double affordable = nanoseconds / (team->crew ? NS_TO_WAKE : NS_TO_START);
    if (affordable < 2) return 1;
    if (!team->size) team->size = lg_default_threads();
    return (int)LG_MIN(affordable, LG_MIN(team->size, LG_MAX_THREADS));
}

void lg_team_start(lg_team_t *team, const logit_options_t *options)
{
    *team = (lg_team_t){.size = (int)lg_option_integer(options, LG_OPT_threads),
                        .owner = pthread_self(),
                        .latest_stage = "working"};
    team->progress = lg_options_progress(options, &team->progress_context);
    if (team->progress) team->next_report = seconds_now() + lg_options_progress_delay(options);
}

void lg_team_stop(lg_team_t *team)
{
    crew_t *crew = team->crew;
    if (!crew) return;
    advance(crew, &crew->jobs_posted);
    for (int m = 0; m < crew->n_members; m++) pthread_join(crew->members[m].thread, NULL);
    pthread_cond_destroy(&crew->changed);
    pthread_mutex_destroy(&crew->mutex);
    lg_free(crew);
    team->crew = NULL;
}

logit_status_t lg_team_report(lg_team_t *team, const char *stage, double fraction)
{
    if (!team->progress) return LOGIT_OK;
    if (pthread_equal(team->owner, pthread_self()) && !team->cancelled) {
        if (team->outer_stage) {
            stage = team->outer_stage;
            fraction = team->outer_fraction;
        }
        team->latest_stage = stage;
        const double now = seconds_now();
        if (now >= team->next_report) {
            team->next_report = now + SECONDS_BETWEEN_REPORTS;
            team->cancelled = team->progress(team->progress_context, stage, fraction) != 0;
        }
    }
    return team->cancelled ? lg_fail(LOGIT_ERR_CANCELLED, "cancelled while %s", stage) : LOGIT_OK;
}

logit_status_t lg_team_report_end(lg_team_t *team)
{
    team->next_report = 0;
    return lg_team_report(team, team->latest_stage, 1);
}

logit_status_t lg_team_report_outer(lg_team_t *team, const char *stage, double fraction)
{
    if (team->progress && pthread_equal(team->owner, pthread_self()) &&
        (!team->outer_stage || !strcmp(team->outer_stage, stage))) {
        team->outer_stage = fraction < 1 ? stage : NULL;
        team->outer_fraction = fraction;
    }
    return lg_team_report(team, stage, fraction);
}
