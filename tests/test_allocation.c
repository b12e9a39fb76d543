/*
 * Fails each allocation of each public call in turn. The linker sends allocations here.
 *
 * Of those that come from one place, only the first two and the last are failed,
 * unless the environment has EVERY_ALLOCATION=1, which takes some minutes.
 */
#include "api/trial.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <jansson.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <utf8proc.h>

static atomic_long live_blocks, until_failure;
static bool parsing_json;

static uint64_t stacks[1 << 16]; /* a hash for each allocation of a call */
static long n_stacks;
static bool recording;
static void *failed_frames[32]; /* for addr2line, if the call then goes wrong */
static int n_failed_frames;

static void record_stack(void)
{
    enum { DEPTH = 7 }; /* through the allocator, to the call site and a caller or two */
    void *frames[DEPTH];
    uint64_t hash = 0;
    for (int k = backtrace(frames, DEPTH); k-- > 0;) hash = hash * 1000003 + (uintptr_t)frames[k];
    if (n_stacks == sizeof stacks / sizeof *stacks) abort();
    stacks[n_stacks++] = hash;
}

static bool is_amid_repeats(long allocation)
{
    long before = 0, after = 0;
    for (long k = allocation - 1; k >= 0 && before < 2; k--)
        before += stacks[k] == stacks[allocation];
    for (long k = allocation + 1; k < n_stacks && !after; k++)
        after += stacks[k] == stacks[allocation];
    return before == 2 && after;
}

static bool fails(void)
{
    if (recording) record_stack();
    if (until_failure <= 0 || --until_failure) return false;
    n_failed_frames = backtrace(failed_frames, 32);
    errno = ENOMEM;
    return true;
}

static void *counted(void *memory)
{
    live_blocks += memory != NULL;
    return memory;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return fails() ? NULL : counted(__real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return fails() ? NULL : counted(__real_calloc(count, size));
}

WRAP(void *, realloc, void *memory, size_t size)
{
    if (fails()) return NULL;
    return memory ? __real_realloc(memory, size) : counted(__real_realloc(NULL, size));
}

WRAP(int, posix_memalign, void **memory, size_t alignment, size_t size)
{
    const int error = fails() ? ENOMEM : __real_posix_memalign(memory, alignment, size);
    live_blocks += !error;
    return error;
}

WRAP(void, free, void *memory)
{
    live_blocks -= memory != NULL;
    __real_free(memory);
}

WRAP(utf8proc_ssize_t, utf8proc_map, const uint8_t *text, utf8proc_ssize_t length, uint8_t **out,
     utf8proc_option_t options)
{
    *out = NULL;
    if (fails()) return UTF8PROC_ERROR_NOMEM;
    const utf8proc_ssize_t mapped = __real_utf8proc_map(text, length, out, options);
    counted(*out);
    return mapped;
}

WRAP(void *, lg_json_start_parsing, void)
{
    parsing_json = true;
    return __real_lg_json_start_parsing();
}

WRAP(logit_status_t, lg_json_stop_parsing, void *host, const json_t *document)
{
    parsing_json = false;
    return __real_lg_json_stop_parsing(host, document);
}

/* Jansson 2.14 does not notice when its token buffer fails to double, so that is spared. */
static void *allocate_json(size_t size)
{
    const bool spared = parsing_json && size >= 32 && !(size & (size - 1));
    return spared ? counted(__real_malloc(size)) : __wrap_malloc(size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static int n_open_files(void)
{
    int count = 0;
    for (int file = 0; file < 24; file++) count += fcntl(file, F_GETFD) != -1;
    return count;
}

static world_t *world;

static void make_world(void)
{
    json_set_alloc_funcs(allocate_json, __wrap_free);
    world = world_new(60);
}

static void free_world(void)
{
    world_free(world);
}

/* A partition's failure travels to the fit, which then returns it. */
static bool is_in_partial_answer(const trial_t *t)
{
    return !strcmp(t->call->function, "logit_partial_compute") &&
           memmem(t->numbers, (size_t)world->answer.size, "out of memory", 13);
}

static void fail_allocation(const call_t *call, long allocation, uint64_t answer)
{
    const long blocks = live_blocks;
    char which[40];
    snprintf(which, sizeof which, "allocation %ld", allocation);
    trial_t *t = trial_new(world, call, 1);
    t->spoilt = which;
    until_failure = allocation + 1;
    const logit_status_t status = trial_run(t);
    assert_trial(t, until_failure == 0, "made fewer allocations than before");
    const bool right = status == LOGIT_OK ? is_in_partial_answer(t) || trial_digest(t) == answer
                                          : status == LOGIT_ERR_MEMORY &&
                                                strstr(logit_last_error(), "out of memory");
    if (!right) backtrace_symbols_fd(failed_frames, n_failed_frames, STDERR_FILENO);
    assert_trial(t, right, status == LOGIT_OK ? "gave another answer" : "gave another error");
    trial_free(t);
    assert_trial((&(trial_t){call, .spoilt = which}), live_blocks == blocks, "leaked");
}

START_TEST(a_failed_allocation_gives_the_memory_error_or_the_answer_and_leaks_nothing)
{
    trial_t *t = trial_new(world, &calls[_i], 1);
    n_stacks = 0;
    recording = true;
    const logit_status_t status = trial_run(t);
    recording = false;
    assert_ok(status);
    const uint64_t answer = trial_digest(t);
    trial_free(t);

    const int files = n_open_files();
    long failed = 0;
    for (long k = 0; k < n_stacks; k++) {
        if (is_amid_repeats(k) && !getenv("EVERY_ALLOCATION")) continue;
        fail_allocation(&calls[_i], k, answer);
        failed++;
    }
    ck_assert_int_eq(n_open_files(), files);
    printf("%s: %ld of %ld allocations\n", calls[_i].function, failed, n_stacks);
    fflush(stdout);
}
END_TEST

START_TEST(scoring_a_patient_allocates_nothing)
{
    double risk;
    n_stacks = 0;
    recording = true;
    const logit_status_t status =
        logit_score(world->scorer, 3, (const char *[]){"group", "x2", "x1"},
                    (double[]){NAN, 1, NAN}, (const char *[]){"b", NULL, "0.5"}, &risk, NULL);
    recording = false;
    assert_ok(status);
    ck_assert(risk > 0 && risk < 1 && n_stacks == 0);
}
END_TEST

START_TEST(the_wrappers_see_the_librarys_allocations)
{
    logit_options_t *options;
    until_failure = 1;
    assert_fails(logit_options_new(&options), LOGIT_ERR_MEMORY, "out of memory");
    const long before = live_blocks;
    const logit_status_t status = logit_options_new(&options);
    const long after = live_blocks;
    ck_assert_int_eq(status, LOGIT_OK);
    ck_assert_int_gt(after, before);
    logit_options_free(options);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, make_world, free_world);
    tcase_add_test(tests, scoring_a_patient_allocates_nothing);
    tcase_add_test(tests, the_wrappers_see_the_librarys_allocations);
    tcase_add_loop_test(tests,
                        a_failed_allocation_gives_the_memory_error_or_the_answer_and_leaks_nothing,
                        0, n_calls);
}
