#include "client/formats/image/decode.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// Reads the header's next number, past blanks and comments. Returns 0 for anything but one from 1 to 65,535.
static int read_number(const char **at)
{
    while (isspace((unsigned char)**at) || **at == '#')
        *at += **at == '#' ? strcspn(*at, "\n") : 1;
    char *end;
    const long number = strtol(*at, &end, 10);
    *at = end;
    return number >= 1 && number <= UINT16_MAX ? (int)number : 0;
}

cg_status cg_decode_pnm(const cg_input *input, cg_image *image, cg_error *err)
{
    const char *at = input->bytes + 2;
    const int width = read_number(&at), height = read_number(&at), largest = read_number(&at);
    if (!width || !height || !largest || !isspace((unsigned char)*at))
        return cg_fail(err, CG_ERR_INPUT, "the PNM image's header is truncated or damaged");
    int bits = 8;
    while (largest >> bits)
        bits++;
    CG_TRY(cg_image_create(image, width, height, input->bytes[1] == '5' ? 1 : 3, bits, err));

    const uint8_t *data = (const uint8_t *)at + 1;
    const size_t needed = cg_image_bytes(image), left = input->size_bytes - (size_t)(at + 1 - input->bytes);
    if (left < needed)
        return cg_fail(err, CG_ERR_INPUT, "the PNM image is truncated: it has %zu of %zu bytes of samples", left,
                       needed);
    if (bits == 8) {
        memcpy(image->samples, data, needed);
        return CG_OK;
    }
    uint16_t *samples = image->samples;
    for (size_t i = 0; i < needed / 2; i++) {
        samples[i] = (uint16_t)(data[2 * i] << 8 | data[2 * i + 1]);
        if (samples[i] > largest)
            return cg_fail(err, CG_ERR_INPUT, "the PNM image is damaged: a sample exceeds its maximum of %d", largest);
    }
    return CG_OK;
}
