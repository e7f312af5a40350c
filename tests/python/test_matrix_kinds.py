"""Matrices as they come from finite-element codes and from files, against SciPy's direct solver."""

import gzip
import shutil
import subprocess

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sparse
import scipy.sparse.linalg
from conftest import Daemon, short_folder

import cgd


def grid(side, drift=0.0):
    line = sparse.diags_array([-1 - drift, 2.0, -1 + drift], offsets=[-1, 0, 1], shape=(side, side))
    return sparse.csr_array(sparse.kronsum(line, line))


SIDE = 17
N = SIDE * SIDE
POISSON = grid(SIDE)
EDGE = np.arange(N) < SIDE
NOISE = np.random.default_rng(1).normal(size=N)


def with_identity_rows(matrix):
    return sparse.csr_array(sparse.diags_array(1.0 * ~EDGE) @ matrix + sparse.diags_array(1.0 * EDGE))


def single_product():
    scale = sparse.diags_array(np.exp(NOISE / 3).astype(np.float32))
    return (scale @ (POISSON.astype(np.float32) * np.float32(0.7))) @ scale


def saddle_point():
    constraints = sparse.eye_array(40, N - 40) - 0.5 * sparse.eye_array(40, N - 40, k=60)
    return sparse.block_array([[POISSON[40:, 40:], constraints.T], [constraints, None]], format="csr")


KINDS = {
    "identity rows": (with_identity_rows(1e6 * POISSON), "cg"),
    "single precision": (single_product(), "cg"),
    "negative": (-POISSON, "cg"),
    "negative with identity rows": (with_identity_rows(-POISSON), "cg"),
    "helmholtz": (POISSON - 0.3 * sparse.eye_array(N), "minres"),
    "saddle point": (saddle_point(), "minres"),
    "saddle point with identity rows": (with_identity_rows(3 * saddle_point()), "minres"),
    "convection": (grid(SIDE, 0.6), "bicgstab"),
    "dense convection": (grid(SIDE, 0.6).toarray(), "bicgstab"),
}


@pytest.fixture(scope="module")
def client():
    folder = short_folder()
    daemon = Daemon(folder, gpu=True)
    with cgd.Client(daemon.address) as connection:
        yield connection
    daemon.stop()
    shutil.rmtree(folder)


def expect_right(matrix, b, x):
    expected = scipy.sparse.linalg.spsolve(sparse.csc_array(matrix, dtype=float), b)
    # The default tolerance times a condition number of about 1,000.
    assert np.abs(x - expected).max() <= 1e-5 * np.abs(expected).max()


@pytest.mark.parametrize("penalty", [1e6, 1e12, 1e30])
@pytest.mark.parametrize(
    "options",
    [{}, {"method": "cg"}, {"preconditioner": "amg"}, {"method": "minres"}, {"method": "bicgstab"}, {"backend": "gpu"}],
)
def test_a_penalty_does_not_hide_the_other_rows(client, penalty, options):
    matrix, b = POISSON + sparse.diags_array(penalty * EDGE), penalty * EDGE * (2 + NOISE) + 0.01
    solution = cgd.solve(matrix, b, client=client, **options)
    assert solution.converged
    expect_right(matrix, b, solution.x)
    columns = np.column_stack([b, NOISE, 0 * b])
    expect_right(matrix, columns, cgd.solve_many(matrix, columns, client=client, **options).x)


def test_a_penalised_system_that_is_cut_short_is_not_solved():
    with pytest.warns(Warning):
        solution = cgd.solve(POISSON + sparse.diags_array(1e12 * EDGE), 1e12 * EDGE, max_iterations=1)
    assert not solution.converged
    assert [warning["code"] for warning in solution.raw["warnings"]] == ["uneven_rows"]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_matrix_solves_in_every_way_but_by_cg(client, kind):
    matrix, iteration = KINDS[kind]
    ways = [({}, None), ({"method": "direct"}, "direct"), ({"max_iterations": 5000}, iteration)]
    for options, method in [*ways, ({"backend": "gpu"}, iteration)]:
        solution = cgd.solve(matrix, NOISE, client=client, **options)
        assert solution.converged
        assert method in (None, solution.raw["method"])
        assert solution.raw["backend"] == options.get("backend", "cpu")
        assert len(solution.raw["iterations"]["microseconds"]) == solution.iterations > 0
        expect_right(matrix, NOISE, solution.x)
    columns = np.column_stack([NOISE, 0 * NOISE, 1.0 * EDGE])
    for options, _ in ways:
        solutions = cgd.solve_many(matrix, columns, x0=columns, client=client, **options)
        assert solutions.converged
        expect_right(matrix, columns, solutions.x)
    with pytest.raises(cgd.InputError, match=r"not symmetric|not positive definite"):
        cgd.solve(matrix, NOISE, method="cg")


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
@pytest.mark.parametrize("preconditioner", ["none", "jacobi", "amg"])
@pytest.mark.parametrize(("method", "drift"), [("minres", 0), ("bicgstab", 0.3)])
def test_an_iteration_reports_its_true_residual(client, method, drift, preconditioner, backend):
    matrix = grid(SIDE, drift) + sparse.diags_array(np.abs(NOISE) / 10)
    options = {"method": method, "preconditioner": preconditioner, "backend": backend, "tolerance": 1e-7}
    solution = cgd.solve(matrix, NOISE, client=client, **options)
    assert solution.converged
    assert solution.iterations < (15 if preconditioner == "amg" else 80)
    assert solution.raw["iterations"]["residual"][-1] == pytest.approx(solution.residual, rel=1e-3)


def test_minres_takes_scipys_steps():
    matrix = KINDS["helmholtz"][0]
    with pytest.warns(Warning):
        solution = cgd.solve(matrix, NOISE, method="minres", preconditioner="none", max_iterations=12)
    assert solution.x == pytest.approx(scipy.sparse.linalg.minres(matrix, NOISE, maxiter=12, rtol=0)[0], abs=1e-10)


def test_a_singular_matrix_is_solved_only_if_b_allows():
    matrix = np.array([[1.0, 2, 0], [2, 4, 0], [1, 1, 1]])
    solution = cgd.solve(matrix, [1, 2, 3])
    assert matrix @ solution.x == pytest.approx([1, 2, 3])
    assert solution.raw["warnings"][0]["code"] == "singular"
    with pytest.raises(cgd.InputError, match="singular"):
        cgd.solve(matrix, [1, 1, 3])


def test_lu_pivots_past_a_useless_diagonal():
    matrix = sparse.csr_array(grid(50, 0.2) - (4 - 1e-7) * sparse.eye_array(2500) + sparse.eye_array(2500, k=7))
    solution = cgd.solve(matrix, matrix @ np.ones(2500), method="direct")
    assert (solution.converged, solution.raw["factor"]) == (True, "lu")


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize(("triangle", "take"), [("lower", sparse.tril), ("upper", sparse.triu)])
def test_one_triangle_stands_for_both_only_when_the_caller_says_so(triangle, take, dense):
    half = take(POISSON).toarray() if dense else take(POISSON, format="csr")
    resident = cgd.Matrix(half, triangle=triangle)
    expect_right(POISSON, NOISE, resident.solve(NOISE, method="cg").x)
    resident.update(2 * half)
    expect_right(2 * POISSON, NOISE, resident.solve(NOISE).x)
    assert cgd.solve(half, NOISE).raw["warnings"][0]["code"] == "triangular"
    with pytest.raises(cgd.InputError, match="is in the other"):
        cgd.solve(half.T, NOISE, triangle=triangle)


def truss(length=90, height=12):
    """A braced cantilever of springs, and the coordinates of its free nodes."""
    points = np.array([(i, j) for i in range(length) for j in range(height)], dtype=float)
    matrix = sparse.csr_array((2 * len(points), 2 * len(points)))
    for step in np.array([(1, 0), (0, 1), (1, 1), (1, -1)]):
        ends = points + step
        first = np.flatnonzero((ends[:, 0] < length) & (ends[:, 1] >= 0) & (ends[:, 1] < height))
        nodes = sparse.eye_array(len(points), format="csr")
        stretch = sparse.kron(nodes[first + step[0] * height + step[1]] - nodes[first], [step / np.hypot(*step)])
        matrix += stretch.T @ stretch
    return sparse.csr_array(matrix)[2 * height :, 2 * height :], points[height:]


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_rigid_motions_make_multigrid_suit_elasticity(client, backend):
    matrix, points = truss()
    b = np.tile([0.0, -1.0], len(points))
    motions = np.column_stack([np.tile(np.eye(2), (len(points), 1)), (points[:, ::-1] * [-1, 1]).ravel()])
    without = cgd.solve(matrix, b, preconditioner="amg").iterations
    for given in ({"coordinates": points}, {"coordinates": points.T + 1e6}, {"near_null_space": motions}):
        solution = cgd.solve(matrix, b, client=client, preconditioner="amg", backend=backend, **given)
        assert solution.iterations < min(25, without / 3)
        expect_right(matrix, b, solution.x)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"coordinates": np.ones((7, 2))}, "is 7 x 2"),
        ({"near_null_space": np.ones((N, 13))}, "at most 12 columns"),
        ({"near_null_space": np.full(N, np.nan)}, "not finite"),
        ({"near_null_space": NOISE, "coordinates": NOISE}, "together"),
        ({"triangle": "left"}, "triangle"),
        ({"expected_solves": 0}, "expected_solves"),
    ],
)
def test_a_bad_description_is_refused(given, cause):
    with pytest.raises(cgd.InputError, match=cause):
        cgd.solve(POISSON, NOISE, **given)


def test_auto_follows_the_expected_solves_and_not_the_earlier_ones():
    resident = cgd.Matrix(sparse.kronsum(grid(22), grid(22)[:22, :22] - 2 * sparse.eye_array(22)))
    b = np.ones(22**3)
    first = resident.solve(b, expected_solves=1)
    assert (first.raw["method"], first.raw["preconditioner"]) == ("cg", "none")
    resident.solve(b, method="direct")
    assert np.array_equal(resident.solve(b, expected_solves=1).x, first.x)
    assert cgd.solve(grid(170), np.ones(170**2), expected_solves=100).raw["method"] == "direct"


SMALL = grid(4, 0.5)
SAVERS = {
    **{
        form: lambda file, form=form: sparse.save_npz(file, SMALL.asformat(form))
        for form in ("csr", "csc", "coo", "dia")
    },
    "bsr": lambda file: sparse.save_npz(file, SMALL.tobsr((2, 4)), compressed=False),
    "npy": lambda file: np.save(file, SMALL.toarray()),
    "by columns": lambda file: np.save(file, np.asfortranarray(SMALL.toarray(), dtype=">f4")),
    "one array": lambda file: np.savez(file, SMALL.toarray()),
}


@pytest.mark.parametrize("form", SAVERS)
def test_numpy_files_are_read_whole_or_refused(tmp_path, form):
    path = tmp_path / "matrix"
    with path.open("wb") as file:
        SAVERS[form](file)
    expect_right(SMALL, NOISE[:16], cgd.solve(path, NOISE[:16]).x)
    content = path.read_bytes()
    for size in range(8, len(content), 97):
        path.write_bytes(content[:size])
        with pytest.raises(cgd.InputError, match="cut short"):
            cgd.solve(path, NOISE[:16])


def test_other_files_are_named_for_what_they_are(tmp_path):
    np.save(tmp_path / "pickled.npy", SMALL)
    np.save(tmp_path / "complex.npy", 1j * np.eye(2))
    np.savez(tmp_path / "two.npz", a=np.eye(2), b=np.ones(2))
    np.savez(tmp_path / "wild.npz", format="coo", shape=(2, 2), data=[1, 1], row=[0, 2], col=[0, 1])
    (tmp_path / "amgx.mtx").write_text(
        "%%MatrixMarket matrix coordinate real general\n%%AMGX rhs\n1 1 1\n1 1 2\n1\n4\n"
    )
    causes = {"pickled": "save_npz", "complex": "complex", "two": "neither", "wild": "'row' is 2", "amgx": "AmgX"}
    for path in tmp_path.iterdir():
        with pytest.raises(cgd.InputError, match=causes[path.stem]):
            cgd.solve(path, [1, 1])


def test_an_archive_with_a_changed_value_or_too_many_members_is_refused(tmp_path):
    np.savez(tmp_path / "a.npz", 3 * np.eye(2))
    content = (tmp_path / "a.npz").read_bytes()
    (tmp_path / "a.npz").write_bytes(content.replace(np.float64(3).tobytes(), np.float64(4).tobytes()))
    with pytest.raises(cgd.InputError, match="damaged"):
        cgd.solve(tmp_path / "a.npz", [1, 1])
    np.savez(tmp_path / "a.npz", *range(1025))
    with pytest.raises(cgd.InputError, match="more than 1024 members"):
        cgd.solve(tmp_path / "a.npz", [1, 1])


def test_a_skew_symmetric_file(tmp_path):
    for matrix in (np.array([[0.0, 2], [-2, 0]]), sparse.coo_array([[0.0, 2], [-2, 0]])):
        scipy.io.mmwrite(tmp_path / "a.mtx", matrix, symmetry="skew-symmetric")
        assert cgd.solve(tmp_path / "a.mtx", [2, 4]).x == pytest.approx([-2, 1])


def test_cgctl_takes_and_writes_numpy_files(tmp_path):
    matrix, points = truss(40, 8)
    b = np.ones(matrix.shape[0])
    sparse.save_npz(tmp_path / "a.npz", sparse.tril(matrix))
    np.save(tmp_path / "b.npy", b)
    np.savetxt(tmp_path / "nodes.txt", points)
    (tmp_path / "nodes.txt.gz").write_bytes(gzip.compress((tmp_path / "nodes.txt").read_bytes()))
    command = "cgctl submit a.npz --triangle lower --rhs b.npy --coordinates nodes.txt.gz --output x.npy"
    command += " --method minres --preconditioner amg --expected-solves 3"
    said = subprocess.run(command.split(), cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert "minres, preconditioner amg" in said
    expect_right(matrix, b, np.load(tmp_path / "x.npy"))
