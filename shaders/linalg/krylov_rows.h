// The body of a function that takes one stage of krylov.h over some rows. Compiled as C and as GLSL. The function has
// `stage`, the state `k`, the vectors and `inverse_diagonal`, defines CG_EACH_ROW to loop over `row`, and gets the
// stage's sums added to `first` and `second`.

// Gives z = M times a vector, unless the preconditioner has a step of its own.
#define CG_SET_Z(element)   \
    if (k.makes_own_z != 0) \
    z[row] = k.jacobi != 0 ? inverse_diagonal[row] * (element) : (element)

// clang-format off
if (stage == CG_MINRES_START) {
    CG_EACH_ROW {
        x[row] = u[row] = w[row] = old_w[row] = 0;
        v[row] = r[row];
        first += r[row] * r[row];
        CG_SET_Z(r[row]);
    }
} else if (stage == CG_MINRES_FIRST_NORM || stage == CG_MINRES_ROTATE) {
    CG_EACH_ROW
        first += v[row] * z[row];
} else if (stage == CG_MINRES_FIRST_DIRECTION) {
    CG_EACH_ROW
        p[row] = z[row] / k.gamma;
} else if (stage == CG_MINRES_CURVATURE) {
    CG_EACH_ROW
        first += p[row] * q[row];
} else if (stage == CG_MINRES_LANCZOS) {
    double of_v = k.delta / k.gamma, of_u = k.gamma / k.old_gamma;
    CG_EACH_ROW {
        double last = v[row], next = q[row] - of_v * last - of_u * u[row];
        u[row] = last;
        v[row] = next;
        CG_SET_Z(next);
    }
} else if (stage == CG_MINRES_UPDATE) {
    double over_pivot = 1 / k.pivot, over_gamma = cg_krylov_quotient(1, k.gamma);
    CG_EACH_ROW {
        double last = w[row], next = (p[row] - k.far_above * old_w[row] - k.above * last) * over_pivot;
        double residual = k.s * k.s * r[row] - k.r_shift * v[row], solution = x[row] + k.step * next;
        p[row] = z[row] * over_gamma;
        old_w[row] = last;
        w[row] = next;
        x[row] = solution;
        r[row] = residual;
        first += residual * residual;
    }
} else if (stage == CG_BICGSTAB_START) {
    CG_EACH_ROW {
        double shadow = cg_krylov_scatter(row);
        x[row] = p[row] = v[row] = 0;
        u[row] = shadow;
        first += r[row] * r[row];
        second += shadow * r[row];
    }
} else if (stage == CG_BICGSTAB_DIRECTION) {
    CG_EACH_ROW {
        double direction = r[row] + k.beta * (p[row] - k.omega * v[row]);
        p[row] = direction;
        CG_SET_Z(direction);
    }
} else if (stage == CG_BICGSTAB_ALPHA) {
    CG_EACH_ROW
        first += u[row] * v[row];
} else if (stage == CG_BICGSTAB_HALF) {
    CG_EACH_ROW {
        double residual = r[row] - k.alpha * v[row];
        x[row] += k.alpha * z[row];
        r[row] = residual;
        CG_SET_Z(residual);
    }
} else if (stage == CG_BICGSTAB_OMEGA) {
    CG_EACH_ROW {
        first += q[row] * r[row];
        second += q[row] * q[row];
    }
} else {
    CG_EACH_ROW {
        double residual = r[row] - k.omega * q[row];
        x[row] += k.omega * z[row];
        r[row] = residual;
        first += residual * residual;
        second += u[row] * residual;
    }
}
// clang-format on
