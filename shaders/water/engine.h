// The hydraulic engine, in the subset common to C and GLSL. A driver defines the prelude, includes this, and calls
// cg_round until its lanes are idle. docs/architecture.md describes the three drivers.
//
// `s` is a lane. Its scenario is worked on by a team: one thread on a CPU, many on a GPU. Several lanes form a group,
// which is one vector or one workgroup. There are three kinds of function:
//
//   element  one link, tank or control of one lane. Scalar, and free to branch.
//   team     called for every lane. CG_EACH(i, count, mine) shares a loop among the team if `mine`. Barriers and
//            cg_team_* must be reached by the whole group, so only cg_anyone or cg_any_lane may skip them.
//   group    called once for all lanes, branch-free over cg_real (a value per lane) or cg_wide (the same, but in a
//            single run a vector of neighbouring elements). PUT stores for the chosen lanes only.
//
// A GPU makes its reads in the order written, and waits at a value's first use. So long loops read first.
#ifndef CG_WATER_ENGINE_H
#define CG_WATER_ENGINE_H

#define CG_EACH_WIDE(i, count, chosen) CG_EACH_WIDE_OF (i, 0, count, chosen)

// Each builds on those before it.
// clang-format off
#include "shaders/water/laws/constants.h"
#include "shaders/water/laws/series.h"
#include "shaders/water/laws/resistance.h"
#include "shaders/water/links.h"
#include "shaders/water/laws/curves.h"
#include "shaders/water/round/movement.h"
#include "shaders/water/laws/pipes.h"
#include "shaders/water/laws/outflows.h"
#include "shaders/water/laws/pumps.h"
#include "shaders/water/laws/valves.h"
#include "shaders/water/fields/volume.h"
#include "shaders/water/laws/tanks.h"
#include "shaders/water/factor/factor.h"
#ifndef GL_core_profile // a GPU finds the heads in kernels of their own
#include "shaders/water/factor/core.h"
#include "shaders/water/factor/sweeps.h"
#endif
#ifdef CG_ONE_LANE
#define cg_condense_branches(s, busy) ((void)0)
#define cg_expand_branches(s, damping, busy, moved) (moved)
#else
#include "shaders/water/factor/branches.h"
#endif
#include "shaders/water/logic/status.h"
#include "shaders/water/logic/controls.h"
#include "shaders/water/logic/rules.h"
#include "shaders/water/logic/cutoff.h"
#include "shaders/water/round/trial.h"
#include "shaders/water/round/judge.h"
#include "shaders/water/round/shapes.h"
#include "shaders/water/round/edits.h"
#include "shaders/water/round/bulk_edits.h"
#include "shaders/water/round/load.h"
#include "shaders/water/round/start.h"
#include "shaders/water/logic/quirks.h"
#include "shaders/water/fields/values.h"
#include "shaders/water/fields/results.h"
#include "shaders/water/round/advance.h"
// clang-format on

// A kernel takes one stage of a round alone.
#ifdef CG_ONLY_STAGE
#define CG_TAKES(stage) ((stage) == CG_ONLY_STAGE)
#else
#define CG_TAKES(stage) true
#endif

// One Newton trial for every lane, wherever it is in its day, with whatever that lane needs before and after it.
// Returns whether any lane had work.
CG_FN bool cg_round(cg_lane s)
{
    if (CG_TAKES(CG_STAGE_ADVANCE)) {
        CG_EACH_LANE
        {
            cg_advance(s);
        }
        cg_load_scenarios(s);
    }
    if (!cg_any_lane(s, CG_LANES_WHERE(OWN(phase) != CG_PHASE_IDLE)))
        return false;
    if (CG_TAKES(CG_STAGE_LINEARISE)) {
        cg_start_instants(s);
        cg_barrier(); // before a valve reads the demands
        cg_begin_trial(s);
    }
#ifndef GL_core_profile
    cg_find_heads(s, false); // first, since it needs the `ground` that its outflows left
    cg_find_heads(s, true);
#endif
    if (CG_TAKES(CG_STAGE_UPDATE))
        cg_end_trial(s);
    if (CG_TAKES(CG_STAGE_JUDGE))
        cg_judge(s);
    if (CG_TAKES(CG_STAGE_CONCLUDE))
        cg_conclude_instants(s);
    return true;
}

#endif
