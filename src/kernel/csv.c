/* Fields are found with bit masks over 64 bytes at a time, after Langdale and Lemire (2019),
 * "Parsing gigabytes of JSON per second". */
#include "kernel/csv.h"

#include "kernel/vector.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define X86(operation) _mm512_##operation
typedef __m512i integers_t;
#elif defined(__AVX2__)
#define X86(operation) _mm256_##operation
typedef __m256i integers_t;
#endif

/* Without fused multiply-adds in hardware, long numbers are better left to the caller. */
#if defined(__FMA__) || defined(__aarch64__)
enum { FAST_FMA = true };
#else
enum { FAST_FMA = false };
#endif

enum { BLOCK = 64, LONG_WORDS = 3 };

typedef uint64_t words_t __attribute__((vector_size(8 * LANES)));
typedef uint32_t halves_t __attribute__((vector_size(8 * LANES)));
typedef uint16_t quarters_t __attribute__((vector_size(8 * LANES)));
typedef uint8_t bytes_t __attribute__((vector_size(8 * LANES)));

static const uint64_t EACH_BYTE = 0x0101010101010101;

/* The first byte is the lowest. */
static inline uint64_t load_word(const void *from)
{
    uint64_t word;
    memcpy(&word, from, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* Bit i says whether block[i] is `byte`. */
static inline uint64_t find(const char *block, char byte)
{
#if defined(__AVX512F__)
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(block), _mm512_set1_epi8(byte));
#else
    uint64_t bits = 0;
    UNROLLED for (int at = 0; at < BLOCK; at += (int)sizeof(bytes_t))
    {
        bytes_t bytes;
        memcpy(&bytes, block + at, sizeof bytes);
        const bytes_t equal = (bytes_t)(bytes == (uint8_t)byte);
#if defined(__AVX2__)
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8((__m256i)equal) << at;
#elif defined(__x86_64__)
        bits |= (uint64_t)_mm_movemask_epi8((__m128i)equal) << at;
#else
        /* The product gathers one bit of each byte in the top byte. */
        for (int k = 0; k < (int)sizeof equal; k += 8)
            bits |= (load_word((const char *)&equal + k) & EACH_BYTE) * 0x0102040810204080 >>
                    56 << (at + k);
#endif
    }
    return bits;
#endif
}

/* Appends the positions of the bits, and may write up to BLOCK elements. */
static inline int32_t append_positions(uint64_t bits, int32_t base, int32_t *out)
{
    const int count = __builtin_popcountll(bits);
#if defined(__AVX512F__)
    __m512i at = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    at = _mm512_add_epi32(at, _mm512_set1_epi32(base));
    UNROLLED for (int k = 0; k < BLOCK; k += 16)
    {
        const __mmask16 part = (__mmask16)(bits >> k);
        _mm512_storeu_si512(out, _mm512_maskz_compress_epi32(part, at));
        out += __builtin_popcount(part);
        at = _mm512_add_epi32(at, _mm512_set1_epi32(16));
    }
#else
    /* Writing a few too many costs less than a mispredicted exit. */
    for (int done = 0; done < count; done += 4) {
        UNROLLED for (int k = 0; k < 4; k++)
        {
            out[done + k] = base + __builtin_ctzll(bits | 1ULL << 63);
            bits &= bits - 1;
        }
    }
#endif
    return count;
}

/* Bit i is the parity of bits 0 to i. */
static inline uint64_t running_parity(uint64_t bits)
{
    UNROLLED for (int shift = 1; shift < BLOCK; shift *= 2) bits ^= bits << shift;
    return bits;
}

static bool starts_field(const char *text, int32_t at, char separator)
{
    while (at && text[at - 1] == ' ') at--;
    return !at || text[at - 1] == separator || text[at - 1] == '\n' || text[at - 1] == '\r';
}

/* Leaves out the quotes that are plain text, as in 5'10". One that follows a closing quote reopens
 * the field, which is how a doubled quote stays inside. */
static uint64_t true_quotes(const char *text, int32_t base, char separator, uint64_t quotes,
                            bool inside, uint64_t after_quote)
{
    uint64_t kept = 0;
    for (; quotes; quotes &= quotes - 1) {
        const int bit = __builtin_ctzll(quotes);
        if (inside || ((kept << 1 | after_quote) >> bit & 1) ||
            starts_field(text, base + bit, separator)) {
            kept |= 1ULL << bit;
            inside = !inside;
        }
    }
    return kept;
}

static void scan(const char *text, int32_t length, char separator, lg_csv_scan_t *out)
{
    int32_t *const ends = out->ends, *const row_ends = out->breaks, n_ends = 0, n_breaks = 0;
    /* The state that the last byte of a block hands to the next. */
    uint64_t inside = 0, after_quote = 0, after_delimiter = 1;
    uint64_t quoted_breaks = 0;
    for (int32_t base = 0; base < length; base += BLOCK) {
        const char *block = text + base;
        uint64_t breaks = find(block, '\n') | find(block, '\r'), quotes = find(block, '"');
        uint64_t delimiters = breaks | find(block, separator);
        if (quotes | inside) {
            uint64_t quoted = running_parity(quotes) ^ -inside;
            const uint64_t may_open = (delimiters | quotes) << 1 | after_delimiter | after_quote;
            if (quotes & quoted & ~may_open) {
                quotes = true_quotes(text, base, separator, quotes, inside, after_quote);
                quoted = running_parity(quotes) ^ -inside;
            }
            quoted_breaks |= breaks & quoted;
            breaks &= ~quoted;
            delimiters &= ~quoted;
            inside = quoted >> 63;
        }
        after_quote = quotes >> 63;
        after_delimiter = delimiters >> 63;
        for (; breaks; breaks &= breaks - 1)
            row_ends[n_breaks++] =
                n_ends + __builtin_popcountll(delimiters & (breaks ^ (breaks - 1)));
        n_ends += append_positions(delimiters, base, ends + n_ends);
    }
    out->n_breaks = n_breaks;
    out->quoted_breaks = quoted_breaks != 0;
}

/* Each word holds 8 digits, the most significant in its lowest byte. Neighbours are joined into
 * pairs, then fours, then the whole; and a small integer is a double's mantissa less 2^52. */
static inline vec_t digits_to_double(words_t digits)
{
#if defined(__AVX2__)
    const integers_t pairs = X86(maddubs_epi16)((integers_t)digits, X86(set1_epi16)(1 << 8 | 10));
    const integers_t fours = X86(madd_epi16)(pairs, X86(set1_epi32)(1 << 16 | 100));
    const words_t high = (words_t)X86(mul_epu32)(fours, X86(set1_epi32)(10000));
#else
    const quarters_t bytes = (quarters_t)digits;
    const halves_t pairs = (halves_t)((bytes & 0xFF) * 10 + (bytes >> 8));
    const words_t fours = (words_t)((pairs & 0xFFFF) * 100 + (pairs >> 16));
    const words_t high = (fours & 0xFFFFFFFF) * 10000;
#endif
    return (vec_t)((high + ((words_t)fours >> 32)) | (words_t)vec_all(0x1p52)) - 0x1p52;
}

/* Up to 8 bytes of a number, without its decimal mark. */
typedef struct {
    vec_t digits;
    vec_t power;     /* 10 to the number of digits after the mark, or 1 */
    mask_t has_mark; /* -1 or 0 */
    words_t stray;   /* not zero if a byte has no place in a number */
} piece_t;

/* Reads the last `length` bytes of each word: all of them from 8 up, and none from 0 down. */
static inline piece_t read_piece(words_t word, mask_t length, char mark)
{
    const words_t part = ~(words_t){0} << ((words_t)(64 - 8 * length) & 63);
    word = (word ^ '0' * EACH_BYTE) & (part | (words_t)(length > 8)) & (words_t)(length > 0);
    const words_t mark_byte =
        (words_t)((bytes_t)word == (uint8_t)(mark ^ '0')) & (mark ? UINT64_MAX : 0);
    const words_t mark_bit = mark_byte & EACH_BYTE, no_mark = (words_t)(mark_bit == 0);
    const words_t whole = (mark_bit - 1) & ~no_mark;
    const words_t digits = (word & whole) << 8 | (word & ~(whole | mark_byte));
    /* A 1 in the mark's place, read as digits, is the power of ten. */
    return (piece_t){digits_to_double(digits), digits_to_double(mark_bit | (no_mark & 1ULL << 56)),
                     (mask_t)~no_mark,
                     (words_t)((bytes_t)digits > 9) | (mark_bit & (mark_bit - 1))};
}

/* The digits and the power of ten are exact, so their quotient is correctly rounded (Clinger
 * 1990). */
static inline vec_t short_decimals(words_t word, mask_t length, char mark)
{
    const piece_t piece = read_piece(word, length, mark);
    const mask_t sound = (length <= 8) & (length + piece.has_mark > 0) & (piece.stray == 0);
    return vec_choose(sound, piece.digits / piece.power, vec_all(NAN));
}

/* a * b + c with one rounding. */
static inline vec_t fused(vec_t a, vec_t b, vec_t c)
{
#if defined(__AVX2__)
    return X86(fmadd_pd)(a, b, c);
#else
    for (int k = 0; k < LANES; k++) c[k] = fma(a[k], b[k], c[k]);
    return c;
#endif
}

/* With up to 22 digits, the power of ten is exact, and the digits are exactly the sum of two
 * doubles. A quotient and the correction from its exact remainder (Dekker 1971) are good to about
 * 100 bits, so they round correctly unless a nudge to the correction changes the result. */
static inline vec_t long_decimals(const words_t words[LONG_WORDS], mask_t length, char mark)
{
    vec_t high = {0}, low = {0}, power = vec_all(1);
    mask_t marks = {0};
    words_t stray = {0};
    UNROLLED for (int k = LONG_WORDS - 1; k >= 0; k--)
    {
        const piece_t piece = read_piece(words[k], length - 8 * (int64_t)k, mark);
        const vec_t shift = vec_choose(piece.has_mark, vec_all(1e7), vec_all(1e8));
        /* Only the last of these sums can be rounded. */
        const vec_t sum = fused(high, shift, piece.digits);
        low = fused(high, shift, -sum) + piece.digits;
        high = sum;
        power = vec_choose(marks != 0, power * 1e8, piece.power);
        marks -= piece.has_mark;
        stray |= piece.stray;
    }
    const vec_t quotient = high / power;
    const vec_t correction = (fused(-quotient, power, high) + low) / power;
    const vec_t value = quotient + correction * (1 + 0x1p-30);
    const mask_t sound = (length - marks <= 22) & (length > marks) & (marks <= 1) & (stray == 0) &
                         (value == quotient + correction * (1 - 0x1p-30));
    return vec_choose(sound, value, vec_all(NAN));
}

/* The fields of a batch, side by side. Words count back from a field's end. */
typedef struct {
    uint64_t heads[LG_CSV_BATCH], sizes[LG_CSV_BATCH], words[LONG_WORDS][LG_CSV_BATCH];
} batch_t;

static inline words_t load_words(const uint64_t *from)
{
    words_t words;
    memcpy(&words, from, sizeof words);
    return words;
}

static inline bool any_lane(mask_t mask)
{
    int64_t any = 0;
    for (int k = 0; k < LANES; k++) any |= mask[k];
    return any;
}

SPECIALISED bool read_batch(const char *text, const int32_t *ends, const int32_t *firsts, int n,
                            char mark, double *out, int n_words, bool quotes)
{
    batch_t batch;
    for (int i = 0; i < n; i++) {
        const char *start = text + ends[firsts[i] - 1] + 1, *end = text + ends[firsts[i]];
        if (quotes && *start == '"' && end[-1] == '"') start++, end--;
        batch.heads[i] = (uint8_t)*start;
        batch.sizes[i] = (uint64_t)(end - start);
        UNROLLED for (int k = 0; k < n_words; k++) batch.words[k][i] =
            load_word(end - 8 * (int64_t)(k + 1));
    }
    for (int i = n; i % LANES; i++) {
        batch.heads[i] = batch.sizes[i] = 1;
        for (int k = 0; k < n_words; k++) batch.words[k][i] = '0' * EACH_BYTE;
    }
    mask_t failed = {0};
    for (int i = 0; i < n; i += LANES) {
        words_t words[LONG_WORDS];
        UNROLLED for (int k = 0; k < n_words; k++) words[k] = load_words(batch.words[k] + i);
        const mask_t minus = load_words(batch.heads + i) == '-';
        const mask_t length = (mask_t)load_words(batch.sizes + i) + minus;
        const vec_t value = n_words == 1 ? short_decimals(words[0], length, mark)
                                         : long_decimals(words, length, mark);
        failed |= value != value; /* NOLINT(misc-redundant-expression): true of NaN */
        vec_store_some(out + i, (vec_t)((words_t)value | (words_t)minus << 63), n - i);
    }
    return !any_lane(failed);
}

/* A few of the fields choose the loop, which affects only how many are left as NaN. */
static bool decimals(const char *text, const int32_t *ends, const int32_t *firsts, int n, char mark,
                     double *out)
{
    bool quotes = false, lengthy = false;
    for (int i = 0; i < n && i < 4; i++) {
        const int32_t start = ends[firsts[i] - 1] + 1, quoted = text[start] == '"';
        quotes |= quoted;
        lengthy |= ends[firsts[i]] - start - 2 * quoted - (text[start + quoted] == '-') > 8;
    }
    if (lengthy && FAST_FMA) return read_batch(text, ends, firsts, n, mark, out, LONG_WORDS, true);
    return quotes ? read_batch(text, ends, firsts, n, mark, out, 1, true)
                  : read_batch(text, ends, firsts, n, mark, out, 1, false);
}

static void add_summands(int64_t n, const double *x, double limit, lg_summands_t *total)
{
    vec_t sum = {0}, largest = vec_all(total->largest), count = {0};
    for (int64_t i = 0; i < n && largest[0] < limit; i += LANES) {
        const vec_t value = vec_load_some(x + i, n - i);
        const mask_t counts = vec_abs(value) > 0;
        sum += vec_choose(counts, value, vec_all(0));
        count += vec_choose(counts, vec_all(1), vec_all(0));
        largest = vec_max(vec_abs(value), largest);
    }
    *total = (lg_summands_t){total->sum + vec_sum(sum), vec_largest(largest),
                             total->count + vec_sum(count)};
}

const lg_csv_kernels_t LG_KERNEL_TABLE(lg_csv_kernels) = {scan, decimals, add_summands};
