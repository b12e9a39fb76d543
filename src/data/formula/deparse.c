/* Writing an expression as R's deparse() does, so that terms have R's names. */
#include "data/formula/syntax.h"
#include "data/frame/names.h"

#include <string.h>

static void write_node(const lg_node_t *node, lg_text_t *text)
{
    char number[LG_NUMBER_SIZE];
    switch (node->kind) {
    case LG_NODE_NUMBER:
        if (node->text)
            lg_text_add(text, node->text); /* Inf */
        else
            lg_text_append(text, number, lg_format_narrowest(node->number, number));
        return;
    case LG_NODE_STRING: lg_text_add_quoted(text, node->text, "\""); return;
    case LG_NODE_NAME: lg_text_add_name(text, node->text); return;
    default:
        if (node->text) lg_text_add(text, node->text);
    }
    const bool enclosed = node->kind == LG_NODE_CALL || node->kind == LG_NODE_GROUP;
    if (enclosed) lg_text_add(text, "(");
    for (const lg_node_t *child = node->first; child; child = child->next) {
        const lg_operator_t op = child->joint;
        const bool tight =
            child == node->first || op == LG_OVER || op == LG_COLON || op == LG_POWER;
        if (op)
            lg_text_printf(text, tight ? "%s" : " %s ", lg_operator_symbol(op));
        else if (!tight)
            lg_text_add(text, ", ");
        if (child->keyword) lg_text_printf(text, "%s = ", child->keyword);
        write_node(child, text);
    }
    if (enclosed) lg_text_add(text, ")");
}

logit_status_t lg_node_label(const lg_node_t *node, lg_arena_t *arena, const char **out)
{
    lg_text_t text = {0};
    write_node(node, &text);
    return lg_text_keep(&text, arena, out);
}

const char *lg_node_brief(const lg_node_t *node, char buffer[LG_BRIEF_SIZE])
{
    static const char more[] = "...";
    lg_text_t text = {.bytes = buffer, .capacity = LG_BRIEF_SIZE - sizeof more + 1, .fixed = true};
    *buffer = '\0';
    write_node(node, &text);
    if (text.failed) memcpy(buffer + text.length, more, sizeof more);
    return buffer;
}
