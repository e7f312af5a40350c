// Looks through a model for what is probably a mistake: in its values, its layout and its controls, and in how it runs.
#pragma once
#include "water/study/study.h"

typedef enum cg_severity { CG_SEVERITY_ERROR, CG_SEVERITY_WARNING, CG_SEVERITY_NOTE, CG_SEVERITY_COUNT } cg_severity;

enum { CG_CHECK_MOST_OF_A_KIND = 1000 }; // further findings of one code and severity are only counted

typedef struct cg_check_finding {
    cg_severity severity;
    const char *code, *message;
    int line; // 0 for none
    cg_name_space space;
    int element_count;
    const int *elements; // [element_count] the first is the one that is probably wrong
    struct cg_check_finding *next;
} cg_check_finding;

typedef struct cg_check {
    const cg_check_finding *first[CG_SEVERITY_COUNT]; // lists, in which the findings of one code are together
    int counts[CG_SEVERITY_COUNT];                    // with those that are not listed
    int omitted_count;
    int simulated_s, duration_s; // the first is less if the run was cut short
} cg_check;

// Needs only the network, the task and the pool of study->request, and its duration_s. If that is negative, the file's
// duration is simulated as far as a fixed amount of work goes. The findings last as long as the study.
cg_status cg_check_run(cg_study *study, cg_check *out, cg_error *err);
