#include "support/testing.h"

#include "kernel/dispatch.h"

#include <stdarg.h>

logit_options_t *options_of(const char *name, ...)
{
    logit_options_t *options;
    assert_ok(logit_options_new(&options));
    va_list arguments;
    va_start(arguments, name);
    for (; name; name = va_arg(arguments, const char *))
        assert_ok(logit_options_set(options, name, va_arg(arguments, const char *)));
    va_end(arguments);
    return options;
}

int n_instruction_sets(void)
{
    return lg_best_isa() == LG_AVX512_VNNI ? LG_AVX512 + 1 : (int)lg_best_isa() + 1;
}

void use_instruction_set(int index)
{
    lg_force_isa(index == LG_AVX512 ? lg_best_isa() : (lg_isa_t)index);
}

int main(void)
{
    Suite *suite = suite_create("liblogit");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 400);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return !passed;
}
