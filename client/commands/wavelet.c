// `cgctl wavelet`.
#include "client/cli/json.h"
#include "client/cli/output/output.h"
#include "client/cli/output/summary.h"
#include "client/commands/command.h"
#include "client/formats/formats.h"
#include "client/formats/image/image.h"
#include "client/formats/npz.h"
#include "client/formats/wavelet/saved.h"

#include <stdlib.h>

static cg_status send_tile(const char *text, cg_writer *params, cg_error *err)
{
    char *end = NULL;
    const long width = strtol(text, &end, 10), height = *end == 'x' || *end == ',' ? strtol(end + 1, &end, 10) : width;
    if (*end || width < 1 || height < 1 || width > INT32_MAX || height > INT32_MAX)
        return cg_fail(err, CG_ERR_INPUT, "--tile takes a size such as 256 or 256x128, not '%s'", text);
    cg_write_int(params, "tile_width", width);
    cg_write_int(params, "tile_height", height);
    return CG_OK;
}

static cg_status send_array(cg_client *client, cg_writer *params, bool inverse)
{
    if (client->arguments.operand_count > 1)
        return cg_fail(&client->err, CG_ERR_INPUT,
                       inverse ? "--inverse takes one .npz or .npy file"
                               : "a .npy file holds all the frames, so give it alone");
    cg_input input;
    CG_TRY(cg_input_read(&input, client->arguments.operands[0], &client->err));
    const cg_status status = inverse && cg_is_npz(input.bytes, input.size_bytes)
                                 ? cg_saved_wavelet_send(&input, &client->arguments, params, &client->err)
                                 : cg_npy_send(&input, params, inverse ? "coefficients" : "image", &client->err);
    cg_input_release(&input);
    return status;
}

typedef struct stack {
    cg_image_pages pages;
    cg_image first; // without its samples
    cg_bytes samples;
    size_t count;
} stack;

static cg_status add_image(stack *all, const char *path, const char *first_path, cg_error *err)
{
    cg_image image;
    CG_TRY(cg_image_pages_next(&all->pages, path, &image, err));
    cg_bytes_append(&all->samples, image.samples, cg_image_bytes(&image));
    const cg_image kind = {image.width, image.height, image.channels, image.bits, NULL, 0};
    cg_image_release(&image);
    if (all->count++ == 0)
        all->first = kind;
    const cg_image first = all->first;
    if (kind.width != first.width || kind.height != first.height || kind.channels != first.channels ||
        kind.bits != first.bits)
        return cg_fail(
            err, CG_ERR_INPUT,
            "frames must be the same size and kind: %s is %d x %d x %d at %d bits, and %s is %d x %d x %d at %d", path,
            kind.width, kind.height, kind.channels, kind.bits, first_path, first.width, first.height, first.channels,
            first.bits);
    return all->samples.status == CG_OK ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the images");
}

static cg_status send_images(cg_client *client, cg_writer *params, stack *all)
{
    const cg_arguments *arguments = &client->arguments;
    all->pages.orients = cg_option_given(arguments, "orient");
    for (size_t i = 0; i < arguments->operand_count; i += all->pages.next_at == 0)
        CG_TRY(add_image(all, arguments->operands[i], arguments->operands[0], &client->err));
    const cg_image *image = &all->first;
    const size_t height = (size_t)image->height, width = (size_t)image->width, channels = (size_t)image->channels;
    const cg_shape shape = all->count > 1 ? (cg_shape){4, {all->count, height, width, channels}}
                                          : (cg_shape){channels > 1 ? 3 : 2, {height, width, channels}};
    const bool is_real = image->bits == CG_IMAGE_REAL_BITS;
    if (!cg_option_given(arguments, "bits") && !cg_option_given(arguments, "real")) {
        if (is_real)
            cg_write_bool(params, "real", true);
        else
            cg_write_int(params, "bits", image->bits);
    }
    cg_write_array(params, "image", is_real ? CG_F32 : image->bits > 8 ? CG_U16 : CG_U8, all->samples.data, shape);
    cg_bytes_free(&all->samples);
    return CG_OK;
}

// The array is left out where it has gone to a file.
static void print_json(const cg_reply *reply, bool with_array)
{
    cg_writer writer = {0};
    cg_write_object(&writer, NULL);
    for (const cJSON *member = reply->json->child; member; member = member->next)
        if (with_array || !cg_json_at(member, "dtype"))
            cg_write_json(&writer, member->string, member, reply->payload);
    cg_write_finish(&writer);
    fwrite(writer.text.data, 1, writer.text.size, stdout);
    cg_writer_free(&writer);
}

static void print_summary(const cg_client *client, const cg_reply *reply, bool inverse)
{
    const cJSON *result = reply->json;
    const double frames = cg_member_number(result, "frames");
    cg_print_verdict(client->arguments.operands[0], result, NULL);
    cg_print_warnings(result);
    cg_print_row("Image", "%.0f x %.0f, %s, %.0f bits, %.0f frame%s", cg_member_number(result, "width"),
                 cg_member_number(result, "height"), cg_member_number(result, "channels") > 1 ? "colour" : "grey",
                 cg_member_number(result, "bits"), frames, frames == 1 ? "" : "s");
    cg_print_row("Transform", "%s %s, %.0f levels, in tiles of %.0f x %.0f", inverse ? "inverse" : "forward",
                 cg_member_string(result, "filter"), cg_member_number(result, "levels"),
                 cg_member_number(result, "tile_width"), cg_member_number(result, "tile_height"));
    cg_print_outputs(&client->arguments);
    if (!cg_option_given(&client->arguments, "output"))
        cg_print_row("Output", "none: --output takes a .npz, .npy or .png file");
    if (cg_option_given(&client->arguments, "timings"))
        cg_print_timings(reply, "");
}

static cg_status transform(cg_client *client, stack *images, cg_output *output, cg_reply *reply)
{
    const cg_arguments *arguments = &client->arguments;
    const char *tile = cg_option_text(arguments, "tile");
    const bool inverse = cg_option_given(arguments, "inverse"), has_files = cg_option_given(arguments, "output");
    CG_TRY(cg_format_add_outputs(output, arguments, CG_SUBJECT_wavelet, NULL, &client->err));
    cg_writer *params = cg_client_begin_job(client, "wavelet.transform");
    cg_write_bool(params, "binary", true);
    if (tile)
        CG_TRY(send_tile(tile, params, &client->err));
    const bool is_array = inverse || cg_path_has_extension(arguments->operands[0], ".npy");
    CG_TRY(is_array ? send_array(client, params, inverse) : send_images(client, params, images));
    CG_TRY(cg_client_call(client, NULL, reply));
    CG_FOR_EACH_OUTPUT (file, output)
        CG_TRY(file->format->write.wavelet(reply, file->stream, &client->err));
    if (has_files)
        CG_TRY(cg_output_commit(output, &client->err));
    if (cg_option_given(arguments, "json"))
        print_json(reply, !has_files);
    else
        print_summary(client, reply, inverse);
    return CG_OK;
}

static cg_status run(cg_client *client)
{
    stack images = {0};
    cg_output output = {0};
    cg_reply reply = {0};
    const cg_status status = transform(client, &images, &output, &reply);
    cg_reply_release(&reply);
    cg_output_discard(&output);
    cg_image_pages_release(&images.pages);
    cg_bytes_free(&images.samples);
    return status;
}

static const cg_option wavelet_options[] = {
    {"output", CG_OPTION_REPEATED, "FILE",
     ".npz for the numbers with their settings, .npy without, or .png for a picture", NULL},
    {"filter", CG_OPTION_CHOICE, "5/3|9/7", "reversible or irreversible (default: 5/3)", "filter"},
    {"levels", CG_OPTION_COUNT, "N", "from 0 to 16 (default: 5)", "levels"},
    {"tile", CG_OPTION_TEXT, "SIZE", "transform tiles of 256 or 256x128 apart (default: untiled)", NULL},
    {"colour-transform", CG_OPTION_FLAG, NULL, "turn RGB into Y, Cb and Cr first", "colour_transform"},
    {"bits", CG_OPTION_COUNT, "N", "of a sample, from 8 to 16 (default: the file's; 8 for --inverse)", "bits"},
    {"real", CG_OPTION_FLAG, NULL, "the image is of real numbers, which are not shifted or rounded", "real"},
    {"orient", CG_OPTION_FLAG, NULL, "turn each image upright, as its EXIF orientation says", NULL},
    {"inverse", CG_OPTION_FLAG, NULL, "back to the image; for a .npy file, repeat the other options", NULL},
    {0},
};

static const cg_option_group groups[] = {
    {"Options", wavelet_options}, {"", cg_job_options}, {"", cg_connection_options}, {0}};

const cg_command cg_wavelet_command = {
    .name = "wavelet",
    .operands = "IMAGE...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "apply the JPEG 2000 wavelet transform to images, or undo it",
    .description =
        "Transforms PNG, JPEG, TIFF or PNM images, or a .npy array, as JPEG 2000 Part 1 does, and lays the bands\n"
        "out nested, with LL at the top left. This is the transform alone, not a codec: nothing is compressed.\n",
    .groups = groups,
    .examples = "cgctl wavelet photo.png --filter 9/7 --levels 3 --output bands.png\n"
                "cgctl wavelet photo.png --output bands.npz\n"
                "cgctl wavelet bands.npz --inverse --output again.png\n",
    .run = run,
};
