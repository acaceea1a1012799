"""What PyTorch and JAX share: a rollout as a function of three arrays with one batch shape, and its adjoint."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _convert
from ._batch import Inputs, Outcome, Problem, Tape, state_names
from ._convert import Array
from ._errors import InputError, Status
from ._inputs import Drive
from ._model import Model, snapshot
from ._work import Options, Work

ADJOINTS = ("start_entries_bar", "controls_bar", "parameters_bar")


def pose(
    model: Model,
    signals: str | Iterable[str] | None,
    parameters: Iterable[str],
    options: Options | None,
    check: bool,
) -> Problem:
    """Names and options are checked here, since under tracing the rollout itself comes much later."""
    model = snapshot(model)
    Work(options)
    names = state_names(model) if signals is None else _convert.names(signals)
    problem = Problem(model, names, tuple(parameters), options, check)
    model._find("parameter", problem.parameters)
    model._find("signal", () if signals is None else names)
    return problem


def _inputs(arrays: Sequence[ArrayLike]) -> Inputs:
    state, ctrl, parameters = (np.asarray(array, np.float64) for array in arrays)
    return Inputs(state.shape[:-1], ctrl.shape[-2], state, ctrl, parameters)


def _first_try(problem: Problem) -> Problem:
    """Unless the caller chose a tolerance, aim far below the usual one.

    gradcheck divides the solver's error by its step of 1e-6, so a residual of 1e-8 would fail it. Newton's
    method gains the extra digits in about one more iteration.
    """
    options = problem.options or Options()
    if options.tolerance is not None:
        return problem
    tight = replace(options, tolerance=1e-12, max_iterations=min(options.max_iterations, 200))
    return replace(problem, options=tight, check=False)


def new_tape(problem: Problem) -> Tape:
    return Tape(Work(_first_try(problem).options))


def _mended(problem: Problem, outcome: Outcome, inputs: Inputs, seeds: Array | None = None) -> Outcome:
    """Give each item that was refused at the first try the caller's own options."""
    if not outcome.errors or _first_try(problem) is problem:
        return outcome
    refused = np.asarray(outcome.status == Status.NOT_CONVERGED)
    if refused.any():
        second = replace(problem, check=False).run(inputs, tuple(outcome.arrays), seeds)
        for name, array in outcome.arrays.items():
            array[refused] = second.arrays[name][refused]
        errors = {item: second.errors.get(item) if refused[item] else e for item, e in outcome.errors.items()}
        outcome.errors = {item: error for item, error in errors.items() if error}
    if problem.check and outcome.errors:
        raise next(iter(outcome.errors.values()))
    return outcome


def forward(problem: Problem, arrays: Sequence[ArrayLike], tape: Tape | None = None) -> Array:
    inputs = _inputs(arrays)
    return _mended(problem, _first_try(problem).run(inputs, ("values",), tape=tape), inputs).arrays["values"]


def backward(
    problem: Problem,
    arrays: Sequence[ArrayLike],
    values_bar: ArrayLike,
    by_parameters: bool,
    tape: Tape | None = None,
) -> tuple[Array, ...]:
    """The adjoints of the three arrays. Without a tape, the rollout is run again."""
    inputs, seeds = _inputs(arrays), np.asarray(values_bar, np.float64)
    wanted = ADJOINTS if by_parameters else ADJOINTS[:2]
    first = _first_try(problem)
    outcome = first.reverse(inputs, wanted, seeds, tape) if tape else first.run(inputs, wanted, seeds)
    outcome = _mended(problem, outcome, inputs, seeds)
    adjoints = tuple(outcome.arrays.get(name, np.zeros(inputs.parameters.shape)) for name in ADJOINTS)
    # A failed item that the loss leaves out must not spoil what the items share.
    for item in outcome.errors:
        if not seeds[item].any():
            for adjoint in adjoints:
                adjoint[item] = 0
    return adjoints


def over_one_step(model: Model, inputs: Mapping[str, Any]) -> dict[str, Any]:
    """Arrays of inputs, with the axis of time that a rollout needs."""
    signals = Drive(snapshot(model), None, inputs).signals if inputs else {}
    return {
        name: value[..., None] if name in signals or not value.shape else value[..., None, :]
        for name, value in inputs.items()
    }


def check_step_ctrl(model: Model, shape: _convert.Shape) -> None:
    nu = snapshot(model).nu
    if shape[-1:] != (nu,):
        raise InputError(f"ctrl has shape {shape}; give (..., {nu})")
