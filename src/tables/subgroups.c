/* Effect modification. Each modifier gets the model with its interaction with the exposure, so the
 * subgroups share the other terms' coefficients. */
#include "data/build.h"
#include "data/domain.h"
#include "data/formula/free_expression.h"
#include "data/frame/reread.h"
#include "infer/terms.h"
#include "tables/baseline.h"
#include "tables/effects.h"
#include "tables/terms.h"

#include <liblogit/infer.h>

#define phrase(...) lg_effects_phrase(table->job, __VA_ARGS__)

enum {
    EVENTS,
    N,
    REFERENCE_EVENTS,
    REFERENCE_N,
    RATIO,
    DIFFERENCE = RATIO + 3,
    RERI = DIFFERENCE + 3,
    P_INTERACTION = RERI + 3,
    N_NUMBERS
};

typedef struct {
    lg_effects_t *job;
    lg_shown_variable_t exposure;
    const char *column; /* the exposure's */
    bool has_counts, has_differences, has_reri, has_tied_test;
    logit_table_t *numbers, *shown;
} table_t;

/* A modifier's model. */
typedef struct {
    const char *text, *column; /* as given, and in the frame */
    bool is_free;              /* it can change while the formula's other columns do not */
    logit_frame_t *frame;
    logit_dataset_t *data;
    logit_model_t *model;
    lg_factor_t levels;
    double p_value;
} modifier_t;

static logit_status_t add_row(table_t *table, const char *name, const char *const keys[3],
                              const double *numbers)
{
    const char *cells[7] = {name};
    const bool is_heading = !keys[1];
    int count = 1;
    for (int64_t k = 0; table->has_counts && k < 2; k++)
        cells[count++] =
            is_heading
                ? ""
                : lg_events_text(table->job, (lg_events_t){numbers[2 * k], numbers[2 * k + 1]});
    if (!table->has_counts)
        cells[count++] =
            is_heading ? ""
                       : lg_events_text(table->job, (lg_events_t){numbers[EVENTS], numbers[N]});
    const double *ratio = numbers + RATIO, *difference = numbers + DIFFERENCE,
                 *reri = numbers + RERI;
    cells[count++] = is_heading ? "" : phrase("%s", lg_ratio(*ratio, ratio[1], ratio[2]).text);
    if (table->has_differences)
        cells[count++] = is_heading ? ""
                         : isnan(*difference)
                             ? LG_DASH
                             : phrase("%s (%s to %s)", lg_fixed(100 * *difference, 1).text,
                                      lg_fixed(100 * difference[1], 1).text,
                                      lg_fixed(100 * difference[2], 1).text);
    if (table->has_reri)
        cells[count++] = isnan(*reri)
                             ? ""
                             : phrase("%s (%s to %s)", lg_fixed(*reri, 2).text,
                                      lg_fixed(reri[1], 2).text, lg_fixed(reri[2], 2).text);
    cells[count] = isnan(numbers[P_INTERACTION]) || !is_heading
                       ? ""
                       : phrase("%s", lg_p_value_text(numbers[P_INTERACTION]).text);
    LG_CHECK(lg_table_append(table->numbers, keys, numbers));
    return lg_table_append(table->shown, cells, NULL);
}

/* The kth comparison of the exposure, from 1, as option "contrast" spells it. */
static const char *question_for(table_t *table, int64_t k)
{
    const lg_shown_variable_t *exposure = &table->exposure;
    if (exposure->levels.n_levels)
        return phrase("%s=%s:%s", table->column, exposure->levels.levels[k],
                      *exposure->levels.levels);
    if (exposure->curved)
        return phrase("%s=%.12g:%.12g", table->column, exposure->quantiles.third_quartile,
                      exposure->quantiles.first_quartile);
    const lg_step_t step =
        lg_step_of(table->job->codebook, table->job->data->design, exposure->variable);
    return phrase(step.is_factor ? "%s=%.17g:1" : "%s=+%.17g", table->column, step.size);
}

static const char *words_for(table_t *table, int64_t k)
{
    const lg_shown_variable_t *exposure = &table->exposure;
    const lg_codebook_t *codebook = table->job->codebook;
    if (exposure->step) return exposure->step;
    if (exposure->curved)
        return phrase("%.12g against %.12g", exposure->quantiles.third_quartile,
                      exposure->quantiles.first_quartile);
    return phrase("%s against %s",
                  lg_level_label(codebook, table->column, exposure->levels.levels[k]),
                  lg_level_label(codebook, table->column, *exposure->levels.levels));
}

/* Its result is NULL, with a note, if the model cannot answer. */
static logit_status_t ask(table_t *table, const modifier_t *modifier, const char *option,
                          const char *question, const char *at, logit_result_t **out)
{
    logit_options_t *options = NULL;
    logit_status_t status = lg_ask(table->job, option, question, at, &options);
    if (status == LOGIT_OK && !strcmp(option, "risk_difference"))
        status = logit_options_set(options, "within", modifier->column);
    if (status == LOGIT_OK) status = logit_infer(modifier->model, modifier->data, options, out);
    logit_options_free(options);
    if (status == LOGIT_OK || lg_stops_all(status) || !strcmp(option, "contrast")) return status;
    lg_result_note(table->job->result, "For %.100s, a column is blank: %s.", modifier->text,
                   logit_last_error());
    return LOGIT_OK;
}

static void take_interval(const logit_table_t *from, const char *estimate, int64_t row, double *out)
{
    const char *const columns[] = {estimate, "ci_low", "ci_high"};
    for (int k = 0; from && k < 3; k++) out[k] = lg_column_doubles(from, columns[k])[row];
}

static logit_status_t find_ratio(table_t *table, const modifier_t *modifier, const char *question,
                                 const char *at, double *out)
{
    logit_result_t *result;
    LG_CHECK(ask(table, modifier, "contrast", question, at, &result));
    const logit_table_t *contrasts = lg_result_table(result, "contrasts");
    const bool is_one = contrasts->n_rows == 1;
    take_interval(contrasts, "estimate", 0, out);
    for (int k = 0; k < 3; k++) out[k] = exp(out[k]);
    logit_result_free(result);
    return is_one ? LOGIT_OK
                  : lg_fail(LOGIT_ERR_BAD_OPTION, "the exposure's effect also depends on another "
                                                  "factor; give that a value in option 'at'");
}

static logit_status_t find_reri(table_t *table, const modifier_t *modifier, const char *question,
                                int64_t level, double *out)
{
    logit_result_t *result = NULL;
    LG_CHECK(ask(table, modifier, "reri",
                 phrase("%s&%s=%s:%s", question, modifier->column, modifier->levels.levels[level],
                        *modifier->levels.levels),
                 NULL, &result));
    take_interval(lg_result_table(result, "reri"), "reri", 0, out);
    logit_result_free(result);
    return LOGIT_OK;
}

/* Each subgroup's count at one level of the exposure; or in all, if that has no levels. */
static logit_status_t count_at(table_t *table, const modifier_t *modifier, int64_t level,
                               lg_events_t **out)
{
    lg_effects_t *job = table->job;
    lg_counted_rows_t rows = job->rows;
    rows.codes = table->exposure.levels.codes, rows.level = level;
    return lg_count_events(&rows, job->min_count, modifier->levels, &job->arena, out);
}

static logit_status_t add_level(table_t *table, const modifier_t *modifier, const char *question,
                                int64_t l, double *numbers)
{
    const char *level = modifier->levels.levels[l];
    const bool withheld = isnan(numbers[N]) || (table->has_counts && isnan(numbers[REFERENCE_N]));
    for (int c = DIFFERENCE; withheld && c < RERI; c++) numbers[c] = NAN;
    if (!withheld)
        LG_CHECK(find_ratio(table, modifier, question, phrase("%s=%s", modifier->column, level),
                            numbers + RATIO));
    if (!withheld && l && table->has_reri && modifier->is_free)
        LG_CHECK(find_reri(table, modifier, question, l, numbers + RERI));
    return add_row(table,
                   phrase("  %s", lg_level_label(table->job->codebook, modifier->column, level)),
                   (const char *[]){modifier->text, level, question}, numbers);
}

static logit_status_t add_comparison(table_t *table, const modifier_t *modifier, int64_t k)
{
    const char *question = question_for(table, k),
               *label = lg_label_of(table->job->codebook, modifier->text);
    logit_status_t status = LOGIT_OK;
    logit_result_t *differences = NULL;
    lg_events_t *exposed, *reference;
    double blank[N_NUMBERS], numbers[N_NUMBERS];
    for (int c = 0; c < N_NUMBERS; c++) blank[c] = c == P_INTERACTION ? modifier->p_value : NAN;
    LG_TRY(count_at(table, modifier, k, &exposed));
    LG_TRY(count_at(table, modifier, 0, &reference));
    if (table->has_differences)
        LG_TRY(ask(table, modifier, "risk_difference", question, NULL, &differences));
    LG_TRY(add_row(
        table,
        table->exposure.levels.n_levels > 2 ? phrase("%s: %s", label, words_for(table, k)) : label,
        (const char *[]){modifier->text, NULL, question}, blank));
    for (int64_t l = 0; l < modifier->levels.n_levels; l++) {
        const logit_table_t *found = lg_result_table(differences, "risk_differences");
        memcpy(numbers, blank, sizeof blank);
        numbers[EVENTS] = exposed[l].events, numbers[N] = exposed[l].n;
        if (table->has_counts)
            numbers[REFERENCE_EVENTS] = reference[l].events, numbers[REFERENCE_N] = reference[l].n;
        if (found && found->n_rows == modifier->levels.n_levels)
            take_interval(found, "estimate", l, numbers + DIFFERENCE);
        LG_TRY(add_level(table, modifier, question, l, numbers));
    }
done:
    logit_result_free(differences);
    return status;
}

static bool is_predictor(const lg_formula_t *formula, const char *column)
{
    for (const lg_name_t *name = formula->names; name < formula->names + formula->n_names; name++)
        if (name->in_predictors && lg_same_but_for_case(name->text, column, SIZE_MAX)) return true;
    return false;
}

static logit_status_t read_test(table_t *table, modifier_t *modifier, lg_series_t *out)
{
    static const char *const answers[] = {"No", "Yes"};
    lg_effects_t *job = table->job;
    const double *values;
    const char **columns;
    int32_t *codes;
    int64_t count;
    LG_CHECK(lg_domain_columns(modifier->text, &job->arena, &count, &columns));
    LG_CHECK(lg_expression_values(job->frame, modifier->text, &job->arena, &values));
    LG_CHECK(LG_TAKE(&job->arena, codes, job->frame->n_rows));
    for (int64_t row = 0; row < job->frame->n_rows; row++)
        codes[row] = isnan(values[row]) ? -1 : values[row] != 0;
    for (int64_t k = 0; k < count; k++) {
        if (lg_same_but_for_case(columns[k], table->column, SIZE_MAX))
            return lg_fail(LOGIT_ERR_BAD_OPTION, "the exposure cannot modify its own effect");
        modifier->is_free &= !is_predictor(&job->data->design->formula, columns[k]);
    }
    *out = (lg_series_t){modifier->column = "(subgroup)", .factor = {codes, 2, answers},
                         .declared = true};
    return LOGIT_OK;
}

/* Gives the formula's own factor, if it has one; or else the column as a factor. */
static logit_status_t read_column(table_t *table, modifier_t *modifier, const lg_series_t *series,
                                  const char **term, lg_series_t *out)
{
    lg_effects_t *job = table->job;
    const lg_design_t *design = job->data->design;
    const bool in_formula = is_predictor(&design->formula, series->name);
    *out = *series, modifier->column = series->name;
    if (lg_same_but_for_case(series->name, table->column, SIZE_MAX))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "the exposure cannot modify its own effect");
    for (int64_t v = 0; v < design->formula.n_variables; v++) {
        const int64_t name = lg_factor_name(design, v);
        if (name < 0 ||
            !lg_same_but_for_case(design->formula.names[name].text, series->name, SIZE_MAX))
            continue;
        *term = design->formula.variables[v].label;
        return LOGIT_OK;
    }
    lg_factor_t factor;
    LG_CHECK(lg_series_factor(job->frame, series, &job->arena, &factor));
    if (factor.n_levels > (in_formula && series->numbers ? 2 : LG_MOST_PARTS))
        return lg_fail(
            LOGIT_ERR_BAD_OPTION,
            "the modifier %.100s is no small set of subgroups; give a test, such as 'age >= 65'",
            series->name);
    if (series->numbers) *out = (lg_series_t){series->name, .factor = factor, .declared = true};
    return LOGIT_OK;
}

/* The frame with the modifier as a factor, and the formula with its interaction. */
static logit_status_t plan(table_t *table, modifier_t *modifier, const char **formula)
{
    lg_effects_t *job = table->job;
    const lg_formula_t *own = &job->data->design->formula;
    const int64_t j = lg_column_named(&job->frame->names, modifier->text);
    const lg_series_t *series;
    const char *term = NULL;
    lg_series_t factor;
    lg_text_t text = {0};
    if (j < 0 && !strpbrk(modifier->text, "()<>=%`"))
        return lg_frame_find(job->frame, modifier->text, &series);
    LG_CHECK(j < 0 ? read_test(table, modifier, &factor)
                   : read_column(table, modifier, &job->frame->series[j], &term, &factor));
    LG_CHECK(lg_frame_like(job->frame, &modifier->frame));
    for (int64_t k = 0; k < job->frame->n_series; k++)
        if (k != j) LG_CHECK(lg_frame_append(modifier->frame, job->frame->series[k]));
    LG_CHECK(lg_frame_append(modifier->frame, factor));
    lg_write_formula(own, NULL, &text);
    lg_text_add(&text, " + (");
    for (int64_t t = 0, count = 0; t < own->n_terms; t++)
        if (table->exposure.terms[t])
            lg_text_printf(&text, "%s%s", count++ ? " + " : "",
                           own->variables[*own->terms[t].variables].label);
    lg_text_add(&text, ") * ");
    (term ? lg_text_add : lg_text_add_name)(&text, term ? term : factor.name);
    return lg_text_keep(&text, &job->arena, formula);
}

static logit_status_t test_interaction(table_t *table, modifier_t *modifier)
{
    lg_effects_t *job = table->job;
    const lg_design_t *design = modifier->data->design;
    int64_t exposure, name, v = 0;
    bool *terms;
    LG_CHECK(lg_find_predictor(design, table->column, "exposure", &exposure));
    LG_CHECK(lg_find_predictor(design, modifier->column, "modifiers", &name));
    while (lg_factor_name(design, v) != name) v++;
    LG_CHECK(lg_levels_in_frame(modifier->data, v, &job->arena, &modifier->levels));
    LG_CHECK(LG_TAKE(&job->arena, terms, design->formula.n_terms));
    for (int64_t t = 0; t < design->formula.n_terms; t++)
        terms[t] = lg_term_mentions(design, t, exposure) && lg_term_mentions(design, t, name);
    return lg_test_of_terms(job, modifier->model, modifier->data, terms, &modifier->p_value);
}

static logit_status_t fit(table_t *table, modifier_t *modifier, const char *formula)
{
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    LG_TRY(lg_options_view(table->job->options, "design fit", &options));
    LG_TRY(logit_options_share(options, "design fit"));
    lg_forget_missing_codes(options);
    LG_TRY(logit_dataset_from_frame(modifier->frame, formula, options, &modifier->data));
    LG_TRY(lg_fit_for_effects(modifier->data, options, &modifier->model));
done:
    logit_options_free(options);
    return status;
}

/* Subgroups that are too sparse for their model do not stop the others. */
static logit_status_t add_modifier(table_t *table, const char *text)
{
    logit_status_t status = LOGIT_OK;
    modifier_t modifier = {text, .is_free = true};
    const char *formula = NULL;
    LG_TRY(plan(table, &modifier, &formula));
    table->has_tied_test |= !modifier.is_free;
    status = fit(table, &modifier, formula);
    if (status != LOGIT_OK && !lg_stops_all(status)) {
        lg_result_note(table->job->result, "%.100s is left out: %s.", text,
                       table->job->min_count > 1 ? "its subgroups are too sparse for a model"
                                                 : logit_last_error());
        status = LOGIT_OK;
        goto done;
    }
    LG_TRY(status);
    if (modifier.data->x.n < table->job->data->x.n)
        lg_result_note(table->job->result,
                       "%.100s is missing in %lld rows, which its subgroups leave out.", text,
                       (long long)(table->job->data->x.n - modifier.data->x.n));
    LG_TRY(test_interaction(table, &modifier));
    for (int64_t k = 1; k < LG_MAX(table->exposure.levels.n_levels, 2); k++)
        LG_TRY(add_comparison(table, &modifier, k));
done:
    logit_model_free(modifier.model);
    logit_dataset_free(modifier.data);
    logit_frame_free(modifier.frame);
    return status;
}

static logit_status_t start(table_t *table)
{
    static const lg_column_t numbers[] = {{"modifier", LOGIT_TEXT},
                                          {"level", LOGIT_TEXT},
                                          {"contrast", LOGIT_TEXT},
                                          {"events", LOGIT_DOUBLE},
                                          {"n", LOGIT_DOUBLE},
                                          {"reference_events", LOGIT_DOUBLE},
                                          {"reference_n", LOGIT_DOUBLE},
                                          {"ratio", LOGIT_DOUBLE},
                                          {"ci_low", LOGIT_DOUBLE},
                                          {"ci_high", LOGIT_DOUBLE},
                                          {"risk_difference", LOGIT_DOUBLE},
                                          {"rd_low", LOGIT_DOUBLE},
                                          {"rd_high", LOGIT_DOUBLE},
                                          {"reri", LOGIT_DOUBLE},
                                          {"reri_low", LOGIT_DOUBLE},
                                          {"reri_high", LOGIT_DOUBLE},
                                          {"p_interaction", LOGIT_DOUBLE}};
    const lg_effects_t *job = table->job;
    const char *interval = phrase("(%.6g%% CI)", 100 * job->model->level),
               *counted = job->model->n_thresholds ? "n" : "events/n";
    const char *const headings[] = {
        "Subgroup",
        table->has_counts ? phrase("Exposed, %s", counted) : phrase("All, %s", counted),
        table->has_counts ? phrase("Reference, %s", counted) : NULL,
        phrase("Adjusted %s %s", job->model->family->binomial ? "OR" : "RR", interval),
        table->has_differences ? phrase("Risk difference per 100 %s", interval) : NULL,
        table->has_reri ? phrase("RERI %s", interval) : NULL,
        "p for interaction"};
    lg_column_t shown[LG_COUNT(headings)];
    int count = 0;
    for (int k = 0; k < LG_COUNT(headings); k++)
        if (headings[k])
            shown[count++] =
                (lg_column_t){headings[k], LOGIT_TEXT, .style = k ? LG_FIGURES : LG_SIGNIFICANT};
    lg_add_ratio_fields(job);
    table->numbers =
        lg_result_new_table(job->result, "subgroups", LOGIT_ROWS, LG_COUNT(numbers), numbers, 0);
    table->shown = lg_result_new_table(job->result, "subgroup_table", LOGIT_ROWS, count, shown, 0);
    lg_result_show(job->result,
                   phrase("%s%s%s, within subgroups:", table->exposure.label,
                          table->exposure.levels.n_levels > 2 ? "" : ", ",
                          table->exposure.levels.n_levels > 2 ? "" : words_for(table, 1)),
                   NULL);
    return job->result->status;
}

static void add_footnotes(const table_t *table)
{
    logit_result_t *result = table->job->result;
    lg_result_say(result, "Each modifier has its own model, with its interaction with the "
                          "exposure. That p, and not a "
                          "subgroup's interval, says whether the ratios differ. It is not adjusted "
                          "for the number of modifiers.");
    if (table->has_differences)
        lg_result_say(
            result,
            "A risk difference is averaged over the subgroup's people, and needs a cohort.");
    if (table->has_reri)
        lg_result_say(result,
                      "RERI is the excess over the sum of the two effects, against the first "
                      "subgroup's unexposed%s.",
                      table->job->model->family->binomial
                          ? "; from odds ratios, it holds for a rare outcome"
                          : "");
    if (table->has_reri && table->has_tied_test)
        lg_result_say(result, "A test of a variable that is adjusted for has no RERI.");
    if (table->job->min_count > 1)
        lg_result_say(result, "A subgroup that would tell of fewer than %s is withheld.",
                      lg_count(table->job->min_count).text);
}

logit_status_t lg_add_subgroups(lg_effects_t *job)
{
    const lg_design_t *design = job->data->design;
    const logit_model_t *model = job->model;
    table_t table = {job, .column = design->formula.names[job->exposure].text};
    const char **texts;
    int64_t count;
    LG_CHECK(lg_show_exposure(job, &table.exposure));
    if (!table.exposure.curved &&
        !lg_column_of(design->formula.variables[table.exposure.variable].node))
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "subgroups need an exposure that is a column, or its factor, logarithm or "
                       "spline; make %.100s a column",
                       table.exposure.key);
    const bool is_multiplied =
        table.exposure.step && lg_step_of(job->codebook, design, table.exposure.variable).is_factor;
    table.has_counts = table.exposure.levels.n_levels;
    table.has_differences = !model->conditional && !model->outcome_kind && !is_multiplied;
    table.has_reri = !model->outcome_kind && !table.exposure.step;
    LG_CHECK(lg_option_terms(job->options, LG_OPT_modifiers, &job->arena, &count, &texts));
    LG_CHECK(start(&table));
    for (int64_t k = 0; k < count; k++) LG_CHECK(add_modifier(&table, texts[k]));
    if (table.shown->n_rows) add_footnotes(&table);
    return LOGIT_OK;
}
