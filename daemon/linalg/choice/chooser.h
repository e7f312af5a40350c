// The steps from which a choice is made. A step that may give up sets `done` if it has solved the system.
#pragma once
#include "linalg/choice/forecast.h"
#include "linalg/choose.h"

enum { CG_TINY_UNKNOWNS = 200, CG_LEAST_FOR_AMG = 2000 };
#define CG_STRONG_DOMINANCE 0.9 // which bounds Jacobi's condition number by 19

typedef struct cg_chooser {
    const cg_system *system;
    const cg_matrix *matrix;
    const cg_structure *structure;
    cg_forecast costs;
    double solves; // expected, with the right-hand sides of each counted
    cg_gpu *gpu;   // to iterate on
    cg_way way;    // the iteration. With any but CG_WAY_CG, a factor is LU
    cg_aid plain;  // Jacobi, or none where that is the same
    bool may_factor, may_coarsen;
    bool done;
    cg_choice *choice;
    cg_solution *out;
    cg_task *task;
    cg_error *err;
} cg_chooser;

void cg_choice_explain(cg_choice *choice, const char *reason); // adds a clause

// `trial` is 0, or the iterations after which to give up.
cg_status cg_chooser_attempt(const cg_chooser *c, cg_way way, cg_aid aid, int trial);
cg_status cg_chooser_settle(cg_chooser *c, cg_aid aid, const char *reason); // iterates to the end
cg_status cg_chooser_try(cg_chooser *c, cg_aid aid, double iterations, const char *reason);
cg_status cg_chooser_try_plain(cg_chooser *c, double rival_ns); // for as long as a rival would take over all the solves

// The cost from the ordering, which is infinite if no factor is to be had.
cg_status cg_chooser_price_factor(cg_chooser *c, double *factor_ns);
cg_status cg_chooser_try_factor(cg_chooser *c, double most_ns, const char *reason);

// By conjugate gradients or Cholesky's factor; fails with CG_ERR_INPUT if the matrix turns out not to allow them.
cg_status cg_choose_definite(cg_chooser *c);
cg_status cg_choose_general(cg_chooser *c); // by MINRES, BiCGSTAB or an LU factor

// As cg_choose_and_solve, but with the matrix as it stands, and judged by the plain residual alone.
cg_status cg_choose_once(const cg_system *system, cg_choice *choice, cg_solution *out, cg_task *task, cg_error *err);
