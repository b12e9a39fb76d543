/* The option "value_labels", which makes factors of coded columns. */
#ifndef LG_IO_CSV_VALUE_LABELS_H
#define LG_IO_CSV_VALUE_LABELS_H

#include "data/frame/frame.h"

bool lg_has_value_labels(const logit_options_t *options, const char *column);

/* Replaces a series that was read as levels with the ordered factor of the column's labels. */
logit_status_t lg_apply_value_labels(const logit_options_t *options, const char *column,
                                     logit_frame_t *frame, lg_series_t *series);

#endif
