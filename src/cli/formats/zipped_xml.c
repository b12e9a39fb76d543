#include "zipped_xml.h"

#include <expat.h>
#include <stdlib.h>
#include <string.h>
#include <unzip.h>

enum { BLOCK = 1 << 16, ANY_CASE = 2, DEEPEST = 100 };

static voidpf open_bytes(voidpf archive, const void *name, int mode)
{
    return (void)name, (void)mode, archive;
}

static uLong read_bytes(voidpf context, voidpf stream, void *out, uLong size)
{
    archive_t *archive = ((void)stream, context);
    const size_t left = archive->file->size - archive->position, taken = size < left ? size : left;
    if (taken) memcpy(out, archive->file->bytes + archive->position, taken);
    archive->position += taken;
    return (uLong)taken;
}

static ZPOS64_T tell(voidpf archive, voidpf stream)
{
    return (void)stream, ((archive_t *)archive)->position;
}

static long seek(voidpf context, voidpf stream, ZPOS64_T offset, int origin)
{
    archive_t *archive = ((void)stream, context);
    offset += origin == ZLIB_FILEFUNC_SEEK_SET   ? 0
              : origin == ZLIB_FILEFUNC_SEEK_CUR ? archive->position
                                                 : archive->file->size;
    if (offset > archive->file->size) return -1;
    archive->position = offset;
    return 0;
}

static int succeed(voidpf archive, voidpf stream)
{
    return (void)archive, (void)stream, 0;
}

bool open_archive(archive_t *archive)
{
    zlib_filefunc64_def functions = {open_bytes, read_bytes, NULL,    tell,
                                     seek,       succeed,    succeed, archive};
    return (archive->zip = unzOpen2_64("", &functions));
}

void close_archive(archive_t *archive)
{
    if (archive->zip) unzClose(archive->zip);
}

bool has_member(archive_t *archive, const char *member)
{
    return unzLocateFile(archive->zip, member, ANY_CASE) == UNZ_OK;
}

static const char *without_prefix(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (!strcmp(without_prefix(*attributes), name)) return attributes[1];
    return "";
}

typedef struct {
    XML_Parser parser;
    xml_handlers_t handlers;
    void *context;
    buffer_t text;
    int depth;
} parsing_t;

static void start(void *context, const char *name, const char **attributes)
{
    parsing_t *parsing = context;
    parsing->text.size = 0;
    if (++parsing->depth > DEEPEST) XML_StopParser(parsing->parser, XML_FALSE);
    if (parsing->handlers.start)
        parsing->handlers.start(parsing->context, without_prefix(name), attributes);
}

static void end(void *context, const char *name)
{
    parsing_t *parsing = context;
    if (parsing->handlers.end)
        parsing->handlers.end(parsing->context, without_prefix(name),
                              parsing->text.size ? parsing->text.bytes : "");
    parsing->text.size = 0, parsing->depth--;
}

static void add_text(void *context, const char *text, int size)
{
    append(&((parsing_t *)context)->text, text, (size_t)size);
}

/* No workbook has one, and its entities could expand without end. */
static void refuse_doctype(void *context, const char *name, const char *system, const char *public,
                           int internal)
{
    (void)name, (void)system, (void)public, (void)internal;
    XML_StopParser(((parsing_t *)context)->parser, XML_FALSE);
}

static logit_status_t feed(archive_t *archive, parsing_t *parsing, const logit_status_t *stop)
{
    for (int size = 1; size && !*stop;) {
        void *block = XML_GetBuffer(parsing->parser, BLOCK);
        if (!block || parsing->text.status) return LOGIT_ERR_MEMORY;
        size = unzReadCurrentFile(archive->zip, block, BLOCK);
        if (size < 0 || XML_ParseBuffer(parsing->parser, size, !size) != XML_STATUS_OK)
            return LOGIT_ERR_BAD_FILE;
    }
    return LOGIT_OK;
}

/* minizip gives no more bytes than the directory declares. */
logit_status_t parse_member(archive_t *archive, const char *member, xml_handlers_t handlers,
                            void *context, const logit_status_t *stop)
{
    unz_file_info64 info;
    if (!has_member(archive, member) ||
        unzGetCurrentFileInfo64(archive->zip, &info, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK)
        return LOGIT_ERR_BAD_FILE;
    if (info.uncompressed_size > archive->budget) return LOGIT_ERR_LIMIT;
    archive->budget -= info.uncompressed_size;
    if (unzOpenCurrentFile(archive->zip) != UNZ_OK) return LOGIT_ERR_BAD_FILE;
    parsing_t parsing = {XML_ParserCreate(NULL), handlers, context};
    logit_status_t status = LOGIT_ERR_MEMORY;
    if (parsing.parser) {
        XML_SetUserData(parsing.parser, &parsing);
        XML_SetElementHandler(parsing.parser, start, end);
        XML_SetCharacterDataHandler(parsing.parser, add_text);
        XML_SetStartDoctypeDeclHandler(parsing.parser, refuse_doctype);
        status = feed(archive, &parsing, stop);
        XML_ParserFree(parsing.parser);
    }
    free(parsing.text.bytes);
    const bool is_whole = unzCloseCurrentFile(archive->zip) == UNZ_OK; /* by its checksum */
    return status == LOGIT_OK && !is_whole ? LOGIT_ERR_BAD_FILE : status;
}
