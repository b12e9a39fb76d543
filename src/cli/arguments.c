/*
 * Reading the command line. Not getopt_long: it accepts abbreviations, which any new option could
 * break, and it takes "--json" as the value in "--level --json".
 */
#include "command.h"

#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 64, ADVICE_SIZE = 1024 };

static int find_flag(const command_t *command, const char *name)
{
    for (int k = 0; k < MAX_FLAGS && command->flags[k].name; k++)
        if (!strcmp(command->flags[k].name, name)) return k;
    return -1;
}

const char *flag_value(const arguments_t *arguments, const char *name)
{
    const int flag = find_flag(arguments->command, name);
    return flag < 0 ? NULL : arguments->flag_values[flag];
}

/* The option's row among those described, or -1. */
static int64_t find_option(const logit_table_t *options, const char *name)
{
    for (int64_t row = 0; row < logit_table_n_rows(options); row++)
        if (!strcmp(logit_table_texts(options, "name")[row], name)) return row;
    return -1;
}

static bool has_type(const logit_table_t *options, int64_t row, const char *type)
{
    return row >= 0 && !strcmp(logit_table_texts(options, "type")[row], type);
}

static bool is_switch(const logit_table_t *options, int64_t row)
{
    return has_type(options, row, "flag");
}

/* A second value would replace the first, where people expect "--by sex --by site" to add up. */
static bool is_repeated(const char *word, char **rest)
{
    const size_t length = strcspn(word, "=");
    for (; *rest; rest++)
        if (strcspn(*rest, "=") == length && !strncmp(*rest, word, length)) return true;
    return false;
}

/* The library's own refusal of the name may end with what was meant. */
static logit_status_t refuse_flag(const arguments_t *arguments, const char *word, const char *name)
{
    const command_t *command = arguments->command;
    const bool is_unknown =
        logit_options_set(arguments->options, name, "") != LOGIT_OK &&
        !strncmp(logit_last_error(), "there is no option", strlen("there is no option"));
    const char *rest = is_unknown ? strstr(logit_last_error(), "; ") : NULL;
    char advice[ADVICE_SIZE];
    snprintf(advice, sizeof advice, "%s", rest ? rest : "");
    spell_options_as_flags(command, advice);
    if (!strstr(advice, "--"))
        snprintf(advice, sizeof advice, "; try 'logit %s --help'", command->name);
    return fail(LOGIT_ERR_BAD_OPTION, "'logit %s' has no option %.*s%s", command->name,
                (int)strcspn(word, "="), word, advice);
}

/* Reads "--name", "--no-name", "--name=value" or "--name value", and steps over what it used. */
static logit_status_t read_flag(char ***words, const logit_table_t *options, arguments_t *arguments)
{
    const command_t *command = arguments->command;
    const char *word = *(*words)++, *equals = strchr(word, '='),
               *value = equals ? equals + 1 : NULL;
    const int length = (int)strcspn(word, "=");
    char name[NAME_SIZE] = "";
    if (word[1] == '-') snprintf(name, sizeof name, "%.*s", length - 2, word + 2);

    const int own = find_flag(command, name);
    for (char *dash; (dash = strchr(name, '-'));) *dash = '_';
    if (!value && !strncmp(name, "no_", 3) && is_switch(options, find_option(options, name + 3)))
        return logit_options_set(arguments->options, name + 3, "false");
    const int64_t row = find_option(options, name);
    const bool is_sheet = !strcmp(name, "sheet") && reads_data(command);
    if (own < 0 && row < 0 && !is_sheet) return refuse_flag(arguments, word, name);

    if (own < 0 && is_switch(options, row)) {
        if (!value) value = "true";
    } else if (!value) {
        if (!**words || !strncmp(**words, "--", 2))
            return fail(LOGIT_ERR_BAD_OPTION, "%s needs a value", word);
        value = *(*words)++;
    }
    const bool is_list = has_type(options, row, "names") || has_type(options, row, "numbers");
    if ((own >= 0 || is_list || has_type(options, row, "text")) && is_repeated(word, *words))
        return fail(LOGIT_ERR_BAD_OPTION, "give %.*s once%s", length, word,
                    is_list ? ", with commas between its values" : "");
    if (is_sheet) return arguments->sheet = value, LOGIT_OK;
    if (!strcmp(name, "encoding")) arguments->encoding = value;
    if (!strcmp(name, "decimal")) arguments->has_commas = !strcmp(value, "comma");
    arguments->has_codebook |= !strcmp(name, "labels");
    if (own < 0) return logit_options_set(arguments->options, name, value);
    arguments->flag_values[own] = value;
    return LOGIT_OK;
}

logit_status_t parse_arguments(char **words, arguments_t *arguments)
{
    const command_t *command = arguments->command;
    logit_status_t status = LOGIT_OK;
    logit_table_t *options = NULL;
    TRY(logit_options_describe(command->steps, &options));
    for (bool flags_ended = false; *words;) {
        if (flags_ended || (*words)[0] != '-' || !(*words)[1]) {
            if (arguments->n_operands == command->max_operands)
                TRY(fail(LOGIT_ERR_BAD_OPTION,
                         "unexpected '%s': the usage is 'logit %s %s', and an argument with spaces "
                         "needs double quotes",
                         *words, command->name, command->operands));
            arguments->operands[arguments->n_operands++] = *words++;
        } else if (!strcmp(*words, "--")) {
            flags_ended = true;
            words++;
        } else if (!strcmp(*words, "--json")) {
            arguments->json = true;
            words++;
        } else if (!strcmp(*words, "--html") && !command->writes_page) {
            arguments->html = true;
            words++;
        } else {
            TRY(read_flag(&words, options, arguments));
        }
    }
    if (arguments->n_operands < command->min_operands)
        TRY(fail(LOGIT_ERR_BAD_OPTION, "too few arguments: the usage is 'logit %s %s'",
                 command->name, command->operands));
    if (arguments->json && flag_value(arguments, "table"))
        TRY(fail(LOGIT_ERR_BAD_OPTION, "--table writes CSV, so it cannot go with --json"));
    if (arguments->json && arguments->html)
        TRY(fail(LOGIT_ERR_BAD_OPTION, "give --json or --html, not both"));
    TRY(logit_options_share(arguments->options, command->steps));
done:
    logit_table_free(options);
    return status;
}
