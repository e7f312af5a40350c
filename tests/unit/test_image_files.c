#include "tests/support/support.h"

#include "client/formats/image/image.h"

#include <jpeglib.h>
#include <stdint.h>
#include <stdlib.h>

static void expect_every_cut_refused(const char *bytes, size_t size_bytes)
{
    for (size_t kept = 0; kept < size_bytes; kept += 1 + size_bytes / 40) {
        cg_image image;
        cg_error err;
        cr_assert_eq(cg_image_read(&image, test_write_bytes("cut", bytes, kept), &err), CG_ERR_INPUT, "%zu bytes",
                     kept);
        test_expect_contains(err.message, kept > 4 ? "truncated" : "cut: ");
        cr_expect_null(image.samples);
    }
}

Test(image_files, png_keeps_every_sample_of_every_kind)
{
    for (int kind = 0; kind < 4; kind++) {
        cg_image image, copy;
        cg_error err;
        cr_assert_eq(cg_image_create(&image, 13, 7, kind % 2 ? 3 : 1, kind / 2 ? 16 : 8, &err), CG_OK);
        for (size_t i = 0; i < cg_image_bytes(&image); i++)
            ((uint8_t *)image.samples)[i] = i * i / 3;
        FILE *stream = fopen(test_path("a.png"), "wb");
        cr_assert_eq(cg_image_write_png(&image, stream, &err), CG_OK);
        fclose(stream);
        cr_assert_eq(cg_image_read(&copy, test_path("a.png"), &err), CG_OK, "%s", err.message);
        cr_assert(copy.width == 13 && copy.height == 7 && copy.channels == image.channels && copy.bits == image.bits);
        cr_expect_arr_eq(copy.samples, image.samples, cg_image_bytes(&image));
        size_t size_bytes;
        const char *bytes = test_read(test_path("a.png"), &size_bytes);
        expect_every_cut_refused(bytes, size_bytes);
        cg_image_release(&image);
        cg_image_release(&copy);
    }
}

Test(image_files, pnm_gives_its_depth_and_big_endian_samples)
{
    const char file[] = "P5 # note\n2 1\n4095\n\x0f\xff\x01\x02";
    cg_image image;
    cr_assert_eq(cg_image_read(&image, test_write_bytes("a.pgm", file, sizeof file - 1), &(cg_error){0}), CG_OK);
    cr_expect(image.bits == 12 && image.channels == 1);
    cr_expect_arr_eq(image.samples, ((uint16_t[]){4095, 258}), 4);
    cg_image_release(&image);
    expect_every_cut_refused(file, sizeof file - 1);
}

Test(image_files, jpeg_is_read_whole_or_not_at_all)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *bytes = NULL, ramp[64];
    unsigned long size_bytes = 0;
    for (int x = 0; x < 64; x++)
        ramp[x] = 4 * x;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &size_bytes);
    jpeg.image_width = jpeg.image_height = 64;
    jpeg.input_components = 1;
    jpeg.in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < 64; y++)
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){ramp}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);

    cg_image image;
    cr_assert_eq(cg_image_read(&image, test_write_bytes("a.jpg", bytes, size_bytes), &(cg_error){0}), CG_OK);
    cr_expect_leq(abs(((uint8_t *)image.samples)[50 * 64 + 30] - 120), 3); // the format is lossy
    cg_image_release(&image);
    expect_every_cut_refused((const char *)bytes, size_bytes);
    free(bytes);
}
