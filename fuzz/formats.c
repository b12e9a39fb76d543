/* The command's readers of other formats. The first byte chooses one. The last choice is a bare
 * worksheet, which is zipped here, as no mutation would keep a member's checksum. */
#include "fuzz.h"

#include "cli/command.h"
#include "io/export/workbook.h"

logit_status_t fail(logit_status_t status, const char *format, ...)
{
    return (void)format, status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const paths[] = {"a.gz",       "a.dta",  "a.sav", "a.xpt",
                                        "a.sas7bdat", "a.xlsx", "b.xlsx"};
    if (!size) return 0;
    conversion_t conversion = {paths[(*data - '0' + 256) % 256 % LG_COUNT(paths)]};
    lg_text_t sheet = {0}, zipped = {0};
    lg_text_append(&sheet, (const char *)data + 1, (int64_t)size - 1);
    if (*conversion.path == 'b') lg_write_workbook(&sheet, &zipped);
    const lg_text_t *file = zipped.length ? &zipped : &sheet;
    append(&conversion.file, file->bytes, (size_t)file->length);
    if (convert(&conversion) == LOGIT_OK && conversion.is_plain) {
        int64_t n_quotes = 0;
        for (size_t k = 0; k < conversion.file.size; k++)
            n_quotes += conversion.file.bytes[k] == '"';
        require(n_quotes % 2 == 0 && !memchr(conversion.file.bytes, 0, conversion.file.size));
    }
    free_conversion(&conversion);
    lg_text_free(&sheet);
    lg_text_free(&zipped);
    return 0;
}
