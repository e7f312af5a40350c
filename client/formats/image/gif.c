#include "client/formats/image/gif.h"

#include <gif_lib.h>
#include <stdlib.h>
#include <string.h>

struct cg_gif {
    GifFileType *file;
    GifPixelType row[]; // [width]; giflib writes to the rows that it is given
};

static int put_bytes(GifFileType *file, const GifByteType *data, int count)
{
    fwrite(data, 1, (size_t)count, file->UserData);
    return count;
}

static bool put_header(GifFileType *file, int width, int height, const cg_palette *palette)
{
    GifColorType colours[256];
    for (int i = 0; i < 256; i++)
        colours[i] = (GifColorType){palette->rgb[i][0], palette->rgb[i][1], palette->rgb[i][2]};
    const ColorMapObject map = {.ColorCount = 256, .BitsPerPixel = 8, .Colors = colours};
    const GifByteType forever[] = {1, 0, 0};
    EGifSetGifVersion(file, true);
    return EGifPutScreenDesc(file, width, height, 8, 0, &map) &&
           EGifPutExtensionLeader(file, APPLICATION_EXT_FUNC_CODE) && EGifPutExtensionBlock(file, 11, "NETSCAPE2.0") &&
           EGifPutExtensionBlock(file, sizeof forever, forever) && EGifPutExtensionTrailer(file);
}

cg_status cg_gif_create(FILE *stream, int width, int height, const cg_palette *palette, cg_gif **out, cg_error *err)
{
    *out = NULL;
    cg_gif *gif = calloc(1, sizeof *gif + (size_t)width);
    if (gif)
        gif->file = EGifOpen(stream, put_bytes, NULL);
    if (!gif || !gif->file || !put_header(gif->file, width, height, palette)) {
        cg_gif_destroy(gif);
        return cg_fail(err, CG_ERR_MEMORY, "no memory to start a GIF animation");
    }
    *out = gif;
    return CG_OK;
}

cg_status cg_gif_add(cg_gif *gif, const uint8_t *indices, int delay_ms, cg_error *err)
{
    GifFileType *file = gif->file;
    const GraphicsControlBlock control = {
        .DisposalMode = DISPOSE_DO_NOT, .DelayTime = delay_ms / 10, .TransparentColor = NO_TRANSPARENT_COLOR};
    GifByteType extension[4];
    const int length = (int)EGifGCBToExtension(&control, extension);
    bool written = EGifPutExtension(file, GRAPHICS_EXT_FUNC_CODE, length, extension) &&
                   EGifPutImageDesc(file, 0, 0, file->SWidth, file->SHeight, false, NULL);
    for (int y = 0; written && y < file->SHeight; y++, indices += file->SWidth) {
        memcpy(gif->row, indices, (size_t)file->SWidth);
        written = EGifPutLine(file, gif->row, file->SWidth);
    }
    return written ? CG_OK : cg_fail(err, CG_ERR_SYSTEM, "cannot add to the GIF: %s", GifErrorString(file->Error));
}

void cg_gif_destroy(cg_gif *gif)
{
    if (gif && gif->file)
        EGifCloseFile(gif->file, NULL);
    free(gif);
}
