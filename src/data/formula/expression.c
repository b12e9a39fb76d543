#include "data/formula/expression.h"

#include "data/formula/literals.h"
#include "data/frame/dates.h"
#include "data/frame/frame.h"
#include "math/distributions.h"

#include <math.h>
#include <string.h>

static double log_to_base(double x, double base)
{
    return base == 10 ? log10(x) : base == 2 ? log2(x) : log(x) / log(base);
}

/* Unlike fmin() and fmax(), these keep a NaN. */
static double lesser(double a, double b)
{
    return a < b || isnan(a) ? a : b;
}

static double greater(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

static const lg_function_t functions[] = {
    {"I", LG_CALL_AS_IS, 1, {"x"}},
    {"log", LG_CALL_ARITHMETIC, 1, {"x", "base"}, log, log_to_base},
    {"log2", LG_CALL_ARITHMETIC, 1, {"x"}, log2},
    {"log10", LG_CALL_ARITHMETIC, 1, {"x"}, log10},
    {"log1p", LG_CALL_ARITHMETIC, 1, {"x"}, log1p},
    {"exp", LG_CALL_ARITHMETIC, 1, {"x"}, exp},
    {"plogis", LG_CALL_ARITHMETIC, 1, {"q"}, lg_sigmoid},
    {"sqrt", LG_CALL_ARITHMETIC, 1, {"x"}, sqrt},
    {"abs", LG_CALL_ARITHMETIC, 1, {"x"}, fabs},
    {"as.numeric", LG_CALL_ARITHMETIC, 1, {"x"}, lg_identity},
    {"pmin", LG_CALL_ARITHMETIC, 2, {"x", "y"}, NULL, lesser},
    {"pmax", LG_CALL_ARITHMETIC, 2, {"x", "y"}, NULL, greater},
    {"scale", LG_CALL_SCALE, 1, {"x", "center", "scale"}},
    {"factor", LG_CALL_FACTOR, 1, {"x", "levels"}},
    {"as.factor", LG_CALL_FACTOR, 1, {"x"}},
    {"relevel", LG_CALL_RELEVEL, 2, {"x", "ref"}},
    {"C", LG_CALL_FACTOR, 1, {"x"}},
    {"cut", LG_CALL_CUT, 2, {"x", "breaks", "labels", "include.lowest", "right"}},
    {"ifelse", LG_CALL_IF_ELSE, 3, {"test", "yes", "no"}},
    {"is.na", LG_CALL_IS_NA, 1, {"x"}},
    {"as.Date", LG_CALL_DATE, 1, {"x", "format"}},
    {"difftime", LG_CALL_DIFFTIME, 3, {"time1", "time2", "units"}},
    {"rcs", LG_CALL_CURVE, 1, {"x", "parms"}, .curve = LG_RCS},
    {"ns", LG_CALL_CURVE, 1, {"x", "df", "knots", "Boundary.knots"}, .curve = LG_NS},
    {"poly", LG_CALL_CURVE, 1, {"x", "degree", "raw"}, .curve = LG_POLY},
    {"offset", LG_CALL_OFFSET, 1, {"object"}},
    {"cbind", LG_CALL_COUNTS, 2, {"events", "non_events"}},
};

#define REFUSE(node, ...) lg_fail_in(node, LOGIT_ERR_BAD_FORMULA, __VA_ARGS__)

void lg_blame_node(const lg_node_t *node)
{
    char brief[LG_BRIEF_SIZE];
    lg_set_error("in %s: %s", lg_node_brief(node, brief), logit_last_error());
}

double lg_node_constant(const lg_node_t *node)
{
    if (node->kind == LG_NODE_PREFIX && node->first->joint != LG_NOT)
        return (node->first->joint == LG_MINUS ? -1 : 1) * lg_node_constant(node->first);
    return node->kind == LG_NODE_NUMBER ? node->number : NAN;
}

const char *lg_node_level(const lg_node_t *node, char buffer[LG_NUMBER_SIZE])
{
    if (node->kind == LG_NODE_STRING || node->kind == LG_NODE_TRUTH) return node->text;
    const double number = lg_node_constant(node);
    lg_format_exact(number, buffer);
    return isnan(number) ? NULL : buffer;
}

double lg_item_number(const lg_node_t *item)
{
    return item->kind == LG_NODE_STRING  ? lg_level_number(item->text)
           : item->kind == LG_NODE_TRUTH ? item->number
                                         : lg_node_constant(item);
}

const lg_node_t *lg_argument(const lg_node_t *call, const char *parameter)
{
    for (int k = 0; k < LG_MAX_ARGUMENTS && call->function->parameters[k]; k++)
        if (!strcmp(call->function->parameters[k], parameter)) return call->arguments[k];
    return NULL;
}

bool lg_argument_flag(const lg_node_t *call, const char *parameter, bool if_absent)
{
    const lg_node_t *given = lg_argument(call, parameter);
    return given ? given->number != 0 : if_absent;
}

bool lg_has_call(const lg_node_t *node, lg_call_t call)
{
    bool has = lg_is_call(node, call);
    for (node = node->first; node && !has; node = node->next) has = lg_has_call(node, call);
    return has;
}

const lg_node_t *lg_first_name(const lg_node_t *node)
{
    const lg_node_t *name = node->kind == LG_NODE_NAME ? node : NULL;
    for (node = node->first; node && !name; node = node->next) name = lg_first_name(node);
    return name;
}

static logit_status_t find_function(lg_node_t *call)
{
    const char *numpy = strncmp(call->text, "np.", 3) ? "" : call->text + 3;
    for (int k = 0; k < LG_COUNT(functions); k++) {
        if (!strcmp(functions[k].name, call->text) ||
            (functions[k].of_one && !strcmp(functions[k].name, numpy)))
            call->function = &functions[k];
    }
    if (call->function) return LOGIT_OK;
    char list[LG_LIST_SIZE];
    lg_text_t names = {list, .capacity = sizeof list, .fixed = true};
    for (int k = 0; k < LG_COUNT(functions); k++)
        lg_text_printf(&names, "%s%s", k ? ", " : "", functions[k].name);
    return REFUSE(call,
                  "there is no function '%.60s' here; a term may use %s. A column's name with "
                  "brackets needs backquotes, as in `age (years)`",
                  call->text, list);
}

/* The parameter that an argument names, or else the first that is still free. */
static int parameter_for(const lg_node_t *call, const lg_node_t *argument)
{
    for (int k = 0; k < LG_MAX_ARGUMENTS && call->function->parameters[k]; k++)
        if (!call->arguments[k] &&
            (!argument->keyword || !strcmp(argument->keyword, call->function->parameters[k])))
            return k;
    return -1;
}

/* As in R: named arguments first, and then the others by position. */
static logit_status_t match_arguments(lg_node_t *call)
{
    bool fits = true;
    for (int named = 1; named >= 0; named--)
        for (const lg_node_t *argument = call->first; argument; argument = argument->next) {
            if ((argument->keyword != NULL) != named) continue;
            const int k = parameter_for(call, argument);
            if (k >= 0) call->arguments[k] = argument;
            fits &= k >= 0;
        }
    for (int k = 0; k < call->function->n_required; k++) fits &= call->arguments[k] != NULL;
    if (fits) return LOGIT_OK;
    const char *const *names = call->function->parameters;
    char list[LG_LIST_SIZE];
    lg_list_names(LG_MAX_ARGUMENTS, names,
                  (const bool[]){true, names[1], names[2], names[3], names[4]}, list);
    return REFUSE(call, "%s() takes %s", call->text, list);
}

static logit_status_t check_node(lg_node_t *node, bool is_whole);

static bool is_text_type(const lg_node_t *node)
{
    return node->type == LG_TYPE_FACTOR || node->type == LG_TYPE_STRING;
}

static logit_status_t check_number(const lg_node_t *owner, lg_node_t *node)
{
    LG_CHECK(check_node(node, false));
    if (!is_text_type(node)) return LOGIT_OK;
    char brief[LG_BRIEF_SIZE];
    return REFUSE(owner, "%s is not a number", lg_node_brief(node, brief));
}

static logit_status_t check_varies(const lg_node_t *node)
{
    if (lg_first_name(node)) return LOGIT_OK;
    return REFUSE(node, "there is no column%s",
                  node->kind == LG_NODE_STRING ? "; a name goes in backquotes, as in `heart rate`"
                                               : "");
}

/* Its type is that of its branches; and a factor if either is text, as in R. */
static logit_status_t check_if_else(lg_node_t *call)
{
    lg_node_t *yes = (lg_node_t *)call->arguments[1], *no = (lg_node_t *)call->arguments[2];
    LG_CHECK(check_number(call, (lg_node_t *)call->arguments[0]));
    LG_CHECK(check_varies(call->arguments[0]));
    LG_CHECK(check_node(yes, false));
    LG_CHECK(check_node(no, false));
    if (is_text_type(yes) || is_text_type(no))
        call->type = LG_TYPE_FACTOR;
    else if (yes->type == LG_TYPE_TRUTH && no->type == LG_TYPE_TRUTH)
        call->type = LG_TYPE_TRUTH;
    /* Rows are dropped by what it gives, before any scale is learnt from them. */
    if (!lg_has_call(call, LG_CALL_SCALE)) return LOGIT_OK;
    return REFUSE(call, "scale() goes outside ifelse(), not inside it");
}

static logit_status_t check_date(const lg_node_t *call, lg_node_t *date)
{
    LG_CHECK(check_node(date, false));
    if (date->kind == LG_NODE_NAME || date->kind == LG_NODE_STRING ||
        (lg_is_call(date, LG_CALL_DATE) && !lg_is_call(call, LG_CALL_DATE)))
        return LOGIT_OK;
    return REFUSE(call, "a date is a column, or text such as \"2020-01-31\"");
}

/* The arguments that are expressions. */
static logit_status_t check_operands(lg_node_t *call)
{
    const lg_call_t kind = call->function->call;
    lg_node_t *x = (lg_node_t *)call->arguments[0], *second = (lg_node_t *)call->arguments[1];
    switch (kind) {
    case LG_CALL_AS_IS:
        LG_CHECK(check_node(x, false));
        call->type = x->type;
        return LOGIT_OK;
    case LG_CALL_FACTOR:
    case LG_CALL_RELEVEL:
    case LG_CALL_IS_NA:
        call->type = kind == LG_CALL_IS_NA ? LG_TYPE_TRUTH : LG_TYPE_FACTOR;
        LG_CHECK(check_node(x, false));
        return check_varies(x);
    case LG_CALL_IF_ELSE: return check_if_else(call);
    case LG_CALL_DATE: return check_date(call, x);
    case LG_CALL_DIFFTIME: LG_CHECK(check_date(call, x)); return check_date(call, second);
    case LG_CALL_ARITHMETIC:
        LG_CHECK(check_number(call, x));
        return second ? check_number(call, second) : LOGIT_OK;
    case LG_CALL_COUNTS:
        LG_CHECK(check_number(call, second));
        LG_CHECK(check_varies(second));
        break;
    case LG_CALL_CUT: call->type = LG_TYPE_FACTOR; break;
    default: break;
    }
    LG_CHECK(check_number(call, x));
    return check_varies(x);
}

static logit_status_t check_call(lg_node_t *call, bool is_whole)
{
    LG_CHECK(find_function(call));
    LG_CHECK(match_arguments(call));
    if (call->function->call >= LG_CALL_CURVE && !is_whole)
        return REFUSE(call, "%s() cannot be part of another expression", call->text);
    LG_CHECK(check_operands(call));
    return lg_check_literals(call);
}

/* x == "a", x != "a" and x %in% c(...), which are the tests that text can take. */
static logit_status_t check_match(lg_node_t *chain, lg_node_t *subject, const lg_node_t *values)
{
    if (chain->first->next->next) return REFUSE(chain, "join the tests with & or |");
    LG_CHECK(check_node(subject, false));
    LG_CHECK(check_varies(subject));
    chain->arguments[0] = subject;
    chain->arguments[1] = values;
    return lg_check_list(chain, values);
}

static logit_status_t check_operation(lg_node_t *node)
{
    lg_node_t *left = node->first, *right = left->next;
    const lg_operator_t op = right ? right->joint : left->joint;
    const bool is_equality = right && (op == LG_EQUAL || op == LG_UNEQUAL);
    char buffer[LG_NUMBER_SIZE];
    node->type = op < LG_PLUS || op == LG_IN ? LG_TYPE_TRUTH : LG_TYPE_NUMBER;
    if (op == LG_COLON)
        return REFUSE(node, "':' joins terms; within an expression, multiply with *");
    if (is_equality && left->kind == LG_NODE_STRING) return check_match(node, right, left);
    if (right && (op == LG_IN || (is_equality && lg_node_level(right, buffer))))
        return check_match(node, left, right);
    const bool takes_dates = right && (op == LG_MINUS || lg_is_comparison(op));
    for (lg_node_t *operand = left; operand; operand = operand->next) {
        const lg_node_t *other = operand == left ? right : operand == right ? left : NULL;
        const bool is_date = takes_dates && other && operand->kind == LG_NODE_STRING &&
                             (other->kind == LG_NODE_NAME ||
                              (other->kind == LG_NODE_CALL && !strcmp(other->text, "as.Date"))) &&
                             !isnan(operand->number = lg_parse_date(operand->text, NULL));
        LG_CHECK(is_date ? check_node(operand, false) : check_number(node, operand));
    }
    return LOGIT_OK;
}

static logit_status_t check_node(lg_node_t *node, bool is_whole)
{
    switch (node->kind) {
    case LG_NODE_NAME: node->type = LG_TYPE_COLUMN; return LOGIT_OK;
    case LG_NODE_NUMBER: node->type = LG_TYPE_NUMBER; return LOGIT_OK;
    case LG_NODE_TRUTH: node->type = LG_TYPE_TRUTH; return LOGIT_OK;
    case LG_NODE_STRING: node->type = LG_TYPE_STRING; return LOGIT_OK;
    case LG_NODE_DOT:
        return lg_fail(LOGIT_ERR_BAD_FORMULA,
                       "'.' stands for terms, so it cannot be the outcome or inside a function");
    case LG_NODE_CALL: return check_call(node, is_whole);
    case LG_NODE_GROUP:
        LG_CHECK(check_node(node->first, false));
        node->type = node->first->type;
        return LOGIT_OK;
    default: return check_operation(node);
    }
}

logit_status_t lg_check_expression(lg_node_t *node)
{
    LG_CHECK(check_node(node, true));
    return check_varies(node);
}
