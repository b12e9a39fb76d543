#include "api/world.h"

#include "base/text.h"
#include "support/system.h"

#include <stdio.h>
#include <stdlib.h>

const char *const column_names[P] = {"x1", "x2", "x3"};
const char *const group_names[3] = {"a", "b", "\xc3\xa9"};

static void *zeros(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count, size);
    if (!memory) abort();
    return memory;
}

#define TAKE(array, count) ((array) = zeros(count, sizeof *(array)))

static void make_arrays(world_t *w)
{
    const int64_t n = w->n;
    TAKE(w->labels, n), TAKE(w->codes, n), TAKE(w->groups, n), TAKE(w->risk, n);
    TAKE(w->counts, n), TAKE(w->rows, 2 * n), TAKE(w->starts, n + 1), TAKE(w->indices, n * P);
    TAKE(w->floats, n * P), TAKE(w->columns, n * P);
    for (int64_t i = 0; i < n; i++) {
        w->labels[i] = i / 2;
        w->codes[i] = (int32_t)(i % 3);
        w->groups[i] = group_names[i % 3];
        w->risk[i] = 1 / (1 + exp(-w->problem.x[i * P]));
        w->counts[i] = (double)(1 + i % 2);
        w->rows[i] = w->rows[2 * n - 1 - i] = i;
        w->starts[i + 1] = (i + 1) * P;
        for (int64_t j = 0; j < P; j++) {
            w->indices[i * P + j] = P - 1 - j;
            w->columns[j * n + i] = w->floats[i * P + j] = (float)w->problem.x[i * P + j];
        }
    }
    for (int k = 0; k < 5; k++) w->splits[k] = k * n / 2;
}

static logit_frame_t *make_frame(const world_t *w, int64_t n)
{
    logit_frame_t *frame;
    assert_ok(logit_frame_new(n, &frame));
    assert_ok(logit_frame_add_numbers(frame, "y", w->problem.y));
    for (int j = 0; j < P; j++)
        assert_ok(logit_frame_add_numbers(frame, column_names[j], w->columns + j * w->n));
    assert_ok(logit_frame_add_numbers(frame, "risk", w->risk));
    assert_ok(logit_frame_add_numbers(frame, "count", w->counts));
    assert_ok(logit_frame_add_texts(frame, "group", w->groups));
    return frame;
}

static void make_files(world_t *w)
{
    make_scratch_folder(w->folder);
    lg_format(w->csv, PATH_SIZE, "%s/rows.csv", w->folder);
    lg_format(w->model_file, PATH_SIZE, "%s/model.json", w->folder);
    lg_format(w->prefix, PATH_SIZE, "%s/part", w->folder);
    FILE *file = fopen(w->csv, "w");
    ck_assert_ptr_nonnull(file);
    fputs("y,x1,x2,x3,risk,count,group,id,gappy\n", file);
    for (int64_t i = 0; i < w->n; i++) {
        const double *x = w->problem.x + i * P;
        fprintf(file, "%g,%.17g,%.17g,%.17g,%.17g,%g,\"%s\",p%d,%s\n", w->problem.y[i], x[0], x[1],
                x[2], w->risk[i], w->counts[i], w->groups[i], (int)w->labels[i],
                i % 11 == 5 ? "NA" : group_names[i / 7 % 2]);
    }
    ck_assert_int_eq(fclose(file), 0);
}

logit_status_t world_read_block(void *context, int64_t index, logit_dataset_t **block)
{
    const world_t *w = context;
    const int64_t first = w->splits[index];
    if (index == 2) return LOGIT_OK;
    return logit_dataset_from_dense(w->splits[index + 1] - first, P, w->problem.x + first * P,
                                    LOGIT_ROW_MAJOR, w->problem.y + first, block);
}

logit_status_t world_ask(void *context, const void *question, int64_t question_size, void *answer,
                         int64_t answer_size)
{
    world_t *w = context;
    (void)answer_size;
    if (!w->question.at) {
        w->question = (bytes_t){zeros(question_size, 1), question_size};
        memcpy(w->question.at, question, (size_t)question_size);
    }
    return logit_partial_compute(w->data[DENSE], 0, question, question_size, NULL, answer);
}

static void make_surveys(world_t *w)
{
    int is_final;
    assert_ok(logit_survey_take(w->frame, 0, PLAIN_FORMULA, NULL, NULL, &w->surveys[0]));
    assert_ok(logit_survey_merge(1, (const char *const *)w->surveys, &w->surveys[1], &is_final));
    ck_assert(is_final);
}

static void read_dataset(world_t *w, int kind, const char *option, const char *value)
{
    logit_options_t *options = options_of(option, value, NULL);
    assert_ok(logit_dataset_from_csv(w->csv, PLAIN_FORMULA, options, &w->data[kind]));
    logit_options_free(options);
}

static void make_datasets(world_t *w)
{
    const double *x = w->problem.x, *y = w->problem.y;
    const int64_t n = w->n;
    logit_dataset_t **data = w->data;
    assert_ok(logit_dataset_from_dense(n, P, x, LOGIT_ROW_MAJOR, y, &data[DENSE]));
    assert_ok(logit_dataset_from_dense(n, 1, w->columns, LOGIT_COLUMN_MAJOR, y, &data[NARROW]));
    assert_ok(logit_dataset_from_sparse(n, P, LOGIT_ROW_MAJOR, w->starts, w->indices, LOGIT_INT64,
                                        x, LOGIT_FLOAT64, y, &data[SPARSE]));
    assert_ok(logit_dataset_from_frame(w->frame, FORMULA, NULL, &data[CODED]));
    assert_ok(logit_dataset_from_frame(w->frame, "y ~ x1 + I(2 * x1)", NULL, &data[REPEATED]));
    assert_ok(logit_dataset_from_frame(w->frame, "I(y == 1 & group != 'a') ~ x1 + group", NULL,
                                       &data[SEPARATED]));
    read_dataset(w, CLUSTERED, "cluster", "id");
    assert_ok(logit_dataset_from_csv(
        w->csv, "I(y == 1 & (x2 > 0 | group != 'a')) ~ x1 + (1 | group)", NULL, &data[GROUPED]));
    logit_options_t *twice = options_of("impute", "2", NULL);
    assert_ok(logit_dataset_from_csv(w->csv, "y ~ x1 + gappy", twice, &data[IMPUTED]));
    logit_options_free(twice);
    read_dataset(w, GIVEN_COPIES, "imputation", "count");
    assert_ok(logit_dataset_from_dense(n, P, x, LOGIT_ROW_MAJOR, y, &data[MATRIX_COPIES]));
    assert_ok(logit_dataset_set_copies(data[MATRIX_COPIES], 2));
    read_dataset(w, STREAMED, "stream", "true");
    assert_ok(logit_dataset_from_blocks(P, world_read_block, w, &data[BLOCKS]));
    assert_ok(logit_dataset_from_partitions(P, world_ask, w, &data[PARTS]));
    assert_ok(logit_dataset_from_surveyed(w->frame, 0, PLAIN_FORMULA, w->surveys[1], NULL,
                                          &data[SURVEYED]));
    assert_ok(logit_dataset_from_floats(n, P, w->floats, LOGIT_ROW_MAJOR, y, &data[WEIGHTED]));
    assert_ok(logit_dataset_set_weights(data[WEIGHTED], w->counts));
    assert_ok(logit_dataset_set_trials(data[WEIGHTED], w->counts));
    assert_ok(logit_dataset_set_offset(data[WEIGHTED], w->risk));
    assert_ok(logit_dataset_from_dense(n, P, x, LOGIT_ROW_MAJOR, NULL, &data[NO_OUTCOME]));
    assert_ok(logit_dataset_from_dense(1, P, x, LOGIT_ROW_MAJOR, y, &data[ONE_ROW]));
    assert_ok(logit_dataset_from_dense(0, P, NULL, LOGIT_ROW_MAJOR, y, &data[NO_ROW]));
    assert_ok(logit_dataset_from_dense(n, 0, NULL, LOGIT_ROW_MAJOR, y, &data[NO_COLUMN]));
}

static void fit(world_t *w, int kind, int data, logit_options_t *options)
{
    assert_ok(logit_fit(w->data[data], options, &w->models[kind]));
    logit_options_free(options);
}

static void make_models(world_t *w)
{
    logit_model_t **models = w->models;
    fit(w, PLAIN, DENSE, NULL);
    fit(w, OF_FORMULA, CODED, NULL);
    fit(w, ROBUST, CLUSTERED, NULL);
    fit(w, FIRTH, DENSE, options_of("firth", "true", NULL));
    fit(w, AT_LIMIT, SEPARATED, options_of("separation", "limit", NULL));
    fit(w, LASSO, CODED, options_of("lambda", "0.02", "alpha", "1", NULL));
    fit(w, DESCENDED, DENSE, options_of("solver", "gd", "epochs", "3", NULL));
    fit(w, OF_PARTS, PARTS, NULL);
    fit(w, MIXED, GROUPED, options_of("group_effects", "true", NULL));
    fit(w, CONSTANT, NO_COLUMN, NULL);
    fit(w, POOLED, IMPUTED, NULL);
    fit(w, POOLED_ROBUST, GIVEN_COPIES, options_of("cov", "hc0", NULL));
    assert_ok(logit_model_from_coefficients(P, w->risk, column_names, &models[PUBLISHED]));
    assert_ok(logit_model_recalibrate(models[PLAIN], w->data[DENSE], NULL, &models[RECALIBRATED]));
    assert_ok(logit_model_save(models[OF_FORMULA], w->model_file));
    assert_ok(logit_model_load(w->model_file, &models[LOADED]));
    assert_ok(logit_scorer_new(models[OF_FORMULA], LOGIT_RISK, NULL, &w->scorer));
}

static void make_results(world_t *w)
{
    logit_result_t **results = w->results;
    logit_options_t *grid = options_of("n_lambdas", "3", "alpha", "1", NULL),
                    *curves = options_of("curves", "true", NULL),
                    *few = options_of("curves", "true", "replicates", "3", NULL),
                    *along = options_of("risk_curve", "x1", NULL);
    assert_ok(logit_path(w->data[CODED], grid, &w->path));
    assert_ok(logit_model_summary(w->models[OF_FORMULA], &results[SUMMARY]));
    assert_ok(logit_model_summary(w->models[DESCENDED], &results[HISTORY]));
    assert_ok(logit_evaluate_frame(w->frame, "y", "risk", curves, &results[EVALUATION]));
    assert_ok(logit_path_summary(w->path, 1, &results[PATH_SUMMARY]));
    assert_ok(logit_cross_validate(w->data[DENSE], grid, &results[TUNING], NULL));
    assert_ok(logit_validate(w->data[DENSE], few, &results[VALIDATION], NULL));
    assert_ok(logit_infer(w->models[OF_FORMULA], w->data[CODED], along, &results[RISK_CURVE]));
    assert_ok(logit_impute(w->data[IMPUTED], NULL, &results[IMPUTATION], NULL));
    w->table = logit_result_table(results[SUMMARY], "coefficients");
    logit_options_free(grid), logit_options_free(curves);
    logit_options_free(few), logit_options_free(along);
}

static void make_bytes(world_t *w)
{
    assert_ok(logit_model_to_json(w->models[LASSO], &w->json.at));
    w->json.size = (int64_t)strlen(w->json.at);
    assert_ok(logit_result_pack(w->results[TUNING], &w->packed_result.at, &w->packed_result.size));
    assert_ok(logit_path_pack(w->path, &w->packed_path.at, &w->packed_path.size));
    w->answer.size = logit_partial_size(w->question.at, w->question.size);
    TAKE(w->answer.at, w->answer.size);
    assert_ok(logit_partial_compute(w->data[DENSE], 0, w->question.at, w->question.size, NULL,
                                    w->answer.at));
}

world_t *world_new(int64_t n)
{
    world_t *w = zeros(1, sizeof *w);
    w->n = n;
    w->problem = problem_new(n, P, 0, 3);
    make_arrays(w);
    make_files(w);
    w->frame = make_frame(w, n);
    w->no_frame_row = make_frame(w, 0);
    make_surveys(w);
    make_datasets(w);
    make_models(w);
    make_results(w);
    make_bytes(w);
    return w;
}

void world_free(world_t *w)
{
    remove_scratch_folder(w->folder);
    logit_scorer_free(w->scorer);
    for (int k = 0; k < N_DATASETS; k++) logit_dataset_free(w->data[k]);
    for (int k = 0; k < N_MODELS; k++) logit_model_free(w->models[k]);
    for (int k = 0; k < N_RESULTS; k++) logit_result_free(w->results[k]);
    logit_path_free(w->path);
    logit_frame_free(w->frame), logit_frame_free(w->no_frame_row);
    logit_free(w->json.at), logit_free(w->packed_result.at), logit_free(w->packed_path.at);
    logit_free(w->surveys[0]), logit_free(w->surveys[1]);
    void *arrays[] = {w->labels, w->starts, w->indices, w->rows,   w->codes,       w->floats,
                      w->risk,   w->counts, w->columns, w->groups, w->question.at, w->answer.at};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) free(arrays[k]);
    problem_free(&w->problem);
    free(w);
}
