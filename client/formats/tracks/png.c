// The last frame, with the trails of the CG_TRAIL_FRAMES before it in yellow, their ends in green, and a red cross
// where a feature was lost on the way into it.
#include "client/formats/formats.h"
#include "client/formats/tracks/tracks.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static const uint8_t YELLOW[3] = {255, 220, 40}, GREEN[3] = {40, 255, 110}, RED[3] = {255, 60, 60};

static void draw_dot(cg_image *picture, double x, double y, int radius, const uint8_t *colour)
{
    for (long j = lrint(y) - radius; j <= lrint(y) + radius; j++)
        for (long i = lrint(x) - radius; i <= lrint(x) + radius; i++)
            if (i >= 0 && j >= 0 && i < picture->width && j < picture->height)
                memcpy((uint8_t *)picture->samples + 3 * (j * picture->width + i), colour, 3);
}

static void draw_line(cg_image *picture, double x, double y, double dx, double dy, const uint8_t *colour)
{
    const int steps = (int)fmax(fabs(dx), fabs(dy)) + 1;
    for (int i = 0; i <= steps; i++)
        draw_dot(picture, x + dx * i / steps, y + dy * i / steps, 0, colour);
}

cg_status cg_tracks_write_png(const cg_tracks *tracks, FILE *stream, cg_error *err)
{
    const cg_image *frame = tracks->frame;
    const cg_track_row *rows = tracks->rows;
    size_t count = tracks->row_count;
    const double frame_number = (double)tracks->frame_number;
    cg_image picture;
    CG_TRY(cg_image_create(&picture, frame->width, frame->height, 3, 8, err));
    for (size_t i = 0; i < cg_image_bytes(&picture); i++)
        ((uint8_t *)picture.samples)[i] = (uint8_t)(((const uint8_t *)frame->samples)[i / 3] * 3 / 4);
    for (const cg_track_row *row = rows; count > 0; row++, count--) {
        const bool last = row->frame + 1 == frame_number, lost = isnan(row->dx);
        if (!lost && row->frame + CG_TRAIL_FRAMES >= frame_number)
            draw_line(&picture, row->x, row->y, row->dx, row->dy, YELLOW);
        if (last && !lost)
            draw_dot(&picture, row->x + row->dx, row->y + row->dy, 1, GREEN);
        if (last && lost) {
            draw_line(&picture, row->x - 3, row->y - 3, 6, 6, RED);
            draw_line(&picture, row->x - 3, row->y + 3, 6, -6, RED);
        }
    }
    const cg_status status = cg_image_write_png(&picture, stream, err);
    cg_image_release(&picture);
    return status;
}
