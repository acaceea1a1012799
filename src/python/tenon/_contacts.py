"""The contacts of a step, with their forces."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c, _convert
from ._c import lib
from ._convert import Array, Shape, pointer
from ._errors import Status, call, item_failure
from ._inputs import Drive
from ._model import Model, Owned, snapshot
from ._work import Options, Work

CONTACT = _convert.record_type(_c.tn_contact)


@dataclass(frozen=True, eq=False)
class Contacts:
    """A table with a row for each contact. Vectors are in the world frame."""

    item: NDArray[np.intp]
    """(n, dimensions of the batch): the index of the state that each belongs to."""
    geom: NDArray[np.str_]
    """(n, 2) names."""
    point: Array
    normal: Array
    """From the first geom to the second."""
    distance: Array
    """At the start of the step; negative if the geoms overlap."""
    force: Array
    """On the second geom, in newtons."""
    torque: Array
    """Torsional and rolling friction on the second geom."""
    regime: NDArray[np.str_]
    """One of "open", "sticking" and "sliding"."""


def _step(sim: Owned, state: Array, ctrl: Array, item: Shape) -> list[bytes]:
    report, contact, err = _c.tn_report(), _c.tn_contact(), _c.tn_error()
    lib.tn_sim_reset(sim)
    status = lib.tn_step(sim, pointer(state), pointer(ctrl), report, err)
    if status != Status.OK:
        raise item_failure(status, err.message, item, 0, report.residual)
    found = []
    for index in range(report.contacts):
        call(lib.tn_sim_contact, sim, index, contact)
        found.append(bytes(contact))
    return found


def contacts(
    model: Model,
    state: ArrayLike | str | None = None,
    ctrl: ArrayLike | None = None,
    *,
    inputs: Mapping[str, ArrayLike] | None = None,
    options: Options | None = None,
) -> Contacts:
    """The contacts of one step from a state, or from each of a batch, such as the states of a rollout.

    Args:
        state: (..., nq + nv + na), a keyframe's name, or None for the reference pose.
        ctrl: (..., nu). By default the keyframe's, or zeros.
        inputs: Applied forces and mocap poses by name: (...) for a signal, and (..., n) for a group.
    """
    model, work, sim = snapshot(model), Work(options), Owned(lib.tn_sim_free)
    outside = _convert.by_name(inputs, "inputs")
    drive = Drive(model, state, outside)
    start, held = drive.defaults(state, ctrl)
    states, controls = model._paired(start, drive.instant_rows(held, outside))
    batch = states.shape[:-1]
    call(lib.tn_sim_create, drive.model._handle, work.options, ctypes.byref(sim))
    rows = work.run(
        lambda: [(i, row) for i in np.ndindex(batch) for row in _step(sim, states[i], controls[i], i)]
    )
    table = np.frombuffer(b"".join(row for _, row in rows), CONTACT)
    return Contacts(
        item=np.array([item for item, _ in rows], np.intp).reshape(len(rows), len(batch)),
        geom=np.array(model.names("geom"), str)[table["geom"]],
        regime=np.array(_c.REGIMES)[table["regime"]],
        **{name: table[name].copy() for name in ("point", "normal", "distance", "force", "torque")},
    )
