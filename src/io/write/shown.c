/* What people see of a result's tables, in any format. */
#include "io/write/write.h"

#include <math.h>

logit_status_t lg_shown_table(const logit_result_t *result, const lg_passage_t *passage,
                              lg_arena_t *arena, logit_table_t *out)
{
    const logit_table_t *table = result->parts[passage->part].table;
    const int64_t first = passage->first_row;
    LG_CHECK(lg_table_slice(table, first, table->n_rows - first, arena, out));
    LG_CHECK(LG_TAKE(arena, out->columns, table->n_columns));
    out->n_columns = 0;
    for (int64_t c = 0; c < table->n_columns; c++) {
        if (passage->columns && !lg_words_meet(passage->columns, table->columns[c].name)) continue;
        out->columns[out->n_columns] = table->columns[c];
        out->cells[out->n_columns++] = out->cells[c];
    }
    return LOGIT_OK;
}

bool lg_is_left_out(const logit_table_t *table, int64_t row)
{
    int64_t n_optional = 0;
    for (int64_t c = 0; c < table->n_columns; c++) {
        const lg_column_t *column = &table->columns[c];
        if (column->type == LOGIT_TEXT) continue;
        if (column->style != LG_IF_DEFINED || !isnan(lg_table_doubles(table, c)[row])) return false;
        n_optional++;
    }
    return n_optional > 0;
}
