/* The sliced kernels, against plain sums over a dense copy. Small integers make them exact. */
#include "base/random.h"
#include "kernel/sell.h"
#include "support/testing.h"

enum { N = LG_MAX_BLOCK_ROWS, P = 150, K = P + 1 };

static double z[N][K], values[N * P], sliced_values[N * P];
static int32_t indices[N * P], slots[N * P];
static uint8_t places[N * P];

/* Rows range from empty to full. */
static lg_sell_t draw_slices(int64_t n, bool ones, bool narrow, lg_random_t *random)
{
    int64_t starts[N + 1] = {0}, count = 0;
    for (int64_t i = 0; i < n; starts[++i] = count) {
        const double density = 1.2 * pow(lg_random_uniform(random), 3);
        z[i][0] = 1;
        for (int32_t j = 0; j < P; j++) {
            z[i][j + 1] = 0;
            if (lg_random_uniform(random) >= density) continue;
            z[i][j + 1] = values[count] = ones ? 1 : (double)lg_random_below(random, 9) - 4;
            indices[count++] = j;
        }
    }
    const lg_matrix_t x = {n, P, .starts = starts, .indices = indices,
                           .values = ones ? NULL : values};
    lg_sparse_block_t block = {n, 1};
    lg_sell_t slices = {
        .narrow = narrow, .slots = slots, .values = ones ? NULL : sliced_values, .places = places};
    lg_sparse()->list(&(lg_row_range_t){&x}, &block);
    lg_sell()->cut(&block, &slices);
    return slices;
}

static void assert_sums(int64_t n, bool ones, bool narrow)
{
    double vector[K], factors[N], products[N], sums[K] = {0}, squares[K] = {0};
    lg_random_t random = lg_random_new((uint64_t)n, ones);
    const lg_sell_t slices = draw_slices(n, ones, narrow, &random);
    for (int j = 0; j < K; j++) vector[j] = (double)lg_random_below(&random, 99);
    for (int i = 0; i < N; i++) factors[i] = (double)lg_random_below(&random, 99);
    lg_sell()->products(&slices, vector, products);
    lg_sell()->add_rows(&slices, factors, sums);
    lg_sell()->add_squares(&slices, factors, squares);
    for (int64_t i = 0; i < n; i++)
        for (int j = 0; j < K; j++) {
            products[i] -= z[i][j] * vector[j];
            sums[j] -= z[i][j] * factors[i];
            squares[j] -= z[i][j] * z[i][j] * factors[i];
        }
    for (int64_t i = 0; i < n; i++) assert_close(products[i], 0, 0);
    for (int j = 0; j < K; j++) assert_close(fabs(sums[j]) + fabs(squares[j]), 0, 0);
}

START_TEST(slices_sum_as_the_rows_do)
{
    use_instruction_set(_i);
    static const int64_t sizes[] = {1, 7, 8, 61, N};
    for (int m = 0; m < 20; m++) assert_sums(sizes[m / 4], m & 1, m & 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, slices_sum_as_the_rows_do, 0, n_instruction_sets());
}
