/*
 * Dense rows as bfloat16: floats that are cut to 8 significant bits, so each is right to 0.2%. They
 * take a quarter of the memory traffic, which is what bounds a sweep of wide rows. Sums over them
 * are in floats, and serve only to steer a solver.
 */
#ifndef LG_KERNEL_BFLOAT_H
#define LG_KERNEL_BFLOAT_H

#include "kernel/block.h"

/* Two values, in an order that depends on the instruction set. */
typedef uint32_t lg_bfloat_pair_t;

/* The pairs that a row of this width takes: whole cache lines. */
static inline int64_t lg_bfloat_stride(int64_t width)
{
    return (width + 31) / 32 * 16;
}

/* `rows` are those of the block, and have room for its padding. */
typedef struct lg_bfloat_kernels {
    /* From a block that is packed, or lies in a row-major matrix. */
    void (*pack)(const lg_block_t *block, lg_bfloat_pair_t *rows);

    /* As in block.h. These read only the sizes of `block`. */
    void (*products)(const lg_block_t *block, const lg_bfloat_pair_t *rows, const double *vector,
                     double *out);
    void (*add_rows)(const lg_block_t *block, const lg_bfloat_pair_t *rows, const double *factors,
                     double *sum);

    /* sum += (Z * Z)' factors, elementwise */
    void (*add_squares)(const lg_block_t *block, const lg_bfloat_pair_t *rows,
                        const double *factors, double *sum);
} lg_bfloat_kernels_t;

LG_DECLARE_KERNELS(lg_bfloat_kernels_t, lg_bfloat)

#endif
