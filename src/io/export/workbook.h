/* The least of an Excel workbook (ECMA-376) that holds one worksheet. */
#ifndef LG_IO_EXPORT_WORKBOOK_H
#define LG_IO_EXPORT_WORKBOOK_H

#include "base/text.h"

/* Appends the bytes of a file. `sheet` is the XML within the worksheet's root. */
void lg_write_workbook(const lg_text_t *sheet, lg_text_t *out);

#endif
