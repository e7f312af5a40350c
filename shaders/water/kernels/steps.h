// The steps of a trial that is spread over the whole device, for C and GLSL alike. Each is one dispatch, over the
// junctions, panels or pushes from CG_AT_FIRST up to CG_AT_END.
#ifndef CG_WATER_STEPS_H
#define CG_WATER_STEPS_H

#define CG_AT_STEP 8
#define CG_AT_FIRST 9
#define CG_AT_END 10

// Of spread.comp.
#define CG_STEP_LINEARISE 0
#define CG_STEP_GATHER 1
#define CG_STEP_DIVIDE 2
#define CG_STEP_SUBSTITUTE 3
#define CG_STEP_FINISH 4
#define CG_STEP_PRESET 5
#define CG_STEP_DEMANDS 6
#define CG_SPREAD_GROUP 256

// Of panels.comp.
#define CG_STEP_ELIMINATE_PANELS 0
#define CG_STEP_SUBSTITUTE_PANELS 1
#define CG_PANEL_GROUP 256
#define CG_PANEL_COLUMNS 32 // at most

#define CG_PUSH_GROUP 128 // of pushes.comp

// Of linear_system.comp.
#define CG_STEP_FACTOR_LEVELS 0
#define CG_STEP_FACTOR_STAGE 1 // the one at CG_AT_FIRST
#define CG_STEP_SOLVE 2

#endif
