/* The command that makes the page again. */
#include "report/page.h"

/* For a POSIX shell. */
static void write_word(lg_page_t *page, const char *word)
{
    static const char safe[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:=";
    if (*word && !word[strspn(word, safe)]) {
        lg_html(page, "%s", word);
        return;
    }
    lg_html(page, "'");
    for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
        lg_html(page, "%.*s'\\''", (int)(quote - word), word);
    lg_html(page, "%s'", word);
}

static void write_item(lg_page_t *page, const char *item)
{
    for (const char *comma; (comma = strchr(item, ',')); item = comma + 1)
        write_word(page, lg_plain(page, "%.*s\\,", (int)(comma - item), item));
    write_word(page, item);
}

static void write_option(lg_page_t *page, lg_option_t option, const char *type)
{
    const bool is_flag = !strcmp(type, "flag"), is_list = !strcmp(type, "names");
    const double *numbers;
    const char *const *texts;
    const int64_t count = lg_option_numbers(page->options, option, &numbers);
    lg_option_names(page->options, option, &texts);
    lg_html(page, " \\\n  --%s", is_flag && !*numbers ? "no-" : "");
    for (const char *c = lg_option_name(option); *c; c++)
        lg_html(page, "%.*s", 1, *c == '_' ? "-" : c);
    if (is_flag) return;
    /* There is one for each row. */
    if (option == LG_OPT_fold_ids) lg_html(page, " FOLD,FOLD,...");
    for (int64_t k = 0; k < count && option != LG_OPT_fold_ids; k++) {
        char digits[LG_NUMBER_SIZE];
        if (numbers) lg_format_exact(numbers[k], digits);
        lg_html(page, "%s", k ? "," : " ");
        (is_list ? write_item : write_word)(page, numbers ? digits : texts[k]);
    }
}

logit_status_t lg_write_command(lg_page_t *page)
{
    const lg_sample_t *samples = page->samples;
    logit_table_t *described;
    LG_CHECK(logit_options_describe(NULL, &described));
    lg_html(page, "<pre id=\"command\">logit report ");
    if (page->validated) lg_html(page, "--model model.json ");
    write_word(page, samples->path ? samples->path : lg_plain(page, "%s.csv", samples->name));
    if (page->purpose != LG_EXTERNAL_VALIDATION) {
        lg_html(page, " ");
        write_word(page, page->formula);
    }
    if (page->n_samples > 1) {
        lg_html(page, " \\\n  --test ");
        write_word(page, samples->path ? samples[1].path : "test.csv");
    }
    const char *const *types = lg_column_texts(described, "type");
    for (lg_option_t k = 0; k < LG_N_OPTIONS; k++)
        if (lg_option_is_set(page->options, k) && k != LG_OPT_threads && k != LG_OPT_seed &&
            k != LG_OPT_replicates)
            write_option(page, k, types[k]);
    logit_table_free(described);
    lg_html(page, " \\\n ");
    if (page->purpose == LG_DEVELOPMENT)
        lg_html(page, " --replicates %lld",
                (long long)lg_option_integer(page->options, LG_OPT_replicates));
    if (page->purpose == LG_DEVELOPMENT || lg_imputes(page))
        lg_html(page, " --seed %lld", (long long)lg_option_integer(page->options, LG_OPT_seed));
    lg_html(page, " --output report.html</pre>\n<p>Made by liblogit %s.%s%s</p>\n", logit_version(),
            page->validated ? " The file model.json stands for the saved model." : "",
            samples->path ? ""
                          : " The rows came from memory, so save them under these names first.");
    return LOGIT_OK;
}
