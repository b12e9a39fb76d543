#include "api/trial.h"

#include "base/text.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static const char earlier_text[] = "earlier", no_message[] = "no message";

static int64_t n_numbers(const world_t *w)
{
    return 4 * w->n + w->answer.size;
}

static void set_options(logit_options_t *options, const char *settings)
{
    char copy[512], *rest;
    lg_format(copy, sizeof copy, "%s", settings);
    for (char *name = strtok_r(copy, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
        char *value = strchr(name, '=');
        if (value) *value++ = 0;
        if (logit_options_set(options, name, value ? value : "true") != LOGIT_OK)
            ck_abort_msg("%s", logit_last_error());
    }
}

static int go_on(void *trial, const char *stage, double fraction)
{
    (void)stage, (void)fraction;
    ((trial_t *)trial)->n_reports++;
    return 0;
}

static bool writes_file(const trial_t *t)
{
    return strstr(t->call->function, "write_file") || strstr(t->call->function, "predict_file") ||
           strstr(t->call->function, "_save") || strstr(t->call->function, "impute_csv");
}

static void start_file(trial_t *t)
{
    static atomic_int serial;
    lg_format(t->file, PATH_SIZE, "%s/output-%d", t->world->folder, serial++);
    FILE *file = fopen(t->file, "w");
    if (!file || fputs(earlier_text, file) < 0 || fclose(file)) abort();
}

trial_t *trial_new(world_t *w, const call_t *call, int threads)
{
    trial_t *t = malloc(sizeof *t);
    if (!t) abort();
    *t = (trial_t){call, w, .numbers = calloc((size_t)n_numbers(w), sizeof(double))};
    if (logit_options_new(&t->options) || logit_frame_new(w->n, &t->own_frame) ||
        logit_frame_add_numbers(t->own_frame, "y", w->problem.y) ||
        logit_dataset_from_dense(w->n, P, w->problem.x, LOGIT_ROW_MAJOR, w->problem.y,
                                 &t->own_data) ||
        logit_model_from_coefficients(P, w->risk, NULL, &t->own_model) ||
        logit_options_set_number(t->options, "threads", threads))
        ck_abort_msg("%s", logit_last_error());
    set_options(t->options, call->options);
    if (threads > 1 && logit_options_set_progress(t->options, go_on, t))
        ck_abort_msg("%s", logit_last_error());
    if (writes_file(t)) start_file(t);
    return t;
}

static uint64_t mix(uint64_t hash, const void *bytes, int64_t size)
{
    for (int64_t k = 0; k < size; k++) /* FNV-1a */
        hash = (hash ^ ((const unsigned char *)bytes)[k]) * 0x100000001b3;
    return hash;
}

static uint64_t mix_file(uint64_t hash, const char *path)
{
    char block[4096];
    FILE *file = fopen(path, "r");
    if (!file) abort();
    for (size_t size = sizeof block; size == sizeof block;) {
        size = fread(block, 1, sizeof block, file);
        hash = mix(hash, block, (int64_t)size);
    }
    fclose(file);
    return hash;
}

logit_status_t trial_run(trial_t *t)
{
    lg_set_error("%s", no_message);
    const logit_status_t status = t->call->make(t->world, t);
    if (status == LOGIT_OK) return status;
    assert_trial(t, strcmp(logit_last_error(), no_message) != 0, "failed with no message");
    assert_trial(t,
                 !t->new_options && !t->data && !t->frame && !t->model && !t->paths[0] &&
                     !t->paths[1] && !t->result && !t->table && !t->scorer && !t->text && !t->bytes,
                 "failed, but did not set its handle to NULL");
    if (writes_file(t))
        assert_trial(t, mix_file(1, t->file) == mix(1, earlier_text, sizeof earlier_text - 1),
                     "failed, but changed the file");
    return status;
}

/* Takes over the text that a call has just written, and adds that call's status. */
static uint64_t mix_text(uint64_t hash, logit_status_t status, char **text)
{
    if (*text) hash = mix(hash, *text, (int64_t)strlen(*text));
    logit_free(*text);
    *text = NULL;
    return mix(hash, &status, sizeof status);
}

static uint64_t mix_result(uint64_t hash, const logit_result_t *result)
{
    char *text;
    hash = mix_text(hash, logit_result_format(result, LOGIT_FORMAT_JSON, &text), &text);
    return mix_text(hash, logit_result_format(result, LOGIT_FORMAT_TEXT, &text), &text);
}

static uint64_t mix_model(uint64_t hash, const logit_model_t *model)
{
    char *text;
    return mix_text(hash, logit_model_to_json(model, &text), &text);
}

static uint64_t mix_path(uint64_t hash, const logit_path_t *path)
{
    logit_result_t *summary;
    hash += logit_path_summary(path, 1, &summary);
    hash = mix_result(hash, summary);
    logit_result_free(summary);
    return hash;
}

/* A dataset shows what it holds by being fitted, and a frame by making a dataset. */
static uint64_t mix_dataset(uint64_t hash, const logit_dataset_t *data)
{
    logit_model_t *model;
    hash += logit_fit(data, NULL, &model);
    hash = mix_model(hash, model);
    logit_model_free(model);
    return hash;
}

static uint64_t mix_frame(uint64_t hash, const logit_frame_t *frame)
{
    logit_dataset_t *data;
    hash += logit_dataset_from_frame(frame, "y ~ .", NULL, &data);
    hash = mix_dataset(hash, data);
    logit_dataset_free(data);
    return hash;
}

uint64_t trial_digest(trial_t *t)
{
    char *text;
    uint64_t hash = mix(1, t->numbers, n_numbers(t->world) * (int64_t)sizeof(double));
    hash = mix(mix(hash, &t->size, sizeof t->size), &t->flag, sizeof t->flag);
    if (t->text) hash = mix(hash, t->text, (int64_t)strlen(t->text));
    hash += (uint64_t)logit_scorer_n_inputs(t->scorer);
    if (t->bytes) hash = mix(hash, t->bytes, t->size);
    hash = mix_text(hash, logit_table_format(t->table, LOGIT_FORMAT_CSV, &text), &text);
    hash = mix_path(mix_path(hash, t->paths[0]), t->paths[1]);
    hash = mix_result(hash, t->result);
    hash = mix_model(hash, strstr(t->call->function, "model_set") ? t->own_model : t->model);
    hash = mix_dataset(hash, strstr(t->call->function, "dataset_set") ? t->own_data : t->data);
    hash = mix_frame(hash, strstr(t->call->function, "frame_add") ? t->own_frame : t->frame);
    return writes_file(t) ? mix_file(hash, t->file) : hash;
}

void trial_free(trial_t *t)
{
    if (writes_file(t)) remove(t->file);
    logit_options_free(t->options), logit_options_free(t->new_options);
    logit_dataset_free(t->own_data), logit_dataset_free(t->data);
    logit_frame_free(t->own_frame), logit_frame_free(t->frame);
    logit_path_free(t->paths[0]), logit_path_free(t->paths[1]);
    logit_model_free(t->own_model), logit_model_free(t->model);
    logit_result_free(t->result), logit_table_free(t->table);
    logit_scorer_free(t->scorer);
    logit_free(t->text), logit_free(t->bytes);
    free(t->numbers);
    free(t);
}

uint64_t answer_of(world_t *world, const call_t *call, int threads)
{
    trial_t *t = trial_new(world, call, threads);
    assert_trial(t, trial_run(t) == LOGIT_OK, "failed");
    const uint64_t digest = trial_digest(t);
    trial_free(t);
    return digest;
}
