/* The writers behind logit_table_format() and logit_result_format(). */
#ifndef LG_IO_WRITE_H
#define LG_IO_WRITE_H

#include "base/result.h"
#include "base/team.h"
#include "base/text.h"

void lg_write_table_text(const logit_table_t *table, lg_text_t *text);
void lg_write_result_text(const logit_result_t *result, lg_text_t *text);

void lg_write_table_json(const logit_table_t *table, lg_text_t *text);
void lg_write_result_json(const logit_result_t *result, lg_text_t *text);

logit_status_t lg_write_csv_rows(const logit_table_t *table, bool header, lg_team_t *team,
                                 lg_text_t *text);

#endif
