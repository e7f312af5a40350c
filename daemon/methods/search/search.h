// What the methods of all searches share. Their result is a study's (methods/study/study.h), and also has
//
//     "search": {"feasible": true, "best": 6081128, "evaluations": 2000000, "seconds": 3.1, "seed": 1,
//                "ended_by": "seconds", "history": {"evaluations": [...], "seconds": [...], "best": [...]}},
//     "answer": {...}
//
// The method writes "answer" itself: the scenario that makes the file into what was found. Clients write the new .inp
// from it, on top of the request's own `scenario`.
#pragma once
#include "methods/study/study.h"
#include "water/study/search/search.h"

// Reads `seconds`, `evaluations` and `seed`, and starts the search on a study that is yet to be started. Also fills in
// the study's request from `scenario` and the params of every network method, at time 0 and with no duration.
cg_status cg_search_param(cg_call *call, cg_study *study, cg_study_request *request, cg_search *search, cg_error *err);

// Writes "search". Clients take an answer that is not feasible as a failure, so say in the summary what fails and
// where.
void cg_search_write(cg_call *call, const cg_search *search);
