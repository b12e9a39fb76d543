#include "tables/screen_start.h"

#include "math/distributions.h"
#include "math/linalg.h"
#include "model/predict/predict.h"
#include "solve/mle/newton_state.h"

enum { MOST_STEPS = 24, MOST_CELLS = 50000000 };

static int64_t padded(int64_t n)
{
    return (n + LG_TILE_PADDING - 1) / LG_TILE_PADDING * LG_TILE_PADDING;
}

/* A tile of the matrix, times the covariance's root. */
static void orthonormalize_tile(const logit_model_t *model, const lg_matrix_t *x, int64_t first,
                                float *out)
{
    double tile[LG_MOST_FITTED_COLUMNS * LG_TILE_ROWS];
    memset(tile, 0, (size_t)model->k * LG_TILE_ROWS * sizeof *tile);
    for (int64_t j = 0; j < model->k; j++) {
        double values[LG_TILE_ROWS] = {0};
        for (int64_t i = 0; i < LG_MIN(LG_TILE_ROWS, x->n - first); i++)
            values[i] = j ? lg_matrix_at(x, first + i, j - 1) : 1;
        for (int64_t m = 0; m < model->k; m++) {
            const double entry = lg_root_row(model, j)[m];
            for (int i = 0; i < LG_TILE_ROWS; i++) tile[m * LG_TILE_ROWS + i] += entry * values[i];
        }
    }
    for (int64_t m = 0; m < model->k * LG_TILE_ROWS; m++) out[m] = (float)tile[m];
}

logit_status_t lg_fitted_base_new(const logit_model_t *model, const logit_dataset_t *data,
                                  lg_thread_pool_t *pool, lg_arena_t *arena, lg_fitted_base_t *out)
{
    const int64_t n = data->x.n, k = model->k, size = padded(n);
    double *wide;
    float *narrow;
    *out = (lg_fitted_base_t){.model = model};
    if (k > LG_MOST_FITTED_COLUMNS || size * k > MOST_CELLS ||
        !lg_matrix_has_plain_columns(&data->x))
        return LOGIT_OK;
    LG_CHECK(LG_TAKE_ZEROED(arena, wide, 3 * size));
    LG_CHECK(LG_TAKE_ZEROED(arena, narrow, size * (k + 2)));
    double *curvatures = wide, *risks = wide + size, *residuals = risks + size;
    LG_CHECK(lg_predict_rows(model, data, n, NULL, pool, risks));
    for (int64_t i = 0; i < n; i++) {
        const double weight = data->weights ? data->weights[i] : 1,
                     trials = data->trials ? data->trials[i] : 1;
        const double complement = lg_sigmoid(-risks[i]);
        risks[i] = lg_sigmoid(risks[i]);
        curvatures[i] = weight * trials * risks[i] * complement;
        residuals[i] = weight * (data->y[i] - trials * risks[i]);
        if (i % LG_TILE_ROWS == 0)
            orthonormalize_tile(model, &data->x, i, narrow + 2 * size + i * k);
    }
    for (int64_t m = 0; m < 2 * size; m++) narrow[m] = (float)wide[m];
    out->rows = (lg_fitted_rows_t){n,         k,      data->x.columns, curvatures,
                                   residuals, narrow, narrow + size,   narrow + 2 * size};
    return LOGIT_OK;
}

/* Steps with the old fit's Hessian. `moves` are of the orthonormal columns, and then of v. */
static bool iterate(const lg_fitted_base_t *base, const float *v, const double *projection,
                    double *moves)
{
    const int64_t k = base->rows.k;
    const double spread = projection[k] - lg_dot(k, projection, projection),
                 score = projection[k + 1];
    /* Changes are in units of the Hessian, where a typical move of 1 has this size. */
    const double goal = LG_TOLERANCE / 10 *
                        sqrt(base->model->statistics.events * base->model->statistics.non_events /
                             (base->model->statistics.events + base->model->statistics.non_events));
    double sums[LG_MOST_FITTED_COLUMNS + 1] = {0}, own[LG_MOST_FITTED_COLUMNS] = {0}, before = 0;
    moves[k] = 0;
    for (int step = 0; step < MOST_STEPS && spread > 1e-6 * projection[k]; step++) {
        if (step) lg_added_column()->remainders(&base->rows, v, moves, sums);
        const double slope = (score - sums[k] + lg_dot(k, projection, sums)) / spread;
        double change = spread * (slope - moves[k]) * (slope - moves[k]);
        for (int64_t j = 0; j < k; j++) {
            change += (sums[j] + own[j]) * (sums[j] + own[j]);
            own[j] = -sums[j];
            moves[j] = own[j] - slope * projection[j];
        }
        moves[k] = slope;
        change = sqrt(change);
        if (step && !(change <= before / 2)) return false;
        if (step && change * change <= goal * before) return true;
        before = change;
    }
    return false;
}

logit_status_t lg_start_with_column(const lg_fitted_base_t *base, const double *x, double *slots,
                                    bool *found)
{
    const int64_t k = base->rows.k;
    double sums[LG_MOST_FITTED_COLUMNS + 2],
        projection[LG_MOST_FITTED_COLUMNS + 2] = {0}, moves[LG_MOST_FITTED_COLUMNS + 1];
    float *v;
    *found = false;
    if (!k) return LOGIT_OK;
    LG_CHECK(LG_NEW_ZEROED(v, padded(base->rows.n)));
    lg_added_column()->project(&base->rows, x, v, sums);
    memcpy(projection + k, sums + k, 2 * sizeof *sums);
    for (int64_t j = 0; j < k; j++)
        lg_add_scaled(k, sums[j], lg_root_row(base->model, j), projection);
    *found = iterate(base, v, projection, moves);
    lg_free(v);
    if (!*found) return LOGIT_OK;
    for (int64_t j = 0; j < k; j++)
        slots[j] = base->model->slots[j] + lg_dot(k, lg_root_row(base->model, j), moves);
    slots[k] = moves[k];
    slots[0] -= moves[k] * *x;
    return LOGIT_OK;
}
