#include "proto/frame.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    READ_BYTES = 64 << 10,
    LARGE_LINE_BYTES = 256 << 10, // from here a line keeps the buffer that it arrived in
    HUGE_PAGE_BYTES = 2 << 20,
};

void cg_message_free(cg_message *message)
{
    free(message->text);
    if (message->lender)
        message->lender->give_back(message->lender);
    else
        free(message->payload.data);
    *message = (cg_message){0};
}

void cg_framer_free(cg_framer *framer)
{
    cg_bytes_free(&framer->input);
    cg_message_free(&framer->partial);
    framer->start = 0;
    framer->payload_filled = 0;
}

static bool awaits_payload(const cg_framer *framer)
{
    return framer->payload_filled < framer->partial.payload.size;
}

char *cg_framer_space(cg_framer *framer, size_t *size)
{
    if (awaits_payload(framer)) {
        *size = framer->partial.payload.size - framer->payload_filled;
        return framer->partial.payload.data + framer->payload_filled;
    }
    cg_bytes *input = &framer->input;
    if (framer->start > 0) {
        input->size -= framer->start;
        memmove(input->data, input->data + framer->start, input->size);
        framer->start = 0;
    }
    char *room = cg_bytes_room(input, READ_BYTES);
    *size = room ? READ_BYTES : 0;
    return room;
}

void cg_framer_advance(cg_framer *framer, size_t count)
{
    if (awaits_payload(framer))
        framer->payload_filled += count;
    else
        framer->input.size += count;
}

void cg_framer_end(cg_framer *framer)
{
    if (!awaits_payload(framer) && framer->input.size > framer->start)
        cg_bytes_append(&framer->input, "\n", 1);
}

size_t cg_framer_pending(const cg_framer *framer)
{
    return framer->input.size - framer->start + framer->partial.text_size + framer->payload_filled;
}

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory for the message");
}

// Moves the next `size` bytes of input, which a newline follows, to the partial message.
static cg_status detach_line(cg_framer *framer, size_t size, cg_error *err)
{
    cg_bytes *input = &framer->input;
    char *text = NULL;
    if (framer->start == 0 && size >= LARGE_LINE_BYTES) {
        cg_bytes rest = {0};
        cg_bytes_append(&rest, input->data + size + 1, input->size - size - 1);
        if (rest.status != CG_OK)
            return no_memory(err);
        text = input->data;
        *input = rest;
    } else {
        text = malloc(size + 1);
        if (!text)
            return no_memory(err);
        memcpy(text, input->data + framer->start, size);
        framer->start += size + 1;
    }
    text[size] = '\0';
    framer->partial.text = text;
    framer->partial.text_size = size;
    return CG_OK;
}

// Leaves partial.text NULL until a whole line is there.
static cg_status take_line(cg_framer *framer, cg_error *err)
{
    const cg_bytes *input = &framer->input;
    cg_scan *scan = &framer->partial.scan;
    while (framer->start < input->size && input->data[framer->start] && strchr(" \t\r\n", input->data[framer->start]))
        framer->start++;
    if (framer->start == input->size)
        return CG_OK;

    const char *line = input->data + framer->start;
    size_t size = input->size - framer->start;
    const char *newline = memchr(line + scan->position, '\n', size - scan->position);
    if (newline)
        size = (size_t)(newline - line);
    cg_scan_line(scan, line, size);

    bool too_long = framer->max_line_bytes && size > framer->max_line_bytes;
    if (too_long) {
        // The head of the line is kept for the sake of its id.
        framer->partial.text = strndup(line, size < READ_BYTES ? size : READ_BYTES);
        framer->partial.text_size = framer->partial.text ? strlen(framer->partial.text) : 0;
        return cg_fail(err, CG_ERR_LIMIT,
                       "the message's line passes the limit of %zu bytes (message_bytes); send bulk data as a binary "
                       "payload",
                       framer->max_line_bytes);
    }
    return newline ? detach_line(framer, size, err) : CG_OK;
}

// Faulting in small pages one by one would take longer than reading from the socket.
static char *allocate_payload(size_t size)
{
    if (size < (size_t)2 * HUGE_PAGE_BYTES)
        return malloc(size);
    void *data = NULL;
    if (posix_memalign(&data, HUGE_PAGE_BYTES, size) != 0)
        return NULL;
    madvise(data, size - size % HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return data;
}

static cg_status begin_payload(cg_framer *framer, cg_error *err)
{
    cg_message *message = &framer->partial;
    cg_extent span = message->scan.values[CG_KEY_BYTES];
    if (span.size == 0)
        return CG_OK;
    char *end = NULL;
    double declared = strtod(message->text + span.start, &end);
    if (end != message->text + span.start + span.size || !(declared >= 0) || declared != floor(declared))
        return cg_fail_field(err, "bytes", "bytes must be a whole number, 0 or more");
    size_t limit = framer->max_payload_bytes ? framer->max_payload_bytes : (size_t)1 << 52;
    if (declared > (double)limit)
        return cg_fail(err, CG_ERR_LIMIT, "a payload of %.15g bytes passes the limit of %zu (payload_bytes)", declared,
                       limit);
    size_t size = (size_t)declared;
    if (size == 0)
        return CG_OK;

    char *data = allocate_payload(size);
    if (!data)
        return no_memory(err);
    message->payload = (cg_payload){data, size};
    size_t arrived = framer->input.size - framer->start;
    framer->payload_filled = arrived < size ? arrived : size;
    memcpy(data, framer->input.data + framer->start, framer->payload_filled);
    framer->start += framer->payload_filled;
    return CG_OK;
}

cg_status cg_framer_next(cg_framer *framer, cg_message *out, cg_error *err)
{
    *out = (cg_message){0};
    if (framer->input.status != CG_OK)
        return no_memory(err);
    if (!framer->partial.text) {
        CG_TRY(take_line(framer, err));
        if (!framer->partial.text)
            return CG_OK;
        CG_TRY(begin_payload(framer, err));
    }
    if (!awaits_payload(framer)) {
        *out = framer->partial;
        framer->partial = (cg_message){0};
        framer->payload_filled = 0;
    }
    return CG_OK;
}

cg_status cg_message_parse(const cg_message *message, cJSON **out, cg_error *err)
{
    *out = NULL;
    if (message->scan.has_nul)
        return cg_fail(err, CG_ERR_INPUT, "the message holds a NUL character; send such a file as a binary payload");
    const char *end = message->text;
    errno = 0; // cJSON fails in one way for every cause, but malloc leaves its mark
    *out = cJSON_ParseWithLengthOpts(message->text, message->text_size + 1, &end, true);
    if (*out)
        return CG_OK;
    if (errno == ENOMEM)
        return cg_fail(err, CG_ERR_MEMORY,
                       "no memory to parse a message of %zu values; arrays take less as a binary payload",
                       message->scan.elements);
    if (*end == '\0')
        return cg_fail(err, CG_ERR_INPUT, "invalid JSON: the line ends early; a message must be on one line");
    return cg_fail(err, CG_ERR_INPUT, "invalid JSON at byte %td, near '%.20s'", end - message->text + 1, end);
}
