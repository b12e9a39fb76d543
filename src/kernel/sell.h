/*
 * A sparse block that is laid out to be read many times. Rows of about the same length form a
 * slice, and its loop takes one entry from each in turn, as in SELL-C-sigma (Kreutzer and others
 * 2014). So there are few branches, and no sum waits for another. Nothing is padded: a row that far
 * outruns its slice fills every lane of another, and the last few entries are listed one by one.
 */
#ifndef LG_KERNEL_SELL_H
#define LG_KERNEL_SELL_H

#include "kernel/sparse.h"

typedef struct lg_slice {
    int32_t length;         /* of each lane */
    uint8_t places[LG_PAD]; /* in the block, of each lane's row */
} lg_slice_t;

typedef struct lg_sell {
    int64_t n_rows, n_slices, n_entries;
    double intercept; /* the value of slot 0 */
    bool narrow;      /* the slots are uint16_t, not int32_t */
    void *slots;      /* of the entries: first those in slices, and then the rest */
    double *values;   /* NULL if all are 1 */
    uint8_t *places;  /* of the row of each of the rest */
    lg_slice_t slices[2 * LG_MAX_BLOCK_ROWS / LG_PAD];
} lg_sell_t;

typedef struct lg_sell_kernels {
    /* `out` must have `narrow` set, and room for every entry in its three arrays. */
    void (*cut)(const lg_sparse_block_t *block, lg_sell_t *out);

    /* As for a sparse block. */
    void (*products)(const lg_sell_t *block, const double *vector, double *out);
    void (*add_rows)(const lg_sell_t *block, const double *factors, double *sum);
    void (*add_squares)(const lg_sell_t *block, const double *factors, double *sum);
} lg_sell_kernels_t;

LG_DECLARE_KERNELS(lg_sell_kernels_t, lg_sell)

#endif
