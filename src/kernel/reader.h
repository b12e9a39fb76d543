/*
 * Reading a block's slots into registers, whether it is packed or still lies in a row-major matrix.
 * Either way the values have the same bits. Only kernel files include this.
 */
#ifndef LG_KERNEL_READER_H
#define LG_KERNEL_READER_H

#include "kernel/block.h"
#include "kernel/vector.h"

typedef enum { PACKED, RAW_DOUBLES, RAW_FLOATS } storage_t;

/* Calls the function with one more argument: the block's storage, as a constant. */
#define WITH_STORAGE(block, function, ...)                                                         \
    (!(block)->unpacked              ? function(__VA_ARGS__, PACKED)                               \
     : !(block)->unpacked->x->single ? function(__VA_ARGS__, RAW_DOUBLES)                          \
                                     : function(__VA_ARGS__, RAW_FLOATS))

/* Prefetches these sixteenths of as much of the next block as `values` are of this one. */
SPECIALISED void prefetch_for(const lg_block_t *block, int64_t values, int sixteenths)
{
    if (block->prefetcher)
        lg_prefetch(block->prefetcher,
                    values * (int64_t)sizeof(double) / LG_CACHE_LINE * sixteenths / 16 + 1,
                    block->prefetcher->near);
}

/* It holds copies, so that stores cannot alias them. */
typedef struct {
    const char *start;
    const int64_t *index;
    int64_t first, last, step, p;
    const double *centre, *scale;
} reader_t;

SPECIALISED const char *element(const void *start, int64_t at, bool single)
{
    return (const char *)start + at * (int64_t)(single ? sizeof(float) : sizeof(double));
}

SPECIALISED vec_t load(const char *from, int64_t count, bool single)
{
    return single ? vec_load_some_floats((const float *)from, count)
                  : vec_load_some((const double *)from, count);
}

SPECIALISED reader_t reader_of(const lg_block_t *block, storage_t storage)
{
    if (storage == PACKED) return (reader_t){(const char *)block->z, .step = block->width};
    const lg_row_range_t *rows = block->unpacked;
    return (reader_t){rows->x->columns[0], rows->index, rows->first,   block->n_rows - 1,
                      rows->x->row_step,   rows->x->p,  block->centre, block->scale};
}

SPECIALISED const char *row_at(const reader_t *reader, int64_t i, storage_t storage)
{
    if (storage == PACKED) return element(reader->start, i * reader->step, false);
    const int64_t position = reader->first + (i < reader->last ? i : reader->last);
    const int64_t row = reader->index ? reader->index[position] : position;
    return element(reader->start, row * reader->step, storage == RAW_FLOATS);
}

/* LANES slots from slot j, of `count` rows. */
SPECIALISED void read_slots(const reader_t *reader, const char *const *rows, int count, int64_t j,
                            vec_t *out, storage_t storage)
{
    const bool single = storage == RAW_FLOATS;
    if (storage == PACKED) {
        UNROLLED for (int k = 0; k < count; k++) out[k] =
            load(element(rows[k], j, false), LANES, false);
        return;
    }
    const int64_t left = reader->p + 1 - j;
    if (j && left >= LANES) {
        UNROLLED for (int k = 0; k < count; k++) out[k] =
            load(element(rows[k], j - 1, single), LANES, single);
    } else if (j) {
        UNROLLED for (int k = 0; k < count; k++) out[k] =
            load(element(rows[k], j - 1, single), left > 0 ? left : 0, single);
    } else {
        UNROLLED for (int k = 0; k < count; k++) out[k] =
            SHUFFLE(vec_all(0), load(rows[k], reader->p, single), SHIFT_IN);
    }
    const vec_t centre = vec_load(reader->centre + j), scale = vec_load(reader->scale + j);
    UNROLLED for (int k = 0; k < count; k++) out[k] = (out[k] - centre) * scale;
}

#endif
