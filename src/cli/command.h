/* What the subcommands share. The command uses only the library's public headers. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "formats/formats.h"

#include <liblogit/logit.h>

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { MAX_OPERANDS = 4, MAX_FLAGS = 16 };

/* What the command does with the file that a flag names. Only a PIPED output may be "-". */
typedef enum { NOT_A_FILE, INPUT, OUTPUT, PIPED } file_role_t;

/* A flag that the command handles itself, not through the library's options. */
typedef struct flag {
    const char *name;
    const char *value; /* its name in the help */
    const char *help;
    file_role_t role;
} flag_t;

typedef struct arguments arguments_t;

typedef struct command {
    const char *name, *operands, *summary;
    int min_operands, max_operands;
    int n_inputs;      /* how many of the first operands are files to read */
    const char *steps; /* the library options of these steps become flags */
    flag_t flags[MAX_FLAGS];
    const char *examples, *details; /* start the help; the second may be NULL */
    bool writes_page;               /* so it has no --html */
    logit_status_t (*run)(const arguments_t *arguments);
} command_t;

struct arguments {
    const command_t *command;
    int n_operands;
    const char *operands[MAX_OPERANDS];
    const char *flag_values[MAX_FLAGS];
    bool json, html;
    logit_options_t *options; /* shared among the command's steps */

    /* For files that are not CSV. */
    const char *sheet, *encoding;
    bool has_commas;   /* as the decimal mark */
    bool has_codebook; /* whose labels stand in place of a file's own */
    int n_converted;
    conversion_t converted[MAX_OPERANDS + MAX_FLAGS];
};

static inline bool reads_data(const command_t *command)
{
    return strstr(command->steps, "read");
}

logit_status_t parse_arguments(char **words, arguments_t *arguments);
logit_status_t print_help(const command_t *command);

/* The value of one of the command's own flags, or NULL if it was not given. */
const char *flag_value(const arguments_t *arguments, const char *name);

/* Fails with a message of the command's own. */
logit_status_t fail(logit_status_t status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Rewrites the library's names for the command's options, in place. */
void spell_options_as_flags(const command_t *command, char *message);

/* Makes the library's latest failure the command's own, in the command's terms. */
void adopt_failure(const command_t *command);

/* Prints the latest failure, and returns the exit status for it. */
int report_failure(logit_status_t status, bool json);

/* Refuses an output that would replace an input or another output, or mix with the summary. */
logit_status_t check_files(const arguments_t *arguments);

/* Reads any inputs that are not CSV, which the library then finds in the options. */
logit_status_t convert_inputs(arguments_t *arguments);

/* Draws a bar on standard error, if that is a terminal, once the run has lasted a moment. */
logit_status_t show_progress(logit_options_t *options);

#define TABLE_FLAG                                                                                 \
    {                                                                                              \
        "table", "NAME", "print only this table, as CSV unless --html is given"                    \
    }

/* What --json or --html asks for, or else `usual`. */
logit_format_t chosen_format(const arguments_t *arguments, logit_format_t usual);

/* All of it, or the table that --table names. */
logit_status_t print_result(const arguments_t *arguments, const logit_result_t *result);

/* The flags of a command that can draw its result. `what` says what it draws. */
/* clang-format off */
#define PLOT_FLAGS(what)                                                                           \
    {"plot", "FILE", "draw " what " in this SVG file", OUTPUT},                                    \
    {"plot-kind", "NAME,...", "the plots to draw, as panels; else all that apply"},                \
    {"plot-title", "TEXT", "a heading for the picture"}
/* clang-format on */

/* Viewers go by the ending, so SVG in a file called roc.png would not open. */
bool has_other_ending(const char *path, const char *wanted);

/* Refuses, before any work is done, flags for a plot that cannot be honoured. */
logit_status_t check_plot(const arguments_t *arguments);

/* Draws the result, if --plot was given. */
logit_status_t write_plot(const arguments_t *arguments, const logit_result_t *result);

/* What cv and validate share: reading the data, saving the model and printing the result. */
typedef logit_status_t resampler_t(const logit_dataset_t *data, const logit_options_t *options,
                                   logit_result_t **out, logit_model_t **model);
logit_status_t run_resampling(const arguments_t *arguments, resampler_t *resample);

/* What describe, effects and screen share. */
typedef logit_status_t tabulator_t(const char *path, const char *formula,
                                   const logit_options_t *options, logit_result_t **out);
logit_status_t run_table(const arguments_t *arguments, tabulator_t *tabulate);

/* From system_posix.c or system_windows.c, which have all of the command's system calls. */

/* Sets up the standard streams, signals and the BLAS. Takes main()'s words, and gives them as the
 * library wants them. */
char **prepare_process(char **words);

/* As fopen(), to read bytes. On Windows that would not take UTF-8. */
FILE *open_to_read(const char *path);

/* Gives 0, or the errno of a failure to write standard output. */
int flush_output(void);

/* As fputs(), for text that may be more than ASCII. */
void print_text(FILE *stream, const char *text);

/* From now on, Ctrl-C ends the process with status 130. It, SIGHUP and SIGTERM wait for any file
 * that is being written. */
void exit_on_interrupt(bool json);
#define INTERRUPTED_AS_TEXT "logit: interrupted\n"
#define INTERRUPTED_AS_JSON "{\"error\": {\"code\": \"cancelled\", \"message\": \"interrupted\"}}\n"

double seconds_now(void);
bool errors_go_to_terminal(void);

/* Replaces the line on standard error, unless the process is a background job. */
void draw_progress(const char *line);
void erase_progress(void);

/* Whether the path is such as /dev/fd/7, and nothing is open as that. */
bool names_closed_descriptor(const char *path);

#define TRY(call)                                                                                  \
    do {                                                                                           \
        if ((status = (call)) != LOGIT_OK) goto done;                                              \
    } while (0)

#define COMMAND(name) extern const command_t name##_command;
#include "commands.def"
#undef COMMAND

#endif
