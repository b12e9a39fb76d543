/* The logistic function over arrays. */
#ifndef LG_KERNEL_LINK_H
#define LG_KERNEL_LINK_H

#include "kernel/dispatch.h"

#include <stdint.h>

typedef struct lg_link_kernels {
    /* `risks` may be `log_odds`. */
    void (*risks)(int64_t n, const double *log_odds, double *risks);
} lg_link_kernels_t;

LG_DECLARE_KERNELS(lg_link_kernels_t, lg_link)

#endif
