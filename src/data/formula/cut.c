#include "data/formula/cut.h"

#include <math.h>
#include <string.h>

lg_cut_t lg_cut_of(const lg_node_t *call)
{
    lg_cut_t cut = {-1, .right = lg_argument_flag(call, "right", true),
                    lg_argument_flag(call, "include.lowest", false)};
    for (const lg_node_t *item = lg_argument(call, "breaks")->first; item; item = item->next)
        cut.breaks[++cut.count] = lg_node_constant(item);
    return cut;
}

int32_t lg_cut_interval(const lg_cut_t *cut, double x)
{
    if (cut->closed && x == cut->breaks[0]) return 0;
    if (cut->closed && x == cut->breaks[cut->count]) return cut->count - 1;
    int32_t passed = 0;
    for (int k = 0; k <= cut->count; k++)
        passed += cut->right ? x > cut->breaks[k] : x >= cut->breaks[k];
    return passed > cut->count ? -1 : passed - 1;
}

typedef char spelling_t[LG_NUMBER_SIZE];

/* Returns whether these digits tell the breaks apart. R pads Inf to the width of -Inf. */
static bool spell_breaks(const lg_cut_t *cut, int digits, spelling_t *out)
{
    bool distinct = true;
    for (int k = 0; k <= cut->count; k++) {
        if (isfinite(cut->breaks[k]))
            lg_format(out[k], sizeof *out, "%.*g", digits, cut->breaks[k] + 0.0);
        else
            lg_format(out[k], sizeof *out, "%sInf", !k ? "-" : isinf(*cut->breaks) ? " " : "");
        distinct &= !k || strcmp(out[k], out[k - 1]) != 0;
    }
    return distinct;
}

logit_status_t lg_cut_labels(const lg_node_t *call, lg_arena_t *arena, lg_levels_t *out)
{
    const lg_cut_t cut = lg_cut_of(call);
    const lg_node_t *given = lg_argument(call, "labels"), *item = given ? given->first : NULL;
    spelling_t breaks[LG_MAX_INTERVALS + 1];
    int digits = 3;
    while (!spell_breaks(&cut, digits, breaks)) digits++;
    LG_CHECK(LG_TAKE(arena, out->names, out->count = cut.count));
    for (int k = 0; k < cut.count; k++, item = item ? item->next : NULL) {
        char label[2 * LG_NUMBER_SIZE + 2];
        lg_format(label, sizeof label, "%c%s,%s%c", !cut.right || (cut.closed && !k) ? '[' : '(',
                  breaks[k], breaks[k + 1],
                  cut.right || (cut.closed && k == cut.count - 1) ? ']' : ')');
        LG_CHECK(LG_GOT(out->names[k] =
                            lg_arena_copy(arena, item ? lg_node_level(item, label) : label)));
    }
    return LOGIT_OK;
}
