// An admitted matrix together with whatever solves have built for it: its structure, ordering, factor and multigrid
// hierarchy, and the GPU's copies. The first job that needs each builds it while the others wait. Any thread may call
// these.
#pragma once
#include "linalg/direct/cholesky.h"
#include "linalg/direct/lu.h"
#include "linalg/iterative/solve.h"
#include "linalg/sparse/structure.h"
#include "linalg/sparse/symmetrise.h"

typedef struct cg_resident cg_resident;

cg_status cg_resident_create(cg_matrix *matrix, cg_resident **out, cg_error *err); // takes the matrix, even on failure
void cg_resident_destroy(cg_resident *resident);                                   // accepts NULL
const cg_matrix *cg_resident_matrix(const cg_resident *resident);

// Before any other thread sees it: copies a near null space, which may be empty, and seeks a stand-in for the matrix.
cg_status cg_resident_prepare(cg_resident *resident, const cg_near_null *modes, cg_task *task, cg_error *err);
const cg_near_null *cg_resident_modes(const cg_resident *resident);
const cg_reduction *cg_resident_reduction(const cg_resident *resident);
cg_resident *cg_resident_stand_in(const cg_resident *resident); // of the reduction's matrix, or NULL
size_t cg_resident_bytes(const cg_resident *resident);          // as it was prepared

// How far its size, beyond that, has passed the most that this has reported.
size_t cg_resident_growth(cg_resident *resident);

// What the functions below give stays valid from enter to leave.
void cg_resident_enter(cg_resident *resident);
void cg_resident_leave(cg_resident *resident);

cg_status cg_resident_structure(cg_resident *resident, cg_pool *pool, cg_task *task, const cg_structure **out,
                                cg_error *err);
cg_status cg_resident_ordering(cg_resident *resident, cg_task *task, const cg_direct **out, cg_error *err);
cg_status cg_resident_lu_ordering(cg_resident *resident, cg_task *task, const cg_lu **out, cg_error *err);

// Each sets its own fields of the options. `gpu` is NULL for the CPU.
cg_status cg_resident_equip_direct(cg_resident *resident, cg_task *task, cg_solve_options *options, cg_error *err);
cg_status cg_resident_equip_lu(cg_resident *resident, cg_task *task, cg_solve_options *options, cg_error *err);
cg_status cg_resident_equip_cg(cg_resident *resident, bool amg, cg_gpu *gpu, cg_task *task, cg_solve_options *options,
                               cg_error *err);

// Hands the ordering and the coarse points on to a new resident that no other thread has seen, if the patterns are the
// same; *reused says whether there was any. With `retire`, the old one frees what it has built unless that is in use.
cg_status cg_resident_bequeath(cg_resident *old, cg_resident *heir, bool retire, cg_task *task, bool *reused,
                               cg_error *err);
