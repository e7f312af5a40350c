// What a job that differentiates adds to the lists of ../layout.h. In any other job all of it has no length.
//
// A "slope" is a derivative by one number of one element. A vector of slopes has a section for each property that is
// wanted, which begins at JOB(roughness_at) or its kin; those are CG_NONE for the rest.
#ifndef CG_WATER_DERIVATIVE_LAYOUT_H
#define CG_WATER_DERIVATIVE_LAYOUT_H

#define CG_DIFFERENTIATES (JOB(slope_count) != 0)
#define CG_MAX_DIRECTIONS 32 // that the regulators' iteration remembers
#define CG_DIRECTIONS (NET(regulator_count) < CG_MAX_DIRECTIONS ? NET(regulator_count) : CG_MAX_DIRECTIONS)

// A result has derivative_count values for the gradient, or for each row of the Jacobian, from derivatives_at on. A
// scenario's cells have a weight for each picked value from weights_at on, unless that is CG_NONE.
// clang-format off
#define CG_DERIVATIVE_INTS(X) \
    X(slope_count) X(roughness_at) X(diameter_at) X(demand_at) X(emitter_at) X(speed_or_setting_at) \
    X(wants_jacobian) X(frame_count) X(frame_size) X(derivative_count) X(derivatives_at) X(tape_in_state) X(weights_at)

// A derivative is its slope times its scale, or 0 where the slope is CG_NONE.
#define CG_DERIVATIVE_REAL_INPUTS(X) X(derivative_scale, JOB(derivative_count))
#define CG_DERIVATIVE_INT_INPUTS(X) X(derivative_slope, JOB(derivative_count))

// `partials` are the slopes of each element's own flow at fixed heads. `volume_slopes` has a vector for each tank's
// volume, and one for the time; `inflow_slopes` has one for each tank's inflow.
#define CG_DERIVATIVE_STATE(X) \
    X(sweep, CG_DIFFERENTIATES * CG_SWEEP_SIZE) X(notes, CG_DIFFERENTIATES * CG_NOTES) \
    X(given_setting, CG_DIFFERENTIATES * NET(device_count)) X(pull, CG_DIFFERENTIATES * JOB(observation_count)) \
    X(framed_cfs, CG_DIFFERENTIATES * NET(pipe_slots)) X(partials, JOB(slope_count)) X(slopes, JOB(slope_count)) \
    X(head_seed, CG_DIFFERENTIATES * NET(node_count)) X(regulator_seed, CG_DIFFERENTIATES * NET(regulator_count)) \
    X(by_volume, CG_DIFFERENTIATES * NET(tank_count)) \
    X(directions, CG_DIFFERENTIATES * (2 * CG_DIRECTIONS + 4) * NET(regulator_count)) \
    X(volume_slopes, JOB(wants_jacobian) * (JOB(duration_s) > 0) * (NET(tank_count) + 1) * JOB(slope_count)) \
    X(inflow_slopes, JOB(wants_jacobian) * (JOB(duration_s) > 0) * NET(tank_count) * JOB(slope_count)) \
    X(tape, JOB(tape_in_state) * JOB(frame_count) * JOB(frame_size))
// clang-format on

// The tape is a ring of frame_count frames, each with what the derivatives need of one solved instant. Flows
// begin at a multiple of four, which is what a GPU reads or writes at once.
#define CG_FRAME_TIME_S 0
#define CG_FRAME_MARK 1        // or CG_NONE
#define CG_FRAME_STEP_S 2      // since the instant before
#define CG_FRAME_STEP_END 3    // what ended that step: a tank that reached a level, or one of CG_ENDED_BY_*
#define CG_FRAME_NEXT_TANK 4   // the first that will reach a level that matters,
#define CG_FRAME_NEXT_TANK_S 5 // and after how long
#define CG_FRAME_FACTOR(pattern) (6 + (pattern)) // with the demand multiplier
#define CG_FRAME_TANK(tank, part) (CG_FRAME_FACTOR(JOB(pattern_slots)) + 3 * (tank) + (part))
#define CG_FRAME_DEVICE(device, part) (CG_FRAME_TANK(NET(tank_count), 0) + 4 * (device) + (part))
#define CG_FRAME_FLOW(k) (((CG_FRAME_DEVICE(NET(device_count), 0) + 3) & -4) + (k))
// For each kind of outflow its conductance; then the share of its demand that a junction gets.
#define CG_FRAME_OUTFLOW(kind, j) (CG_FRAME_FLOW(NET(link_count)) + (kind)*NET(junction_slots) + (j))
#define CG_FRAME_SHARE(j) CG_FRAME_OUTFLOW(JOB(outflow_kinds), j)
#define CG_FRAME_EMITTER(j) CG_FRAME_OUTFLOW(JOB(outflow_kinds) == 0 ? 0 : JOB(outflow_kinds) + 1, j) // its partial
#define CG_FRAME_SIZE ((CG_FRAME_EMITTER(JOB(emitter_at) == CG_NONE ? 0 : NET(junction_slots)) + 3) & -4)

#define CG_TANK_INFLOW_CFS 0
#define CG_TANK_FT_PER_FT3 1
#define CG_TANK_IS_PINNED 2 // at a limit, or a reservoir

#define CG_DEVICE_STATUS 0 // as of cg_status_of
#define CG_DEVICE_CONDUCTANCE 1
#define CG_DEVICE_BY_SETTING 2
#define CG_DEVICE_BY_DIAMETER 3

#define CG_ENDED_BY_CLOCK (-1)  // at a time that nothing moves
#define CG_ENDED_BY_LENGTH (-2) // a whole hydraulic step after it began

// The steps that follow a round. On a GPU each is a kernel: as one, they take NVIDIA's compiler ten times as long.
#define CG_DERIVE_DEVICES 0
#define CG_DERIVE_RECORD 1
#define CG_DERIVE_FACTOR 2
#define CG_DERIVE_SEED 3
#define CG_DERIVE_SOLVE 4
#define CG_DERIVE_COLLECT 5
#define CG_DERIVE_STEPS 6

// Indices in `sweep`.
#define CG_SWEEP_NEXT 0 // the instant that the gradient takes next, or the row that the Jacobian does
#define CG_SWEEP_IS_FACTORED 1
#define CG_SWEEP_BY_TIME 2 // of the instant that the gradient took last, and likewise the next two
#define CG_SWEEP_STEP_S 3
#define CG_SWEEP_STEP_END 4
#define CG_SWEEP_SIZE 5

// Indices in `notes`. The link is the first that switched, or that made the derivatives invalid.
#define CG_NOTE_VALIDITY 0
#define CG_NOTE_LINK 1
#define CG_NOTE_TIME_S 2
#define CG_NOTES 3

// A result has the notes as one number, in the place of a tally that only a lane needs: the validity, plus the link and
// the time, each counted from CG_NONE, times these.
#define CG_TALLY_NOTES CG_TALLY_FAILED_INSTANTS
#define CG_PER_NOTED_LINK 4.0
#define CG_PER_NOTED_SECOND 8388608.0

#define CG_SMOOTH 0    // no link changed its status
#define CG_SWITCHING 1 // the derivatives hold while the same links switch in the same order
#define CG_INVALID 2   // a link is on the point of switching, a sensor is cut off, or an instant is not solved

#endif
