// Where to put water quality sensors.
#include "proto/methods/study.h"

#include "proto/sensors/impacts.h"
#include "water/model/model.h"

#define SECONDS CG_RANGE(1, CG_MAX_TIME_S)

static const cg_member params[] = {
    {"count", CG_AS_WHOLE, "How many sensors to add", CG_RANGE(1, CG_MOST_SENSORS), .or_else = "evaluate"},
    CG_IDS_PARAM("evaluate", "Sensors to score"),
    {"objective", CG_AS_CHOICE, .choices = CG_SENSOR_OBJECTIVES, CG_DEFAULT(0)},
    CG_IDS_PARAM("candidates", "Where sensors may go"),
    CG_IDS_PARAM("existing", "Sensors that are in place"),
    CG_IDS_PARAM("nodes", "Where to inject"),
    {"mass", CG_AS_NUMBER, "Milligrams a minute", CG_RANGE(0, 1e18), .excludes_least = true, CG_DEFAULT(479167)},
    {"inject_for", CG_AS_WHOLE, "Seconds", SECONDS, CG_DEFAULT(7200)},
    {"start_every", CG_AS_WHOLE, "Seconds between start times", SECONDS, CG_DEFAULT(300)},
    {"start_within", CG_AS_WHOLE, "Events start in the first so many seconds", SECONDS, CG_DEFAULT(86400)},
    {"duration", CG_AS_WHOLE, "Seconds to simulate; the file's, or else 48 hours", SECONDS},
    {"quality_step", CG_AS_WHOLE, "Seconds between readings; the file's by default", SECONDS},
    {"threshold", CG_AS_NUMBER, "A sensor detects more than this, in mg/L", CG_RANGE(0, 1e18), CG_DEFAULT(0)},
    {"hazard", CG_AS_NUMBER, "Water above this is contaminated", CG_RANGE(0, 1e18), CG_DEFAULT(0.3)},
    {"decay", CG_AS_NUMBER, "The contaminant's first-order rate, per day", CG_RANGE(0, 1e6), CG_DEFAULT(0)},
    {"table_memory", CG_AS_WHOLE, "MiB for the impacts that sensors are chosen by", CG_RANGE(1, 1 << 24)},
    {"shard", CG_AS_OBJECT, "Only the impacts of this part of the events, as chunks", .members = cg_shard_params},
    CG_SCENARIO_PARAM("[Changes](batches.md) to make first"),
    {"demand_multiplier", CG_AS_NUMBER, CG_RANGE(0, 1e6), CG_DEFAULT(1)},
    CG_CORRECTED_PARAM,
    CG_INCLUDE_PARAM,
    CG_NETWORK_PARAMS,
    {0},
};

static const cg_member placement[] = {
    {"sensors existing blind_spots", CG_AS_LIST, .each = &cg_any_text},
    {"events", CG_AS_WHOLE},
    {"likelihood mean_detection_time penalised_time volume", CG_AS_NUMBER},
    {"choice?", CG_AS_OBJECT,
     .members = CG_MEMBERS({"objective", CG_AS_CHOICE, .choices = "penalised_time volume likelihood"},
                           {"bound share_of_best", CG_AS_NUMBER}, {"swaps events", CG_AS_WHOLE})},
    {"curve", CG_AS_OBJECT, "The scores of the first 0, 1, ... sensors",
     .members = CG_MEMBERS({"likelihood mean_detection_time penalised_time volume", CG_AS_ARRAY})},
    {"table", CG_AS_OBJECT,
     .members = CG_MEMBERS({"node", CG_AS_LIST, .each = &cg_any_text},
                           {"missed mean_detection_time penalised_time volume", CG_AS_ARRAY})},
    {0},
};

static const cg_member problem[] = {
    {"start_count start_step_s reading_step_s duration_s existing_count count objective table_mib", CG_AS_WHOLE},
    {"sources sites", CG_AS_LIST, .each = &cg_any_text},
    {"volume_unit", CG_AS_TEXT},
    {0},
};

const cg_method_spec cg_network_sensors_spec = {
    "Chooses or scores [sensors that detect contamination](sensors.md).",
    params,
    CG_MEMBERS(CG_WITH(cg_study_result), CG_PERHAPS_WITH(placement),
               {"problem?", CG_AS_OBJECT, "Of a shard, for `cgctl merge`", .members = problem},
               {"conditions", CG_AS_OBJECT,
                .members = CG_MEMBERS(
                    CG_WITH(cg_study_conditions),
                    {"mass inject_for start_every start_within quality_step threshold hazard decay?", CG_AS_NUMBER})}),
    CG_MEMBERS(CG_WITH(cg_chunk_start), {"impacts", CG_AS_FILE, "Records, as in proto/sensors/impacts.h"}),
};
