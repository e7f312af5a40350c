#include "client/formats/fluid/movie.h"

#include "client/formats/image/image.h"
#include "shaders/fluid/layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHADES = 252, AIR = SHADES, SOLID, STREAMLINE };
enum { SMALLEST_SIDE = 512, LARGEST_SIDE = 1024, DELAY_MS = 40, STREAMLINES = 10 };

static cg_palette make_palette(void)
{
    enum { STOPS = 5 };
    static const double stops[STOPS][3] = {
        {16, 42, 110}, {24, 100, 190}, {40, 180, 200}, {160, 220, 130}, {255, 225, 60}};
    cg_palette palette = {.rgb = {[AIR] = {250, 250, 247}, [SOLID] = {95, 90, 88}, [STREAMLINE] = {235, 242, 250}}};
    for (int shade = 0; shade < SHADES; shade++) {
        const double at = (double)shade / SHADES * (STOPS - 1), part = at - floor(at);
        for (int k = 0; k < 3; k++)
            palette.rgb[shade][k] = (uint8_t)((1 - part) * stops[(int)at][k] + part * stops[(int)at + 1][k]);
    }
    return palette;
}

cg_status cg_movie_open(cg_movie *movie, const cg_arguments *arguments, const char *path, cg_error *err)
{
    CG_TRY(cg_format_add_output(&movie->output, arguments, CG_SUBJECT_flow, "output", path, NULL, err));
    movie->is_animated = movie->output.format->needs & CG_NEEDS_EACH_FRAME;
    return CG_OK;
}

static cg_status begin(cg_movie *movie, const cg_flow_frame *frame, cg_error *err)
{
    const double side = fmax(frame->nx, frame->ny);
    const double zoom = side > LARGEST_SIDE ? 1 / ceil(side / LARGEST_SIDE) : ceil(SMALLEST_SIDE / side);
    movie->nx = frame->nx;
    movie->ny = frame->ny;
    movie->width = (int)ceil(frame->nx * zoom);
    movie->height = (int)ceil(frame->ny * zoom);
    movie->pixels = calloc((size_t)movie->width, (size_t)movie->height);
    movie->stream_function = calloc((size_t)(frame->nx + 1) * (size_t)(frame->ny + 1), sizeof(float));
    movie->bands = calloc((size_t)movie->width + 1, sizeof(int));
    if (!movie->pixels || !movie->stream_function || !movie->bands)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the picture");
    return CG_OK;
}

static uint8_t colour_of(const cg_flow_frame *frame, int cell)
{
    if (frame->fill[cell] == 0 || frame->fill[cell] == CG_FILL_SOLID)
        return frame->fill[cell] ? SOLID : AIR;
    const double u = frame->u[cell], v = frame->v[cell];
    const double part = frame->speed_scale_m_s > 0 ? sqrt(u * u + v * v) / frame->speed_scale_m_s : 0;
    return (uint8_t)((SHADES - 1) * fmin(part, 1));
}

// Sums the flow to the cells' corners, along an open floor and then upwards, and returns the largest magnitude.
static float integrate_flow(cg_movie *movie, const cg_flow_frame *frame)
{
    const int nx = frame->nx, wall = frame->is_open ? 0 : 1;
    float largest = 0;
    for (int i = 0; i < nx && frame->is_open; i++)
        movie->stream_function[i + 1] = movie->stream_function[i] - frame->v[i];
    for (int j = 0; j < frame->ny; j++)
        for (int i = wall; i <= nx - wall; i++) {
            const float *u = frame->u + j * nx;
            float *psi = &movie->stream_function[(j + 1) * (nx + 1) + i];
            *psi = psi[-nx - 1] + (u[i > 0 ? i - 1 : 0] + u[i < nx ? i : nx - 1]) / 2;
            largest = fmaxf(largest, fabsf(*psi));
        }
    return largest;
}

// In a closed box the levels go as cubes, which brings out weak eddies.
static void draw_streamlines(cg_movie *movie, float largest, bool is_open)
{
    for (int y = 0; y < movie->height; y++) {
        const double row = (movie->height - y - 0.5) * movie->ny / movie->height, t = row - floor(row);
        for (int x = 0; x < movie->width; x++) {
            const double column = (x + 0.5) * movie->nx / movie->width, s = column - floor(column);
            const float *low = &movie->stream_function[(int)row * (movie->nx + 1) + (int)column];
            const float *high = low + movie->nx + 1;
            const double psi = (1 - t) * ((1 - s) * low[0] + s * low[1]) + t * ((1 - s) * high[0] + s * high[1]);
            const int band = (int)lround(STREAMLINES * (is_open ? psi / largest : cbrt(psi / largest)));
            uint8_t *pixel = &movie->pixels[y * movie->width + x];
            if (x > 0 && y > 0 && *pixel != SOLID && (band != movie->bands[x] || band != movie->bands[x - 1]))
                *pixel = STREAMLINE;
            movie->bands[x] = band;
        }
    }
}

cg_status cg_movie_add(cg_movie *movie, const cg_flow_frame *frame, cg_error *err)
{
    if (!movie->pixels)
        CG_TRY(begin(movie, frame, err));
    if (frame->nx != movie->nx || frame->ny != movie->ny)
        return cg_fail(err, CG_ERR_SYSTEM, "the daemon sent frames of different sizes");
    for (int y = 0; y < movie->height; y++) {
        const int row = (movie->height - 1 - y) * frame->ny / movie->height * frame->nx;
        for (int x = 0; x < movie->width; x++)
            movie->pixels[y * movie->width + x] = colour_of(frame, row + x * frame->nx / movie->width);
    }
    if (frame->speed_scale_m_s > 0 && !memchr(frame->fill, 0, (size_t)frame->nx * (size_t)frame->ny)) {
        const float largest = integrate_flow(movie, frame);
        if (largest > 0)
            draw_streamlines(movie, largest, frame->is_open);
    }
    return movie->is_animated ? movie->output.format->write.flow(movie, movie->output.stream, err) : CG_OK;
}

cg_status cg_movie_write_gif(cg_movie *movie, FILE *stream, cg_error *err)
{
    if (!movie->gif) {
        const cg_palette palette = make_palette();
        CG_TRY(cg_gif_create(stream, movie->width, movie->height, &palette, &movie->gif, err));
    }
    return cg_gif_add(movie->gif, movie->pixels, DELAY_MS, err);
}

cg_status cg_movie_write_png(cg_movie *movie, FILE *stream, cg_error *err)
{
    const cg_palette palette = make_palette();
    cg_image image;
    CG_TRY(cg_image_create(&image, movie->width, movie->height, 3, 8, err));
    for (int pixel = 0; pixel < movie->width * movie->height; pixel++)
        memcpy((uint8_t *)image.samples + 3 * pixel, palette.rgb[movie->pixels[pixel]], 3);
    const cg_status status = cg_image_write_png(&image, stream, err);
    cg_image_release(&image);
    return status;
}

cg_status cg_movie_commit(cg_movie *movie, cg_error *err)
{
    if (!movie->is_animated)
        CG_TRY(movie->output.format->write.flow(movie, movie->output.stream, err));
    cg_gif_destroy(movie->gif);
    movie->gif = NULL;
    return cg_output_commit(&movie->output, err);
}

void cg_movie_release(cg_movie *movie)
{
    cg_gif_destroy(movie->gif);
    cg_output_discard(&movie->output);
    free(movie->pixels);
    free(movie->stream_function);
    free(movie->bands);
    *movie = (cg_movie){0};
}
