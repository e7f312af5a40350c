// A failing hydrant draws its required flow once more. From the junction that gives out first, the main stream of water
// is followed back towards its source, and the link whose loss of head the fire has raised most is the weakest.
#include "water/study/fireflow/causes.h"

#include <math.h>

static const double station_pipe_ft = 100; // a shorter pipe from a pump's suction is still within its station

typedef struct inquiry {
    cg_study *study;
    const cg_model *model;
    int *first, *meeting;  // the links at node n are meeting[first[n]] up to meeting[first[n + 1]]
    const double *calm_ft; // [junction_count] heads without a fire
    cg_hydrant **failures; // by scenario
} inquiry;

static int other_end(const cg_link *link, int node)
{
    return link->from == node ? link->to : link->from;
}

static cg_status index_links(inquiry *q, cg_error *err)
{
    const cg_model *model = q->model;
    q->first = cg_study_alloc(q->study, (size_t)model->node_count + 2, sizeof *q->first, err);
    q->meeting = cg_study_alloc(q->study, 2 * (size_t)model->link_count, sizeof *q->meeting, err);
    if (!q->first || !q->meeting)
        return err->status;
    for (int end = 0; end < 2 * model->link_count; end++)
        q->first[model->link_ends[end] + 2]++;
    for (int node = 0; node < model->node_count; node++)
        q->first[node + 2] += q->first[node + 1];
    for (int end = 0; end < 2 * model->link_count; end++)
        q->meeting[q->first[model->link_ends[end] + 1]++] = end / 2;
    return CG_OK;
}

static bool is_bare_junction(const inquiry *q, int node)
{
    if (node >= q->model->junction_count)
        return false;
    const cg_node *junction = &q->model->nodes[node];
    bool has_demand = q->study->required_cfs[node] > 0;
    for (int i = 0; i < junction->demand_count; i++)
        has_demand |= q->model->demands[junction->first_demand + i].base_cfs > 0;
    return !has_demand;
}

// A suction is a pump's inlet, with the junctions behind it that are in its station or below the limit without a fire.
// It ends at the first customer.
static cg_status mark_suctions(const inquiry *q, const double *static_ft, double limit_ft, bool *is_suction,
                               cg_error *err)
{
    const cg_model *model = q->model;
    double *reach_ft = cg_study_alloc(q->study, (size_t)model->node_count, sizeof *reach_ft, err);
    int *queue = cg_study_alloc(q->study, (size_t)model->node_count, sizeof *queue, err), count = 0;
    if (!reach_ft || !queue)
        return err->status;
    for (int p = 0; p < model->pump_count; p++) {
        const int inlet = model->links[model->pumps[p].link].from;
        if (is_bare_junction(q, inlet) && !is_suction[inlet])
            is_suction[queue[count++] = inlet] = true;
    }
    for (int i = 0; i < count; i++) {
        for (int m = q->first[queue[i]]; m < q->first[queue[i] + 1]; m++) {
            const cg_link *link = &model->links[q->meeting[m]];
            const int next = other_end(link, queue[i]);
            if (link->type == CG_PUMP || !is_bare_junction(q, next) || is_suction[next])
                continue;
            const bool is_near = link->type <= CG_PIPE && link->state != CG_CLOSED &&
                                 reach_ft[queue[i]] + link->length_ft <= station_pipe_ft;
            if (!is_near && !(static_ft[next] <= limit_ft))
                continue;
            reach_ft[next] = reach_ft[queue[i]] + link->length_ft;
            is_suction[queue[count++] = next] = true;
        }
    }
    return CG_OK;
}

cg_status cg_fireflow_find_suctions(cg_study *study, const double *static_ft, double limit_ft, bool *is_suction,
                                    cg_error *err)
{
    inquiry q = {.study = study, .model = study->model};
    CG_TRY(index_links(&q, err));
    return mark_suctions(&q, static_ft, limit_ft, is_suction, err);
}

static int main_feed(const inquiry *q, const double *flows_cfs, int node)
{
    int feed = CG_NONE;
    double most_cfs = 0;
    for (int m = q->first[node]; m < q->first[node + 1]; m++) {
        const int k = q->meeting[m];
        const double inflow_cfs = q->model->links[k].to == node ? flows_cfs[k] : -flows_cfs[k];
        if (inflow_cfs > most_cfs * (1 + 1e-6)) { // twins tie, whatever the backend's rounding
            most_cfs = inflow_cfs;
            feed = k;
        }
    }
    return feed;
}

static double drop_ft(const inquiry *q, const double *heads_ft, int node)
{
    return node < q->model->junction_count ? q->calm_ft[node] - heads_ft[node] : 0;
}

// The values are the junctions' heads and then the links' flows. No link further up can have lost more than the drop
// that is left, which ends the walk at a source or below a PRV that holds.
static int find_weakest(const inquiry *q, const double *values, int node)
{
    int weakest = CG_NONE;
    double most_ft = 0;
    for (int step = 0; step < q->model->link_count && drop_ft(q, values, node) > most_ft; step++) {
        const int feed = main_feed(q, values + q->model->junction_count, node);
        if (feed == CG_NONE)
            break;
        const int above = other_end(&q->model->links[feed], node);
        const double lost_ft = drop_ft(q, values, node) - drop_ft(q, values, above);
        if (lost_ft > most_ft) {
            most_ft = lost_ft;
            weakest = feed;
        }
        node = above;
    }
    return weakest;
}

static cg_status take_rows(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    const inquiry *q = context;
    for (int i = 0; i < rows->count; i++) {
        cg_hydrant *h = q->failures[rows->first + i];
        const int start =
            h->cause == CG_FIRE_OTHER_PRESSURE && h->limiting_node != CG_NONE ? h->limiting_node : h->node;
        if (rows->outcomes[i].verdict != CG_VERDICT_NOT_CONVERGED)
            h->weakest_link = find_weakest(q, rows->values + (size_t)i * rows->stride, start);
    }
    return CG_OK;
}

static cg_status solve_failures(inquiry *q, int count, cg_error *err)
{
    cg_study *study = q->study;
    const int junction_count = q->model->junction_count, pick_count = junction_count + q->model->link_count;
    cg_study_values calm;
    CG_TRY(cg_study_solve_base(study, CG_FIELD_HEAD, &calm, err));
    q->calm_ft = calm.values;
    cg_pick *picks = cg_study_alloc(study, (size_t)pick_count, sizeof *picks, err);
    cg_edit *edits = cg_study_alloc(study, (size_t)count, sizeof *edits, err);
    int *listed_first = cg_study_alloc(study, (size_t)count + 1, sizeof *listed_first, err);
    if (!picks || !edits || !listed_first)
        return err->status;
    for (int p = 0; p < pick_count; p++)
        picks[p] =
            p < junction_count ? (cg_pick){CG_FIELD_HEAD, p, 1} : (cg_pick){CG_FIELD_FLOW, p - junction_count, 1};
    for (int i = 0; i < count; i++) {
        edits[i] = cg_edit_of(CG_EDIT_EXTRA_DEMAND, q->failures[i]->node, CG_ADD, q->failures[i]->required_cfs);
        listed_first[i + 1] = i + 1;
    }
    cg_scenarios scenarios = study->base;
    scenarios.count = count;
    scenarios.listed_first = listed_first;
    scenarios.listed = edits;
    cg_batch_options batch = cg_study_options(study);
    batch.picks = picks;
    batch.pick_count = pick_count;
    batch.times_s = &study->time_s;
    batch.time_count = 1;
    study->progress_from = study->progress_to;
    study->progress_to = 1;
    return cg_study_run(study, &scenarios, &batch, take_rows, q, err);
}

cg_status cg_fireflow_find_causes(cg_study *study, const cg_fireflow_options *options, const double *static_ft,
                                  cg_hydrant *hydrants, cg_error *err)
{
    inquiry q = {.study = study, .model = study->model};
    CG_TRY(index_links(&q, err));
    bool *is_suction = cg_study_alloc(study, (size_t)q.model->junction_count, sizeof *is_suction, err);
    q.failures = (cg_hydrant **)cg_study_alloc(study, (size_t)options->hydrant_count, sizeof *q.failures, err);
    if (!is_suction || !q.failures)
        return err->status;
    CG_TRY(mark_suctions(&q, static_ft, options->min_pressure_ft, is_suction, err));
    int count = 0;
    for (cg_hydrant *h = hydrants; h < hydrants + options->hydrant_count; h++) {
        h->is_at_suction = is_suction[h->node] && h->passes != 1;
        h->passes = h->is_at_suction ? CG_NONE : h->passes;
        h->weakest_link = h->passes == 0 ? h->limiting_link : CG_NONE;
        if (h->passes == 0 && h->limiting_link == CG_NONE && h->cause != CG_FIRE_CUT_OFF &&
            h->cause != CG_FIRE_STATIC_PRESSURE)
            q.failures[count++] = h;
    }
    return count > 0 ? solve_failures(&q, count, err) : CG_OK;
}
