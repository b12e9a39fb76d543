/* A dataset from a file: the header decides the formula's terms, and so the columns to read. */
#include "base/options.h"
#include "data/build.h"
#include "data/domain.h"
#include "io/stream.h"

/* Looks up a name that the header lacks once more, for the reader's advice on the file. */
static logit_status_t advise(const lg_csv_t *csv, const char *text)
{
    lg_formula_t formula = {0};
    logit_status_t status = lg_formula_parse(text, &formula);
    for (int64_t k = 0, column; status == LOGIT_OK && k < formula.n_names; k++)
        status = lg_csv_find(csv, formula.names[k].text, &column);
    lg_formula_free(&formula);
    return status == LOGIT_OK ? LOGIT_ERR_UNKNOWN_COLUMN : status;
}

/* As numbers, the ids 1.1 and 1.10 would be one cluster, and so would ids of many digits. */
static logit_status_t keep_ids_as_text(const lg_csv_t *csv, const lg_design_t *design,
                                       const char *name, int64_t n_wanted,
                                       const char *const *wanted, lg_reading_t *readings)
{
    int64_t cluster, column;
    if (!name) return LOGIT_OK;
    LG_CHECK(lg_csv_find(csv, name, &cluster));
    for (int64_t k = 0; k < design->formula.n_names; k++) {
        LG_CHECK(lg_csv_find(csv, design->formula.names[k].text, &column));
        if (column == cluster && design->formula.names[k].in_predictors) return LOGIT_OK;
    }
    for (int64_t k = 0; k < n_wanted; k++)
        if (wanted[k] == lg_csv_names(csv)->names[cluster]) readings[k] = LG_AS_LEVELS;
    return LOGIT_OK;
}

/* So that factor(x) and x == "250.1" can tell that code from 250.10. */
static logit_status_t keep_spellings(const lg_node_t *node, int64_t n_wanted,
                                     const char *const *wanted, lg_reading_t *readings)
{
    const bool tests_text = node->kind == LG_NODE_CHAIN && node->arguments[0] &&
                            lg_first_item(node->arguments[1])->kind == LG_NODE_STRING;
    const lg_node_t *column = lg_node_unordered(tests_text ? node->arguments[0] : node);
    if ((tests_text || node->type == LG_TYPE_FACTOR) && column->kind == LG_NODE_NAME) {
        int64_t k;
        LG_CHECK(lg_name_find(n_wanted, wanted, column->text, &k));
        readings[k] = LG_AS_CODES;
    }
    for (node = node->first; node; node = node->next)
        LG_CHECK(keep_spellings(node, n_wanted, wanted, readings));
    return LOGIT_OK;
}

/* A domain or subset may test its columns as numbers or as text, even if they are ids. */
static logit_status_t keep_design_spellings(const logit_options_t *options, int64_t n_wanted,
                                            const char *const *wanted, lg_reading_t *readings)
{
    LG_SCOPED_ARENA(arena);
    const char *strata = lg_option_text(options, LG_OPT_strata), **tested;
    int64_t n_tested, place;
    LG_CHECK(lg_domain_columns(lg_row_test(options), &arena, &n_tested, &tested));
    for (int64_t k = strata ? -1 : 0; k < n_tested; k++) {
        LG_CHECK(lg_name_find(n_wanted, wanted, k < 0 ? strata : tested[k], &place));
        readings[place] = LG_AS_CODES;
    }
    return LOGIT_OK;
}

logit_status_t lg_csv_dataset(lg_csv_t *csv, const char *formula, const logit_options_t *options,
                              lg_thread_pool_t *pool, logit_dataset_t **out)
{
    logit_status_t status = LOGIT_OK;
    lg_arena_t arena = {0};
    lg_design_t *design = NULL;
    logit_frame_t *frame = NULL;
    logit_need_t *needs;
    const char **wanted;
    lg_reading_t *readings;
    int64_t n_wanted = 0;
    const lg_names_t *header = lg_csv_names(csv);
    LG_TRY(LG_TAKE(&arena, needs, header->count));
    LG_TRY(LG_TAKE(&arena, wanted, header->count));
    status = lg_design_plan(formula, options, header, lg_csv_dialect(csv), needs, &design);
    LG_TRY(status == LOGIT_ERR_UNKNOWN_COLUMN ? advise(csv, formula) : status);
    LG_TRY(lg_csv_add_codes(csv, &design->dialect));
    if (design->formula.has_dot && lg_csv_has_row_names(csv))
        LG_TRY(lg_design_leave_out(design, "the unnamed first column"));
    for (int64_t j = 0; j < header->count; j++)
        if (needs[j] == LOGIT_NEED_VALUES) wanted[n_wanted++] = header->names[j];
    LG_TRY(LG_TAKE_ZEROED(&arena, readings, n_wanted));
    LG_TRY(keep_spellings(design->formula.outcome.node, n_wanted, wanted, readings));
    for (int64_t v = 0; v < design->formula.n_variables; v++)
        LG_TRY(keep_spellings(design->formula.variables[v].node, n_wanted, wanted, readings));
    LG_TRY(keep_ids_as_text(csv, design, lg_option_text(options, LG_OPT_cluster), n_wanted, wanted,
                            readings));
    for (const lg_node_t *name = design->formula.grouping.columns; name; name = name->next)
        LG_TRY(keep_ids_as_text(csv, design, name->text, n_wanted, wanted, readings));
    LG_TRY(keep_design_spellings(options, n_wanted, wanted, readings));
    if (lg_option_flag(options, LG_OPT_stream)) {
        LG_TRY(lg_stream_csv(csv, n_wanted, wanted, readings, design, options, pool, out));
    } else {
        LG_TRY(lg_csv_read(csv, n_wanted, wanted, readings, pool, &frame));
        LG_TRY(lg_build_dataset(design, frame, options, pool, out));
    }
done:
    logit_frame_free(frame);
    lg_design_release(design);
    lg_arena_free(&arena);
    return status;
}

logit_status_t logit_dataset_from_csv(const char *path, const char *formula,
                                      const logit_options_t *options, logit_dataset_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(path);
    LG_REQUIRE(formula);
    LG_CHECK(lg_options_check(options, "read design stream"));
    lg_csv_t *csv = NULL;
    LG_SCOPED_POOL(pool, options);
    const bool stream = lg_option_flag(options, LG_OPT_stream);
    logit_status_t status = (stream ? lg_csv_open_large : lg_csv_open)(path, options, NULL, &csv);
    if (status == LOGIT_OK) status = lg_csv_dataset(csv, formula, options, &pool, out);
    lg_csv_close(csv);
    return status;
}
