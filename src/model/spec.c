#include "model/spec.h"

#include "data/outcome_levels.h"
#include "data/refit_transforms.h"
#include "distributed/coordinator.h"
#include "likelihood/multinomial.h"
#include "likelihood/ordinal.h"
#include "model/polytomous.h"
#include "rows/polytomous_rows.h"

#include <math.h>

/* The first option to make a choice is the one that a refusal names. `option` may be LG_N_OPTIONS.
 */
static bool choose(lg_fit_spec_t *spec, lg_choice_t choice, bool made, lg_option_t option)
{
    if (made && !spec->choices.option[choice])
        spec->choices.option[choice] = option < LG_N_OPTIONS ? lg_option_name(option) : "";
    return made;
}

static bool choose_if_set(lg_fit_spec_t *spec, lg_choice_t choice, const logit_options_t *options,
                          lg_option_t option)
{
    return choose(spec, choice, option < LG_N_OPTIONS && lg_option_is_set(options, option), option);
}

static bool choose_if_flag(lg_fit_spec_t *spec, lg_choice_t choice, const logit_options_t *options,
                           lg_option_t option)
{
    return choose(spec, choice, lg_option_flag(options, option), option);
}

static bool choose_if_word(lg_fit_spec_t *spec, lg_choice_t choice, const logit_options_t *options,
                           lg_option_t option, const char *word)
{
    return choose(spec, choice, lg_option_is(options, option, word), option);
}

static void read_survey(const lg_design_t *design, lg_fit_spec_t *spec)
{
    spec->weight_kind = LG_SAMPLING;
    choose(spec, LG_USES_STRATA, design->strata, LG_OPT_strata);
    choose(spec, LG_USES_SURVEY, true,
           design->strata ? LG_OPT_strata
           : design->fpc  ? LG_OPT_fpc
                          : LG_OPT_domain);
}

static void read_dataset(const logit_dataset_t *data, const logit_options_t *options,
                         lg_fit_spec_t *spec)
{
    const bool remote = choose(spec, LG_USES_REMOTE_ROWS, lg_dataset_is_remote(data), LG_N_OPTIONS);
    spec->intercept = lg_option_flag(options, LG_OPT_intercept);
    spec->weight_kind = lg_stated_weight_kind(options, remote || data->weights);
    choose(spec, LG_USES_NO_INTERCEPT, !spec->intercept || data->no_intercept, LG_OPT_intercept);
    choose(spec, LG_USES_WEIGHTS, data->weights, LG_OPT_weights);
    choose(spec, LG_USES_CLUSTERS, data->clusters, LG_OPT_cluster);
    if (data->survey) read_survey(data->design, spec);
    choose(spec, LG_USES_MATCHED_SETS, lg_dataset_is_matched(data), LG_N_OPTIONS);
    choose(spec, LG_USES_RANDOM_INTERCEPTS, data->groups.kind == LOGIT_RANDOM_INTERCEPTS,
           LG_N_OPTIONS);
    choose(spec, LG_USES_TIMES, data->times, LG_OPT_time);
    choose(spec, LG_USES_TRIALS, data->trials, LG_OPT_trials);
    choose(spec, LG_USES_MATRIX, !data->design, LG_N_OPTIONS);
    choose(spec, LG_USES_OFFSET, data->offset, LG_OPT_offset);
    choose(spec, LG_USES_LEARNT_SCALE, lg_dataset_has_transforms(data), LG_N_OPTIONS);
    if (!data->imputation.count) return;
    choose(spec, LG_USES_IMPUTE, !data->imputation.given, LG_OPT_impute);
    choose(spec, LG_USES_GIVEN_COPIES, data->imputation.given, LG_OPT_imputation);
    choose(spec, LG_USES_FREQUENCIES,
           !data->imputation.given && (data->design->weight_kind == LG_FREQUENCY ||
                                       (data->weights && spec->weight_kind == LG_FREQUENCY)),
           LG_OPT_weights);
}

static void read_family(const logit_options_t *options, lg_fit_spec_t *spec)
{
    if (!choose_if_word(spec, LG_USES_LOG_LINK, options, LG_OPT_link, "log"))
        choose_if_set(spec, LG_USES_BINOMIAL_LINK, options, LG_OPT_link);
    for (lg_family_id_t id = LG_PROBIT; id < LG_N_FAMILIES; id++)
        if (lg_family(id)->binomial && choose_if_word(spec, LG_USES_OTHER_LINK, options,
                                                      LG_OPT_link, lg_family(id)->link_name))
            spec->family = lg_family(id);
    if (choose_if_word(spec, LG_USES_POISSON, options, LG_OPT_family, "poisson"))
        spec->family = lg_family(LG_POISSON);
    spec->outcome_kind = lg_stated_outcome_kind(options);
    choose(spec, LG_USES_MULTINOMIAL, spec->outcome_kind == LG_MULTINOMIAL, LG_OPT_family);
    choose(spec, LG_USES_ORDINAL, spec->outcome_kind == LG_ORDINAL, LG_OPT_family);
}

static logit_status_t read_levels(const logit_dataset_t *data, lg_fit_spec_t *spec)
{
    if (data->design && data->design->outcome_kind != spec->outcome_kind)
        return lg_fail(LOGIT_ERR_BAD_OPTION,
                       "the dataset's outcome was coded for the family %s; give the dataset and "
                       "its fit the same option 'family'",
                       lg_outcome_kind_names[data->design->outcome_kind]);
    if (spec->outcome_kind) return lg_dataset_levels(data, &spec->levels);
    if (!data->levels.count) return LOGIT_OK;
    return lg_fail(LOGIT_ERR_NOT_BINARY,
                   "the outcome has levels; set option 'family' to multinomial or ordinal");
}

static void read_estimator(const logit_options_t *options, lg_fit_spec_t *spec)
{
    lg_penalty_spec_t *penalty = &spec->penalty;
    if (choose_if_flag(spec, LG_USES_FIRTH, options, LG_OPT_firth)) spec->estimator = LG_FIRTH;
    if (choose_if_flag(spec, LG_USES_FIRTH, options, LG_OPT_flic)) spec->estimator = LG_FLIC;
    choose_if_flag(spec, LG_USES_FLIC, options, LG_OPT_flic);
    spec->to_limit = choose_if_word(spec, LG_USES_LIMIT, options, LG_OPT_separation, "limit");
    spec->selects = choose_if_set(spec, LG_USES_SELECTION, options, LG_OPT_select);
    spec->n_forced = lg_option_names(options, LG_OPT_force, &spec->forced);
    choose_if_set(spec, LG_SETS_SELECTION, options, LG_OPT_force);

    penalty->lambda = lg_option_number(options, LG_OPT_lambda);
    penalty->c = lg_option_number(options, LG_OPT_C);
    choose_if_set(spec, LG_USES_LAMBDA, options, LG_OPT_lambda);
    choose_if_set(spec, LG_USES_C, options, LG_OPT_C);
    if (choose_if_set(spec, LG_USES_PENALTY, options, LG_OPT_C) ||
        choose(spec, LG_USES_PENALTY, penalty->lambda > 0, LG_OPT_lambda))
        spec->estimator = LG_PENALIZED;
}

static void read_solver(const logit_options_t *options, lg_fit_spec_t *spec)
{
    if (choose_if_word(spec, LG_USES_GD, options, LG_OPT_solver, "gd")) spec->solver = LG_GD;
    if (choose_if_word(spec, LG_USES_SGD, options, LG_OPT_solver, "sgd")) spec->solver = LG_SGD;
    choose_if_set(spec, LG_SETS_DESCENT, options, LG_OPT_learning_rate);
    choose_if_set(spec, LG_SETS_DESCENT, options, LG_OPT_epochs);
    choose_if_set(spec, LG_SETS_DESCENT, options, LG_OPT_rescale);
    choose_if_set(spec, LG_SETS_SGD, options, LG_OPT_batch_size);
    choose_if_set(spec, LG_SETS_SGD, options, LG_OPT_shuffle);
    const bool sgd = spec->solver == LG_SGD;
    spec->schedule = (lg_schedule_t){
        .rate = lg_option_number(options, LG_OPT_learning_rate),
        .epochs = lg_option_integer(options, LG_OPT_epochs),
        .batch_size = sgd ? lg_option_integer(options, LG_OPT_batch_size) : 0,
        .rescale = lg_option_flag(options, LG_OPT_rescale),
        .shuffle = sgd && lg_option_flag(options, LG_OPT_shuffle),
        .seed = (uint64_t)lg_option_integer(options, LG_OPT_seed),
    };
}

static void read_inference(const logit_options_t *options, lg_fit_spec_t *spec)
{
    const bool stated = choose_if_set(spec, LG_USES_CI, options, LG_OPT_ci);
    spec->profile = choose_if_word(spec, LG_USES_PROFILE, options, LG_OPT_ci, "profile") ||
                    (!stated && lg_spec_is_firth(spec) && !lg_spec_is_pooled(spec));
    choose_if_flag(spec, LG_USES_GROUP_EFFECTS, options, LG_OPT_group_effects);
    if (choose_if_set(spec, LG_USES_CORRELATION, options, LG_OPT_correlation))
        spec->working = choose_if_word(spec, LG_USES_AR1, options, LG_OPT_correlation, "ar1")
                            ? LG_AR1
                            : LG_EXCHANGEABLE;
    spec->level = lg_option_number(options, LG_OPT_level);
    choose_if_set(spec, LG_USES_LEVEL, options, LG_OPT_level);
    for (lg_covariance_t kind = LG_HC0; kind <= LG_JACKKNIFE; kind++)
        if (choose_if_word(spec, LG_USES_COV, options, LG_OPT_cov, lg_covariance_names[kind]))
            spec->covariance = kind;
    spec->no_covariance = choose_if_word(spec, LG_USES_NO_COV, options, LG_OPT_cov, "none");
    choose(spec, LG_USES_HC3, spec->covariance == LG_HC3, LG_OPT_cov);
    choose(spec, LG_USES_JACKKNIFE, spec->covariance == LG_JACKKNIFE, LG_OPT_cov);
}

static logit_status_t read_grid(const logit_options_t *options, lg_grid_spec_t *grid)
{
    const bool of_lambda = lg_option_is_set(options, LG_OPT_lambdas);
    const bool automatic = lg_option_is_set(options, LG_OPT_n_lambdas) ||
                           lg_option_is_set(options, LG_OPT_lambda_ratio);
    grid->of_c = lg_option_is_set(options, LG_OPT_Cs);
    if (grid->of_c + of_lambda + automatic > 1)
        return lg_fail(LOGIT_ERR_BAD_OPTION, "give one grid: option 'lambdas', option 'Cs', or "
                                             "options 'n_lambdas' and 'lambda_ratio'");
    grid->count =
        lg_option_numbers(options, grid->of_c ? LG_OPT_Cs : LG_OPT_lambdas, &grid->values);
    if (!grid->values) grid->count = lg_option_integer(options, LG_OPT_n_lambdas);
    grid->ratio = lg_option_number(options, LG_OPT_lambda_ratio);
    return LOGIT_OK;
}

/* All but the strength, which must have been read. */
static void read_penalty(const logit_options_t *options, lg_fit_spec_t *spec)
{
    static const lg_option_t settings[] = {LG_OPT_alpha, LG_OPT_standardize, LG_OPT_penalty_factors,
                                           LG_OPT_unpenalized, LG_OPT_tolerance};
    lg_penalty_spec_t *penalty = &spec->penalty;
    const bool by_c = !isnan(penalty->c) || spec->grid.of_c;
    penalty->alpha = lg_option_number(options, LG_OPT_alpha);
    penalty->standardize = lg_option_flag(options, LG_OPT_standardize) &&
                           (!by_c || lg_option_is_set(options, LG_OPT_standardize));
    penalty->tolerance = lg_option_number(options, LG_OPT_tolerance);
    penalty->n_factors = lg_option_numbers(options, LG_OPT_penalty_factors, &penalty->factors);
    penalty->n_unpenalized = lg_option_names(options, LG_OPT_unpenalized, &penalty->unpenalized);
    choose(spec, LG_USES_L1, penalty->alpha > 0, LG_OPT_alpha);
    choose_if_set(spec, LG_USES_TOLERANCE, options, LG_OPT_tolerance);
    for (int k = 0; k < LG_COUNT(settings); k++)
        choose_if_set(spec, LG_SETS_PENALTY, options, settings[k]);
}

/* A penalty is tuned if the options have a grid, or describe a penalty but not its strength. */
static void read_resampling(const logit_options_t *options, lg_fit_task_t task, lg_fit_spec_t *spec)
{
    const bool has_strength = !isnan(spec->penalty.lambda) || !isnan(spec->penalty.c);
    spec->tuned = lg_first_option(options, "path", "fit") < LG_N_OPTIONS ||
                  (!has_strength && lg_option_is_set(options, LG_OPT_alpha));
    if (choose(spec, LG_USES_TUNING, spec->tuned, LG_N_OPTIONS)) spec->estimator = LG_PENALIZED;
    choose_if_set(spec, LG_SETS_SINGLE_FIT, options,
                  lg_first_option(options, "fit", "path validate"));
    choose_if_set(spec, LG_SETS_TUNING, options, lg_first_option(options, "tuning", ""));
    choose_if_set(spec, LG_SETS_FOLDS, options, lg_first_option(options, "folds", ""));
    choose_if_word(spec, LG_USES_RISKS, options, LG_OPT_measure, "brier");
    choose_if_word(spec, LG_USES_RISKS, options, LG_OPT_measure, "error");
    choose_if_flag(spec, LG_USES_RISKS, options, LG_OPT_out_of_fold);
    choose_if_set(spec, LG_USES_ONE_RISK, options, LG_OPT_net_benefit);
    choose_if_set(spec, LG_USES_ONE_RISK, options, LG_OPT_threshold);
    choose_if_flag(spec, LG_USES_ONE_RISK, options, LG_OPT_curves);
    choose_if_set(spec, LG_USES_ONE_RISK, options, lg_first_option(options, "size", ""));
    spec->whole_rows = choose_if_flag(spec, LG_USES_WHOLE_ROWS, options, LG_OPT_whole_rows);
    if (task != LG_TASK_BOOTSTRAP) return;
    choose_if_flag(spec, LG_USES_SHRINKAGE, options, LG_OPT_shrink);
    choose_if_set(spec, LG_USES_CENTRES, options, LG_OPT_centres);
}

static logit_status_t check_seed(const logit_options_t *options, const lg_fit_spec_t *spec)
{
    if (!lg_option_is_set(options, LG_OPT_seed) || spec->schedule.shuffle ||
        spec->choices.option[LG_USES_IMPUTE] || lg_option_flag(options, LG_OPT_importance) ||
        lg_option_serves_another(options, LG_OPT_seed, "fit design"))
        return LOGIT_OK;
    return lg_fail(LOGIT_ERR_BAD_OPTION,
                   "option 'seed' has no effect: only imputation and sgd's shuffle are random");
}

lg_fit_spec_t lg_default_spec(void)
{
    return (lg_fit_spec_t){.family = lg_family(LG_LOGIT),
                           .intercept = true,
                           .level = lg_option_number(NULL, LG_OPT_level),
                           .penalty = {.lambda = NAN, .c = NAN}};
}

logit_status_t lg_fit_spec_read(const logit_dataset_t *data, const logit_options_t *options,
                                lg_fit_task_t task, lg_fit_spec_t *out)
{
    const bool one_fit = task == LG_TASK_FIT || task == LG_TASK_MONITORED_FIT;
    const bool only_paths = task == LG_TASK_PATH || task == LG_TASK_GIVEN_SPLITS;
    *out = lg_default_spec();
    choose(out, LG_USES_MONITORING, task == LG_TASK_MONITORED_FIT, LG_N_OPTIONS);
    choose(out, LG_USES_PATH, task == LG_TASK_PATH, LG_N_OPTIONS);
    choose(out, LG_USES_CV, task == LG_TASK_CV || task == LG_TASK_GIVEN_SPLITS, LG_N_OPTIONS);
    choose(out, LG_USES_TUNING, task == LG_TASK_GIVEN_SPLITS, LG_N_OPTIONS);
    choose(out, LG_USES_BOOTSTRAP, task == LG_TASK_BOOTSTRAP, LG_N_OPTIONS);
    read_dataset(data, options, out);
    read_family(options, out);
    if (only_paths) {
        out->estimator = LG_PENALIZED;
    } else {
        read_estimator(options, out);
        read_solver(options, out);
        read_inference(options, out);
    }
    if (!one_fit) LG_CHECK(read_grid(options, &out->grid));
    read_penalty(options, out);
    if (!one_fit && !only_paths) read_resampling(options, task, out);
    if (task == LG_TASK_GIVEN_SPLITS)
        choose_if_set(out, LG_USES_ONE_RISK, options, LG_OPT_threshold);
    if (one_fit) LG_CHECK(check_seed(options, out));
    LG_CHECK(lg_check_choices(&out->choices));
    return read_levels(data, out);
}

logit_status_t lg_spec_rows(const lg_fit_spec_t *spec, const logit_dataset_t *data,
                            lg_thread_pool_t *pool, lg_arena_t *arena, lg_rows_t *out)
{
    if (!spec->outcome_kind) return lg_rows_open(data, spec->family, pool, arena, out);
    LG_CHECK(lg_polytomous_rows(data, spec->levels, spec->family, arena, out));
    if (spec->outcome_kind == LG_ORDINAL) return lg_use_ordinal(arena, out);
    lg_use_multinomial(out);
    return LOGIT_OK;
}

static lg_weight_kind_t weight_kind_of(const lg_fit_spec_t *spec, const logit_dataset_t *data,
                                       const lg_rows_t *rows)
{
    const bool weighted = rows->remote ? rows->remote->weighted : data->weights != NULL;
    if (spec->weight_kind == LG_SAMPLING || (spec->weight_kind && weighted))
        return spec->weight_kind;
    if (data->design && data->design->weight_kind) return data->design->weight_kind;
    return rows->tally.n_fractional ? LG_SAMPLING : weighted ? LG_FREQUENCY : LG_UNWEIGHTED;
}

logit_status_t lg_spec_check_rows(const lg_fit_spec_t *spec, const logit_dataset_t *data,
                                  const lg_rows_t *rows, lg_weight_kind_t *kind)
{
    lg_fit_spec_t seen = *spec;
    *kind = weight_kind_of(spec, data, rows);
    choose(&seen, LG_USES_SAMPLING, *kind == LG_SAMPLING, LG_OPT_weights);
    choose(&seen, LG_USES_TRIALS, rows->tally.trials != (double)rows->n, LG_OPT_trials);
    return lg_check_choices(&seen.choices);
}

logit_status_t lg_spec_new_model(const lg_fit_spec_t *spec, const logit_dataset_t *data,
                                 const lg_rows_t *rows, logit_model_t **out)
{
    /* An ordinal model's thresholds take the intercept's place. */
    const bool intercept = lg_spec_intercept(spec, data) && spec->outcome_kind != LG_ORDINAL;
    LG_CHECK(lg_model_new(data->x.p, intercept, data->names, out));
    (*out)->family = spec->family;
    (*out)->design = lg_design_retain(data->design);
    (*out)->has_offset = lg_rows_have_offset(rows);
    (*out)->conditional = rows->sets;
    if (rows->sets) (*out)->sets = rows->sets->counts;
    (*out)->level = spec->level;
    if (!spec->outcome_kind) return LOGIT_OK;
    LG_CHECK(lg_model_set_levels(*out, spec->outcome_kind, &spec->levels,
                                 spec->estimator == LG_PENALIZED));
    if (rows->levels) lg_model_count_levels(*out, rows->levels->counts, rows->levels->totals);
    return LOGIT_OK;
}

logit_status_t lg_need_inference(const lg_fit_spec_t *spec, const char *what)
{
    const char *cause = spec->selects                     ? "selection"
                        : spec->estimator == LG_PENALIZED ? "a penalty"
                        : spec->solver != LG_NEWTON       ? "gradient descent"
                        : spec->no_covariance             ? "cov none"
                                                          : NULL;
    return cause ? lg_fail(LOGIT_ERR_BAD_OPTION,
                           "%s needs intervals and p-values, and %s leaves none that are valid",
                           what, cause)
                 : LOGIT_OK;
}
