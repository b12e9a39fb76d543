/* What every test program shares. A program defines add_tests(); main() is in testing.c. */
#ifndef TESTING_H
#define TESTING_H

#include <liblogit/logit.h>

#include <check.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

void add_tests(TCase *tests);

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        const logit_status_t got_ = (call);                                                        \
        ck_assert_msg(got_ == LOGIT_OK, "%s: %s", #call, logit_last_error());                      \
    } while (0)

/* The call must fail with this status, and its message must contain `mention`. */
#define assert_fails(call, status, mention)                                                        \
    do {                                                                                           \
        const logit_status_t got_ = (call);                                                        \
        ck_assert_msg(got_ == (status) && strstr(logit_last_error(), mention), "%s gave %s: %s",   \
                      #call, logit_status_name(got_), got_ ? logit_last_error() : "");             \
    } while (0)

/* Within a relative tolerance. Only failures reach Check, which logs every assertion. */
#define assert_close(got, want, tolerance)                                                         \
    do {                                                                                           \
        const double got_ = (got), want_ = (want);                                                 \
        if (!(got_ == want_ || fabs(got_ - want_) <= (tolerance)*fabs(want_)))                     \
            ck_abort_msg("%s is %.17g, not %.17g", #got, got_, want_);                             \
    } while (0)

/* Options from names and values, ended by NULL. */
logit_options_t *options_of(const char *name, ...);

/* For tcase_add_loop_test(tests, test, 0, n_instruction_sets()): call use_instruction_set(_i). */
int n_instruction_sets(void);
void use_instruction_set(int index);

#endif
