/* Formulas on frames. Names and sums are those of model.matrix in R 4.5, with rms for rcs(). */
#include "support/testing.h"

#include "base/text.h"
#include "data/dataset.h"
#include "data/formula/design.h"

enum { N = 12 };
static const double y[N] = {0, 1, 1, 0, 1, 0, 0, 1, 1, 1, 0, 0};
static const double x[N] = {-2, 0.5, 3, 1, -1, 4, 2.5, 0, 7, -3, 1.5, 6};
static const double z[N] = {1, 2, 4, 8, 3, 5, 9, 6, 7, 2.5, 1.5, 10};
static const double k[N] = {1, 2, 10, 10, 2, 1, 1, 2, 10, 1, 2, 10};
static const double gappy[N] = {NAN, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, NAN};
static const char *const g[N] = {"a", "b", "c", "a", "b", "c", "a", "b", "c", "a", "b", "c"};
static const char *const h[N] = {"u", "u", "v", "v", "u", "u", "v", "v", "u", "v", "v", "u"};
static const char *const rare[N] = {"only", "p",  "q", "p", "q", "p",
                                    "q",    NULL, "q", "p", "q", NULL};

static logit_frame_t *frame;

static void make_frame(void)
{
    assert_ok(logit_frame_new(N, &frame));
    assert_ok(logit_frame_add_numbers(frame, "y", y));
    assert_ok(logit_frame_add_numbers(frame, "x", x));
    assert_ok(logit_frame_add_numbers(frame, "z", z));
    assert_ok(logit_frame_add_texts(frame, "g", g));
    assert_ok(logit_frame_add_texts(frame, "h", h));
    assert_ok(logit_frame_add_numbers(frame, "k k", k));
}

static void free_frame(void)
{
    logit_frame_free(frame);
}

/* It takes over the options. */
static logit_dataset_t *dataset_of(const char *formula, logit_options_t *options)
{
    logit_dataset_t *data;
    assert_ok(logit_dataset_from_frame(frame, formula, options, &data));
    logit_options_free(options);
    return data;
}

static void assert_names(const logit_dataset_t *data, const char *expected)
{
    lg_text_t names = {0};
    lg_text_add(&names, data->no_intercept ? "0" : "1");
    for (int64_t j = 0; j < data->x.p; j++) lg_text_printf(&names, "; %s", data->names[j]);
    ck_assert_str_eq(names.bytes, expected);
    lg_text_free(&names);
}

/* `sum` is that of each cell times its row and column, counted from 1. */
static const struct {
    const char *formula, *names;
    double sum;
} matrices[] = {
    {"y ~ 1", "1", 0},
    {"y ~ .", "1; x; z; gb; gc; hv; `k k`", 3578},
    {"y ~ . - g - `k k` + factor(`k k`)", "1; x; z; hv; factor(`k k`)2; factor(`k k`)10", 1402},
    {"y ~ z:h + . - g", "1; x; z; hv; `k k`; z:hv", 3564.5},
    {"y ~ g * h", "1; gb; gc; hv; gb:hv; gc:hv", 306},
    {"y ~ g:h", "1; ga:hu; gb:hu; gc:hu; ga:hv; gb:hv; gc:hv", 293},
    {"y ~ g:h - 1", "0; ga:hu; gb:hu; gc:hu; ga:hv; gb:hv; gc:hv", 293},
    {"y ~ 0 + x + g + h", "0; x; ga; gb; gc; hv", 627},
    {"y ~ -1 + x + 1", "1; x", 170},
    {"y ~ x + g:h - 1", "0; x; ga:hu; gb:hu; gc:hu; ga:hv; gb:hv; gc:hv", 541},
    {"y ~ x:g + h:g - 1", "0; x:ga; x:gb; x:gc; ga:hv; gb:hv; gc:hv", 715.5},
    {"y ~ g + g:x", "1; gb; gc; ga:x; gb:x; gc:x", 944.5},
    {"y ~ g / x", "1; gb; gc; ga:x; gb:x; gc:x", 944.5},
    {"y ~ (x + z) / h", "1; x; z; x:z:hu; x:z:hv", 5528},
    {"y ~ x + h %in% g", "1; x; hu:ga; hv:ga; hu:gb; hv:gb; hu:gc; hv:gc", 541},
    {"y ~ h:x + x * z", "1; x; z; hv:x; x:z", 6845},
    {"y ~ (x + z + h)^2 - x:z", "1; x; z; hv; x:hv; z:hv", 2208.5},
    {"y ~ (x + z + h)^3", "1; x; z; hv; x:z; x:hv; z:hv; x:z:hv", 9413.75},
    {"y ~ x * h - x", "1; hv; x:hu; x:hv", 400},
    {"y ~ x - (z - x)", "1; x", 170},
    {"y ~ x:z + x:g", "1; x:z; x:gb; x:gc", 1970.25},
    {"y ~ x * (h - 1)", "0; x; hu; hv; x:hv", 437},
    {"y ~ x:h:z + g:x:z", "1; x:hu:z; x:hv:z; x:z:gb; x:z:gc", 6919.75},
    {"y ~ I(x/2+1e5*z^2-.0001)", "1; I(x/2 + 1e+05 * z^2 - 1e-04)", 309125084.9922},
    {"y ~ I(-x^2+2^-z*3)", "1; I(-x^2 + 2^-z * 3)", -1144.32045287652},
    {"y ~ I(x>0)*z", "1; I(x > 0)TRUE; z; I(x > 0)TRUE:z", 1934.5},
    {"y ~ I(!x>0&z<=3|g=='c') - 1",
     "0; I(!x > 0 & z <= 3 | g == \"c\")FALSE; I(!x > 0 & z <= 3 | g == \"c\")TRUE", 124},
    {"y ~ I(g%in%c('a','c')) + I(`k k`!=2)", "1; I(g %in% c(\"a\", \"c\"))TRUE; I(`k k` != 2)TRUE",
     156},
    {"y ~ log(z) + log(z,base=2) + sqrt(z) + exp(-x/2)",
     "1; log(z); log(z, base = 2); sqrt(z); exp(-x/2)", 1290.34297028333},
    {"y ~ abs(x) + pmin(x,1) + pmax(x,z) + log1p(z)", "1; abs(x); pmin(x, 1); pmax(x, z); log1p(z)",
     2108.38613661272},
    {"y ~ scale(x) + I(scale(z)^2)", "1; scale(x); I(scale(z)^2)", 174.465445565237},
    {"y ~ scale(x,center=FALSE) + scale(z,5,2)", "1; scale(x, center = FALSE); scale(z, 5, 2)",
     88.2526658748682},
    {"y ~ relevel(factor(g),ref='b')",
     "1; relevel(factor(g), ref = \"b\")a; relevel(factor(g), ref = \"b\")c", 82},
    {"y ~ relevel(factor(g),3)", "1; relevel(factor(g), 3)a; relevel(factor(g), 3)b", 74},
    {"y ~ factor(`k k`,levels=c(10,1,2))",
     "1; factor(`k k`, levels = c(10, 1, 2))1; factor(`k k`, levels = c(10, 1, 2))2", 76},
    {"y ~ rcs(x,c(-1,0,2,5))",
     "1; rcs(x, c(-1, 0, 2, 5))x; rcs(x, c(-1, 0, 2, 5))x'; rcs(x, c(-1, 0, 2, 5))x''",
     783.496527777778},
    {"y ~ rcs(log(z),3) * h",
     "1; rcs(log(z), 3)z; rcs(log(z), 3)z'; hv; rcs(log(z), 3)z:hv; rcs(log(z), 3)z':hv",
     647.764468315847},
};

START_TEST(terms_have_the_names_order_and_values_of_r)
{
    logit_dataset_t *data = dataset_of(matrices[_i].formula, NULL);
    assert_names(data, matrices[_i].names);
    double sum = 0;
    for (int64_t j = 0; j < data->x.p; j++)
        for (int64_t i = 0; i < N; i++) sum += lg_matrix_at(&data->x, i, j) * (i + 1) * (j + 1);
    assert_close(sum, matrices[_i].sum, 1e-12);
    logit_dataset_free(data);
}
END_TEST

static const struct {
    const char *formula;
    logit_status_t status;
    const char *mention;
} refusals[] = {
    {"y x", LOGIT_ERR_BAD_FORMULA, "not a formula"},
    {"~ x", LOGIT_ERR_BAD_FORMULA, "outcome"},
    {"y ~ x +", LOGIT_ERR_BAD_FORMULA, "ends"},
    {"y ~ k k", LOGIT_ERR_BAD_FORMULA, "backquotes"},
    {"y ~ \"x\"", LOGIT_ERR_BAD_FORMULA, "backquotes"},
    {"y ~ (x", LOGIT_ERR_BAD_FORMULA, "')'"},
    {"y ~ `x", LOGIT_ERR_BAD_FORMULA, "unclosed"},
    {"y ~ x ~ z", LOGIT_ERR_BAD_FORMULA, "character 7"},
    {"y ~ x + x^2", LOGIT_ERR_BAD_FORMULA, "I(x^2)"},
    {"y ~ x / 10", LOGIT_ERR_BAD_FORMULA, "I("},
    {"y ~ x:1", LOGIT_ERR_BAD_FORMULA, "each side"},
    {"y ~ x > 1", LOGIT_ERR_BAD_FORMULA, "I("},
    {"y ~ x + (x | g)", LOGIT_ERR_BAD_FORMULA, "random slopes"},
    {"y ~ x + (1 + x || g)", LOGIT_ERR_BAD_FORMULA, "random slopes"},
    {"y ~ x | g", LOGIT_ERR_BAD_FORMULA, "in brackets"},
    {"y ~ x + (1 | g / k)", LOGIT_ERR_BAD_FORMULA, "second grouping"},
    {"y ~ (1 | g) + (1 | k)", LOGIT_ERR_BAD_FORMULA, "second grouping"},
    {"y ~ strata(g) + strata(k)", LOGIT_ERR_BAD_FORMULA, "strata(a, b)"},
    {"y ~ x * strata(g)", LOGIT_ERR_BAD_FORMULA, "interaction"},
    {"y ~ x:(1 | g)", LOGIT_ERR_BAD_FORMULA, "interaction"},
    {"y ~ x - strata(g)", LOGIT_ERR_BAD_FORMULA, "removed"},
    {"y ~ x + strata(x > 1)", LOGIT_ERR_BAD_FORMULA, "takes the columns"},
    {"y ~ x + survival::strata(g)", LOGIT_ERR_BAD_FORMULA, "no packages"},
    {"y ~ x + factor(strata(g))", LOGIT_ERR_BAD_FORMULA, "another expression"},
    {"y ~ x + cluster(g)", LOGIT_ERR_BAD_FORMULA, "option 'cluster'"},
    {"y ~ x + frailty(g)", LOGIT_ERR_BAD_FORMULA, "random effect"},
    {"y ~ x + Error(g / k)", LOGIT_ERR_BAD_FORMULA, "random effect"},
    {"Surv(x, y) ~ g", LOGIT_ERR_BAD_FORMULA, "survival model"},
    {"y ~ s(x, bs = \"cr\")", LOGIT_ERR_BAD_FORMULA, "rcs(x, 4)"},
    {"y ~ rms::rcs(x, 4)", LOGIT_ERR_BAD_FORMULA, "leave out 'rms::'"},
    {"y ~ I(1 < x < 3)", LOGIT_ERR_BAD_FORMULA, "between comparisons"},
    {"y ~ x + y", LOGIT_ERR_BAD_FORMULA, "is the outcome"},
    {"y ~ x + Y", LOGIT_ERR_BAD_FORMULA, "is the outcome"},
    {"y ~ bs(x, 4)", LOGIT_ERR_BAD_FORMULA, "rcs"},
    {"y ~ log(x, bass = 2)", LOGIT_ERR_BAD_FORMULA, "x and base"},
    {"y ~ log(.)", LOGIT_ERR_BAD_FORMULA, "'.'"},
    {"y ~ log(factor(x))", LOGIT_ERR_BAD_FORMULA, "not a number"},
    {"y ~ I(2)", LOGIT_ERR_BAD_FORMULA, "no column"},
    {"cbind(y, 1) ~ x", LOGIT_ERR_BAD_FORMULA, "no column"},
    {"y ~ rcs(x, 2)", LOGIT_ERR_BAD_FORMULA, "3 to 20"},
    {"y ~ rcs(x, c(1, 3, 2))", LOGIT_ERR_BAD_FORMULA, "increasing"},
    {"y ~ log(rcs(x, 3))", LOGIT_ERR_BAD_FORMULA, "another expression"},
    {"y ~ x:offset(z)", LOGIT_ERR_BAD_FORMULA, "interaction"},
    {"y ~ x - offset(z)", LOGIT_ERR_BAD_FORMULA, "only be added"},
    {"relevel(h, \"v\") ~ x", LOGIT_ERR_BAD_FORMULA, "event"},
    {"y ~ relevel(factor(`k k` - 1), 1)", LOGIT_ERR_BAD_FORMULA, "position"},
    {"y ~ . - xx", LOGIT_ERR_UNKNOWN_COLUMN, "xx"},
    {"y ~ log(x)", LOGIT_ERR_BAD_VALUE, "undefined at row 1, where x is -2"},
    {"y ~ I(1 / x)", LOGIT_ERR_BAD_VALUE, "infinite at row 8"},
    {"y ~ I(log(x) > 0)", LOGIT_ERR_BAD_VALUE, "undefined at row 1"},
    {"y ~ I(x * 1e300):I(z * 1e300)", LOGIT_ERR_BAD_VALUE, "overflows"},
    {"y ~ sqrt(g)", LOGIT_ERR_BAD_VALUE, "'g'"},
    {"y ~ I(g == 1)", LOGIT_ERR_BAD_VALUE, "'g'"},
    {"y ~ I(g == \"d\")", LOGIT_ERR_BAD_VALUE, "spelling"},
    {"y ~ I(g == \"A\")", LOGIT_ERR_BAD_VALUE, "letter case"},
    {"y ~ I(x == \"a\")", LOGIT_ERR_BAD_VALUE, "are numbers"},
    {"y ~ relevel(g, \"d\")", LOGIT_ERR_BAD_VALUE, "a, b and c"},
    {"y ~ factor(g, c(\"b\", \"a\"))", LOGIT_ERR_BAD_VALUE, "'c' is not among"},
    {"y ~ factor(0 * z)", LOGIT_ERR_BAD_VALUE, "every row"},
    {"y ~ scale(0 * z + 0.1)", LOGIT_ERR_BAD_VALUE, "standard deviation"},
    {"y ~ rcs(`k k`, 3)", LOGIT_ERR_BAD_VALUE, "3 distinct values"},
    {"cbind(z, y) ~ x", LOGIT_ERR_BAD_VALUE, "2.5 is not a count"},
    {"g ~ x", LOGIT_ERR_NOT_BINARY, "'g'"},
};

START_TEST(mistakes_are_refused_with_a_remedy)
{
    logit_dataset_t *data;
    assert_fails(logit_dataset_from_frame(frame, refusals[_i].formula, NULL, &data),
                 refusals[_i].status, refusals[_i].mention);
    ck_assert_ptr_null(data);
}
END_TEST

static void assert_past_limit(const char *start, const char *piece, int count, const char *end,
                              const char *mention)
{
    lg_text_t text = {0};
    logit_dataset_t *data;
    lg_text_add(&text, start);
    for (int j = 0; j < count; j++) {
        lg_text_add(&text, piece);
        if (piece[strlen(piece) - 1] == '+') lg_text_printf(&text, "%d)", j);
    }
    lg_text_add(&text, end);
    assert_fails(logit_dataset_from_frame(frame, text.bytes, NULL, &data), LOGIT_ERR_LIMIT,
                 mention);
    lg_text_free(&text);
}

START_TEST(limits_are_stated)
{
    assert_past_limit("y ~ ", "(", 100000, "x", "nested");
    assert_past_limit("y ~ ", "-", 100000, "x", "nested");
    assert_past_limit("y ~ x", " + x", 250000, "", "longer");
    assert_past_limit("y ~ x", ":I(x+", 16, "", "interaction");
    assert_past_limit("y ~ (x", "+I(x+", 2000, ")^2", "too many terms");
    assert_past_limit("y ~ g", ":factor(z+", 6, "", "columns");
}
END_TEST

START_TEST(plain_columns_are_borrowed_and_outlive_the_frame)
{
    logit_dataset_t *data = dataset_of("Y ~ X + g", NULL);
    logit_frame_free(frame);
    frame = NULL;
    assert_names(data, "1; X; gb; gc");
    ck_assert_ptr_eq(data->x.columns[0], x);
    ck_assert_double_eq(lg_matrix_at(&data->x, 2, 2), 1);
    logit_dataset_free(data);
}
END_TEST

START_TEST(rows_with_gaps_are_dropped_and_counted_by_column)
{
    assert_ok(logit_frame_add_numbers(frame, "gappy", gappy));
    assert_ok(logit_frame_add_texts(frame, "rare", rare));
    logit_dataset_t *data = dataset_of("y ~ gappy + rare + scale(z) + offset(x)", NULL);
    /* The level "only" goes with its row, but scale() sees every row, as in R. */
    assert_names(data, "1; gappy; rareq; scale(z)");
    assert_close(data->design->transforms[0].center, 59.0 / N, 1e-15);
    ck_assert_int_eq(data->x.n, 9);
    ck_assert_int_eq(data->design->n_dropped, 3);
    ck_assert_int_eq(data->design->n_gaps, 2);
    ck_assert_str_eq(data->design->gaps[1].column, "rare");
    ck_assert_int_eq(data->design->gaps[1].n_missing, 2);
    for (int64_t i = 0; i < 9; i++) {
        const int64_t row = i + 1 + (i >= 6);
        ck_assert(data->frame_rows[i] == row && data->y[i] == y[row] && data->offset[i] == x[row]);
        ck_assert_double_eq(lg_matrix_at(&data->x, i, 0), gappy[row]);
    }
    logit_dataset_free(data);

    data = dataset_of("y ~ . - GAPPY - rare", NULL);
    ck_assert_int_eq(data->x.n, N);
    logit_dataset_free(data);
}
END_TEST

START_TEST(options_take_columns_out_of_the_dot_and_choose_references)
{
    logit_dataset_t *data = dataset_of("y ~ .", options_of("weights", "z", "offset", "X", "trials",
                                                           "k k", "reference", "g=c,h=v", NULL));
    assert_names(data, "1; ga; gb; hu");
    ck_assert(data->weights == z && data->trials == k && data->offset[8] == 7);
    logit_dataset_free(data);

    logit_options_t *options = options_of("intercept", "false", NULL);
    assert_ok(logit_options_share(options, "design fit"));
    data = dataset_of("y ~ g", options);
    assert_names(data, "0; ga; gb; gc");
    logit_dataset_free(data);

    options = options_of("reference", "x=1", NULL);
    assert_fails(logit_dataset_from_frame(frame, "y ~ x", options, &data), LOGIT_ERR_BAD_OPTION,
                 "factor()");
    logit_options_free(options);
}
END_TEST

START_TEST(outcomes_may_be_tests_or_pairs_of_counts)
{
    logit_dataset_t *data = dataset_of("g == 'b' ~ x", NULL);
    ck_assert_str_eq(data->design->event, "TRUE");
    for (int i = 0; i < N; i++) ck_assert(data->y[i] == (i % 3 == 1));
    logit_dataset_free(data);
    data = dataset_of("cbind(y, `k k` - y) ~ x", NULL);
    for (int i = 0; i < N; i++) ck_assert(data->y[i] == y[i] && data->trials[i] == k[i]);
    logit_dataset_free(data);
}
END_TEST

START_TEST(two_terms_may_not_share_a_name)
{
    logit_dataset_t *data;
    assert_ok(logit_frame_add_numbers(frame, "gb", x));
    assert_fails(logit_dataset_from_frame(frame, "y ~ g + gb", NULL, &data), LOGIT_ERR_BAD_FORMULA,
                 "'gb'");
}
END_TEST

START_TEST(a_formula_says_which_columns_it_needs)
{
    const char *const names[] = {"id", "Dead", "age", "note", "w"};
    logit_need_t needs[5];
    logit_options_t *options = options_of("weights", "w", NULL);
    assert_ok(logit_formula_needs("dead ~ log(age) - id", 5, names, options, needs));
    const logit_need_t expected[] = {LOGIT_NEED_NAME, LOGIT_NEED_VALUES, LOGIT_NEED_VALUES,
                                     LOGIT_NEED_NOTHING, LOGIT_NEED_VALUES};
    ck_assert_mem_eq(needs, expected, sizeof expected);
    logit_options_free(options);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, make_frame, free_frame);
    tcase_add_loop_test(tests, terms_have_the_names_order_and_values_of_r, 0, LG_COUNT(matrices));
    tcase_add_loop_test(tests, mistakes_are_refused_with_a_remedy, 0, LG_COUNT(refusals));
    tcase_add_test(tests, limits_are_stated);
    tcase_add_test(tests, plain_columns_are_borrowed_and_outlive_the_frame);
    tcase_add_test(tests, rows_with_gaps_are_dropped_and_counted_by_column);
    tcase_add_test(tests, options_take_columns_out_of_the_dot_and_choose_references);
    tcase_add_test(tests, outcomes_may_be_tests_or_pairs_of_counts);
    tcase_add_test(tests, two_terms_may_not_share_a_name);
    tcase_add_test(tests, a_formula_says_which_columns_it_needs);
}
