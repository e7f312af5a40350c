#include "proto/sensors/table.h"

#include <math.h>
#include <stdlib.h>

typedef struct scorer {
    cg_placement *placement;
    const cg_sensor_problem *problem;
    cg_task *task;
    const cg_impact_row **rows; // [site_count] of the record in hand, or NULL
    double *gains;              // [site_count] that each would add to all the sensors
    double reachable;           // what a sensor at every site would add to them
} scorer;

static void add_score(cg_sensor_score *sum, const cg_sensor_score *score, double sign)
{
    sum->events += sign * score->events;
    sum->detected += sign * score->detected;
    sum->detection_s += sign * score->detection_s;
    sum->penalised_s += sign * score->penalised_s;
    sum->volume += sign * score->volume;
}

// The curve holds what each sensor changes, until all the records are in.
static void score_sensors(const scorer *s, const cg_impact_record *record)
{
    const cg_sensor_problem *problem = s->problem;
    cg_placement *placement = s->placement;
    const int first = (int)record->block * CG_IMPACT_EVENTS, left = cg_sensor_event_count(problem) - first;
    const int count = left < CG_IMPACT_EVENTS ? left : CG_IMPACT_EVENTS;
    cg_sensor_score scores[CG_IMPACT_EVENTS] = {0};
    double start_s[CG_IMPACT_EVENTS] = {0};
    for (int event = 0; event < count; event++) {
        start_s[event] = (double)((first + event) % problem->start_count) * problem->start_step_s;
        scores[event] = (cg_sensor_score){1, 0, 0, problem->duration_s - start_s[event], record->volume[event]};
        add_score(placement->curve, &scores[event], 1);
    }
    for (int place = 0; place < placement->sensor_count; place++) {
        const cg_impact_row *row = s->rows[placement->sensors[place]];
        if (!row)
            continue;
        cg_impacts impacts;
        cg_impact_row_read(problem, row, &impacts);
        CG_FOR_EACH_BIT (event, row->detected) {
            const double delay_s = impacts.time_s[event] - start_s[event];
            if (scores[event].detected > 0 && delay_s >= scores[event].detection_s)
                continue;
            add_score(&placement->curve[place + 1], &scores[event], -1);
            scores[event] = (cg_sensor_score){1, 1, delay_s, delay_s, impacts.volume[event]};
            add_score(&placement->curve[place + 1], &scores[event], 1);
        }
    }
    for (int event = 0; event < count; event++)
        add_score(&placement->by_source[(first + event) / problem->start_count], &scores[event], 1);
}

// Raises best[] to what the row saves, and returns how far that is above base[].
static double cover_with(const scorer *s, const cg_impact_record *record, const cg_impact_row *row, const float *base,
                         float *best)
{
    float savings[CG_IMPACT_EVENTS];
    double gain = 0;
    cg_impact_row_savings(s->problem, record, row, savings);
    CG_FOR_EACH_BIT (event, row->detected) {
        gain += savings[event] > base[event] ? (double)savings[event] - base[event] : 0;
        best[event] = savings[event] > best[event] ? savings[event] : best[event];
    }
    return gain;
}

static cg_status score_record(void *context, const cg_impact_record *record, cg_error *err)
{
    (void)err;
    scorer *s = context;
    const cg_impact_row *row = cg_impact_first_row(record);
    for (uint32_t i = 0; i < record->row_count; i++, row = cg_impact_next_row(row))
        s->rows[row->site] = row;
    score_sensors(s, record);
    float saved[CG_IMPACT_EVENTS] = {0}, savable[CG_IMPACT_EVENTS] = {0};
    for (int place = 0; place < s->placement->sensor_count; place++)
        if (s->rows[s->placement->sensors[place]])
            cover_with(s, record, s->rows[s->placement->sensors[place]], saved, saved);
    row = cg_impact_first_row(record);
    for (uint32_t i = 0; i < record->row_count; i++, row = cg_impact_next_row(row)) {
        s->gains[row->site] += cover_with(s, record, row, saved, savable);
        s->rows[row->site] = NULL;
    }
    for (int event = 0; event < CG_IMPACT_EVENTS; event++)
        s->reachable += (double)savable[event] - saved[event];
    return CG_OK;
}

static int compare_falling(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a < b) - (a > b);
}

// The least of three bounds. No N sensors add more to ours than the N largest gains, nor than all the sites do. And a
// greedy choice gains at least 1 - (1 - 1/N)^N of the best (Nemhauser, Wolsey and Fisher, 1978).
static void find_bound(scorer *s, double greedy_benefit)
{
    const cg_sensor_problem *problem = s->problem;
    cg_placement *placement = s->placement;
    qsort(s->gains, (size_t)problem->site_count, sizeof *s->gains, compare_falling);
    double most_gain = 0;
    for (int i = 0; i < problem->count; i++)
        most_gain += s->gains[i];
    const double benefit = cg_sensor_loss(problem, &placement->curve[problem->existing_count]) -
                           cg_sensor_loss(problem, &placement->curve[placement->sensor_count]);
    placement->most_benefit = benefit + fmin(most_gain, s->reachable);
    if (placement->sampled_events == cg_sensor_event_count(problem)) {
        const double share = 1 - pow(1 - 1.0 / problem->count, problem->count);
        placement->most_benefit = fmax(benefit, fmin(placement->most_benefit, greedy_benefit / share));
    }
}

static cg_status place(scorer *s, cg_impact_table *table, cg_impact_source *source, void *context, cg_error *err)
{
    const cg_sensor_problem *problem = s->problem;
    cg_placement *placement = s->placement;
    double greedy_benefit = 0;
    for (int place = 0; place < placement->sensor_count; place++)
        placement->sensors[place] = place;
    if (problem->count > 0) {
        CG_TRY(source(context, cg_impact_table_add, table, err));
        CG_TRY(cg_sensors_choose(table, placement, &greedy_benefit, err));
    }
    if (table->record_count == cg_sensor_block_count(problem)) {
        placement->sampled_events = cg_sensor_event_count(problem);
        for (int r = 0; r < table->record_count; r++) {
            CG_TRY(cg_task_poll(s->task, 1, 1, err));
            CG_TRY(score_record(s, table->records[r], err));
        }
    } else {
        placement->sampled_events = table->record_count * CG_IMPACT_EVENTS;
        cg_impact_table_release(table);
        CG_TRY(source(context, score_record, s, err));
    }
    for (int place = 0; place < placement->sensor_count; place++)
        add_score(&placement->curve[place + 1], &placement->curve[place], 1);
    if (problem->count > 0)
        find_bound(s, greedy_benefit);
    return CG_OK;
}

cg_status cg_placement_make(const cg_sensor_problem *problem, cg_impact_source *source, void *context, cg_task *task,
                            cg_placement *placement, cg_error *err)
{
    const size_t sites = (size_t)problem->site_count;
    const int sensor_count = problem->count > 0 ? problem->existing_count + problem->count : problem->site_count;
    *placement = (cg_placement){.problem = problem,
                                .sensor_count = sensor_count,
                                .sensors = calloc((size_t)sensor_count, sizeof(int)),
                                .curve = calloc((size_t)sensor_count + 1, sizeof(cg_sensor_score)),
                                .by_source = calloc((size_t)problem->source_count, sizeof(cg_sensor_score))};
    cg_impact_table table = {.problem = problem, .task = task};
    scorer s = {.placement = placement,
                .problem = problem,
                .task = task,
                .rows = (const cg_impact_row **)calloc(sites, sizeof(void *)),
                .gains = calloc(sites, sizeof(double))};
    const cg_status status = placement->sensors && placement->curve && placement->by_source && s.rows && s.gains
                                 ? place(&s, &table, source, context, err)
                                 : cg_fail(err, CG_ERR_MEMORY, "no memory to score the sensors");
    cg_impact_table_release(&table);
    free((void *)s.rows);
    free(s.gains);
    return status;
}

void cg_placement_release(cg_placement *placement)
{
    free(placement->sensors);
    free(placement->curve);
    free(placement->by_source);
    *placement = (cg_placement){0};
}
