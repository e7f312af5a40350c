// A dense matrix as NumPy saves it, or a sparse one in any of the five forms that scipy.sparse.save_npz writes.
#include "linalg/files/market.h"
#include "linalg/files/read.h"
#include "proto/numpy.h"

#include <math.h>
#include <stdlib.h>

enum { FORMAT, SHAPE, DATA, INDICES, INDPTR, ROW, COL, OFFSETS, MEMBERS };
static const char *const NAMES[MEMBERS] = {"format", "shape", "data", "indices", "indptr", "row", "col", "offsets"};

typedef struct archive {
    cg_numpy_array members[MEMBERS];
    size_t n, count;
    cg_market_entry *entries; // [the count of data]
} archive;

static cg_status check_square(double rows, double columns, cg_error *err)
{
    if (rows == columns)
        return CG_OK;
    return cg_fail(err, CG_ERR_INPUT, "the matrix is not square: it has %.0f rows and %.0f columns", rows, columns);
}

static cg_status read_dense(const cg_numpy_array *array, cg_task *task, cg_matrix **out, cg_error *err)
{
    if (array->rank != 2)
        return cg_fail(err, CG_ERR_INPUT, "a matrix has 2 dimensions, and this array has %d", array->rank);
    CG_TRY(check_square((double)array->shape[0], (double)array->shape[1], err));
    CG_TRY(cg_matrix_create_dense(array->shape[0], task, out, err));
    for (size_t at = 0; at < array->count; at++)
        (*out)->values[at] = cg_numpy_at(array, at);
    return CG_OK;
}

// An element of a member that must be a whole number from `least` to `most`.
static cg_status whole_at(const archive *from, int member, size_t at, double least, double most, double *out,
                          cg_error *err)
{
    if (at >= from->members[member].count)
        return cg_fail(err, CG_ERR_INPUT, "the archive's '%s' is missing or too short", NAMES[member]);
    *out = cg_numpy_at(&from->members[member], at);
    if (*out >= least && *out <= most && *out == floor(*out))
        return CG_OK;
    return cg_fail(err, CG_ERR_INPUT, "element %zu of the archive's '%s' is %.15g, which is not from %.0f to %.0f", at,
                   NAMES[member], *out, least, most);
}

static void add(archive *from, double row, double column, size_t at)
{
    double value = cg_numpy_at(&from->members[DATA], at);
    if (value != 0)
        from->entries[from->count++] = (cg_market_entry){{(int)row, (int)column}, value};
}

static cg_status list_coordinates(archive *from, cg_error *err)
{
    for (size_t at = 0; at < from->members[DATA].count; at++) {
        double row = 0, column = 0;
        CG_TRY(whole_at(from, ROW, at, 0, (double)from->n - 1, &row, err));
        CG_TRY(whole_at(from, COL, at, 0, (double)from->n - 1, &column, err));
        add(from, row, column, at);
    }
    return CG_OK;
}

static cg_status list_diagonals(archive *from, cg_error *err)
{
    const cg_numpy_array *data = &from->members[DATA];
    if (data->rank != 2)
        return cg_fail(err, CG_ERR_INPUT, "the archive's 'data' must have a row for each diagonal");
    for (size_t at = 0; at < data->count; at++) {
        double offset = 0, column = (double)(at % data->shape[1]);
        CG_TRY(whole_at(from, OFFSETS, at / data->shape[1], -INT32_MAX, INT32_MAX, &offset, err));
        if (column >= offset && fmax(column, column - offset) < (double)from->n)
            add(from, column - offset, column, at);
    }
    return CG_OK;
}

static void add_block(archive *from, size_t top, size_t left, size_t height, size_t width, size_t block)
{
    for (size_t i = 0, at = block * height * width; i < height; i++)
        for (size_t j = 0; j < width; j++)
            add(from, (double)(top + i), (double)(left + j), at++);
}

// Compressed rows of blocks, which are single entries unless the data has three dimensions.
static cg_status list_compressed(archive *from, cg_error *err)
{
    const cg_numpy_array *data = &from->members[DATA];
    if (data->rank > 3)
        return cg_fail(err, CG_ERR_INPUT, "the archive's 'data' has too many dimensions");
    size_t height = data->rank == 3 ? data->shape[1] : 1, width = data->rank == 3 ? data->shape[2] : 1;
    if (from->n % height != 0 || from->n % width != 0)
        return cg_fail(err, CG_ERR_INPUT, "blocks of %zu x %zu do not fit %zu rows", height, width, from->n);
    size_t blocks = data->count / (height * width), last_column = from->n / width - 1;
    double start = 0, end = 0, column = 0;
    CG_TRY(whole_at(from, INDPTR, 0, 0, 0, &end, err));
    for (size_t row = 0; row < from->n / height; row++) {
        start = end;
        CG_TRY(whole_at(from, INDPTR, row + 1, start, (double)blocks, &end, err));
        for (size_t at = (size_t)start; at < (size_t)end; at++) {
            CG_TRY(whole_at(from, INDICES, at, 0, (double)last_column, &column, err));
            add_block(from, row * height, (size_t)column * width, height, width, at);
        }
    }
    return CG_OK;
}

static cg_status list_entries(archive *from, cg_error *err)
{
    const cg_numpy_array *format = &from->members[FORMAT];
    if (cg_numpy_says(format, "coo"))
        return list_coordinates(from, err);
    if (cg_numpy_says(format, "dia"))
        return list_diagonals(from, err);
    bool by_columns = cg_numpy_says(format, "csc");
    if (!by_columns && !cg_numpy_says(format, "csr") && !cg_numpy_says(format, "bsr"))
        return cg_fail(err, CG_ERR_INPUT, "the archive's 'format' must be csr, csc, coo, bsr or dia");
    CG_TRY(list_compressed(from, err));
    for (cg_market_entry *entry = from->entries; by_columns && entry < from->entries + from->count; entry++)
        entry->at = (cg_position){entry->at.column, entry->at.row};
    return CG_OK;
}

static cg_status read_sparse(archive *from, cg_task *task, cg_matrix **out, cg_error *err)
{
    double rows = 0, columns = 0;
    CG_TRY(whole_at(from, SHAPE, 0, 1, INT32_MAX, &rows, err));
    CG_TRY(whole_at(from, SHAPE, 1, 1, INT32_MAX, &columns, err));
    CG_TRY(check_square(rows, columns, err));
    from->n = (size_t)rows;
    size_t most = from->members[DATA].count;
    if (most < from->n)
        return cg_fail(err, CG_ERR_INPUT, "the matrix is singular: %zu entries cannot fill %zu rows", most, from->n);
    CG_TRY(cg_task_reserve(task, most * sizeof *from->entries, err));
    from->entries = malloc(most * sizeof *from->entries);
    if (!from->entries)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for %zu entries", most);
    CG_TRY(list_entries(from, err));
    const cg_market listed = {.rows = from->n, .entry_count = from->count};
    return cg_market_gather(&listed, from->entries, false, task, out, err);
}

static cg_status read_archive(const void *file, size_t size, archive *from, cg_task *task, cg_matrix **out,
                              cg_error *err)
{
    cg_numpy_array *only = &from->members[DATA];
    CG_TRY(cg_is_npy(file, size) ? cg_npy_read(file, size, only, err) : cg_npz_read(file, size, NULL, task, only, err));
    if (only->data)
        return read_dense(only, task, out, err);
    for (int member = 0; member < MEMBERS; member++)
        CG_TRY(cg_npz_read(file, size, NAMES[member], task, &from->members[member], err));
    if (from->members[FORMAT].data)
        return read_sparse(from, task, out, err);
    return cg_fail(err, CG_ERR_INPUT,
                   "this zip archive holds neither a single .npy array nor a matrix from scipy.sparse.save_npz");
}

cg_status cg_read_numpy_matrix(const void *file, size_t size, cg_task *task, cg_matrix **out, cg_error *err)
{
    archive from = {0};
    cg_status status = read_archive(file, size, &from, task, out, err);
    for (int member = 0; member < MEMBERS; member++)
        cg_numpy_release(&from.members[member]);
    free(from.entries);
    return status;
}

cg_status cg_read_numpy_vector(const void *file, size_t size, size_t n, double *values, cg_error *err)
{
    cg_numpy_array array;
    CG_TRY(cg_npy_read(file, size, &array, err));
    if (array.count != n || (array.rank > 1 && array.shape[0] != n && array.shape[1] != n))
        return cg_fail(err, CG_ERR_INPUT,
                       "the array has %zu values, but must be one row or column of %zu, as the matrix has", array.count,
                       n);
    for (size_t i = 0; i < n; i++) {
        values[i] = cg_numpy_at(&array, i);
        if (!isfinite(values[i]))
            return cg_fail(err, CG_ERR_INPUT, "element %zu is %s", i, isnan(values[i]) ? "NaN" : "infinite");
    }
    return CG_OK;
}
