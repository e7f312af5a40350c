// An array on the card is bound as it is. One on the host passes through a buffer that has its layout.
#include "water/simulation/transfers.h"

#include "shaders/water/kernels/transfers.h"
#include "water/simulation/source_check.h"

enum { PIECE_BYTES = 32 << 20, MOST_GROUPS = 16384 };

// Some rows of an array that lie side by side in a ring too.
typedef struct piece {
    const cg_array_place *place;
    size_t offset_bytes, size_bytes; // in the array
    int row_count, ring_row;
} piece;

static int least(int a, size_t b)
{
    return (size_t)a < b ? a : (int)b;
}

static piece next_piece(const cg_array_place *place, size_t row_size, int first, int end, int ring_size)
{
    const size_t row_bytes = row_size * cg_place_value_bytes(place);
    const int ring_row = first % ring_size;
    const int row_count = least(least(end - first, (size_t)(ring_size - ring_row)), PIECE_BYTES / row_bytes + 1);
    return (piece){place, (size_t)first * row_bytes, (size_t)row_count * row_bytes, row_count, ring_row};
}

// The buffer has room for any piece of the job.
static cg_status provide_passage(cg_simulation *sim, cg_gl *gl, cg_error *err)
{
    const cg_workload *job = &sim->job;
    const size_t row_bytes = (size_t)(job->cell_count > job->result_size ? job->cell_count : job->result_size) * 8;
    const size_t ring_bytes = row_bytes * (size_t)job->ring_size, piece_bytes = PIECE_BYTES + row_bytes;
    return sim->passage ? CG_OK
                        : cg_gpu_lanes_provide(&sim->gpu, gl, NULL, ring_bytes < piece_bytes ? ring_bytes : piece_bytes,
                                               &sim->passage, err);
}

static cg_status bind_array(cg_gl *gl, const cg_kernel *kernel, const piece *p, const cg_buffer *passage, cg_error *err)
{
    size_t skipped_bytes = 0;
    if (p->place->device)
        CG_TRY(cg_gl_bind_imported(gl, CG_TRANSFER_BIND_ARRAY, p->place->device,
                                   p->place->offset_bytes + p->offset_bytes, p->size_bytes, &skipped_bytes, err));
    else
        cg_gl_bind(gl, CG_TRANSFER_BIND_ARRAY, passage);
    cg_gl_set_int(gl, kernel, CG_TRANSFER_AT_ARRAY_FIRST, (int)(skipped_bytes / cg_place_value_bytes(p->place)));
    cg_gl_set_int(gl, kernel, CG_TRANSFER_AT_IS_SINGLE, p->place->is_single);
    return CG_OK;
}

static void dispatch(cg_gl *gl, const cg_kernel *kernel, int count, int ring_first, int ring_stride)
{
    cg_gl_set_int(gl, kernel, CG_TRANSFER_AT_COUNT, count);
    cg_gl_set_int(gl, kernel, CG_TRANSFER_AT_RING_FIRST, ring_first);
    cg_gl_set_int(gl, kernel, CG_TRANSFER_AT_RING_STRIDE, ring_stride);
    cg_gl_dispatch(gl, kernel, least(count / (4 * CG_TRANSFER_GROUP) + 1, MOST_GROUPS), 1);
}

static const cg_kernel *begin_taking(cg_gl *gl, const cg_cell_source *source, const cg_buffer *ring, bool only_checks)
{
    const cg_kernel *kernel = cg_gl_kernel(gl, "water/kernels/take_cells");
    cg_gl_bind(gl, CG_TRANSFER_BIND_RING, ring);
    cg_gl_set_int(gl, kernel, CG_TRANSFER_AT_WIDTH, source->width);
    cg_gl_set_int(gl, kernel, CG_TAKE_AT_ARRAY_STRIDE, source->is_constant ? 0 : source->width);
    cg_gl_set_int(gl, kernel, CG_TAKE_AT_ONLY_CHECKS, only_checks);
    cg_gl_set_double(gl, kernel, CG_TAKE_AT_LEAST, source->least);
    cg_gl_set_double(gl, kernel, CG_TAKE_AT_MOST, source->most);
    return kernel;
}

static cg_status take_source(cg_simulation *sim, cg_gl *gl, const cg_cell_source *source, int first, int end,
                             cg_error *err)
{
    const cg_workload *job = &sim->job;
    const cg_kernel *kernel = begin_taking(gl, source, sim->gpu.buffers[CG_BIND_CELLS], false);
    while (first < end) {
        piece p = next_piece(&source->place, (size_t)source->width, first, end, job->ring_size);
        if (source->is_constant)
            p = (piece){p.place, 0, p.size_bytes / (size_t)p.row_count, p.row_count, p.ring_row};
        if (source->place.host) {
            CG_TRY(provide_passage(sim, gl, err));
            cg_gl_upload_shared(gl, sim->options.pool, sim->passage, 0, source->place.host + p.offset_bytes,
                                p.size_bytes);
        }
        CG_TRY(bind_array(gl, kernel, &p, sim->passage, err));
        dispatch(gl, kernel, p.row_count * source->width, p.ring_row * job->cell_count + source->first_column,
                 job->cell_count);
        first += p.row_count;
    }
    return CG_OK;
}

cg_status cg_take_sources_on_gpu(cg_simulation *sim, cg_gl *gl, int first, int end, cg_error *err)
{
    const cg_scenarios *scenarios = sim->request.scenarios;
    for (int i = 0; scenarios && i < scenarios->source_count && first < end; i++)
        if (scenarios->sources[i].place.device || cg_sources_give_all(sim))
            CG_TRY(take_source(sim, gl, &scenarios->sources[i], first, end, err));
    return CG_OK;
}

bool cg_sources_give_all(const cg_simulation *sim)
{
    const cg_scenarios *scenarios = sim->request.scenarios;
    return sim->options.gpu && scenarios && scenarios->source_count > 0 &&
           scenarios->column_count == sim->job.cell_count;
}

typedef struct check {
    const cg_cell_source *source;
    int row_count, faulty_row;
    cg_buffer *found;
} check;

static cg_status check_source(cg_gl *gl, void *context, cg_error *err)
{
    check *c = context;
    CG_TRY(cg_gl_acquire(gl, sizeof c->faulty_row, &c->found, err));
    cg_gl_upload(gl, c->found, 0, &c->row_count, sizeof c->row_count);
    const cg_kernel *kernel = begin_taking(gl, c->source, c->found, true);
    for (int first = 0; first < c->row_count;) {
        const piece p = next_piece(&c->source->place, (size_t)c->source->width, first, c->row_count, c->row_count);
        CG_TRY(bind_array(gl, kernel, &p, NULL, err));
        dispatch(gl, kernel, p.row_count * c->source->width, first, 0);
        first += p.row_count;
    }
    cg_gl_download_shared(gl, NULL, c->found, 0, &c->faulty_row, sizeof c->faulty_row);
    return CG_OK;
}

cg_status cg_cell_source_check_on_gpu(const cg_cell_source *source, int row_count, int *row, cg_error *err)
{
    cg_gpu *gpu = cg_imported_gpu(source->place.device);
    check c = {source, row_count, row_count, NULL};
    const cg_status status = cg_gpu_run(gpu, check_source, &c, err);
    cg_gpu_release(gpu, c.found);
    *row = c.faulty_row;
    return status;
}

// What goes from each row of the ring into an array: `width` values from `at` on, for each of `time_count` times.
typedef struct yield {
    const cg_array_place *place;
    int at, width, time_count, time_stride;
    bool is_host_ring; // so its rows wrap round, and are copied as they are
} yield;

static cg_status put(cg_simulation *sim, cg_gl *gl, yield y, int first, int end, cg_error *err)
{
    const cg_workload *job = &sim->job;
    const cg_kernel *kernel = cg_gl_kernel(gl, "water/kernels/put_picks");
    const int row_size = y.width * y.time_count;
    cg_gl_bind(gl, CG_TRANSFER_BIND_RING, sim->gpu.buffers[CG_BIND_RESULTS]);
    cg_gl_set_int(gl, kernel, CG_TRANSFER_AT_WIDTH, y.width);
    cg_gl_set_int(gl, kernel, CG_PUT_AT_TIMES, y.time_count);
    cg_gl_set_int(gl, kernel, CG_PUT_AT_TIME_STRIDE, y.time_stride);
    cg_gl_set_int(gl, kernel, CG_PUT_AT_PICK, y.at);
    cg_gl_set_int(gl, kernel, CG_PUT_AT_STOP, y.is_host_ring ? -1 : CG_TALLY_HAS_STOPPED);
    while (first < end && row_size > 0) {
        const piece p = next_piece(y.place, (size_t)row_size, first, end, job->ring_size);
        if (y.place->host)
            CG_TRY(provide_passage(sim, gl, err));
        CG_TRY(bind_array(gl, kernel, &p, sim->passage, err));
        dispatch(gl, kernel, p.row_count * row_size, p.ring_row * job->result_size, job->result_size);
        const size_t at = y.is_host_ring ? (size_t)p.ring_row * (size_t)row_size * sizeof(double) : p.offset_bytes;
        if (y.place->host)
            cg_gl_request_shared(gl, sim->options.pool, sim->passage, 0, y.place->host + at, p.size_bytes);
        first += p.row_count;
    }
    return CG_OK;
}

bool cg_outlets_take_all(const cg_simulation *sim)
{
    size_t taken = 0;
    for (int i = 0; i < sim->outlet_count; i++)
        taken += (size_t)sim->outlets[i].width * (size_t)sim->outlets[i].row_count;
    return taken > 0 && taken + CG_TALLIES == (size_t)sim->job.result_size;
}

// The tallies come last, so that their arrival shows that an array on the card has been written.
cg_status cg_fill_outlets_on_gpu(cg_simulation *sim, cg_gl *gl, int first, int end, cg_error *err)
{
    for (const cg_outlet *o = sim->outlets; first < end && o < sim->outlets + sim->outlet_count; o++)
        CG_TRY(put(sim, gl,
                   (yield){&o->place, CG_TALLIES + o->first_value, o->width, o->row_count, o->row_stride, false}, first,
                   end, err));
    if (first == end || !cg_outlets_take_all(sim))
        return CG_OK;
    const cg_array_place ring = {.host = (char *)sim->results};
    return put(sim, gl, (yield){&ring, 0, CG_TALLIES, 1, 0, true}, first, end, err);
}
