import numpy as np
import pytest
import scipy.io
import scipy.sparse as sparse
import scipy.sparse.linalg

import cgd

LINE = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(20, 20))
A = sparse.csr_array(sparse.kronsum(LINE, LINE))
X = np.random.default_rng(1).normal(size=400)
B = A @ X


@pytest.mark.parametrize(
    "form",
    [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_array, lambda a: a.astype(int), cgd.Matrix]
    + [lambda a: a.toarray(), lambda a: a.toarray().tolist()],
)
def test_every_form_of_matrix_gives_the_known_solution(form):
    solution = cgd.solve(form(A), B, tolerance=1e-12)
    assert solution.converged
    assert solution.x == pytest.approx(X, abs=1e-9)  # the condition number is 180


def test_a_matrix_market_file(tmp_path):
    scipy.io.mmwrite(tmp_path / "a.mtx", A)
    assert cgd.Matrix(tmp_path / "a.mtx").solve(B, tolerance=1e-12).x == pytest.approx(X, abs=1e-9)


@pytest.mark.parametrize(
    ("b", "options"),
    [(B, {}), (B[:, None], {"rtol": 1e-10}), (B, {"rtol": 0, "atol": 1e-3}), (B, {"maxiter": 7}), (0 * B, {})]
    + [(B, {"x0": X + 1}), (0 * B, {"x0": X, "atol": 1e-3}), (B, {"atol": 1e9})],
)
def test_cg_stands_in_for_scipys(b, options):
    x, info = cgd.cg(A, b, **options)
    expected_x, expected_info = scipy.sparse.linalg.cg(A, b, **options)
    assert (info, x.shape) == (expected_info, expected_x.shape)
    assert x == pytest.approx(expected_x, abs=1e-10)  # the same iterations, summed in another order


@pytest.mark.parametrize(
    ("matrix", "b", "options", "cause"),
    [
        (A, B, {"M": A}, "M cannot"),
        (A, B, {"callback": print}, "callback"),
        (A, B, {"atol": -1}, "atol"),
        (scipy.sparse.linalg.aslinearoperator(A), B, {}, "LinearOperator"),
        (A * 1j, B, {}, "real numbers"),
        (A[:5], B, {}, "square"),
        (A, B.reshape(20, 20), {}, "one column"),
        (A, B[:5], {}, "400"),
        (sparse.triu(A), B, {}, "symmetric"),
    ],
)
def test_what_cg_cannot_do_is_refused_by_name(matrix, b, options, cause):
    with pytest.raises(cgd.InputError, match=cause):
        cgd.cg(matrix, b, **options)


def test_failing_to_converge_warns_and_returns_the_last_iterate():
    with pytest.warns(cgd.ConvergenceWarning) as caught:
        solution = cgd.solve(A, B, max_iterations=3, method="cg")
    assert caught[0].filename == __file__
    assert (solution.converged, solution.iterations) == (False, 3)
    assert solution.residual == pytest.approx(np.linalg.norm(B - A @ solution.x) / np.linalg.norm(B))


def test_a_matrix_loaded_again_is_the_one_that_was_given():
    mine = A.copy()
    matrix = cgd.Matrix(mine)
    mine.data *= 2
    matrix.close()
    assert matrix.solve(B, tolerance=1e-12).x == pytest.approx(X, abs=1e-9)


def test_an_update_reuses_the_analysis_and_outlives_the_handle():
    matrix = cgd.Matrix(A)
    matrix.solve(B)
    matrix.update(2 * A)
    assert matrix.description["reused"]
    matrix.close()
    assert matrix.solve(B).x == pytest.approx(X / 2, abs=1e-9)
    matrix.update(sparse.eye_array(400))
    assert matrix.solve(B).x == pytest.approx(B)


@pytest.mark.parametrize("scales", [[1], [1, 2, 3]])
def test_many_right_hand_sides(scales):
    solutions = cgd.solve_many(A, np.outer(B, scales), tolerance=1e-12)
    assert solutions.status == ["solved"] * len(scales)
    assert solutions.x == pytest.approx(np.outer(X, scales), abs=1e-9)


def test_a_batch_keeps_the_good_systems():
    with pytest.warns(cgd.ConvergenceWarning):
        solutions = cgd.solve_batch(np.outer([2, -1], A.data), B, pattern=A)
    assert solutions.status == ["solved", "not_positive_definite"]
    assert solutions.x[0] == pytest.approx(X / 2, abs=1e-9)
    assert cgd.solve_batch([[[2]], [[4]]], [[1], [1]]).x.tolist() == [[0.5], [0.25]]
