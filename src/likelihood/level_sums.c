#include "likelihood/level_sums.h"

#include "kernel/many_grams.h"
#include "math/linalg.h"
#include "rows/polytomous_rows.h"

#include <string.h>

void lg_products_by_row(const lg_visit_t *visit, lg_runs_t runs, const double *vectors,
                        double *by_row)
{
    if (visit->sparse)
        lg_interleaved()->sparse_products(visit->sparse, runs, vectors, by_row);
    else
        lg_interleaved()->products(&visit->block, runs, vectors, by_row);
}

void lg_products_by_level(const lg_visit_t *visit, int64_t count, const double *vectors,
                          double *by_row, double *by_level)
{
    const int64_t n = visit->block.n_rows, stride = lg_interleaved()->runs(count, false).stride;
    lg_products_by_row(visit, (lg_runs_t){stride}, vectors, by_row);
    for (int64_t c = 0; c < count; c++)
        for (int64_t i = 0; i < n; i++) by_level[c * LG_LEVEL_STEP + i] = by_row[i * stride + c];
}

void lg_interleave(int64_t n, int64_t count, int64_t stride, const double *by_level, double *by_row)
{
    for (int64_t c = 0; c < stride; c++)
        for (int64_t i = 0; i < n; i++)
            by_row[i * stride + c] = c < count ? by_level[c * LG_LEVEL_STEP + i] : 0;
}

/* Up to this many slots, summing a row costs less than deciding whether to sample it. */
enum { NARROW = 12 };
enum { PAIRS_AT_ONCE = 24 };

double lg_level_pairs_cost(int64_t n_levels, int64_t k)
{
    const double pass = 40 + 12 * (double)n_levels + (double)(k * (n_levels + 8)) / 4; /* cycles */
    const double pair = k <= NARROW ? 1 + (double)(k * k) / 10 : 25 + (double)(k * k) / 25;
    return (double)lg_n_level_pairs(n_levels) * pair / pass;
}

static bool sums_many_at_once(const lg_level_pairs_t *pairs, const lg_visit_t *visit)
{
    if (visit->sparse) return false;
    return pairs->gram.k <= NARROW ||
           (pairs->gram.precision == LG_IN_DOUBLES && pairs->rows->levels->levels.count > 3);
}

static void add_pair(const lg_level_pairs_t *pairs, const lg_visit_t *visit, int64_t a, int64_t b,
                     double *weights)
{
    const int64_t n = visit->block.n_rows, pair = lg_n_level_pairs(a) + b;
    lg_gram_t gram = pairs->gram;
    gram.sum += pair * gram.width * gram.width;
    if (visit->sparse) { /* too cheap to sample */
        lg_sparse()->add_gram(visit->sparse, weights, 1, gram.width, gram.sum);
    } else if (!pairs->norms) {
        lg_gram()->add(&gram, &visit->block, weights);
    } else {
        const double *totals = pairs->rows->levels->totals;
        const double rate = pairs->rate * pairs->unit * (1 / totals[a] + 1 / totals[b]);
        /* Most blocks give a small sample no row. */
        const double credit =
            pairs->credits[pair] + 0x1p32 * rate * lg_dot(n, weights, pairs->norms);
        if (credit < UINT32_MAX) {
            pairs->credits[pair] = (uint32_t)credit;
            return;
        }
        double *norms = memcpy(visit->per_row[1], pairs->norms, (size_t)n * sizeof *norms);
        gram.credit = pairs->credits[pair];
        lg_gram()->add_sample(&gram, &visit->block, weights, norms, rate, 1);
        pairs->credits[pair] = gram.credit;
    }
    lg_gram()->flush(&gram);
}

void lg_add_level_pairs(const lg_level_pairs_t *pairs, const lg_visit_t *visit, const double *risks)
{
    const lg_block_t *block = &visit->block;
    const int64_t n = block->n_rows, n_levels = pairs->rows->levels->levels.count;
    const int64_t stride = lg_round_up(n, LG_PAD) + LG_PAD;
    const bool many = sums_many_at_once(pairs, visit);
    const double per_unit = 1 / pairs->unit;
    _Alignas(64) double waiting[PAIRS_AT_ONCE * LG_LEVEL_STEP];
    double *weighted = visit->per_row[0], *sums = pairs->gram.sum;
    for (int64_t a = 1, n_waiting = 0; a < n_levels; a++) {
        for (int64_t i = 0; i < n; i++)
            weighted[i] = lg_rows_weight(pairs->rows, visit->first + i) * per_unit;
        lg_many_grams()->multiply(n, weighted, risks + a * LG_LEVEL_STEP, weighted);
        for (int64_t b = 0; b < a; b++) {
            double *weights = waiting + n_waiting * stride;
            lg_many_grams()->multiply(n, weighted, risks + b * LG_LEVEL_STEP, weights);
            if (!many) {
                add_pair(pairs, visit, a, b, weights);
            } else if (++n_waiting == PAIRS_AT_ONCE || b == n_levels - 2) {
                lg_many_grams()->add(block, pairs->gram.k, n_waiting, waiting, stride, sums);
                sums += n_waiting * block->width * block->width;
                n_waiting = 0;
            }
        }
    }
}

/* Adds one pair's matrix, times a sign, to the block of levels a and b. */
static void add_to_block(const lg_basis_t *columns, const double *gram, double sign,
                         lg_level_layout_t layout, int64_t a, int64_t b, double *hessian)
{
    if (b < layout.first) return;
    for (int64_t s = 0; s < columns->k; s++)
        for (int64_t t = 0; t < (a == b ? s + 1 : columns->k); t++) {
            const int64_t i = (a - layout.first) * layout.level_step + s * layout.slot_step;
            const int64_t j = (b - layout.first) * layout.level_step + t * layout.slot_step;
            hessian[LG_MAX(i, j) * layout.width + LG_MIN(i, j)] +=
                sign * gram[LG_MAX(s, t) * columns->width + LG_MIN(s, t)];
        }
}

void lg_assemble_level_pairs(const lg_basis_t *columns, const double *grams,
                             lg_level_layout_t layout, double *hessian)
{
    for (int64_t a = 1; a < layout.n_levels; a++)
        for (int64_t b = 0; b < a; b++, grams += columns->width * columns->width) {
            add_to_block(columns, grams, 1, layout, a, a, hessian);
            add_to_block(columns, grams, 1, layout, b, b, hessian);
            add_to_block(columns, grams, -1, layout, a, b, hessian);
        }
}
