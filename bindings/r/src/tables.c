/* The tables of a paper, and results as CSV or HTML. */
#include "glue.h"

#define TABLE(name)                                                                                \
    SEXP r_##name(SEXP source, SEXP formula, SEXP options)                                         \
    {                                                                                              \
        const logit_options_t *settings = get(options, OPTIONS);                                   \
        SEXP out = begin(A_RESULT, R_NilValue);                                                    \
        return finish(                                                                             \
            Rf_isString(source)                                                                    \
                ? logit_##name##_csv(file_name(source), text(formula), settings, slot(out))        \
                : logit_##name##_frame(get(source, A_FRAME), text(formula), settings, slot(out)),  \
            options, out);                                                                         \
    }

TABLE(describe)
TABLE(effects)
TABLE(screen)

SEXP r_nomogram(SEXP model, SEXP options)
{
    SEXP out = begin(A_RESULT, R_NilValue);
    return finish(logit_nomogram(get(model, A_MODEL), get(options, OPTIONS), slot(out)), options,
                  out);
}

SEXP r_model_report(SEXP model, SEXP source, SEXP options)
{
    const logit_options_t *settings = get(options, OPTIONS);
    SEXP out = begin(A_TEXT, R_NilValue);
    return finish_text(
        Rf_isString(source)
            ? logit_model_report_csv(get(model, A_MODEL), file_name(source), settings, slot(out))
            : logit_model_report_frame(get(model, A_MODEL), get(source, A_FRAME), settings,
                                       slot(out)),
        options, out);
}

/* Of the named table, or of the whole result. */
SEXP r_html(SEXP result, SEXP name)
{
    const logit_result_t *whole = get(result, A_RESULT);
    SEXP out = begin(A_TEXT, R_NilValue);
    return finish_text(Rf_isNull(name) ? logit_result_format(whole, LOGIT_FORMAT_HTML, slot(out))
                                       : logit_table_format(logit_result_table(whole, text(name)),
                                                            LOGIT_FORMAT_HTML, slot(out)),
                       R_NilValue, out);
}
