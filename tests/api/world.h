/* One of everything that a public function can be given. It is only read, so threads share it. */
#ifndef WORLD_H
#define WORLD_H

#include "support/problem.h"

enum { P = 3, PATH_SIZE = 512 };

#define FORMULA "y ~ rcs(x1, 3) + scale(x2) * group"
#define PLAIN_FORMULA "y ~ x1 + scale(x2) + group"

/* Every kind of dataset. All before NO_OUTCOME have the world's rows. */
enum {
    DENSE,
    NARROW,
    SPARSE,
    CODED,
    REPEATED,
    SEPARATED,
    CLUSTERED,
    GROUPED,
    STREAMED,
    BLOCKS,
    PARTS,
    SURVEYED,
    WEIGHTED,
    IMPUTED,
    GIVEN_COPIES,
    MATRIX_COPIES,
    NO_OUTCOME,
    ONE_ROW,
    NO_ROW,
    NO_COLUMN,
    N_DATASETS
};

/* Every kind of model. */
enum {
    PLAIN,
    OF_FORMULA,
    ROBUST,
    FIRTH,
    AT_LIMIT,
    LASSO,
    DESCENDED,
    OF_PARTS,
    PUBLISHED,
    RECALIBRATED,
    LOADED,
    CONSTANT,
    POOLED,
    POOLED_ROBUST,
    MIXED,
    N_MODELS
};

/* Every kind of result. */
enum {
    SUMMARY,
    HISTORY,
    EVALUATION,
    PATH_SUMMARY,
    TUNING,
    VALIDATION,
    RISK_CURVE,
    IMPUTATION,
    N_RESULTS
};

typedef struct {
    char *at;
    int64_t size;
} bytes_t;

typedef struct world {
    problem_t problem;
    int64_t n, *labels, *starts, *indices, *rows, splits[5];
    int32_t *codes;
    float *floats;
    double *risk, *counts, *columns;
    const char **groups;
    char folder[PATH_SIZE / 2], csv[PATH_SIZE], model_file[PATH_SIZE], prefix[PATH_SIZE];
    logit_frame_t *frame, *no_frame_row;
    logit_dataset_t *data[N_DATASETS];
    logit_model_t *models[N_MODELS];
    logit_result_t *results[N_RESULTS];
    logit_path_t *path;
    logit_scorer_t *scorer;
    const logit_table_t *table;
    bytes_t json, packed_result, packed_path, question, answer;
    char *surveys[2];
} world_t;

extern const char *const column_names[P], *const group_names[3];

/* With n seeded rows. Its files are in a new folder in TMPDIR. */
world_t *world_new(int64_t n);
void world_free(world_t *world);

/* The callbacks of partition.h, for the world as context. */
logit_block_reader_t world_read_block;
logit_ask_t world_ask;

/* Its outcome and groups as one batch of an Arrow stream, which the calling thread owns. */
struct ArrowArrayStream *world_stream(const world_t *world);

#endif
