#include "tasks.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
extern char **environ;
#endif

static void *allocate(int64_t count, size_t size)
{
    void *memory = malloc((size_t)count * size);
    require(memory != NULL, "out of memory");
    return memory;
}

static logit_dataset_t *from_arrays(const job_t *job)
{
    logit_dataset_t *data;
    must(job->starts
             ? logit_dataset_from_sparse(job->n, job->p, LOGIT_ROW_MAJOR, job->starts, job->indices,
                                         LOGIT_INT32, job->x, LOGIT_FLOAT64, job->y, &data)
             : logit_dataset_from_dense(job->n, job->p, job->x, LOGIT_ROW_MAJOR, job->y, &data));
    return data;
}

static void fit_and_free(const job_t *job, logit_dataset_t *data)
{
    logit_model_t *model;
    must(logit_fit(data, job->options, &model));
    logit_model_free(model);
    logit_dataset_free(data);
}

static void fit(const job_t *job)
{
    fit_and_free(job, from_arrays(job));
}

static logit_dataset_t *from_frame(const job_t *job, const char *steps)
{
    logit_dataset_t *data;
    must(logit_options_share(job->options, steps));
    must(logit_dataset_from_frame(job->frame, job->formula, job->options, &data));
    return data;
}

static void fit_frame(const job_t *job)
{
    fit_and_free(job, from_frame(job, "design impute fit"));
}

static void fit_csv(const job_t *job)
{
    logit_dataset_t *data;
    must(logit_options_share(job->options, "read stream design fit"));
    must(logit_dataset_from_csv(job->csv, job->formula, job->options, &data));
    fit_and_free(job, data);
}

static void path(const job_t *job)
{
    logit_dataset_t *data = from_arrays(job);
    logit_path_t *out;
    must(logit_path(data, job->options, &out));
    logit_path_free(out);
    logit_dataset_free(data);
}

static void resample(const job_t *job, logit_dataset_t *data, __typeof__(logit_validate) *method)
{
    logit_result_t *out;
    must(method(data, job->options, &out, NULL));
    logit_result_free(out);
    logit_dataset_free(data);
}

static void cross_validate(const job_t *job)
{
    resample(job, from_arrays(job), logit_cross_validate);
}

static void validate(const job_t *job)
{
    resample(job, from_arrays(job), logit_validate);
}

static void validate_frame(const job_t *job)
{
    resample(job, from_frame(job, "design impute fit validate"), logit_validate);
}

static void tabulate(const job_t *job, __typeof__(logit_describe_frame) *method)
{
    logit_result_t *out;
    must(method(job->frame, job->formula, job->options, &out));
    logit_result_free(out);
}

static void describe(const job_t *job)
{
    tabulate(job, logit_describe_frame);
}

static void describe_missing(const job_t *job)
{
    tabulate(job, logit_describe_missing);
}

static void effects(const job_t *job)
{
    tabulate(job, logit_effects_frame);
}

static void screen(const job_t *job)
{
    tabulate(job, logit_screen_frame);
}

static void nomogram(const job_t *job)
{
    logit_result_t *out;
    must(logit_nomogram(job->model, job->options, &out));
    logit_result_free(out);
}

static void export_model(const job_t *job)
{
    char *text;
    int64_t size;
    must(logit_model_export(job->model, job->options, &text, &size));
    logit_free(text);
}

static void predict_frame(const job_t *job)
{
    logit_table_t *out;
    must(logit_predict_frame(job->model, job->frame, job->options, &out));
    logit_table_free(out);
}

static void evaluate_model(const job_t *job)
{
    logit_result_t *out;
    must(logit_model_evaluate_frame(job->model, job->frame, NULL, job->options, &out));
    logit_result_free(out);
}

static void infer(const job_t *job)
{
    logit_result_t *out;
    must(logit_infer(job->model, job->data, job->options, &out));
    logit_result_free(out);
}

static void diagnostics(const job_t *job)
{
    logit_table_t *out;
    must(logit_diagnostics(job->model, job->data, job->options, &out));
    logit_table_free(out);
}

static void predict(const job_t *job)
{
    double *risks = allocate(job->n, sizeof *risks);
    must(logit_predict(job->model, job->data, LOGIT_RISK, job->options, risks));
    free(risks);
}

static void predict_row(const job_t *job)
{
    logit_dataset_t *row;
    double risk;
    must(logit_dataset_from_strided(1, job->p, job->x, LOGIT_FLOAT64, 1, job->n, NULL, &row));
    must(logit_predict(job->model, row, LOGIT_RISK, job->options, &risk));
    logit_dataset_free(row);
}

/* Each run takes the next row, by name, so that the processor cannot learn its branches. */
static void score_patient(const job_t *job)
{
    static const char *const names[] = {"x1", "x2", "x3", "x4"}, *const levels[] = {"0", "1", "2",
                                                                                    "3", "4"};
    static int64_t row;
    const double *x = job->x + row;
    const double numbers[4] = {x[0], x[job->n], x[2 * job->n]};
    const char *const texts[4] = {[3] = levels[(int)x[3 * job->n]]};
    double risk;
    must(logit_score(job->scorer, 4, names, numbers, texts, &risk, NULL));
    if (++row == job->n) row = 0;
}

static void predict_table(const job_t *job)
{
    logit_table_t *out;
    must(logit_predict_table(job->model, job->data, job->options, &out));
    logit_table_free(out);
}

static void predict_file(const job_t *job)
{
    char file[FILENAME_MAX];
    snprintf(file, sizeof file, "%s/risks.csv", job->scratch);
    must(logit_predict_file(job->model, job->csv, file, LOGIT_FORMAT_CSV, job->options));
}

static void save_and_load(const job_t *job)
{
    char file[FILENAME_MAX];
    logit_model_t *loaded;
    snprintf(file, sizeof file, "%s/model.json", job->scratch);
    must(logit_model_save(job->model, file));
    must(logit_model_load(file, &loaded));
    logit_model_free(loaded);
}

static void recalibrate(const job_t *job)
{
    logit_model_t *out;
    must(logit_model_recalibrate_frame(job->model, job->frame, NULL, job->options, &out));
    logit_model_free(out);
}

static void auc(const job_t *job)
{
    double area;
    must(logit_auc(job->n, job->y, job->x, NULL, job->options, &area));
}

static void auc_interval(const job_t *job)
{
    double low, high;
    must(logit_auc_interval(job->n, job->y, job->x, NULL, job->options, NULL, NULL, &low, &high));
}

static void net_benefit(const job_t *job)
{
    enum { COUNT = 99 };
    double thresholds[COUNT], benefit[COUNT];
    for (int k = 0; k < COUNT; k++) thresholds[k] = (k + 1) / 100.0;
    must(logit_net_benefit(job->n, job->y, job->x, NULL, COUNT, thresholds, job->options, benefit,
                           NULL));
}

static void evaluate(const job_t *job)
{
    logit_result_t *out;
    must(logit_evaluate_frame(job->frame, "y", "x1", job->options, &out));
    logit_result_free(out);
}

static void split(const job_t *job)
{
    int32_t *parts = allocate(job->n, sizeof *parts);
    logit_result_t *out;
    must(logit_split_frame(job->frame, "y", job->options, parts, &out));
    logit_result_free(out);
    free(parts);
}

static void sample_size(const job_t *job)
{
    logit_result_t *out;
    must(logit_sample_size(job->options, &out));
    logit_result_free(out);
}

static void plot(const job_t *job)
{
    char *svg;
    must(logit_plot(job->curves, "roc", job->options, &svg));
    logit_free(svg);
}

static void report(const job_t *job)
{
    char *page;
    must(logit_report_frame(job->frame, job->formula, NULL, job->options, &page));
    logit_free(page);
}

/* A child inherits its parent's peak memory, so the command is started from this small program. */
static void spawn(const job_t *job)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    int status;
    require(!posix_spawn_file_actions_init(&actions) &&
                !posix_spawn_file_actions_addopen(&actions, 1, "/dev/null", O_WRONLY, 0) &&
                !posix_spawn(&child, job->command[0], &actions, NULL, job->command, environ) &&
                waitpid(child, &status, 0) == child && status == 0,
            "the command failed");
    posix_spawn_file_actions_destroy(&actions);
}

static const task_t tasks[] = {
    {"fit", ARRAYS, fit},
    {"fit-frame", FRAME, fit_frame},
    {"fit-csv", NOTHING, fit_csv},
    {"path", ARRAYS, path},
    {"cv", ARRAYS, cross_validate},
    {"validate", ARRAYS, validate},
    {"validate-frame", FRAME, validate_frame},
    {"describe", FRAME, describe},
    {"describe-missing", FRAME, describe_missing},
    {"effects", FRAME, effects},
    {"screen", FRAME, screen},
    {"nomogram", MODEL, nomogram},
    {"export", MODEL, export_model},
    {"predict-frame", MODEL, predict_frame},
    {"evaluate-model", MODEL, evaluate_model},
    {"infer", MODEL, infer},
    {"diagnostics", MODEL, diagnostics},
    {"predict", MODEL, predict},
    {"predict-row", MODEL, predict_row},
    {"score", SCORER, score_patient, 10000},
    {"predict-table", MODEL, predict_table},
    {"predict-file", MODEL, predict_file},
    {"save-load", MODEL, save_and_load},
    {"recalibrate", MODEL, recalibrate},
    {"auc", ARRAYS, auc},
    {"auc-interval", ARRAYS, auc_interval},
    {"net-benefit", ARRAYS, net_benefit},
    {"evaluate", FRAME, evaluate},
    {"split", FRAME, split},
    {"sample-size", NOTHING, sample_size},
    {"plot", CURVES, plot},
    {"report", FRAME, report},
    {"spawn", NOTHING, spawn},
};

const task_t *find_task(const char *name)
{
    for (size_t k = 0; k < sizeof tasks / sizeof *tasks; k++)
        if (!strcmp(tasks[k].name, name)) return &tasks[k];
    return NULL;
}
