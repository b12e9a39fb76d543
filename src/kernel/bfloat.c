/* A register holds a span of one row's slots: the first half in the high bits of its lanes, and the
 * second in the low. LG_PAD rows take turns, so that a sweep reads one stream. */
#include "kernel/bfloat.h"

#include "kernel/reader.h"
#include "kernel/vector_floats.h"

enum { HALF = 2 * LANES, SPAN = 2 * HALF };

/* Rounded to the nearest, in the high bits. */
static inline words_t to_bfloat(floats_t v)
{
    return ((words_t)v + 0x8000) & 0xFFFF0000;
}

static inline floats_t high_half(words_t pairs)
{
    return (floats_t)(pairs & 0xFFFF0000);
}

static inline floats_t low_half(words_t pairs)
{
    return (floats_t)(pairs << 16);
}

SPECIALISED floats_t read_floats(const reader_t *reader, const char *row, int64_t j, int64_t width,
                                 storage_t storage)
{
    vec_t first = {0}, second = {0};
    if (j < width) read_slots(reader, &row, 1, j, &first, storage);
    if (j + LANES < width) read_slots(reader, &row, 1, j + LANES, &second, storage);
    return floats_from(first, second);
}

SPECIALISED void pack_stored(const lg_block_t *block, lg_bfloat_pair_t *rows, storage_t storage)
{
    const reader_t reader = reader_of(block, storage);
    const int64_t width = block->width;
    for (int64_t i = 0; i < block->n_rows; i += LG_PAD) {
        words_t *to = (words_t *)(rows + i * lg_bfloat_stride(width));
        for (int64_t j = 0; j < width; j += SPAN)
            for (int k = 0; k < LG_PAD; k++) {
                const char *row = row_at(&reader, i + k, storage);
                *to++ = to_bfloat(read_floats(&reader, row, j, width, storage)) |
                        to_bfloat(read_floats(&reader, row, j + HALF, width, storage)) >> 16;
            }
    }
}

static void pack(const lg_block_t *block, lg_bfloat_pair_t *rows)
{
    WITH_STORAGE(block, pack_stored, block, rows);
}

/* Sums follow products, and each prefetches half of the next rows: this much for every span. */
static inline const words_t *prefetch_some(const words_t *ahead)
{
    UNROLLED for (size_t at = 0; at < LG_PAD / 2 * sizeof *ahead; at += LG_CACHE_LINE)
        __builtin_prefetch((const char *)ahead + at);
    return ahead + LG_PAD / 2;
}

static inline const words_t *row_of(const lg_bfloat_pair_t *rows, int64_t width, int64_t i)
{
    return (const words_t *)(rows + i * lg_bfloat_stride(width));
}

static void products(const lg_block_t *block, const lg_bfloat_pair_t *rows, const double *vector,
                     double *out)
{
    const int64_t n = block->n_rows, width = block->width;
    const words_t *ahead = row_of(rows, width, n);
    for (int64_t i = 0; i < n; i += LG_PAD) {
        const words_t *from = row_of(rows, width, i);
        floats_t sums[LG_PAD] = {0};
        for (int64_t j = 0; j < width; j += SPAN, from += LG_PAD) {
            const floats_t first = floats_load_doubles(vector + j, width - j);
            const floats_t second = floats_load_doubles(vector + j + HALF, width - j - HALF);
            UNROLLED for (int k = 0; k < LG_PAD; k++)
            {
                sums[k] += high_half(from[k]) * first;
                sums[k] += low_half(from[k]) * second;
            }
            ahead = prefetch_some(ahead);
        }
        vec_t parts[LG_PAD];
        UNROLLED for (int k = 0; k < LG_PAD; k++) parts[k] = floats_fold(sums[k]);
        UNROLLED for (int k = 0; k < LG_PAD; k += LANES)
            vec_store(out + i + k, vec_sums(parts + k));
    }
}

/* Factors are taken relative to their sum, since weights may lie beyond the range of floats. */
SPECIALISED void add_powers(const lg_block_t *block, const lg_bfloat_pair_t *rows,
                            const double *factors, double *sum, bool squared)
{
    const int64_t n = block->n_rows, width = block->width, stride = lg_bfloat_stride(width) / HALF;
    vec_t sizes = vec_all(1e-300);
    float shares[LG_MAX_BLOCK_ROWS];
    for (int64_t i = 0; i < n; i += LANES) sizes += vec_abs(vec_load_some(factors + i, n - i));
    const double unit = vec_sum(sizes);
    for (int64_t i = 0; i < n || i % LG_PAD; i += LANES) {
        const vec_t share = vec_load_some(factors + i, i < n ? n - i : 0) * (1 / unit);
        const narrow_t narrow = __builtin_convertvector(share, narrow_t);
        memcpy(shares + i, &narrow, sizeof narrow);
    }
    const words_t *span = row_of(rows, width, 0), *ahead = row_of(rows, width, n + n / 2);
    for (int64_t j = 0; j < width; j += SPAN, span += LG_PAD) {
        floats_t first[2] = {0}, second[2] = {0};
        for (int64_t i = 0; i < n; i += LG_PAD) {
            UNROLLED for (int k = 0; k < LG_PAD; k++)
            {
                const words_t pairs = span[i * stride + k];
                const floats_t high = high_half(pairs), low = low_half(pairs);
                first[k % 2] += shares[i + k] * (squared ? high * high : high);
                second[k % 2] += shares[i + k] * (squared ? low * low : low);
            }
            ahead = prefetch_some(ahead);
        }
        floats_add_to(sum + j, width - j, unit, first[0] + first[1]);
        floats_add_to(sum + j + HALF, width - j - HALF, unit, second[0] + second[1]);
    }
}

static void add_rows(const lg_block_t *block, const lg_bfloat_pair_t *rows, const double *factors,
                     double *sum)
{
    add_powers(block, rows, factors, sum, false);
}

static void add_squares(const lg_block_t *block, const lg_bfloat_pair_t *rows,
                        const double *factors, double *sum)
{
    add_powers(block, rows, factors, sum, true);
}

const lg_bfloat_kernels_t LG_KERNEL_TABLE(lg_bfloat) = {pack, products, add_rows, add_squares};
