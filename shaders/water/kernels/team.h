// How the threads of a workgroup agree, for the GLSL prelude. Each function here is also a barrier.
#ifndef CG_WATER_TEAM_H
#define CG_WATER_TEAM_H

shared double team_values[CG_GROUP_SIZE];
// Ballots rotate through three boxes, so that one barrier serves: while one is read, the one before is emptied.
shared int ballots[3][CG_MAX_WIDTH];
int ballot_box = 0;

void cg_barrier()
{
    groupMemoryBarrier();
    barrier();
}

void cg_open_ballots()
{
    if (CG_LEADS)
        ballots[0][CG_THREAD] = ballots[1][CG_THREAD] = ballots[2][CG_THREAD] = 0;
    cg_barrier(); // before the first vote
}

int cg_read_votes(int slot)
{
    cg_barrier(); // before the votes are counted
    int result = ballots[ballot_box][slot];
    if (CG_THREAD < dispatch_width)
        ballots[(ballot_box + 2) % 3][CG_THREAD] = 0;
    ballot_box = (ballot_box + 1) % 3;
    return result;
}

int cg_vote(int slot, int bits)
{
    if (bits != 0)
        atomicOr(ballots[ballot_box][slot], bits);
    return cg_read_votes(slot);
}

int cg_count_lanes(int s, bool chosen)
{
    if (CG_LEADS && chosen)
        atomicAdd(ballots[ballot_box][0], 1);
    return cg_read_votes(0);
}

#define cg_team_or(s, bits) cg_vote(CG_TEAM, bits)
// A team's threads agree on `mine`, so its leader votes for it.
#define cg_anyone(s, mine) (cg_vote(0, CG_LEADS && (mine) ? 1 : 0) != 0)
#define cg_any_lane(s, chosen) cg_anyone(s, chosen)

double cg_fold_values(int first_rank, int end_rank, int rank_step, bool adds)
{
    double total = team_values[first_rank * width + CG_TEAM];
    for (int rank = first_rank + rank_step; rank < end_rank; rank += rank_step) {
        double value = team_values[rank * width + CG_TEAM];
        total = adds ? total + value : min(total, value);
    }
    return total;
}

double cg_team_fold(double value, bool adds)
{
    int fan = min(CG_TEAM_SIZE, 16);
    team_values[CG_THREAD] = value;
    cg_barrier(); // before the first ranks gather
    if (CG_RANK < fan)
        team_values[CG_THREAD] = cg_fold_values(CG_RANK, CG_TEAM_SIZE, fan, adds);
    cg_barrier(); // before every rank reads those
    double total = cg_fold_values(0, fan, 1, adds);
    cg_barrier(); // before the values are used again
    return total;
}

// Only whole numbers are summed, so the order does not matter.
#define cg_team_sum(s, value) cg_team_fold(value, true)
#define cg_team_min(s, value) cg_team_fold(value, false)

#endif
