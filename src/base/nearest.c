#include "base/nearest.h"

#include "base/text.h"

#include <string.h>

enum { LONGEST_COMPARED = 128 };

/* Insertions, deletions, substitutions and swaps of neighbours (Damerau 1964), over bytes. */
static int edit_distance(const char *a, const char *b)
{
    const int m = (int)lg_length_up_to(a, LONGEST_COMPARED),
              n = (int)lg_length_up_to(b, LONGEST_COMPARED);
    int rows[3][LONGEST_COMPARED + 1] = {0};
    for (int j = 0; j <= n; j++) rows[0][j] = j;
    for (int i = 1; i <= m; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (int j = 1; j <= n; j++) {
            const int gap = LG_MIN(above[j], row[j - 1]) + 1;
            row[j] = LG_MIN(gap, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = LG_MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[m % 3][n];
}

static int slips_allowed(const char *wanted)
{
    return ((int)lg_length_up_to(wanted, LONGEST_COMPARED) + 1) / 3;
}

bool lg_nearest_offer(lg_nearest_t *nearest, const char *name)
{
    const char *wanted = nearest->wanted;
    const int allowed = slips_allowed(wanted);
    int distance = edit_distance(wanted, name);
    if (distance > allowed) {
        const bool within = (strlen(wanted) > 2 && strstr(name, wanted)) ||
                            (strlen(name) > 2 && strstr(wanted, name));
        distance = within ? allowed + 1 : distance + 1;
    }
    if (nearest->best && distance >= nearest->distance) return false;
    nearest->best = name, nearest->distance = distance;
    return true;
}

bool lg_nearest_is_near(const lg_nearest_t *nearest)
{
    return nearest->best && nearest->distance <= slips_allowed(nearest->wanted) + 1;
}

void lg_say_not_found(const lg_nearest_t *nearest, const char *kind)
{
    if (nearest->best)
        lg_set_error("there is no %s '%.100s'; the nearest is '%.100s'", kind, nearest->wanted,
                     nearest->best);
    else
        lg_set_error("there is no %s '%.100s'", kind, nearest->wanted);
}
