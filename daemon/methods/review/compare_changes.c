// What each plan changes in the inputs, at the start and at the times of its scenario's later changes.
#include "methods/review/compare.h"
#include "methods/study/study.h"
#include "water/study/compare/differences.h"

#include <math.h>

enum { MOST_LISTED = 10000, MOST_TIMES = 24 }; // for each plan

typedef struct listing {
    cg_comparison *c;
    int plan, time_s;
} listing;

static void write_stated(cg_writer *writer, const char *key, cg_stated value)
{
    if (value.text)
        cg_write_string(writer, key, value.text);
    else
        cg_write_double(writer, key, cg_study_tidied(value.number));
}

static void write_change(void *context, const cg_difference *d)
{
    const listing *l = context;
    cg_writer *writer = l->c->call->result;
    if (l->c->change_counts[l->plan]++ >= MOST_LISTED)
        return;
    cg_write_object(writer, NULL);
    cg_write_string(writer, "plan", l->c->variants[l->plan].name);
    cg_write_string(writer, "kind", d->kind);
    cg_write_string(writer, "id", d->id);
    cg_write_string(writer, "property", d->property);
    write_stated(writer, "before", d->before);
    write_stated(writer, "after", d->after);
    cg_write_string(writer, "unit", d->unit);
    cg_write_double(writer, "time", l->time_s > 0 ? (double)l->time_s : NAN);
    cg_write_end(writer);
}

static cg_status list_between(listing *l, const cg_model *before, const cg_model *after, cg_error *err)
{
    const cg_difference_sink sink = {write_change, l};
    const cg_model_pair pair = {before, after, l->c->base};
    cg_differences_of_elements(pair, sink);
    return cg_differences_of_operation(&l->c->memory, pair, sink, err);
}

static cg_status list_later(listing *l, cg_error *err)
{
    const cg_variant *v = &l->c->variants[l->plan];
    cg_edited_model models[2] = {0};
    const cg_edited_model *earlier = &v->edited;
    cg_status status = CG_OK;
    for (int i = 0; status == CG_OK && earlier->later_count > 0 && i < MOST_TIMES; i++) {
        cg_edited_model *next = &models[i % 2];
        // The last step takes in all that is left.
        l->time_s = earlier->later[i + 1 < MOST_TIMES ? 0 : earlier->later_count - 1].time_s;
        cg_edited_model_release(next);
        status = cg_edited_model_init(next, v->edited.original, &v->scenario, 0, l->time_s, &l->c->call->task, err);
        if (status == CG_OK)
            status = list_between(l, &earlier->model, &next->model, err);
        earlier = next;
    }
    cg_edited_model_release(&models[0]);
    cg_edited_model_release(&models[1]);
    return status;
}

cg_status cg_compare_write_changes(cg_comparison *c, cg_error *err)
{
    cg_write_list(c->call->result, "changes");
    for (int plan = 1; plan < c->count; plan++) {
        listing l = {c, plan, 0};
        CG_TRY(list_between(&l, &c->variants->edited.model, &c->variants[plan].edited.model, err));
        CG_TRY(list_later(&l, err));
    }
    cg_write_end(c->call->result);
    return CG_OK;
}
