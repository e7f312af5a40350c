// network.shutdown.
#include "methods/review/shutdown.h"
#include "methods/network/describe.h"
#include "methods/review/review.h"
#include "methods/study/study.h"
#include "methods/table.h"
#include "proto/clock_time.h"
#include "water/study/criticality/criticality.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int count_customers(const cg_shutdown *s, const cg_isolation *part)
{
    int count = 0;
    for (int i = 0; i < part->node_count; i++)
        count += cg_shutdown_is_customer(s, part->nodes[i]);
    return count;
}

static int source_within(const cg_shutdown *s, const cg_isolation *part)
{
    for (int i = 0; i < part->node_count; i++)
        if (part->nodes[i] >= s->model->junction_count)
            return part->nodes[i];
    return CG_NONE;
}

static cg_status write_if_stuck(cg_shutdown *s, cg_error *err)
{
    cg_writer *writer = s->call->result;
    const cg_isolation *part = cg_isolate(&s->isolator, s->link, CG_NONE);
    const int customer_count = count_customers(s, part);
    bool *is_planned = cg_study_alloc(&s->study, (size_t)s->valves.count, sizeof *is_planned, err);
    if (!is_planned)
        return err->status;
    for (int i = 0; i < part->valve_count; i++)
        is_planned[part->valves[i]] = true;
    cg_write_list(writer, "if_stuck");
    for (int stuck = 0; stuck < s->valves.count; stuck++) {
        if (!is_planned[stuck])
            continue;
        CG_TRY(cg_task_poll(&s->call->task, stuck, s->valves.count, err));
        part = cg_isolate(&s->isolator, s->link, stuck);
        const int source = source_within(s, part);
        cg_write_object(writer, NULL);
        cg_write_string(writer, "valve", s->valves.ids[stuck]);
        cg_write_list(writer, "close_instead");
        for (int i = 0; i < part->valve_count; i++)
            if (!is_planned[part->valves[i]])
                cg_write_string(writer, NULL, s->valves.ids[part->valves[i]]);
        cg_write_end(writer);
        cg_write_int(writer, "more_customers", count_customers(s, part) - customer_count);
        cg_write_string(writer, "open_to", source == CG_NONE ? NULL : s->model->nodes[source].id);
        cg_write_end(writer);
    }
    cg_write_end(writer);
    return CG_OK;
}

static void write_valves(const cg_shutdown *s, const cg_isolation *part)
{
    cg_writer *writer = s->call->result;
    cg_write_list(writer, "valves");
    for (const int *v = part->valves; v < part->valves + part->valve_count; v++) {
        cg_write_object(writer, NULL);
        cg_write_string(writer, "valve", s->valves.ids[*v]);
        cg_write_string(writer, "link", s->model->links[s->valves.sites[*v].link].id);
        cg_write_string(writer, "node", s->model->nodes[s->valves.sites[*v].node].id);
        cg_write_end(writer);
    }
    cg_write_end(writer);
    cg_write_object(writer, "marked");
    cg_write_string(writer, "label", "Has a valve to close");
    cg_write_list(writer, "links");
    for (const int *v = part->valves; v < part->valves + part->valve_count; v++)
        cg_write_string(writer, NULL, s->model->links[s->valves.sites[*v].link].id);
    cg_write_end(writer);
    cg_write_end(writer);
    cg_write_object(writer, "link_table");
    for (int is_state = 0; is_state < 2; is_state++) {
        cg_write_list(writer, is_state ? "state" : "link");
        for (int i = 0; i < part->closed_count; i++)
            cg_write_string(writer, NULL,
                            !is_state              ? s->model->links[part->links[i]].id
                            : i < part->link_count ? "drained"
                                                   : "no flow");
        cg_write_end(writer);
    }
    cg_write_end(writer);
}

static void warn_of_source(const cg_shutdown *s, const cg_isolation *part)
{
    const int source = source_within(s, part);
    char message[300];
    if (source == CG_NONE)
        return;
    snprintf(
        message, sizeof message,
        "no valve stands between link '%.60s' and the tank or reservoir '%.60s', whose outlet is taken to be shut too",
        s->model->links[s->link].id, s->model->nodes[source].id);
    cg_call_warn(s->call,
                 &(cg_call_warning){"not_isolated", message, .ids = &s->model->nodes[source].id, .id_count = 1});
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static cg_status warn_of_repeated_id(cg_shutdown *s, cg_error *err)
{
    const size_t count = (size_t)s->valves.count;
    const char **ids = (const char **)cg_study_alloc(&s->study, count + 1, sizeof *ids, err);
    if (!ids)
        return err->status;
    for (size_t i = 0; i < count; i++)
        ids[i] = s->valves.ids[i];
    qsort((void *)ids, count, sizeof *ids, by_text);
    for (size_t i = 1; i < count; i++) {
        if (strcmp(ids[i - 1], ids[i]) != 0)
            continue;
        char message[200];
        snprintf(message, sizeof message, "more than one valve has the ID '%.60s', so a crew may close the wrong one",
                 ids[i]);
        cg_call_warn(s->call, &(cg_call_warning){.code = "repeated_valve", .message = message});
        break;
    }
    return CG_OK;
}

static void summarise(const cg_shutdown *s, const cg_isolation *part)
{
    cg_writer *writer = s->call->result;
    const cg_units *units = &s->model->units;
    const cg_variant *shut = &s->runs[CG_SHUT], *intact = &s->runs[CG_INTACT];
    const char *volume = units->si ? "m3" : "ft3", *pressure = units->pressure_name;
    const int duration_s = s->study.request.duration_s;
    cg_write_list(writer, "summary");
    cg_review_say(writer, "Link", "%.100s, from %s%s, for %s", s->model->links[s->link].id,
                  cg_clock_time(s->study.time_s).text,
                  s->study.request.at_s == CG_AT_PEAK ? " (the peak of demand)" : "",
                  duration_s > 0 ? cg_clock_time(duration_s).text : "one instant");
    cg_review_say(writer, "Valves", "%d to close, around %d link%s", part->valve_count, part->link_count,
                  cg_plural(part->link_count));
    cg_review_say(writer, "Customers", "%d dry, and %d more below %g %s", s->dry_count, s->low_count, s->limit,
                  pressure);
    cg_review_say(writer, "Lost", "%.4g %s at first, and %.6g %s in all",
                  (shut->total_unmet_cfs - intact->total_unmet_cfs) * units->flow_per_cfs, units->flow_name,
                  round((shut->total_unmet_ft3 - intact->total_unmet_ft3) * units->volume_per_ft3), volume);
    if (s->emptied_count > 0)
        cg_review_say(writer, "Tanks", "%d empty; the first is %.100s, after %.1f hours", s->emptied_count,
                      s->model->nodes[s->first_emptied].id,
                      (shut->dry_at_s[s->first_emptied] - s->study.time_s) / 3600.0);
    cg_write_end(writer);
    cg_network_write_units(writer, s->model);
    cg_review_write_units(writer,
                          (const char *const[]){"after", "s", "min_pressure", pressure, "pressure_change", pressure,
                                                "volume_lost", volume, "lowest_level", units->length_name, NULL});
}

static cg_status simulate(cg_shutdown *s, const cg_isolation *part, cg_error *err)
{
    const int duration_s = s->study.request.duration_s;
    const double limit_ft = s->limit / s->model->units.pressure_per_ft;
    const cg_sampling sampling = cg_sampling_for(s->model, s->study.time_s, duration_s);
    CG_TRY(cg_outage_make_pressure_driven(&s->study, limit_ft, err));
    for (int run = CG_INTACT; run <= CG_SHUT; run++) {
        if (run == CG_SHUT)
            CG_TRY(cg_outage_share_closure(&s->study, part->links, part->closed_count, err));
        s->runs[run] = (cg_variant){run == CG_SHUT ? "shut" : "intact", s->study.request.network, s->study.base,
                                    s->study.start_state, .limit_ft = limit_ft};
        CG_TRY(cg_variant_run(&s->study, sampling, duration_s, &s->runs[run], err));
        if (!s->runs[run].converged)
            cg_review_warn(s->call, &s->runs[run]);
    }
    cg_call_write_verdict(s->call, s->runs[CG_INTACT].converged && s->runs[CG_SHUT].converged, NULL);
    return cg_review_write_series(s->call, s->runs, 2, sampling, &(cg_charted){0}, err);
}

static cg_status run(cg_shutdown *s, cg_error *err)
{
    cg_call *call = s->call;
    cg_study_request request;
    const char *link = NULL;
    int parts = 0;
    CG_TRY(cg_review_refuse_gpu(call, err));
    CG_TRY(cg_study_param(call, &request, err));
    s->model = cg_network_model(request.network);
    CG_TRY(cg_params_string(&call->params, "link", &link, err));
    CG_TRY(cg_network_find(&call->params, "link", s->model, CG_LINKS, link, &s->link, err));
    CG_TRY(cg_valves_param(call, s->model, &s->valves, err));
    CG_TRY(cg_study_start(&request, &s->study, err));
    CG_TRY(cg_outage_limit_param(call, &s->study, &s->limit, err));
    CG_TRY(cg_isolator_init(&s->isolator, &s->study, s->valves.sites, s->valves.count, err));
    CG_TRY(write_if_stuck(s, err));
    const cg_isolation *part = cg_isolate(&s->isolator, s->link, CG_NONE);
    write_valves(s, part);
    warn_of_source(s, part);
    CG_TRY(warn_of_repeated_id(s, err));
    CG_TRY(simulate(s, part, err));
    CG_TRY(cg_shutdown_write_effects(s, err));
    summarise(s, part);
    CG_TRY(cg_study_warn(call, &s->study, err));
    CG_TRY(cg_network_include_param(&call->params, &parts, err));
    return parts ? cg_network_describe(call, &s->study.edited.model, parts, err) : CG_OK;
}

cg_status cg_method_network_shutdown(cg_call *call, cg_error *err)
{
    cg_shutdown s = {.call = call};
    const cg_status status = run(&s, err);
    cg_variant_release(&s.runs[CG_INTACT]);
    cg_variant_release(&s.runs[CG_SHUT]);
    cg_study_release(&s.study);
    return status;
}
