import os
from pathlib import Path

import pytest

import cgd

torch = pytest.importorskip("torch")
differentiable = pytest.importorskip("cgd.torch")

PATH = Path(__file__).parents[1] / "data/every_law.inp"
PARAMS = {"duration": 3600, "backend": os.environ.get("CGD_TEST_BACKEND", "cpu")}
OBSERVED = [{"node": "K", "field": "pressure", "values": [60, 55]}, {"link": "CT", "field": "flow", "values": [9, 9]}]
TOLERANCES = {"eps": 1e-4, "atol": 1e-5, "rtol": 1e-4}  # differences of solves that stop at 1e-7 L/s


def leaf(values):
    return torch.tensor(values, dtype=torch.float64, requires_grad=True)


def test_sensors_are_differentiable_in_each_input():
    net = cgd.Network(PATH)

    def sensors(demand, speed):
        inputs = {"demand": (["D", "K"], demand), "speed": (["Law"], speed)}
        return tuple(differentiable.simulate(net, inputs, nodes=["K", "Tower"], links=["CT"], **PARAMS).values())

    assert torch.autograd.gradcheck(sensors, (leaf([[5, 1], [4, 1.2]]), leaf([0.95])), **TOLERANCES)


def test_the_misfit_is_differentiable_over_all_links():
    net = cgd.Network(PATH)
    roughness = leaf(net.links["roughness"].fillna(0).to_numpy())
    assert torch.autograd.gradcheck(
        lambda values: differentiable.misfit(net, {"roughness": values}, OBSERVED, **PARAMS), roughness, **TOLERANCES
    )


def test_an_optimiser_finds_a_setting_on_any_device():
    net = cgd.Network(PATH)
    setting = torch.tensor([25.0], requires_grad=True, device="cuda" if torch.cuda.is_available() else "cpu")
    optimiser = torch.optim.SGD([setting], lr=0.2)
    for _ in range(15):
        optimiser.zero_grad()
        pressure = differentiable.simulate(net, {"setting": (["Again"], setting)}, nodes=["G"], **PARAMS)["pressure"]
        (pressure - 30).square().sum().backward()
        optimiser.step()
    assert setting.item() == pytest.approx(30, abs=1e-3)


def test_a_tensor_of_the_wrong_width_is_refused():
    with pytest.raises(cgd.InputError, match="each of 25 links"):
        differentiable.simulate(cgd.Network(PATH), {"roughness": torch.ones(3)})
