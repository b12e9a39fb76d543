#include "data/frame/names.h"

#include "base/nearest.h"

#include <stdlib.h>
#include <utf8proc.h>

enum { LONGEST_COMPARED = 128, MOST_LISTED = 12 };

static const utf8proc_option_t COMPOSED = UTF8PROC_STABLE | UTF8PROC_COMPOSE;

static bool is_ascii(lg_cell_t cell)
{
    unsigned char all = 0;
    for (int64_t i = 0; i < cell.length; i++) all |= (unsigned char)cell.text[i];
    return all < 0x80;
}

/* Applies utf8proc's options, which must leave ASCII alone. NULL for a NUL or bad UTF-8. */
static logit_status_t map(lg_cell_t cell, utf8proc_option_t options, lg_arena_t *arena, char **out)
{
    *out = NULL;
    if (memchr(cell.text, 0, (size_t)cell.length)) return LOGIT_OK;
    utf8proc_uint8_t *mapped = NULL;
    if (!is_ascii(cell)) {
        cell.length =
            utf8proc_map((const utf8proc_uint8_t *)cell.text, cell.length, &mapped, options);
        if (cell.length == UTF8PROC_ERROR_NOMEM)
            return lg_fail(LOGIT_ERR_MEMORY, "out of memory while reading text");
        if (cell.length < 0) return LOGIT_OK;
        cell.text = (const char *)mapped;
    }
    const logit_status_t status = LG_TAKE(arena, *out, cell.length + 1);
    if (status == LOGIT_OK) {
        memcpy(*out, cell.text, (size_t)cell.length);
        (*out)[cell.length] = '\0';
    }
    free(mapped);
    return status;
}

size_t lg_name_length(const char *text)
{
    for (size_t length = 0;;) {
        utf8proc_int32_t c;
        const utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text + length, -1, &c);
        const utf8proc_category_t kind = utf8proc_category(c);
        const bool is_alphanumeric = kind >= UTF8PROC_CATEGORY_LU && kind <= UTF8PROC_CATEGORY_NL;
        if (!is_alphanumeric && c != '.' && c != '_') return length;
        length += (size_t)size;
    }
}

void lg_text_add_quoted(lg_text_t *text, const char *string, const char *quote)
{
    lg_text_add(text, quote);
    for (; *string; string++) {
        if (*string == *quote || *string == '\\') lg_text_add(text, "\\");
        lg_text_append(text, string, 1);
    }
    lg_text_add(text, quote);
}

static bool needs_backquotes(const char *name)
{
    static const char reserved[] =
        "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA";
    const char lead = name[*name == '.'];
    return !lead || *name == '_' || (lead >= '0' && lead <= '9') || name[lg_name_length(name)] ||
           lg_words_meet(name, reserved);
}

void lg_text_add_name(lg_text_t *text, const char *name)
{
    lg_text_add_quoted(text, name, needs_backquotes(name) ? "`" : "");
}

logit_status_t lg_name_copy(lg_cell_t cell, lg_arena_t *arena, char **out)
{
    return map(cell, 0, arena, out);
}

logit_status_t lg_name_compose(lg_cell_t cell, lg_arena_t *arena, char **out)
{
    return map(cell, COMPOSED, arena, out);
}

logit_status_t lg_name_fold(const char *name, lg_arena_t *arena, char **out)
{
    LG_CHECK(map(lg_cell_trim(lg_cell_of(name)),
                 COMPOSED | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE, arena, out));
    if (!*out) return LG_GOT(*out = lg_arena_copy(arena, name));
    for (char *c = *out; *c; c++) {
        if (lg_is_letter(*c)) *c |= 0x20;
        if (*c >= '\t' && *c <= '\r') *c = ' ';
    }
    return LOGIT_OK;
}

/* -1 if none is near. */
static int64_t nearest(int64_t n_names, char *const *folded, const char *wanted)
{
    lg_nearest_t found = {wanted};
    int64_t best = -1;
    for (int64_t j = 0; j < n_names; j++)
        if (lg_nearest_offer(&found, folded[j])) best = j;
    return lg_nearest_is_near(&found) ? best : -1;
}

static bool is_in_name(char c)
{
    return lg_is_letter(c) || (c >= '0' && c <= '9') || c == '_' || c == '.' || c & 0x80;
}

/* Whether R would call something `term` that it made from the column: poly(age, 2)1 or stage.L. */
static bool is_made_from(const char *term, const char *column)
{
    const size_t length = strlen(column);
    if (!strncmp(term, column, length)) {
        const char *rest = term + length;
        if (!strcmp(rest, ".L") || *rest == ':') return true;
    }
    const char *open = strchr(term, '(');
    if (!open || open == term || !is_in_name(open[-1])) return false;
    for (const char *at = open; length && (at = strstr(at + 1, column));)
        if (!is_in_name(at[-1]) && !is_in_name(at[length])) return true;
    return false;
}

static logit_status_t refuse(int64_t n_names, const char *const *names, const char *name,
                             int64_t near)
{
    for (int64_t j = 0; j < n_names; j++)
        if (is_made_from(name, names[j]))
            return lg_fail(LOGIT_ERR_UNKNOWN_COLUMN,
                           "there is no column '%.100s', and no formula to make it from '%.100s'; "
                           "add the column. A model file has no formula if R coded its terms, so "
                           "keep such a fit with saveRDS()",
                           name, names[j]);
    if (near >= 0) {
        char shown[LONGEST_COMPARED];
        lg_format(shown, sizeof shown, "%s", names[near]);
        /* A heading that wraps in its cell is found with a space for the line's end. */
        for (char *end; (end = strpbrk(shown, "\t\r\n"));) *end = ' ';
        return lg_fail(LOGIT_ERR_UNKNOWN_COLUMN, "there is no column '%.100s'; did you mean '%s'?",
                       name, shown);
    }
    if (!n_names) return lg_fail(LOGIT_ERR_UNKNOWN_COLUMN, "there is no column '%.100s'", name);

    char list[LG_LIST_SIZE];
    lg_list_names(LG_MIN(n_names, MOST_LISTED), names, NULL, list);
    return lg_fail(LOGIT_ERR_UNKNOWN_COLUMN, "there is no column '%.100s'; the %scolumns are %s",
                   name, n_names > MOST_LISTED ? "first " : "", list);
}

logit_status_t lg_name_find(int64_t n_names, const char *const *names, const char *name,
                            int64_t *out)
{
    for (*out = 0; *out < n_names; ++*out)
        if (!strcmp(names[*out], name)) return LOGIT_OK;

    LG_SCOPED_ARENA(arena);
    char *wanted, **folded;
    *out = -1;
    LG_CHECK(lg_name_fold(name, &arena, &wanted));
    LG_CHECK(LG_TAKE(&arena, folded, n_names));
    for (int64_t j = 0; j < n_names; j++) {
        LG_CHECK(lg_name_fold(names[j], &arena, &folded[j]));
        if (strcmp(folded[j], wanted) != 0) continue;
        if (*out < 0) *out = j;
        if (strcmp(names[*out], names[j]) != 0)
            return lg_fail(LOGIT_ERR_UNKNOWN_COLUMN,
                           "column '%.100s' could be '%.100s' or '%.100s'; write it as one of them",
                           name, names[*out], names[j]);
    }
    return *out < 0 ? refuse(n_names, names, name, nearest(n_names, folded, wanted)) : LOGIT_OK;
}

logit_status_t lg_names_add(lg_names_t *list, const char *name)
{
    if (list->count == list->capacity) {
        const int64_t capacity = 2 * list->capacity + 16;
        const char **names = lg_resize(list->names, capacity, sizeof *names);
        if (!names) return LOGIT_ERR_MEMORY;
        list->names = names;

        list->capacity = capacity;
    }
    const bool repeats = lg_hash_map_find_text(&list->firsts, name) >= 0;
    LG_CHECK(lg_hash_map_put_text(repeats ? &list->seconds : &list->firsts, name, list->count));
    list->names[list->count++] = name;
    return LOGIT_OK;
}

void lg_names_free(lg_names_t *list)
{
    lg_free(list->names);
    lg_hash_map_free(&list->firsts);
    lg_hash_map_free(&list->seconds);
    *list = (lg_names_t){0};
}

logit_status_t lg_names_find(const lg_names_t *list, const char *name, int64_t *out)
{
    *out = lg_hash_map_find_text(&list->firsts, name);
    return *out >= 0 ? LOGIT_OK : lg_name_find(list->count, list->names, name, out);
}
