/* The intervals of a call of cut(), with R's names. */
#ifndef LG_DATA_FORMULA_CUT_H
#define LG_DATA_FORMULA_CUT_H

#include "data/formula/expression.h"
#include "data/frame/levels.h"

enum { LG_MAX_INTERVALS = 100 };

typedef struct lg_cut {
    int count;
    double breaks[LG_MAX_INTERVALS + 1];
    bool right;  /* each interval has its upper end, and not its lower one */
    bool closed; /* but both outer ends are included */
} lg_cut_t;

lg_cut_t lg_cut_of(const lg_node_t *call);

/* -1 for NaN, or a value in no interval. */
int32_t lg_cut_interval(const lg_cut_t *cut, double x);

/* One for each interval, in `arena`. Labels may repeat, which joins their intervals. */
logit_status_t lg_cut_labels(const lg_node_t *call, lg_arena_t *arena, lg_levels_t *out);

#endif
