#include "client/formats/image/decode.h"

#include <jerror.h>
#include <jpeglib.h>
#include <setjmp.h>

typedef struct decoder {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    cg_error *err;
} decoder;

static void on_error(j_common_ptr jpeg)
{
    decoder *d = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    d->errors.format_message(jpeg, message);
    cg_fail(d->err, CG_ERR_INPUT, "the JPEG image is truncated, damaged or unsupported: %s", message);
    longjmp(d->escape, 1);
}

// libjpeg fills in missing data with grey and only warns, at level -1. Two of its warnings lose no pixel.
static void on_message(j_common_ptr jpeg, int level)
{
    const int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR)
        on_error(jpeg);
}

static cg_status read_samples(decoder *d, const cg_input *input, cg_image *image)
{
    struct jpeg_decompress_struct *jpeg = &d->jpeg;
    if (setjmp(d->escape))
        return CG_ERR_INPUT;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, (const unsigned char *)input->bytes, input->size_bytes);
    jpeg_read_header(jpeg, TRUE);
    const int channels = jpeg->num_components == 1 ? 1 : 3;
    jpeg->out_color_space = channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    CG_TRY(cg_image_create(image, (int)jpeg->image_width, (int)jpeg->image_height, channels, 8, d->err));
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = (JSAMPROW)image->samples + (size_t)jpeg->output_scanline * (size_t)(image->width * channels);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_decompress(jpeg);
    return CG_OK;
}

cg_status cg_decode_jpeg(const cg_input *input, cg_image *image, cg_error *err)
{
    decoder d = {.err = err};
    d.jpeg.err = jpeg_std_error(&d.errors);
    d.jpeg.client_data = &d;
    d.errors.error_exit = on_error;
    d.errors.emit_message = on_message;
    const cg_status status = read_samples(&d, input, image);
    jpeg_destroy_decompress(&d.jpeg);
    image->orientation = cg_exif_orientation(input->bytes, input->size_bytes);
    return status;
}
