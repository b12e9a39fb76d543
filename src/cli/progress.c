/* The progress bar, and Ctrl-C. */
#include "command.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const double SECONDS_BEFORE_BAR = 0.5;
enum { BAR_CELLS = 24, RUNNER_CELLS = 4, LINE_SIZE = 80 };

static double started;
static volatile sig_atomic_t bar_is_shown, wants_json;
static pthread_t main_thread;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Unlike stdio, it is safe in a signal handler. There is no one to tell of a failure. */
static void put(int file, const char *text)
{
    if (write(file, text, strlen(text)) < 0) return;
}

void erase_progress(void)
{
    if (bar_is_shown) put(STDERR_FILENO, "\r\033[K");
    bar_is_shown = false;
}

/* With no known end, a runner goes back and forth. */
static void fill_cells(double fraction, double seconds, char cells[BAR_CELLS + 1])
{
    const int track = BAR_CELLS - RUNNER_CELLS, tick = (int)(10 * seconds) % (2 * track);
    const int first = isnan(fraction) ? track - abs(tick - track) : 0;
    const int end = isnan(fraction) ? first + RUNNER_CELLS : (int)(fraction * BAR_CELLS);
    for (int k = 0; k < BAR_CELLS; k++) cells[k] = k >= first && k < end ? '#' : '.';
    cells[BAR_CELLS] = '\0';
}

static int draw(void *context, const char *stage, double fraction)
{
    (void)context;
    const double seconds = seconds_now() - started;
    if (fraction == 1) erase_progress(); /* output may follow */
    if (fraction == 1 || seconds < SECONDS_BEFORE_BAR) return 0;
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (foreground > 0 && foreground != getpgrp()) return 0;

    char cells[BAR_CELLS + 1], percent[16] = "", line[LINE_SIZE];
    fill_cells(fraction, seconds, cells);
    if (!isnan(fraction)) snprintf(percent, sizeof percent, " %3d%%", (int)(100 * fraction));
    snprintf(line, sizeof line, "%s [%s]%s %d s", stage, cells, percent, (int)seconds);
    /* A line that wrapped could not be drawn over. */
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    bar_is_shown = true;
    fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : LINE_SIZE, line);
    return 0;
}

logit_status_t show_progress(logit_options_t *options)
{
    started = seconds_now();
    return logit_options_set_progress(options, isatty(STDERR_FILENO) ? draw : NULL, NULL);
}

/*
 * Leaving at once is prompt whatever the command is doing, even waiting for input. It is safe
 * because the main thread blocks the signal while it has a file half written. The kernel then picks
 * another thread, such as one of OpenBLAS's, which hands the signal back.
 */
static void on_interrupt(int number)
{
    if (!pthread_equal(pthread_self(), main_thread)) {
        pthread_kill(main_thread, number);
        return;
    }
    erase_progress();
    if (number != SIGINT) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    if (wants_json)
        put(STDOUT_FILENO,
            "{\"error\": {\"code\": \"cancelled\", \"message\": \"interrupted\"}}\n");
    else
        put(STDERR_FILENO, "logit: interrupted\n");
    _exit(130);
}

static void catch_signal(int number)
{
    struct sigaction action;
    sigaction(number, NULL, &action);
    if (action.sa_handler == SIG_IGN) return; /* as under nohup, or in a script's background job */
    action = (struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
}

void exit_on_interrupt(bool json)
{
    main_thread = pthread_self();
    wants_json = json;
    catch_signal(SIGINT);
    catch_signal(SIGHUP);
    catch_signal(SIGTERM);
}
