/* A command's help, from its own flags and the library's table of options. */
#include "command.h"

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 28, LINE_WIDTH = 80, TEXT_SIZE = 512 };

static void print_flag(const char *prefix, const char *name, const char *value, const char *help)
{
    int column = printf("  --%s", prefix);
    for (; *name; name++, column++) putchar(*name == '_' ? '-' : *name);
    if (value) column += printf(" %s", value);
    for (bool first = true; *help; help += strspn(help, " "), first = false) {
        const int length = (int)strcspn(help, " ");
        if (first ? column >= HELP_COLUMN - 1 : column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column +=
            printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, help);
        help += length;
    }
    putchar('\n');
}

static const char *value_name(const char *type, const char *help)
{
    if (!strcmp(type, "text")) return strncmp(help, "column", 6) != 0 ? "TEXT" : "COLUMN";
    if (!strcmp(type, "choice")) return "WORD";
    if (!strcmp(type, "numbers")) return "X,X,...";
    if (!strcmp(type, "names")) return "NAME,...";
    return !strcmp(type, "integer") ? "N" : "X";
}

static void print_option(const logit_table_t *options, int64_t row)
{
    const char *name = logit_table_texts(options, "name")[row],
               *type = logit_table_texts(options, "type")[row],
               *help = logit_table_texts(options, "help")[row],
               *allowed = logit_table_texts(options, "allowed")[row],
               *preset = logit_table_texts(options, "default")[row];
    char text[TEXT_SIZE];
    if (!strcmp(type, "flag")) {
        const bool on = !strcmp(preset, "true");
        snprintf(text, sizeof text, "%s%s", on ? "do not " : "", help);
        print_flag(on ? "no-" : "", name, NULL, text);
        return;
    }
    const bool is_choice = !strcmp(type, "choice");
    snprintf(text, sizeof text, "%s%s%s%s%s%s", help, is_choice ? "; " : "",
             is_choice ? allowed : "", preset ? " (default " : "", preset ? preset : "",
             preset ? ")" : "");
    print_flag("", name, value_name(type, help), text);
}

logit_status_t print_help(const command_t *command)
{
    logit_table_t *options;
    const logit_status_t status = logit_options_describe(command->steps, &options);
    if (status != LOGIT_OK) return status;
    printf("Usage: logit %s %s%s[OPTION]...\n%c%s.\n\nExample:\n%s\n", command->name,
           command->operands, *command->operands ? " " : "", command->summary[0] - 'a' + 'A',
           command->summary + 1, command->examples);
    if (command->details) printf("%s\n", command->details);
    puts("Input and output:");
    for (const flag_t *flag = command->flags; flag < command->flags + MAX_FLAGS && flag->name;
         flag++)
        print_flag("", flag->name, flag->value, flag->help);
    if (reads_data(command))
        print_flag("", "sheet", "NAME", "the sheet of an .xlsx file, by its name or number");
    if (!command->writes_page)
        print_flag("", "html", NULL, "print HTML, whose tables paste into a word processor");
    print_flag("", "json", NULL, "print JSON, for programs; errors too");
    const char *const *subjects = logit_table_texts(options, "subject");
    for (int64_t row = 0; row < logit_table_n_rows(options); row++) {
        if (!row || strcmp(subjects[row], subjects[row - 1]) != 0) printf("\n%s:\n", subjects[row]);
        print_option(options, row);
    }
    logit_table_free(options);
    return LOGIT_OK;
}
