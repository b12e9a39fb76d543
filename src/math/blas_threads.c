#include "math/blas_threads.h"

#include <liblogit/status.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

/* Weak, since any CBLAS may be the one that runs. */
extern int openblas_get_num_threads(void) __attribute__((weak));
extern void openblas_set_num_threads(int) __attribute__((weak));
extern char *openblas_get_config(void) __attribute__((weak));

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t nobody_inside = PTHREAD_COND_INITIALIZER;
static int callers;
static bool exiting;
static pthread_t exiting_thread;
static int saved_threads; /* 0 while the host's own setting is in force */

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

/* The threads that were inside do not exist in a forked child. */
static void forget_callers(void)
{
    callers = 0;
    unlock();
}

static void watch_for_fork(void)
{
    pthread_atfork(lock, unlock, forget_callers);
}

void lg_blas_enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_fork);
    lock();
    while (exiting && !pthread_equal(exiting_thread, pthread_self()))
        pthread_cond_wait(&nobody_inside, &mutex);
    if (!callers++ && !saved_threads && openblas_get_num_threads && openblas_set_num_threads &&
        openblas_get_num_threads() > 1 && !getenv("LOGIT_KEEP_BLAS_THREADS")) {
        saved_threads = openblas_get_num_threads();
        openblas_set_num_threads(1);
    }
    unlock();
}

void lg_blas_leave(void)
{
    lock();
    if (!--callers && saved_threads) {
        openblas_set_num_threads(saved_threads);
        saved_threads = 0;
    }
    if (exiting && !callers) pthread_cond_broadcast(&nobody_inside);
    unlock();
}

/* OpenBLAS unmaps its buffers at exit, just after this. So let any call on another thread finish,
 * and hold later ones back. The wait is bounded, in case exit() came from a signal handler. */
__attribute__((destructor)) static void wait_for_callers(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += 5;
    if (pthread_mutex_timedlock(&mutex, &deadline)) return;
    exiting = true;
    exiting_thread = pthread_self();
    while (callers && !pthread_cond_timedwait(&nobody_inside, &mutex, &deadline)) continue;
    unlock();
}

const char *logit_blas(void)
{
    return openblas_get_config ? openblas_get_config() : "unknown";
}
