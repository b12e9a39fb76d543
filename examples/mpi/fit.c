/*
 * A fit in which each MPI rank holds its own rows:
 *
 *   mpirun -n 4 mpi_fit 'dead ~ sex + scale(age)' a.csv b.csv c.csv d.csv > model.json
 *
 * The ranks agree on levels and scaling. Then rank 0 runs the solver, and all answer its questions.
 */
#include <liblogit/logit.h>

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, n_ranks;
static logit_options_t *options;

static _Noreturn void give_up(const char *message)
{
    fprintf(stderr, "rank %d: %s\n", rank, message);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

static void check(logit_status_t status)
{
    if (status != LOGIT_OK) give_up(logit_last_error());
}

static void *allocate(int64_t size)
{
    void *memory = malloc((size_t)size + 1);
    if (!memory) give_up("out of memory");
    return memory;
}

/* Adds each rank's survey to the total, in order. Every rank gets the same total. */
static char *merge_surveys(char *own, int *is_final)
{
    char *total = NULL;
    for (int sender = 0; sender < n_ranks; sender++) {
        int size = (int)strlen(own) + 1;
        MPI_Bcast(&size, 1, MPI_INT, sender, MPI_COMM_WORLD);
        char *received = allocate(size), *next = sender == rank ? own : received, *before = total;
        MPI_Bcast(next, size, MPI_CHAR, sender, MPI_COMM_WORLD);
        const char *const both[] = {before, next};
        check(logit_survey_merge(before ? 2 : 1, before ? both : both + 1, &total, is_final));
        logit_free(before);
        free(received);
    }
    return total;
}

static logit_dataset_t *read_part(const char *path, const char *formula)
{
    logit_frame_t *frame;
    logit_dataset_t *part;
    char *agreed = NULL, *own;
    check(logit_frame_from_csv(path, 0, NULL, options, &frame));
    for (int is_final = 0; !is_final; logit_free(own)) {
        check(logit_survey_take(frame, rank, formula, agreed, options, &own));
        logit_free(agreed);
        agreed = merge_surveys(own, &is_final);
    }
    check(logit_dataset_from_surveyed(frame, rank, formula, agreed, options, &part));
    logit_free(agreed);
    logit_frame_free(frame);
    return part;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature */
static void merge_answers(void *answers, void *totals, int *count, MPI_Datatype *type)
{
    int size;
    MPI_Type_size(*type, &size);
    for (int64_t k = 0; k < *count; k++)
        check(logit_partial_merge((char *)totals + k * size, (char *)answers + k * size, size));
}

/* One question, which rank 0 supplies, along with room for the total. Returns 0 if there is none.
 */
static int serve(const logit_dataset_t *part, const void *asked, int64_t asked_size, void *total)
{
    MPI_Bcast(&asked_size, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
    if (!asked_size) return 0;
    void *question = allocate(asked_size);
    if (asked) memcpy(question, asked, (size_t)asked_size);
    MPI_Bcast(question, (int)asked_size, MPI_BYTE, 0, MPI_COMM_WORLD);

    const int64_t size = logit_partial_size(question, asked_size);
    void *answer = allocate(size);
    check(logit_partial_compute(part, rank, question, asked_size, options, answer));

    /* As one item, so that MPI never splits it. */
    MPI_Datatype whole;
    MPI_Op merge;
    MPI_Type_contiguous((int)size, MPI_BYTE, &whole);
    MPI_Type_commit(&whole);
    MPI_Op_create(merge_answers, 0, &merge);
    MPI_Reduce(answer, total, 1, whole, merge, 0, MPI_COMM_WORLD);
    MPI_Op_free(&merge);
    MPI_Type_free(&whole);
    free(answer);
    free(question);
    return 1;
}

static logit_status_t ask(void *part, const void *question, int64_t question_size, void *answer,
                          int64_t answer_size)
{
    (void)answer_size;
    serve(part, question, question_size, answer);
    return LOGIT_OK;
}

static void fit_and_print(logit_dataset_t *part)
{
    logit_dataset_t *whole;
    logit_model_t *model;
    char *json;
    check(logit_dataset_like_partitions(part, ask, part, &whole));
    check(logit_fit(whole, options, &model));
    check(logit_model_to_json(model, &json));
    fputs(json, stdout);
    logit_free(json);
    logit_model_free(model);
    logit_dataset_free(whole);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &n_ranks);
    if (argc != 2 + n_ranks) give_up("usage: mpi_fit FORMULA FILE..., with a file for each rank");
    check(logit_options_new(&options));
    check(logit_options_set(options, "threads", "1"));

    logit_dataset_t *part = read_part(argv[2 + rank], argv[1]);
    if (rank == 0) fit_and_print(part);
    while (serve(part, NULL, 0, NULL)) continue; /* for rank 0, this ends the others' service */

    logit_dataset_free(part);
    logit_options_free(options);
    return MPI_Finalize();
}
