// The result of network.design.
#include "methods/search/design.h"

#include "proto/clock_time.h"

// In the file's units.
typedef struct work {
    int link;
    double diameter, cost, length, old_diameter, unit_cost;
} work;

static int list_works(const cg_design_job *j, work *works)
{
    const cg_model *model = j->options.model;
    int count = 0;
    for (int k = 0; k < j->options.pipe_count; k++) {
        const cg_pipe_choice *choice = &j->found.choices[k];
        const cg_link *link = &model->links[j->options.pipes[k]];
        if (choice->size == CG_NONE)
            continue;
        const double old_ft = link->state > CG_CLOSED ? link->diameter_ft : 0;
        works[count++] = (work){j->options.pipes[k],
                                j->sizes[choice->size].diameter,
                                cg_study_tidied(choice->cost),
                                cg_study_tidied(link->length_ft * model->units.length_per_ft),
                                cg_study_tidied(old_ft * model->units.diameter_per_ft),
                                j->sizes[choice->size].cost};
    }
    return count;
}

static void write_answer(const cg_design_job *j, cg_writer *writer)
{
    cg_write_object(writer, "answer");
    cg_write_object(writer, "links");
    for (int k = 0; k < j->options.pipe_count; k++) {
        if (j->found.choices[k].size == CG_NONE)
            continue;
        const cg_listed_size *size = &j->sizes[j->found.choices[k].size];
        const cg_link *link = &j->options.model->links[j->options.pipes[k]];
        cg_write_object(writer, link->id);
        if (size->diameter > 0)
            cg_write_double(writer, "diameter", size->diameter);
        if (size->diameter > 0 && !isnan(size->roughness))
            cg_write_double(writer, "roughness", size->roughness);
        if (size->diameter == 0 || link->state <= CG_CLOSED)
            cg_write_string(writer, "status", size->diameter > 0 ? "open" : "closed");
        cg_write_end(writer);
    }
    cg_write_end(writer);
    cg_write_end(writer);
}

static cg_status write_front(const cg_design_job *j, cg_writer *writer, cg_error *err)
{
    const size_t count = (size_t)j->found.front_count, pipe_count = (size_t)j->options.pipe_count;
    double costs[CG_FRONT_DESIGNS], resiliences[CG_FRONT_DESIGNS];
    double *diameters = cg_call_alloc(j->call, count * pipe_count, sizeof *diameters, err);
    if (!diameters)
        return err->status;
    for (size_t i = 0; i < count; i++) {
        costs[i] = j->found.front[i].cost;
        resiliences[i] = j->found.front[i].resilience;
        for (size_t k = 0; k < pipe_count; k++)
            diameters[i * pipe_count + k] =
                cg_study_tidied(j->found.front[i].diameter_ft[k] * j->options.model->units.diameter_per_ft);
    }
    cg_write_object(writer, "front");
    cg_write_doubles(writer, "cost", costs, count);
    cg_write_doubles(writer, "resilience", resiliences, count);
    cg_write_list(writer, "link");
    for (size_t k = 0; k < pipe_count; k++)
        cg_write_string(writer, NULL, j->options.model->links[j->options.pipes[k]].id);
    cg_write_end(writer);
    cg_write_array(writer, "diameter", CG_F64, diameters, (cg_shape){2, {count, pipe_count}});
    cg_write_end(writer);
    return CG_OK;
}

static void write_fires(const cg_design *found, cg_writer *writer, cg_study_report *report)
{
    cg_write_object(writer, "fires");
    cg_write_int(writer, "count", found->fire_count);
    cg_write_int(writer, "failing_before", found->fires_failing_before);
    cg_write_int(writer, "failing", found->fires_failing);
    cg_write_int(writer, "out_of_reach", found->fires_out_of_reach);
    cg_write_int(writer, "time", found->fire_time_s);
    cg_write_end(writer);
    cg_study_say(report, "Hydrants", "%d at %s, of which %d fail with no works and %d with these", found->fire_count,
                 cg_clock_time(found->fire_time_s).text, found->fires_failing_before, found->fires_failing);
    if (found->fires_out_of_reach > 0)
        cg_study_say(report, "", "out of reach even with every pipe at its widest: %d", found->fires_out_of_reach);
}

static void summarise(const cg_design_job *j, const work *works, cg_study_report *report)
{
    const cg_design *found = &j->found;
    const cg_model *model = j->options.model;
    double length = 0;
    int laid_count = 0;
    for (const work *w = works; w < works + report->row_count; w++) {
        laid_count += w->diameter > 0;
        length += w->diameter > 0 ? w->length : 0;
    }
    cg_study_say(report, "Cost", "%s for %d of %d pipes, %.0f %s in all", cg_money(found->cost).text, laid_count,
                 j->options.pipe_count, length, model->units.length_name);
    if (found->tightest.element != CG_NONE && found->tightest.severity <= 0)
        cg_study_say(report, "Tightest", "%s", cg_breach_describe(model, &found->tightest, j->cases.ids).text);
    if (found->fire_count > 0)
        write_fires(found, j->call->result, report);
    cg_breaches_write(j->call, model, &found->breaches, j->cases.ids, report);
    const cg_front_design *last = found->front_count > 0 ? &found->front[found->front_count - 1] : NULL;
    if (last)
        cg_study_say(report, "Front", "%d designs, from a resilience of %.3f for %s to %.3f for %s", found->front_count,
                     found->front->resilience, cg_money(found->front->cost).text, last->resilience,
                     cg_money(last->cost).text);
}

cg_status cg_design_write(cg_design_job *j, cg_error *err)
{
    const cg_units *units = &j->options.model->units;
    const char *diameter_unit = units->si ? "mm" : "in";
    work *w = cg_call_alloc(j->call, (size_t)j->options.pipe_count, sizeof *w, err);
    if (!w)
        return err->status;
    const cg_study_column columns[] = {
        {"link", CG_COLUMN_LINK, &w->link, .stride_bytes = sizeof *w},
        {"diameter", CG_COLUMN_NUMBER, &w->diameter, sizeof *w, diameter_unit, .scale = 1},
        {"cost", CG_COLUMN_NUMBER, &w->cost, sizeof *w, .scale = 1},
        {"length", CG_COLUMN_NUMBER, &w->length, sizeof *w, units->length_name, .scale = 1},
        {"old_diameter", CG_COLUMN_NUMBER, &w->old_diameter, sizeof *w, diameter_unit, .scale = 1},
        {"unit_cost", CG_COLUMN_NUMBER, &w->unit_cost, sizeof *w, .scale = 1},
        {0},
    };
    const cg_study_condition conditions[] = {
        {"pressure_limit", j->min_pressure, units->pressure_name},
        {"max_velocity", j->max_velocity, units->si ? "m/s" : "ft/s"},
        {"loading_cases", j->options.cases ? 1.0 + j->options.cases->count : NAN, NULL},
        {"required", j->required, units->flow_name},
        {"fire_pressure", j->fire_pressure, units->pressure_name},
        {0},
    };
    cg_study_report report = {.study = "design",
                              .row_count = list_works(j, w),
                              .columns = columns,
                              .conditions = conditions,
                              .rank_column = 1,
                              .worst_is_high = true};
    cg_write_double(j->call->result, "cost", j->found.cost);
    summarise(j, w, &report);
    write_answer(j, j->call->result);
    if (j->options.wants_front)
        CG_TRY(write_front(j, j->call->result, err));
    cg_search_write(j->call, &j->search);
    return cg_study_write(j->call, &j->study, &report, err);
}
