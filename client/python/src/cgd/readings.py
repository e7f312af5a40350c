"""A table of sensor readings, as the params of the leak study."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from .errors import InputError
from .units import Units
from .wire import Json


def _field(sensor: str, node_ids: Collection[str]) -> str:
    """A bare ID is a node's pressure, or else a link's flow."""
    prefix = sensor.partition(":")[0]
    return "pressure" if sensor in node_ids else prefix if prefix in ("pressure", "head", "level") else "flow"


def readings_params(observed: pd.DataFrame, node_ids: Collection[str], units: Units) -> Json:
    sensors, index = [str(column) for column in observed.columns], observed.index
    if observed.empty:
        raise InputError("observed holds no readings")
    is_clock = isinstance(index, pd.DatetimeIndex)
    if isinstance(index, pd.DatetimeIndex):
        index = index - index[0].normalize()
    try:
        times = np.asarray(index.total_seconds() if isinstance(index, pd.TimedeltaIndex) else index, float)
        values = observed.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"observed needs times as its index, and numbers in its columns: {error}") from None
    factors = np.array([units.factor(_field(sensor, node_ids)) for sensor in sensors])
    return {"sensors": sensors, "observed": {"times": times.round(), "values": values / factors, "clock": is_clock}}
