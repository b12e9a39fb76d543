/* What the writer and the reader of model files share. docs/models.md describes the format. */
#ifndef LG_IO_MODEL_MODEL_FILE_H
#define LG_IO_MODEL_MODEL_FILE_H

#include "data/formula/design.h"
#include "data/outcome_levels.h"
#include "io/file/json.h"
#include "model/model.h"

#include <liblogit/save.h>

/* The format that is written. Each only adds members, so one reader takes them all. */
enum { LG_MODEL_FORMAT = 2 };

/* The members of "fit" that are a model's statistics. */
#define LG_SAVED_STATISTICS(X)                                                                     \
    X(n);                                                                                          \
    X(observations);                                                                               \
    X(events);                                                                                     \
    X(non_events);                                                                                 \
    X(sample_events);                                                                              \
    X(sample_size);                                                                                \
    X(log_likelihood);                                                                             \
    X(deviance);                                                                                   \
    X(null_deviance);                                                                              \
    X(null_loss);                                                                                  \
    X(iterations)

#define LG_LARGEST_COUNT (INT64_C(1) << 53)

/* Every failure of a model file but a lack of memory is LOGIT_ERR_BAD_FILE. */
#define lg_damaged(...) lg_fail(LOGIT_ERR_BAD_FILE, __VA_ARGS__)

static inline const char *lg_slot_name(const logit_model_t *model, int64_t slot)
{
    return slot ? model->predictors[slot - 1] : "(Intercept)";
}

/* These read a member that may be absent or null, which leaves `*out` as it is. */
logit_status_t lg_member(const json_t *object, const char *key, json_type type, const json_t **out);
logit_status_t lg_member_number(const json_t *object, const char *key, double *out);
logit_status_t lg_member_count(const json_t *object, const char *key, int64_t most, int64_t *out);
logit_status_t lg_member_flag(const json_t *object, const char *key, bool *out);
logit_status_t lg_member_text(const json_t *object, const char *key, lg_arena_t *arena,
                              const char **out);

logit_status_t lg_check_distinct(const char *what, int64_t count, const char *const *names);

/* Reads a list of distinct texts; NULL is an empty one. Numbers are spelt as levels are. */
logit_status_t lg_read_names(const json_t *list, const char *what, lg_arena_t *arena,
                             int64_t *count, const char ***out);

/* The terms that a member of the record `owner` lists, by their places among the coefficients. */
logit_status_t lg_find_places(const json_t *record, const char *owner, const char *member,
                              const logit_model_t *model, lg_arena_t *arena, int64_t *count,
                              int64_t **places);

/* A misspelt member would otherwise be ignored. `known` is separated by spaces. */
logit_status_t lg_check_members(const json_t *object, const char *known);

/* The design of a file that has a formula. Release `*out` even after a failure. */
logit_status_t lg_read_design(const json_t *file, const char *formula, const lg_design_t **out);

/* The member "reading", which is left out if new rows need nothing special. */
void lg_write_dialect(lg_json_t *json, const lg_design_t *design);
logit_status_t lg_read_dialect(const json_t *file, lg_design_t *design);
logit_status_t lg_read_model_codes(const json_t *file, logit_model_t *model); /* with no formula */

/* The member "outcome_levels", and the kind of outcome that "family" names. */
logit_status_t lg_read_outcome_levels(const json_t *file, lg_arena_t *arena, lg_levels_t *out,
                                      lg_outcome_kind_t *kind);

/* Gives a new model those levels, with any counts of them that "fit" has. */
logit_status_t lg_lay_out_levels(const json_t *file, lg_outcome_kind_t kind,
                                 const lg_levels_t *levels, logit_model_t *model);
void lg_write_level_counts(lg_json_t *json, const logit_model_t *model);
logit_status_t lg_check_thresholds(const logit_model_t *model);

/* The member "method" of "fit", which an ordinary fit does not have. */
void lg_write_method(lg_json_t *json, const logit_model_t *model);
logit_status_t lg_read_method(const json_t *fit, logit_model_t *model);

/* Sets the covariance, if there is one, and finishes the model. */
void lg_write_covariance(lg_json_t *json, const logit_model_t *model);
logit_status_t lg_read_covariance(const json_t *covariance, logit_model_t *model);

/* The member "relations": each aliased term, as a combination of others. It is read once the model
 * has its coefficients. */
void lg_write_relations(lg_json_t *json, const logit_model_t *model);
logit_status_t lg_read_relations(const json_t *file, logit_model_t *model);

/* The member "separation", of a model with infinite estimates. It is read once the model is
 * finished with the finite coefficients, which the relations and the covariance go with. */
void lg_write_limit(lg_json_t *json, const logit_model_t *model);
const json_t *lg_finite_coefficients(const json_t *file);
logit_status_t lg_read_limit(const json_t *file, logit_model_t *model);

/* The member "imputation", of a pooled model. It is read last. */
void lg_write_pooling(lg_json_t *json, const logit_model_t *model);
logit_status_t lg_read_pooling(const json_t *file, logit_model_t *model);

/* The member "moments", which is read once the model has any recalibration and separation. */
void lg_write_moments(lg_json_t *json, const logit_model_t *model);
logit_status_t lg_read_moments(const json_t *file, logit_model_t *model);

/* The member "descent", of a model that has a history. */
void lg_write_case_mix(lg_json_t *json, const lg_design_t *design);
logit_status_t lg_read_case_mix(const json_t *file, lg_design_t *design);

void lg_write_selection(lg_json_t *json, const logit_model_t *model);
logit_status_t lg_read_selection(const json_t *file, logit_model_t *model);

void lg_write_descent(lg_json_t *json, const logit_model_t *model);
logit_status_t lg_read_descent(const json_t *file, logit_model_t *model);

void lg_write_matched_sets(lg_json_t *json, const logit_model_t *model);
logit_status_t lg_read_matched_sets(const json_t *file, logit_model_t *model);

void lg_write_random_intercepts(lg_json_t *json, const logit_model_t *model);
logit_status_t lg_read_random_intercepts(const json_t *file, logit_model_t *model);

/* The member that holds what this call has learnt; empty if it learns nothing. */
const char *lg_transform_member(const lg_node_t *call);

#endif
