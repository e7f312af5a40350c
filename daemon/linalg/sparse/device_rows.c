#include "linalg/sparse/device_rows.h"

#include "base/clock.h"
#include "linalg/sparse/sliced.h"
#include "shaders/linalg/pcg_layout.h"

#include <stdlib.h>

enum { SLICE_BYTES = 64 << 20, LARGEST_PART_BYTES = 1 << 30, GROUPS_ACROSS = 32768 };

typedef struct transfer {
    cg_pool *pool;
    cg_buffer **buffer;
    const char *data;
    size_t size_bytes, done_bytes;
} transfer;

static cg_status upload_slice(cg_gl *gl, void *context, cg_error *err)
{
    transfer *job = context;
    if (!*job->buffer)
        CG_TRY(cg_gl_acquire(gl, job->size_bytes, job->buffer, err));
    size_t left_bytes = job->size_bytes - job->done_bytes;
    size_t part_bytes = left_bytes < SLICE_BYTES ? left_bytes : SLICE_BYTES;
    cg_gl_upload_shared(gl, job->pool, *job->buffer, job->done_bytes, job->data + job->done_bytes, part_bytes);
    job->done_bytes += part_bytes;
    return CG_OK;
}

cg_status cg_device_upload(cg_gpu *gpu, cg_pool *pool, const void *data, size_t size_bytes, cg_task *task,
                           cg_buffer **out, cg_error *err)
{
    double start_us = cg_clock_us();
    transfer job = {pool, out, data, size_bytes, 0};
    do {
        CG_TRY(cg_task_poll(task, 0, 1, err));
        CG_TRY(cg_gpu_run(gpu, upload_slice, &job, err));
    } while (job.done_bytes < size_bytes);
    task->timing.upload_us += cg_clock_us() - start_us;
    return CG_OK;
}

// Cuts the matrix at whole slices. A slice that passes `most` entries by itself gets a part of its own.
static cg_status cut(cg_device_rows *rows, const cg_matrix *matrix, size_t most, cg_error *err)
{
    size_t held = 0;
    for (int row = 0; row < matrix->n; row += CG_SLICE_ROWS) {
        int end = row + CG_SLICE_ROWS < matrix->n ? row + CG_SLICE_ROWS : matrix->n;
        size_t count = rows->layout == CG_ROWS_SLICED
                           ? cg_sliced_entries(matrix, row)
                           : cg_matrix_row_start(matrix, end) - cg_matrix_row_start(matrix, row);
        if (row == 0 || held + count > most) {
            cg_device_part *parts = realloc(rows->parts, ((size_t)rows->part_count + 1) * sizeof *parts);
            if (!parts)
                return cg_fail(err, CG_ERR_MEMORY, "no memory for the GPU's copy of the matrix");
            rows->parts = parts;
            parts[rows->part_count++] = (cg_device_part){.first_row = row};
            held = 0;
        }
        held += count;
        rows->parts[rows->part_count - 1].row_count += end - row;
    }
    return CG_OK;
}

static cg_status upload_arrays(cg_device_rows *rows, cg_device_part *part, const cg_sliced *from, cg_pool *pool,
                               cg_task *task, cg_error *err)
{
    const cg_device *device = cg_gpu_device(rows->gpu);
    size_t count = from->entry_count;
    if (count * sizeof(double) > device->max_block_bytes)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "the rows from %d on are too long for %s: use the backend cpu",
                       part->first_row, device->name);
    rows->size_bytes += count * sizeof(double);
    CG_TRY(cg_device_upload(rows->gpu, pool, from->values, count * sizeof(double), task, &part->values, err));
    if (!from->columns)
        return CG_OK;
    rows->size_bytes += (count + from->table_count) * sizeof(int32_t);
    CG_TRY(cg_device_upload(rows->gpu, pool, from->columns, count * sizeof(int32_t), task, &part->columns, err));
    return cg_device_upload(rows->gpu, pool, from->table, from->table_count * sizeof(int32_t), task, &part->table, err);
}

static cg_status upload_part(cg_device_rows *rows, cg_device_part *part, const cg_matrix *matrix, cg_pool *pool,
                             cg_task *task, cg_error *err)
{
    int end = part->first_row + part->row_count;
    if (rows->layout != CG_ROWS_SLICED) {
        size_t first = cg_matrix_row_start(matrix, part->first_row);
        cg_sliced view = {cg_matrix_row_start(matrix, end) - first, (size_t)part->row_count + 1,
                          .values = matrix->values + first};
        if (matrix->columns) {
            view.columns = matrix->columns + first;
            view.table = matrix->row_start + part->first_row;
        }
        return upload_arrays(rows, part, &view, pool, task, err);
    }
    double start_us = cg_clock_us();
    cg_sliced sliced = {0};
    cg_status status = cg_sliced_fill(&sliced, matrix, part->first_row, end, pool, task, err);
    task->timing.setup_us += cg_clock_us() - start_us;
    rows->long_rows += sliced.long_rows;
    if (status == CG_OK)
        status = upload_arrays(rows, part, &sliced, pool, task, err);
    cg_sliced_free(&sliced);
    return status;
}

cg_status cg_device_rows_upload(const cg_matrix *matrix, bool sliced, cg_gpu *gpu, cg_pool *pool, cg_task *task,
                                cg_device_rows *out, cg_error *err)
{
    *out = (cg_device_rows){.gpu = gpu, .n = matrix->n, .mean_length = (int)(matrix->entry_count / (size_t)matrix->n)};
    out->layout = !matrix->columns ? CG_ROWS_DENSE : sliced ? CG_ROWS_SLICED : CG_ROWS_COMPRESSED;
    for (int row = 0; row < matrix->n; row++) {
        int length = (int)(cg_matrix_row_start(matrix, row + 1) - cg_matrix_row_start(matrix, row));
        out->longest = length > out->longest ? length : out->longest;
    }
    size_t block_bytes = cg_gpu_device(gpu)->max_block_bytes;
    CG_TRY(
        cut(out, matrix, (block_bytes < LARGEST_PART_BYTES ? block_bytes : LARGEST_PART_BYTES) / sizeof(double), err));
    for (int k = 0; k < out->part_count; k++)
        CG_TRY(upload_part(out, &out->parts[k], matrix, pool, task, err));
    return CG_OK;
}

void cg_device_rows_release(cg_device_rows *rows)
{
    for (int k = 0; k < rows->part_count; k++) {
        cg_gpu_release(rows->gpu, rows->parts[k].values);
        cg_gpu_release(rows->gpu, rows->parts[k].columns);
        cg_gpu_release(rows->gpu, rows->parts[k].table);
    }
    free(rows->parts);
    *rows = (cg_device_rows){0};
}

void cg_device_rows_bind_arrays(cg_gl *gl, const cg_device_part *part)
{
    cg_gl_bind(gl, CG_MATRIX_BIND_VALUES, part->values);
    cg_gl_bind(gl, CG_MATRIX_BIND_COLUMNS, part->columns ? part->columns : part->values);
    cg_gl_bind(gl, CG_MATRIX_BIND_SLICES, part->table ? part->table : part->values);
}

void cg_device_rows_bind(cg_gl *gl, const cg_kernel *kernel, const cg_device_part *part)
{
    cg_device_rows_bind_arrays(gl, part);
    cg_gl_set_int(gl, kernel, CG_ROWS_UNIFORM_FIRST, part->first_row);
    cg_gl_set_int(gl, kernel, CG_ROWS_UNIFORM_COUNT, part->row_count);
}

// A team grows while its members have much to do, or have more than one turn's work and the device has idle room.
static int choose_team(const cg_device_job *job, int bundles)
{
    const cg_device_rows *rows = job->matrix;
    size_t room = cg_gpu_device(rows->gpu)->software ? 1 << 9 : 1 << 17;
    int team = 1;
    while (job->operation != CG_ROWS_SCALE && team * bundles < CG_PCG_GROUP_SIZE) {
        bool idle = (size_t)rows->n * (size_t)(team * bundles) < room;
        bool scattered = rows->layout != CG_ROWS_SLICED && job->width == 1 && rows->mean_length > 12 * team;
        if (!(idle && rows->mean_length > 4 * team) && !scattered && rows->longest <= 1024 * team)
            break;
        team *= 2;
    }
    return team;
}

void cg_device_rows_apply(cg_gl *gl, const cg_device_job *job)
{
    const cg_device_rows *rows = job->matrix;
    const cg_kernel *kernel =
        cg_gl_kernel(gl, job->width > 1 ? "linalg/row_operations_pairs" : "linalg/row_operations");
    int bundles = (job->width + 1) / 2;
    int team = choose_team(job, bundles), group_rows = CG_PCG_GROUP_SIZE / (team * bundles);
    int layout = rows->layout == CG_ROWS_SLICED && rows->long_rows == 0 ? CG_ROWS_SHORT : rows->layout;
    cg_gl_set_int(gl, kernel, CG_ROWS_UNIFORM_FORM,
                  job->operation | layout << 4 | __builtin_ctz((unsigned)bundles) << 8 |
                      __builtin_ctz((unsigned)team) << 12);
    if (rows->layout == CG_ROWS_DENSE)
        cg_gl_set_int(gl, kernel, CG_ROWS_UNIFORM_LENGTH, rows->n);
    cg_gl_bind(gl, CG_ROWS_BIND_X, job->x);
    cg_gl_bind(gl, CG_ROWS_BIND_B, job->b);
    cg_gl_bind(gl, CG_ROWS_BIND_Y, job->y);
    cg_gl_bind(gl, CG_ROWS_BIND_WEIGHTS, job->weights);
    for (const cg_device_part *part = rows->parts; part < rows->parts + rows->part_count; part++) {
        cg_device_rows_bind(gl, kernel, part);
        int groups = (part->row_count + group_rows - 1) / group_rows;
        int down = (groups + GROUPS_ACROSS - 1) / GROUPS_ACROSS;
        cg_gl_dispatch(gl, kernel, (groups + down - 1) / down, down);
    }
}
