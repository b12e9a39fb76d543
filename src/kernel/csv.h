/* The loops that reading a CSV file spends its time in. */
#ifndef LG_KERNEL_CSV_H
#define LG_KERNEL_CSV_H

#include "kernel/dispatch.h"

#include <stdbool.h>
#include <stdint.h>

/* The text must have this many readable bytes before it, and as many zeros after it. The arrays
 * that a scan fills need an element for each byte of text, and this many more. */
enum { LG_CSV_PADDING = 64 };

enum { LG_CSV_BATCH = 128 };

typedef struct lg_csv_scan {
    int32_t *ends;   /* where each field ends: at a separator, CR or LF outside quotes */
    int32_t *breaks; /* for each CR or LF among those, how many fields have ended by then */
    int32_t n_breaks;
    bool quoted_breaks; /* some line ends inside quotes */
} lg_csv_scan_t;

/* Of a column's values other than zero. */
typedef struct lg_summands {
    double sum, largest, count;
} lg_summands_t;

typedef struct lg_csv_kernels {
    /* The text starts at a row. A quote opens only at the start of a field, after any spaces. */
    void (*scan)(const char *text, int32_t length, char separator, lg_csv_scan_t *scan);

    /* Reads up to LG_CSV_BATCH fields, of which number i ends at ends[firsts[i]] and starts after
     * the end before that. Digits with a minus sign, a decimal mark or quotes give a correctly
     * rounded number. Anything else gives NaN, as may a number that is long or hard to round. A
     * `mark` of 0 allows only whole numbers. Returns whether there was no NaN. */
    bool (*decimals)(const char *text, const int32_t *ends, const int32_t *firsts, int n, char mark,
                     double *out);

    /* Adds the values that are not NaN. It may stop once one's size has reached `limit`. */
    void (*add_summands)(int64_t n, const double *x, double limit, lg_summands_t *total);
} lg_csv_kernels_t;

LG_DECLARE_KERNELS(lg_csv_kernels_t, lg_csv_kernels)

#endif
