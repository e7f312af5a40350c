// The fire flow of each plan at one time: the base's peak, unless another is given.
#include "methods/review/compare.h"
#include "methods/study/study.h"
#include "water/study/fireflow/fireflow.h"

#include <math.h>

typedef struct fires {
    cg_comparison *c;
    double for_all_cfs;
    const double *required_cfs;    // of the base's junctions
    cg_study studies[2];           // of the base and of a plan
    const cg_hydrant **results[2]; // by junction; NULL for one that is no hydrant
} fires;

static int base_junction(const fires *f, const char *id)
{
    const int node = cg_model_find(f->c->base, CG_NODES, id);
    return node < f->c->base->junction_count ? node : CG_NONE;
}

static cg_status draw_fires(fires *f, int plan, cg_error *err)
{
    cg_comparison *c = f->c;
    const cg_variant *v = &c->variants[plan];
    cg_study *study = &f->studies[plan > 0];
    cg_study_request request = c->memory.request;
    request.network = v->network;
    request.scenario = v->scenario;
    request.demand_multiplier = 1;
    request.at_s = c->fire_time_s;
    cg_study_release(study);
    CG_TRY(cg_study_start(&request, study, err));
    c->fire_time_s = study->time_s;
    const size_t count = (size_t)study->model->junction_count;
    int *hydrants = cg_study_alloc(study, count, sizeof *hydrants, err);
    double *required_cfs = cg_study_alloc(study, count, sizeof *required_cfs, err);
    const cg_hydrant **results = (const cg_hydrant **)cg_study_alloc(study, count, sizeof(void *), err);
    f->results[plan > 0] = results;
    if (!hydrants || !required_cfs || !results)
        return err->status;
    cg_fireflow_options options = {.min_pressure_ft = v->limit_ft,
                                   .max_flow_cfs = 22.28, // 10,000 gpm
                                   .max_velocity_ft_per_s = INFINITY,
                                   .hydrants = hydrants,
                                   .required_cfs = required_cfs};
    for (int j = 0; j < study->model->junction_count; j++) {
        const int in_base = base_junction(f, study->model->nodes[j].id);
        required_cfs[j] = in_base == CG_NONE ? f->for_all_cfs : f->required_cfs[in_base];
        options.max_flow_cfs = fmax(options.max_flow_cfs, required_cfs[j]);
        if (!isnan(required_cfs[j]))
            hydrants[options.hydrant_count++] = j;
    }
    cg_fireflow found = {0};
    if (options.hydrant_count > 0)
        CG_TRY(cg_fireflow_run(study, &options, &found, err));
    for (int i = 0; i < options.hydrant_count; i++) {
        results[found.hydrants[i].node] = &found.hydrants[i];
        c->hydrants[plan].failing += found.hydrants[i].passes == 0;
    }
    return CG_OK;
}

// A hydrant that the base lacks is listed if it fails.
static void write_turns(const fires *f, int plan, int passes)
{
    cg_comparison *c = f->c;
    cg_writer *writer = c->call->result;
    const cg_model *model = f->studies[1].model;
    const double per_cfs = c->base->units.flow_per_cfs;
    for (int j = 0; j < model->junction_count; j++) {
        const int in_base = base_junction(f, model->nodes[j].id);
        const cg_hydrant *before = in_base == CG_NONE ? NULL : f->results[0][in_base], *after = f->results[1][j];
        if (!after || after->passes != passes || (before ? before->passes != !passes : passes))
            continue;
        ++*(passes ? &c->hydrants[plan].newly_passing : &c->hydrants[plan].newly_failing);
        cg_write_object(writer, NULL);
        cg_write_string(writer, "plan", c->variants[plan].name);
        cg_write_string(writer, "node", model->nodes[j].id);
        cg_write_string(writer, "verdict", passes ? "pass" : "fail");
        cg_write_double(writer, "flow_before", before ? before->available_cfs * per_cfs : NAN);
        cg_write_double(writer, "flow_after", after->available_cfs * per_cfs);
        cg_write_end(writer);
    }
}

static cg_status compare(fires *f, cg_error *err)
{
    cg_comparison *c = f->c;
    CG_TRY(cg_study_time_param(&c->call->params, &c->fire_time_s, err));
    CG_TRY(cg_study_required_param(c->call, c->base, &f->for_all_cfs, &f->required_cfs, err));
    f->for_all_cfs /= c->base->units.flow_per_cfs;
    CG_TRY(draw_fires(f, 0, err));
    cg_write_list(c->call->result, "hydrants");
    for (int plan = 1; plan < c->count; plan++) {
        CG_TRY(draw_fires(f, plan, err));
        write_turns(f, plan, 0);
        write_turns(f, plan, 1);
    }
    cg_write_end(c->call->result);
    return CG_OK;
}

cg_status cg_compare_hydrants(cg_comparison *c, cg_error *err)
{
    fires f = {.c = c};
    const cg_status status = compare(&f, err);
    cg_study_release(&f.studies[0]);
    cg_study_release(&f.studies[1]);
    return status;
}
