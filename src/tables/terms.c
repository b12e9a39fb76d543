#include "tables/terms.h"

#include <string.h>

static int depth_change(const char *text)
{
    int depth = 0;
    for (; *text; text++) depth += (*text == '(') - (*text == ')');
    return depth;
}

logit_status_t lg_option_terms(const logit_options_t *options, lg_option_t option,
                               lg_arena_t *arena, int64_t *count, const char ***out)
{
    const char *const *items;
    const int64_t n = lg_option_names(options, option, &items);
    LG_CHECK(LG_TAKE(arena, *out, n));
    *count = 0;
    for (int64_t k = 0; k < n; k++) {
        const char **term = *out + (*count)++;
        int depth = depth_change(*term = items[k]);
        if (depth <= 0) continue;
        lg_text_t text = {0};
        for (lg_text_add(&text, items[k]); depth > 0 && k + 1 < n; depth += depth_change(items[k]))
            lg_text_printf(&text, ", %s", items[++k]);
        LG_CHECK(lg_text_keep(&text, arena, term));
    }
    return LOGIT_OK;
}

int64_t lg_column_named(const lg_names_t *header, const char *item)
{
    int64_t found = lg_hash_map_find_text(&header->firsts, item), count = 0;
    if (found >= 0) return found;
    for (int64_t j = 0; j < header->count; j++)
        if (lg_same_but_for_case(header->names[j], item, SIZE_MAX)) found = j, count++;
    return count == 1 ? found : -1;
}

/* A column of groups is a factor, so as to keep the spellings of its codes. */
static logit_status_t add_items(const lg_names_t *header, const logit_options_t *options,
                                lg_option_t option, lg_text_t *formula)
{
    LG_SCOPED_ARENA(arena);
    const char **items;
    int64_t count;
    LG_CHECK(lg_option_terms(options, option, &arena, &count, &items));
    for (int64_t k = 0; k < count; k++) {
        const bool is_column =
            lg_column_named(header, items[k]) >= 0 || !strpbrk(items[k], "()<>=:*`%");
        lg_text_add(formula, option == LG_OPT_each                   ? " + ("
                             : is_column && option != LG_OPT_compare ? " + factor("
                                                                     : " + I(");
        (is_column ? lg_text_add_name : lg_text_add)(formula, items[k]);
        lg_text_add(formula, ")");
    }
    return LOGIT_OK;
}

logit_status_t lg_read_named_columns(lg_csv_t *csv, const char *formula, bool all,
                                     const logit_options_t *options, logit_frame_t **out)
{
    static const lg_option_t naming[] = {LG_OPT_each, LG_OPT_modifiers, LG_OPT_by, LG_OPT_compare};
    const lg_names_t *header = lg_csv_names(csv);
    logit_status_t status = LOGIT_OK;
    lg_text_t text = {0};
    const char *wider;
    LG_SCOPED_ARENA(arena);
    LG_SCOPED_POOL(pool, options);
    formula = formula ? formula + strspn(formula, " ") : "~ .";
    if (*formula == '~' && header->count) lg_text_add_name(&text, *header->names);
    lg_text_printf(&text, "%s%s", formula, all ? " + ." : "");
    for (int k = 0; k < LG_COUNT(naming); k++) LG_TRY(add_items(header, options, naming[k], &text));
    LG_TRY(lg_text_keep(&text, &arena, &wider));
    LG_TRY(lg_csv_frame(csv, wider, options, &pool, out));
done:
    lg_text_free(&text);
    return status;
}

logit_status_t lg_read_for_tables(const char *path, const char *formula, bool all,
                                  const logit_options_t *options, logit_frame_t **out)
{
    lg_csv_t *csv = NULL;
    logit_status_t status = lg_csv_open(path, options, NULL, &csv);
    if (status == LOGIT_OK) status = lg_read_named_columns(csv, formula, all, options, out);
    lg_csv_close(csv);
    return status;
}

logit_status_t lg_tabulate_csv(lg_tabulator_t *tabulate, const char *steps, const char *path,
                               const char *formula, bool all, const logit_options_t *options,
                               logit_result_t **out)
{
    logit_status_t status = LOGIT_OK;
    logit_frame_t *frame = NULL;
    logit_options_t *own = NULL;
    char with_reading[100];
    lg_format(with_reading, sizeof with_reading, "read %s", steps);
    LG_TRY(lg_options_check(options, with_reading));
    LG_TRY(lg_read_for_tables(path, formula, all, options, &frame));
    LG_TRY(lg_options_view(options, steps, &own));
    lg_forget_missing_codes(own);
    LG_TRY(tabulate(frame, formula, own, out));
done:
    logit_options_free(own);
    logit_frame_free(frame);
    return status;
}
