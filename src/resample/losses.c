#include "resample/losses.h"

#include "eval/auc.h"
#include "eval/calibration.h"
#include "eval/threshold.h"
#include "kernel/link.h"
#include "math/distributions.h"

const char *const lg_loss_names[LG_N_LOSSES] = {"deviance", "auc", "brier", "error"};

static void measure_spread(const lg_fold_t *fold, const double *log_odds, lg_losses_t *losses)
{
    const double *mean = losses->mean;
    double squares[LG_N_LOSSES] = {0};
    for (int64_t i = 0; i < fold->n; i++) {
        const double against = fold->y[i] > 0 ? -log_odds[i] : log_odds[i];
        const double deviance = 2 * lg_softplus(against);
        squares[LG_CV_DEVIANCE] += fold->weights[i] * pow(deviance - mean[LG_CV_DEVIANCE], 2);
        squares[LG_CV_BRIER] +=
            fold->weights[i] * pow(pow(lg_sigmoid(against), 2) - mean[LG_CV_BRIER], 2);
    }
    squares[LG_CV_ERROR] = fold->total * mean[LG_CV_ERROR] * (1 - mean[LG_CV_ERROR]);
    for (int kind = 0; kind < LG_N_LOSSES && fold->total > 1; kind++)
        if (kind != LG_CV_AUC)
            losses->error[kind] = sqrt(squares[kind] / fold->total / (fold->total - 1));
}

static bool all_ones(int64_t n, const double *weights)
{
    bool ones = true;
    for (int64_t i = 0; i < n; i++) ones &= weights[i] == 1;
    return ones;
}

logit_status_t lg_fold_losses(const lg_fold_t *fold, const double *log_odds, double cut,
                              bool with_errors, lg_team_t *team, lg_losses_t *out)
{
    logit_status_t status = LOGIT_OK;
    lg_arena_t arena = {0};
    const double *weights = all_ones(fold->n, fold->weights) ? NULL : fold->weights;
    const lg_scored_t rows = {fold->n, fold->y, log_odds, weights};
    lg_ranking_t ranking;
    double *risks;
    LG_TRY(lg_rank(&rows, team, &arena, NULL, &ranking));
    LG_TRY(LG_TAKE(&arena, risks, fold->n));
    lg_link()->risks(fold->n, log_odds, risks);
    const lg_confusion_t counts = lg_confusion_at(&ranking, cut);
    const lg_auc_t auc = lg_ranking_auc(&ranking);
    *out = (lg_losses_t){
        .mean[LG_CV_DEVIANCE] =
            2 * lg_loss_at((lg_outcomes_t){fold->y, weights}, fold->n, log_odds) / fold->total,
        .mean[LG_CV_AUC] = auc.estimate,
        .mean[LG_CV_BRIER] = lg_risk_scores(&(lg_scored_t){fold->n, fold->y, risks, weights}).brier,
        .mean[LG_CV_ERROR] = (counts.fp + counts.fn) / fold->total,
        .error = {NAN, with_errors ? auc.std_error : NAN, NAN, NAN},
    };
    if (with_errors) measure_spread(fold, log_odds, out);
done:
    lg_arena_free(&arena);
    return status;
}

/* A replicate may leave a small fold empty. */
static void pool_repeat(int64_t count, const lg_fold_t *folds, const lg_losses_t *each,
                        int64_t stride, int kind, double *mean, double *variance)
{
    double total = 0, sum = 0, squares = 0, n = 0;
    for (int64_t k = 0; k < count; k++) {
        if (!folds[k].n) continue;
        total += folds[k].total, n++;
        sum += folds[k].total * each[k * stride].mean[kind];
    }
    *mean = sum / total;
    for (int64_t k = 0; k < count; k++)
        if (folds[k].n) squares += folds[k].total * pow(each[k * stride].mean[kind] - *mean, 2);
    *variance = squares / total / (n - 1);
}

lg_losses_t lg_pool_losses(const lg_folds_t *folds, const lg_losses_t *each, int64_t stride)
{
    if (folds->count == 1) return *each;
    lg_losses_t pooled = {0};
    for (int kind = 0; kind < LG_N_LOSSES; kind++) {
        for (int64_t first = 0; first < folds->count * folds->repeats; first += folds->count) {
            double mean, variance;
            pool_repeat(folds->count, folds->folds + first, each + first * stride, stride, kind,
                        &mean, &variance);
            pooled.mean[kind] += mean / (double)folds->repeats;
            pooled.error[kind] += variance / (double)folds->repeats;
        }
        pooled.error[kind] = sqrt(pooled.error[kind]);
    }
    return pooled;
}
