#include "proto/writer.h"

#include "proto/format.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

enum { PAYLOAD_ALIGNMENT = 8 };

void cg_writer_free(cg_writer *writer)
{
    cg_bytes_free(&writer->text);
    cg_bytes_free(&writer->payload);
    *writer = (cg_writer){.text = writer->text, .payload = writer->payload, .binary = writer->binary};
}

cg_status cg_writer_status(const cg_writer *writer)
{
    return writer->text.status != CG_OK ? writer->text.status : writer->payload.status;
}

static void put(cg_writer *writer, char c)
{
    char *room = cg_bytes_room(&writer->text, 1);
    if (room) {
        *room = c;
        writer->text.size++;
    }
}

// The length of the character at `text` if it can stand in a JSON string as it is; otherwise 0.
static size_t plain_length(const unsigned char *text, size_t size)
{
    unsigned lead = text[0];
    if (lead < 0x80)
        return lead >= ' ' && lead != '"' && lead != '\\';
    size_t length = 2U + (lead >= 0xE0) + (lead >= 0xF0);
    if (lead < 0xC2 || lead > 0xF4 || length > size)
        return 0;
    unsigned code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

static void put_escape(cg_writer *writer, unsigned char byte)
{
    static const char special[] = "\"\\\n\r\t";
    static const char letters[] = "\"\\nrt";
    const char *found = memchr(special, byte, sizeof special - 1);
    char escape[8];
    int length = found ? snprintf(escape, sizeof escape, "\\%c", letters[found - special])
                       : snprintf(escape, sizeof escape, "\\u%04x", byte);
    cg_bytes_append(&writer->text, escape, (size_t)length);
}

static void put_quoted(cg_writer *writer, const char *text, size_t size)
{
    const unsigned char *bytes = (const unsigned char *)text;
    size_t written = 0;
    put(writer, '"');
    for (size_t i = 0; i < size;) {
        size_t length = plain_length(bytes + i, size - i);
        i += length;
        if (length == 0) {
            cg_bytes_append(&writer->text, text + written, i - written);
            put_escape(writer, bytes[i]);
            written = ++i;
        }
    }
    if (size > written)
        cg_bytes_append(&writer->text, text + written, size - written);
    put(writer, '"');
}

static void begin_value(cg_writer *writer, const char *key)
{
    if (writer->has_value)
        put(writer, ',');
    writer->has_value = true;
    if (key) {
        put_quoted(writer, key, strlen(key));
        put(writer, ':');
    }
}

static void begin_level(cg_writer *writer, const char *key, bool list)
{
    assert(writer->depth < 64);
    begin_value(writer, key);
    put(writer, list ? '[' : '{');
    writer->lists = writer->lists << 1 | list;
    writer->depth++;
    writer->has_value = false;
}

void cg_write_object(cg_writer *writer, const char *key)
{
    begin_level(writer, key, false);
}

void cg_write_list(cg_writer *writer, const char *key)
{
    begin_level(writer, key, true);
}

void cg_write_end(cg_writer *writer)
{
    assert(writer->depth > 0);
    put(writer, writer->lists & 1 ? ']' : '}');
    writer->lists >>= 1;
    writer->depth--;
    writer->has_value = true;
}

void cg_write_finish(cg_writer *writer)
{
    while (writer->depth > 1)
        cg_write_end(writer);
    if (writer->payload.size > 0)
        cg_write_int(writer, writer->payload.is_borrowed ? "shared_bytes" : "bytes", (int64_t)writer->payload.size);
    if (writer->payload.is_borrowed && writer->payload.status == CG_OK)
        cg_bytes_free(&writer->payload);
    if (writer->depth > 0)
        cg_write_end(writer);
    put(writer, '\n');
}

void cg_write_string(cg_writer *writer, const char *key, const char *string)
{
    if (string)
        cg_write_text(writer, key, string, strlen(string));
    else
        cg_write_null(writer, key);
}

void cg_write_text(cg_writer *writer, const char *key, const char *text, size_t size)
{
    begin_value(writer, key);
    put_quoted(writer, text, size);
}

void cg_write_raw(cg_writer *writer, const char *key, const char *json, size_t size)
{
    begin_value(writer, key);
    cg_bytes_append(&writer->text, json, size);
}

void cg_write_double(cg_writer *writer, const char *key, double value)
{
    char text[CG_NUMBER_BYTES];
    cg_write_raw(writer, key, text, cg_format_double(value, text));
}

void cg_write_int(cg_writer *writer, const char *key, int64_t value)
{
    char text[CG_NUMBER_BYTES];
    cg_write_raw(writer, key, text, cg_format_int(value, text));
}

void cg_write_bool(cg_writer *writer, const char *key, bool value)
{
    const char *word = value ? "true" : "false";
    cg_write_raw(writer, key, word, strlen(word));
}

void cg_write_null(cg_writer *writer, const char *key)
{
    cg_write_raw(writer, key, "null", strlen("null"));
}

static size_t format_element(cg_dtype dtype, const void *values, size_t index, char *text)
{
    switch (dtype) {
    case CG_F64:
        return cg_format_double(((const double *)values)[index], text);
    case CG_F32:
        return cg_format_float(((const float *)values)[index], text);
    case CG_I64:
        return cg_format_int(((const int64_t *)values)[index], text);
    case CG_I32:
        return cg_format_int(((const int32_t *)values)[index], text);
    case CG_U16:
        return cg_format_int(((const uint16_t *)values)[index], text);
    default:
        return cg_format_int(((const uint8_t *)values)[index], text);
    }
}

static void put_row(cg_writer *writer, cg_dtype dtype, const void *values, size_t first, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *room = cg_bytes_room(&writer->text, 1 + CG_NUMBER_BYTES);
        if (!room)
            return;
        size_t comma = i > 0;
        room[0] = ',';
        writer->text.size += comma + format_element(dtype, values, first + i, room + comma);
    }
}

static void put_lists(cg_writer *writer, const char *key, cg_dtype dtype, const void *values, cg_shape shape)
{
    size_t begun[CG_MAX_RANK] = {0}; // of the lists inside the one that is open on each axis
    size_t first = 0;
    cg_write_list(writer, key);
    for (int axis = 0; axis >= 0;) {
        bool innermost = axis == shape.rank - 1;
        if (innermost) {
            put_row(writer, dtype, values, first, shape.size[axis]);
            first += shape.size[axis];
        }
        if (innermost || begun[axis] == shape.size[axis]) {
            cg_write_end(writer);
            begun[axis--] = 0;
        } else {
            begun[axis++]++;
            cg_write_list(writer, NULL);
        }
    }
}

void cg_write_array(cg_writer *writer, const char *key, cg_dtype dtype, const void *values, cg_shape shape)
{
    assert(shape.rank >= 1 && shape.rank <= CG_MAX_RANK);
    if (!writer->binary) {
        put_lists(writer, key, dtype, values, shape);
        return;
    }
    void *place = cg_write_reference(writer, key, dtype, shape);
    size_t size = cg_shape_count(shape) * cg_dtype_bytes(dtype);
    if (place && size > 0)
        memcpy(place, values, size);
}

void cg_write_doubles(cg_writer *writer, const char *key, const double *values, size_t count)
{
    cg_write_array(writer, key, CG_F64, values, (cg_shape){1, {count}});
}

void cg_write_reference_members(cg_writer *writer, cg_dtype dtype, cg_shape shape, size_t offset_bytes)
{
    cg_write_string(writer, "dtype", cg_dtype_name(dtype));
    cg_write_int(writer, "offset", (int64_t)offset_bytes);
    cg_write_int(writer, "count", (int64_t)cg_shape_count(shape));
    if (shape.rank > 1) {
        cg_write_list(writer, "shape");
        for (int axis = 0; axis < shape.rank; axis++)
            cg_write_int(writer, NULL, (int64_t)shape.size[axis]);
        cg_write_end(writer);
    }
}

void *cg_write_reference(cg_writer *writer, const char *key, cg_dtype dtype, cg_shape shape)
{
    static const char zeros[PAYLOAD_ALIGNMENT] = {0};
    cg_bytes_append(&writer->payload, zeros, -writer->payload.size % PAYLOAD_ALIGNMENT);
    size_t count = cg_shape_count(shape);

    cg_write_object(writer, key);
    cg_write_reference_members(writer, dtype, shape, writer->payload.size);
    cg_write_end(writer);

    char *place = cg_bytes_room(&writer->payload, count * cg_dtype_bytes(dtype));
    if (place)
        writer->payload.size += count * cg_dtype_bytes(dtype);
    return place;
}

void cg_write_file(cg_writer *writer, const char *key, const void *content, size_t size)
{
    void *place = cg_write_reference(writer, key, CG_U8, (cg_shape){1, {size}});
    if (place && size > 0)
        memcpy(place, content, size);
}
