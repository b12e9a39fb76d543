/* Performance in each subgroup. */
#include "report/page.h"

static double people_in(const logit_result_t *group)
{
    return logit_result_number(group, "prevalence", "total");
}

/* A rate among a few people would tell of each of them. */
static const char *rate(lg_page_t *page, const logit_result_t *group, const char *member)
{
    return logit_result_number(group, member, "total") < page->min_count
               ? "–"
               : lg_measure_of(page, group, member);
}

static bool has_few_of_an_outcome(const lg_page_t *page, const logit_result_t *group)
{
    const double events = logit_result_number(group, "events", NULL);
    return fmin(events, people_in(group) - events) < page->min_count;
}

static void write_group(lg_page_t *page, const lg_part_t *part, bool at_threshold)
{
    const logit_result_t *group = part->child;
    const double events = logit_result_number(group, "events", NULL), people = people_in(group);
    const bool few = has_few_of_an_outcome(page, group);
    /* A rate's interval gives away its denominator, and if the subgroup is a term of the model,
     * its expected events are those observed. */
    const bool withheld = lg_is_few(page, events) || lg_is_few(page, people - events);
    if (withheld && at_threshold)
        lg_add_row(page, part->name, LG_TEXTS("–", "–", "–"));
    else if (withheld)
        lg_add_row(page, part->name,
                   LG_TEXTS(lg_count(people).text,
                            lg_is_few(page, events)
                                ? lg_plain(page, "<%s", lg_count(page->min_count).text)
                                : "–",
                            "–", "–", "–"));
    else if (at_threshold)
        lg_add_row(page, part->name,
                   LG_TEXTS(rate(page, group, "sensitivity"), rate(page, group, "specificity"),
                            rate(page, group, "ppv")));
    else
        lg_add_row(page, part->name,
                   LG_TEXTS(lg_count(people).text, lg_count(events).text,
                            lg_fixed(logit_result_number(group, "calibration", "expected"), 1).text,
                            few ? "–" : lg_measure_of(page, group, "auc"),
                            few ? "–" : lg_calibration_of(page, group, "slope")));
}

/* Returns how many are large enough to list. */
static int64_t write_table(lg_page_t *page, const logit_result_t *groups, bool at_threshold)
{
    const char *by = lg_option_text(page->options, LG_OPT_by);
    if (at_threshold)
        lg_start_table(page,
                       LG_TEXTS(by, "Sensitivity", "Specificity", "Positive predictive value"));
    else
        lg_start_table(page,
                       LG_TEXTS(by, "People", "Events", "Expected", "AUC", "Calibration slope"));
    int64_t n = 0;
    for (const lg_part_t *part = groups->parts; part < groups->parts + groups->n_parts; part++)
        if (people_in(part->child) >= page->min_count && ++n <= LG_MOST_LISTED)
            write_group(page, part, at_threshold);
    lg_end_table(page);
    return n;
}

/* Returns whether any has an ROC curve. */
static bool say_gaps(lg_page_t *page, const lg_sample_t *sample, const logit_result_t *groups)
{
    int64_t n_small = 0, n_one_class = 0, n_curves = 0;
    for (const lg_part_t *part = groups->parts; part < groups->parts + groups->n_parts; part++) {
        n_curves += !has_few_of_an_outcome(page, part->child);
        if (people_in(part->child) < page->min_count)
            n_small++;
        else
            n_one_class += isnan(logit_result_number(part->child, "auc", "estimate"));
    }
    const double unplaced = sample->people - people_in(sample->subgroups);
    lg_html(page,
            "<p class=\"note\">Each interval is a %s, not adjusted for the number of subgroups. "
            "A dash is undefined, or rests on fewer than %s events or non-events.",
            page->interval, lg_count(page->min_count).text);
    if (n_one_class)
        lg_html(page, " Subgroups with only one outcome, and so no AUC or slope: %lld.",
                (long long)n_one_class);
    if (n_small) lg_html(page, " Subgroups that are too small to show: %lld.", (long long)n_small);
    if (unplaced > 1e-9 * sample->people)
        lg_html(page, " People whose subgroup is missing: %s.", lg_count(unplaced).text);
    lg_html(page, "</p>\n");
    return n_curves;
}

logit_status_t lg_write_subgroups(lg_page_t *page)
{
    lg_html(page,
            "<p>The one model, judged within each value of " LG_NAME
            ". Events should be near those expected.</p>\n",
            lg_option_text(page->options, LG_OPT_by));
    for (const lg_sample_t *sample = page->samples; sample < page->samples + page->n_samples;
         sample++) {
        const logit_result_t *groups = logit_result_child(sample->subgroups, "groups");
        lg_html(page, "<h3>In the %s data%s</h3>\n", sample->name,
                sample == page->samples ? ", not corrected for optimism" : "");
        if (!groups) {
            lg_html(page, "<p>These rows lack that column, or have only one outcome.</p>\n");
            continue;
        }
        const int64_t n = write_table(page, groups, false);
        lg_html(page, "<p>If a risk of %.6g%% or more is called positive:</p>\n",
                100 * lg_option_number(page->options, LG_OPT_threshold));
        write_table(page, groups, true);
        lg_say_unlisted(page, n, "subgroups");
        if (!say_gaps(page, sample, groups)) continue;
        lg_html(page, "<div class=\"figures\">\n");
        LG_CHECK(lg_add_figure(
            page, sample->subgroups, "roc",
            lg_plain(page, "ROC curves of the subgroups in the %s data.", sample->name)));
        lg_html(page, "</div>\n");
    }
    return LOGIT_OK;
}
