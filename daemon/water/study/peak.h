// The time of peak demand, from the patterns alone.
#pragma once
#include "water/study/study.h"

// The first time at which the consumers of study->base ask for the most, within the file's duration or the first day,
// whichever is longer.
cg_status cg_study_find_peak(cg_study *study, int *time_s, cg_error *err);
