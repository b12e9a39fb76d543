/* A dataset from a file: the header decides the formula's terms, and so the columns to read. */
#include "base/options.h"
#include "data/build.h"
#include "data/domain.h"
#include "io/stream.h"

typedef struct {
    lg_design_t *design; /* only planned */
    int64_t count;
    const char **names;
    lg_reading_t *readings;
    lg_arena_t arena;
} wanted_t;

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
static logit_status_t keep_ids_as_text(const lg_csv_t *csv, const char *name,
                                       const wanted_t *wanted)
{
    const lg_formula_t *formula = &wanted->design->formula;
    int64_t cluster, column;
    if (!name) return LOGIT_OK;
    LG_CHECK(lg_csv_find(csv, name, &cluster));
    for (int64_t k = 0; k < formula->n_names; k++) {
        LG_CHECK(lg_csv_find(csv, formula->names[k].text, &column));
        if (column == cluster && formula->names[k].in_predictors) return LOGIT_OK;
    }
    for (int64_t k = 0; k < wanted->count; k++)
        if (wanted->names[k] == lg_csv_names(csv)->names[cluster])
            wanted->readings[k] = LG_AS_LEVELS;
    return LOGIT_OK;
}

/* So that factor(x) and x == "250.1" can tell that code from 250.10. */
static logit_status_t keep_spellings(const lg_node_t *node, const wanted_t *wanted)
{
    const bool tests_text = node->kind == LG_NODE_CHAIN && node->arguments[0] &&
                            lg_first_item(node->arguments[1])->kind == LG_NODE_STRING;
    const lg_node_t *column = lg_node_unordered(tests_text ? node->arguments[0] : node);
    if ((tests_text || node->type == LG_TYPE_FACTOR) && column->kind == LG_NODE_NAME) {
        int64_t k;
        LG_CHECK(lg_name_find(wanted->count, wanted->names, column->text, &k));
        wanted->readings[k] = LG_AS_CODES;
    }
    for (node = node->first; node; node = node->next) LG_CHECK(keep_spellings(node, wanted));
    return LOGIT_OK;
}

static logit_status_t read_as_codes(const char *name, const wanted_t *wanted)
{
    int64_t place;
    if (!name) return LOGIT_OK;
    LG_CHECK(lg_name_find(wanted->count, wanted->names, name, &place));
    wanted->readings[place] = LG_AS_CODES;
    return LOGIT_OK;
}

/* A domain or subset may test its columns as numbers or as text, even if they are ids. */
static logit_status_t keep_design_spellings(const logit_options_t *options, const wanted_t *wanted)
{
    LG_SCOPED_ARENA(arena);
    const char **tested;
    int64_t n_tested;
    LG_CHECK(lg_domain_columns(lg_row_test(options), &arena, &n_tested, &tested));
    for (int64_t k = 0; k < n_tested; k++) LG_CHECK(read_as_codes(tested[k], wanted));
    LG_CHECK(read_as_codes(lg_option_text(options, LG_OPT_centres), wanted));
    return read_as_codes(lg_option_text(options, LG_OPT_strata), wanted);
}

static void free_wanted(wanted_t *wanted)
{
    lg_design_release(wanted->design);
    lg_arena_free(&wanted->arena);
}

static logit_status_t choose_readings(const lg_csv_t *csv, const logit_options_t *options,
                                      const wanted_t *wanted)
{
    const lg_formula_t *formula = &wanted->design->formula;
    LG_CHECK(keep_spellings(formula->outcome.node, wanted));
    for (int64_t v = 0; v < formula->n_variables; v++)
        LG_CHECK(keep_spellings(formula->variables[v].node, wanted));
    LG_CHECK(keep_ids_as_text(csv, lg_option_text(options, LG_OPT_cluster), wanted));
    for (const lg_node_t *name = formula->grouping.columns; name; name = name->next)
        LG_CHECK(keep_ids_as_text(csv, name->text, wanted));
    return keep_design_spellings(options, wanted);
}

static logit_status_t choose_columns(lg_csv_t *csv, const char *formula,
                                     const logit_options_t *options, wanted_t *out)
{
    const lg_names_t *header = lg_csv_names(csv);
    logit_need_t *needs;
    LG_CHECK(LG_TAKE(&out->arena, needs, header->count));
    LG_CHECK(LG_TAKE(&out->arena, out->names, header->count));
    const logit_status_t status =
        lg_design_plan(formula, options, header, lg_csv_dialect(csv), needs, &out->design);
    LG_CHECK(status == LOGIT_ERR_UNKNOWN_COLUMN ? advise(csv, formula) : status);
    LG_CHECK(lg_csv_add_codes(csv, &out->design->dialect));
    if (out->design->formula.has_dot && lg_csv_has_row_names(csv))
        LG_CHECK(lg_design_leave_out(out->design, "the unnamed first column"));
    for (int64_t j = 0; j < header->count; j++)
        if (needs[j] == LOGIT_NEED_VALUES) out->names[out->count++] = header->names[j];
    LG_CHECK(LG_TAKE_ZEROED(&out->arena, out->readings, out->count));
    return choose_readings(csv, options, out);
}

logit_status_t lg_csv_frame(lg_csv_t *csv, const char *formula, const logit_options_t *options,
                            lg_thread_pool_t *pool, logit_frame_t **out)
{
    __attribute__((cleanup(free_wanted))) wanted_t wanted = {0};
    LG_CHECK(choose_columns(csv, formula, options, &wanted));
    return lg_csv_read(csv, wanted.count, wanted.names, wanted.readings, pool, out);
}

logit_status_t lg_csv_dataset(lg_csv_t *csv, const char *formula, const logit_options_t *options,
                              lg_thread_pool_t *pool, logit_dataset_t **out)
{
    __attribute__((cleanup(free_wanted))) wanted_t wanted = {0};
    logit_frame_t *frame;
    LG_CHECK(choose_columns(csv, formula, options, &wanted));
    if (lg_option_flag(options, LG_OPT_stream))
        return lg_stream_csv(csv, wanted.count, wanted.names, wanted.readings, wanted.design,
                             options, pool, out);
    LG_CHECK(lg_csv_read(csv, wanted.count, wanted.names, wanted.readings, pool, &frame));
    const logit_status_t status = lg_build_dataset(wanted.design, frame, options, pool, out);
    logit_frame_free(frame);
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
