// Conductances run from 1e-8 in a closed link to 1e8 at a regulator, which no one matrix in doubles can hold: on a
// diagonal, the small vanish beside the large. So the heads are refined against imbalances summed link by link, and a
// loose part, which only closed links tie to a fixed head, is solved in two steps: its level, and its shape.
#include "water/simulation/iterate.h"

#include "water/model/plan.h"
#include "water/model/scalar.h"
#include "water/simulation/correction.h"

#include "shaders/water/laws/constants.h"

#include <float.h>
#include <stdlib.h>

// What rounding allows at the two ends of a stiff link can hide an imbalance of the pair, which a second pass finds.
// Loose parts need many only while a trial's flows are so wild that open pipes conduct little more than closed ones.
enum { MIN_PASSES = 2, MAX_PASSES = 300, MAX_IDLE_PASSES = 3, UNLABELLED = -2 };
static const double balanced_cfs = 1e-9, loose_conductance = 100 * CG_SHUT;

struct cg_iterate {
    const cg_view *lane;
    cg_task quiet; // reports no progress, and reserves nothing again for each trial's matrices
    cg_correction levels, shapes;
    double *head_ft, *imbalance_cfs; // [junctions]; the heads last from trial to trial
    int *queue;
    bool *is_drained;
};

static cg_status poll_quietly(void *task, double done, double total, cg_error *err)
{
    (void)done;
    (void)total;
    return cg_task_poll(task, 0, 0, err);
}

cg_status cg_iterate_create(const cg_view *lane, cg_gpu *gpu, cg_pool *pool, cg_task *task, cg_iterate **out,
                            cg_error *err)
{
    const size_t count = (size_t)lane->net.junction_count + 1, bytes_per_entry = 200; // with multigrid's levels
    *out = NULL;
    CG_TRY(cg_task_reserve(task, (count + (size_t)lane->net.incidence_count) * bytes_per_entry, err));
    cg_iterate *s = calloc(1, sizeof *s);
    if (s) {
        *s = (cg_iterate){.lane = lane, .quiet = {.owner = task, .poll = poll_quietly}};
        s->levels = s->shapes = (cg_correction){.lane = lane, .gpu = gpu, .pool = pool, .task = &s->quiet};
        s->levels.unknown = calloc(count, sizeof(int));
        s->shapes.unknown = calloc(count, sizeof(int));
        s->head_ft = calloc(count, sizeof(double));
        s->imbalance_cfs = calloc(count, sizeof(double));
        s->queue = calloc(count, sizeof(int));
        s->is_drained = calloc(count, sizeof(bool));
    }
    if (s && s->levels.unknown && s->shapes.unknown && s->head_ft && s->imbalance_cfs && s->queue && s->is_drained) {
        *out = s;
        return CG_OK;
    }
    cg_iterate_destroy(s);
    return cg_fail(err, CG_ERR_MEMORY, "no memory to simulate the network");
}

void cg_iterate_destroy(cg_iterate *solver)
{
    if (!solver)
        return;
    free(solver->levels.unknown);
    free(solver->shapes.unknown);
    free(solver->head_ft);
    free(solver->imbalance_cfs);
    free(solver->queue);
    free(solver->is_drained);
    free(solver);
}

size_t cg_iterate_count(const cg_iterate *solver)
{
    return solver->levels.iterations + solver->shapes.iterations;
}

// Gives `label` to the unlabelled junctions that links of more than the least conductance join to j.
static void flood(const cg_iterate *s, int j, double least, int *labels, int label)
{
    const cg_net *net = &s->lane->net;
    s->queue[0] = j;
    labels[j] = label;
    for (int done = 0, count = 1; done < count; done++) {
        int at = s->queue[done];
        for (int i = net->incidence_first[at]; i < net->incidence_first[at + 1]; i++) {
            int k = net->incidence_link[i], node = cg_far_end(net, k, at);
            if (node < net->junction_count && labels[node] == UNLABELLED && s->lane->state.conductance[k] > least) {
                labels[node] = label;
                s->queue[count++] = node;
            }
        }
    }
}

// Labels CG_NONE those that such links tie to a fixed head.
static void flood_from_fixed_heads(const cg_iterate *s, double least, int *labels)
{
    const cg_net *net = &s->lane->net;
    for (int j = 0; j < net->junction_count; j++)
        labels[j] = UNLABELLED;
    for (int j = 0; j < net->junction_count; j++) {
        bool is_tied = cg_outflow_ground(s->lane, j) > least;
        for (int i = net->incidence_first[j]; i < net->incidence_first[j + 1]; i++) {
            int k = net->incidence_link[i];
            is_tied |= cg_far_end(net, k, j) >= net->junction_count && s->lane->state.conductance[k] > least;
        }
        if (is_tied && labels[j] == UNLABELLED)
            flood(s, j, least, labels, CG_NONE);
    }
}

// A loose part has one unknown for its level, which its first junction takes; the others' heads are its shape.
static void choose_unknowns(cg_iterate *s)
{
    int *level = s->levels.unknown, *shape = s->shapes.unknown;
    flood_from_fixed_heads(s, 0.0, shape);
    flood_from_fixed_heads(s, loose_conductance, level);
    s->levels.count = s->shapes.count = 0;
    for (int j = 0; j < s->lane->net.junction_count; j++) {
        s->is_drained[j] = shape[j] == UNLABELLED;
        s->lane->state.inverse[j] = level[j] == CG_NONE ? 1.0 : 0.0;
        bool starts_part = level[j] == UNLABELLED;
        if (s->is_drained[j])
            level[j] = CG_NONE;
        else if (starts_part)
            flood(s, j, loose_conductance, level, s->levels.count++);
        shape[j] = starts_part ? CG_NONE : s->shapes.count++;
    }
}

// Returns the worst imbalance, as a multiple of what is allowed. Rounding a head moves water in a stiff link.
static double measure_imbalances(cg_iterate *s)
{
    const cg_net *net = &s->lane->net;
    const cg_state *state = &s->lane->state;
    double worst = 0.0;
    for (int j = 0; j < net->junction_count; j++) {
        double head_ft = s->head_ft[j], diagonal = cg_outflow_ground(s->lane, j);
        double cfs = s->lane->job.outflow_kinds != 0 ? state->head_ft[j] - diagonal * head_ft : -state->demand_cfs[j];
        for (int i = net->incidence_first[j]; i < net->incidence_first[j + 1]; i++) {
            int k = net->incidence_link[i], node = cg_far_end(net, k, j);
            double far_ft = node < net->junction_count ? s->head_ft[node] : state->head_ft[node];
            cfs += net->incidence_sign[i] * state->intercept_cfs[k] + state->conductance[k] * (far_ft - head_ft);
            diagonal += state->conductance[k];
        }
        s->imbalance_cfs[j] = s->is_drained[j] ? 0.0 : cfs;
        double excess = fabs(s->imbalance_cfs[j]) / (balanced_cfs + 8 * DBL_EPSILON * diagonal * (fabs(head_ft) + 1));
        worst = excess <= worst || isnan(worst) ? worst : excess;
    }
    return worst;
}

static cg_status refine(cg_iterate *s, cg_error *err)
{
    CG_TRY(cg_correction_prepare(&s->levels, err));
    CG_TRY(cg_correction_prepare(&s->shapes, err));
    double worst = measure_imbalances(s), before = INFINITY;
    for (int pass = 0, idle = 0; pass < MAX_PASSES && idle < MAX_IDLE_PASSES; pass++) {
        if (!isfinite(worst) || (worst <= 1.0 && pass >= MIN_PASSES))
            break;
        CG_TRY(cg_correction_apply(&s->shapes, s->imbalance_cfs, balanced_cfs, s->head_ft, err));
        worst = measure_imbalances(s);
        if (s->levels.count > 0) {
            CG_TRY(cg_correction_apply(&s->levels, s->imbalance_cfs, 0.0, s->head_ft, err));
            worst = measure_imbalances(s);
        }
        idle = worst < 0.99 * before ? 0 : idle + 1;
        before = worst;
    }
    const double tolerable = 1e4;
    if (!(worst <= tolerable))
        return cg_fail(err, CG_ERR_LIMIT, "conjugate gradients cannot balance the flows at %d s: use the direct method",
                       s->lane->own->time_s);
    return CG_OK;
}

cg_status cg_iterate_heads(cg_iterate *solver, cg_error *err)
{
    choose_unknowns(solver);
    cg_status status = refine(solver, err);
    cg_correction_release(&solver->levels);
    cg_correction_release(&solver->shapes);
    for (int j = 0; j < solver->lane->net.junction_count; j++)
        solver->lane->state.head_ft[j] = solver->is_drained[j] ? CG_DRAINED_FT : solver->head_ft[j];
    return status;
}
