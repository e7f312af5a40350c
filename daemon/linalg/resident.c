#include "linalg/resident.h"

#include "base/wait.h"
#include "linalg/iterative/pcg_setup.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { PATIENCE_US = 20000 };

struct cg_resident {
    cg_matrix *matrix;
    cg_near_null modes;
    cg_reduction reduction;
    cg_resident *stand_in; // owns the reduction's matrix
    pthread_mutex_t lock;  // guards changes to the next group, and is never held for long
    pthread_cond_t vacated;
    atomic_bool building;
    atomic_size_t size_bytes, reported_bytes;

    atomic_int users;

    // The rest belongs to the thread that set `building`. What is atomic is also read without that, once it has been
    // made, so that many small jobs on one matrix do not queue for it.
    atomic_bool has_structure;
    cg_structure structure;
    cg_direct *_Atomic ordering, *_Atomic factor;
    cg_lu *lu_ordering, *lu_factor;
    cg_pcg_setup setup;
};

cg_status cg_resident_create(cg_matrix *matrix, cg_resident **out, cg_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out) {
        cg_matrix_destroy(matrix);
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the matrix");
    }
    **out = (cg_resident){.matrix = matrix, .lock = PTHREAD_MUTEX_INITIALIZER, .vacated = PTHREAD_COND_INITIALIZER};
    return CG_OK;
}

cg_status cg_resident_prepare(cg_resident *resident, const cg_near_null *modes, cg_task *task, cg_error *err)
{
    CG_TRY(cg_near_null_copy(modes, task, &resident->modes, err));
    CG_TRY(cg_matrix_reduce(resident->matrix, task, &resident->reduction, err));
    if (!resident->reduction.matrix)
        return CG_OK;
    CG_TRY(cg_resident_create(resident->reduction.matrix, &resident->stand_in, err));
    return cg_near_null_copy(modes, task, &resident->stand_in->modes, err);
}

static void drop_numbers(cg_resident *resident)
{
    cg_pcg_setup_free(&resident->setup);
    cg_direct_destroy(resident->factor);
    resident->factor = NULL;
    cg_lu_destroy(resident->lu_factor);
    resident->lu_factor = NULL;
}

static void destroy_one(cg_resident *resident)
{
    if (!resident)
        return;
    drop_numbers(resident);
    cg_direct_destroy(resident->ordering);
    cg_lu_destroy(resident->lu_ordering);
    cg_near_null_free(&resident->modes);
    cg_structure_free(&resident->structure);
    cg_matrix_destroy(resident->matrix);
    free(resident);
}

void cg_resident_destroy(cg_resident *resident)
{
    destroy_one(resident ? resident->stand_in : NULL);
    destroy_one(resident);
}

const cg_matrix *cg_resident_matrix(const cg_resident *resident)
{
    return resident->matrix;
}

const cg_near_null *cg_resident_modes(const cg_resident *resident)
{
    return &resident->modes;
}

const cg_reduction *cg_resident_reduction(const cg_resident *resident)
{
    return &resident->reduction;
}

cg_resident *cg_resident_stand_in(const cg_resident *resident)
{
    return resident->stand_in;
}

size_t cg_resident_bytes(const cg_resident *resident)
{
    size_t size_bytes = 0;
    for (; resident; resident = resident->stand_in)
        size_bytes += cg_matrix_bytes(resident->matrix) + cg_near_null_bytes(&resident->modes);
    return size_bytes;
}

static size_t own_growth(cg_resident *resident)
{
    if (resident->size_bytes <= resident->reported_bytes)
        return 0;
    pthread_mutex_lock(&resident->lock);
    size_t growth =
        resident->size_bytes > resident->reported_bytes ? resident->size_bytes - resident->reported_bytes : 0;
    resident->reported_bytes += growth;
    pthread_mutex_unlock(&resident->lock);
    return growth;
}

size_t cg_resident_growth(cg_resident *resident)
{
    return own_growth(resident) + (resident->stand_in ? own_growth(resident->stand_in) : 0);
}

void cg_resident_enter(cg_resident *resident)
{
    resident->users++;
}

void cg_resident_leave(cg_resident *resident)
{
    resident->users--;
}

// A job that waits for another's set-up can still be cancelled.
static cg_status begin_building(cg_resident *resident, cg_task *task, cg_error *err)
{
    for (;;) {
        pthread_mutex_lock(&resident->lock);
        if (resident->building)
            cg_wait_until(&resident->vacated, &resident->lock, cg_clock_us() + PATIENCE_US);
        bool vacant = !resident->building;
        resident->building = true;
        pthread_mutex_unlock(&resident->lock);
        if (vacant)
            return CG_OK;
        CG_TRY(cg_task_poll(task, 0, 1, err));
    }
}

#define BYTES_OF(part) ((part) ? (part)->size_bytes : 0)

static cg_status end_building(cg_resident *resident, cg_status status)
{
    pthread_mutex_lock(&resident->lock);
    resident->size_bytes = BYTES_OF(resident->ordering) + BYTES_OF(resident->factor) + BYTES_OF(resident->lu_ordering) +
                           BYTES_OF(resident->lu_factor) + cg_pcg_setup_bytes(&resident->setup);
    resident->building = false;
    pthread_cond_broadcast(&resident->vacated);
    pthread_mutex_unlock(&resident->lock);
    return status;
}

cg_status cg_resident_structure(cg_resident *resident, cg_pool *pool, cg_task *task, const cg_structure **out,
                                cg_error *err)
{
    *out = &resident->structure;
    if (resident->has_structure)
        return CG_OK;
    CG_TRY(begin_building(resident, task, err));
    cg_status status = CG_OK;
    if (!resident->has_structure) {
        double start_us = cg_clock_us();
        status = cg_structure_find(resident->matrix, pool, task, &resident->structure, err);
        task->timing.setup_us += cg_clock_us() - start_us;
    }
    resident->has_structure = status == CG_OK;
    return end_building(resident, status);
}

cg_status cg_resident_ordering(cg_resident *resident, cg_task *task, const cg_direct **out, cg_error *err)
{
    *out = resident->ordering;
    if (*out)
        return CG_OK;
    CG_TRY(begin_building(resident, task, err));
    cg_direct *ordering = resident->ordering;
    cg_status status = ordering ? CG_OK : cg_direct_order(resident->matrix, task, &ordering, err);
    resident->ordering = ordering;
    *out = ordering;
    return end_building(resident, status);
}

cg_status cg_resident_equip_direct(cg_resident *resident, cg_task *task, cg_solve_options *options, cg_error *err)
{
    // Whoever drops a factor sets `building` and then finds no users; this job is a user and then finds it unset.
    options->exact = (cg_exact_solver){cg_direct_solve, resident->building ? NULL : resident->factor};
    if (options->exact.context)
        return CG_OK;
    const cg_direct *ordering = NULL;
    CG_TRY(cg_resident_ordering(resident, task, &ordering, err));
    CG_TRY(begin_building(resident, task, err));
    cg_direct *factor = resident->factor;
    cg_status status = factor ? CG_OK : cg_direct_factor(resident->matrix, ordering, task, &factor, err);
    resident->factor = factor;
    options->exact.context = factor;
    return end_building(resident, status);
}

cg_status cg_resident_lu_ordering(cg_resident *resident, cg_task *task, const cg_lu **out, cg_error *err)
{
    CG_TRY(begin_building(resident, task, err));
    cg_status status = resident->lu_ordering ? CG_OK : cg_lu_order(resident->matrix, task, &resident->lu_ordering, err);
    *out = resident->lu_ordering;
    return end_building(resident, status);
}

cg_status cg_resident_equip_lu(cg_resident *resident, cg_task *task, cg_solve_options *options, cg_error *err)
{
    const cg_lu *ordering = NULL;
    CG_TRY(cg_resident_lu_ordering(resident, task, &ordering, err));
    CG_TRY(begin_building(resident, task, err));
    cg_status status =
        resident->lu_factor ? CG_OK : cg_lu_factor(resident->matrix, ordering, task, &resident->lu_factor, err);
    options->exact = (cg_exact_solver){cg_lu_solve, resident->lu_factor};
    return end_building(resident, status);
}

cg_status cg_resident_equip_cg(cg_resident *resident, bool amg, cg_gpu *gpu, cg_task *task, cg_solve_options *options,
                               cg_error *err)
{
    CG_TRY(begin_building(resident, task, err));
    const cg_pcg_needs needs = {amg, gpu, .has_other_users = resident->users > 1, .modes = &resident->modes};
    return end_building(resident, cg_pcg_setup_provide(&resident->setup, resident->matrix, needs, task, options, err));
}

static cg_status hand_on(cg_resident *old, cg_resident *heir, bool retire, cg_task *task, bool *reused, cg_error *err)
{
    CG_TRY(begin_building(old, task, err));
    if (cg_matrix_same_pattern(old->matrix, heir->matrix)) {
        heir->ordering = cg_direct_copy(old->ordering);
        *reused |= cg_pcg_setup_inherit(&heir->setup, &old->setup) || heir->ordering;
    }
    // A job that enters from now on has to wait for `building` before it gets anything.
    if (retire && old->users == 0)
        drop_numbers(old);
    return end_building(old, CG_OK);
}

cg_status cg_resident_bequeath(cg_resident *old, cg_resident *heir, bool retire, cg_task *task, bool *reused,
                               cg_error *err)
{
    *reused = false;
    if (old->stand_in && heir->stand_in)
        CG_TRY(hand_on(old->stand_in, heir->stand_in, retire, task, reused, err));
    return hand_on(old, heir, retire, task, reused, err);
}
