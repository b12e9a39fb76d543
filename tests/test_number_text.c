#include "support/testing.h"

#include "base/random.h"
#include "base/text.h"

#include <stdlib.h>

START_TEST(numbers_are_written_as_printf_and_r_write_them)
{
    /* Up to 15 digits, the last column is deparse() in R 4.5. */
    static const struct {
        double value;
        const char *exact, *narrowest;
    } cases[] = {{0, "0", "0"},
                 {-2.5, "-2.5", "-2.5"},
                 {0.001, "0.001", "0.001"},
                 {1e-4, "0.0001", "1e-04"},
                 {1.5e-5, "1.5e-05", "1.5e-05"},
                 {1e4, "10000", "10000"},
                 {1e5, "100000", "1e+05"},
                 {123456789012, "123456789012", "123456789012"},
                 {-1234567890123456.5, "-1234567890123456.5", "-1234567890123456.5"},
                 {1.2345678901234568e21, "1.2345678901234568e+21", "1234567890123456800000"},
                 {1e15, "1e+15", "1e+15"},
                 {1e-300, "1e-300", "1e-300"}};
    for (int k = 0; k < LG_COUNT(cases); k++) {
        char text[LG_NUMBER_SIZE];
        ck_assert_int_eq(lg_format_exact(cases[k].value, text), strlen(cases[k].exact));
        ck_assert_str_eq(text, cases[k].exact);
        lg_format_narrowest(cases[k].value, text);
        ck_assert_str_eq(text, cases[k].narrowest);
    }
}
END_TEST

START_TEST(every_double_reads_back)
{
    lg_random_t random = lg_random_new(1, 0);
    for (int k = 0; k < 100000; k++) {
        const uint64_t bits = lg_random_bits(&random);
        double value = lg_random_uniform(&random) * pow(10, k % 31 - 8);
        if (k % 2) memcpy(&value, &bits, sizeof value);
        if (!isfinite(value)) continue;
        char text[LG_NUMBER_SIZE];
        lg_format_exact(value, text);
        assert_close(strtod(text, NULL), value, 0);
        lg_format_narrowest(value, text);
        assert_close(strtod(text, NULL), value, 0);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, numbers_are_written_as_printf_and_r_write_them);
    tcase_add_test(tests, every_double_reads_back);
}
