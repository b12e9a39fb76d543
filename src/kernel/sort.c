#include "kernel/sort.h"

#include "kernel/vector.h"

#include <float.h>

typedef uint64_t words_t __attribute__((vector_size(8 * LANES)));

#if LANES == 8
#define NEIGHBOURS 1, 0, 3, 2, 5, 4, 7, 6
#define LEFTS 0, 0, 2, 2, 4, 4, 6, 6
#define RIGHTS 1, 1, 3, 3, 5, 5, 7, 7
#elif LANES == 4
#define NEIGHBOURS 1, 0, 3, 2
#define LEFTS 0, 0, 2, 2
#define RIGHTS 1, 1, 3, 3
#else
#define NEIGHBOURS 1, 0
#define LEFTS 0, 0
#define RIGHTS 1, 1
#endif

/* BATCH searches of the tree overlap. Bins of up to SMALL_BIN items are left to settle(). */
enum { BATCH = 8, SMALL_BIN = 8, BLOCK = 256 };

static bool make_words(int64_t n, const double *restrict y, const double *restrict scores,
                       uint64_t *restrict keys, uint64_t *restrict words)
{
    int64_t bad = 0;
    for (int64_t i = 0; i < n; i++) {
        bad |= !((fabs(scores[i]) <= DBL_MAX) & ((y[i] == 0) | (y[i] == 1)));
        keys[i] = lg_key_of(scores[i]);
        words[i] = keys[i] << 1 | (y[i] == 1);
    }
    return !bad;
}

static bool are_weights(int64_t n, const double *weights)
{
    int64_t bad = 0;
    for (int64_t i = 0; i < n; i++) bad |= !((weights[i] >= 0) & (weights[i] <= DBL_MAX));
    return !bad;
}

/* Sanders and Winkel (2004): a search without branches, which no distribution can slow down. */
static void search(const uint64_t *keys, const uint64_t *tree, int depth, uint16_t *buckets)
{
    uint64_t node[BATCH];
    UNROLLED for (int k = 0; k < BATCH; k++) node[k] = 1;
    for (int level = 0; level < depth; level++) {
        UNROLLED for (int k = 0; k < BATCH; k++)
        {
            const bool right = tree[node[k]] < keys[k];
            node[k] *= 2;
            __asm__("" : "+r"(node[k])); /* Scalar loads and add-with-carry beat a gather. */
            node[k] += right;
        }
    }
    UNROLLED for (int k = 0; k < BATCH; k++) buckets[k] = (uint16_t)(node[k] - (1U << depth));
}

static bool classify(int64_t n, const double *y, const double *scores, const double *weights,
                     const uint64_t *tree, int depth, uint64_t *words, uint16_t *buckets)
{
    uint64_t keys[BLOCK] = {0};
    for (int64_t start = 0; start < n; start += BLOCK) {
        const int64_t count = n - start < BLOCK ? n - start : BLOCK;
        if (!make_words(count, y + start, scores + start, keys, words + start)) return false;
        if (weights && !are_weights(count, weights + start)) return false;
        for (int64_t i = 0; i < count; i += BATCH) {
            /* Memory would otherwise stand idle during the search. */
            const int64_t ahead = start + i + BLOCK < n ? start + i + BLOCK : 0;
            __builtin_prefetch(y + ahead);
            __builtin_prefetch(scores + ahead);
            if (weights) __builtin_prefetch(weights + ahead);
            search(keys + i, tree, depth, buckets + start + i);
        }
    }
    return true;
}

/* Items that are in their bin but not yet in order. */
typedef struct {
    uint32_t start, n;
} span_t;

static int bit_length(uint64_t value)
{
    return 64 - __builtin_clzll(value);
}

/* Counting-sorts a span into bins of equal width that hold two items or so, and adds those that are
 * too full to `crowded`. Returns its new end, or NULL with nothing moved if the span is all tied.
 */
SPECIALISED span_t *spread(span_t span, lg_items_t from, lg_items_t to, uint64_t ignored,
                           uint32_t *restrict counts, span_t *crowded, bool loaded)
{
    const uint64_t *restrict words = from.words + span.start;
    const int64_t n = span.n;
    uint64_t low = UINT64_MAX, high = 0;
    for (int64_t i = 0; i < n; i++) {
        low = words[i] < low ? words[i] : low;
        high = words[i] > high ? words[i] : high;
    }
    if ((low | ignored) >= high) return NULL;

    const int excess = bit_length(high - low) - (bit_length(span.n) - 1);
    const int shift = excess > 0 ? excess : 0;
    const int64_t n_bins = (int64_t)((high - low) >> shift) + 1;
    memset(counts, 0, (size_t)n_bins * sizeof *counts);
    for (int64_t i = 0; i < n; i++) counts[(words[i] - low) >> shift]++;
    uint32_t next = span.start;
    for (int64_t bin = 0; bin < n_bins; bin++) {
        const uint32_t count = counts[bin];
        if (count > SMALL_BIN) *crowded++ = (span_t){next, count};
        counts[bin] = next;
        next += count;
    }
    for (int64_t i = 0; i < n; i++) {
        const uint32_t at = counts[(words[i] - low) >> shift]++;
        to.words[at] = words[i];
        if (loaded) to.loads[at] = from.loads[span.start + i];
    }
    return crowded;
}

SPECIALISED void exchange(void *at, mask_t swap)
{
    mask_t v;
    memcpy(&v, at, sizeof v);
    v = (swap & SHUFFLE(v, v, NEIGHBOURS)) | (~swap & v);
    memcpy(at, &v, sizeof v);
}

/* Odd-even transposition (Habermann 1972): k rounds sort every bin of up to k items at once. */
SPECIALISED void settle(int64_t n, lg_items_t items, bool loaded)
{
    for (int k = 0; k < LANES; k++) {
        items.words[n + k] = UINT64_MAX;
        if (loaded) items.loads[n + k].row = 0;
    }
    for (int round = 0; round < SMALL_BIN; round++) {
        for (int64_t i = round % 2; i < n; i += LANES) {
            words_t v;
            memcpy(&v, items.words + i, sizeof v);
            const mask_t swap = (mask_t)(SHUFFLE(v, v, LEFTS) > SHUFFLE(v, v, RIGHTS));
            exchange(items.words + i, swap);
            if (loaded) exchange(items.loads + i, swap);
        }
    }
}

SPECIALISED void sort_items(int64_t n, lg_items_t from, lg_items_t to, uint64_t ignored,
                            uint32_t *counters, bool loaded)
{
    span_t *const first = (span_t *)(counters + n), all = {0, (uint32_t)n};
    span_t *end = n ? spread(all, from, to, ignored, counters, first, loaded) : NULL;
    if (!end) {
        lg_copy_items(to, 0, from, 0, n);
        return;
    }
    while (end > first) {
        const span_t span = *--end;
        lg_copy_items(from, span.start, to, span.start, span.n);
        span_t *const more = spread(span, from, to, ignored, counters, end, loaded);
        if (more) end = more;
    }
    settle(n, to, loaded);
}

static void sort(int64_t n, lg_items_t from, lg_items_t to, uint64_t ignored, uint32_t *counters)
{
    if (from.loads)
        sort_items(n, from, to, ignored, counters, true);
    else
        sort_items(n, from, to, ignored, counters, false);
}

/* Each item overwrites the last one that it ties with, so that ties cost no branch. */
SPECIALISED int64_t accumulate_items(int64_t n, lg_items_t items, bool negative,
                                     double *restrict scores, double *restrict tp,
                                     double *restrict fp, bool weighted)
{
    const uint64_t flip = negative ? LG_NEGATIVE_KEYS : ~LG_NEGATIVE_KEYS;
    uint64_t previous = items.words[0];
    int64_t at = 0, n_events = 0;
    double events = 0, non_events = 0;
    for (int64_t i = 0; i < n; i++) {
        const uint64_t word = items.words[i], bits = word >> 1 ^ flip;
        at += (word ^ previous) > 1;
        previous = word;
        memcpy(scores + at, &bits, sizeof bits);
        if (weighted) {
            const double weight = items.loads[i].weight, event = weight * (int)(word & 1);
            tp[at] = events += event;
            fp[at] = non_events += weight - event;
        } else {
            n_events += (int64_t)(word & 1);
            tp[at] = (double)n_events;
            fp[at] = (double)(i + 1 - n_events);
        }
    }
    return at + 1;
}

static int64_t accumulate(int64_t n, lg_items_t items, bool negative, double *scores, double *tp,
                          double *fp)
{
    return items.loads ? accumulate_items(n, items, negative, scores, tp, fp, true)
                       : accumulate_items(n, items, negative, scores, tp, fp, false);
}

static void range(int64_t n, const double *scores, const double *weights, double out[2])
{
    const vec_t none = vec_all(-INFINITY);
    vec_t most = none, most_negated = none;
    for (int64_t i = 0; i < n; i += LANES) {
        const vec_t score = vec_load_some(scores + i, n - i);
        const mask_t counts = weights ? vec_load_some(weights + i, n - i) > 0 : vec_first(n - i);
        most = vec_max(vec_choose(counts, score, none), most);
        most_negated = vec_max(vec_choose(counts, -score, none), most_negated);
    }
    out[0] = -vec_largest(most_negated);
    out[1] = vec_largest(most);
}

const lg_sort_kernels_t LG_KERNEL_TABLE(lg_sort) = {classify, sort, accumulate, range};
