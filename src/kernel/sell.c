#include "kernel/sell.h"

#include "kernel/vector.h"

/* Gather instructions take twice as long as plain loads. A fused sum waits twice as long for the
 * one before it in the same slot. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-tree-vectorize", "fp-contract=off")
#endif

enum { FETCHED_AHEAD = 512, LONG_REST = 2 * LG_PAD }; /* entries */
enum { MAX_SLICES = sizeof(((lg_sell_t *)0)->slices) / sizeof(lg_slice_t) };

_Static_assert(LG_MAX_BLOCK_ROWS - 1 <= UINT8_MAX, "a place must fit in a byte");

SPECIALISED void copy_entry(const lg_sparse_block_t *from, int64_t at, const lg_sell_t *to,
                            int64_t place, bool narrow)
{
    if (narrow)
        ((uint16_t *)to->slots)[place] = (uint16_t)(from->indices[at] + 1);
    else
        ((int32_t *)to->slots)[place] = from->indices[at] + 1;
    if (from->values) to->values[place] = from->values[at];
}

/* Moves `length` entries from the front of a row into a lane. The commonest columns often come
 * first in every row, so each lane starts elsewhere, lest their sums wait for one another. */
SPECIALISED void fill_lane(const lg_sparse_block_t *block, lg_sparse_row_t *row, int32_t length,
                           int lane, lg_sell_t *out, bool narrow)
{
    const int64_t turn = (int64_t)length * lane / LG_PAD, start = row->start;
    int64_t place = out->n_entries + lane;
    for (int64_t at = start + turn; at < start + length; at++, place += LG_PAD)
        copy_entry(block, at, out, place, narrow);
    for (int64_t at = start; at < start + turn; at++, place += LG_PAD)
        copy_entry(block, at, out, place, narrow);
    *row = (lg_sparse_row_t){start + length, row->length - length, row->place};
}

/* Lane r takes from rows[r * step]. */
SPECIALISED void add_slice(const lg_sparse_block_t *block, lg_sparse_row_t *rows, int64_t step,
                           int32_t length, lg_sell_t *out, bool narrow)
{
    lg_slice_t *slice = &out->slices[out->n_slices++];
    slice->length = length;
    for (int r = 0; r < LG_PAD; r++) {
        slice->places[r] = (uint8_t)rows[r * step].place;
        fill_lane(block, &rows[r * step], length, r, out, narrow);
    }
    out->n_entries += LG_PAD * (int64_t)length;
}

SPECIALISED void cut_slices(const lg_sparse_block_t *block, lg_sell_t *out, bool narrow)
{
    const int64_t n = block->n_rows;
    lg_sparse_row_t rows[LG_MAX_BLOCK_ROWS];
    memcpy(rows, block->rows, (size_t)n * sizeof *rows);
    for (int64_t first = 0; first + LG_PAD <= n; first += LG_PAD) {
        int32_t length = INT32_MAX;
        for (int64_t m = first; m < first + LG_PAD; m++)
            length = rows[m].length < length ? rows[m].length : length;
        if (length) add_slice(block, rows + first, 1, length, out, narrow);
    }
    for (int64_t m = n - 1; m >= 0 && out->n_slices < MAX_SLICES; m--)
        if (rows[m].length >= LONG_REST)
            add_slice(block, rows + m, 0, rows[m].length / LG_PAD, out, narrow);
    uint8_t *places = out->places;
    for (int64_t m = 0; m < n; m++)
        for (int32_t at = 0; at < rows[m].length; at++) {
            *places++ = (uint8_t)rows[m].place;
            copy_entry(block, rows[m].start + at, out, out->n_entries++, narrow);
        }
}

static void cut(const lg_sparse_block_t *block, lg_sell_t *out)
{
    lg_sell_t own = {block->n_rows, 0,          0,           block->intercept,
                     out->narrow,   out->slots, out->values, out->places};
    if (own.narrow)
        cut_slices(block, &own, true);
    else
        cut_slices(block, &own, false);
    *out = own;
}

/* How a loop reads entries. `power` and `narrow` are constants once it is inlined. */
typedef struct {
    const void *slots;
    const double *values;
    int power;
    bool narrow;
} entries_t;

#define WITH_POWER(block, power, function, ...)                                                    \
    ((block)->narrow                                                                               \
         ? function(block, (entries_t){(block)->slots, (block)->values, power, true}, __VA_ARGS__) \
         : function(block, (entries_t){(block)->slots, (block)->values, power, false},             \
                    __VA_ARGS__))

/* Calls the function for this power of the block's entries. */
#define WITH_ENTRIES(block, power, ...)                                                            \
    ((block)->values ? WITH_POWER(block, power, __VA_ARGS__) : WITH_POWER(block, 0, __VA_ARGS__))

SPECIALISED int64_t slot_at(entries_t entries, int64_t at)
{
    return entries.narrow ? ((const uint16_t *)entries.slots)[at]
                          : ((const int32_t *)entries.slots)[at];
}

SPECIALISED double times(double factor, entries_t entries, int64_t at)
{
    return entries.power == 0   ? factor
           : entries.power == 1 ? factor * entries.values[at]
                                : factor * entries.values[at] * entries.values[at];
}

SPECIALISED void gather(const lg_sell_t *block, entries_t entries, const double *restrict vector,
                        double *restrict out)
{
    int64_t at = 0;
    for (const lg_slice_t *slice = block->slices; slice < block->slices + block->n_slices;
         slice++) {
        double sums[LG_PAD] = {0};
        for (int32_t left = slice->length; left; left--, at += LG_PAD) {
            __builtin_prefetch((const char *)entries.slots +
                               (at + FETCHED_AHEAD) * (entries.narrow ? 2 : 4));
            UNROLLED for (int r = 0; r < LG_PAD; r++) sums[r] +=
                times(vector[slot_at(entries, at + r)], entries, at + r);
        }
        UNROLLED for (int r = 0; r < LG_PAD; r++) out[slice->places[r]] += sums[r];
    }
    for (const uint8_t *place = block->places; at < block->n_entries; at++)
        out[*place++] += times(vector[slot_at(entries, at)], entries, at);
}

static void products(const lg_sell_t *block, const double *vector, double *out)
{
    const vec_t start = vec_all(block->intercept * vector[0]);
    for (int64_t i = 0; i < block->n_rows || i % LG_PAD; i += LANES)
        vec_store(out + i, vec_choose(vec_first(block->n_rows - i), start, vec_all(0)));
    WITH_ENTRIES(block, 1, gather, vector, out);
}

SPECIALISED void scatter(const lg_sell_t *block, entries_t entries, const double *restrict factors,
                         double *restrict sum)
{
    int64_t at = 0;
    for (const lg_slice_t *slice = block->slices; slice < block->slices + block->n_slices;
         slice++) {
        double own[LG_PAD];
        UNROLLED for (int r = 0; r < LG_PAD; r++) own[r] = factors[slice->places[r]];
        for (int32_t left = slice->length; left; left--, at += LG_PAD) {
            UNROLLED for (int r = 0; r < LG_PAD; r++) sum[slot_at(entries, at + r)] +=
                times(own[r], entries, at + r);
        }
    }
    for (const uint8_t *place = block->places; at < block->n_entries; at++)
        sum[slot_at(entries, at)] += times(factors[*place++], entries, at);
}

static void add_rows(const lg_sell_t *block, const double *factors, double *sum)
{
    WITH_ENTRIES(block, 1, scatter, factors, sum);
    sum[0] += block->intercept * vec_total(block->n_rows, factors);
}

static void add_squares(const lg_sell_t *block, const double *factors, double *sum)
{
    WITH_ENTRIES(block, 2, scatter, factors, sum);
    sum[0] += block->intercept * block->intercept * vec_total(block->n_rows, factors);
}

const lg_sell_kernels_t LG_KERNEL_TABLE(lg_sell) = {cut, products, add_rows, add_squares};
