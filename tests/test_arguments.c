/* Every public function, with NULL and mismatched arguments. */
#include "api/trial.h"

#include <glob.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

static world_t *w;

static void make_world(void)
{
    w = world_new(60);
}

static void free_world(void)
{
    world_free(w);
}

START_TEST(a_bad_argument_is_refused_and_an_odd_one_does_no_harm)
{
    int spoil = 1;
    for (bool spoilt = true; spoilt; spoil++) {
        trial_t *t = trial_new(w, &calls[_i], 1);
        t->spoil = spoil;
        const logit_status_t status = trial_run(t);
        spoilt = t->spoilt;
        if (t->must_fail) assert_trial(t, status != LOGIT_OK, "accepted a bad argument");
        if (!spoilt) assert_trial(t, status == LOGIT_OK, "refused good arguments");
        if (status == LOGIT_OK) trial_digest(t); /* what it made can be used */
        trial_free(t);
    }
    ck_assert_int_gt(spoil, 2);
    printf("%s: %d ways\n", calls[_i].function, spoil - 2);
    fflush(stdout);
}
END_TEST

START_TEST(accessors_answer_nothing_to_bad_arguments)
{
#define NOTHING(function, ...) ck_assert(!function(__VA_ARGS__));
#define UNDEFINED(function, ...) ck_assert(isnan(function(__VA_ARGS__)));
#define TEXT(function, ...) ck_assert(function(__VA_ARGS__));
#define HARMLESS(function, ...) function(__VA_ARGS__);
#include "api/accessors.def"
#undef NOTHING
#undef UNDEFINED
#undef TEXT
#undef HARMLESS
}
END_TEST

static bool is_listed(const char *function, bool returns_status)
{
#define NOTHING(function, ...) #function,
#define UNDEFINED NOTHING
#define TEXT NOTHING
#define HARMLESS NOTHING
    static const char *const accessors[] = {
#include "api/accessors.def"
        NULL};
    for (int k = 0; returns_status ? k < n_calls : accessors[k] != NULL; k++)
        if (!strcmp(function, returns_status ? calls[k].function : accessors[k])) return true;
    return false;
}

static int check_declarations(const char *header)
{
    regex_t declaration;
    ck_assert(!regcomp(&declaration, "\nLOGIT_API[^(]*(logit_[a-z0-9_]+)\\(", REG_EXTENDED));
    FILE *file = fopen(header, "r");
    char *text = NULL;
    size_t size;
    ck_assert(file && getdelim(&text, &size, 0, file) > 0);
    int count = 0;
    regmatch_t found[2];
    for (char *at = text; !regexec(&declaration, at, 2, found, 0); at += found[0].rm_eo, count++) {
        at[found[1].rm_eo] = 0;
        const bool returns_status = strstr(at + found[0].rm_so, "logit_status_t");
        ck_assert_msg(is_listed(at + found[1].rm_so, returns_status), "add %s to tests/api/%s",
                      at + found[1].rm_so, returns_status ? "calls.def" : "accessors.def");
    }
    free(text);
    fclose(file);
    regfree(&declaration);
    return count;
}

START_TEST(no_public_function_is_left_out)
{
    glob_t headers;
    int count = 0;
    ck_assert(!glob(SOURCE_DIR "/include/liblogit/*.h", 0, NULL, &headers));
    for (size_t k = 0; k < headers.gl_pathc; k++) count += check_declarations(headers.gl_pathv[k]);
    globfree(&headers);
    ck_assert_int_gt(count, 100);
    printf("%d public functions\n", count);
    fflush(stdout);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, make_world, free_world);
    tcase_add_loop_test(tests, a_bad_argument_is_refused_and_an_odd_one_does_no_harm, 0, n_calls);
    tcase_add_test(tests, accessors_answer_nothing_to_bad_arguments);
    tcase_add_test(tests, no_public_function_is_left_out);
}
