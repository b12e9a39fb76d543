/*
 * Data that is never held whole. A fit needs only sums over rows, so logit_fit() and logit_path()
 * also take datasets whose rows lie elsewhere. They give maximum-likelihood fits with Wald's
 * standard errors, and penalised fits of up to 4,000 columns. Anything else, such as Firth's method
 * or cross-validation, needs all the rows at once and is refused with LOGIT_ERR_BAD_OPTION.
 *
 * The parts are ordinary datasets with the same p columns. A part may be empty, or hold one class.
 * Weights, trials and offsets belong to the parts; names belong to the whole. Callbacks run on the
 * thread that called the library. If one fails, the call ends with its status.
 */
#ifndef LIBLOGIT_PARTITION_H
#define LIBLOGIT_PARTITION_H

#include <liblogit/dataset.h>
#include <liblogit/options.h>

/**
 * Supplies the blocks in order, from index 0, once for each pass; they must be the same each time.
 *
 * @param block  Receives a new dataset, which the library releases before it asks for the next, so
 *               blocks may reuse the same arrays. Leave it NULL after the last block.
 */
typedef logit_status_t logit_block_reader_t(void *context, int64_t index, logit_dataset_t **block);

/** A dataset of p columns whose rows come from a callback. Blocks of some megabytes are fastest.
 * `context` must outlive it. Release it with logit_dataset_free(). */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_from_blocks(int64_t p,
                                                                 logit_block_reader_t *reader,
                                                                 void *context,
                                                                 logit_dataset_t **out);

/**
 * Puts a question to every partition with logit_partial_compute(), and merges what they give into
 * `answer` with logit_partial_merge(). Both are plain bytes, for any transport between machines
 * that have the same version of the library and the same byte order. Each takes O(p^2) bytes.
 *
 * @param answer  logit_partial_size() bytes, which start as the answer of no rows.
 */
typedef logit_status_t logit_ask_t(void *context, const void *question, int64_t question_size,
                                   void *answer, int64_t answer_size);

/** A dataset of p columns whose rows are in partitions that `ask` can reach. `context` must outlive
 * it. Release it with logit_dataset_free(). */
LOGIT_API LOGIT_CHECKED logit_status_t logit_dataset_from_partitions(int64_t p, logit_ask_t *ask,
                                                                     void *context,
                                                                     logit_dataset_t **out);

/** The size in bytes of an answer to this question; 0 if it is not a question. */
LOGIT_API int64_t logit_partial_size(const void *question, int64_t question_size);

/**
 * Answers a question from one partition's rows. It keeps no state, so a lost answer can be computed
 * again. A failure on the rows, such as NaN or a lack of memory, travels inside the answer and
 * fails the fit.
 *
 * @param number   The partition's own number from 0, for messages.
 * @param options  Reads "threads".
 * @param answer   Room for logit_partial_size() bytes.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_partial_compute(const logit_dataset_t *partition,
                                                             int64_t number, const void *question,
                                                             int64_t question_size,
                                                             const logit_options_t *options,
                                                             void *answer);

/**
 * Adds `answer` to `total`, two answers of `size` bytes to the same question. Any order and
 * grouping gives the same fit, and a fixed one gives the same bits.
 */
LOGIT_API LOGIT_CHECKED logit_status_t logit_partial_merge(void *total, const void *answer,
                                                           int64_t size);

#endif
