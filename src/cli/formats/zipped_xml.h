/* The XML members of a zip file in memory, through minizip and Expat. */
#ifndef CLI_ZIPPED_XML_H
#define CLI_ZIPPED_XML_H

#include "formats.h"

typedef struct archive {
    const buffer_t *file;
    size_t position;
    void *zip;
    size_t budget; /* how many more bytes may be unpacked */
} archive_t;

/* Names come without their prefixes. `end` gets the text since the last tag. */
typedef struct xml_handlers {
    void (*start)(void *context, const char *name, const char **attributes);
    void (*end)(void *context, const char *name, const char *text);
} xml_handlers_t;

/* Start from {file, .budget}. Returns whether it is a zip file. */
bool open_archive(archive_t *archive);
void close_archive(archive_t *archive);

bool has_member(archive_t *archive, const char *member);

/* Stops early once `*stop` is not LOGIT_OK. Gives LOGIT_ERR_BAD_FILE or LOGIT_ERR_LIMIT, with no
 * message. Either handler may be NULL. */
logit_status_t parse_member(archive_t *archive, const char *member, xml_handlers_t handlers,
                            void *context, const logit_status_t *stop);

/* Empty if there is none. */
const char *attribute(const char **attributes, const char *name);

#endif
