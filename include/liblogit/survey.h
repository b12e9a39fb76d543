/*
 * Formulas on a frame that lies in partitions. The partitions first agree on levels, scaling and
 * the event, by surveys: texts that hold distinct values, counts and moments, but no row.
 *
 * 1. Each takes a survey with logit_survey_take(), and logit_survey_merge() joins them. This is
 *    repeated, from the merged survey, until that is final. Most formulas need one round.
 * 2. Each makes its dataset with logit_dataset_from_surveyed().
 * 3. The caller fits logit_dataset_like_partitions(), whose questions go to those datasets.
 *
 * The model is then that of logit_dataset_from_frame() on all the rows, in the partitions' order.
 * Every call must be given the same formula and options, and the frames the same columns.
 */
#ifndef LIBLOGIT_SURVEY_H
#define LIBLOGIT_SURVEY_H

#include <liblogit/frame.h>
#include <liblogit/partition.h>

/**
 * Surveys one partition, which may be empty.
 *
 * @param number   Its own number from 0, for messages.
 * @param earlier  The merged survey of the round before, or NULL in the first round.
 * @param options  Step "design".
 * @param out      Release with logit_free().
 * @return LOGIT_ERR_BAD_FORMULA for a spline whose knots are not given, and LOGIT_ERR_BAD_OPTION
 *         for clusters: both need all the rows at once.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_survey_take(const logit_frame_t *partition,
                                                         int64_t number, const char *formula,
                                                         const char *earlier,
                                                         const logit_options_t *options,
                                                         char **out);

/**
 * Joins one or more surveys of a round, in the partitions' order. They may be merged ones.
 *
 * @param out       Release with logit_free().
 * @param is_final  Receives 1 if, covering all the partitions, it needs no further round; else 0.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_survey_merge(int64_t count, const char *const *surveys,
                                                          char **out, int *is_final);

/**
 * As logit_dataset_from_frame(), with the design that a final survey of all the partitions gives.
 * What is wrong with the whole is refused here, with its row counted through all the partitions.
 *
 * @return LOGIT_ERR_LIMIT for a column of text, or a factor, with over 10,000 different values.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_from_surveyed(
    const logit_frame_t *partition, int64_t number, const char *formula, const char *survey,
    const logit_options_t *options, logit_dataset_t **out);

/**
 * As logit_dataset_from_partitions(), with the columns and formula of one of them.
 *
 * @param part  From logit_dataset_from_surveyed(), perhaps with no rows. It may be freed at once.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_like_partitions(const logit_dataset_t *part,
                                                                     logit_ask_t *ask,
                                                                     void *context,
                                                                     logit_dataset_t **out);

#endif
