// The plain reference for the kernels in shaders/tracking, with the same integer arithmetic.
#include "base/clock.h"
#include "shaders/tracking/likeness.h"
#include "tracking/step.h"

#include <string.h>

enum { ONE = CG_TRACK_SUBPIXELS, MAX_WINDOW = CG_TRACK_MAX_BLOCK + 2 * CG_TRACK_MAX_SEARCH, MATCHES_PER_POLL = 512 };

typedef struct work {
    const cg_track_step *step;
    const uint8_t *previous;
    uint8_t *current;
    int depth;       // being halved
    int first_match; // of those being shared out
} work;

typedef struct point {
    int x, y;
} point;

static int clamp(int value, int least, int most)
{
    return value < least ? least : value > most ? most : value;
}

// Outside the frame, the nearest pixel inside it.
static inline int pixel(const uint8_t *pyramid, cg_level level, int x, int y)
{
    return pyramid[level.first_byte + clamp(y, 0, level.height - 1) * level.width + clamp(x, 0, level.width - 1)];
}

static void halve_row(void *context, int y)
{
    static const int weights[] = {1, 3, 3, 1};
    const work *job = context;
    const cg_level fine = cg_track_level(job->step, job->depth), coarse = cg_track_level(job->step, job->depth + 1);
    for (int x = 0; x < coarse.width; x++) {
        int sum = 32;
        for (int j = 0; j < 4; j++)
            for (int i = 0; i < 4; i++)
                sum += weights[j] * weights[i] * pixel(job->current, fine, 2 * x - 1 + i, 2 * y - 1 + j);
        job->current[coarse.first_byte + y * coarse.width + x] = (uint8_t)(sum >> 6);
    }
}

typedef struct moments {
    int xx, xy, yy;
} moments;

// The products of the Sobel gradient, summed over a pixel and those above and below it.
static moments column_moments(const uint8_t *centre, int width)
{
    moments sums = {0};
    for (const uint8_t *p = centre - width; p <= centre + width; p += width) {
        const uint8_t *above = p - width, *below = p + width;
        const int gx = above[1] + 2 * p[1] + below[1] - above[-1] - 2 * p[-1] - below[-1];
        const int gy = below[-1] + 2 * below[0] + below[1] - above[-1] - 2 * above[0] - above[1];
        sums = (moments){sums.xx + gx * gx, sums.xy + gx * gy, sums.yy + gy * gy};
    }
    return sums;
}

// Harris and Stephens (1988): det M - k (trace M)^2, where M sums the gradient's products over 3 x 3 pixels.
static void find_corner(void *context, int region)
{
    const cg_track_step *step = ((const work *)context)->step;
    const int side = step->options.region, margin = cg_track_margin(step), width = step->width;
    const int left = region % step->columns * side, top = region / step->columns * side;
    const int first_x = left > margin ? left : margin, end_x = clamp(width - margin, 0, left + side);
    const int first_y = top > margin ? top : margin, end_y = clamp(step->height - margin, 0, top + side);
    cg_corner best = {0, width * step->height};
    for (int y = first_y; y < end_y && first_x < end_x; y++) {
        const uint8_t *row = step->frame + (ptrdiff_t)y * width;
        moments a = column_moments(row + first_x - 1, width), b = column_moments(row + first_x, width);
        for (int x = first_x; x < end_x; x++) {
            const moments c = column_moments(row + x + 1, width);
            const float xx = (float)(a.xx + b.xx + c.xx), xy = (float)(a.xy + b.xy + c.xy);
            const float yy = (float)(a.yy + b.yy + c.yy), trace = xx + yy;
            const float response = (xx * yy - xy * xy) - CG_TRACK_HARRIS_K * (trace * trace);
            if (response > best.response)
                best = (cg_corner){response, y * width + x};
            a = b;
            b = c;
        }
    }
    step->corners[region] = best;
}

// Rows are padded with zeros to whole runs, which the compiler takes as vectors.
enum { RUN = 16, PATTERN_PITCH = 2 * RUN, WINDOW_PITCH = MAX_WINDOW + RUN };

static void copy_square(const uint8_t *pyramid, cg_level level, point corner, int side, int16_t *out, int pitch)
{
    for (int y = 0; y < side; y++, out += pitch) {
        memset(out, 0, (size_t)pitch * sizeof *out);
        for (int x = 0; x < side; x++)
            out[x] = (int16_t)pixel(pyramid, level, corner.x + x, corner.y + y);
    }
}

// The sum of the products of a block's pixels with those of a window from `at` on.
static int correlate(const int16_t *pattern, const int16_t *at, int block)
{
    int sum = 0;
    for (int y = 0; y < block; y++, pattern += PATTERN_PITCH, at += WINDOW_PITCH)
        for (int first = 0; first < block; first += RUN)
            for (int x = 0; x < RUN; x++)
                sum += pattern[first + x] * at[first + x];
    return sum;
}

// Of the pixels above and to the left of each place, and of their squares.
typedef struct running_sums {
    int plain[MAX_WINDOW + 1][MAX_WINDOW + 1], squares[MAX_WINDOW + 1][MAX_WINDOW + 1];
} running_sums;

static void accumulate(const int16_t *pixels, int side, int pitch, running_sums *out)
{
    for (int x = 0; x <= side; x++)
        out->plain[0][x] = out->squares[0][x] = out->plain[x][0] = out->squares[x][0] = 0;
    for (int y = 0; y < side; y++, pixels += pitch) {
        for (int x = 0, plain = 0, squares = 0; x < side; x++) {
            plain += pixels[x];
            squares += pixels[x] * pixels[x];
            out->plain[y + 1][x + 1] = out->plain[y][x + 1] + plain;
            out->squares[y + 1][x + 1] = out->squares[y][x + 1] + squares;
        }
    }
}

static int sum_over(int (*table)[MAX_WINDOW + 1], int x, int y, int side)
{
    return table[y + side][x + side] - table[y][x + side] - table[y + side][x] + table[y][x];
}

// The best whole motion within `search` of the guess; among equals, the nearest to it.
static point search_level(const work *job, cg_level level, point corner, point guess, int *error_out)
{
    const int block = job->step->options.block, search = job->step->options.search, side = block + 2 * search;
    int16_t pattern[CG_TRACK_MAX_BLOCK * PATTERN_PITCH], window[MAX_WINDOW * WINDOW_PITCH];
    copy_square(job->previous, level, corner, block, pattern, PATTERN_PITCH);
    copy_square(job->current, level, (point){corner.x + guess.x - search, corner.y + guess.y - search}, side, window,
                WINDOW_PITCH);
    running_sums sums;
    accumulate(pattern, block, PATTERN_PITCH, &sums);
    const int t = sum_over(sums.plain, 0, 0, block), tt = sum_over(sums.squares, 0, 0, block);
    accumulate(window, side, WINDOW_PITCH, &sums);
    int best_error = INT32_MAX, best_distance = 0;
    point best = guess;
    for (int dy = -search; dy <= search; dy++) {
        for (int dx = -search; dx <= search; dx++) {
            const int x = search + dx, y = search + dy;
            const int error = cg_mismatch(block * block, t, tt, sum_over(sums.plain, x, y, block),
                                          sum_over(sums.squares, x, y, block),
                                          correlate(pattern, &window[y * WINDOW_PITCH + x], block));
            if (error < best_error || (error == best_error && dx * dx + dy * dy < best_distance)) {
                best_error = error;
                best_distance = dx * dx + dy * dy;
                best = (point){guess.x + dx, guess.y + dy};
            }
        }
    }
    *error_out = best_error;
    return best;
}

static cg_fit compare(const work *job, point corner, point motion)
{
    const cg_level frame = cg_track_level(job->step, 0);
    const uint8_t *before = job->previous, *after = job->current;
    const point part = {motion.x & (ONE - 1), motion.y & (ONE - 1)};
    int sums[CG_SUMS] = {0};
    for (int y = corner.y; y < corner.y + job->step->options.block; y++) {
        for (int x = corner.x; x < corner.x + job->step->options.block; x++) {
            const int t = pixel(before, frame, x, y), u = x + (motion.x - part.x) / ONE,
                      v = y + (motion.y - part.y) / ONE;
            const int gx = pixel(before, frame, x + 1, y) - pixel(before, frame, x - 1, y);
            const int gy = pixel(before, frame, x, y + 1) - pixel(before, frame, x, y - 1);
            const int upper = (ONE - part.x) * pixel(after, frame, u, v) + part.x * pixel(after, frame, u + 1, v);
            const int lower =
                (ONE - part.x) * pixel(after, frame, u, v + 1) + part.x * pixel(after, frame, u + 1, v + 1);
            const int d = ((ONE - part.y) * upper + part.y * lower - t * ONE * ONE) >> CG_TRACK_DROPPED_BITS;
            CG_ADD_TERMS(sums, gx, gy, t, d);
        }
    }
    return cg_fit_block(job->step->options.block * job->step->options.block, sums);
}

static void match_block(void *context, int index)
{
    const work *job = context;
    const int block = job->step->options.block, half = block / 2;
    cg_match *match = &job->step->matches[job->first_match + index];
    const point corner = {match->x - half, match->y - half};
    point motion = {0, 0};
    int error = 0, slow_error = 0;
    for (int depth = job->step->options.levels; depth >= 0; depth--)
        motion = search_level(job, cg_track_level(job->step, depth),
                              (point){(match->x >> depth) - half, (match->y >> depth) - half},
                              (point){2 * motion.x, 2 * motion.y}, &error);
    // Coarse levels see mostly the surroundings, which may move otherwise. So a slow feature gets a search of its own.
    if (job->step->options.levels > 0) {
        const point slow = search_level(job, cg_track_level(job->step, 0), corner, (point){0, 0}, &slow_error);
        motion = slow_error < error ? slow : motion;
    }

    // Gauss-Newton on the same sum, within a pixel of the best whole motion.
    const point nearest = {motion.x * ONE, motion.y * ONE};
    motion = nearest;
    cg_fit fit = compare(job, corner, motion);
    for (int turn = 0; turn < CG_TRACK_REFINEMENTS && (fit.step_x || fit.step_y); turn++) {
        motion.x = clamp(motion.x + fit.step_x, nearest.x - ONE, nearest.x + ONE);
        motion.y = clamp(motion.y + fit.step_y, nearest.y - ONE, nearest.y + ONE);
        fit = compare(job, corner, motion);
    }
    *match = (cg_match){match->x, match->y, motion.x, motion.y, fit.error, fit.contrast};
}

cg_status cg_track_step_on_cpu(const cg_track_step *step, const uint8_t *previous, uint8_t *current, cg_error *err)
{
    work job = {.step = step, .previous = previous, .current = current};
    const double start_us = cg_clock_us();
    memcpy(current, step->frame, (size_t)step->width * (size_t)step->height);
    for (; job.depth < step->options.levels; job.depth++)
        cg_pool_run(step->pool, cg_track_level(step, job.depth + 1).height, halve_row, &job);
    const double built_us = cg_clock_us();
    cg_pool_run(step->pool, step->columns * step->rows, find_corner, &job);
    const double found_us = cg_clock_us();
    for (; job.first_match < step->match_count; job.first_match += MATCHES_PER_POLL) {
        CG_TRY(cg_task_poll(step->task, step->frames_done, step->frames_total, err));
        cg_pool_run(step->pool, clamp(step->match_count - job.first_match, 0, MATCHES_PER_POLL), match_block, &job);
    }
    const double end_us = cg_clock_us();
    step->stages->pyramid_us += built_us - start_us;
    step->stages->corners_us += found_us - built_us;
    step->stages->match_us += end_us - found_us;
    step->task->timing.solve_us += end_us - start_us;
    return CG_OK;
}
