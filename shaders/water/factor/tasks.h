// The top of the elimination as a list of short tasks, for solve.h and daemon/water/model/plan_top.c alike.
//
// The list is cut into phases, with a barrier after each. Going up, a level has a phase of sums and one of pivots;
// going down, it has one more. A task holds the indices of its first term, so that a thread can fetch it ahead of time
// and then waits for memory only once.
#ifndef CG_WATER_TASKS_H
#define CG_WATER_TASKS_H

#define CG_PHASES_PER_LEVEL 3
#define CG_TASK_INTS 8 // {kind, target, first, end}, and then {a, b, c, 0}

// kind                       target     [first, end)   a, b, c
#define CG_DO_OPEN_ROW 0   // junction   pairs
#define CG_DO_ROW 1        // junction   pairs          the first pair; whether the junction is grounded
#define CG_DO_OPEN_ENTRY 2 // entry      terms          the first term
#define CG_DO_ENTRY 3      // entry      terms          likewise
#define CG_DO_PIVOT 4      // junction   entries        whether all have slots of their own, 0, whether it is grounded
#define CG_DO_SUBSTITUTE 5 // junction   one entry      its slot and its node

#endif
