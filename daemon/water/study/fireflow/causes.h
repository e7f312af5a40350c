// Why hydrants fail: the link that is most to blame, or a place where no hydrant would stand.
#pragma once
#include "water/study/fireflow/fireflow.h"

// Sets is_at_suction and weakest_link of each of the options' hydrants, and takes back the verdict of one that fails at
// a suction. Each other failure costs one more solve.
cg_status cg_fireflow_find_causes(cg_study *study, const cg_fireflow_options *options, const double *static_ft,
                                  cg_hydrant *hydrants, cg_error *err);

// Sets those of is_suction [junction_count], which starts false, that are at a pump's suction.
cg_status cg_fireflow_find_suctions(cg_study *study, const double *static_ft, double limit_ft, bool *is_suction,
                                    cg_error *err);
