#include "water/quality/saved_water.h"
#include "water/quality/prelude.h"

size_t cg_saved_water_length(int node_count, int queue_count, size_t segment_count)
{
    return CG_SAVED_QUEUES_AT((size_t)node_count) + CG_SAVED_QUEUE_SIZE * (size_t)queue_count + 2 * segment_count;
}

size_t cg_saved_water_padded_length(const cg_model *model, size_t length)
{
    const int queue_count = model->link_count + model->tank_count;
    size_t room = 8 * (size_t)queue_count;
    while (cg_saved_water_length(model->node_count, queue_count, room) < length)
        room *= 2;
    return cg_saved_water_length(model->node_count, queue_count, room);
}

static bool is_whole(double x, double least, double most)
{
    return x >= least && x <= most && x == floor(x);
}

static bool suits_tank(const cg_tank *tank, double count)
{
    if (tank->area_ft2 == 0)
        return count == 0;
    return tank->mixing == CG_MIX_COMPLETE ? count == 1 : tank->mixing == CG_MIX_TWO_ZONES ? count == 2 : count >= 1;
}

static bool queues_are_sound(const cg_model *model, const double *values)
{
    const double *row = values + CG_SAVED_QUEUES_AT((size_t)model->node_count);
    double segment_count = 0;
    for (int q = 0; q < model->link_count + model->tank_count; q++, row += CG_SAVED_QUEUE_SIZE) {
        if (row[0] != segment_count || !is_whole(row[1], 0, 1 << 26) || !is_whole(row[2], -1, 1) || fabs(row[3]) != 1 ||
            fabs(row[4]) != 1 || !is_whole(row[5], CG_NONE, CG_MAX_TIME_S))
            return false;
        if (q >= model->link_count && !suits_tank(&model->tanks[q - model->link_count], row[1]))
            return false;
        segment_count += row[1];
    }
    for (size_t i = 0; segment_count == values[CG_SAVED_SEGMENT_COUNT] && i < (size_t)segment_count; i++)
        if (row[2 * i] < 0)
            return false;
    return segment_count == values[CG_SAVED_SEGMENT_COUNT];
}

cg_status cg_saved_water_check(const cg_model *model, cg_saved_water *water, cg_error *err)
{
    const double *values = water->values;
    const int queue_count = model->link_count + model->tank_count;
    if (water->length < CG_SAVED_HEAD_SIZE || !is_whole(values[CG_SAVED_SEGMENT_COUNT], 0, 1 << 26))
        return cg_fail(err, CG_ERR_INPUT, "its water quality is missing");
    const size_t length = cg_saved_water_length(model->node_count, queue_count, (size_t)values[CG_SAVED_SEGMENT_COUNT]);
    if (length > water->length)
        return cg_fail(err, CG_ERR_INPUT, "its water quality is cut short");
    for (size_t i = 0; i < length; i++)
        if (!(fabs(values[i]) < CG_HUGE))
            return cg_fail(err, CG_ERR_INPUT, "a value of its water quality is missing or out of range");
    if (!is_whole(values[CG_SAVED_MODE], CG_QUALITY_NONE, CG_QUALITY_TRACE) ||
        !is_whole(values[CG_SAVED_IS_ORDERED], 0, 1) || !is_whole(values[CG_SAVED_CAN_BE_NEGATIVE], 0, 1) ||
        !queues_are_sound(model, values))
        return cg_fail(err, CG_ERR_INPUT, "its water quality does not fit the network's pipes and tanks");
    water->length = length;
    return CG_OK;
}

bool cg_saved_water_suits(const cg_saved_water *water, const cg_quality_options *options)
{
    return water->values[CG_SAVED_MODE] == options->mode &&
           (options->mode != CG_QUALITY_TRACE || water->values[CG_SAVED_TRACE_NODE] == options->trace_node);
}
