#include "methods/search/search.h"

#include "rpc/best.h"

static const double usual_seconds = 60;
static const double share_of_time_limit = 0.9; // the rest is for confirming the answer and sending it

static bool show_best(void *watcher, const cg_search *search)
{
    return cg_call_show_best(watcher,
                             (cg_best_so_far){search->best.value, search->best.is_feasible, search->evaluations});
}

static cg_status read_budget(cg_call *call, cg_search *search, cg_error *err)
{
    const cg_params *params = &call->params;
    *search = (cg_search){.most_seconds = cg_params_get(params, "evaluations") ? INFINITY : usual_seconds,
                          .most_evaluations = INFINITY,
                          .cutoff_seconds = share_of_time_limit * cg_call_seconds_left(call),
                          .watcher = call,
                          .watch = show_best};
    CG_TRY(cg_params_number(params, "seconds", &search->most_seconds, err));
    CG_TRY(cg_params_number(params, "evaluations", &search->most_evaluations, err));
    search->most_evaluations = floor(search->most_evaluations);
    if (isfinite(search->most_seconds))
        search->most_seconds = fmin(search->most_seconds, search->cutoff_seconds);
    return cg_params_whole(params, "seed", &search->seed, err);
}

cg_status cg_search_param(cg_call *call, cg_study *study, cg_study_request *request, cg_search *search, cg_error *err)
{
    CG_TRY(read_budget(call, search, err));
    cg_search_start(search, study);
    show_best(call, search);
    *request = (cg_study_request){.demand_multiplier = 1};
    return cg_study_network_param(call, request, err);
}

void cg_search_write(cg_call *call, const cg_search *search)
{
    static const char *const ends[] = {[CG_SEARCH_FINISHED] = "finished",
                                       [CG_SEARCH_OUT_OF_TIME] = "seconds",
                                       [CG_SEARCH_OUT_OF_EVALUATIONS] = "evaluations",
                                       [CG_SEARCH_INTERRUPTED] = "interrupt"};
    double evaluations[CG_SEARCH_HISTORY], seconds[CG_SEARCH_HISTORY], values[CG_SEARCH_HISTORY];
    const size_t count = (size_t)search->history_count;
    for (size_t i = 0; i < count; i++) {
        evaluations[i] = search->history[i].evaluations;
        seconds[i] = search->history[i].seconds;
        values[i] = search->history[i].value;
    }
    cg_writer *writer = call->result;
    cg_write_object(writer, "search");
    cg_write_bool(writer, "feasible", search->best.is_feasible);
    cg_write_double(writer, "best", search->best.is_feasible ? search->best.value : NAN);
    cg_write_int(writer, "evaluations", (int64_t)search->evaluations);
    cg_write_double(writer, "seconds", cg_search_seconds(search));
    cg_write_int(writer, "seed", search->seed);
    cg_write_string(writer, "ended_by", ends[search->end]);
    cg_write_object(writer, "history");
    cg_write_doubles(writer, "evaluations", evaluations, count);
    cg_write_doubles(writer, "seconds", seconds, count);
    cg_write_doubles(writer, "best", values, count);
    cg_write_end(writer);
    cg_write_end(writer);
    if (search->end == CG_SEARCH_OUT_OF_TIME && search->is_early)
        cg_call_warn(call,
                     &(cg_call_warning){.code = "short_search",
                                        .message = "the time ran out in the search's first rounds, so a much better "
                                                   "answer is likely; give it more seconds, or a shorter duration"});
    if (search->end == CG_SEARCH_OUT_OF_TIME && search->most_seconds >= search->cutoff_seconds)
        cg_call_warn(call, &(cg_call_warning){.code = "time_limit",
                                              .message = "the search ended early, to stay within the daemon's limit on "
                                                         "the time of a job (run_seconds)"});
}
