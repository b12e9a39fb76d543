/* Faults in these kernels would only slow a fit or move its last bits, so they are checked here. */
#include "base/memory.h"
#include "kernel/bfloat.h"
#include "kernel/column.h"
#include "kernel/gram.h"
#include "math/linalg.h"
#include "support/problem.h"

#include <stdlib.h>

static double *zeros(lg_arena_t *arena, int64_t count)
{
    return lg_arena_take_zeroed(arena, count, sizeof(double));
}

static const double *rough_gram(lg_arena_t *arena, int64_t n, int64_t k, int64_t width, double *z)
{
    enum { DEPTH = 64 };
    lg_gram_t gram = {k,
                      width,
                      zeros(arena, width * width),
                      zeros(arena, lg_gram_panel_doubles(width, DEPTH)),
                      DEPTH,
                      .precision = LG_ROUGHLY};
    double *weights = zeros(arena, n + LG_PAD);
    for (int64_t i = 0; i < n; i++) weights[i] = 1;
    lg_gram()->add(&gram, &(lg_block_t){n, width, z}, weights);
    lg_gram()->flush(&gram);
    return gram.sum;
}

static double column_product(int64_t n, int64_t width, const double *z, int64_t a, int64_t b)
{
    double sum = 0;
    for (int64_t i = 0; i < n; i++) sum += z[i * width + a] * z[i * width + b];
    return sum;
}

START_TEST(a_rough_gram_has_four_digits_at_any_scale)
{
    lg_force_isa((lg_isa_t)_i); /* with VNNI and without */
    const int64_t n = 255, orders[] = {9, 32, 101, 136};
    lg_random_t random = lg_random_new(1, 0);
    for (int o = 0; o < LG_COUNT(orders); o++) {
        const int64_t k = orders[o], width = lg_round_up(k, LG_PAD);
        lg_arena_t arena = {0};
        double *z = zeros(&arena, n * width);
        for (int64_t i = 0; i < n; i++) {
            for (int64_t j = 3; j < k; j++)
                z[i * width + j] = ldexp(lg_random_uniform(&random) - 0.5, (int)(j * 7 % 60) - 30);
            z[i * width] = -1;           /* the largest sums */
            z[i * width + 1] = i == 200; /* the largest value; column 2 is empty */
        }
        const double *sum = rough_gram(&arena, n, k, width, z);
        for (int64_t a = 0; a < k; a++)
            for (int64_t b = 0; b <= a; b++) {
                const double size =
                    sqrt(column_product(n, width, z, a, a) * column_product(n, width, z, b, b));
                ck_assert(fabs(sum[a * width + b] - column_product(n, width, z, a, b)) <=
                          4e-4 * size);
            }
        z[7 * width + 5] = 1e30;
        ck_assert(!isfinite(rough_gram(&arena, n, k, width, z)[5 * width + 5]));
        lg_arena_free(&arena);
    }
}
END_TEST

START_TEST(sums_over_bfloats_have_two_digits)
{
    use_instruction_set(_i);
    enum { N = 21, ROOM = 24 };
    lg_random_t random = lg_random_new(2, 0);
    for (int64_t width = LG_PAD; width <= 200; width += LG_PAD) {
        LG_SCOPED_ARENA(arena);
        const lg_block_t block = {N, width, zeros(&arena, ROOM * width)};
        double *z = block.z, *vector = zeros(&arena, width), *factors = zeros(&arena, ROOM);
        double *products = zeros(&arena, ROOM), *sums = zeros(&arena, width),
               *squares = zeros(&arena, width);
        lg_bfloat_pair_t *rows =
            lg_arena_take(&arena, ROOM * lg_bfloat_stride(width), sizeof *rows);
        /* All are positive, so each sum is as accurate as its terms. */
        for (int64_t at = 0; at < N * width; at++)
            z[at] = ldexp(lg_random_uniform(&random), (int)(at % width % 9));
        for (int64_t j = 0; j < width; j++)
            vector[j] = ldexp(lg_random_uniform(&random), -(int)(j % 9));
        for (int64_t i = 0; i < N; i++) factors[i] = lg_random_uniform(&random);
        lg_bfloat()->pack(&block, rows);
        lg_bfloat()->products(&block, rows, vector, products);
        lg_bfloat()->add_rows(&block, rows, factors, sums);
        lg_bfloat()->add_squares(&block, rows, factors, squares);
        for (int64_t i = 0; i < N; i++)
            assert_close(products[i], lg_dot(width, z + i * width, vector), 4e-3);
        for (int64_t j = 0; j < width; j++) {
            double sum = 0, square = 0;
            for (int64_t i = 0; i < N; i++) {
                sum += factors[i] * z[i * width + j];
                square += factors[i] * z[i * width + j] * z[i * width + j];
            }
            assert_close(sums[j], sum, 4e-3);
            assert_close(squares[j], square, 8e-3);
        }
    }
}
END_TEST

/* The storage is exact, so that a sanitizer sees any read past its end. */
static lg_matrix_t stored_as(const problem_t *problem, bool by_row, bool single, lg_arena_t *arena)
{
    const int64_t n = problem->n, p = problem->p, size = single ? 4 : 8;
    char *values = lg_arena_take(arena, n * p, (size_t)size);
    const void **columns = lg_arena_take(arena, p, sizeof *columns);
    for (int64_t j = 0; j < p; j++) {
        columns[j] = values + (by_row ? j : j * n) * size;
        for (int64_t i = 0; i < n; i++) {
            const int64_t at = by_row ? i * p + j : j * n + i;
            if (single) ((float *)values)[at] = (float)problem->x[i * p + j];
            if (!single) ((double *)values)[at] = problem->x[i * p + j];
        }
    }
    return (lg_matrix_t){n, p, single, columns, by_row ? p : 1, by_row};
}

START_TEST(rows_read_in_place_give_the_products_of_packed_ones)
{
    use_instruction_set(_i);
    enum { FIRST = 3, N = 21, ROOM = 24 };
    for (int64_t p = 1; p < 20; p++)
        for (int layout = 0; layout < 4; layout++) {
            const int64_t width = lg_round_up(p + 1, LG_PAD);
            lg_arena_t arena = {0};
            problem_t problem = problem_new(FIRST + N, p, 0, (uint64_t)p);
            const lg_matrix_t x = stored_as(&problem, layout / 2, layout % 2, &arena);
            const lg_row_range_t rows = {&x, NULL, FIRST};
            double *centre = zeros(&arena, width), *scale = zeros(&arena, width),
                   *a = zeros(&arena, width);
            for (int64_t j = 0; j <= p; j++) {
                centre[j] = problem_normal(&problem);
                scale[j] = ldexp(1, (int)j % 5);
                a[j] = problem_normal(&problem);
            }
            const lg_block_t packed = {N, width, zeros(&arena, ROOM * width)};
            const lg_block_t in_place = {N, width, NULL, NULL, &rows, centre, scale};
            double want[3][ROOM], got[3][ROOM], *want_sum = zeros(&arena, width),
                                                *got_sum = zeros(&arena, width);
            lg_block()->pack(&rows, centre, scale, &packed);
            lg_block()->products(&packed, a, centre, scale, want[0], want[1], want[2]);
            lg_block()->add_rows(&packed, want[0], want_sum);
            (x.rows_contiguous ? lg_block()->products : lg_column()->products)(
                &in_place, a, centre, scale, got[0], got[1], got[2]);
            (x.rows_contiguous ? lg_block()->add_rows : lg_column()->add_rows)(&in_place, want[0],
                                                                               got_sum);
            for (int m = 0; m < 3; m++)
                for (int i = 0; i < N; i++) ck_assert(got[m][i] == want[m][i]);
            for (int64_t j = 0; j < width; j++)
                ck_assert_double_eq_tol(got_sum[j], want_sum[j], 1e-9);
            problem_free(&problem);
            lg_arena_free(&arena);
        }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_rough_gram_has_four_digits_at_any_scale, 0,
                        (int)lg_best_isa() + 1);
    tcase_add_loop_test(tests, sums_over_bfloats_have_two_digits, 0, n_instruction_sets());
    tcase_add_loop_test(tests, rows_read_in_place_give_the_products_of_packed_ones, 0,
                        n_instruction_sets());
}
