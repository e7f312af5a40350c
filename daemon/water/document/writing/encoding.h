// A draft's decoded text, back in the encoding of its file. Failures are the draft's.
#pragma once
#include "water/document/writing/draft.h"

#include <iconv.h>

// A place in the decoded text, and the same place in the file.
typedef struct cg_file_place {
    size_t decoded, raw;
} cg_file_place;

cg_file_place cg_file_place_first(const cg_draft *draft);
cg_file_place cg_file_place_advance(const cg_draft *draft, cg_file_place at, size_t to);

typedef struct cg_encoder {
    cg_draft *draft;
    iconv_t converter;
    size_t unit_bytes;
    struct cg_spelling *spellings; // [spelling_count] sorted, in the draft's memory
    size_t spelling_count;
} cg_encoder;

// The caller closes an encoder that has opened.
cg_status cg_encoder_open(cg_encoder *encoder, cg_draft *draft);
void cg_encoder_close(cg_encoder *encoder);

static inline bool cg_parts_words(char byte)
{
    return (unsigned char)byte <= ' ' || byte == '"' || byte == ';';
}

// Appends a text of whole words. One that the file has already keeps its bytes, and one that the encoding cannot
// hold is refused.
void cg_encode(const cg_encoder *encoder, cg_span text, cg_bytes *out);
