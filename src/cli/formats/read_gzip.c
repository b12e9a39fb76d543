#include "../command.h"
#include "formats.h"

#include <zlib.h>

/* A file may be several members, one after another. */
logit_status_t read_gzip(conversion_t *conversion, buffer_t *out)
{
    enum { BLOCK = 1 << 20, GZIP_ONLY = 16 };
    const Bytef *end = (const Bytef *)conversion->file.bytes + conversion->file.size;
    z_stream stream = {.next_in = (Bytef *)conversion->file.bytes};
    if (inflateInit2(&stream, MAX_WBITS + GZIP_ONLY) != Z_OK) return LOGIT_ERR_MEMORY;
    int code = Z_OK;
    while (code == Z_OK && (stream.next_out = (Bytef *)reserve(out, stream.avail_out = BLOCK))) {
        stream.avail_in = end - stream.next_in < BLOCK ? (uInt)(end - stream.next_in) : BLOCK;
        code = inflate(&stream, Z_NO_FLUSH);
        out->size += BLOCK - stream.avail_out;
        if (code == Z_STREAM_END && stream.next_in < end) code = inflateReset(&stream);
    }
    const char *why = stream.msg ? stream.msg : "it ends too soon";
    inflateEnd(&stream);
    return code == Z_STREAM_END || out->status ? LOGIT_OK
           : code == Z_MEM_ERROR
               ? LOGIT_ERR_MEMORY
               : fail(LOGIT_ERR_BAD_FILE, "%s is damaged, or is not a gzip file: %s",
                      conversion->path, why);
}
