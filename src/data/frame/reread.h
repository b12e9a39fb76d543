/* A frame's columns as a dialect reads them. */
#ifndef LG_DATA_FRAME_REREAD_H
#define LG_DATA_FRAME_REREAD_H

#include "data/frame/frame.h"

/* Gives a frame in which the missing codes of `dialect` and of the options are missing. If the rows
 * are new to the dialect, its decimal mark and column types hold too, whatever the other rows
 * suggest. Columns that do not change are borrowed. Release `*out` with logit_frame_free(). */
logit_status_t lg_frame_reread(const logit_frame_t *frame, const lg_dialect_t *dialect,
                               const logit_options_t *options, bool new_rows, logit_frame_t **out);

/* A frame with the other's rows, lines and dialect, and none of its columns yet. It may borrow any
 * of them. Release it even after a failure. */
logit_status_t lg_frame_like(const logit_frame_t *frame, logit_frame_t **out);

/* The same with all its columns, to add more to. */
logit_status_t lg_frame_extensible(const logit_frame_t *frame, logit_frame_t **out);

#endif
