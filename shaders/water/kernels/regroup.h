// For the GLSL prelude: lends a whole workgroup to the few lanes that need some long and rare step. A dispatch lasts as
// long as its slowest workgroup, so otherwise one small team would keep the whole device waiting.
//
// Between the two calls `s` and `mine` are those of the lane that the thread now serves, and a team that is left over
// has `mine` false. Only a lane's state and counters pass from one side to the other. Both calls are barriers.
#ifndef CG_WATER_REGROUP_H
#define CG_WATER_REGROUP_H

shared int served_lanes[CG_MAX_WIDTH];
int home_lane = 0;

// Some lane of the workgroup must have `mine`.
void cg_regroup(inout int s, inout bool mine)
{
    if (CG_LEADS)
        lanes[lane_number] = own;
    if (CG_LEADS && mine)
        served_lanes[atomicAdd(ballots[ballot_box][0], 1)] = lane_number;
    int count = cg_read_votes(0);
    width = count > 1 ? 2 << findMSB(count - 1) : 1;
    mine = CG_TEAM < count;
    home_lane = lane_number;
    lane_number = served_lanes[mine ? CG_TEAM : 0];
    own = lanes[lane_number];
    s = CG_STATE_OF(lane_number);
}

void cg_ungroup(inout int s, bool mine)
{
    cg_barrier(); // before the counters that others have read are replaced
    if (CG_LEADS && mine)
        lanes[lane_number] = own;
    cg_barrier(); // before they are read again
    width = dispatch_width;
    lane_number = home_lane;
    own = lanes[lane_number];
    s = CG_STATE_OF(lane_number);
    cg_barrier(); // before a leader replaces them
}

#endif
