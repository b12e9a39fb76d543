/* Which columns a formula and its options take, given only their names. */
#include "data/build.h"

#include "base/options.h"
#include "data/domain.h"
#include "data/given_copies.h"
#include "data/value_checks.h"

const lg_option_t lg_column_options[] = {
    LG_OPT_weights,     LG_OPT_offset,     LG_OPT_trials, LG_OPT_cluster, LG_OPT_time,
    LG_OPT_fold_column, LG_OPT_imputation, LG_OPT_strata, LG_OPT_fpc,     LG_OPT_centres};
const int lg_n_column_options = LG_COUNT(lg_column_options);

logit_status_t lg_design_leave_out(lg_design_t *design, const char *column)
{
    for (int64_t k = 0; k < design->n_left_out; k++)
        if (!strcmp(design->left_out[k], column)) return LOGIT_OK;
    LG_CHECK(LG_GROW(&design->arena, design->left_out, design->n_left_out));
    return LG_GOT(design->left_out[design->n_left_out++] = lg_arena_copy(&design->arena, column));
}

static bool numbers_rows_of_copies(const char *name, const logit_options_t *options)
{
    const char *copy = lg_option_text(options, LG_OPT_imputation);
    const size_t in_copy = strlen(LG_COPY_COLUMN), in_row = strlen(LG_ROW_COLUMN);
    return copy && !strncmp(copy, LG_COPY_COLUMN, in_copy) &&
           !strncmp(name, LG_ROW_COLUMN, in_row) && !strcmp(copy + in_copy, name + in_row);
}

/* In '.', a column that the formula also names is spelt as it is there, so as to be one variable.
 */
static logit_status_t expand(lg_design_t *design, const logit_options_t *options,
                             const lg_names_t *header, logit_need_t *needs)
{
    const lg_formula_t *formula = &design->formula;
    const char **dot;
    int64_t n_dot = 0, j;
    LG_CHECK(LG_TAKE(&design->arena, dot, header->count));
    for (j = 0; j < header->count; j++) dot[j] = header->names[j];
    for (int64_t k = formula->n_names - 1; k >= 0; k--) {
        LG_CHECK(lg_names_find(header, formula->names[k].text, &j));
        dot[j] = formula->names[k].text;
        const bool is_taken = formula->names[k].in_outcome || formula->names[k].in_grouping;
        needs[j] = LG_MAX(needs[j], is_taken ? LOGIT_NEED_VALUES : LOGIT_NEED_NAME);
    }
    for (j = 0; formula->has_dot && j < header->count; j++) {
        if (needs[j] == LOGIT_NEED_VALUES || !*dot[j]) continue;
        if (needs[j] == LOGIT_NEED_NOTHING &&
            (lg_is_row_names(dot[j]) || numbers_rows_of_copies(dot[j], options))) {
            needs[j] = LOGIT_NEED_NAME;
            LG_CHECK(lg_design_leave_out(design, dot[j]));
        } else {
            dot[n_dot++] = dot[j];
        }
    }
    return lg_design_expand(design, n_dot, dot);
}

static logit_status_t find_needs(lg_design_t *design, const logit_options_t *options,
                                 const lg_names_t *header, logit_need_t *needs)
{
    const lg_formula_t *formula = &design->formula;
    int64_t j;
    for (j = 0; j < header->count; j++) needs[j] = LOGIT_NEED_NOTHING;
    for (int k = 0; k < lg_n_column_options; k++) {
        if (!lg_option_is_set(options, lg_column_options[k])) continue;
        LG_CHECK(lg_names_find(header, lg_option_text(options, lg_column_options[k]), &j));
        needs[j] = LOGIT_NEED_VALUES;
    }
    if ((j = lg_find_copy_column(header)) >= 0) needs[j] = LOGIT_NEED_VALUES;
    const char *const *auxiliary;
    for (int64_t k = 0, n = lg_option_names(options, LG_OPT_auxiliary, &auxiliary); k < n; k++) {
        LG_CHECK(lg_names_find(header, auxiliary[k], &j));
        needs[j] = LOGIT_NEED_VALUES;
    }
    LG_CHECK(expand(design, options, header, needs));
    for (int64_t k = 0; k < formula->n_names; k++) {
        LG_CHECK(lg_names_find(header, formula->names[k].text, &j));
        if (formula->names[k].in_predictors) needs[j] = LOGIT_NEED_VALUES;
    }
    /* After '.', which still stands for these. */
    const char **tested;
    int64_t n_tested;
    LG_CHECK(lg_domain_columns(lg_row_test(options), &design->arena, &n_tested, &tested));
    for (int64_t k = 0; k < n_tested; k++) {
        LG_CHECK(lg_names_find(header, tested[k], &j));
        needs[j] = LOGIT_NEED_VALUES;
    }
    /* So that a frame made of the needed columns has each one that a code names. */
    for (int64_t k = 0; k < design->dialect.codes.count; k++) {
        const char *column = design->dialect.codes.items[k].column;
        if (column && lg_names_find(header, column, &j) == LOGIT_OK)
            needs[j] = LG_MAX(needs[j], LOGIT_NEED_NAME);
    }
    /* So that whoever reads them finds that a name in use is repeated. */
    for (j = 0; j < header->count; j++)
        needs[j] = needs[lg_hash_map_find_text(&header->firsts, header->names[j])];
    return LOGIT_OK;
}

/* Without an intercept factors are coded differently, so the option becomes part of the formula. */
static logit_status_t new_design(const char *formula, const logit_options_t *options,
                                 lg_design_t **out)
{
    LG_CHECK(lg_design_new(formula, out));
    if (!(*out)->formula.outcome.node)
        return lg_fail(LOGIT_ERR_BAD_FORMULA, "the formula needs an outcome before the ~");
    if (lg_option_flag(options, LG_OPT_intercept)) return LOGIT_OK;
    lg_design_release(*out);
    *out = NULL;
    lg_text_t text = {0};
    char *amended;
    lg_text_printf(&text, "%s - 1", formula);
    LG_CHECK(lg_text_finish(&text, &amended));
    const logit_status_t status = lg_design_new(amended, out);
    lg_free(amended);
    return status;
}

logit_status_t lg_design_plan(const char *formula, const logit_options_t *options,
                              const lg_names_t *header, const lg_dialect_t *dialect,
                              logit_need_t *needs, lg_design_t **out)
{
    logit_status_t status = LOGIT_OK;
    lg_design_t *design = NULL;
    LG_TRY(new_design(formula, options, &design));
    LG_TRY(lg_dialect_add(&design->dialect, dialect, &design->arena));
    LG_TRY(lg_dialect_add_options(&design->dialect, options, header, &design->arena));
    LG_TRY(find_needs(design, options, header, needs));
    LG_TRY(lg_design_keep_named_levels(design));
    *out = design;
    design = NULL;
done:
    lg_design_release(design);
    return status;
}

logit_status_t lg_design_plan_frame(const char *formula, const logit_options_t *options,
                                    const logit_frame_t *frame, lg_design_t **out)
{
    logit_need_t *needs;
    LG_CHECK(LG_NEW(needs, frame->n_series));
    const logit_status_t status =
        lg_design_plan(formula, options, &frame->names, &frame->dialect, needs, out);
    lg_free(needs);
    return status;
}

logit_status_t logit_formula_needs(const char *formula, int64_t n_names, const char *const *names,
                                   const logit_options_t *options, logit_need_t *out)
{
    LG_REQUIRE(formula);
    LG_REQUIRE(names);
    LG_REQUIRE(out);
    for (int64_t j = 0; j < n_names; j++) LG_REQUIRE(names[j]);
    LG_CHECK(lg_options_check(options, "design"));
    logit_status_t status = LOGIT_OK;
    lg_names_t header = {0};
    lg_design_t *design = NULL;
    for (int64_t j = 0; j < n_names; j++) LG_TRY(lg_names_add(&header, names[j]));
    LG_TRY(lg_design_plan(formula, options, &header, &(lg_dialect_t){0}, out, &design));
done:
    lg_design_release(design);
    lg_names_free(&header);
    return status;
}
