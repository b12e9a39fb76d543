#include "data/formula/evaluate.h"

#include "data/formula/labels.h"
#include "data/formula/literals.h"
#include "data/frame/dates.h"

#include <math.h>
#include <string.h>

const lg_node_t *lg_node_unwrapped(const lg_node_t *node)
{
    while (node->kind == LG_NODE_GROUP || lg_is_call(node, LG_CALL_AS_IS)) node = node->first;
    return node;
}

const lg_series_t *lg_node_series(const lg_scope_t *scope, const lg_node_t *node)
{
    node = lg_node_unwrapped(node);
    return node->kind == LG_NODE_NAME ? scope->series[node->slot] : NULL;
}

const lg_node_t *lg_node_unordered(const lg_node_t *node)
{
    while (lg_is_call(node = lg_node_unwrapped(node), LG_CALL_FACTOR) ||
           lg_is_call(node, LG_CALL_RELEVEL))
        node = node->arguments[0];
    return node;
}

bool lg_node_is_text(const lg_scope_t *scope, const lg_node_t *node)
{
    const lg_series_t *series = lg_node_series(scope, lg_node_unordered(node));
    return series && !series->numbers;
}

/* A column with no value at all may be one. */
static bool may_be_date(const lg_scope_t *scope, const lg_node_t *node, bool *is_column)
{
    const lg_series_t *series = lg_node_series(scope, node);
    if (!series) return lg_is_call(lg_node_unwrapped(node), LG_CALL_DATE);
    if (lg_series_has_dates(series)) return *is_column = true;
    return series->numbers ? !lg_series_has_numbers(scope->frame, series)
                           : !series->factor.n_levels;
}

bool lg_joins_dates(const lg_scope_t *scope, const lg_node_t *node)
{
    if (node->kind != LG_NODE_CHAIN || node->arguments[0]) return false;
    const lg_node_t *left = node->first, *right = left->next;
    bool is_column = false;
    if (right->joint != LG_MINUS && !lg_is_comparison(right->joint)) return false;
    return left->kind == LG_NODE_STRING || right->kind == LG_NODE_STRING ||
           (may_be_date(scope, left, &is_column) && may_be_date(scope, right, &is_column) &&
            is_column);
}

static bool reads_only_floats(const lg_scope_t *scope, const lg_node_t *node)
{
    if (node->kind == LG_NODE_NAME) return scope->series[node->slot]->single;
    for (node = node->first; node; node = node->next)
        if (!reads_only_floats(scope, node)) return false;
    return true;
}

/* A float that was typed as 1.2 lies above the double 1.2. So, as in numpy, a test of floats
 * against constants is made in single precision. */
static bool compares_floats(const lg_scope_t *scope, const lg_node_t *test)
{
    if (test->kind != LG_NODE_CHAIN) return false;
    const lg_operator_t op = test->first->next->joint;
    return ((op >= LG_EQUAL && op <= LG_ABOVE) || op == LG_IN) && lg_first_name(test) &&
           reads_only_floats(scope, test);
}

static logit_status_t match_levels(const lg_scope_t *scope, const lg_node_t *test,
                                   lg_arena_t *arena, const double **out)
{
    const lg_node_t *list = test->arguments[1];
    const bool negated = test->first->next->joint == LG_UNEQUAL;
    lg_factor_t factor;
    double *meaning;
    bool occurs = false;
    LG_CHECK(lg_evaluate_factor(scope, test->arguments[0], arena, &factor));
    LG_CHECK(LG_TAKE(arena, meaning, factor.n_levels));
    for (int64_t k = 0; k < factor.n_levels; k++) {
        bool exact = false, near = false;
        for (const lg_node_t *item = lg_first_item(list); item; item = lg_next_item(list, item)) {
            char buffer[LG_NUMBER_SIZE];
            const char *level = lg_node_level(item, buffer);
            exact |= !strcmp(level, factor.levels[k]);
            near |= lg_same_but_for_case(level, factor.levels[k], SIZE_MAX);
        }
        if (near && !exact && test->arguments[0]->type != LG_TYPE_FACTOR)
            return lg_fail_in(test, LOGIT_ERR_BAD_VALUE,
                              "the value '%.100s' differs only in letter case; correct it, or "
                              "write factor(x) to take values as written",
                              factor.levels[k]);
        meaning[k] = exact != negated;
        occurs |= exact;
    }
    if (scope->training && !occurs)
        return lg_fail_in(
            test, LOGIT_ERR_BAD_VALUE, "no row has that value; check its spelling%s",
            lg_first_item(list)->kind == LG_NODE_STRING ? "" : ", or write its label in quotes");
    return lg_factor_decode(scope->frame->n_rows, &factor, meaning, arena, out);
}

/* A column of numbers is tested by value, so that any spelling in new rows will do. */
static logit_status_t check_one_spelling(const lg_scope_t *scope, const lg_node_t *test,
                                         double number)
{
    const lg_series_t *series = lg_node_series(scope, lg_node_unordered(test->arguments[0]));
    const char *first = NULL;
    for (int64_t k = 0; series && k < series->spellings.n_levels; k++) {
        const char *level = series->spellings.levels[k];
        if (lg_level_number(level) != number) continue;
        if (first)
            return lg_fail_in(test, LOGIT_ERR_BAD_VALUE,
                              "the codes '%.60s' and '%.60s' are one number; to tell them apart, "
                              "put a letter before each code, or else leave out the quotes",
                              first, level);
        first = level;
    }
    return LOGIT_OK;
}

static logit_status_t match_numbers(const lg_scope_t *scope, const lg_node_t *test,
                                    lg_arena_t *arena, const double **out)
{
    const lg_node_t *list = test->arguments[1];
    const int64_t n = scope->frame->n_rows;
    const bool negated = test->first->next->joint == LG_UNEQUAL;
    const bool single = compares_floats(scope, test);
    const double *x;
    double *result;
    LG_CHECK(lg_evaluate_numbers(scope, lg_node_unordered(test->arguments[0]), arena, &x));
    LG_CHECK(LG_TAKE(arena, result, n));
    for (int64_t i = 0; i < n; i++) result[i] = isnan(x[i]) ? NAN : (double)negated;
    for (const lg_node_t *item = lg_first_item(list); item; item = lg_next_item(list, item)) {
        const double number = lg_item_number(item);
        if (isnan(number) && scope->training)
            return lg_fail_in(test, LOGIT_ERR_BAD_VALUE,
                              "the values are numbers, so none is '%.100s'", item->text);
        if (scope->training && item->kind == LG_NODE_STRING)
            LG_CHECK(check_one_spelling(scope, test, number));
        for (int64_t i = 0; i < n; i++)
            if (single ? (float)x[i] == (float)number : x[i] == number) result[i] = !negated;
    }
    *out = result;
    return LOGIT_OK;
}

/* In new rows, x == 4 would be FALSE for a level that is the label of the code 4. */
static bool is_tested_by_level(const lg_scope_t *scope, const lg_series_t *series)
{
    const lg_column_type_t *type = lg_dialect_type(&scope->frame->dialect, series->name);
    if (scope->training || (type && type->is_text)) return true;
    for (int64_t k = 0; k < series->factor.n_levels; k++)
        if (isnan(lg_level_number(series->factor.levels[k]))) return false;
    return true;
}

/* A column that is tested against numbers must be numbers, so that a stray word in it is caught. */
static logit_status_t match(const lg_scope_t *scope, const lg_node_t *test, lg_arena_t *arena,
                            const double **out)
{
    const lg_node_t *subject = test->arguments[0], *item = lg_first_item(test->arguments[1]);
    if (lg_node_is_labelled(subject)) return match_levels(scope, test, arena, out);
    const lg_series_t *series = lg_node_series(scope, lg_node_unordered(subject));
    const bool as_text =
        lg_node_is_text(scope, subject) &&
        !lg_levels_are_logical(series->factor.n_levels, series->factor.levels) &&
        (item->kind == LG_NODE_STRING ||
         (series->declared ? item->kind != LG_NODE_TRUTH && is_tested_by_level(scope, series)
                           : subject->type == LG_TYPE_FACTOR));
    return (as_text ? match_levels : match_numbers)(scope, test, arena, out);
}

/* As in R, one known operand may decide an "or" or an "and". */
static double compare(lg_operator_t op, double a, double b)
{
    if (op == LG_OR && (fabs(a) > 0 || fabs(b) > 0)) return 1;
    if (op == LG_AND && (a == 0 || b == 0)) return 0;
    if (isnan(a) || isnan(b)) return NAN;
    switch (op) {
    case LG_OR: return 0;
    case LG_AND: return 1;
    case LG_NOT: return b == 0;
    case LG_EQUAL: return a == b;
    case LG_UNEQUAL: return a != b;
    case LG_AT_MOST: return a <= b;
    case LG_AT_LEAST: return a >= b;
    case LG_BELOW: return a < b;
    default: return a > b;
    }
}

/* a = a op b */
static void combine(lg_operator_t op, int64_t n, double *restrict a, lg_values_t b)
{
    switch (op) {
    case LG_NO_OPERATOR:
        for (int64_t i = 0; i < n; i++) a[i] = b.at[i * b.step];
        break;
    case LG_PLUS:
        for (int64_t i = 0; i < n; i++) a[i] += b.at[i * b.step];
        break;
    case LG_MINUS:
        for (int64_t i = 0; i < n; i++) a[i] -= b.at[i * b.step];
        break;
    case LG_TIMES:
        for (int64_t i = 0; i < n; i++) a[i] *= b.at[i * b.step];
        break;
    case LG_OVER:
        for (int64_t i = 0; i < n; i++) a[i] /= b.at[i * b.step];
        break;
    case LG_POWER:
        for (int64_t i = 0; i < n; i++)
            a[i] = b.at[i * b.step] == 2 ? a[i] * a[i] : pow(a[i], b.at[i * b.step]);
        break;
    default:
        for (int64_t i = 0; i < n; i++) a[i] = compare(op, a[i], b.at[i * b.step]);
    }
}

static void compare_floats(lg_operator_t op, int64_t n, double *restrict a, lg_values_t b)
{
    for (int64_t i = 0; i < n; i++) a[i] = compare(op, (float)a[i], (float)b.at[i * b.step]);
}

static logit_status_t evaluate(const lg_scope_t *scope, const lg_node_t *node, lg_arena_t *arena,
                               lg_values_t *out);

static logit_status_t evaluate_date(const lg_scope_t *scope, const lg_node_t *node,
                                    const char *format, lg_arena_t *arena, lg_values_t *out)
{
    const lg_series_t *series = lg_node_series(scope, node);
    if (!series) return evaluate(scope, node, arena, out);
    out->step = 1;
    return lg_series_days(scope->frame, series, format, arena, &out->at);
}

/* A prefix acts as if 0 stood before it. Each operand is released before the next is made. */
static logit_status_t operate(const lg_scope_t *scope, const lg_node_t *node, int64_t n,
                              double *result)
{
    const bool single = compares_floats(scope, node);
    int n_dates = lg_joins_dates(scope, node) ? 2 : 0;
    if (node->kind == LG_NODE_PREFIX) memset(result, 0, (size_t)n * sizeof *result);
    for (node = node->first; node; node = node->next) {
        LG_SCOPED_ARENA(arena);
        lg_values_t operand;
        LG_CHECK(n_dates-- > 0 ? evaluate_date(scope, node, NULL, &arena, &operand)
                               : evaluate(scope, node, &arena, &operand));
        (single && node->joint ? compare_floats : combine)(node->joint, n, result, operand);
    }
    return LOGIT_OK;
}

static logit_status_t arithmetic(const lg_scope_t *scope, const lg_node_t *node, int64_t n,
                                 lg_arena_t *arena, double *result)
{
    lg_values_t x, y;
    LG_CHECK(evaluate(scope, node->arguments[0], arena, &x));
    if (lg_is_call(node, LG_CALL_SCALE)) {
        const lg_transform_t *learnt =
            scope->transforms ? &scope->transforms[node->slot] : &(lg_transform_t){0, 1};
        for (int64_t i = 0; i < n; i++) result[i] = (x.at[i] - learnt->center) / learnt->scale;
    } else if (node->arguments[1]) {
        LG_CHECK(evaluate(scope, node->arguments[1], arena, &y));
        for (int64_t i = 0; i < n; i++)
            result[i] = node->function->of_two(x.at[i * x.step], y.at[i * y.step]);
    } else {
        for (int64_t i = 0; i < n; i++) result[i] = node->function->of_one(x.at[i]);
    }
    return LOGIT_OK;
}

static logit_status_t call(const lg_scope_t *scope, const lg_node_t *node, int64_t n,
                           double *result)
{
    LG_SCOPED_ARENA(arena);
    const lg_node_t *const *arguments = node->arguments;
    lg_values_t x, y, z;
    lg_series_t series;
    switch (node->function->call) {
    case LG_CALL_IF_ELSE:
        LG_CHECK(evaluate(scope, arguments[0], &arena, &x));
        LG_CHECK(evaluate(scope, arguments[1], &arena, &y));
        LG_CHECK(evaluate(scope, arguments[2], &arena, &z));
        for (int64_t i = 0; i < n; i++)
            result[i] = isnan(x.at[i]) ? NAN : x.at[i] != 0 ? y.at[i * y.step] : z.at[i * z.step];
        return LOGIT_OK;
    case LG_CALL_IS_NA:
        LG_CHECK(lg_evaluate_series(scope, arguments[0], &arena, &series));
        for (int64_t i = 0; i < n; i++) result[i] = lg_series_is_missing(&series, i);
        return LOGIT_OK;
    case LG_CALL_DATE:
        LG_CHECK(evaluate_date(scope, arguments[0], arguments[1] ? arguments[1]->text : NULL,
                               &arena, &x));
        for (int64_t i = 0; i < n; i++) result[i] = floor(x.at[i]);
        return LOGIT_OK;
    case LG_CALL_DIFFTIME:
        LG_CHECK(evaluate_date(scope, arguments[0], NULL, &arena, &x));
        LG_CHECK(evaluate_date(scope, arguments[1], NULL, &arena, &y));
        combine(LG_NO_OPERATOR, n, result, x);
        combine(LG_MINUS, n, result, y);
        combine(LG_TIMES, n, result, (lg_values_t){&(double){lg_difftime_scale(node)}});
        return LOGIT_OK;
    default: return arithmetic(scope, node, n, &arena, result);
    }
}

static logit_status_t read_column(const lg_scope_t *scope, const lg_series_t *series,
                                  lg_arena_t *arena, const double **out)
{
    *out = series->numbers;
    if (scope->finite && scope->finite[series - scope->frame->series]) return LOGIT_OK;
    return lg_series_values(scope->frame, series, arena, out);
}

static logit_status_t evaluate(const lg_scope_t *scope, const lg_node_t *node, lg_arena_t *arena,
                               lg_values_t *out)
{
    node = lg_node_unwrapped(node);
    if (lg_is_call(node, LG_CALL_CURVE) || lg_is_call(node, LG_CALL_OFFSET))
        return evaluate(scope, node->arguments[0], arena, out);
    *out = (lg_values_t){&node->number, lg_first_name(node) != NULL};
    if (node->kind == LG_NODE_NAME)
        return read_column(scope, scope->series[node->slot], arena, &out->at);
    if (!node->first) return LOGIT_OK;
    if (node->kind == LG_NODE_CHAIN && node->arguments[0])
        return match(scope, node, arena, &out->at);
    const int64_t n = out->step ? scope->frame->n_rows : 1;
    double *result;
    LG_CHECK(LG_TAKE(arena, result, n));
    out->at = result;
    return (node->kind == LG_NODE_CALL ? call : operate)(scope, node, n, result);
}

logit_status_t lg_evaluate_numbers(const lg_scope_t *scope, const lg_node_t *node,
                                   lg_arena_t *arena, const double **out)
{
    lg_values_t values;
    LG_CHECK(evaluate(scope, node, arena, &values));
    *out = values.at;
    return LOGIT_OK;
}

logit_status_t lg_evaluate_factor(const lg_scope_t *scope, const lg_node_t *node, lg_arena_t *arena,
                                  lg_factor_t *out)
{
    static const char *const truth_levels[] = {"FALSE", "TRUE"};
    node = lg_node_unordered(node);
    if (lg_node_is_labelled(node)) return lg_evaluate_labels(scope, node, arena, out);
    if (node->kind == LG_NODE_NAME)
        return lg_series_factor(scope->frame, scope->series[node->slot], arena, out);
    char brief[LG_BRIEF_SIZE];
    lg_series_t made = {lg_node_brief(node, brief)};
    LG_CHECK(lg_evaluate_numbers(scope, node, arena, &made.numbers));
    if (node->type != LG_TYPE_TRUTH) return lg_series_factor(scope->frame, &made, arena, out);
    int32_t *codes;
    LG_CHECK(LG_TAKE(arena, codes, scope->frame->n_rows));
    for (int64_t i = 0; i < scope->frame->n_rows; i++)
        codes[i] = isnan(made.numbers[i]) ? -1 : made.numbers[i] != 0;
    *out = (lg_factor_t){codes, 2, truth_levels};
    return LOGIT_OK;
}

logit_status_t lg_evaluate_series(const lg_scope_t *scope, const lg_node_t *node, lg_arena_t *arena,
                                  lg_series_t *out)
{
    const lg_series_t *column = lg_node_series(scope, node = lg_node_unordered(node));
    *out = column ? *column : (lg_series_t){0};
    if (column) return LOGIT_OK;
    return lg_node_is_labelled(node) ? lg_evaluate_labels(scope, node, arena, &out->factor)
                                     : lg_evaluate_numbers(scope, node, arena, &out->numbers);
}
