/* Giving the library, as CSV, those of a command's inputs that are in other formats. */
#include "command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static logit_status_t load(const char *path, buffer_t *out)
{
    enum { BLOCK = 1 << 20 };
    FILE *file = open_to_read(path);
    for (char *room; file && !feof(file) && !ferror(file) && (room = reserve(out, BLOCK));)
        out->size += fread(room, 1, BLOCK, file);
    const int error = !file || ferror(file) ? errno : 0;
    if (file) fclose(file);
    if (error) return fail(LOGIT_ERR_BAD_FILE, "cannot read %s: %s", path, strerror(error));
    return out->status ? fail(out->status, "there is not enough memory to read %s", path)
                       : LOGIT_OK;
}

/* Pointers to the items, and then NULL. */
static logit_status_t list_items(const buffer_t *items, buffer_t *list)
{
    for (size_t at = 0; at < items->size; at += strlen(items->bytes + at) + 1)
        append(list, &(const char *){items->bytes + at}, sizeof(const char *));
    append(list, &(const char *){NULL}, sizeof(const char *));
    return list->status || items->status
               ? fail(LOGIT_ERR_MEMORY, "there is not enough memory for the labels")
               : LOGIT_OK;
}

static logit_status_t add_items(logit_options_t *options, const char *name, const buffer_t *items)
{
    buffer_t list = {0};
    logit_status_t status = list_items(items, &list);
    if (items->size && status == LOGIT_OK)
        status =
            logit_options_add_names(options, name, (int64_t)(list.size / sizeof(const char *)) - 1,
                                    (const char **)list.bytes);
    free(list.bytes);
    return status;
}

static logit_status_t convert_input(arguments_t *arguments, const char *path)
{
    if (!path || !needs_conversion(path)) return LOGIT_OK;
    logit_status_t status = LOGIT_OK;
    conversion_t *input = &arguments->converted[arguments->n_converted++];
    *input = (conversion_t){path, arguments->sheet, arguments->encoding, arguments->has_commas};
    TRY(load(path, &input->file));
    TRY(convert(input));
    TRY(list_items(&input->codes, &input->code_list));
    TRY(logit_options_add_file(arguments->options, path, input->file.bytes,
                               (int64_t)input->file.size, input->is_plain,
                               (const char **)input->code_list.bytes));
    status = add_items(arguments->options, "value_labels", &input->value_labels);
    if (!status && strstr(arguments->command->steps, "label") && !arguments->has_codebook)
        status = add_items(arguments->options, "label", &input->labels);
    if (status == LOGIT_ERR_BAD_OPTION)
        status = fail(LOGIT_ERR_BAD_FILE,
                      "the labels in %s are not UTF-8; name its encoding with --encoding", path);
done:
    return status;
}

logit_status_t convert_inputs(arguments_t *arguments)
{
    const command_t *command = arguments->command;
    logit_status_t status = LOGIT_OK;
    if (!reads_data(command)) return LOGIT_OK;
    for (int k = 0; k < arguments->n_operands && k < command->n_inputs; k++)
        TRY(convert_input(arguments, arguments->operands[k]));
    for (int k = 0; k < MAX_FLAGS; k++)
        if (command->flags[k].role == INPUT)
            TRY(convert_input(arguments, arguments->flag_values[k]));
    if (arguments->sheet && !arguments->n_converted)
        TRY(fail(LOGIT_ERR_BAD_OPTION, "--sheet needs an .xlsx file"));
done:
    return status;
}
