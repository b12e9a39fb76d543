#include "kernel/gram.h"

#include "kernel/reader.h"
#include "kernel/vector_i16.h"

#include <float.h>

/* What a cache line of a panel holds: one row of doubles or floats, or two rows of shorts. */
typedef enum { DOUBLES, FLOATS, SHORTS } format_t;

/* A tile's sums, its TILE_VECTORS loads and one broadcast must all fit in registers. */
enum { TILE_ROWS = REGISTERS / 4, TILE_VECTORS = 3 };

enum { LINES_PER_TILE = 32 }; /* of coming rows, to prefetch */
enum { FLOATS_PER_LINE = LG_CACHE_LINE / sizeof(float), LEAST_COLUMNS_FOR_SHORTS = 32 };

#define FOR_TILE UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int v = 0; v < vectors; v++)

/* Keeps the compiler from reading through a pointer before it has a sum. clang would broadcast the
 * next row's value early, and with 16 registers that spills a sum and halves the speed. */
#if defined(__clang__) && defined(__AVX2__) && REGISTERS == 16
#define READ_AFTER(pointer, sum) __asm__("" : "+r"(pointer) : "x"(sum))
#else
#define READ_AFTER(pointer, sum) (void)0
#endif

SPECIALISED int64_t lanes_of(format_t format)
{
    return format == DOUBLES ? LANES : 2 * LANES;
}

/* With 16 registers, the products of shorts need one of their own. */
SPECIALISED int vectors_of(format_t format)
{
    return format == SHORTS && REGISTERS == 16 ? 2 : TILE_VECTORS;
}

/* How many rows the panels hold. Shorts wait as floats, and are then rounded into half the lines.
 */
SPECIALISED int64_t capacity(const lg_gram_t *gram, format_t format)
{
    return format == SHORTS ? 2 * gram->depth : gram->depth;
}

/* Where the first waiting row has this column. Later rows follow a line apart. A spare line ends
 * each panel, and keeps the panels out of one another's cache sets. */
SPECIALISED char *panel_at(const lg_gram_t *gram, int64_t column, format_t format)
{
    const uint64_t byte = (uint64_t)column * (format == DOUBLES ? sizeof(double) : sizeof(float));
    return (char *)gram->panels +
           byte / LG_CACHE_LINE * (capacity(gram, format) + 1) * LG_CACHE_LINE +
           byte % LG_CACHE_LINE;
}

/* The spare line holds what a short of 1 is worth in each column. */
static inline float *units_at(const lg_gram_t *gram, int64_t column)
{
    return (float *)(panel_at(gram, column, SHORTS) + capacity(gram, SHORTS) * LG_CACHE_LINE);
}

/* Rounds the waiting floats to shorts, in place. Each column gets a length of just under 2^15, so
 * by Cauchy and Schwarz no sum of products overflows. An infinity survives in the column's unit. */
static void round_to_shorts(const lg_gram_t *gram)
{
    const int64_t n = gram->n_waiting, step = LG_CACHE_LINE / sizeof(floats_t);
    for (int64_t j = 0; j < gram->k; j += lanes_of(SHORTS)) {
        floats_t *rows = (floats_t *)panel_at(gram, j, SHORTS), even = {0}, odd = {0};
        if (n % 2) rows[n * step] = (floats_t){0};
        for (int64_t i = 0; i < n; i += 2) {
            even += rows[i * step] * rows[i * step];
            odd += rows[(i + 1) * step] * rows[(i + 1) * step];
        }
        floats_t unit = even + odd + FLT_MIN;
        for (int k = 0; k < 2 * LANES; k++) unit[k] = sqrtf(unit[k]) / 32000;
        *(floats_t *)units_at(gram, j) = unit;
        const floats_t scale = 1 / unit;
        for (int64_t i = 0; i < n; i += 2)
            *(words_t *)&rows[i / 2 * step] =
                pair_up(rows[i * step] * scale, rows[(i + 1) * step] * scale);
    }
}

/* Only one of the arrays of sums is live; sharing one would make the compiler spill it. */
SPECIALISED void add_tile(const lg_gram_t *gram, int64_t i, int64_t j, int rows, int vectors,
                          format_t format)
{
    const int64_t width = gram->width, lanes = lanes_of(format);
    const int64_t lines = format == SHORTS ? (gram->n_waiting + 1) / 2 : gram->n_waiting;
    const char *left = panel_at(gram, i, format), *right[TILE_VECTORS];
    double *corner = gram->sum + i * width + j;
    vec_t doubles[TILE_ROWS][TILE_VECTORS];
    floats_t floats[TILE_ROWS][TILE_VECTORS];
    ints_t ints[TILE_ROWS][TILE_VECTORS];
    UNROLLED for (int v = 0; v < vectors; v++) right[v] = panel_at(gram, j + v * lanes, format);
    FOR_TILE
    {
        doubles[r][v] = (vec_t){0};
        floats[r][v] = (floats_t){0};
        ints[r][v] = (ints_t){0};
        __builtin_prefetch(corner + r * width + v * lanes, 1, 3);
        if (format != DOUBLES) __builtin_prefetch(corner + r * width + v * lanes + LANES, 1, 3);
    }
    for (int64_t at = 0; at < lines * LG_CACHE_LINE; at += LG_CACHE_LINE) {
        FOR_TILE
        {
            const void *a = left + at, *b = right[v] + at;
            if (format == DOUBLES) doubles[r][v] += ((const double *)a)[r] * *(const vec_t *)b;
            if (format == FLOATS) floats[r][v] += ((const float *)a)[r] * *(const floats_t *)b;
            if (format == SHORTS)
                ints[r][v] =
                    add_pair_products(ints[r][v], ((const pair_t *)a)[r], *(const words_t *)b);
            if (format == DOUBLES && v == vectors - 1) READ_AFTER(left, doubles[r][v]);
            if (format == FLOATS && v == vectors - 1) READ_AFTER(left, floats[r][v]);
        }
    }
    FOR_TILE
    {
        double *sum = corner + r * width + v * lanes;
        if (format == SHORTS)
            floats[r][v] = __builtin_convertvector(ints[r][v], floats_t) * units_at(gram, i)[r] *
                           *(const floats_t *)units_at(gram, j + v * lanes);
        if (format == DOUBLES)
            vec_store(sum, vec_load(sum) + doubles[r][v]);
        else
            floats_add_to(sum, width - j - v * lanes, 1, floats[r][v]);
    }
}

/* The tile of these rows from column j, cut short at the diagonal. */
SPECIALISED void add_trimmed_tile(const lg_gram_t *gram, int64_t i, int64_t j, int rows,
                                  format_t format)
{
    const int64_t columns = i + rows - j;
    if (vectors_of(format) > 2 && columns > 2 * lanes_of(format))
        add_tile(gram, i, j, rows, 3, format);
    else if (columns > lanes_of(format))
        add_tile(gram, i, j, rows, 2, format);
    else
        add_tile(gram, i, j, rows, 1, format);
}

/* Each strip of columns stays in the first-level cache while the rows stream past it. */
SPECIALISED void add_tiles(const lg_gram_t *gram, format_t format)
{
    if (format == SHORTS) round_to_shorts(gram);
    for (int64_t j = 0; j < gram->k; j += vectors_of(format) * lanes_of(format))
        for (int64_t i = j - j % TILE_ROWS; i < gram->k; i += TILE_ROWS) {
            if (gram->prefetcher)
                lg_prefetch(gram->prefetcher, LINES_PER_TILE, gram->prefetcher->far);
            if (gram->k - i > TILE_ROWS / 2)
                add_trimmed_tile(gram, i, j, TILE_ROWS, format);
            else
                add_trimmed_tile(gram, i, j, TILE_ROWS / 2, format);
        }
}

static format_t format_of(const lg_gram_t *gram)
{
    if (gram->precision == LG_IN_DOUBLES) return DOUBLES;
    const bool shorts = gram->k >= LEAST_COLUMNS_FOR_SHORTS && shorts_are_fast();
    return shorts && gram->precision == LG_ROUGHLY ? SHORTS : FLOATS;
}

static void flush(lg_gram_t *gram)
{
    const lg_gram_t own = *gram; /* so that stores cannot alias it */
    if (!own.n_waiting) return;
    if (format_of(&own) == DOUBLES) add_tiles(&own, DOUBLES);
    if (format_of(&own) == FLOATS) add_tiles(&own, FLOATS);
    if (format_of(&own) == SHORTS) add_tiles(&own, SHORTS);
    gram->n_waiting = 0;
}

SPECIALISED void copy_row(const lg_gram_t *gram, const reader_t *reader, const char *row,
                          double factor, format_t format, storage_t storage)
{
    const int64_t per_line = format == DOUBLES ? LG_PAD : FLOATS_PER_LINE;
    char *line = (char *)gram->panels + gram->n_waiting * LG_CACHE_LINE;
    for (int64_t j = 0; j < gram->width;
         j += per_line, line += (capacity(gram, format) + 1) * LG_CACHE_LINE) {
        UNROLLED for (int64_t at = 0; at < per_line; at += LANES)
        {
            vec_t v = {0};
            if (at < LG_PAD || j + at < gram->width)
                read_slots(reader, &row, 1, j + at, &v, storage);
            v *= factor;
            const narrow_t narrow = __builtin_convertvector(v, narrow_t);
            if (format != DOUBLES)
                memcpy((float *)line + at, &narrow, sizeof narrow);
            else
                vec_store((double *)line + at, v);
        }
    }
}

/* Adds n rows of the block, each times its factor: the `chosen` ones, or the first if that is NULL.
 */
SPECIALISED void copy_rows_of_width(lg_gram_t *gram, const lg_block_t *block, int64_t n,
                                    const int32_t *chosen, const double *factors, int64_t width,
                                    format_t format, storage_t storage)
{
    lg_gram_t own = *gram;
    own.width = width;
    const reader_t reader = reader_of(block, storage);
    for (int64_t m = 0; m < n; m++) {
        const int64_t i = chosen ? chosen[m] : m;
        copy_row(&own, &reader, row_at(&reader, i, storage), factors[i], format, storage);
        if (++own.n_waiting < capacity(&own, format)) continue;
        gram->n_waiting = own.n_waiting;
        flush(gram);
        own.n_waiting = 0;
    }
    gram->n_waiting = own.n_waiting;
}

/* A narrow row takes less time than the loop over it would, unless that is unrolled. */
SPECIALISED void copy_rows(lg_gram_t *gram, const lg_block_t *block, int64_t n,
                           const int32_t *chosen, const double *factors, format_t format,
                           storage_t storage)
{
    if (format == DOUBLES && storage == PACKED && gram->width == (int64_t)2 * LG_PAD)
        copy_rows_of_width(gram, block, n, chosen, factors, (int64_t)2 * LG_PAD, format, storage);
    else
        copy_rows_of_width(gram, block, n, chosen, factors, gram->width, format, storage);
}

static void add_chosen(lg_gram_t *gram, const lg_block_t *block, int64_t n, const int32_t *chosen,
                       const double *factors)
{
    if (format_of(gram) == DOUBLES)
        WITH_STORAGE(block, copy_rows, gram, block, n, chosen, factors, DOUBLES);
    if (format_of(gram) == FLOATS)
        WITH_STORAGE(block, copy_rows, gram, block, n, chosen, factors, FLOATS);
    if (format_of(gram) == SHORTS)
        WITH_STORAGE(block, copy_rows, gram, block, n, chosen, factors, SHORTS);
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
