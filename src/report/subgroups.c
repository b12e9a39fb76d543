/* Performance in each subgroup. */
#include "report/page.h"

/* As an evaluation counted them. */
static lg_headcount_t count_in(const logit_result_t *group, lg_outcome_class_t class)
{
    static const char *const clusters[] = {"non_event_clusters", "event_clusters", "n_clusters"};
    const double everyone = lg_result_number(group, "prevalence", "total");
    const double events = lg_result_number(group, "events", NULL);
    const double people[] = {everyone - events, events, everyone};
    return (lg_headcount_t){people[class], NAN, lg_result_number(group, clusters[class], NULL)};
}

static bool is_too_small(const lg_page_t *page, const logit_result_t *group)
{
    return lg_fewest(count_in(group, LG_EVERYONE)) < page->min_count;
}

/* A rate among a few people would tell of each of them. */
static const char *rate(lg_page_t *page, const logit_result_t *group, const char *member)
{
    const lg_headcount_t among = {lg_result_number(group, member, "total"), NAN,
                                  lg_result_number(group, member, "clusters")};
    return lg_fewest(among) < page->min_count ? "–" : lg_measure_of(page, group, member);
}

static bool has_few_of_an_outcome(const lg_page_t *page, const logit_result_t *group)
{
    return fmin(lg_fewest(count_in(group, LG_EVENTS)), lg_fewest(count_in(group, LG_NON_EVENTS))) <
           page->min_count;
}

/* A rate's interval gives away its denominator, and if the subgroup is a term of the model, its
 * expected events are those observed. */
static bool is_withheld(const lg_page_t *page, const logit_result_t *group)
{
    return lg_is_few(page, count_in(group, LG_EVENTS)) ||
           lg_is_few(page, count_in(group, LG_NON_EVENTS));
}

/* The counts of the only subgroup that is withheld would be the total less the others'. So the
 * smallest of those goes with it. */
static const logit_result_t *partner_in(const lg_page_t *page, const logit_result_t *groups)
{
    const logit_result_t *smallest = NULL;
    int64_t n_withheld = 0;
    for (const lg_part_t *part = groups->parts; part < groups->parts + groups->n_parts; part++) {
        if (is_too_small(page, part->child) || is_withheld(page, part->child))
            n_withheld++;
        else if (!smallest ||
                 count_in(part->child, LG_EVERYONE).people < count_in(smallest, LG_EVERYONE).people)
            smallest = part->child;
    }
    return n_withheld == 1 ? smallest : NULL;
}

static void write_rates(lg_page_t *page, const char *name, const logit_result_t *group,
                        bool is_partner)
{
    if (is_partner || is_withheld(page, group))
        lg_add_row(page, name, LG_TEXTS("–", "–", "–"));
    else
        lg_add_row(page, name,
                   LG_TEXTS(rate(page, group, "sensitivity"), rate(page, group, "specificity"),
                            rate(page, group, "ppv")));
}

static void write_performance(lg_page_t *page, const lg_sample_t *sample, const char *name,
                              const logit_result_t *group, bool is_partner)
{
    const lg_headcount_t all = count_in(group, LG_EVERYONE), events = count_in(group, LG_EVENTS);
    const bool withheld = is_partner || is_withheld(page, group),
               few = has_few_of_an_outcome(page, group);
    const char *observed = "–", *expected = "–";
    if (!withheld) {
        const double count = lg_result_number(group, "calibration", "expected");
        observed = lg_plain(page, "%s", lg_count(events.people).text);
        expected = lg_has_sampling_weights(sample) ? lg_calibration_of(page, group, "oe")
                                                   : lg_plain(page, "%s", lg_fixed(count, 1).text);
    } else if (events.people > 0 && events.people < page->min_count) {
        observed = lg_plain(page, "<%s", lg_count(page->min_count).text);
    }
    lg_add_row(
        page, name,
        LG_TEXTS(lg_count(is_partner ? NAN : all.people).text,
                 sample->data->clusters ? lg_count(is_partner ? NAN : all.clusters).text : NULL,
                 observed, expected, few ? "–" : lg_measure_of(page, group, "auc"),
                 few ? "–" : lg_calibration_of(page, group, "slope")));
}

/* Returns how many are large enough to list. */
static int64_t write_table(lg_page_t *page, const lg_sample_t *sample, const logit_result_t *groups,
                           bool at_threshold)
{
    const char *by = lg_option_text(page->options, LG_OPT_by);
    if (at_threshold)
        lg_start_table(page,
                       LG_TEXTS(by, "Sensitivity", "Specificity", "Positive predictive value"));
    else
        lg_start_table(
            page,
            LG_TEXTS(by, lg_people_heading(page), sample->data->clusters ? "Clusters" : NULL,
                     "Events", lg_has_sampling_weights(sample) ? "Observed / expected" : "Expected",
                     "AUC", "Calibration slope"));
    const logit_result_t *partner = partner_in(page, groups);
    int64_t n = 0;
    for (const lg_part_t *part = groups->parts; part < groups->parts + groups->n_parts; part++) {
        if (is_too_small(page, part->child) || ++n > LG_MOST_LISTED) continue;
        if (at_threshold)
            write_rates(page, part->name, part->child, part->child == partner);
        else
            write_performance(page, sample, part->name, part->child, part->child == partner);
    }
    lg_end_table(page);
    return n;
}

/* Returns whether any has an ROC curve. */
static bool write_footnote(lg_page_t *page, const lg_sample_t *sample, const logit_result_t *groups)
{
    int64_t n_small = 0, n_one_class = 0, n_curves = 0;
    for (const lg_part_t *part = groups->parts; part < groups->parts + groups->n_parts; part++) {
        n_curves += !has_few_of_an_outcome(page, part->child);
        if (is_too_small(page, part->child))
            n_small++;
        else
            n_one_class += isnan(lg_result_number(part->child, "auc", "estimate"));
    }
    const double unplaced =
        sample->everyone.people - count_in(sample->subgroups, LG_EVERYONE).people;
    lg_html(page,
            "<p class=\"note\">Each interval is a %s, not adjusted for the number of subgroups. "
            "A dash is undefined, or would tell of fewer than %s %s with one of the outcomes.",
            page->interval, lg_count(page->min_count).text, lg_least_unit(page));
    if (n_one_class)
        lg_html(page, " Subgroups with only one outcome, and so no AUC or slope: %lld.",
                (long long)n_one_class);
    if (n_small) lg_html(page, " Subgroups that are too small to show: %lld.", (long long)n_small);
    if (unplaced > 1e-9 * sample->everyone.people)
        lg_html(page, " %s whose subgroup is missing: %s.", lg_people_heading(page),
                lg_count(unplaced).text);
    lg_html(page, "</p>\n");
    return n_curves;
}

logit_status_t lg_write_subgroups(lg_page_t *page)
{
    lg_html(page, "<p>The one model, judged within each value of " LG_NAME ".%s</p>\n",
            lg_option_text(page->options, LG_OPT_by),
            page->model->outcome_kind ? "" : " Events should be near those expected.");
    for (const lg_sample_t *sample = page->samples; sample < page->samples + page->n_samples;
         sample++) {
        const logit_result_t *groups = lg_result_child(sample->subgroups, "groups");
        lg_html(page, "<h3>In the %s data%s</h3>\n", sample->name,
                lg_is_apparent(page, sample) ? ", not corrected for optimism" : "");
        if (!groups) {
            lg_html(page, "<p>These rows lack that column, or have only one outcome.</p>\n");
            continue;
        }
        if (page->model->outcome_kind) {
            LG_CHECK(lg_write_level_subgroups(page, sample));
            continue;
        }
        const int64_t n = write_table(page, sample, groups, false);
        lg_html(page, "<p>If a risk of %.6g%% or more is called positive:</p>\n",
                100 * lg_option_number(page->options, LG_OPT_threshold));
        write_table(page, sample, groups, true);
        lg_say_unlisted(page, n, "subgroups");
        if (!write_footnote(page, sample, groups)) continue;
        lg_html(page, "<div class=\"figures\">\n");
        LG_CHECK(lg_add_figure(
            page, sample->subgroups, "roc",
            lg_plain(page, "ROC curves of the subgroups in the %s data.", sample->name)));
        lg_html(page, "</div>\n");
    }
    return LOGIT_OK;
}
