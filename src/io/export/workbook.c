/* A workbook is a zip file. Its members are stored, since the library has no zlib. */
#include "io/export/workbook.h"

#include <string.h>

#define XML "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
#define SCHEMAS "http://schemas.openxmlformats.org/"
#define SPREADSHEET "xmlns=\"" SCHEMAS "spreadsheetml/2006/main\""
#define DOCUMENT_RELATIONS SCHEMAS "officeDocument/2006/relationships"
#define RELATION(type, target)                                                                     \
    XML "<Relationships xmlns=\"" SCHEMAS                                                          \
        "package/2006/relationships\"><Relationship Id=\"rId1\" "                                  \
        "Type=\"" DOCUMENT_RELATIONS "/" type "\" Target=\"" target "\"/></Relationships>"
#define MEDIA "application/vnd.openxmlformats-"

static const char *const fixed_members[][2] = {
    {"[Content_Types].xml",
     XML "<Types xmlns=\"" SCHEMAS "package/2006/content-types\">"
         "<Default Extension=\"rels\" ContentType=\"" MEDIA "package.relationships+xml\"/>"
         "<Override PartName=\"/xl/workbook.xml\" ContentType=\"" MEDIA
         "officedocument.spreadsheetml.sheet.main+xml\"/>"
         "<Override PartName=\"/xl/worksheets/sheet1.xml\" ContentType=\"" MEDIA
         "officedocument.spreadsheetml.worksheet+xml\"/></Types>"},
    {"_rels/.rels", RELATION("officeDocument", "xl/workbook.xml")},
    {"xl/_rels/workbook.xml.rels", RELATION("worksheet", "worksheets/sheet1.xml")},
    {"xl/workbook.xml", XML "<workbook " SPREADSHEET " xmlns:r=\"" DOCUMENT_RELATIONS "\"><sheets>"
                            "<sheet name=\"Risk\" sheetId=\"1\" r:id=\"rId1\"/></sheets>"
                            "<calcPr fullCalcOnLoad=\"1\"/></workbook>"},
};

static uint32_t crc32_of(const char *text)
{
    uint32_t crc = UINT32_MAX;
    for (; *text; text++) {
        crc ^= (unsigned char)*text;
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    return ~crc;
}

static void add_little_endian(lg_text_t *out, int64_t value, int size)
{
    for (int k = 0; k < size; k++) lg_text_add_byte(out, (char)(value >> 8 * k & 0xFF));
}

/* The fields that a member's header shares with its entry in the directory (PKWARE's APPNOTE,
 * sections 4.3.7 and 4.3.12). */
static void add_description(lg_text_t *out, const char *name, const char *text)
{
    enum { VERSION = 20, FIRST_DAY_OF_1980 = 0x21 };
    add_little_endian(out, VERSION, 8); /* and no flags, compression or time */
    add_little_endian(out, FIRST_DAY_OF_1980, 2);
    add_little_endian(out, crc32_of(text), 4);
    add_little_endian(out, (int64_t)strlen(text), 4);
    add_little_endian(out, (int64_t)strlen(text), 4);
    add_little_endian(out, (int64_t)strlen(name), 4); /* and no extra field */
}

static void add_member(const char *name, const char *text, lg_text_t *out, lg_text_t *directory)
{
    lg_text_append(directory, "PK\1\2\24", 6);
    add_description(directory, name, text);
    lg_text_repeat(directory, 0, 10); /* no comment or attributes */
    add_little_endian(directory, out->length, 4);
    lg_text_add(directory, name);
    lg_text_add(out, "PK\3\4");
    add_description(out, name, text);
    lg_text_add(out, name);
    lg_text_add(out, text);
}

void lg_write_workbook(const lg_text_t *sheet, lg_text_t *out)
{
    lg_text_t whole = {0}, directory = {0};
    lg_text_add(&whole, XML "<worksheet " SPREADSHEET ">");
    lg_text_join(&whole, sheet);
    lg_text_add(&whole, "</worksheet>");
    for (int k = 0; k < LG_COUNT(fixed_members); k++)
        add_member(fixed_members[k][0], fixed_members[k][1], out, &directory);
    if (!(out->failed |= whole.failed))
        add_member("xl/worksheets/sheet1.xml", whole.bytes, out, &directory);
    const int64_t start = out->length;
    lg_text_join(out, &directory);
    lg_text_add(out, "PK\5\6");
    add_little_endian(out, 0, 4);
    add_little_endian(out, LG_COUNT(fixed_members) + 1, 2);
    add_little_endian(out, LG_COUNT(fixed_members) + 1, 2);
    add_little_endian(out, directory.length, 4);
    add_little_endian(out, start, 6); /* and no comment */
    lg_text_free(&whole);
    lg_text_free(&directory);
}
