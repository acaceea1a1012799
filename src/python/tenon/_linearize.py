"""The Jacobians of one step."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _c, _convert
from ._batch import BRIEF
from ._c import lib
from ._convert import Array, Shape, pointer
from ._errors import Error, call, item_failure
from ._inputs import Drive, is_input
from ._model import Model, snapshot
from ._report import REPORT, Counts, Report, report_of
from ._work import Options, Work


@dataclass(frozen=True, eq=False)
class Linearization:
    """dx+ = A dx + B du + P dp and dy = C dx + D du + Q dp, where x is a tangent (2 nv + na), u the controls,
    p the parameters and inputs in `wrt`, and y the signals before the step. The batch's shape, if any, comes first."""

    A: Array
    B: Array
    P: Array
    C: Array
    D: Array
    Q: Array
    next_state: Array
    report: Report
    status: Counts
    errors: dict[Shape, Error]


def _blank_arrays(model: Model, batch: Shape, parameters: int, signals: int) -> dict[str, Array]:
    x, u, p, y = 2 * model.nv + model.na, model.nu, parameters, signals
    shapes = {"A": (x, x), "B": (x, u), "P": (x, p), "C": (y, x), "D": (y, u), "Q": (y, p)}
    arrays = {name: np.full(batch + shape, np.nan) for name, shape in shapes.items()}
    return arrays | {"next_state": np.full((*batch, model.nq + model.nv + model.na), np.nan)}


def _sort_columns(arrays: dict[str, Array], drive: Drive, wrt: tuple[str, ...]) -> None:
    """Move the inputs' columns from B and D to their places in P and Q."""
    for controls, named in ("BP", "DQ"):
        by_inputs = drive.adjoints(arrays[controls][..., None, :], filter(is_input, wrt))
        by_parameters, empty = iter(np.moveaxis(arrays[named], -1, 0)), arrays[named][..., :0]
        parts = [by_inputs[name] if name in by_inputs else next(by_parameters) for name in wrt]
        widths = [len(drive.columns(name)) if name in by_inputs else 1 for name in wrt]
        shaped = [part.reshape(*empty.shape[:-1], width) for part, width in zip(parts, widths, strict=True)]
        arrays[controls], arrays[named] = (
            arrays[controls][..., : drive.nu],
            np.concatenate([empty, *shaped], -1),
        )


def linearize(
    model: Model,
    state: ArrayLike | str | None = None,
    ctrl: ArrayLike | None = None,
    *,
    inputs: Mapping[str, ArrayLike] | None = None,
    wrt: str | Iterable[str] = (),
    signals: str | Iterable[str] = (),
    options: Options | None = None,
    check: bool = True,
) -> Linearization:
    """Linearise one step, or a batch of them, such as every step of a rollout.

    Args:
        state: (..., nq + nv + na), a keyframe's name, or None for the reference pose.
        ctrl: (..., nu). By default the keyframe's, or zeros.
        inputs: Applied forces and mocap poses by name: (...) for a signal, and (..., n) for a group.
        wrt: The parameters and inputs p. A group of inputs has a column for each of its signals.
        signals: The signals y.
        check: If false, a failure goes into `status` and `errors`, and that item's matrices are NaN.
    """
    model, work, wrt, signals = snapshot(model), Work(options), _convert.names(wrt), _convert.names(signals)
    outside, parameters = (
        _convert.by_name(inputs, "inputs"),
        tuple(name for name in wrt if not is_input(name)),
    )
    drive = Drive(model, state, outside, filter(is_input, wrt))
    start, held = drive.defaults(state, ctrl)
    states, controls = model._paired(start, drive.instant_rows(held, outside))
    batch = states.shape[:-1]
    arrays = _blank_arrays(drive.model, batch, len(parameters), len(signals))
    reports, status = np.zeros(batch, REPORT), np.zeros(batch, np.intc)
    messages = np.zeros(batch, f"S{ctypes.sizeof(_c.tn_error)}")
    wanted = _c.tn_linearization(
        parameter_count=len(parameters),
        parameters=model._find("parameter", parameters),
        signal_count=len(signals),
        signals=model._find("signal", signals),
        **{name: pointer(array) for name, array in arrays.items()},
    )
    brief = status.size * model.nv**2 <= BRIEF
    steps = _c.tn_step_batch(
        count=status.size,
        threads=1 if brief else work.threads,
        states=pointer(states),
        controls=pointer(controls),
        statuses=pointer(status, ctypes.c_int),
        errors=pointer(messages, _c.tn_error),
        reports=pointer(reports, _c.tn_report),
    )

    def job() -> None:
        call(lib.tn_linearize_batch, drive.model._handle, work.options, steps, wanted)

    if brief:
        job()
    else:
        work.run(job)
    errors: dict[Shape, Error] = {}
    for item in map(tuple, np.argwhere(status).tolist() if status.any() else ()):
        # Where the step converged, it was a sensor's solve that did not.
        residual = np.nan if reports[item]["converged"] else float(reports[item]["residual"])
        message = bytes(messages[item]).partition(b"\0")[0]
        errors[item] = item_failure(int(status[item]), message, item, 0, residual)
        if check:
            raise errors[item]
    if drive.signals:
        _sort_columns(arrays, drive, wrt)
    return Linearization(**arrays, report=report_of(reports), status=status, errors=errors)
