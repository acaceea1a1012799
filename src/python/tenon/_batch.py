"""Batches of rollouts and their adjoints: the one path to tn_batch_run, for NumPy, PyTorch and JAX."""

import ctypes
import math
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _c, _convert
from ._c import lib
from ._convert import Array, Shape, pointer
from ._errors import Error, InputError, call, item_failure
from ._model import Model, Owned
from ._report import REPORT
from ._work import Options, Work

# Up to this many steps times degrees of freedom take about a millisecond: too little to share or interrupt.
BRIEF = 1000
# Bytes of recorded steps. What does not fit is run again from checkpoints.
ITEM_MEMORY, TAPE_MEMORY = 256_000_000, 2_000_000_000


def state_names(model: Model) -> tuple[str, ...]:
    return model.names("qpos") + model.names("qvel") + model.names("act")


def shape_of(
    model: Model, state: Shape, tables: Mapping[str, Any], parameters: Mapping[str, Shape], steps: int | None
) -> tuple[Shape, int]:
    """The batch's shape and the number of steps. `tables` holds ctrl and the inputs, with signals last."""
    size = model.nq + model.nv + model.na
    if state[-1:] != (size,):
        raise InputError(f"the state has shape {state}; give (..., {size}), which is nq + nv + na")
    rows = {name: table.shape[-2] for name, table in tables.items() if len(table.shape) > 1}
    if steps is None and not rows:
        raise InputError("give steps, or ctrl with a row for each step")
    count = _convert.steps(steps if steps is not None else next((n for n in rows.values() if n != 1), 1))
    for name, given in rows.items():
        if given not in (1, count):
            raise InputError(f"{name} has {given} rows for {count} steps; give a row for each step")
    batches = {name: tuple(table.shape[:-2]) for name, table in tables.items()}
    return _convert.batch_shape({"state": state[:-1], **batches, **parameters}), count


class Inputs(NamedTuple):
    """Arrays that broadcast to the batch's shape."""

    batch: Shape
    steps: int
    state: Array | None  # None for the reference pose, which follows the parameters.
    ctrl: Array
    parameters: Array  # (..., len(Problem.parameters))


@dataclass
class Outcome:
    """The arrays that a call filled, under their names in tn_batch_results."""

    arrays: dict[str, NDArray[Any]]
    errors: dict[Shape, Error]
    status: NDArray[np.intc]


@dataclass
class Tape:
    """The recordings of a batch. They refer to the flag in `work`."""

    work: Work
    handle: Owned = field(default_factory=lambda: Owned(lib.tn_batch_tape_free))
    lock: threading.Lock = field(default_factory=threading.Lock)


@dataclass(frozen=True, eq=False)
class Problem:
    """What the items of a batch share."""

    model: Model
    signals: tuple[str, ...]
    parameters: tuple[str, ...]
    options: Options | None
    check: bool

    def run(
        self,
        inputs: Inputs,
        wanted: tuple[str, ...],
        values_bar: Array | None = None,
        tape: Tape | None = None,
    ) -> Outcome:
        """Roll out, differentiate if `values_bar` is given, and keep the recordings if `tape` is."""
        work = tape.work if tape else Work(self.options)
        batch = self._batch(inputs, tape is not None)
        batch.threads = 1 if self._is_brief(inputs) else work.threads
        batch.keep_going = "reports" in wanted and not self.check
        seeds = None if values_bar is None else self._seeds(inputs, values_bar)
        place = ctypes.byref(tape.handle) if tape else None

        def job(results: _c.tn_batch_results) -> None:
            call(lib.tn_batch_run, self.model._handle, work.options, batch, seeds, results, place)

        return self._fill(inputs, wanted, work, job)

    def reverse(self, inputs: Inputs, wanted: tuple[str, ...], values_bar: Array, tape: Tape) -> Outcome:
        seeds = self._seeds(inputs, values_bar)

        def job(results: _c.tn_batch_results) -> None:
            with tape.lock:
                call(lib.tn_batch_reverse, tape.handle, seeds, results)

        tape.work.stop.value = 0
        return self._fill(inputs, wanted, tape.work, job)

    def _is_brief(self, inputs: Inputs) -> bool:
        return math.prod(inputs.batch) * (inputs.steps + 1) * (self.model.nv + 1) <= BRIEF

    def _seeds(self, inputs: Inputs, values_bar: Array) -> Any:
        return pointer(_convert.packed(values_bar, (*inputs.batch, inputs.steps + 1, len(self.signals))))

    def _batch(self, inputs: Inputs, kept: bool) -> _c.tn_batch:
        count = _convert.integer(math.prod(inputs.batch), "the number of items")
        rollout = _c.tn_rollout(
            steps=inputs.steps,
            signal_count=len(self.signals),
            signals=_convert.texts(self.signals, "a signal's name"),
            memory=min(ITEM_MEMORY, TAPE_MEMORY // max(count, 1) + 1) if kept else ITEM_MEMORY,
        )
        batch = _c.tn_batch(
            count=count,
            rollout=ctypes.pointer(rollout),
            parameter_count=len(self.parameters),
            parameters=_convert.texts(self.parameters, "a parameter's name"),
            parameter_values=pointer(
                _convert.packed(inputs.parameters, (*inputs.batch, len(self.parameters)))
            ),
        )
        if inputs.state is not None:
            size = len(state_names(self.model))
            batch.starts = pointer(_convert.packed(inputs.state, (*inputs.batch, size)))
        rows = (inputs.steps, self.model.nu)
        if inputs.ctrl.ndim > 2:
            batch.controls = pointer(_convert.packed(inputs.ctrl, inputs.batch + rows))
        else:
            rollout.controls = pointer(_convert.packed(inputs.ctrl, rows))
        return batch

    def _item_shapes(self, steps: int) -> dict[str, Shape]:
        model = self.model
        return {
            "values": (steps + 1, len(self.signals)),
            "starts_bar": (2 * model.nv + model.na,),
            "start_entries_bar": (model.nq + model.nv + model.na,),
            "controls_bar": (steps, model.nu),
            "parameters_bar": (len(self.parameters),),
            "regime_margins": (),
            "growths": (),
        }

    def _fill(self, inputs: Inputs, wanted: tuple[str, ...], work: Work, job: Any) -> Outcome:
        batch, shapes = inputs.batch, self._item_shapes(inputs.steps)
        arrays: dict[str, NDArray[Any]] = {n: np.empty(batch + shapes[n]) for n in wanted if n != "reports"}
        status, steps, residuals = (
            np.zeros(batch, np.intc),
            np.full(batch, -1, np.intc),
            np.full(batch, np.nan),
        )
        messages = np.zeros(batch, f"S{ctypes.sizeof(_c.tn_error)}")
        results = _c.tn_batch_results(
            statuses=pointer(status, ctypes.c_int),
            errors=pointer(messages, _c.tn_error),
            failed_steps=pointer(steps, ctypes.c_int),
            failed_residuals=pointer(residuals),
            **{name: pointer(array) for name, array in arrays.items()},
        )
        if "reports" in wanted:
            arrays["reports"] = np.empty((*batch, inputs.steps), REPORT)
            results.reports, results.report_size = pointer(arrays["reports"], _c.tn_report), REPORT.itemsize
        if self._is_brief(inputs):
            job(results)
        else:
            work.run(lambda: job(results))
        errors = {}
        for index in np.argwhere(status).tolist() if status.any() else ():
            item = tuple(index)
            message = bytes(messages[item]).partition(b"\0")[0]
            errors[item] = item_failure(
                int(status[item]), message, item, int(steps[item]), float(residuals[item])
            )
            if self.check:
                raise errors[item]
        return Outcome(arrays, errors, status)
