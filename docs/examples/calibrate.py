"""Fits one roughness to each size class of pipes, from hydrant tests.

Usage: python calibrate.py town.inp hydrant-tests.csv

A test draws `flow` at `hydrant` and reads the `pressure` at `gauge`, in the file's units, at the model's time 0.
"""

import sys

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import least_squares

import cgd

Floats = NDArray[np.float64]
SIZES_MM, CLASSES = [0, 125, 175, np.inf], ["small", "medium", "large"]
STEP = 0.01  # of a roughness, for central differences: large beside the solver's own error


def calibrate(network: cgd.Network, tests: pd.DataFrame) -> pd.DataFrame:
    pipes = network.links.query("type in ['pipe', 'cv']")
    groups = pipes.groupby(pd.cut(pipes["diameter"], SIZES_MM, labels=CLASSES), observed=True)
    gauges = pd.Index(tests["gauge"].unique())

    def predict(candidates: Floats) -> Floats:
        """The pressures [candidate, test] for the roughnesses [candidate, group], from one batch."""
        table: dict[str, object] = {
            "node": np.tile(tests["hydrant"], len(candidates)),
            "add_demand": np.tile(tests["flow"], len(candidates)),
        }
        for (name, members), values in zip(groups, candidates.T, strict=True):
            table[str(name)] = {"name": "roughness", "links": members.index, "values": values.repeat(len(tests))}
        batch = network.batch(table, duration=0, nodes=gauges, fields="pressure")
        if (batch.summary["verdict"] != "solved").any():
            raise RuntimeError(f"some tests have no solution: {batch.warnings}")
        pressures = batch.node["pressure"].to_numpy(float).reshape(len(candidates), len(tests), len(gauges))
        return np.asarray(pressures[:, np.arange(len(tests)), gauges.get_indexer(pd.Index(tests["gauge"]))])

    def residuals(roughness: Floats) -> Floats:
        return np.asarray(predict(roughness[np.newaxis])[0] - tests["pressure"].to_numpy())

    def jacobian(roughness: Floats) -> Floats:
        steps = np.diag(STEP * roughness)
        up, down = np.split(predict(np.vstack([roughness + steps, roughness - steps])), 2)
        return np.asarray((up - down).T / (2 * STEP * roughness))

    start = groups["roughness"].mean()
    fit = least_squares(residuals, start, jacobian, bounds=(start / 5, start * 2), x_scale=start)
    variance = 2 * fit.cost / (len(tests) - len(start))
    slopes = np.asarray(fit.jac)
    error = np.sqrt(variance * np.diag(np.linalg.inv(slopes.T @ slopes)))
    return pd.DataFrame({"pipes": groups.size(), "in_file": start, "fitted": fit.x, "standard_error": error})


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    readings = pd.read_csv(sys.argv[2], dtype={"hydrant": str, "gauge": str})
    print(calibrate(cgd.Network(sys.argv[1]), readings).round(1))
