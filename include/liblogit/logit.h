/* liblogit: logistic regression for clinical research. This header includes the whole API. */
#ifndef LIBLOGIT_LOGIT_H
#define LIBLOGIT_LOGIT_H

#include <liblogit/cv.h>
#include <liblogit/dataset.h>
#include <liblogit/descent.h>
#include <liblogit/eval.h>
#include <liblogit/formula.h>
#include <liblogit/frame.h>
#include <liblogit/holdout.h>
#include <liblogit/impute.h>
#include <liblogit/infer.h>
#include <liblogit/model.h>
#include <liblogit/options.h>
#include <liblogit/partition.h>
#include <liblogit/path.h>
#include <liblogit/plot.h>
#include <liblogit/predict.h>
#include <liblogit/report.h>
#include <liblogit/result.h>
#include <liblogit/save.h>
#include <liblogit/score.h>
#include <liblogit/sparse.h>
#include <liblogit/spline.h>
#include <liblogit/split.h>
#include <liblogit/status.h>
#include <liblogit/survey.h>
#include <liblogit/tables.h>
#include <liblogit/validate.h>

#endif
