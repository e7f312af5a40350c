#include "water/quality/quality.h"
#include "water/quality/slot.h"

#include <stdlib.h>
#include <string.h>

struct cg_quality {
    const cg_model *edited;
    cg_task *task;
    cg_quality_job job;
    cg_quality_slot slot;
    cg_feed feed;
    int *frame;
    cg_mass_totals mass;
    double summary[CG_SUMMARY_SIZE];
    cg_saved_water end_water;
    cg_quality_lane lane;
};

static cg_status start(cg_quality *quality, const cg_quality_request *request, cg_error *err)
{
    CG_TRY(cg_quality_job_build(request, quality->task, &quality->job, err));
    CG_TRY(cg_quality_slot_init(&quality->slot, &quality->job, 2 * quality->job.least_room, quality->task, err));
    const size_t frame_bytes = (size_t)quality->job.plan.frame_size * sizeof(int);
    CG_TRY(cg_task_reserve(quality->task, frame_bytes, err));
    quality->lane.frames = quality->frame = calloc(frame_bytes, 1);
    return quality->frame ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for water quality");
}

cg_status cg_quality_create(const cg_model *model, const cg_model *edited, const cg_run_options *run,
                            const cg_quality_criteria *criteria, cg_quirk_log *quirks, cg_task *task, cg_quality **out,
                            cg_error *err)
{
    *out = NULL;
    cg_quality *q = malloc(sizeof *q);
    if (!q)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for water quality");
    *q = (cg_quality){.edited = edited, .task = task};
    q->lane = (cg_quality_lane){&q->job, &q->feed, .slots = &q->slot, .results = q->summary, &q->mass, quirks};
    if (run->scenarios && run->scenarios->cells)
        q->lane.cells = run->scenarios->cells + (size_t)run->scenario * (size_t)run->scenarios->column_count;
    const cg_quality_request request = {.model = model,
                                        .scenarios = run->scenarios,
                                        .first = run->scenario,
                                        .count = 1,
                                        .duration_s = run->duration_s,
                                        .report_start_s = run->report_start_s,
                                        .criteria = criteria,
                                        .start_count = run->start_waters != NULL,
                                        .starts = run->start_waters,
                                        .saves_end = run->wants_end_state};
    const cg_status status = start(q, &request, err);
    if (status == CG_OK)
        *out = q;
    else
        cg_quality_destroy(q);
    return status;
}

void cg_quality_destroy(cg_quality *quality)
{
    if (!quality)
        return;
    cg_blocks_free(&quality->job.tables);
    cg_quality_slot_release(&quality->slot);
    free(quality->frame);
    free(quality->end_water.values);
    free(quality);
}

#define IN_FRAME(type, name) ((type *)(quality->frame + quality->job.plan.frame_##name))

// What a failed solve leaves beyond the range of a float moves nothing.
static void put_singles(float *to, const double *from, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = fabs(from[i]) < CG_HUGE ? (float)from[i] : 0;
}

// Returns whether they have changed.
static bool put_sizes(double *to, const double *from, int count)
{
    const bool differ = from && memcmp(to, from, (size_t)count * sizeof *to) != 0;
    if (differ)
        memcpy(to, from, (size_t)count * sizeof *to);
    return differ;
}

static void put_factors(const cg_model *model, int time_s, int count, double *factors)
{
    const int period = (time_s + model->times.pattern_start_s) / model->times.pattern_step_s;
    factors[0] = 1;
    for (const cg_pattern *p = model->patterns; p && p < model->patterns + count - 1; p++)
        *++factors = p->count > 0 ? model->factors[p->first + period % p->count] : 1;
}

static void write_frame(cg_quality *quality, const cg_instant *instant)
{
    const cg_model *model = quality->edited;
    const int size_count = quality->job.plan.varies_links * model->link_count;
    int flags = quality->feed.written == 0 ? CG_FED_IS_FIRST | CG_FED_IS_FRESH : 0;
    flags |= instant->is_last * CG_FED_IS_LAST;
    flags |= put_sizes(IN_FRAME(double, length_ft), instant->length_ft, size_count) * CG_FED_WAS_EDITED;
    flags |= put_sizes(IN_FRAME(double, diameter_ft), instant->diameter_ft, size_count) * CG_FED_WAS_EDITED;
    flags |= put_sizes(IN_FRAME(double, roughness), instant->roughness, size_count) * CG_FED_WAS_EDITED;
    IN_FRAME(int, head)[CG_FED_TIME_S] = instant->time_s;
    IN_FRAME(int, head)[CG_FED_FLAGS] = flags;
    IN_FRAME(int, head)[CG_FED_ROW] = CG_NONE;
    put_singles(IN_FRAME(float, flow_cfs), instant->flow_cfs, model->link_count);
    put_singles(IN_FRAME(float, demand_cfs), instant->demand_cfs, model->junction_count);
    for (int t = 0; t < model->tank_count; t++) {
        IN_FRAME(double, volume_ft3)[t] = instant->volume_ft3[t];
        IN_FRAME(double, max_ft3)[t] = model->tanks[t].max_volume_ft3;
    }
    put_factors(model, instant->time_s, quality->job.plan.pattern_count, IN_FRAME(double, factor));
    quality->feed.written++;
}

static cg_status meet_need(cg_quality *quality, cg_error *err)
{
    const int need = quality->feed.need;
    cg_quality_slot *slot = &quality->slot;
    quality->feed.need = CG_AWAITS_NOTHING;
    if (need == CG_AWAITS_ROOM)
        return cg_quality_slot_grow(slot, cg_next_room(slot->room, quality->feed.wanted_segments), quality->task, err);
    if (need == CG_AWAITS_SAVING)
        return cg_quality_slot_save(&quality->job, slot, quality->task, &quality->end_water, err);
    return CG_OK;
}

static void note_mean_rates(const cg_quality *quality)
{
    const cg_mass_totals *mass = &quality->mass;
    const int report_start_s = quality->job.plan.report_start_s;
    if (!quality->job.plan.is_corrected && report_start_s > quality->slot.run.start_s &&
        mass->bulk + mass->wall + mass->tank + fabs(mass->source) > 0)
        cg_quirk_log_note(quality->lane.quirks, CG_QUIRK_MEAN_RATES, report_start_s, CG_NONE);
}

cg_status cg_quality_advance(cg_quality *quality, const cg_instant *instant, cg_error *err)
{
    const cg_quality_run *run = &quality->slot.run;
    write_frame(quality, instant);
    while (quality->feed.read < quality->feed.written) {
        if (cg_quality_work(&quality->lane))
            CG_TRY(cg_task_poll(quality->task, run->time_s - run->start_s, quality->job.plan.duration_s, err));
        CG_TRY(meet_need(quality, err));
    }
    if (instant->is_last)
        note_mean_rates(quality);
    return CG_OK;
}

void cg_quality_values(const cg_quality *quality, cg_field field, const int *elements, int count, double *out)
{
    cg_quality_read(&quality->lane, field, elements, count, out);
}

cg_mass_balance cg_quality_balance(const cg_quality *quality)
{
    const cg_mass_totals *mass = &quality->mass;
    const cg_quality_plan *plan = &quality->job.plan;
    double final = cg_quality_stored_mass(&quality->lane);
    double gained = mass->initial + mass->inflow + fmax(0, -mass->reacted);
    double accounted = mass->outflow + final + fmax(0, mass->reacted);
    // As in EPANET, the rates are summed from the report start but spread over the whole duration.
    const int span_s = plan->duration_s - (plan->is_corrected ? plan->report_start_s - quality->slot.run.start_s : 0);
    double litres_per_h = CG_LITRES_PER_FT3 / (span_s > 0 ? span_s / CG_SECONDS_PER_HOUR : 1);
    return (cg_mass_balance){
        .initial = mass->initial * CG_LITRES_PER_FT3,
        .inflow = mass->inflow * CG_LITRES_PER_FT3,
        .outflow = mass->outflow * CG_LITRES_PER_FT3,
        .reacted = mass->reacted * CG_LITRES_PER_FT3,
        .final = final * CG_LITRES_PER_FT3,
        .ratio = gained != 0 ? accounted / gained : 1,
        .bulk_per_h = mass->bulk * litres_per_h,
        .wall_per_h = mass->wall * litres_per_h,
        .tank_per_h = mass->tank * litres_per_h,
        .source_per_h = mass->source * litres_per_h,
    };
}

cg_quality_summary cg_quality_sum_up(const cg_quality *quality)
{
    return cg_quality_summary_of(quality->summary);
}

const cg_saved_water *cg_quality_end_water(const cg_quality *quality)
{
    return &quality->end_water;
}

int cg_quality_departed_tank(const cg_quality *quality)
{
    for (int t = 0; t < quality->edited->tank_count; t++) {
        const int flags = cg_quality_tank_flags(&quality->lane, t);
        if (flags & (flags & CG_TANK_IS_FULL ? CG_TANK_HAS_KEPT : CG_TANK_HAS_SPILT))
            return quality->edited->junction_count + t;
    }
    return CG_NONE;
}
