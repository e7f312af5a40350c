#include "linalg/iterative/krylov.h"

// clang-format off
#define STAGE(name) {.action = CG_STEP_STAGE, .stage = CG_##name}
#define PRODUCT(y, x) {.action = CG_STEP_PRODUCT, .from = CG_KRYLOV_##x, .to = CG_KRYLOV_##y}
#define PRECONDITION(x) {.action = CG_STEP_PRECONDITION, .from = CG_KRYLOV_##x, .to = CG_KRYLOV_Z}
#define STEPS(...) (const cg_krylov_step[]){__VA_ARGS__, {.action = CG_STEP_END}}

const cg_krylov_method cg_minres = {
    STEPS(STAGE(MINRES_START), PRECONDITION(V), STAGE(MINRES_FIRST_NORM), STAGE(MINRES_FIRST_DIRECTION)),
    STEPS(PRODUCT(Q, P), STAGE(MINRES_CURVATURE), STAGE(MINRES_LANCZOS),
          PRECONDITION(V), STAGE(MINRES_ROTATE), STAGE(MINRES_UPDATE)),
};

const cg_krylov_method cg_bicgstab = {
    STEPS(STAGE(BICGSTAB_START)),
    STEPS(STAGE(BICGSTAB_DIRECTION), PRECONDITION(P), PRODUCT(V, Z), STAGE(BICGSTAB_ALPHA),
          STAGE(BICGSTAB_HALF), PRECONDITION(R), PRODUCT(Q, Z), STAGE(BICGSTAB_OMEGA), STAGE(BICGSTAB_UPDATE)),
};
// clang-format on
