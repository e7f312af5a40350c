#include "client/formats/image/decode.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

typedef struct source {
    const char *next, *end;
} source;

static void on_error(png_structp png, png_const_charp message)
{
    cg_fail(png_get_error_ptr(png), CG_ERR_INPUT, "the PNG image is truncated or damaged: %s", message);
    png_longjmp(png, 1);
}

// Warnings are about chunks that do not bear on the samples.
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void take_bytes(png_structp png, png_bytep data, size_t count)
{
    source *from = png_get_io_ptr(png);
    if (count > (size_t)(from->end - from->next))
        png_error(png, "the file ends early");
    memcpy(data, from->next, count);
    from->next += count;
}

static png_bytep row_of(const cg_image *image, int y)
{
    return (png_bytep)image->samples + cg_image_bytes(image) / (size_t)image->height * (size_t)y;
}

// libexif wants the block to begin as it does in a JPEG file.
static int orientation_of(png_structp png, png_infop info)
{
    png_uint_32 size_bytes = 0;
    png_bytep data = NULL;
    unsigned char block[1 << 16] = "Exif";
    const size_t head_bytes = 6, room_bytes = sizeof block - head_bytes;
    if (!png_get_eXIf_1(png, info, &size_bytes, &data))
        return 0;
    const size_t kept_bytes = size_bytes < room_bytes ? size_bytes : room_bytes;
    memcpy(block + head_bytes, data, kept_bytes);
    return cg_exif_orientation(block, head_bytes + kept_bytes);
}

static cg_status read_samples(png_structp png, png_infop info, cg_image *image, cg_error *err)
{
    if (setjmp(png_jmpbuf(png)))
        return err->status;
    png_read_info(png, info);
    png_set_expand(png);
    png_set_strip_alpha(png);
    png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    CG_TRY(cg_image_create(image, (int)png_get_image_width(png, info), (int)png_get_image_height(png, info),
                           png_get_channels(png, info), png_get_bit_depth(png, info), err));
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < image->height; y++)
            png_read_row(png, row_of(image, y), NULL);
    png_read_end(png, info);
    image->orientation = orientation_of(png, info);
    return CG_OK;
}

cg_status cg_decode_png(const cg_input *input, cg_image *image, cg_error *err)
{
    source from = {input->bytes, input->bytes + input->size_bytes};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &from, take_bytes);
    const cg_status status =
        info ? read_samples(png, info, image, err) : cg_fail(err, CG_ERR_MEMORY, "no memory to read a PNG image");
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static void put_bytes(png_structp png, png_bytep data, size_t count)
{
    fwrite(data, 1, count, png_get_io_ptr(png));
}

static cg_status write_samples(png_structp png, png_infop info, const cg_image *image, cg_error *err)
{
    if (setjmp(png_jmpbuf(png)))
        return cg_fail(err, CG_ERR_MEMORY, "no memory to compress a PNG image");
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height, image->bits > 8 ? 16 : 8,
                 image->channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_compression_level(png, Z_BEST_SPEED);
    png_write_info(png, info);
    png_set_swap(png);
    for (int y = 0; y < image->height; y++)
        png_write_row(png, row_of(image, y));
    png_write_end(png, NULL);
    return CG_OK;
}

cg_status cg_image_write_png(const cg_image *image, FILE *stream, cg_error *err)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, err, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, stream, put_bytes, NULL);
    const cg_status status =
        info ? write_samples(png, info, image, err) : cg_fail(err, CG_ERR_MEMORY, "no memory to write a PNG image");
    png_destroy_write_struct(&png, &info);
    return status;
}
