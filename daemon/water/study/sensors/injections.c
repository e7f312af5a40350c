#include "water/study/sensors/injections.h"

#include "proto/clock_time.h"

#include <assert.h>
#include <stdlib.h>

static_assert(CG_IMPACT_EVENTS == CG_BLOCK_EVENTS, "a block of events makes one record");

static cg_status copy_model(cg_injections *in, cg_error *err)
{
    const cg_model *file = &in->study->edited.model;
    const double bulk_per_day = -in->request.decay_per_day;
    cg_model *model = &in->model;
    *model = *file;
    model->quality = (cg_quality_options){.mode = CG_QUALITY_CHEMICAL, .bulk_order = 1, .tank_order = 1};
    model->nodes = cg_study_alloc(in->study, (size_t)file->node_count, sizeof(cg_node), err);
    model->links = cg_study_alloc(in->study, (size_t)file->link_count, sizeof(cg_link), err);
    model->tanks = cg_study_alloc(in->study, (size_t)file->tank_count, sizeof(cg_tank), err);
    if (!model->nodes || !model->links || !model->tanks)
        return err->status;
    for (int i = 0; i < file->node_count; i++) {
        model->nodes[i] = file->nodes[i];
        model->nodes[i].initial_quality = 0;
    }
    for (int k = 0; k < file->link_count; k++) {
        model->links[k] = file->links[k];
        model->links[k].bulk_per_day = bulk_per_day;
        model->links[k].wall_per_day = 0;
        model->links[k].wall_is_correlated = false;
    }
    for (int t = 0; t < file->tank_count; t++) {
        model->tanks[t] = file->tanks[t];
        model->tanks[t].bulk_per_day = bulk_per_day;
    }
    return CG_OK;
}

static int list_injection(void *context, int event, cg_dose *dose)
{
    const cg_injection_request *request = &((const cg_injections *)context)->request;
    const cg_sensor_problem *problem = request->problem;
    const int start_s = event % problem->start_count * problem->start_step_s;
    *dose = (cg_dose){.node = request->sources[event / problem->start_count],
                      .kind = CG_DOSE_MASS,
                      .from_s = start_s,
                      .until_s = start_s + request->inject_s,
                      .strength = request->mass_per_minute};
    return 1;
}

static void sum_volumes(const cg_injections *in, const cg_event_block *block, float *restrict volumes)
{
    const double per_quantum = block->quantum_ft3 * in->model.units.volume_per_ft3;
    double quanta[CG_BLOCK_EVENTS] = {0};
    for (size_t reading = 0; reading <= (size_t)in->plan.reading_count; reading++) {
        for (size_t event = 0; event < CG_BLOCK_EVENTS; event++) {
            quanta[event] += block->drawn_quanta[reading * CG_BLOCK_EVENTS + event];
            volumes[reading * CG_BLOCK_EVENTS + event] = (float)(quanta[event] * per_quantum);
        }
    }
}

// A failure is left in the record's status.
static void write_record(void *context, const cg_event_block *block)
{
    const cg_injections *in = context;
    const size_t last_volumes = (size_t)in->plan.reading_count * CG_BLOCK_EVENTS;
    cg_bytes *bytes = &in->records[(block->first_event - in->wave_event) / CG_BLOCK_EVENTS];
    cg_impact_record record = {.block = (uint32_t)(block->first_event / CG_BLOCK_EVENTS)};
    float *volumes = calloc(last_volumes + CG_BLOCK_EVENTS, sizeof *volumes);
    if (!volumes) {
        bytes->status = CG_ERR_MEMORY;
        return;
    }
    sum_volumes(in, block, volumes);
    cg_bytes_append(bytes, &record, sizeof record);
    for (int site = 0; site < in->request.problem->site_count; site++)
        record.row_count += cg_impact_row_write(
            bytes, site, block->first_reading + (size_t)in->request.sites[site] * CG_BLOCK_EVENTS, volumes);
    for (size_t event = 0; event < CG_BLOCK_EVENTS; event++)
        record.volume[event] = volumes[last_volumes + event];
    record.word_count = (uint32_t)(bytes->size / sizeof(uint32_t));
    if (bytes->status == CG_OK)
        *(cg_impact_record *)bytes->data = record;
    free(volumes);
}

static int end_event(const cg_injection_request *request)
{
    const int end = (request->first_block + request->block_count) * CG_BLOCK_EVENTS;
    return end < cg_sensor_event_count(request->problem) ? end : cg_sensor_event_count(request->problem);
}

static cg_status make_plan(cg_injections *in, cg_error *err)
{
    const cg_study_request *study = &in->study->request;
    const cg_ensemble_options options = {.model = &in->model,
                                         .run = {.duration_s = study->duration_s, .scenarios = &in->study->base},
                                         .reading_step_s = in->request.problem->reading_step_s};
    CG_TRY(cg_ensemble_plan_make(study->network, &options, study->task, &in->plan, err));
    if (in->plan.end_s < study->duration_s)
        return cg_fail_field(err, "duration",
                             "duration must be less than %s, where the flows do not converge and the simulation stops; "
                             "or give the file the option UNBALANCED CONTINUE",
                             cg_clock_time(in->plan.end_s).text);
    return CG_OK;
}

cg_status cg_injections_start(cg_study *study, const cg_injection_request *request, cg_injections *in, cg_error *err)
{
    *in = (cg_injections){.request = *request, .study = study};
    CG_TRY(copy_model(in, err));
    CG_TRY(make_plan(in, err));
    const cg_quality_criteria criteria = {.threshold = request->threshold, .hazard = request->hazard};
    cg_ensemble_request events = {.plan = &in->plan,
                                  .event_count = end_event(request) - request->first_block * CG_BLOCK_EVENTS,
                                  .most_doses = 1,
                                  .list_doses = list_injection,
                                  .take = write_record,
                                  .context = in,
                                  .criteria = &criteria,
                                  .memory_bytes = request->memory_bytes,
                                  .task = study->request.task,
                                  .pool = study->request.pool,
                                  .gpu = study->request.gpu};
    if (events.gpu && !study->request.must_use && !cg_ensemble_suits_gpu(&events))
        events.gpu = NULL;
    study->gpu = events.gpu;
    study->solve_count = events.event_count;
    CG_TRY(cg_ensemble_create(&events, &in->ensemble, err));
    const int record_count = cg_ensemble_wave(in->ensemble) / CG_BLOCK_EVENTS;
    in->records = cg_study_alloc(study, (size_t)record_count, sizeof *in->records, err);
    in->record_count = in->records ? record_count : 0;
    return in->records ? CG_OK : err->status;
}

void cg_injections_release(cg_injections *in)
{
    for (int i = 0; i < in->record_count; i++)
        cg_bytes_free(&in->records[i]);
    cg_ensemble_destroy(in->ensemble);
    cg_ensemble_plan_release(&in->plan);
    *in = (cg_injections){0};
}

static cg_status hand_over(cg_injections *in, cg_impact_visitor *visit, void *context, cg_error *err)
{
    size_t held_bytes = 0;
    for (int i = 0; i < in->record_count; i++)
        held_bytes += in->records[i].size;
    if (held_bytes > in->reserved_bytes) {
        CG_TRY(cg_task_reserve(in->study->request.task, held_bytes - in->reserved_bytes, err));
        in->reserved_bytes = held_bytes;
    }
    for (cg_bytes *record = in->records; record < in->records + in->record_count; record++) {
        if (record->status != CG_OK)
            return cg_fail(err, CG_ERR_MEMORY, "no memory for the impacts of the events");
        if (record->size > 0)
            CG_TRY(visit(context, (const cg_impact_record *)record->data, err));
        cg_bytes_free(record);
    }
    return CG_OK;
}

cg_status cg_injections_simulate(void *context, cg_impact_visitor *visit, void *visit_context, cg_error *err)
{
    cg_injections *in = context;
    const int first = in->request.first_block * CG_BLOCK_EVENTS, end = end_event(&in->request);
    const int wave = cg_ensemble_wave(in->ensemble);
    for (in->wave_event = first; in->wave_event < end; in->wave_event += wave) {
        const int left = end - in->wave_event;
        CG_TRY(cg_ensemble_move(in->ensemble, in->wave_event, left < wave ? left : wave, in->wave_event - first, err));
        CG_TRY(hand_over(in, visit, visit_context, err));
        in->study->batch_count++;
    }
    return CG_OK;
}
