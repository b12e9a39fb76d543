/* Choosing the plots of a result, and setting them out as one picture. */
#include "base/options.h"
#include "plot/plots.h"

#include <liblogit/plot.h>

#include <string.h>

#define CURVES "an evaluation with the option 'curves'"
#define RISK_CURVES "a validation, or an evaluation of risks from 0 to 1, with the option 'curves'"
#define IMPUTED "the result of imputing, with the option 'impute'"
#define CENTRES "a validation with the option 'centres'"
#define HEADING_SCALE 1.3 /* bold is wider */

enum { MAX_PANELS = 12 };

typedef struct {
    const char *name, *title;
    const char *table, *column; /* by which a result is known to suit it */
    const char *needs;
    lg_plotter_t *draw;
    bool in_dichotomies; /* the table is that of each class or cut */
} kind_t;

static const kind_t known[] = {
    {"forest", "Odds ratios", "coefficients", "odds_ratio", "a model's summary", lg_plot_forest},
    {"caterpillar", "Each group against the typical one", "group_effects", "odds_ratio",
     "a fit with a random intercept", lg_plot_caterpillar},
    {"cuts", "Odds ratios at each cut", "cut_effects", "estimate", "the option 'proportional_odds'",
     lg_plot_cuts},
    {"roc", "ROC curve", "roc", "fpr", CURVES, lg_plot_roc},
    {"precision_recall", "Precision and recall", "roc", "ppv", CURVES, lg_plot_precision_recall},
    {"calibration", "Calibration", "calibration_curve", "observed", RISK_CURVES,
     lg_plot_calibration},
    {"threshold", "Sensitivity and specificity", "roc", "threshold", CURVES, lg_plot_threshold},
    {"decision", "Decision curve", "net_benefit", "model", RISK_CURVES, lg_plot_decision},
    {"confusion", "Confusion matrix", "confusion", "tp", "an evaluation", lg_plot_confusion},
    {"path", "Coefficient path", "coefficients", "lambda", "a path's summary, with coefficients",
     lg_plot_path},
    {"cv", "Cross-validation", "choices", "lambda", "a cross-validation that chose a penalty",
     lg_plot_cv},
    {"training", "Training", "history", "loss", "a fit with the solver gd or sgd",
     lg_plot_training},
    {"risk", "Adjusted risk", "risk_curve", "risk", "the option 'risk_curve'", lg_plot_risk},
    {"ratio", NULL, "ratio_curve", "ratio", "the option 'ratio_curve'", lg_plot_ratio_curve},
    {"missing", "Missing values", "patterns", "share", "a description of missing values",
     lg_plot_missing},
    {"imputed", "Observed and imputed values", "distributions", "imputed", IMPUTED,
     lg_plot_imputed},
    {"trace", "Traces of the chains", "traces", "mean", IMPUTED, lg_plot_traces},
    {"effects", "Crude and adjusted effects", "effects", "crude", "a table of effects",
     lg_plot_effects},
    {"subgroups", "The effect within subgroups", "subgroups", "ratio",
     "a table of effects with the option 'modifiers'", lg_plot_subgroups},
    {"nomogram", "Nomogram", "points", "points", "a nomogram's scales", lg_plot_nomogram},
    /* A validation has two of those names again. */
    {"calibration", "Calibration", "calibration_curve", "corrected", NULL,
     lg_plot_corrected_calibration},
    {"decision", "Decision curve", "net_benefit", "corrected", NULL, lg_plot_corrected_decision},
    {"instability", "Instability of risks", "instability", "low",
     "a validation with the option 'curves'", lg_plot_instability},
    {"centre_auc", "AUC in each centre", "centres", "auc", CENTRES, lg_plot_centre_auc},
    {"centre_slope", "Calibration slope in each centre", "centres", "slope", CENTRES,
     lg_plot_centre_slope},
    {"centre_oe", "Observed / expected in each centre", "centres", "oe_ratio", CENTRES,
     lg_plot_centre_ratio},
    /* And for an evaluation of several levels. */
    {"roc", "ROC curves", "roc", "fpr", NULL, lg_plot_level_roc, true},
    {"calibration", "Calibration", "calibration_curve", "observed", NULL, lg_plot_level_calibration,
     true},
    {"confusion", "Confusion matrix", "confusion_matrix", NULL, NULL, lg_plot_level_confusion},
};

typedef struct {
    int n;
    const kind_t *kinds[MAX_PANELS];
    lg_canvas_t panels[MAX_PANELS];
} picture_t;

/* NULL unless the result is an evaluation of several levels. */
static const logit_result_t *first_dichotomy(const logit_result_t *result)
{
    const logit_result_t *all = lg_result_child(result, "dichotomies");
    return all && all->n_parts ? all->parts->child : NULL;
}

static bool suits(const kind_t *kind, const logit_result_t *result)
{
    const logit_table_t *table =
        lg_result_table(kind->in_dichotomies ? first_dichotomy(result) : result, kind->table);
    return table && (!kind->column || lg_column_doubles(table, kind->column));
}

static logit_status_t find_kind(const logit_result_t *result, const char *name, int length,
                                const kind_t **out)
{
    const char *names[LG_COUNT(known)], *needs = NULL;
    bool listed[LG_COUNT(known)];
    for (int k = 0; k < LG_COUNT(known); k++) {
        *out = &known[k];
        names[k] = known[k].name;
        listed[k] = known[k].needs;
        if (strncmp(names[k], name, (size_t)length) != 0 || names[k][length]) continue;
        if (suits(*out, result)) return LOGIT_OK;
        if (!needs) needs = known[k].needs;
    }
    if (needs)
        return lg_fail(LOGIT_ERR_BAD_OPTION, "the plot '%.*s' needs %s", length, name, needs);
    char list[LG_LIST_SIZE];
    lg_list_names(LG_COUNT(known), names, listed, list);
    return lg_fail(LOGIT_ERR_BAD_OPTION, "there is no plot '%.*s'; the kinds are %s",
                   LG_MIN(length, 100), name, list);
}

static logit_status_t choose(const logit_result_t *result, const char *list, picture_t *picture)
{
    /* The forest comes first. Beside a random intercept, a model may have no predictor for it. */
    const logit_table_t *terms = lg_result_table(result, "coefficients");
    const bool bare = lg_result_table(result, "group_effects") && logit_table_n_rows(terms) == 1 &&
                      lg_table_find_row(terms, "(Intercept)") == 0;
    for (int k = bare; !list && k < LG_COUNT(known); k++)
        if (suits(&known[k], result)) picture->kinds[picture->n++] = &known[k];
    while (list) {
        list += strspn(list, " ");
        if (picture->n == MAX_PANELS)
            return lg_fail(LOGIT_ERR_LIMIT, "a picture has at most %d panels", MAX_PANELS);
        LG_CHECK(find_kind(result, list, (int)strcspn(list, ","), &picture->kinds[picture->n++]));
        if ((list = strchr(list, ','))) list++;
    }
    return picture->n ? LOGIT_OK
                      : lg_fail(LOGIT_ERR_BAD_OPTION,
                                "this result has nothing to plot; a validation needs the option "
                                "'curves', and a cross-validation a penalty to choose");
}

static void add_heading(lg_canvas_t *canvas, double x, double width, const char *text)
{
    const lg_lines_t lines = lg_label_wrap(text, (width - 2 * LG_MARGIN) / HEADING_SCALE);
    if (!lines.count) return;
    lg_markup(&canvas->svg, "<g font-weight=\"bold\" transform=\"translate(%g %g) scale(1.1)\">",
              x + LG_MARGIN, canvas->height + LG_MARGIN);
    lg_draw_lines(canvas, LG_START, 0, 0, &lines);
    lg_markup(&canvas->svg, "</g>\n");
    canvas->height += LG_MARGIN + ceil(1.1 * lines.height);
}

/* In rows of up to three, or two by two. */
static void set_out(const picture_t *picture, const char *title, lg_canvas_t *page)
{
    const int across = picture->n == 4 ? 2 : LG_MIN(picture->n, 3);
    double lefts[4] = {0};
    for (int column = 0; column < across; column++)
        for (int k = column; k < picture->n; k += across)
            lefts[column + 1] =
                fmax(lefts[column + 1], lefts[column] + ceil(picture->panels[k].width));
    page->width = lefts[across];
    add_heading(page, 0, page->width, title);
    double top = 0, bottom = page->height;
    for (int k = 0; k < picture->n; k++) {
        const lg_canvas_t *panel = &picture->panels[k];
        if (k % across == 0) top = bottom;
        page->height = top;
        if (picture->n > 1)
            add_heading(page, lefts[k % across], panel->width,
                        lg_words(page, "%c. %s", 'A' + k, panel->title));
        lg_markup(&page->svg, "<g transform=\"translate(%g %g)\">\n", lefts[k % across],
                  page->height);
        lg_text_join(&page->svg, &panel->svg);
        lg_markup(&page->svg, "</g>\n");
        bottom = fmax(bottom, page->height + ceil(panel->height));
    }
    page->height = bottom;
}

static void write_document(const picture_t *picture, const char *title, const lg_canvas_t *page,
                           lg_text_t *svg)
{
    lg_markup(svg,
              "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%g\" height=\"%g\" "
              "viewBox=\"0 0 %g %g\" font-family=\"Helvetica,Arial,sans-serif\" font-size=\"%g\" "
              "fill=\"#111\" stroke-linejoin=\"round\">\n<title>%s",
              page->width, page->height, page->width, page->height, LG_FONT_SIZE,
              title ? title : "");
    for (int k = 0; !title && k < picture->n; k++)
        lg_markup(svg, "%s%s", k ? "; " : "", picture->panels[k].title);
    lg_markup(svg, "</title>\n<rect width=\"%g\" height=\"%g\" fill=\"#fff\"/>\n", page->width,
              page->height);
    lg_text_join(svg, &page->svg);
    lg_markup(svg, "</svg>\n");
}

logit_status_t lg_plot_write(const logit_result_t *result, const char *kinds, const char *title,
                             double min_count, lg_text_t *svg)
{
    logit_status_t status = LOGIT_OK;
    picture_t picture = {0};
    lg_canvas_t page = {0};
    LG_TRY(choose(result, kinds, &picture));
    for (int k = 0; k < picture.n; k++) {
        const kind_t *kind = picture.kinds[k];
        picture.panels[k].title = kind->title;
        LG_TRY(kind->draw(&(lg_plot_t){result, lg_result_table(result, kind->table),
                                       min_count > 1 ? min_count : 0, &picture.panels[k]}));
    }
    set_out(&picture, title, &page);
    write_document(&picture, title, &page, svg);
done:
    for (int k = 0; k < picture.n; k++) lg_canvas_free(&picture.panels[k]);
    lg_canvas_free(&page);
    return status;
}

logit_status_t logit_plot(const logit_result_t *result, const char *kinds,
                          const logit_options_t *options, char **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(result);
    LG_CHECK(lg_options_check(options, "plot"));
    const double min_count = lg_option_number(options, LG_OPT_min_count);
    if (min_count > 1 && !lg_result_table(result, "roc") &&
        !lg_result_table(first_dichotomy(result), "roc"))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "option 'min_count' applies only to " CURVES);
    const double n_clusters = lg_result_number(result, "n_clusters", NULL);
    if (n_clusters < min_count)
        return lg_fail(
            LOGIT_ERR_BAD_OPTION,
            "option 'min_count' is %.0f, but there are only %.0f clusters, each of which "
            "may be one person",
            min_count, n_clusters);
    lg_text_t svg = {0};
    logit_status_t status =
        lg_plot_write(result, kinds, lg_option_text(options, LG_OPT_title), min_count, &svg);
    if (status == LOGIT_OK) status = lg_text_finish(&svg, out);
    lg_text_free(&svg);
    return status;
}
