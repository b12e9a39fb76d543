#include "io/csv.h"
#include "model/apply.h"

logit_status_t logit_predict_csv(const logit_model_t *model, const char *path,
                                 const logit_options_t *options, logit_table_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(model);
    LG_REQUIRE(path);
    logit_status_t status = LOGIT_OK;
    lg_csv_t *csv = NULL;
    logit_frame_t *frame = NULL;
    lg_application_t job;
    LG_TRY(lg_application_start(model, options, "read predict tabulate apply", &job));
    LG_TRY(lg_csv_open(path, options, &csv));
    /* With nothing but predictors, an empty row is how a patient who lacks them all is written, and
     * skipping it would shift every later risk onto the wrong patient. */
    if (lg_csv_names(csv).count <= job.n_columns - job.n_kept) lg_csv_keep_empty_rows(csv);
    LG_TRY(lg_csv_read_as(csv, job.n_columns, job.columns, job.readings, &job.team, &frame));
    LG_TRY(lg_application_run(&job, frame,
                              job.n_kept ? frame->series + job.n_columns - job.n_kept : NULL, out));
done:
    logit_frame_free(frame);
    lg_csv_close(csv);
    lg_application_stop(&job);
    return status;
}
