#include "data/frame/levels.h"

#include "base/text.h"
#include "data/frame/cell.h"
#include "data/frame/frame.h"

#include <math.h>
#include <string.h>

const char *lg_level_name(const lg_levels_t *levels, int64_t level, char buffer[LG_LEVEL_NAME_SIZE])
{
    if (levels->names) return levels->names[level];
    lg_format(buffer, LG_LEVEL_NAME_SIZE, "%lld", (long long)level);
    return buffer;
}

logit_status_t lg_copy_levels(const lg_levels_t *levels, lg_arena_t *arena, lg_levels_t *out)
{
    const char **names;
    LG_CHECK(LG_TAKE(arena, names, levels->count));
    for (int64_t level = 0; level < levels->count; level++) {
        char buffer[LG_LEVEL_NAME_SIZE];
        LG_CHECK(LG_GOT(names[level] = lg_arena_copy(arena, lg_level_name(levels, level, buffer))));
    }
    *out = (lg_levels_t){levels->count, names};
    return LOGIT_OK;
}

void lg_move_level(lg_levels_t *levels, int64_t from, int64_t place)
{
    const char *name = levels->names[from];
    memmove(levels->names + place + 1, levels->names + place, (size_t)(from - place) * sizeof name);
    levels->names[place] = name;
}

logit_status_t lg_level_values(const lg_levels_t *levels, lg_arena_t *arena, double **out)
{
    double *values;
    *out = NULL;
    if (!levels->names) return LOGIT_OK;
    LG_CHECK(LG_TAKE(arena, values, levels->count));
    for (int64_t k = 0; k < levels->count; k++) {
        values[k] = lg_level_number(levels->names[k]);
        if (!(values[k] > (k ? values[k - 1] : -INFINITY))) return LOGIT_OK;
    }
    *out = values;
    return LOGIT_OK;
}

double lg_place_of_value(int64_t count, const double *values, double value)
{
    int64_t below = 0;
    for (int64_t end = count - 1; end - below > 1;) {
        const int64_t middle = below + (end - below) / 2;
        *(values[middle] <= value ? &below : &end) = middle;
    }
    return (double)below + (value - values[below]) / (values[below + 1] - values[below]);
}

bool lg_is_checkbox(int64_t count, const char *const *names)
{
    return count == 2 && lg_cell_is(lg_cell_of(names[0]), "checked") &&
           lg_cell_is(lg_cell_of(names[1]), "unchecked");
}
