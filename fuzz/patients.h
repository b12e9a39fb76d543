/* A small frame with a column of each kind, for the targets that need rows. */
#ifndef FUZZ_PATIENTS_H
#define FUZZ_PATIENTS_H

#include "fuzz.h"

#include <math.h>

enum { N_PATIENTS = 12 };

static inline logit_frame_t *new_patients(void)
{
    static const double y[N_PATIENTS] = {0, 1, 1, 0, 1, 0, 0, 1, 1, 1, 0, 0},
                        x[N_PATIENTS] = {-2, 0.5, 3, 1, -1, 4, 2.5, 0, 7, -3, NAN, 6},
                        z[N_PATIENTS] = {1, 2, 4, 8, 3, 5, 9, 6, 7, 11, 12, 10},
                        k[N_PATIENTS] = {1, 2, 3, 3, 2, 1, 1, 2, 3, 1, 2, 3};
    static const char *const g[N_PATIENTS] = {"a", "b",  "c", "a", "b", "c",
                                              "a", NULL, "c", "a", "b", "c"};
    static const int32_t t[N_PATIENTS] = {0, 0, 1, 1, 0, 0, 1, 1, 0, 1, 1, 0};
    logit_frame_t *frame;
    require(logit_frame_new(N_PATIENTS, &frame) == LOGIT_OK);
    require(logit_frame_add_numbers(frame, "y", y) == LOGIT_OK);
    require(logit_frame_add_numbers(frame, "x", x) == LOGIT_OK);
    require(logit_frame_add_numbers(frame, "z", z) == LOGIT_OK);
    require(logit_frame_add_numbers(frame, "k", k) == LOGIT_OK);
    require(logit_frame_add_texts(frame, "g", g) == LOGIT_OK);
    require(logit_frame_add_factor(frame, "t t", t, 2, (const char *[]){"FALSE", "TRUE"}) ==
            LOGIT_OK);
    return frame;
}

#endif
