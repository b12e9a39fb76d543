/* Screening: the candidates, and what their models share. */
#include "tables/screen.h"

#include "data/build.h"
#include "data/frame/reread.h"
#include "data/value_checks.h"
#include "model/fit.h"
#include "tables/terms.h"

#include <liblogit/tables.h>

#define STEPS "design fit screen"

enum { FEWEST_FOR_SHARED_START = 8 };

static logit_status_t find_needs(lg_screen_t *screen)
{
    const logit_frame_t *frame = screen->frame;
    lg_design_t *design;
    LG_CHECK(LG_TAKE(&screen->arena, screen->needs, frame->n_series));
    LG_CHECK(LG_TAKE(&screen->arena, screen->needed, frame->n_series));
    LG_CHECK(lg_design_plan(screen->formula, screen->options, &frame->names, &frame->dialect,
                            screen->needs, &design));
    const bool has_dot = design->formula.has_dot;
    lg_design_release(design);
    for (int64_t j = 0; j < frame->n_series; j++)
        if (screen->needs[j]) screen->needed[screen->n_needed++] = j;
    return has_dot ? lg_fail(LOGIT_ERR_BAD_FORMULA, "a screen's formula names its covariates, or "
                                                    "is such as y ~ 1; it takes no '.'")
                   : LOGIT_OK;
}

/* So that a slip of the pen is an error, and not one more candidate that failed. */
static logit_status_t check_expression(const lg_screen_t *screen, const char *term)
{
    lg_text_t text = {0};
    lg_design_t *design = NULL;
    char *formula;
    const lg_series_t *series;
    if (!strpbrk(term, "():*`")) return lg_frame_find(screen->frame, term, &series);
    lg_text_printf(&text, "%s + (%s)", screen->formula, term);
    LG_CHECK(lg_text_finish(&text, &formula));
    const logit_status_t status =
        lg_design_plan_frame(formula, screen->options, screen->frame, &design);
    lg_design_release(design);
    lg_free(formula);
    return status;
}

static logit_status_t list_candidates(lg_screen_t *screen)
{
    const logit_frame_t *frame = screen->frame;
    const char **texts, *repeated;
    int64_t count;
    LG_CHECK(lg_option_terms(screen->options, LG_OPT_each, &screen->arena, &count, &texts));
    if (!count) {
        LG_CHECK(LG_TAKE(&screen->arena, texts, frame->n_series));
        for (int64_t j = 0; j < frame->n_series; j++)
            if (!screen->needs[j] && !lg_is_row_names(frame->series[j].name))
                texts[count++] = frame->series[j].name;
    }
    if (!count)
        return lg_fail(LOGIT_ERR_BAD_OPTION, "there is no candidate, as every column is in use");
    LG_CHECK(lg_find_repeat(count, texts, &repeated));
    if (repeated)
        return lg_fail(LOGIT_ERR_BAD_OPTION, "the candidate %.200s is there twice", repeated);
    LG_CHECK(LG_TAKE(&screen->arena, screen->candidates, screen->n_candidates = count));
    for (int64_t k = 0; k < count; k++) {
        const int64_t j = lg_column_named(&frame->names, texts[k]);
        if (j < 0) LG_CHECK(check_expression(screen, texts[k]));
        screen->candidates[k] =
            (lg_candidate_t){texts[k], j < 0 ? NULL : &frame->series[j], .n = NAN, NAN, NAN, NAN};
    }
    return LOGIT_OK;
}

static logit_status_t check_references(const lg_screen_t *screen)
{
    const char *const *items;
    for (int64_t k = lg_option_names(screen->options, LG_OPT_reference, &items); k-- > 0;) {
        bool is_used = lg_sets_reference_in(items[k], screen->formula);
        for (int64_t c = 0; !is_used && c < screen->n_candidates; c++)
            is_used = lg_sets_reference_in(items[k], screen->candidates[c].text);
        if (!is_used)
            return lg_fail(LOGIT_ERR_BAD_OPTION,
                           "option 'reference' has %.200s, which is for no covariate or candidate",
                           items[k]);
    }
    return LOGIT_OK;
}

/* What stops the covariates' own model would stop every candidate's. */
static logit_status_t fit_base(lg_screen_t *screen)
{
    const logit_dataset_t *base = screen->base;
    const lg_fit_spec_t *spec = &screen->spec;
    logit_model_t *model;
    LG_CHECK(lg_fit_spec_read(base, screen->options, LG_TASK_FIT, &screen->spec));
    LG_CHECK(lg_need_inference(&screen->spec, "a screen"));
    LG_CHECK(lg_hash_map_fill(&screen->base_names, base->x.p, base->names));
    if (!base->x.p && !lg_spec_intercept(&screen->spec, base)) return LOGIT_OK;
    LG_CHECK(lg_fit(base, spec, NULL, screen->pool, &model));
    const bool is_plain =
        !model->outcome_kind && !model->mixed && !model->limit && !base->imputation.count;
    logit_model_free(model);
    if (!is_plain) return LOGIT_OK;
    LG_CHECK(lg_fit_coefficients(base, spec, NULL, screen->pool, &screen->model));
    if (screen->n_candidates < FEWEST_FOR_SHARED_START || !lg_is_logit(spec->family) ||
        spec->estimator != LG_MAXIMUM_LIKELIHOOD || spec->working || !screen->model->intercept)
        return LOGIT_OK;
    return lg_fitted_base_new(screen->model, base, screen->pool, &screen->arena, &screen->fitted);
}

static logit_status_t run(lg_screen_t *screen, const logit_frame_t *frame,
                          const logit_options_t *options, logit_result_t *result)
{
    LG_CHECK(lg_frame_reread(frame, &(lg_dialect_t){0}, options, false, &screen->frame));
    LG_CHECK(lg_options_view(options, STEPS, &screen->options));
    lg_forget_missing_codes(screen->options);
    LG_CHECK(find_needs(screen));
    LG_CHECK(list_candidates(screen));
    LG_CHECK(check_references(screen));
    LG_CHECK(lg_screen_dataset(screen, NULL, &screen->base));
    LG_CHECK(fit_base(screen));
    const double each = 2e4 + 5 * (double)screen->base->x.n * (double)(screen->base->x.p + 4);
    const int workers = screen->n_candidates > 1
                            ? lg_pool_workers(screen->pool, each * (double)screen->n_candidates)
                            : 1;
    LG_CHECK(
        lg_parallel_for(screen->pool, workers, screen->n_candidates, lg_screen_candidate, screen));
    LG_CHECK(lg_report_progress_outer(screen->pool, "screening", 1));
    return lg_summarize_screen(screen, result);
}

logit_status_t logit_screen_frame(const logit_frame_t *frame, const char *formula,
                                  const logit_options_t *options, logit_result_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(frame);
    LG_REQUIRE(formula);
    LG_CHECK(lg_options_check(options, STEPS));
    logit_result_t *result;
    LG_CHECK(lg_result_new(&result));
    LG_SCOPED_POOL(pool, options);
    lg_screen_t screen = {formula, .pool = &pool};
    const logit_status_t status =
        lg_result_finish(run(&screen, frame, options, result), result, out);
    for (int w = 0; w < LG_MAX_THREADS; w++) lg_arena_free(&screen.arenas[w]);
    lg_arena_free(&screen.arena);
    lg_hash_map_free(&screen.base_names);
    logit_model_free(screen.model);
    logit_dataset_free(screen.base);
    logit_options_free(screen.options);
    logit_frame_free(screen.frame);
    return status;
}

logit_status_t logit_screen_csv(const char *path, const char *formula,
                                const logit_options_t *options, logit_result_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(path);
    LG_REQUIRE(formula);
    return lg_tabulate_csv(logit_screen_frame, STEPS, path, formula,
                           !lg_option_is_set(options, LG_OPT_each), options, out);
}
