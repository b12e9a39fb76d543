/* What the longer examples share. They stop at the first failure. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <liblogit/logit.h>

#include <stdio.h>
#include <stdlib.h>

static inline void check(logit_status_t status)
{
    if (status == LOGIT_OK) return;
    fprintf(stderr, "%s\n", logit_last_error());
    exit(1);
}

/* From names and values, ended by NULL. */
static inline logit_options_t *options_of(const char *const *pairs)
{
    logit_options_t *options;
    check(logit_options_new(&options));
    for (; *pairs; pairs += 2) check(logit_options_set(options, pairs[0], pairs[1]));
    return options;
}
#define OPTIONS(...) options_of((const char *[]){__VA_ARGS__, NULL})

#endif
