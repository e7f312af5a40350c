// What a sensor at each site would make of each contamination event. The daemon finds it; sensors are then placed by
// the daemon for a whole study, and by cgctl for one that it merges from shards.
//
// Impacts come in records of 32-bit words, each for a block of neighbouring events. A record is a cg_impact_record
// followed by a row for each site that detects any of them: a cg_impact_row, then for each event detected the volume
// consumed by then as a float, and then for each the number of the reading in 16 bits, padded to a word.
#pragma once
#include "proto/frame.h"
#include "proto/writer.h"

#include <stdint.h>

enum { CG_IMPACT_EVENTS = 32, CG_MOST_READINGS = UINT16_MAX, CG_MOST_EVENTS = 1 << 28, CG_MOST_SENSORS = 10000 };

typedef enum cg_sensor_objective { CG_LEAST_TIME, CG_LEAST_VOLUME, CG_MOST_LIKELY } cg_sensor_objective;
#define CG_SENSOR_OBJECTIVES "time volume likelihood"

// Event number source * start_count + start begins at start * start_step_s. Reading n is at n * reading_step_s, or at
// the end of the run if that is sooner.
typedef struct cg_sensor_problem {
    int source_count, start_count, start_step_s, reading_step_s, duration_s;
    int site_count, existing_count; // the existing sensors are the first sites
    int count;                      // of sensors to add; or 0 to score all the sites
    int objective;                  // a cg_sensor_objective
    int table_mib;                  // the most memory for the impacts that sensors are chosen by
    const char **source_ids, **site_ids;
    const char *volume_unit;
} cg_sensor_problem;

typedef struct cg_impact_record {
    uint32_t word_count, block, row_count;
    float volume[CG_IMPACT_EVENTS]; // consumed by the end of the run
} cg_impact_record;

typedef struct cg_impact_row {
    uint32_t site, detected; // a bit for each event
} cg_impact_row;

// A row spread out: only the events that it detects are filled in.
typedef struct cg_impacts {
    int time_s[CG_IMPACT_EVENTS];
    float volume[CG_IMPACT_EVENTS];
} cg_impacts;

// Visits the set bits of a word, from the lowest.
#define CG_FOR_EACH_BIT(bit, word)                                                                            \
    for (uint32_t bits_left = (word), bit = 0; bits_left && (bit = (uint32_t)__builtin_ctz(bits_left), true); \
         bits_left &= bits_left - 1)

static inline int cg_sensor_event_count(const cg_sensor_problem *problem)
{
    return problem->source_count * problem->start_count;
}

static inline int cg_sensor_block_count(const cg_sensor_problem *problem)
{
    return (cg_sensor_event_count(problem) + CG_IMPACT_EVENTS - 1) / CG_IMPACT_EVENTS;
}

static inline const cg_impact_row *cg_impact_first_row(const cg_impact_record *record)
{
    return (const cg_impact_row *)(record + 1);
}

const cg_impact_row *cg_impact_next_row(const cg_impact_row *row);

void cg_impact_row_read(const cg_sensor_problem *problem, const cg_impact_row *row, cg_impacts *out);

// What a sensor there would save of each event that it detects, by the problem's objective.
void cg_impact_row_savings(const cg_sensor_problem *problem, const cg_impact_record *record, const cg_impact_row *row,
                           float savings[CG_IMPACT_EVENTS]);

// Appends a row, unless every reading is 0. volumes[reading][event] is what has been consumed by then.
bool cg_impact_row_write(cg_bytes *record, int site, const int readings[CG_IMPACT_EVENTS], const float *volumes);

// Whether these bytes, which are aligned, begin with a whole record that fits the problem.
bool cg_impact_record_is_sound(const cg_sensor_problem *problem, const void *bytes, size_t size_bytes);

// How a shard carries the problem. Reading borrows the texts, and allocates the two lists of them, which the caller
// frees also when it returns false.
void cg_sensor_problem_write(cg_writer *writer, const char *key, const cg_sensor_problem *problem);
bool cg_sensor_problem_read(const cJSON *json, cg_sensor_problem *problem);
