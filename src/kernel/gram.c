#include "kernel/gram.h"

#include "kernel/vector.h"

typedef float floats_t __attribute__((vector_size(sizeof(vec_t))));

/* A tile's sums, its TILE_VECTORS loads and one broadcast must all fit in registers. */
enum { TILE_ROWS = REGISTERS / 4, TILE_VECTORS = 3 };

enum { LINES_PER_TILE = 32 }; /* of coming rows, to prefetch */

#define FOR_TILE UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int v = 0; v < vectors; v++)

SPECIALISED int64_t lanes_of(bool single)
{
    return single ? 2 * LANES : LANES;
}

/* Where the first waiting row has this column. Later rows follow a line apart. The spare line in
 * each panel keeps the panels out of one another's cache sets. */
SPECIALISED char *panel_at(const lg_gram_t *gram, int64_t column, bool single)
{
    const uint64_t byte = (uint64_t)column * (single ? sizeof(float) : sizeof(double));
    return (char *)gram->panels + byte / LG_LINE * (gram->depth + 1) * LG_LINE + byte % LG_LINE;
}

static inline void add_doubles(double *sum, vec_t v)
{
    vec_store(sum, vec_load(sum) + v);
}

static inline void add_floats(double *sum, floats_t v, int64_t room)
{
    const union {
        floats_t whole;
        narrow_t halves[2];
    } both = {v};
    add_doubles(sum, vec_widen(both.halves[0]));
    if (room > LANES) add_doubles(sum + LANES, vec_widen(both.halves[1]));
}

/* Only one of the two arrays of sums is live; sharing one would make the compiler spill it. */
SPECIALISED void add_tile(const lg_gram_t *gram, int64_t i, int64_t j, int rows, int vectors,
                          bool single)
{
    const int64_t width = gram->width, lanes = lanes_of(single), end = gram->n_waiting * LG_LINE;
    const char *left = panel_at(gram, i, single), *right[TILE_VECTORS];
    double *corner = gram->sum + i * width + j;
    vec_t doubles[TILE_ROWS][TILE_VECTORS];
    floats_t floats[TILE_ROWS][TILE_VECTORS];
    UNROLLED for (int v = 0; v < vectors; v++) right[v] = panel_at(gram, j + v * lanes, single);
    FOR_TILE
    {
        doubles[r][v] = (vec_t){0};
        floats[r][v] = (floats_t){0};
        __builtin_prefetch(corner + r * width + v * lanes, 1, 3);
        if (single) __builtin_prefetch(corner + r * width + v * lanes + LANES, 1, 3);
    }
    for (int64_t at = 0; at < end; at += LG_LINE) {
        FOR_TILE
        {
            if (single)
                floats[r][v] +=
                    ((const float *)(left + at))[r] * *(const floats_t *)(right[v] + at);
            else
                doubles[r][v] += ((const double *)(left + at))[r] * *(const vec_t *)(right[v] + at);
        }
    }
    FOR_TILE
    {
        if (single)
            add_floats(corner + r * width + v * lanes, floats[r][v], width - j - v * lanes);
        else
            add_doubles(corner + r * width + v * lanes, doubles[r][v]);
    }
}

/* The tile of these rows from column j, cut short at the diagonal. */
SPECIALISED void add_trimmed_tile(const lg_gram_t *gram, int64_t i, int64_t j, int rows,
                                  bool single)
{
    const int64_t columns = i + rows - j;
    if (columns > 2 * lanes_of(single))
        add_tile(gram, i, j, rows, 3, single);
    else if (columns > lanes_of(single))
        add_tile(gram, i, j, rows, 2, single);
    else
        add_tile(gram, i, j, rows, 1, single);
}

/* Each strip of columns stays in the first-level cache while the rows stream past it. */
SPECIALISED void add_tiles(const lg_gram_t *gram, bool single)
{
    for (int64_t j = 0; j < gram->k; j += TILE_VECTORS * lanes_of(single))
        for (int64_t i = j - j % TILE_ROWS; i < gram->k; i += TILE_ROWS) {
            if (gram->fetcher) lg_fetch(gram->fetcher, LINES_PER_TILE, gram->fetcher->far);
            if (gram->k - i > TILE_ROWS / 2)
                add_trimmed_tile(gram, i, j, TILE_ROWS, single);
            else
                add_trimmed_tile(gram, i, j, TILE_ROWS / 2, single);
        }
}

static void flush(lg_gram_t *gram)
{
    const lg_gram_t own = *gram; /* so that stores cannot alias it */
    if (own.n_waiting && own.single) add_tiles(&own, true);
    if (own.n_waiting && !own.single) add_tiles(&own, false);
    gram->n_waiting = 0;
}

SPECIALISED void copy_row(const lg_gram_t *gram, const double *z, double factor, bool single)
{
    const int64_t per_line = LG_LINE / (int64_t)(single ? sizeof(float) : sizeof(double));
    char *line = (char *)gram->panels + gram->n_waiting * LG_LINE;
    for (int64_t j = 0; j < gram->width; j += per_line, line += (gram->depth + 1) * LG_LINE) {
        UNROLLED for (int64_t at = 0; at < per_line; at += LANES)
        {
            const bool inside = at < LG_PAD || j + at < gram->width;
            const vec_t v = inside ? factor * vec_load(z + j + at) : vec_all(0);
            const narrow_t narrow = __builtin_convertvector(v, narrow_t);
            if (single)
                memcpy((float *)line + at, &narrow, sizeof narrow);
            else
                vec_store((double *)line + at, v);
        }
    }
}

/* Adds n rows of the block, each times its factor: the `chosen` ones, or the first if that is NULL.
 */
SPECIALISED void copy_rows(lg_gram_t *gram, const lg_block_t *block, int64_t n,
                           const int32_t *chosen, const double *factors, bool single)
{
    lg_gram_t own = *gram;
    const double *z = block->z;
    for (int64_t m = 0; m < n; m++) {
        const int64_t i = chosen ? chosen[m] : m;
        copy_row(&own, z + i * own.width, factors[i], single);
        if (++own.n_waiting < own.depth) continue;
        gram->n_waiting = own.n_waiting;
        flush(gram);
        own.n_waiting = 0;
    }
    gram->n_waiting = own.n_waiting;
}

static void add_chosen(lg_gram_t *gram, const lg_block_t *block, int64_t n, const int32_t *chosen,
                       const double *factors)
{
    if (gram->single)
        copy_rows(gram, block, n, chosen, factors, true);
    else
        copy_rows(gram, block, n, chosen, factors, false);
}

static void add(lg_gram_t *gram, const lg_block_t *block, double *weights)
{
    for (int64_t i = 0; i < block->n_rows; i += LANES)
        vec_store(weights + i, vec_sqrt(vec_load(weights + i)));
    add_chosen(gram, block, block->n_rows, NULL, weights);
}

/* Systematic sampling (Madow 1949): a row is taken when the running sum of the chances passes a
 * whole number. It needs no random numbers, and spreads the sample evenly. */
static void add_sample(lg_gram_t *gram, const lg_block_t *block, double *weights, double *norms,
                       double rate, double scale)
{
    const int64_t n = block->n_rows;
    for (int64_t i = 0; i < n; i += LANES) {
        const vec_t weight = vec_load(weights + i);
        const vec_t chance = vec_min(rate * weight * vec_load(norms + i), vec_all(1));
        vec_store(weights + i, vec_sqrt(scale * weight / chance));
        vec_store(norms + i, chance);
    }
    int32_t chosen[LG_MAX_BLOCK_ROWS + 1] = {0};
    int64_t credit = gram->credit; /* in fixed point, so that no sum skips a number */
    for (int64_t i = 0; i < n; i++) {
        chosen[credit >> 32] = (int32_t)i;
        credit += (int64_t)(norms[i] * 0x1p32);
    }
    gram->credit = (uint32_t)credit;
    add_chosen(gram, block, credit >> 32, chosen, weights);
}

const lg_gram_kernels_t LG_KERNEL_TABLE(lg_gram) = {add, add_sample, flush};
