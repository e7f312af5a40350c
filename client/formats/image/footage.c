#include "client/formats/image/footage.h"

#include "client/cli/output/output.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 1024, BLOCK_BYTES = 1 << 16 };

static cg_status expect_size(cg_footage *footage, int width, int height, cg_error *err)
{
    const cg_image *frame = &footage->frame;
    if (!frame->samples)
        return cg_image_create(&footage->frame, width, height, 1, 8, err);
    if (width == frame->width && height == frame->height)
        return CG_OK;
    return cg_fail(err, CG_ERR_INPUT, "frames must be the same size: %s is %d x %d, and the first was %d x %d",
                   footage->path, width, height, frame->width, frame->height);
}

static unsigned sample_of(const cg_image *image, size_t i)
{
    return image->bits > 8 ? (unsigned)((const uint16_t *)image->samples)[i] >> (image->bits - 8)
                           : ((const uint8_t *)image->samples)[i];
}

// Colour becomes the luma of ITU-R BT.601.
static cg_status read_image(cg_footage *footage, cg_error *err)
{
    cg_image image;
    CG_TRY(cg_image_pages_next(&footage->pages, footage->path, &image, err));
    const cg_status status =
        image.bits == CG_IMAGE_REAL_BITS
            ? cg_fail(err, CG_ERR_INPUT, "%s holds floats, which have no fixed range: save it with 8 or 16 bits",
                      footage->path)
            : expect_size(footage, image.width, image.height, err);
    const size_t count = status == CG_OK ? cg_image_bytes(&footage->frame) : 0;
    uint8_t *grey = footage->frame.samples;
    for (size_t i = 0; i < count; i++)
        grey[i] = (uint8_t)(image.channels == 1 ? sample_of(&image, i)
                                                : (299 * sample_of(&image, 3 * i) + 587 * sample_of(&image, 3 * i + 1) +
                                                   114 * sample_of(&image, 3 * i + 2) + 500) /
                                                      1000);
    cg_image_release(&image);
    return status;
}

// `name` is a Y4M colour space, such as "420jpeg", "444p10" or "mono16".
static cg_status read_colour_space(cg_footage *footage, const char *name, cg_error *err)
{
    static const struct space {
        const char *prefix;
        int planes, across, down; // besides luma, and by how much they are subsampled
    } spaces[] = {{"444alpha", 3, 1, 1},
                  {"444", 2, 1, 1},
                  {"422", 2, 2, 1},
                  {"420", 2, 2, 2},
                  {"411", 2, 4, 1},
                  {"mono", 0, 1, 1},
                  {0}};
    for (const struct space *space = spaces; space->prefix; space++) {
        if (strncmp(name, space->prefix, strlen(space->prefix)) != 0)
            continue;
        const char *rest = name + strlen(space->prefix);
        const long bits = strtol(rest + (*rest == 'p'), NULL, 10);
        if (bits != 0 && (bits < 8 || bits > 16))
            break;
        footage->video_bits = bits ? (int)bits : 8;
        const int width = (footage->frame.width - 1) / space->across + 1,
                  height = (footage->frame.height - 1) / space->down + 1;
        footage->other_plane_bytes = (size_t)(space->planes * width) * (size_t)height * (bits > 8 ? 2 : 1);
        return CG_OK;
    }
    return cg_fail(err, CG_ERR_INPUT, "%s has the unknown colour space C%.20s", footage->path, name);
}

static int side_of(const char *line, const char *tag)
{
    const char *at = strstr(line, tag);
    const long side = at ? strtol(at + strlen(tag), NULL, 10) : 0;
    return side > 0 && side <= CG_IMAGE_MAX_SIDE ? (int)side : 0;
}

static cg_status open_video(cg_footage *footage, cg_error *err)
{
    const bool piped = strcmp(footage->path, "-") == 0;
    footage->video = piped ? stdin : fopen(footage->path, "rbe");
    footage->video_frames = 0;
    if (!footage->video)
        return cg_fail(err, CG_ERR_INPUT, "cannot read %s: %s", footage->path, strerror(errno));
    if (piped)
        footage->path = "standard input";
    char line[LINE_BYTES];
    if (!fgets(line, sizeof line, footage->video) || strncmp(line, "YUV4MPEG2 ", strlen("YUV4MPEG2 ")) != 0)
        return cg_fail(err, CG_ERR_INPUT, "%s is not Y4M video, which ffmpeg writes with -f yuv4mpegpipe",
                       footage->path);
    const int width = side_of(line, " W"), height = side_of(line, " H");
    if (!strchr(line, '\n') || !width || !height)
        return cg_fail(err, CG_ERR_INPUT, "%s has a truncated Y4M header, or no width and height from 1 to %d",
                       footage->path, CG_IMAGE_MAX_SIDE);
    CG_TRY(expect_size(footage, width, height, err));
    *strchr(line, '\n') = '\0';
    const char *space = strstr(line, " C");
    return read_colour_space(footage, space ? space + 2 : "420", err);
}

// Reads `count` samples of so many bits, and keeps the top 8 of each unless `grey` is NULL.
static bool read_plane(FILE *video, size_t count, int bits, uint8_t *grey)
{
    if (grey && bits == 8)
        return fread(grey, 1, count, video) == count;
    uint16_t block[BLOCK_BYTES / 2];
    for (size_t done = 0, part = 0; done < count; done += part) {
        part = count - done < BLOCK_BYTES / 2 ? count - done : BLOCK_BYTES / 2;
        if (fread(block, bits > 8 ? 2 : 1, part, video) != part)
            return false;
        for (size_t i = 0; grey && i < part; i++)
            grey[done + i] = (uint8_t)(block[i] >> (bits - 8));
    }
    return true;
}

static void close_video(cg_footage *footage)
{
    if (footage->video && footage->video != stdin)
        fclose(footage->video);
    footage->video = NULL;
}

static cg_status read_video_frame(cg_footage *footage, bool *more, cg_error *err)
{
    char line[LINE_BYTES];
    *more = fgets(line, sizeof line, footage->video) != NULL;
    if (!*more && !ferror(footage->video)) {
        close_video(footage);
        return CG_OK;
    }
    if (!*more || strncmp(line, "FRAME", strlen("FRAME")) != 0 ||
        !read_plane(footage->video, cg_image_bytes(&footage->frame), footage->video_bits, footage->frame.samples) ||
        !read_plane(footage->video, footage->other_plane_bytes, 8, NULL))
        return cg_fail(err, CG_ERR_INPUT, "%s is truncated or damaged in frame %d", footage->path,
                       footage->video_frames);
    footage->video_frames++;
    return CG_OK;
}

cg_status cg_footage_next(cg_footage *footage, bool *more, cg_error *err)
{
    for (*more = false; !*more;) {
        if (footage->video) {
            CG_TRY(read_video_frame(footage, more, err));
        } else if (footage->pages.next_at) {
            *more = true;
            CG_TRY(read_image(footage, err));
        } else if (footage->next_path < footage->path_count) {
            footage->path = footage->paths[footage->next_path++];
            *more = strcmp(footage->path, "-") != 0 && !cg_path_has_extension(footage->path, ".y4m");
            CG_TRY(*more ? read_image(footage, err) : open_video(footage, err));
        } else {
            break;
        }
    }
    return CG_OK;
}

bool cg_footage_may_go_on(const cg_footage *footage)
{
    return footage->video || footage->pages.next_at || footage->next_path < footage->path_count;
}

void cg_footage_release(cg_footage *footage)
{
    cg_image_pages_release(&footage->pages);
    close_video(footage);
    cg_image_release(&footage->frame);
}
