// Many scenarios of one network, taken from their start to their end in one call.
#pragma once
#include "water/simulation/simulation.h"

// The file's own times on the calling thread, with nothing picked. Pass a negative duration for the file's.
cg_batch_options cg_batch_defaults(const cg_network *network, int duration_s);

// Runs in memory that does not grow with the number of scenarios, and polls the task with the number done. `log` may
// be NULL. A scenario that fails is an outcome; errors are the sink's, the task's, and those of memory or the device.
cg_status cg_batch_run(const cg_network *network, const cg_scenarios *scenarios, const cg_batch_options *options,
                       cg_task *task, cg_batch_sink sink, void *context, cg_batch_log *log, cg_error *err);

// The backend that should finish sooner, given options->gpu and options->pool. It may time small batches under the
// task.
cg_backend cg_batch_backend(const cg_network *network, const cg_scenarios *scenarios, const cg_batch_options *options,
                            cg_task *task);
