#include "data/dropped.h"

#include "base/text.h"

#include <liblogit/formula.h>

bool lg_imputing_keeps_rows(const lg_design_t *design)
{
    const lg_formula_t *formula = &design->formula;
    if (formula->grouping.kind == LOGIT_MATCHED_SETS) return false;
    for (int64_t k = 0; k < design->n_gaps; k++) {
        const int64_t name = lg_hash_map_find_text(&formula->name_numbers, design->gaps[k].column);
        for (int64_t v = 0; name >= 0 && v < formula->n_variables; v++)
            if (lg_mentions(formula->variables[v].node, name) && !formula->names[name].in_outcome)
                return true;
    }
    return false;
}

logit_status_t lg_blame_dropped(logit_status_t status, const lg_design_t *design, int64_t n_used)
{
    enum { MOST_NAMED = 4, MINOR = 10 };
    const char *names[MOST_NAMED] = {0};
    char list[LG_LIST_SIZE];
    int64_t most = 0, count = 0, n_major = 0;
    for (int64_t k = 0; k < design->n_gaps; k++) most = LG_MAX(most, design->gaps[k].n_missing);
    for (int64_t k = 0; k < design->n_gaps; k++)
        n_major += design->gaps[k].n_missing * MINOR > most;
    for (int64_t k = 0; k < design->n_gaps && count < MOST_NAMED; k++)
        if (n_major > MOST_NAMED ? design->gaps[k].n_missing == most
                                 : design->gaps[k].n_missing * MINOR > most)
            names[count++] = design->gaps[k].column;
    lg_list_names(count, names, NULL, list);
    return lg_fail(
        status, "%.600s. Missing values%s in %.250s%s left %lld of %lld rows; leave %s out%s",
        logit_last_error(), count < design->n_gaps ? ", chiefly" : "", list,
        count < design->n_gaps ? "," : "", (long long)n_used,
        (long long)(n_used + design->n_dropped), count > 1 ? "those columns" : "that column",
        lg_imputing_keeps_rows(design) ? ", or impute with option 'impute'" : "");
}

static logit_status_t write_formula(const lg_formula_t *formula, int64_t term, char **out)
{
    lg_text_t text = {0};
    lg_text_printf(&text, "%s ~ 1", formula->outcome.label);
    for (int k = 0; term >= 0 && k < formula->terms[term].order; k++)
        lg_text_printf(&text, " %s %s", k ? "*" : "+",
                       formula->variables[formula->terms[term].variables[k]].label);
    return lg_text_finish(&text, out);
}

logit_status_t lg_dataset_of_term(const logit_dataset_t *data, int64_t term, logit_dataset_t **out)
{
    const lg_design_t *design = data->design;
    *out = NULL;
    if (!data->frame || !design->n_dropped) return LOGIT_OK;
    const char *const settings[][2] = {{"event", design->event},
                                       {"weights", design->weights},
                                       {"trials", design->trials},
                                       {"domain", design->domain},
                                       {"subset", design->subset}};
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    char *formula = NULL, message[LG_MESSAGE_SIZE];
    lg_format(message, sizeof message, "%s", logit_last_error());
    LG_TRY(write_formula(&design->formula, term, &formula));
    LG_TRY(logit_options_new(&options));
    for (int k = 0; k < LG_COUNT(settings); k++)
        if (settings[k][1]) LG_TRY(logit_options_set(options, settings[k][0], settings[k][1]));
    LG_TRY(logit_dataset_from_frame(data->frame, formula, options, out));
done:
    logit_options_free(options);
    lg_free(formula);
    return status == LOGIT_ERR_MEMORY ? status : lg_fail(LOGIT_OK, "%s", message);
}
