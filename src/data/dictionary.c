/* A hash table with linear probing, at most half full. */
#include "data/dictionary.h"

enum { FIRST_SLOTS = 16, MOST_CELLS = 1 << 30 };

typedef struct lg_slot {
    uint32_t hash;
    int32_t code; /* negative if the slot is free */
} slot_t;

static uint64_t load(const char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* Multiplies by 2^64 over the golden ratio (Knuth, TAOCP 6.4), and folds the good bits down. */
static uint64_t mix(uint64_t word)
{
    word *= 0x9E3779B97F4A7C15;
    return word ^ word >> 32;
}

static uint32_t hash_of(lg_cell_t cell)
{
    const char *text = cell.text;
    const int64_t n = cell.length;
    uint64_t hash = (uint64_t)n << 56;
    if (n >= 8) {
        for (int64_t i = 0; i + 8 < n; i += 8) hash = mix(hash ^ load(text + i, 8));
        hash ^= load(text + n - 8, 8);
    } else if (n >= 4) {
        hash ^= load(text, 4) << 32 | load(text + n - 4, 4);
    } else if (n) {
        hash ^= load(text, 1) << 16 | load(text + n / 2, 1) << 8 | load(text + n - 1, 1);
    }
    return (uint32_t)mix(mix(hash));
}

static logit_status_t grow(lg_dictionary_t *dictionary)
{
    if (dictionary->n_cells >= MOST_CELLS)
        return lg_fail(LOGIT_ERR_LIMIT, "a column has over %d different texts", MOST_CELLS);
    const int64_t n_slots = LG_MAX(2 * dictionary->n_slots, FIRST_SLOTS);
    lg_cell_t *cells = lg_resize(dictionary->cells, n_slots / 2, sizeof *cells);
    if (!cells) return LOGIT_ERR_MEMORY;
    dictionary->cells = cells;
    slot_t *slots;
    LG_CHECK(LG_NEW(slots, n_slots));
    memset(slots, -1, (size_t)n_slots * sizeof *slots);
    for (int64_t old = 0; old < dictionary->n_slots; old++) {
        const slot_t slot = dictionary->slots[old];
        if (slot.code < 0) continue;
        int64_t at = slot.hash & (n_slots - 1);
        while (slots[at].code >= 0) at = (at + 1) & (n_slots - 1);
        slots[at] = slot;
    }
    lg_free(dictionary->slots);
    dictionary->slots = slots;
    dictionary->n_slots = n_slots;
    return LOGIT_OK;
}

logit_status_t lg_dictionary_code(lg_dictionary_t *dictionary, lg_cell_t cell, int32_t *out)
{
    if (2 * dictionary->n_cells == dictionary->n_slots) LG_CHECK(grow(dictionary));
    const uint32_t hash = hash_of(cell);
    const int64_t mask = dictionary->n_slots - 1;
    int64_t at = hash & mask;
    for (; (*out = dictionary->slots[at].code) >= 0; at = (at + 1) & mask)
        if (dictionary->slots[at].hash == hash && lg_cells_equal(dictionary->cells[*out], cell))
            return LOGIT_OK;

    char *copy;
    LG_CHECK(LG_TAKE(&dictionary->arena, copy, cell.length));
    memcpy(copy, cell.text, (size_t)cell.length);
    *out = (int32_t)dictionary->n_cells++;
    dictionary->cells[*out] = (lg_cell_t){copy, cell.length};
    dictionary->slots[at] = (slot_t){hash, *out};
    return LOGIT_OK;
}

void lg_dictionary_free(lg_dictionary_t *dictionary)
{
    lg_free(dictionary->cells);
    lg_free(dictionary->slots);
    lg_arena_free(&dictionary->arena);
    *dictionary = (lg_dictionary_t){0};
}
