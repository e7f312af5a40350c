#include "client/formats/image/decode.h"

#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

typedef struct source {
    const cg_input *input;
    toff_t at;
    char complaint[200]; // libtiff's first
} source;

static tmsize_t take_bytes(thandle_t handle, void *data, tmsize_t size)
{
    source *from = handle;
    const size_t left = from->at < from->input->size_bytes ? from->input->size_bytes - from->at : 0;
    const size_t count = (size_t)size < left ? (size_t)size : left;
    if (count > 0)
        memcpy(data, from->input->bytes + from->at, count);
    from->at += count;
    return (tmsize_t)count;
}

static toff_t size_of(thandle_t handle)
{
    return ((source *)handle)->input->size_bytes;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence)
{
    source *from = handle;
    return from->at = offset + (whence == SEEK_CUR ? from->at : whence == SEEK_END ? size_of(handle) : 0);
}

static int close_nothing(thandle_t handle)
{
    (void)handle;
    return 0;
}

__attribute__((format(printf, 3, 0))) static void on_error(thandle_t handle, const char *module, const char *format,
                                                           va_list arguments)
{
    (void)module;
    source *from = handle;
    if (from && !*from->complaint)
        vsnprintf(from->complaint, sizeof from->complaint, format, arguments);
}

static cg_status refuse(const source *from, cg_error *err)
{
    return cg_fail(err, CG_ERR_INPUT, "the TIFF image is truncated, damaged or unsupported: %s",
                   *from->complaint ? from->complaint : "its pixels cannot be read");
}

static int short_field(TIFF *tiff, uint32_t tag, int otherwise)
{
    uint16_t value = 0;
    return TIFFGetFieldDefaulted(tiff, tag, &value) ? value : otherwise;
}

// A strip or a tile, of all the channels or of one.
typedef struct piece {
    uint32_t left, top, width, height;
    int first_channel, channel_count; // as stored, so with any alpha
    char *samples;
} piece;

static void place(const piece *p, cg_image *image)
{
    const size_t sample_bytes = (size_t)image->bits / 8, channels = (size_t)image->channels;
    const size_t kept_bytes = (p->channel_count > 1 ? channels : 1) * sample_bytes;
    for (size_t y = 0; y < p->height && p->top + y < (size_t)image->height; y++) {
        for (size_t x = 0; x < p->width && p->left + x < (size_t)image->width; x++) {
            const size_t to = ((p->top + y) * (size_t)image->width + p->left + x) * channels + (size_t)p->first_channel;
            memcpy((char *)image->samples + to * sample_bytes,
                   p->samples + (y * p->width + x) * (size_t)p->channel_count * sample_bytes, kept_bytes);
        }
    }
}

static bool read_piece(TIFF *tiff, const piece *p, tmsize_t size_bytes)
{
    const uint16_t plane = (uint16_t)p->first_channel;
    if (TIFFIsTiled(tiff))
        return TIFFReadTile(tiff, p->samples, p->left, p->top, 0, plane) >= 0;
    return TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, p->top, plane), p->samples, size_bytes) >= 0;
}

// Grey and RGB samples of 8, 16 or 32 bits keep their values.
static bool read_as_stored(TIFF *tiff, cg_image *image)
{
    const bool is_planar = short_field(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    piece p = {.width = (uint32_t)image->width,
               .channel_count = is_planar ? 1 : short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1)};
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &p.width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &p.height);
    } else {
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &p.height);
        p.height = p.height < (uint32_t)image->height ? p.height : (uint32_t)image->height;
    }
    const tmsize_t size_bytes = TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
    bool is_sound = size_bytes > 0 && p.width > 0 && p.height > 0 && (p.samples = calloc((size_t)size_bytes, 1));
    for (; is_sound && p.first_channel < (is_planar ? image->channels : 1); p.first_channel++)
        for (p.top = 0; is_sound && p.top < (uint32_t)image->height; p.top += p.height)
            for (p.left = 0; is_sound && p.left < (uint32_t)image->width; p.left += p.width)
                if ((is_sound = read_piece(tiff, &p, size_bytes)))
                    place(&p, image);
    free(p.samples);
    return is_sound;
}

// Palettes, single bits, white as 0, YCbCr and CMYK become 8 bits.
static bool read_converted(TIFF *tiff, cg_image *image)
{
    const size_t count = (size_t)image->width * (size_t)image->height;
    uint32_t *pixels = malloc(count * sizeof *pixels);
    const bool is_sound = pixels && TIFFReadRGBAImageOriented(tiff, (uint32_t)image->width, (uint32_t)image->height,
                                                              pixels, image->orientation, true);
    uint8_t *to = image->samples;
    for (size_t i = 0; is_sound && i < count; i++)
        for (int channel = 0; channel < image->channels; channel++)
            *to++ = (uint8_t)(pixels[i] >> 8 * channel);
    free(pixels);
    return is_sound;
}

static cg_status read_page(TIFF *tiff, const source *from, cg_image *image, cg_error *err)
{
    uint32_t width = 0, height = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    const int meaning = short_field(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    const int bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1), format = short_field(tiff, TIFFTAG_SAMPLEFORMAT, 0);
    const int channels = meaning <= PHOTOMETRIC_MINISBLACK ? 1 : 3;
    const bool is_real = format == SAMPLEFORMAT_IEEEFP;
    const bool is_plain = (meaning == PHOTOMETRIC_MINISBLACK || meaning == PHOTOMETRIC_RGB) &&
                          short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1) >= channels;
    if (format == SAMPLEFORMAT_INT || (is_real ? bits != CG_IMAGE_REAL_BITS || !is_plain : bits > 16))
        return cg_fail(
            err, CG_ERR_INPUT,
            "the TIFF image has %s samples of %d bits; save it with unsigned ones of 8 or 16, or floats of 32",
            is_real                      ? "floating-point"
            : format == SAMPLEFORMAT_INT ? "signed"
                                         : "unsigned",
            bits);
    const bool is_kept = is_plain && bits % 8 == 0;
    CG_TRY(cg_image_create(image, (int)width, (int)height, channels, is_kept ? bits : 8, err));
    image->orientation = short_field(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    return (is_kept ? read_as_stored(tiff, image) : read_converted(tiff, image)) ? CG_OK : refuse(from, err);
}

// Passes over thumbnails, which are marked as reduced copies of a page.
static bool find_page(TIFF *tiff)
{
    uint32_t kind = 0;
    while (TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind) && (kind & FILETYPE_REDUCEDIMAGE))
        if (!TIFFReadDirectory(tiff))
            return false;
    return true;
}

cg_status cg_decode_tiff(const cg_input *input, uint64_t *page_at, cg_image *image, cg_error *err)
{
    source from = {.input = input};
    TIFFSetWarningHandler(NULL);
    TIFFSetErrorHandler(NULL);
    TIFFSetErrorHandlerExt(on_error);
    TIFF *tiff = TIFFClientOpen("TIFF", "rm", &from, take_bytes, take_bytes, seek, close_nothing, size_of, NULL, NULL);
    if (!tiff)
        return refuse(&from, err);
    const bool is_found = *page_at ? TIFFSetSubDirectory(tiff, *page_at) : find_page(tiff);
    cg_status status = is_found ? read_page(tiff, &from, image, err) : refuse(&from, err);
    *from.complaint = '\0';
    *page_at = status == CG_OK && TIFFReadDirectory(tiff) && find_page(tiff) ? TIFFCurrentDirOffset(tiff) : 0;
    if (status == CG_OK && *page_at == 0 && *from.complaint)
        status = refuse(&from, err);
    TIFFClose(tiff);
    return status;
}
