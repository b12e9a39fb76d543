/*
 * timer SECONDS FOLDER SCRATCH ROWS COLUMNS TASK [NAME=VALUE]...
 * Times one of tasks.c on the rows in FOLDER, and prints "SECONDS BYTES". The names are the
 * library's options, `formula` and `csv`. Those of a model that the task needs start with "model.".
 * The task "spawn" takes a command line instead.
 */
#include "tasks.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

void require(int holds, const char *message)
{
    if (holds) return;
    fprintf(stderr, "%s\n", message);
    _Exit(1);
}

void must(logit_status_t status)
{
    if (status != LOGIT_OK) require(false, logit_last_error());
}

/* NULL if there is no such file. */
static void *read_input(const job_t *job, const char *name)
{
    char path[FILENAME_MAX];
    struct stat facts;
    snprintf(path, sizeof path, "%s/%s", job->folder, name);
    if (stat(path, &facts)) return NULL;
    FILE *file = fopen(path, "rb");
    void *bytes = malloc((size_t)facts.st_size);
    require(file && bytes && fread(bytes, (size_t)facts.st_size, 1, file) && !fclose(file), path);
    return bytes;
}

static void set_options(job_t *job, char **words)
{
    must(logit_options_new(&job->options));
    must(logit_options_new(&job->model_options));
    for (char **word = words; *word; word++) {
        char *value = strchr(*word, '=');
        require(value != NULL, "an option is NAME=VALUE");
        *value++ = '\0';
        if (!strcmp(*word, "formula"))
            job->formula = value;
        else if (!strcmp(*word, "csv"))
            job->csv = value;
        else if (!strncmp(*word, "model.", 6))
            must(logit_options_set(job->model_options, *word + 6, value));
        else
            must(logit_options_set(job->options, *word, value));
    }
}

static void prepare(job_t *job, needs_t needs)
{
    if (needs == NOTHING) return;
    job->y = read_input(job, "y");
    if (needs == ARRAYS) {
        job->starts = read_input(job, "starts");
        job->indices = read_input(job, "indices");
        job->x = read_input(job, job->starts ? "values" : "rows");
        return;
    }
    job->x = read_input(job, "columns");
    must(logit_frame_new(job->n, &job->frame));
    must(logit_frame_add_numbers(job->frame, "y", job->y));
    for (int64_t j = 0; j < job->p; j++) {
        char name[32];
        snprintf(name, sizeof name, "x%lld", (long long)j + 1);
        must(logit_frame_add_numbers(job->frame, name, job->x + j * job->n));
    }
    if (needs == FRAME) return;
    must(logit_options_share(job->model_options, "design impute fit"));
    must(logit_dataset_from_frame(job->frame, job->formula, job->model_options, &job->data));
    must(logit_fit(job->data, job->model_options, &job->model));
    if (needs == MODEL) return;
    must(logit_scorer_new(job->model, LOGIT_RISK, NULL, &job->scorer));
    if (needs == SCORER) return;
    logit_options_t *options;
    must(logit_options_new(&options));
    must(logit_options_set(options, "curves", "true"));
    must(logit_evaluate_frame(job->frame, "y", "x1", options, &job->curves));
    logit_options_free(options);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double memory(const char *field)
{
    char line[256];
    double bytes = NAN;
    FILE *file = fopen("/proc/self/status", "r");
    require(file != NULL, "cannot read /proc/self/status");
    while (fgets(line, sizeof line, file))
        if (strstr(line, field)) bytes = 1024 * strtod(line + strlen(field), NULL);
    fclose(file);
    return bytes;
}

static void reset_peak(void)
{
    FILE *file = fopen("/proc/self/clear_refs", "w");
    require(file && fputs("5", file) >= 0 && !fclose(file), "cannot reset the peak memory");
}

static double peak_of_children(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return 1024 * (double)usage.ru_maxrss;
}

int main(int count, char **words)
{
    require(count > 6, "usage: timer SECONDS FOLDER SCRATCH ROWS COLUMNS TASK [NAME=VALUE]...");
    const double seconds = strtod(words[1], NULL);
    const task_t *task = find_task(words[6]);
    require(task != NULL, "there is no such task");
    const bool spawns = !strcmp(task->name, "spawn");

    static job_t job = {.formula = "y ~ ."}; /* What it holds lasts as long as the program. */
    job.folder = words[2];
    job.scratch = words[3];
    job.n = strtoll(words[4], NULL, 10);
    job.p = strtoll(words[5], NULL, 10);
    job.command = words + 7;
    if (!spawns) set_options(&job, words + 7);
    prepare(&job, task->needs);

    reset_peak();
    const double before = memory("RssAnon:");
    const int batch = task->batch ? task->batch : 1;
    double total = 0, best = INFINITY, peak = 0;
    for (int runs = 0; !runs || total < seconds * (runs < 3 ? 10 : 1); runs++) {
        const double start = now();
        for (int k = 0; k < batch; k++) task->run(&job);
        const double elapsed = now() - start;
        if (!runs) peak = memory("VmHWM:") - memory("RssFile:") - before;
        total += elapsed;
        best = fmin(best, elapsed);
    }
    printf("%g %.0f\n", best / batch, spawns ? peak_of_children() : peak);
    return 0;
}
