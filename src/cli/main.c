#include "command.h"

#include <stdio.h>
#include <string.h>

static const command_t *const commands[] = {
#define COMMAND(name) &name##_command,
#include "commands.def"
    NULL};

static void print_overview(FILE *stream)
{
    fputs("Usage: logit COMMAND [ARGUMENT]... [OPTION]...\n"
          "Logistic regression for clinical research.\n\nCommands:\n",
          stream);
    for (const command_t *const *command = commands; *command; command++)
        fprintf(stream, "  %-12s%s\n", (*command)->name, (*command)->summary);
    fputs("\n'logit COMMAND --help' lists a command's options; 'logit --version' the versions.\n"
          "Exit status: 0 done, 1 the data cannot give an answer, 2 the command line is wrong,\n"
          "3 out of memory or the output cannot be written, 130 interrupted.\n",
          stream);
}

static bool mentions(char **words, const char *flag)
{
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (!strcmp(*words, flag)) return true;
    return false;
}

static bool asks_for_help(char **words)
{
    return mentions(words, "--help") || mentions(words, "-h");
}

static logit_status_t run_command(const command_t *command, char **words)
{
    if (asks_for_help(words)) return print_help(command);
    logit_status_t status = LOGIT_OK;
    arguments_t arguments = {.command = command};
    TRY(logit_options_new(&arguments.options));
    TRY(parse_arguments(words, &arguments));
    TRY(check_plot(&arguments));
    TRY(check_files(&arguments));
    TRY(show_progress(arguments.options));
    exit_on_interrupt(arguments.json);
    TRY(convert_inputs(&arguments));
    TRY(command->run(&arguments));
done:
    erase_progress();
    if (status != LOGIT_OK) adopt_failure(command);
    logit_options_free(arguments.options);
    for (int k = 0; k < arguments.n_converted; k++) free_conversion(&arguments.converted[k]);
    return status;
}

static logit_status_t dispatch(char **words)
{
    const bool help_first = !strcmp(words[0], "help") && words[1];
    for (const command_t *const *command = commands; *command; command++)
        if (!strcmp(words[help_first], (*command)->name))
            return help_first ? print_help(*command) : run_command(*command, words + 1);
    if (asks_for_help(words) || !strcmp(words[0], "help"))
        print_overview(stdout);
    else if (mentions(words, "--version"))
        printf("logit %s\nkernels: %s\nBLAS: %s\n", logit_version(), logit_kernels(), logit_blas());
    else
        return fail(LOGIT_ERR_BAD_OPTION, "there is no command '%s'; try 'logit --help'", words[0]);
    return LOGIT_OK;
}

int main(int argc, char **argv)
{
    argv = prepare_process(argv);
    if (argc < 2 || !argv[1]) {
        print_overview(stderr);
        return 2;
    }
    const logit_status_t status = dispatch(argv + 1);
    if (status != LOGIT_OK) return report_failure(status, mentions(argv, "--json"));
    const int error = flush_output();
    if (!error) return 0;
    return report_failure(fail(LOGIT_ERR_WRITE, "cannot write the output: %s", strerror(error)),
                          false);
}
