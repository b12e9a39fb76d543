/* Reading settings from options: "age=60", and pairs such as "age=75:55&sex=male:female". */
#ifndef LG_INFER_SETTINGS_H
#define LG_INFER_SETTINGS_H

#include "infer/counterfactual.h"

/* Two counterfactuals, which differ in their first `n_changed` settings. The others are the option
 * "at". Both arrays have room for a setting of every name. */
typedef struct lg_setting_pair {
    int64_t n_changed, count;
    lg_setting_t *to, *from;
} lg_setting_pair_t;

/* In "age=+10", `from` is the value in "at" if there is one; otherwise both have no text, and `to`
 * is a shift. A bare name is a change with no values, except that a curve of ratios is `from` its
 * value in "at". */
logit_status_t lg_read_pair(lg_infer_context_t *context, lg_option_t option, const char *text,
                            lg_setting_pair_t *out);

#endif
