// Cuts a stream of bytes into messages: a line of JSON, then as many raw bytes as its top-level "bytes" says.
// Large lines and payloads are read straight into the memory that the message keeps.
//
//     while (cg_framer_next(&framer, &message, err) == CG_OK && !message.text) {
//         char *space = cg_framer_space(&framer, &size);
//         cg_framer_advance(&framer, read(fd, space, size));
//     }
#pragma once
#include "proto/bytes.h"
#include "proto/scan.h"

#include <cJSON.h>

typedef struct cg_payload {
    char *data; // aligned for every dtype
    size_t size;
} cg_payload;

// The owner of a payload that is not the message's own.
typedef struct cg_lender {
    void (*give_back)(struct cg_lender *lender);
} cg_lender;

typedef struct cg_message {
    char *text; // the line, with a NUL in place of its newline
    size_t text_size;
    cg_payload payload;
    cg_lender *lender; // or NULL
    cg_scan scan;
} cg_message;

// A zeroed framer is ready for use and has no limits.
typedef struct cg_framer {
    size_t max_line_bytes, max_payload_bytes; // 0 for none; may change between messages

    cg_bytes input;
    size_t start;       // of the bytes in `input` that no message has taken
    cg_message partial; // being read; after a failure, the one at fault (its text may be NULL)
    size_t payload_filled;
} cg_framer;

void cg_framer_free(cg_framer *framer);

// Where to read to, and how much fits; NULL without memory. Call it only once cg_framer_next has no more to give.
char *cg_framer_space(cg_framer *framer, size_t *size);
void cg_framer_advance(cg_framer *framer, size_t count); // that many bytes were put in the space
void cg_framer_end(cg_framer *framer);                   // end of input: a last line needs no newline

// Takes the next whole message, skipping blank lines; out->text is NULL if there is none yet. A failure
// (CG_ERR_INPUT, CG_ERR_LIMIT, CG_ERR_MEMORY) breaks the framing for good.
cg_status cg_framer_next(cg_framer *framer, cg_message *out, cg_error *err);

size_t cg_framer_pending(const cg_framer *framer); // bytes received of messages not yet taken

void cg_message_free(cg_message *message);

// Parses the line; the caller frees *out with cJSON_Delete. Unlike cJSON alone, it refuses trailing text and NUL
// characters. Fails with CG_ERR_INPUT or CG_ERR_MEMORY. Bound message->scan's counts first if the sender is not
// trusted.
cg_status cg_message_parse(const cg_message *message, cJSON **out, cg_error *err);
