#include "methods/review/series.h"

#include <math.h>
#include <stdio.h>

typedef struct plotter {
    cg_writer *writer;
    const cg_variant *variants;
    int count;
    cg_sampling sampling;
    double *line; // [sampling.count]
} plotter;

static void begin_chart(const plotter *p, const char *title, const char *id, const char *unit)
{
    char text[160];
    snprintf(text, sizeof text, "%s%.100s", title, id);
    cg_write_object(p->writer, NULL);
    cg_write_string(p->writer, "title", text);
    cg_write_string(p->writer, "unit", unit);
    cg_write_list(p->writer, "lines");
}

static void write_line(const plotter *p, const float *series, int width, int index, double scale)
{
    for (int t = 0; t < p->sampling.count; t++)
        p->line[t] = index == CG_NONE ? NAN : series[(size_t)t * (size_t)width + (size_t)index] * scale;
    cg_write_doubles(p->writer, NULL, p->line, (size_t)p->sampling.count);
}

static void end_chart(const plotter *p)
{
    cg_write_end(p->writer);
    cg_write_end(p->writer);
}

static void chart_total(const plotter *p, cg_total_series total, const char *title, const char *unit, double scale)
{
    begin_chart(p, title, "", unit);
    for (int v = 0; v < p->count; v++)
        write_line(p, p->variants[v].totals, CG_TOTAL_SERIES, (int)total, scale);
    end_chart(p);
}

static void chart_element(const plotter *p, cg_name_space space, const char *id, const char *title, const char *unit,
                          double scale)
{
    begin_chart(p, title, id, unit);
    for (const cg_variant *v = p->variants; v < p->variants + p->count; v++) {
        const cg_model *model = &v->edited.model;
        write_line(p, space == CG_NODES ? v->pressures_ft : v->flows_cfs,
                   space == CG_NODES ? model->node_count : model->link_count, cg_model_find(model, space, id), scale);
    }
    end_chart(p);
}

// How far its lowest level is from that in the first variant. Below 0 if an earlier variant has the tank.
static double tank_gap_ft(const plotter *p, int owner, int node)
{
    const char *id = p->variants[owner].edited.model.nodes[node].id;
    double gap_ft = 0;
    for (int v = 0; v < p->count; v++) {
        const int n = cg_model_find(&p->variants[v].edited.model, CG_NODES, id);
        if (n != CG_NONE && v < owner)
            return -1;
        gap_ft = n == CG_NONE
                     ? INFINITY
                     : fmax(gap_ft, fabs(p->variants[v].min_pressure_ft[n] - p->variants[owner].min_pressure_ft[node]));
    }
    return gap_ft;
}

static void chart_tanks(const plotter *p, const cg_units *units)
{
    struct {
        const char *id;
        double gap_ft;
    } best[CG_MOST_CHARTED + 1];
    int count = 0;
    for (int v = 0; v < p->count; v++) {
        const cg_model *model = &p->variants[v].edited.model;
        for (int t = 0; t < model->tank_count; t++) {
            const double gap_ft = model->tanks[t].area_ft2 > 0 ? tank_gap_ft(p, v, model->junction_count + t) : -1;
            if (gap_ft < 0)
                continue;
            int at = count;
            for (; at > 0 && best[at - 1].gap_ft < gap_ft; at--)
                best[at] = best[at - 1];
            best[at].id = model->nodes[model->junction_count + t].id;
            best[at].gap_ft = gap_ft;
            count += count < CG_MOST_CHARTED;
        }
    }
    for (int i = 0; i < count; i++)
        chart_element(p, CG_NODES, best[i].id, "Level of ", units->length_name, units->length_per_ft);
}

cg_status cg_review_write_series(cg_call *call, const cg_variant *variants, int count, cg_sampling sampling,
                                 const cg_charted *chosen, cg_error *err)
{
    const cg_units *units = &variants->edited.model.units;
    const plotter p = {call->result, variants, count, sampling,
                       cg_call_alloc(call, (size_t)sampling.count, sizeof *p.line, err)};
    if (!p.line)
        return err->status;
    cg_write_object(p.writer, "series");
    for (int t = 0; t < sampling.count; t++)
        p.line[t] = sampling.start_s + (double)t * sampling.step_s;
    cg_write_doubles(p.writer, "time", p.line, (size_t)sampling.count);
    cg_write_list(p.writer, "labels");
    bool has_pumps = false;
    for (int v = 0; v < count; v++) {
        cg_write_string(p.writer, NULL, variants[v].name);
        has_pumps |= variants[v].edited.model.pump_count > 0;
    }
    cg_write_end(p.writer);
    cg_write_list(p.writer, "charts");
    chart_total(&p, CG_LOWEST_PRESSURE_FT, "Lowest pressure of a customer", units->pressure_name,
                units->pressure_per_ft);
    chart_total(&p, CG_DELIVERED_CFS, "Demand delivered", units->flow_name, units->flow_per_cfs);
    if (has_pumps)
        chart_total(&p, CG_PUMP_KW, "Power of the pumps", "kW", 1);
    chart_tanks(&p, units);
    for (int i = 0; i < chosen->counts[CG_NODES]; i++)
        chart_element(&p, CG_NODES, chosen->ids[CG_NODES][i], "Pressure at ", units->pressure_name,
                      units->pressure_per_ft);
    for (int i = 0; i < chosen->counts[CG_LINKS]; i++)
        chart_element(&p, CG_LINKS, chosen->ids[CG_LINKS][i], "Flow in ", units->flow_name, units->flow_per_cfs);
    end_chart(&p);
    return CG_OK;
}

void cg_review_warn(cg_call *call, const cg_variant *variant)
{
    for (int i = 0; i < cg_warnings_count(variant->warnings); i++) {
        const cg_warning warning = cg_warnings_get(variant->warnings, i);
        char message[700];
        snprintf(message, sizeof message, "%.60s: %s", variant->name, warning.message);
        cg_call_warn(call, &(cg_call_warning){warning.code, message, true, .time_s = warning.time_s});
    }
}
