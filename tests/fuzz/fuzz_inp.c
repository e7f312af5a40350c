// An .inp file is read, analysed and simulated, with water quality and every report. Its size picks the job.
#include "tests/fuzz/mutate.h"
#include "tests/fuzz/rig.h"

#define EVERYTHING                                                    \
    ",\"include\":[\"ids\",\"topology\",\"coordinates\",\"values\"]," \
    "\"report\":{\"fields\":\"all\",\"events\":true,\"trials\":true,\"end_state\":true}"

static const rig_job jobs[] = {
    {"network.solve", "\"inp\":", ",\"duration\":7200" EVERYTHING},
    {"network.solve", "\"inp\":", ",\"stream\":true,\"binary\":true" EVERYTHING},
    {"network.solve", "\"inp\":", ",\"binary\":true"},
    {"network.solve", "\"inp\":", ",\"duration\":3600,\"method\":\"cg\",\"binary\":true"},
    {"network.batch", "\"inp\":",
     ",\"duration\":3600,\"scenarios\":[{},{\"demand_multiplier\":9},{\"demand_model\":\"pda\"}],"
     "\"report\":{\"energy\":true,\"max_velocity\":true}"},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rig_serve_file(&jobs[size % (sizeof jobs / sizeof *jobs)], data, size);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_words(data, size, max_size, seed);
}
