#include "tables/codebook.h"

#include "data/formula/formula.h"
#include "io/csv/csv.h"

static const lg_option_t entry_options[LG_N_ENTRY_KINDS] = {LG_OPT_label, LG_OPT_level_label,
                                                            LG_OPT_unit, LG_OPT_step};

/* A formula finds its columns in any letter case, too. */
static const char *after_name(const char *entry, const char *name, bool exact)
{
    const size_t length = strlen(name);
    const bool same =
        exact ? !strncmp(entry, name, length) : lg_same_but_for_case(entry, name, length);
    return same && entry[length] == '=' ? entry + length + 1 : NULL;
}

const char *lg_entry_for(int64_t count, const char *const *entries, const char *name)
{
    const char *rest = NULL;
    for (int64_t k = 0; !rest && k < 2 * count; k++)
        rest = after_name(entries[k % count], name, k < count);
    return rest;
}

static const char *find(const lg_codebook_t *codebook, lg_entry_kind_t kind, const char *name)
{
    return lg_entry_for(codebook->counts[kind], codebook->entries[kind], name);
}

const char *lg_label_of(const lg_codebook_t *codebook, const char *name)
{
    const char *label = find(codebook, LG_LABEL, name);
    return label ? label : name;
}

const char *lg_level_label(const lg_codebook_t *codebook, const char *name, const char *level)
{
    for (int64_t k = 0; k < codebook->counts[LG_LEVEL_LABEL]; k++) {
        const char *rest = after_name(codebook->entries[LG_LEVEL_LABEL][k], name, false);
        if (!rest) continue;
        if (after_name(rest, level, true)) return rest + strlen(level) + 1;
        char *end;
        if (lg_strtod(rest, &end) == lg_level_number(level) && end > rest && *end == '=')
            return end + 1;
    }
    return level;
}

bool lg_has_level_labels(const lg_codebook_t *codebook, const char *name)
{
    return find(codebook, LG_LEVEL_LABEL, name);
}

const char *lg_unit_of(const lg_codebook_t *codebook, const char *name)
{
    return find(codebook, LG_UNIT, name);
}

double lg_given_step(const lg_codebook_t *codebook, const char *name)
{
    const char *step = find(codebook, LG_STEP, name);
    return step ? lg_level_number(step) : NAN;
}

static logit_status_t add_entry(lg_codebook_t *codebook, lg_entry_kind_t kind, const char *entry,
                                lg_arena_t *arena)
{
    const char *equals = strrchr(entry, '=');
    if (!equals || (kind == LG_LEVEL_LABEL && equals == strchr(entry, '=')))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "option '%s' takes items such as %s, not '%.200s'",
                       lg_option_name(entry_options[kind]),
                       kind == LG_LEVEL_LABEL ? "sex=1=Male" : "age=VALUE", entry);
    const double step = kind == LG_STEP ? lg_level_number(equals + 1) : 1;
    if (!(step > 0) || isinf(step))
        return lg_fail(LOGIT_ERR_BAD_OPTION, "a step is a positive number, unlike that in %.200s",
                       entry);
    LG_CHECK(LG_GROW(arena, codebook->entries[kind], codebook->counts[kind]));
    codebook->entries[kind][codebook->counts[kind]++] = entry;
    return LOGIT_OK;
}

enum { VARIABLE = LG_N_ENTRY_KINDS, N_FILE_COLUMNS };

/* A row with a level labels that level, and any other its variable. */
static logit_status_t add_row(const char *const cells[N_FILE_COLUMNS], lg_arena_t *arena,
                              lg_codebook_t *out)
{
    const char *level = cells[LG_LEVEL_LABEL];
    for (lg_entry_kind_t kind = 0; cells[VARIABLE] && kind < LG_N_ENTRY_KINDS; kind++) {
        const bool of_level = kind == LG_LABEL && level;
        lg_text_t text = {0};
        const char *entry;
        if (kind == LG_LEVEL_LABEL || !cells[kind]) continue;
        lg_text_printf(&text, "%s=%s%s%s", cells[VARIABLE], of_level ? level : "",
                       of_level ? "=" : "", cells[kind]);
        LG_CHECK(lg_text_keep(&text, arena, &entry));
        LG_CHECK(add_entry(out, of_level ? LG_LEVEL_LABEL : kind, entry, arena));
    }
    return LOGIT_OK;
}

static logit_status_t add_file(const char *path, lg_arena_t *arena, lg_codebook_t *out)
{
    static const char *const names[N_FILE_COLUMNS] = {"label", "level", "unit", "step", "variable"};
    logit_status_t status = LOGIT_OK;
    logit_options_t *options = NULL;
    lg_csv_t *csv = NULL;
    logit_frame_t *frame = NULL;
    const char *wanted[N_FILE_COLUMNS];
    lg_reading_t readings[N_FILE_COLUMNS];
    int64_t roles[N_FILE_COLUMNS], count = 0, place;
    LG_SCOPED_POOL(pool, NULL);
    LG_TRY(logit_options_new(&options));
    LG_TRY(logit_options_set(options, "header_line", "1"));
    LG_TRY(logit_options_set(options, "ragged", "true"));
    LG_TRY(lg_csv_open(path, options, NULL, &csv));
    for (int k = 0; k < N_FILE_COLUMNS; k++) {
        status = lg_names_find(lg_csv_names(csv), names[k], &place);
        if (status == LOGIT_ERR_UNKNOWN_COLUMN && k != VARIABLE && k != LG_LABEL) continue;
        LG_TRY(status);
        roles[count] = k, readings[count] = LG_AS_WRITTEN, wanted[count++] = names[k];
    }
    LG_TRY(lg_csv_read(csv, count, wanted, readings, &pool, &frame));
    for (int64_t i = 0; i < frame->n_rows; i++) {
        const char *cells[N_FILE_COLUMNS] = {0};
        for (int64_t c = 0; c < count; c++) {
            const lg_factor_t *texts = &frame->series[c].factor;
            if (!lg_series_is_missing(&frame->series[c], i))
                cells[roles[c]] = texts->levels[texts->codes[i]];
        }
        LG_TRY(add_row(cells, arena, out));
    }
done:
    logit_frame_free(frame);
    lg_csv_close(csv);
    logit_options_free(options);
    if (status == LOGIT_OK || status == LOGIT_ERR_MEMORY) return status;
    return lg_fail(status, "in the labels, which are a CSV file in UTF-8: %s", logit_last_error());
}

logit_status_t lg_codebook_read(const logit_options_t *options, lg_arena_t *arena,
                                lg_codebook_t *out)
{
    const char *const *items, *path = lg_option_text(options, LG_OPT_labels);
    *out = (lg_codebook_t){0};
    for (lg_entry_kind_t kind = 0; kind < LG_N_ENTRY_KINDS; kind++)
        for (int64_t k = 0, n = lg_option_names(options, entry_options[kind], &items); k < n; k++)
            LG_CHECK(add_entry(out, kind, items[k], arena));
    return path ? add_file(path, arena, out) : LOGIT_OK;
}

logit_status_t lg_check_entries(const logit_options_t *options, lg_option_t option,
                                const lg_formula_t *formula)
{
    const char *const *items;
    for (int64_t k = 0, n = lg_option_names(options, option, &items); k < n; k++) {
        bool found = false;
        for (const lg_name_t *name = formula->names; name < formula->names + formula->n_names;
             name++)
            found |= name->in_predictors && (after_name(items[k], name->text, false) ||
                                             lg_same_but_for_case(items[k], name->text, SIZE_MAX));
        if (!found)
            return lg_fail(LOGIT_ERR_BAD_OPTION,
                           "option '%s' has %.200s, which is for none of the formula's predictors",
                           lg_option_name(option), items[k]);
    }
    return LOGIT_OK;
}
