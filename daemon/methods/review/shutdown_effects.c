// What a shutdown does to customers and tanks that would not have happened anyway.
#include "methods/review/shutdown.h"

#include <math.h>
#include <stdlib.h>

typedef enum state { DRY, LOW, SUPPLIED, NO_DEMAND } state;
static const char *const state_words[] = {
    [DRY] = "dry", [LOW] = "low", [SUPPLIED] = "supplied", [NO_DEMAND] = "no demand"};

typedef struct effect {
    int node;
    state state;
    int after_s; // or CG_NONE
} effect;

bool cg_shutdown_is_customer(const cg_shutdown *s, int node)
{
    const cg_model *model = &s->study.edited.model;
    bool draws = model->nodes[node].added_demand_cfs > 0;
    for (int d = 0; node < model->junction_count && d < model->nodes[node].demand_count; d++)
        draws |= model->demands[model->nodes[node].first_demand + d].base_cfs > 0;
    return draws;
}

static bool is_sooner(int at_s, int intact_at_s)
{
    return at_s != CG_NONE && (intact_at_s == CG_NONE || at_s < intact_at_s);
}

static effect effect_on(const cg_shutdown *s, int j)
{
    const cg_variant *shut = &s->runs[CG_SHUT], *intact = &s->runs[CG_INTACT];
    if (is_sooner(shut->dry_at_s[j], intact->dry_at_s[j]))
        return (effect){j, DRY, shut->dry_at_s[j] - s->study.time_s};
    if (is_sooner(shut->low_at_s[j], intact->low_at_s[j]))
        return (effect){j, LOW, shut->low_at_s[j] - s->study.time_s};
    return (effect){j, cg_shutdown_is_customer(s, j) ? SUPPLIED : NO_DEMAND, CG_NONE};
}

static int compare_worst_first(const void *left, const void *right)
{
    const effect *a = left, *b = right;
    if (a->state != b->state)
        return a->state < b->state ? -1 : 1;
    return a->after_s != b->after_s ? a->after_s - b->after_s : a->node - b->node;
}

typedef enum measure { AFTER, MIN_PRESSURE, PRESSURE_CHANGE, VOLUME_LOST, MEASURE_COUNT } measure;
static const char *const measure_names[] = {[AFTER] = "after",
                                            [MIN_PRESSURE] = "min_pressure",
                                            [PRESSURE_CHANGE] = "pressure_change",
                                            [VOLUME_LOST] = "volume_lost"};

static double measured(const cg_shutdown *s, const effect *e, measure m)
{
    const cg_variant *shut = &s->runs[CG_SHUT], *intact = &s->runs[CG_INTACT];
    const cg_units *units = &s->model->units;
    if (m == AFTER)
        return e->after_s == CG_NONE ? NAN : (double)e->after_s;
    if (m == VOLUME_LOST)
        return (shut->unmet_ft3[e->node] - intact->unmet_ft3[e->node]) * units->volume_per_ft3;
    if (e->state == DRY)
        return NAN;
    return (shut->min_pressure_ft[e->node] - (m == PRESSURE_CHANGE ? intact->min_pressure_ft[e->node] : 0)) *
           units->pressure_per_ft;
}

static void write_customers(cg_shutdown *s, const effect *effects)
{
    cg_writer *writer = s->call->result;
    cg_write_list(writer, "customers");
    for (const effect *e = effects; e < effects + s->model->junction_count && (e->state == DRY || e->state == LOW);
         e++) {
        ++*(e->state == DRY ? &s->dry_count : &s->low_count);
        cg_write_object(writer, NULL);
        cg_write_string(writer, "node", s->model->nodes[e->node].id);
        cg_write_string(writer, "state", state_words[e->state]);
        for (int m = 0; m < MEASURE_COUNT; m++)
            cg_write_double(writer, measure_names[m], measured(s, e, (measure)m));
        cg_write_end(writer);
    }
    cg_write_end(writer);
}

static void write_table(const cg_shutdown *s, const effect *effects, double *values)
{
    cg_writer *writer = s->call->result;
    const int count = s->model->junction_count;
    cg_write_object(writer, "node_table");
    for (int is_state = 0; is_state < 2; is_state++) {
        cg_write_list(writer, is_state ? "state" : "node");
        for (int i = 0; i < count; i++)
            cg_write_string(writer, NULL,
                            is_state ? state_words[effects[i].state] : s->model->nodes[effects[i].node].id);
        cg_write_end(writer);
    }
    for (int m = 0; m < MEASURE_COUNT; m++) {
        for (int i = 0; i < count; i++)
            values[i] = measured(s, &effects[i], (measure)m);
        cg_write_doubles(writer, measure_names[m], values, (size_t)count);
    }
    cg_write_end(writer);
}

static double hours_to_empty(const cg_shutdown *s, int run, int node)
{
    const int at_s = s->runs[run].dry_at_s[node];
    return at_s == CG_NONE ? NAN : (at_s - s->study.time_s) / 3600.0;
}

static void write_tanks(cg_shutdown *s)
{
    cg_writer *writer = s->call->result;
    const cg_model *model = s->model;
    const cg_variant *shut = &s->runs[CG_SHUT];
    cg_write_list(writer, "tanks");
    for (int n = model->junction_count; n < model->node_count; n++) {
        if (model->tanks[n - model->junction_count].area_ft2 == 0)
            continue;
        if (shut->dry_at_s[n] != CG_NONE &&
            (s->emptied_count++ == 0 || shut->dry_at_s[n] < shut->dry_at_s[s->first_emptied]))
            s->first_emptied = n;
        cg_write_object(writer, NULL);
        cg_write_string(writer, "node", model->nodes[n].id);
        cg_write_double(writer, "hours_to_empty", hours_to_empty(s, CG_SHUT, n));
        cg_write_double(writer, "hours_if_intact", hours_to_empty(s, CG_INTACT, n));
        cg_write_double(writer, "lowest_level", shut->min_pressure_ft[n] * model->units.length_per_ft);
        cg_write_end(writer);
    }
    cg_write_end(writer);
}

cg_status cg_shutdown_write_effects(cg_shutdown *s, cg_error *err)
{
    const size_t count = (size_t)s->model->junction_count;
    effect *effects = cg_study_alloc(&s->study, count, sizeof *effects, err);
    double *values = cg_study_alloc(&s->study, count, sizeof *values, err);
    if (!effects || !values)
        return err->status;
    for (int j = 0; j < s->model->junction_count; j++)
        effects[j] = effect_on(s, j);
    qsort(effects, count, sizeof *effects, compare_worst_first);
    write_customers(s, effects);
    write_table(s, effects, values);
    write_tanks(s);
    return CG_OK;
}
