/* Datasets from sparse matrices. They serve wherever a dense one does, and are never made dense. */
#ifndef LIBLOGIT_SPARSE_H
#define LIBLOGIT_SPARSE_H

#include <liblogit/dataset.h>

typedef enum logit_index { LOGIT_INT32 = 0, LOGIT_INT64 = 1 } logit_index_t;

/**
 * Borrows a matrix of compressed rows (CSR) or columns (CSC). Indices count from 0 and may come in
 * any order; the values of a repeated index add up, as in SciPy.
 *
 * Compressed rows of doubles with rising 32-bit indices are read where they lie. Anything else is
 * converted to that form once, in at most 12 bytes for each stored value.
 *
 * @param p        Fewer than 2^31 columns.
 * @param order    LOGIT_ROW_MAJOR for CSR, LOGIT_COLUMN_MAJOR for CSC.
 * @param starts   Where each row (or column) starts in the next two arrays, and then their length.
 * @param indices  Each value's column (or row), of the same type as `starts`.
 * @param values   NULL if every stored value is 1.
 * @param y        As for logit_dataset_from_dense().
 * @param out      Release with logit_dataset_free().
 * @return LOGIT_ERR_ARGUMENT if the starts fall or an index is out of range.
 */
LOGIT_API LOGIT_CHECKED logit_status_t
logit_dataset_from_sparse(int64_t n, int64_t p, logit_order_t order, const void *starts,
                          const void *indices, logit_index_t index_type, const void *values,
                          logit_precision_t precision, const double *y, logit_dataset_t **out);

#endif
