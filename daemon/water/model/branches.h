// The trees and chains of a network: the pipes that a batch takes out of the matrix (shaders/water/factor/branches.h).
// The junctions that are left, with the ends of every pump and valve among them, are its skeleton.
#pragma once
#include "water/model/model.h"

// Numbered as in the model. A tree is all the twigs that hang on one node, each pipe before those beyond it. A chain's
// pipes run from one node of the skeleton, or a fixed head, to another.
typedef struct cg_branches {
    int tree_count, chain_count;
    bool *holds; // [model junctions] whether the junction is in a branch
    int *first;  // [tree_count + chain_count + 1] of each tree's pipes and then each chain's; longer ones come first
    int *pipes;  // [first[tree_count + chain_count]]
    int *near;   // likewise: the node from which the branch enters the pipe
} cg_branches;

// Fails only for want of memory. The caller releases the result with cg_branches_free, also on failure.
bool cg_branches_find(const cg_model *model, cg_branches *out);
void cg_branches_free(cg_branches *branches);

// Turns each chain so that it starts at the end with the lower number in `node_at`.
void cg_branches_orient(cg_branches *branches, const cg_model *model, const int *node_at);
