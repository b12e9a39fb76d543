/* Writing SVG and HTML, in which users' text must stay text. */
#ifndef LG_BASE_MARKUP_H
#define LG_BASE_MARKUP_H

#include "base/memory.h"
#include "base/readable.h"

/* As lg_text_printf(), but the format is markup and every %s is escaped, for content and for
 * attributes in double quotes. It knows %s, %d, %lld, %f, %g and %%, with flags and precision. */
void lg_markup(lg_text_t *text, const char *format, ...) LG_PRINTF(2);

/* Reads the character that markup shows for the next bytes, and steps over them: U+FFFD for bad
 * UTF-8, for what XML forbids, and for what would reorder the text around it. */
int32_t lg_next_shown(const char **at);

/* Plain text in `arena`. If there is no memory it is "", and `owner` is marked as failed. */
const char *lg_phrase(lg_text_t *owner, lg_arena_t *arena, const char *format, ...) LG_PRINTF(3);

#endif
