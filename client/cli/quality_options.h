// The options that say how water quality is summed up.
#pragma once
#include "client/cli/client.h"

extern const cg_option cg_quality_summary_options[];

bool cg_quality_summary_given(const cg_arguments *arguments);
// Writes those that were, as `quality` in the open report.
void cg_quality_summary_write(const cg_arguments *arguments, cg_writer *report);
