#include "data/formula/literals.h"

#include "data/formula/curve.h"
#include "data/formula/cut.h"
#include "data/frame/dates.h"

#define REFUSE(node, ...) lg_fail_in(node, LOGIT_ERR_BAD_FORMULA, __VA_ARGS__)

logit_status_t lg_check_list(const lg_node_t *owner, const lg_node_t *list)
{
    char buffer[LG_NUMBER_SIZE];
    bool fits = list->kind != LG_NODE_CALL || (!strcmp(list->text, "c") && list->first);
    for (const lg_node_t *item = lg_first_item(list); item; item = lg_next_item(list, item))
        fits &= lg_node_level(item, buffer) != NULL;
    return fits ? LOGIT_OK : REFUSE(owner, "list the values, as in c(1, 2) or c(\"a\", \"b\")");
}

static logit_status_t check_increasing(const lg_node_t *call, const lg_node_t *list,
                                       const char *what)
{
    double previous = NAN;
    LG_CHECK(lg_check_list(call, list));
    for (const lg_node_t *item = lg_first_item(list); item; item = lg_next_item(list, item)) {
        if (lg_node_constant(item) <= previous || isnan(lg_node_constant(item)))
            return REFUSE(call, "the %s must be increasing numbers", what);
        previous = lg_node_constant(item);
    }
    return LOGIT_OK;
}

static logit_status_t check_flag(const lg_node_t *call, const char *parameter)
{
    lg_node_t *flag = (lg_node_t *)lg_argument(call, parameter);
    if (flag && flag->kind == LG_NODE_NAME &&
        (!strcmp(flag->text, "T") || !strcmp(flag->text, "F")))
        flag->kind = LG_NODE_TRUTH, flag->number = *flag->text == 'T';
    if (!flag || flag->kind == LG_NODE_TRUTH) return LOGIT_OK;
    return REFUSE(call, "%s is TRUE or FALSE", parameter);
}

static bool is_count(double value, int least, int most)
{
    return value >= least && value <= most && value == floor(value);
}

static logit_status_t check_rcs(const lg_node_t *call)
{
    const lg_node_t *list = call->arguments[1];
    if (!list) return LOGIT_OK;
    LG_CHECK(check_increasing(call, list, "knots"));
    const double count =
        list->kind == LG_NODE_CALL ? (double)lg_count_items(list) : lg_node_constant(list);
    if (is_count(count, LG_MIN_KNOTS, LG_MAX_KNOTS)) return LOGIT_OK;
    return REFUSE(call, "a spline has from %d to %d knots", LG_MIN_KNOTS, LG_MAX_KNOTS);
}

static logit_status_t check_ns(const lg_node_t *call)
{
    const lg_node_t *df = lg_argument(call, "df"), *knots = lg_argument(call, "knots"),
                    *ends = lg_argument(call, "Boundary.knots");
    if (!df == !knots) return REFUSE(call, "give either df or knots");
    if (knots) LG_CHECK(check_increasing(call, knots, "knots"));
    if (!is_count(df ? lg_node_constant(df) : (double)lg_count_items(knots) + 1, 1,
                  LG_MAX_KNOTS - 1))
        return REFUSE(call, "df is from 1 to %d, and the knots are one fewer", LG_MAX_KNOTS - 1);
    if (!ends) return LOGIT_OK;
    LG_CHECK(check_increasing(call, ends, "boundary knots"));
    if (lg_count_items(ends) != 2) return REFUSE(call, "there are two boundary knots");
    for (const lg_node_t *item = knots ? lg_first_item(knots) : NULL; item;
         item = lg_next_item(knots, item))
        if (lg_node_constant(item) <= lg_node_constant(ends->first) ||
            lg_node_constant(item) >= lg_node_constant(ends->first->next))
            return REFUSE(call, "the knots must lie between the boundary knots");
    return LOGIT_OK;
}

static logit_status_t check_poly(const lg_node_t *call)
{
    const lg_node_t *degree = lg_argument(call, "degree");
    if (degree && !is_count(lg_node_constant(degree), 1, LG_MAX_DEGREE))
        return REFUSE(call, "the degree is from 1 to %d", LG_MAX_DEGREE);
    return check_flag(call, "raw");
}

static void read_infinities(lg_node_t *node)
{
    if (node->kind == LG_NODE_NAME && !strcmp(node->text, "Inf"))
        node->kind = LG_NODE_NUMBER, node->number = INFINITY;
    for (node = node->first; node; node = node->next) read_infinities(node);
}

static logit_status_t check_cut(const lg_node_t *call)
{
    const lg_node_t *breaks = lg_argument(call, "breaks"), *labels = lg_argument(call, "labels");
    read_infinities((lg_node_t *)breaks);
    const int64_t count = lg_count_items(breaks) - 1;
    if (breaks->kind != LG_NODE_CALL || count < 2 || count > LG_MAX_INTERVALS)
        return REFUSE(call, "list from 3 to %d breaks, as in cut(age, c(0, 50, 70, Inf))",
                      LG_MAX_INTERVALS + 1);
    LG_CHECK(check_increasing(call, breaks, "breaks"));
    LG_CHECK(check_flag(call, "include.lowest"));
    LG_CHECK(check_flag(call, "right"));
    if (!labels) return LOGIT_OK;
    LG_CHECK(lg_check_list(call, labels));
    if (lg_count_items(labels) == count) return LOGIT_OK;
    return REFUSE(call, "these breaks need %lld labels", (long long)count);
}

static logit_status_t check_scaling(const lg_node_t *call)
{
    for (int k = 1; k <= 2; k++) {
        const lg_node_t *given = call->arguments[k];
        if (!given || given->kind == LG_NODE_TRUTH) continue;
        if (isnan(lg_node_constant(given)) || (k == 2 && lg_node_constant(given) == 0))
            return REFUSE(call, "center and scale are TRUE, FALSE or a number, and scale is not 0");
    }
    return LOGIT_OK;
}

/* Keeps the days of one that is written out as its number. */
static logit_status_t check_date(const lg_node_t *call, const lg_node_t *date, const char *format)
{
    if (date->kind != LG_NODE_STRING) return LOGIT_OK;
    if (!isnan(((lg_node_t *)date)->number = lg_parse_date(date->text, format))) return LOGIT_OK;
    return REFUSE(call, "'%.60s' is not a date written as %.60s", date->text,
                  format ? format : "2020-01-31");
}

static logit_status_t check_as_date(const lg_node_t *call)
{
    const lg_node_t *format = call->arguments[1];
    if (!format || (format->kind == LG_NODE_STRING && lg_is_date_format(format->text)))
        return check_date(call, call->arguments[0], format ? format->text : NULL);
    return REFUSE(call, "a format has %%d, %%m or %%b, and %%Y, and may have %%H, %%M and %%S; a "
                        "year of two digits does not give its century");
}

double lg_difftime_scale(const lg_node_t *call)
{
    static const struct {
        const char *name;
        double in_a_day;
    } units[] = {{"weeks", 1.0 / 7}, {"days", 1}, {"hours", 24}, {"mins", 1440}, {"secs", 86400}};
    const lg_node_t *given = call->arguments[2];
    for (int k = 0; given->kind == LG_NODE_STRING && k < LG_COUNT(units); k++)
        if (!strcmp(units[k].name, given->text)) return units[k].in_a_day;
    return NAN;
}

logit_status_t lg_check_literals(lg_node_t *call)
{
    const lg_node_t *second = call->arguments[1];
    char buffer[LG_NUMBER_SIZE];
    switch (call->function->call) {
    case LG_CALL_SCALE: return check_scaling(call);
    case LG_CALL_CUT: return check_cut(call);
    case LG_CALL_DATE: return check_as_date(call);
    case LG_CALL_DIFFTIME:
        if (isnan(lg_difftime_scale(call)))
            return REFUSE(call, "units is \"weeks\", \"days\", \"hours\", \"mins\" or \"secs\"");
        LG_CHECK(check_date(call, call->arguments[0], NULL));
        return check_date(call, second, NULL);
    case LG_CALL_CURVE:
        return call->function->curve == LG_RCS  ? check_rcs(call)
               : call->function->curve == LG_NS ? check_ns(call)
                                                : check_poly(call);
    case LG_CALL_FACTOR: return second ? lg_check_list(call, second) : LOGIT_OK;
    case LG_CALL_RELEVEL:
        return lg_node_level(second, buffer) ? LOGIT_OK
                                             : REFUSE(call, "ref must be a level, in quotes");
    default: return LOGIT_OK;
    }
}
