// What the quality stage needs to know of a network and of one advance, as its plan and two blocks of tables, which go
// to a GPU as they are.
#pragma once
#include "water/quality/prelude.h"
#include "water/quality/saved_water.h"
#include "water/simulation/advance.h"

typedef struct cg_quality_request {
    const cg_model *model;
    const int *engine_node, *engine_link; // the hydraulic engine's numbers; NULL if the host writes the frames
    const cg_scenarios *scenarios;        // or NULL
    int first, count;                     // of those, the ones to run; the stage numbers them from 0
    int duration_s, report_start_s;
    const cg_quality_criteria *criteria;
    int pick_count;
    const cg_pick *picks;         // [pick_count] of which the stage takes those of water quality
    int start_count;              // 0, 1 for all, or one for each scenario
    const cg_saved_water *starts; // [start_count] checked ones
    bool is_kept, only_reads, saves_end;
} cg_quality_request;

typedef struct cg_quality_job {
    cg_quality_plan plan; // whoever has the rings and the frames sets the members that describe them
    cg_blocks tables;
    int least_room, first_room; // of an arena, in segments: to start a scenario, and to try at first
} cg_quality_job;

// Fails with CG_ERR_LIMIT or CG_ERR_MEMORY. The caller releases job->tables, also on failure.
cg_status cg_quality_job_build(const cg_quality_request *request, cg_task *task, cg_quality_job *job, cg_error *err);

// From the CG_SUMMARY_SIZE numbers that the stage writes.
cg_quality_summary cg_quality_summary_of(const double *numbers);

#define CG_QUALITY_REAL_TABLE(job, name) ((job)->tables.reals + (job)->plan.table_##name)
#define CG_QUALITY_WHOLE_TABLE(job, name) ((job)->tables.ints + (job)->plan.table_##name)

// Steps of cg_quality_job_build: the counts and features that the edits call for, and then their tables.
void cg_count_quality_edits(const cg_quality_request *request, cg_quality_plan *plan);
void cg_fill_quality_edits(const cg_quality_request *request, cg_quality_job *job, cg_edit *workspace); // [edit_count]
