/* Reading a formula into a tree, by precedence climbing. Precedences are those of R's ?Syntax. */
#include "data/formula/syntax.h"
#include "data/formula/unsupported.h"
#include "data/frame/cell.h"
#include "data/frame/names.h"

#include <math.h>
#include <string.h>

enum { LOOSEST = 1, SIGN = 9 };

/* A symbol comes before any that it starts with, except "!", which only operands look for. */
static const struct {
    const char *symbol;
    int precedence;
} operators[] = {
    [LG_OR] = {"|", 1},        [LG_AND] = {"&", 2},      [LG_NOT] = {"!", 3},
    [LG_EQUAL] = {"==", 4},    [LG_UNEQUAL] = {"!=", 4}, [LG_AT_MOST] = {"<=", 4},
    [LG_AT_LEAST] = {">=", 4}, [LG_BELOW] = {"<", 4},    [LG_ABOVE] = {">", 4},
    [LG_PLUS] = {"+", 5},      [LG_MINUS] = {"-", 5},    [LG_TIMES] = {"*", 6},
    [LG_OVER] = {"/", 6},      [LG_IN] = {"%in%", 7},    [LG_COLON] = {":", 8},
    [LG_POWER] = {"^", 10},
};

typedef struct parser {
    const char *text, *at;
    int depth;
    lg_arena_t *arena;
} parser_t;

const char *lg_operator_symbol(lg_operator_t op)
{
    return operators[op].symbol;
}

static char peek(parser_t *parser)
{
    parser->at += strspn(parser->at, " \t\r\n");
    return *parser->at;
}

static bool accept(parser_t *parser, char symbol)
{
    const bool found = peek(parser) == symbol;
    parser->at += found;
    return found;
}

static logit_status_t expected(parser_t *parser, const char *what)
{
    if (!peek(parser))
        return lg_fail(LOGIT_ERR_BAD_FORMULA, "the formula ends where it needs %s", what);
    long long position = 1;
    for (const char *c = parser->text; c < parser->at; c++) position += (*c & 0xC0) != 0x80;
    const bool is_word = lg_name_length(parser->at) > 0;
    return lg_fail(
        LOGIT_ERR_BAD_FORMULA, "the formula needs %s at character %lld, before '%.24s'%s", what,
        position, parser->at,
        is_word ? "; a name with spaces or symbols goes in backquotes, as in `heart rate`" : "");
}

static logit_status_t new_node(parser_t *parser, lg_node_kind_t kind, lg_node_t **out)
{
    LG_CHECK(LG_TAKE(parser->arena, *out, 1));
    **out = (lg_node_t){kind};
    return LOGIT_OK;
}

/* A string or a backquoted name. A backslash takes the next character as it is. */
static logit_status_t read_quoted(parser_t *parser, lg_node_t *node)
{
    const char quote = *parser->at, *end = parser->at + 1;
    while (*end && *end != quote) end += 1 + (*end == '\\' && end[1]);
    if (!*end) return lg_fail(LOGIT_ERR_BAD_FORMULA, "the formula has an unclosed %c", quote);
    char *copy;
    LG_CHECK(LG_TAKE(parser->arena, copy, end - parser->at));
    node->kind = quote == '`' ? LG_NODE_NAME : LG_NODE_STRING;
    node->text = copy;
    for (const char *c = parser->at + 1; c < end; c++) *copy++ = *(c += *c == '\\');
    *copy = '\0';
    parser->at = end + 1;
    return LOGIT_OK;
}

static logit_status_t read_number(parser_t *parser, lg_node_t *node)
{
    char *end;
    node->kind = LG_NODE_NUMBER;
    node->number = lg_strtod(parser->at, &end);
    if (lg_name_length(end) || !isfinite(node->number))
        return expected(parser, "a number or a name");
    parser->at = end;
    return LOGIT_OK;
}

static logit_status_t read_word(parser_t *parser, lg_node_t *node)
{
    const size_t length = lg_name_length(parser->at);
    if (!length) return expected(parser, "a name or a number");
    char *word;
    LG_CHECK(LG_TAKE_ZEROED(parser->arena, word, (int64_t)length + 1));
    node->text = memcpy(word, parser->at, length);
    parser->at += length;
    node->number = !strcmp(word, "TRUE");
    if (node->number != 0 || !strcmp(word, "FALSE")) node->kind = LG_NODE_TRUTH;
    if (!strcmp(word, ".")) node->kind = LG_NODE_DOT;
    return LOGIT_OK;
}

static logit_status_t read_expression(parser_t *parser, int loosest, lg_node_t **out);

static logit_status_t read_arguments(parser_t *parser, lg_node_t *call)
{
    call->kind = LG_NODE_CALL;
    if (accept(parser, ')')) return LOGIT_OK;
    for (lg_node_t **link = &call->first;; link = &(*link)->next) {
        LG_CHECK(read_expression(parser, LOOSEST, link));
        if ((*link)->kind == LG_NODE_NAME && accept(parser, '=')) {
            const char *keyword = (*link)->text;
            LG_CHECK(read_expression(parser, LOOSEST, link));
            (*link)->keyword = keyword;
        }
        if (accept(parser, ')')) return LOGIT_OK;
        if (!accept(parser, ',')) return expected(parser, "an operator, a comma or ')'");
    }
}

/* As in rms::rcs(x). */
static logit_status_t refuse_package(parser_t *parser, lg_node_t *node)
{
    const char *package = node->text;
    parser->at += strlen("::");
    LG_CHECK(read_word(parser, node));
    LG_CHECK(lg_refuse_special(node->text));
    return lg_fail(LOGIT_ERR_BAD_FORMULA, "a formula here has no packages; leave out '%.60s::'",
                   package);
}

static logit_status_t read_operand(parser_t *parser, lg_node_t **out)
{
    LG_CHECK(new_node(parser, LG_NODE_NAME, out));
    lg_node_t *node = *out;
    const char c = peek(parser);
    if (c == '-' || c == '+' || c == '!') {
        parser->at++;
        node->kind = LG_NODE_PREFIX;
        LG_CHECK(
            read_expression(parser, c == '!' ? operators[LG_NOT].precedence : SIGN, &node->first));
        node->first->joint = c == '!' ? LG_NOT : c == '-' ? LG_MINUS : LG_PLUS;
        return LOGIT_OK;
    }
    if (accept(parser, '(')) {
        node->kind = LG_NODE_GROUP;
        LG_CHECK(read_expression(parser, LOOSEST, &node->first));
        return accept(parser, ')') ? LOGIT_OK : expected(parser, "an operator or ')'");
    }
    if (c == '`' || c == '"' || c == '\'') return read_quoted(parser, node);
    if (lg_is_digit(c) || (c == '.' && lg_is_digit(parser->at[1])))
        return read_number(parser, node);
    LG_CHECK(read_word(parser, node));
    if (!strncmp(parser->at, "::", 2)) return refuse_package(parser, node);
    if (node->kind != LG_NODE_NAME || !accept(parser, '(')) return LOGIT_OK;
    LG_CHECK(lg_refuse_special(node->text));
    return read_arguments(parser, node);
}

/* The operator that comes next, if any; the precedence of none is 0. */
static lg_operator_t peek_operator(parser_t *parser)
{
    const char c = peek(parser);
    if (c == '*' && parser->at[1] == '*') return LG_POWER; /* as R and Python both read it */
    for (lg_operator_t op = LG_OR; op <= LG_POWER; op++) {
        const char *symbol = operators[op].symbol;
        if (c == *symbol && op != LG_NOT && !strncmp(parser->at, symbol, strlen(symbol))) return op;
    }
    return LG_NO_OPERATOR;
}

/* Replaces `*operand` with the chain that it starts. */
static logit_status_t read_chain(parser_t *parser, int precedence, lg_node_t **operand)
{
    lg_node_t *last = *operand;
    LG_CHECK(new_node(parser, LG_NODE_CHAIN, operand));
    (*operand)->first = last;
    for (lg_operator_t op; operators[op = peek_operator(parser)].precedence == precedence;) {
        if (lg_is_comparison(last->joint)) return expected(parser, "& or | between comparisons");
        parser->at += strlen(op == LG_POWER && *parser->at == '*' ? "**" : operators[op].symbol);
        if (op == LG_OR && accept(parser, '|')) return lg_refuse_double_bar();
        LG_CHECK(read_expression(parser, precedence + (op != LG_POWER), &last->next));
        last = last->next;
        last->joint = op;
    }
    return LOGIT_OK;
}

static logit_status_t read_expression(parser_t *parser, int loosest, lg_node_t **out)
{
    if (++parser->depth > LG_MAX_NESTING)
        return lg_fail(LOGIT_ERR_LIMIT, "the formula is nested more than %d deep", LG_MAX_NESTING);
    LG_CHECK(read_operand(parser, out));
    for (int precedence; (precedence = operators[peek_operator(parser)].precedence) >= loosest;)
        LG_CHECK(read_chain(parser, precedence, out));
    parser->depth--;
    return LOGIT_OK;
}

logit_status_t lg_parse(const char *text, lg_arena_t *arena, lg_node_t **outcome, lg_node_t **terms)
{
    if (lg_length_up_to(text, LG_MAX_FORMULA_BYTES + 1) > LG_MAX_FORMULA_BYTES)
        return lg_fail(LOGIT_ERR_LIMIT,
                       "the formula is longer than %d bytes; '.' stands for all other columns",
                       LG_MAX_FORMULA_BYTES);
    if (!lg_is_utf8(text)) return lg_fail(LOGIT_ERR_BAD_FORMULA, "the formula is not UTF-8");
    if (!strchr(text, '~'))
        return lg_fail(LOGIT_ERR_BAD_FORMULA,
                       "'%.100s' is not a formula, such as 'dead ~ age + sex'", text);
    parser_t parser = {text, text, .arena = arena};
    *outcome = NULL;
    if (peek(&parser) != '~') LG_CHECK(read_expression(&parser, LOOSEST, outcome));
    if (!accept(&parser, '~')) return expected(&parser, "'~'");
    LG_CHECK(read_expression(&parser, LOOSEST, terms));
    return peek(&parser) ? expected(&parser, "an operator such as +") : LOGIT_OK;
}
