/* The options that make a model's training rows again, from what its design remembers. */
#include "base/text.h"
#include "data/build.h"
#include "data/domain.h"
#include "data/outcome_levels.h"
#include "model/model.h"

#include <string.h>

typedef struct {
    const lg_design_t *design;
    const lg_pooling_t *pooling;
    logit_options_t *options;
    int64_t n_items; /* of the list that is being made */
    const char **items;
    lg_arena_t arena;
} recall_t;

static logit_status_t set_text(recall_t *recall, lg_option_t option, const char *text)
{
    if (!text || lg_option_is_set(recall->options, option)) return LOGIT_OK;
    return logit_options_set(recall->options, lg_option_name(option), text);
}

/* A wrapper calls an array "(weights)", say, and no data has that column. */
static logit_status_t set_column(recall_t *recall, lg_option_t option, const char *column)
{
    char array[32];
    lg_format(array, sizeof array, "(%s)", lg_option_name(option));
    return column && strcmp(column, array) != 0 ? set_text(recall, option, column) : LOGIT_OK;
}

static logit_status_t set_number(recall_t *recall, lg_option_t option, double number)
{
    if (lg_option_is_set(recall->options, option)) return LOGIT_OK;
    return logit_options_set_number(recall->options, lg_option_name(option), number);
}

static logit_status_t add_name(recall_t *recall, const char *name)
{
    LG_CHECK(LG_GROW(&recall->arena, recall->items, recall->n_items));
    recall->items[recall->n_items++] = name;
    return LOGIT_OK;
}

static logit_status_t add_item(recall_t *recall, const char *name, const char *value)
{
    const int64_t size = (int64_t)(strlen(name) + strlen(value)) + 2;
    char *item;
    LG_CHECK(LG_TAKE(&recall->arena, item, size));
    lg_format(item, (size_t)size, "%s=%s", name, value);
    return add_name(recall, item);
}

static logit_status_t set_items(recall_t *recall, lg_option_t option)
{
    const int64_t count = recall->n_items;
    const char **items = recall->items;
    recall->n_items = 0, recall->items = NULL;
    if (!count || lg_option_is_set(recall->options, option)) return LOGIT_OK;
    return logit_options_set_names(recall->options, lg_option_name(option), count, items);
}

/* The data need not have a column that only a code names. */
static logit_status_t list_columns(recall_t *recall, int64_t *count, const char ***out)
{
    const lg_design_t *design = recall->design;
    const lg_pooling_t *pooling = recall->pooling;
    const char *const others[] = {design->weights, design->trials,      design->offset,
                                  design->time,    design->cluster,     design->strata,
                                  design->fpc,     pooling->copy_column};
    const char **tested;
    int64_t n_tested;
    LG_CHECK(lg_domain_columns(design->domain ? design->domain : design->subset, &recall->arena,
                               &n_tested, &tested));
    LG_CHECK(LG_TAKE(&recall->arena, *out,
                     design->formula.n_names + n_tested + LG_COUNT(others) + pooling->n_columns));
    for (*count = 0; *count < design->formula.n_names; ++*count)
        (*out)[*count] = design->formula.names[*count].text;
    for (int k = 0; k < LG_COUNT(others); k++)
        if (others[k]) (*out)[(*count)++] = others[k];
    for (int64_t k = 0; k < n_tested; k++) (*out)[(*count)++] = tested[k];
    for (int64_t c = 0; c < pooling->n_columns; c++)
        if (pooling->columns[c].auxiliary) (*out)[(*count)++] = pooling->columns[c].name;
    return LOGIT_OK;
}

static logit_status_t set_codes(recall_t *recall, lg_option_t option)
{
    const lg_codes_t codes = recall->design->dialect.codes;
    const char **columns;
    int64_t n_columns, index;
    LG_CHECK(list_columns(recall, &n_columns, &columns));
    for (int64_t k = 0; k < codes.count; k++) {
        const lg_code_t *code = &codes.items[k];
        if (code->is_missing != (option == LG_OPT_missing)) continue;
        const logit_status_t found =
            code->column ? lg_name_find(n_columns, columns, code->column, &index) : LOGIT_OK;
        if (found == LOGIT_ERR_UNKNOWN_COLUMN) continue;
        LG_CHECK(found);
        LG_CHECK(add_item(recall, code->column ? code->column : "", code->text));
    }
    return set_items(recall, option);
}

static logit_status_t set_references(recall_t *recall)
{
    const lg_design_t *design = recall->design;
    for (int64_t v = 0; v < design->formula.n_variables; v++)
        if (design->levels[v].count)
            LG_CHECK(
                add_item(recall, design->formula.variables[v].label, design->levels[v].names[0]));
    return set_items(recall, LG_OPT_reference);
}

/* The order alone also gives a multinomial model its reference. */
static logit_status_t set_levels(recall_t *recall)
{
    const lg_design_t *design = recall->design;
    if (design->outcome_kind == LG_BINARY) return LOGIT_OK;
    LG_CHECK(set_text(recall, LG_OPT_family, lg_outcome_kind_names[design->outcome_kind]));
    for (int64_t k = 0; k < design->outcome_levels.count; k++)
        LG_CHECK(add_name(recall, design->outcome_levels.names[k]));
    return set_items(recall, LG_OPT_levels);
}

/* The same seed makes the same copies. Either option, if it is set, replaces the model's way. */
static logit_status_t set_imputation(recall_t *recall)
{
    const lg_pooling_t *pooling = recall->pooling;
    const bool stated = lg_option_is_set(recall->options, LG_OPT_impute);
    if (!pooling->count || lg_option_is_set(recall->options, LG_OPT_imputation) ||
        (stated && (pooling->given || !lg_option_integer(recall->options, LG_OPT_impute))))
        return LOGIT_OK;
    if (pooling->given) return set_column(recall, LG_OPT_imputation, pooling->copy_column);
    LG_CHECK(set_number(recall, LG_OPT_impute, (double)pooling->count));
    LG_CHECK(set_number(recall, LG_OPT_impute_iterations, (double)pooling->iterations));
    LG_CHECK(set_number(recall, LG_OPT_seed, (double)pooling->seed));
    for (int64_t c = 0; c < pooling->n_columns; c++)
        if (pooling->columns[c].auxiliary) LG_CHECK(add_name(recall, pooling->columns[c].name));
    return set_items(recall, LG_OPT_auxiliary);
}

static logit_status_t recall_all(recall_t *recall, const char *formula)
{
    const lg_design_t *design = recall->design;
    const char mark = lg_dialect_mark(&design->dialect);
    LG_CHECK(set_column(recall, LG_OPT_weights, design->weights));
    LG_CHECK(set_column(recall, LG_OPT_trials, design->trials));
    LG_CHECK(set_column(recall, LG_OPT_offset, design->offset));
    LG_CHECK(set_column(recall, LG_OPT_time, design->time));
    LG_CHECK(set_column(recall, LG_OPT_cluster, design->cluster));
    LG_CHECK(set_column(recall, LG_OPT_strata, design->strata));
    LG_CHECK(set_column(recall, LG_OPT_fpc, design->fpc));
    LG_CHECK(set_column(recall, LG_OPT_domain, design->domain));
    LG_CHECK(set_text(recall, LG_OPT_subset, design->subset));
    if (lg_option_is_set(recall->options, LG_OPT_strata))
        LG_CHECK(set_text(recall, LG_OPT_lonely_psu, design->lonely_psu));
    if (design->weight_kind && lg_option_is_set(recall->options, LG_OPT_weights))
        LG_CHECK(set_text(recall, LG_OPT_weight_kind, lg_weight_kind_names[design->weight_kind]));
    LG_CHECK(set_text(recall, LG_OPT_event, lg_design_event_option(design)));
    LG_CHECK(set_levels(recall));
    LG_CHECK(set_imputation(recall));
    LG_CHECK(set_codes(recall, LG_OPT_missing));
    LG_CHECK(set_codes(recall, LG_OPT_not_missing));
    /* A smaller formula may lack the factors, and references change no likelihood. */
    if (!strcmp(formula, design->formula.text)) LG_CHECK(set_references(recall));
    if (!lg_option_serves_another(recall->options, LG_OPT_decimal, "design")) return LOGIT_OK;
    if (mark) LG_CHECK(set_text(recall, LG_OPT_decimal, mark == '.' ? "point" : "comma"));
    return set_text(recall, LG_OPT_header, design->dialect.n_unnamed ? "false" : NULL);
}

logit_status_t logit_model_recall_options(const logit_model_t *model, const char *formula,
                                          logit_options_t *options)
{
    LG_REQUIRE(model);
    LG_REQUIRE(formula);
    LG_REQUIRE(options);
    if (!model->design || !model->design->formula.outcome.node) return LOGIT_OK;
    recall_t recall = {model->design, &model->pooling, options};
    const logit_status_t status = recall_all(&recall, formula);
    lg_arena_free(&recall.arena);
    return status;
}
