// An engine's feed of water quality. It follows the engine.
#pragma once
#include "water/quality/job.h"

typedef struct cg_frame {
    const cg_quality_job *job;
    int *words;
} cg_frame;

#define PLAN(name) (frame.job->plan.name)
#define PLANNED_WHOLE(name, i) (CG_QUALITY_WHOLE_TABLE(frame.job, name)[i])
#define FEED_WHOLE(name, i, value) (frame.words[PLAN(frame_##name) + (i)] = (value))
#define FEED_SINGLE(name, i, value) (((float *)(frame.words + PLAN(frame_##name)))[i] = (float)(value))
#define FEED_REAL(name, i, value) (((double *)(frame.words + PLAN(frame_##name)))[i] = (value))
#include "shaders/water/quality/feed.h"

static void feed_lane(cg_lane s, const cg_quality_job *job, cg_feed *feed, int *frames)
{
    if (!cg_has_unfed_instant(s, feed->ended))
        return;
    const size_t at = (size_t)(feed->written++ % job->plan.frame_count) * (size_t)job->plan.frame_size;
    cg_write_frame(s, (cg_frame){job, frames + at}, true);
    feed->ended = OWN(phase) == CG_PHASE_IDLE ? OWN(scenario) + 1 : feed->ended;
    feed->scenario = feed->scenario == CG_NONE ? OWN(scenario) : feed->scenario;
}
