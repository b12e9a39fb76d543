#include "tables/headcount.h"

#include "data/formula/design.h"

lg_weight_kind_t lg_weight_kind_of(const logit_dataset_t *data, const logit_options_t *options)
{
    return data->design->weight_kind == LG_SAMPLING || data->survey
               ? LG_SAMPLING
               : lg_weight_kind(options, data->x.n, data->weights);
}

logit_status_t lg_counted_rows_start(const logit_dataset_t *data, lg_weight_kind_t kind,
                                     lg_arena_t *arena, lg_counted_rows_t *out)
{
    const lg_scored_t rows = {data->x.n, .weights = data->weights, data->clusters};
    *out = (lg_counted_rows_t){data, kind};
    return data->clusters ? lg_all_units(&rows, arena, &out->clusters) : LOGIT_OK;
}

static int64_t level_of(const logit_dataset_t *data, const int32_t *codes, int64_t i)
{
    return codes ? codes[lg_row_in_frame(data, i)] : 0;
}

logit_status_t lg_count_heads(const lg_counted_rows_t *rows, lg_outcome_class_t class,
                              const int32_t *codes, int64_t n_levels, lg_headcount_t *out)
{
    const logit_dataset_t *data = rows->data;
    const lg_domain_t *clusters = &rows->clusters;
    for (int64_t k = 0; k < n_levels; k++)
        out[k] = (lg_headcount_t){.clusters = data->clusters ? 0 : NAN};
    for (int64_t i = 0; i < data->x.n; i++) {
        const lg_headcount_t row = lg_row_headcount(rows, class, i);
        if (level_of(data, codes, i) < 0) continue;
        out[level_of(data, codes, i)].people += row.people;
        out[level_of(data, codes, i)].weight += row.weight;
    }
    int64_t *latest; /* 1 + the last cluster that each level counted */
    LG_CHECK(LG_NEW_ZEROED(latest, n_levels));
    for (int64_t g = 0; g < clusters->n; g++)
        for (int32_t at = clusters->starts[g]; at < clusters->starts[g + 1]; at++) {
            const int64_t i = clusters->rows[at], level = level_of(data, codes, i);
            if (level < 0 || latest[level] > g || lg_row_headcount(rows, class, i).people == 0)
                continue;
            latest[level] = g + 1;
            out[level].clusters++;
        }
    lg_free(latest);
    return LOGIT_OK;
}
