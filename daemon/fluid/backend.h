// What a simulation asks of the CPU or the GPU. One step is:
//
//     predict     the velocity, from advection, viscosity, gravity and the last pressure
//     measure     each liquid cell's net inflow
//     solve       for the pressure impulse that cancels it
//     project     the velocity with that impulse
//     total       the force on each obstacle
//     extend      the velocity past a free surface, move the markers and classify the cells anew
#pragma once
#include "base/pool.h"
#include "fluid/scene.h"
#include "gpu/gpu.h"
#include "linalg/iterative/pcg.h"

#include <stdint.h>

typedef enum cg_fluid_stage {
    CG_STAGE_MARKERS,
    CG_STAGE_DIVERGENCE,
    CG_STAGE_PRESSURE,
    CG_STAGE_VELOCITY,
    CG_STAGE_SURFACE,
    CG_FLUID_STAGES
} cg_fluid_stage;

// In the order of cg_centred's fields.
typedef enum cg_fluid_field { CG_FLUID_U, CG_FLUID_V, CG_FLUID_PRESSURE, CG_FLUID_FIELDS } cg_fluid_field;

// Values at the cells' centres, each [ny][nx] from the bottom row up.
typedef struct cg_fluid_frame {
    uint8_t *fill;
    float *fields[CG_FLUID_FIELDS]; // NULL where not wanted
} cg_fluid_frame;

// Heun's has two substeps and is of second order. The other reaches further with each, for viscous flows.
typedef enum cg_fluid_method { CG_FLUID_HEUN, CG_FLUID_LEGENDRE } cg_fluid_method;

typedef struct cg_fluid_step {
    double step_s; // may be 0, to project the velocity and no more
    cg_fluid_method method;
    int substeps;        // of the prediction
    double settling_m_s; // see cg_measure_inflow
    double tolerance;    // of the pressure, relative to the inflow's 2-norm
    double floor_m_s;    // a residual that is rounding, and small enough whatever the tolerance
    cg_pcg_history cg;   // emptied by each step

    cg_fluid_point *arrivals; // [arrival_count]: the markers that enter, where they are at the step's end
    int arrival_count;

    // The backend sets these, and adds to the times.
    double inflow_m_s;            // its 2-norm; the step ends early if this is not finite
    double speed_m_s, change_m_s; // the largest |u| + |v|, and the largest change of either
    double *force_n_m;            // [obstacles][2]
    double stage_us[CG_FLUID_STAGES];
} cg_fluid_step;

typedef struct cg_fluid_backend cg_fluid_backend;
struct cg_fluid_backend {
    cg_status (*step)(cg_fluid_backend *backend, cg_fluid_step *step, cg_task *task, cg_error *err);
    cg_status (*read_frame)(cg_fluid_backend *backend, const cg_fluid_frame *frame, cg_error *err);
    cg_status (*read_velocity)(cg_fluid_backend *backend, cg_error *err); // into the start's; NULL if it is there
    void (*destroy)(cg_fluid_backend *backend);
};

// The start must outlive the backend, which is to be destroyed whenever *out is set. The GPU's fails with
// CG_ERR_UNAVAILABLE or CG_ERR_MEMORY if the scene does not fit, and leaves the start as it was.
cg_status cg_fluid_cpu_create(cg_fluid_start *start, cg_pool *pool, cg_fluid_backend **out, cg_task *task,
                              cg_error *err);
cg_status cg_fluid_gpu_create(cg_fluid_start *start, cg_gpu *gpu, cg_pool *pool, cg_fluid_backend **out, cg_error *err);

// One substep's arguments to cg_predicted, and which of three velocity arrays it uses. Array 0 is the state.
typedef struct cg_fluid_substep {
    double step_s, carry;
    int velocity, earlier, next;
} cg_fluid_substep;

cg_fluid_substep cg_fluid_plan_substep(const cg_fluid_step *step, int index);

// Empties the step's history and returns the goal for its inflow.
cg_pcg_goal cg_fluid_begin_solve(cg_fluid_step *step);
