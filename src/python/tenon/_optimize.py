"""Finding the controls that make a rollout cheapest."""

from __future__ import annotations

import ctypes
import json
import math
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _c, _convert
from ._c import lib
from ._convert import Array, Path
from ._errors import InputError, call, failure, notify
from ._identify import Progress, conclude, watcher
from ._inputs import Drive, covers, next_pose
from ._model import Model, Owned, copy_of, opened, snapshot
from ._rollout import Rollout
from ._trajectory import save_trajectory
from ._work import Options, Work


@dataclass(frozen=True)
class Task:
    """A task whose cost is a Python function."""

    model: Model
    steps: int
    signals: str | Iterable[str]
    cost: Callable[[int, Array], tuple[float, ArrayLike, ArrayLike]]
    """cost(k, values) for the states k = 0 to steps: its value, gradient and positive semidefinite Hessian
    by the signals' values. It is called on other threads."""


@dataclass(frozen=True, eq=False)
class Plan:
    """The result of `optimize`. `rollout(plan.model, plan.state[0], plan.ctrl, inputs=plan.inputs)` replays it."""

    model: Model
    converged: bool
    stop_reason: str
    cost: float
    iterations: int
    ctrl: Array = field(repr=False)
    """(steps, nu)"""
    state: Array = field(repr=False)
    """(steps + 1, nq + nv + na)"""
    gains: Array = field(repr=False)
    """(steps, nu, 2 nv + na): follow the plan with ctrl[k] + gains[k] @ model.difference(state[k], now)."""
    inputs: dict[str, Array] = field(repr=False)
    """(steps,) for each known input."""


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"a task cannot hold a {type(value).__name__}")


def _write_task(task: Mapping[str, Any], folder: str) -> str:
    """The library reads tasks from files alone, so what the dict holds in memory goes into files too."""
    entries = dict(task)
    for key in entries.keys() & {"model", "start", "guess", "inputs", "reference"}:
        given, path = entries[key], os.path.join(folder, key)
        if isinstance(given, Model | Rollout):
            given.save(path)
        elif hasattr(given, "keys"):
            save_trajectory(given, path)
        elif isinstance(given, str | os.PathLike):
            path = os.path.join(os.getcwd(), given)
        else:
            hint = f"; optimize takes an array as {key}=" if key in ("start", "guess") else ""
            raise TypeError(f"a task's {key} cannot be a {type(given).__name__}{hint}")
        entries[key] = path
    path = os.path.join(folder, "task")
    with open(path, "w", encoding="utf-8") as file:
        try:
            json.dump(entries, file, default=_plain, allow_nan=False)
        except ValueError as error:
            raise InputError(f"task: {error}") from None
    return path


def _load_task(task: Path | Mapping[str, Any]) -> tuple[Model, _c.tn_plan_request, Owned]:
    handle = Owned(lib.tn_task_free)
    if isinstance(task, Mapping):
        with tempfile.TemporaryDirectory() as folder:
            try:
                call(lib.tn_task_load, _convert.path(_write_task(task, folder)), ctypes.byref(handle))
            except InputError as error:
                # What was given in memory has no folder and no lines.
                place = re.escape(folder + os.sep) + r"(?:(\w+):\d+(?=:))?"
                raise InputError(re.sub(place, r"\1", str(error))) from None
            given = task["model"]
            own = copy_of(handle.view(_c.tn_task).model)
            model = given._with_handle(own) if isinstance(given, Model) else opened(own, None)
    elif not isinstance(task, str | os.PathLike):
        raise TypeError(f"task must be a path, a dict or a tenon.Task, not {type(task).__name__}")
    else:
        call(lib.tn_task_load, _convert.path(task), ctypes.byref(handle))
        model = opened(copy_of(handle.view(_c.tn_task).model), None)
    loaded = handle.view(_c.tn_task)
    for notice in _convert.listed(loaded.notices, loaded.notice_count):
        notify(notice.replace(folder + os.sep, "") if isinstance(task, Mapping) else notice)
    return model, loaded.request.contents, handle


def _python_request(task: Task, work: Work) -> _c.tn_plan_request:
    signals = _convert.names(task.signals)
    count = len(signals)

    def cost(k: int, values: Any, gradient: Any, hessian: Any, user: object) -> float:
        value, *derivatives = task.cost(k, _convert.copied(values, count))
        places = {"gradient": (gradient, (count,)), "Hessian": (hessian, (count, count))}
        for given, (name, (place, shape)) in zip(derivatives, places.items(), strict=True):
            if not place:
                continue
            term = _convert.array(given, f"the cost's {name}")
            if term.shape != shape or not np.isfinite(term).all():
                raise InputError(f"the cost's {name} at state {k} must be finite numbers of shape {shape}")
            np.ctypeslib.as_array(place, shape)[...] += term
        return _convert.number(value, "the cost")

    return _c.tn_plan_request(
        steps=_convert.steps(task.steps),
        signal_count=count,
        signals=_convert.texts(signals, "a signal's name"),
        cost=_c.cost_callback(work.guard(cost, math.nan)),
    )


def _split_guess(request: _c.tn_plan_request, model: Model) -> tuple[Model, Array, dict[str, ArrayLike]]:
    """A task's model without its inputs, its guess, and those inputs."""
    names, shape = model.names("input"), (request.steps, model.nu)
    rows = _convert.copied(request.guess, *shape) if request.guess else np.zeros((1, model.nu))
    if names:
        handle = copy_of(model._handle)
        lib.tn_model_clear_inputs(handle)
        model = model._with_handle(handle)
    return model, rows[:, : model.nu], dict(zip(names, rows[:, model.nu :].T, strict=True))


def _merged(known: Mapping[str, ArrayLike], given: Mapping[str, ArrayLike]) -> dict[str, ArrayLike]:
    """The task's inputs, with those that the caller gives in their place."""
    replaced = {signal for signal in known if any(covers(name, signal) for name in given)}
    replaced |= {next_pose(signal) for signal in replaced}
    return {signal: values for signal, values in known.items() if signal not in replaced} | dict(given)


def _set_start_and_guess(
    request: _c.tn_plan_request,
    model: Model,
    start: ArrayLike | str | None,
    guess: ArrayLike | None,
    inputs: Mapping[str, ArrayLike],
) -> tuple[Model, Drive]:
    model, own_guess, known = _split_guess(request, model)
    outside, size = _merged(known, inputs), model.nq + model.nv + model.na
    drive = Drive(model, start, outside)
    state, held = drive.defaults(start, guess)
    if start is not None:
        request.start = _convert.pointer(_convert.packed(_convert.rows(state, size, "start"), (size,)))
    has_own = guess is None and own_guess.any() and (own_guess != model._start(None)[1]).any()
    controls = _convert.rows(own_guess if has_own else held, model.nu, "guess")
    if guess is not None or isinstance(start, str) or outside:
        tables = drive.tables(controls, [_convert.array(value, name) for name, value in outside.items()])
        tables = {name: _convert.packed(t, (request.steps, t.shape[-1])) for name, t in tables.items()}
        rows = drive.rows(tables, request.steps)
        request.guess = _convert.pointer(_convert.packed(rows, rows.shape))
    return model, drive


def _plan_from(plan: _c.tn_plan, model: Model, drive: Drive) -> Plan:
    rows = _convert.copied(plan.controls, plan.steps, drive.model.nu)
    return Plan(
        model=model,
        converged=bool(plan.converged),
        stop_reason=_convert.decoded(plan.stop_reason),
        cost=plan.cost,
        iterations=plan.iterations,
        ctrl=rows[:, : model.nu],
        state=_convert.copied(plan.states, plan.steps + 1, model.nq + model.nv + model.na),
        gains=_convert.copied(plan.gains, *rows.shape, 2 * model.nv + model.na)[:, : model.nu],
        inputs=drive.by_signal(rows),
    )


def optimize(
    task: Path | Mapping[str, Any] | Task,
    *,
    start: ArrayLike | str | None = None,
    guess: ArrayLike | None = None,
    inputs: Mapping[str, ArrayLike] | None = None,
    starts: int = 0,
    seed: int = 0,
    refine: int = 0,
    options: Options | None = None,
    on_progress: Callable[[Progress], object] | None = None,
    check: bool = True,
) -> Plan:
    """Find the controls that make a rollout cheapest.

    Args:
        task: A task file, a `Task`, or a dict with a task file's keys. In a dict, "model" may be a `Model`,
            and "start", "guess", "inputs" and "reference" may be a `Rollout` or columns by name.
        start: A state or a keyframe's name, in place of the task's. A keyframe's controls replace a guess of zeros.
        guess: Controls (steps, nu) or (nu,), in place of the task's.
        inputs: Known forces and mocap poses, as `rollout` takes them, in place of the task's of those names.
        starts: How many to search from; 0 for 16.
        refine: If above 0, only improve the guess, by at most this many iterations.
        on_progress: Called on another thread now and then. A true result ends the search.
        check: If false, a plan that gives up is returned instead of raised.
    """
    work, owner = Work(options), None
    if isinstance(task, Task):
        # Threads would only wait for each other's turn at the GIL.
        model, request, threads = snapshot(task.model), _python_request(task, work), work.threads or 1
    else:
        (model, request, owner), threads = _load_task(task), work.threads
    model, drive = _set_start_and_guess(request, model, start, guess, _convert.by_name(inputs, "inputs"))
    request.starts, request.seed = (
        _convert.integer(starts, "starts"),
        _convert.integer(seed, "seed", 2**32 - 1),
    )
    request.refine_iterations, request.threads = _convert.integer(refine, "refine"), threads
    request.on_progress = _c.plan_callback(watcher(work, on_progress))
    found, err = Owned(lib.tn_plan_free), _c.tn_error()

    def job(keep_alive: object = owner) -> int:
        return int(lib.tn_optimize(drive.model._handle, work.options, request, ctypes.byref(found), err))

    status = work.run(job)
    if not found:
        raise failure(status, err.message)
    plan = _plan_from(found.view(_c.tn_plan), model, drive)
    conclude(status, err, plan, check)
    return plan
