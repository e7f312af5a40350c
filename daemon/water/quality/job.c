#include "water/quality/job.h"
#include "water/model/field_kinds.h"
#include "water/quality/order.h"
#include "water/quality/wall.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define PLAN(name) (plan->name)
#define REALS(name) CG_QUALITY_REAL_TABLE(job, name)
#define WHOLES(name) CG_QUALITY_WHOLE_TABLE(job, name)

static void take_model(const cg_model *model, cg_quality_plan *plan)
{
    const double rounding = 1e-9;
    const cg_quality_options *quality = &model->quality;
    const cg_wall_model wall = cg_wall_model_of(model);
    *plan = (cg_quality_plan){
        .tolerance = quality->tolerance,
        .least_effect = quality->tolerance + rounding,
        .limiting_potential = quality->limiting_potential,
        .bulk_order = quality->bulk_order,
        .tank_order = quality->tank_order,
        .global_bulk_per_day = quality->bulk_per_day,
        .global_wall_per_day = quality->wall_per_day,
        .roughness_correlation = quality->roughness_correlation,
        .roughness_ratio_scale = model->units.roughness_per_internal / model->units.diameter_per_ft,
        .viscosity_ft2_per_s = wall.viscosity_ft2_per_s,
        .diffusivity_ft2_per_s = wall.diffusivity_ft2_per_s,
        .turbulent_factor = wall.turbulent_factor,
        .wall_to_feet = wall.to_feet,
        .node_count = model->node_count,
        .junction_count = model->junction_count,
        .tank_count = model->tank_count,
        .link_count = model->link_count,
        .pattern_count = model->pattern_count + 1,
        .mode = (int)quality->mode,
        .trace_node = quality->trace_node,
        .headloss = model->options.headloss,
        .wall_order = wall.order,
        .step_s = model->times.quality_step_s > 0 ? model->times.quality_step_s : 1,
        .report_step_s = model->times.report_step_s,
        .is_corrected = model->options.corrected,
        .has_chemical = quality->mode == CG_QUALITY_CHEMICAL,
        .ring_size = 1,
        .frame_count = 1,
    };
    for (int k = 0; k < model->link_count; k++)
        plan->odd_count += model->links[k].type != CG_PIPE;
    for (int i = 0; i < model->factor_count; i++)
        plan->has_negative_factors |= model->factors[i] < 0;
}

static cg_status take_request(const cg_quality_request *request, cg_quality_plan *plan, cg_error *err)
{
    const cg_quality_criteria *criteria = request->criteria;
    plan->low = fmax(criteria->low, -CG_HUGE);
    plan->high = fmin(criteria->high, CG_HUGE);
    plan->threshold = criteria->threshold;
    plan->hazard = criteria->hazard;
    plan->window_s = criteria->window_s;
    plan->sensor_count = criteria->sensor_count;
    plan->duration_s = request->duration_s;
    plan->report_start_s = request->report_start_s;
    plan->is_kept = request->is_kept;
    plan->only_reads = request->only_reads;
    plan->saves_end = request->saves_end;
    plan->start_count = request->start_count;
    plan->goes_on = request->is_kept || request->saves_end || request->start_count > 0;
    plan->has_chemical |= request->is_kept; // so that its slots are laid out alike in every advance
    plan->row_pick_count = request->pick_count;
    for (int p = 0; p < request->pick_count; p++)
        plan->pick_count += cg_field_kinds[request->picks[p].field].needs_quality;
    size_t start_size = 0;
    for (int i = 0; i < request->start_count; i++)
        start_size += request->starts[i].length;
    if (start_size > INT_MAX / 4)
        return cg_fail(err, CG_ERR_LIMIT, "the start states hold too much water quality; send fewer at a time");
    plan->start_size = (int)start_size;
    return CG_OK;
}

// The next array begins at *size, which then moves past it. A size beyond an int is refused afterwards.
static int place(size_t *size, int count, int words_each)
{
    const size_t at = *size;
    *size += ((size_t)count * (size_t)words_each + 7) / 8 * 8;
    return (int)at;
}

#define PLACE_ARRAY(name, count) plan->array_##name = place(&size, count, 1);
#define PLACE_TABLE(name, count) plan->table_##name = place(&size, count, 1);
#define PLACE_WORDS(name, count) plan->frame_##name = place(&size, count, 1);
#define PLACE_PAIRS(name, count) plan->frame_##name = place(&size, count, 2);

// Returns the size of a slot in bytes.
static size_t lay_out_slot(cg_quality_plan *plan)
{
    size_t size = 0;
    CG_QUALITY_REAL_SETTINGS(PLACE_ARRAY)
    plan->real_settings_size = (int)size;
    size = 0;
    CG_QUALITY_WHOLE_SETTINGS(PLACE_ARRAY)
    plan->whole_settings_size = (int)size;

    size_t size_bytes = (size_t)CG_QUEUE_COUNT * sizeof(cg_queue);
    plan->nodes_at_bytes = (int)size_bytes;
    size_bytes += cg_padded(plan->node_count) * sizeof(cg_quality_node);
    plan->reals_at_bytes = (int)size_bytes;
    size = 0;
    CG_QUALITY_REALS(PLACE_ARRAY)
    size_bytes += size * sizeof(double);
    plan->wholes_at_bytes = (int)size_bytes;
    size = 0;
    CG_QUALITY_WHOLES(PLACE_ARRAY)
    size_bytes += size * sizeof(int);
    plan->slot_bytes = (int)size_bytes;
    return size_bytes;
}

static cg_status allocate(cg_quality_job *job, cg_task *task, cg_error *err)
{
    cg_quality_plan *plan = &job->plan;
    const size_t slot_bytes = lay_out_slot(plan);
    size_t size = 0;
    CG_FED_WHOLES(PLACE_WORDS)
    CG_FED_SINGLES(PLACE_WORDS)
    CG_FED_REALS(PLACE_PAIRS)
    plan->frame_size = (int)size;
    size = 0;
    CG_QUALITY_REAL_TABLES(PLACE_TABLE)
    const size_t real_count = size;
    size = 0;
    CG_QUALITY_WHOLE_TABLES(PLACE_TABLE)
    if (slot_bytes > INT_MAX || real_count > INT_MAX || size > INT_MAX)
        return cg_fail(err, CG_ERR_LIMIT, "the network or its scenarios are too large for water quality");
    CG_TRY(cg_task_reserve(task, real_count * sizeof(double) + size * sizeof(int), err));
    job->tables = (cg_blocks){calloc(real_count + 1, sizeof(double)), calloc(size + 1, sizeof(int)), real_count, size};
    if (!job->tables.reals || !job->tables.ints)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the water quality of %d nodes", plan->node_count);
    return CG_OK;
}

#define REAL_SETTING(name) (REALS(real_settings) + job->plan.array_##name)
#define WHOLE_SETTING(name) (WHOLES(whole_settings) + job->plan.array_##name)

static void fill_network(const cg_model *model, cg_quality_job *job)
{
    cg_list_link_ends(model, WHOLES(first_end), WHOLES(ends));
    for (int i = 0; i < model->node_count; i++)
        REAL_SETTING(initial_quality)[i] = model->nodes[i].initial_quality;
    for (int k = 0, odd_count = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        WHOLES(link_from)[k] = link->from;
        WHOLES(link_to)[k] = link->to;
        WHOLES(link_type)[k] = link->type;
        REAL_SETTING(length_ft)[k] = link->length_ft;
        REAL_SETTING(diameter_ft)[k] = link->diameter_ft;
        if (link->type != CG_PIPE)
            WHOLES(odd_link)[odd_count++] = k;
    }
    for (int t = 0; t < model->tank_count; t++) {
        WHOLES(mixing)[t] = model->tanks[t].area_ft2 == 0 ? CG_NONE : (int)model->tanks[t].mixing;
        REALS(mixing_fraction)[t] = model->tanks[t].mixing_fraction;
    }
}

static void fill_chemistry(const cg_model *model, cg_quality_job *job)
{
    for (int i = 0; i < model->node_count; i++) {
        const cg_node *node = &model->nodes[i];
        REAL_SETTING(source_strength)[i] = node->source_type == CG_SOURCE_NONE ? 0 : node->source_strength;
        WHOLE_SETTING(source_type)[i] = (int)node->source_type;
        WHOLE_SETTING(source_pattern)[i] = node->source_pattern;
    }
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        REAL_SETTING(roughness)[k] = link->roughness;
        REAL_SETTING(own_bulk_per_day)[k] = link->bulk_per_day;
        REAL_SETTING(own_wall_per_day)[k] = link->wall_per_day;
        WHOLE_SETTING(own_coefficients)
        [k] = link->has_own_bulk * CG_HAS_OWN_BULK + link->has_own_wall * CG_HAS_OWN_WALL;
    }
    for (int t = 0; t < model->tank_count; t++) {
        REAL_SETTING(own_bulk_per_day)[model->link_count + t] = model->tanks[t].bulk_per_day;
        WHOLE_SETTING(own_coefficients)[model->link_count + t] = model->tanks[t].has_own_bulk * CG_HAS_OWN_BULK;
    }
}

static void copy_wholes(int *to, const int *from, int count)
{
    if (from && count > 0)
        memcpy(to, from, (size_t)count * sizeof *to);
}

static void fill_wishes(const cg_quality_request *request, cg_quality_job *job)
{
    copy_wholes(WHOLES(engine_node), request->engine_node, job->plan.node_count);
    copy_wholes(WHOLES(engine_link), request->engine_link, job->plan.link_count);
    copy_wholes(WHOLES(sensor), request->criteria->sensors, job->plan.sensor_count);
    for (int p = 0, taken = 0; p < request->pick_count; p++) {
        if (!cg_field_kinds[request->picks[p].field].needs_quality)
            continue;
        WHOLES(pick_field)[taken] = request->picks[p].field;
        WHOLES(pick_index)[taken] = request->picks[p].index;
        WHOLES(pick_place)[taken++] = p;
    }
}

// At first there is room for about as many segments as the run has steps, up to what most networks come to need.
static void fill_starts(const cg_quality_request *request, cg_quality_job *job)
{
    const cg_quality_plan *plan = &job->plan;
    const int usual_each = 32, steps = plan->duration_s / plan->step_s;
    int most_segments = 0;
    for (int i = 0, at = 0; i < request->start_count; at += (int)request->starts[i++].length) {
        const double *values = request->starts[i].values;
        WHOLES(start_first)[i] = at;
        memcpy(REALS(start) + at, values, request->starts[i].length * sizeof(double));
        most_segments = (int)fmax(most_segments, values[CG_SAVED_SEGMENT_COUNT]);
    }
    job->least_room = CG_FIRST_RING * CG_QUEUE_COUNT + 2 * most_segments;
    job->first_room = job->least_room + (steps < usual_each ? steps + CG_FIRST_RING : usual_each) * CG_QUEUE_COUNT;
}

cg_status cg_quality_job_build(const cg_quality_request *request, cg_task *task, cg_quality_job *job, cg_error *err)
{
    *job = (cg_quality_job){0};
    take_model(request->model, &job->plan);
    CG_TRY(take_request(request, &job->plan, err));
    cg_count_quality_edits(request, &job->plan);
    CG_TRY(allocate(job, task, err));
    fill_network(request->model, job);
    if (job->plan.has_chemical)
        fill_chemistry(request->model, job);
    fill_wishes(request, job);
    fill_starts(request, job);
    cg_edit *workspace = malloc(((size_t)job->plan.edit_count + 1) * sizeof *workspace);
    if (!workspace)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the scenarios");
    cg_fill_quality_edits(request, job, workspace);
    free(workspace);
    return CG_OK;
}

static cg_quality_extreme extreme_of(const double *numbers, double sign)
{
    if (numbers[0] == -CG_HUGE)
        return CG_NO_QUALITY_SUMMARY.highest;
    return (cg_quality_extreme){sign * numbers[0] + 0.0, (int)numbers[1], (int)numbers[2]};
}

cg_quality_summary cg_quality_summary_of(const double *numbers)
{
    if (numbers[CG_SUMMARY_MODE] == CG_QUALITY_NONE)
        return CG_NO_QUALITY_SUMMARY;
    const double drawn_ft3 = numbers[CG_SHARE_DRAWN_FT3];
    const bool is_chemical = numbers[CG_SUMMARY_MODE] == CG_QUALITY_CHEMICAL;
    return (cg_quality_summary){.highest = extreme_of(numbers + CG_SHARE_HIGHEST, 1),
                                .lowest = extreme_of(numbers + CG_SHARE_LOWEST, -1),
                                .share_outside = drawn_ft3 > 0 ? numbers[CG_SHARE_OUTSIDE_FT3] / drawn_ft3 : NAN,
                                .detection_s = (int)numbers[CG_SUMMARY_DETECTION_S],
                                .detection_node = (int)numbers[CG_SUMMARY_DETECTION_NODE],
                                .mass_consumed = is_chemical ? numbers[CG_SHARE_MASS] * CG_LITRES_PER_FT3 : NAN,
                                .contaminated_ft3 = is_chemical ? numbers[CG_SHARE_CONTAMINATED_FT3] : NAN};
}
