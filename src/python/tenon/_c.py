"""The C API as ctypes sees it. Each struct is the one of the same name in include/tenon."""

import ctypes
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

from ._system import import_advice

NATIVE = Path(__file__).parent / "native"

MAX_STEPS = 100_000_000
SOLVERS = ("auto", "pgs", "jacobi", "newton")
NO_ACCELERATION = 32
WARM_STARTS = ("cache", "index", "none")
REGIMES = ("open", "sticking", "sliding")
RULES = ("bounds", "prior", "share", "weight")
KINDS = (
    *("qpos", "qvel", "act", "ctrl", "body", "joint", "geom", "actuator", "key", "parameter", "signal"),
    *("notice", "site", "tendon", "equality", "pair", "sensor", "file", "input", "hfield"),
)

# Unlike a bare address, a typed pointer in a struct keeps its array alive.
doubles = POINTER(c_double)
ints = POINTER(c_int)
texts = POINTER(c_char_p)


def _fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, kind) for kind, names in groups for name in names.split()]


class Sized(ctypes.Structure):
    """A struct that begins with its size, which the library checks against its own."""

    _fields_ = _fields((c_size_t, "size"))

    def __init__(self, **fields: object) -> None:
        super().__init__(size=ctypes.sizeof(self), **fields)


class tn_error(ctypes.Structure):
    _fields_ = _fields((ctypes.c_char * 1024, "message"))


class tn_options(Sized):
    _fields_ = _fields(
        (c_int, "solver warm_start"),
        (c_double, "tolerance cache_cell"),
        (c_int, "max_iterations lanes"),
        (c_size_t, "ablations"),
        (ints, "stop"),
    )


class tn_report(Sized):
    _fields_ = _fields(
        (c_double, "residual stationarity primal_feasibility dual_feasibility complementarity regime_margin"),
        (
            c_int,
            "converged sweeps manifold_passes newton_iterations cache_hits cache_misses contacts islands",
        ),
    )


class tn_contact(Sized):
    _fields_ = _fields(
        (c_int * 2, "geom"),
        (c_double * 3, "point normal"),
        (c_double, "distance"),
        (c_double * 3, "force torque"),
        (c_int, "regime"),
    )


class tn_contact_problem(Sized):
    _fields_ = _fields(
        (c_int, "contacts convex"), (doubles, "A"), (ints, "row_starts columns"), (doubles, "b mu")
    )


class tn_contact_gradient(Sized):
    _fields_ = _fields((doubles, "A b mu"), (c_double, "regime_margin"), (c_int, "singular"))


class tn_urdf_options(Sized):
    _fields_ = _fields((c_int, "floating_base floor motors"), (c_char_p, "packages"))


class tn_rollout(Sized):
    _fields_ = _fields(
        (c_int, "steps"),
        (doubles, "start controls"),
        (c_int, "signal_count"),
        (texts, "signals"),
        (c_size_t, "memory"),
        (c_void_p, "on_progress user"),
    )


class tn_batch(Sized):
    _fields_ = _fields(
        (c_int, "count threads"),
        (POINTER(tn_rollout), "rollout"),
        (doubles, "starts controls"),
        (c_int, "parameter_count"),
        (texts, "parameters"),
        (doubles, "parameter_values"),
        (c_int, "keep_going"),
    )


class tn_batch_results(Sized):
    _fields_ = _fields(
        (ints, "statuses"),
        (POINTER(tn_error), "errors"),
        (doubles, "values starts_bar controls_bar parameters_bar regime_margins growths start_entries_bar"),
        (ints, "failed_steps"),
        (doubles, "failed_residuals"),
        (POINTER(tn_report), "reports"),
        (c_size_t, "report_size"),
    )


class tn_linearization(Sized):
    _fields_ = _fields(
        (doubles, "A B next_state"),
        (c_int, "parameter_count"),
        (texts, "parameters"),
        (doubles, "P"),
        (c_int, "signal_count"),
        (texts, "signals"),
        (doubles, "C D Q"),
    )


class tn_step_batch(Sized):
    _fields_ = _fields(
        (c_int, "count threads"),
        (doubles, "states controls"),
        (ints, "statuses"),
        (POINTER(tn_error), "errors"),
        (POINTER(tn_report), "reports"),
    )


class tn_trajectory(Sized):
    _fields_ = _fields(
        (c_char_p, "source"),
        (c_int, "rows columns"),
        (texts, "names"),
        (doubles, "times values"),
        (c_int, "notice_count"),
        (texts, "notices"),
        (c_int, "header_line skipped_count"),
        (texts, "skipped"),
    )


class tn_fit(Sized):
    _fields_ = _fields(
        (c_int, "converged iterations"),
        (c_double, "cost progress"),
        (c_int, "parameter_count"),
        (texts, "parameters"),
        (doubles, "values standard_errors correlations"),
        (c_char_p, "stop_reason"),
        (c_int, "warning_count"),
        (texts, "warnings"),
        (c_double, "window"),
        (POINTER(POINTER(tn_trajectory)), "fitted"),
        (c_int, "signal_count"),
        (texts, "signals"),
        (doubles, "errors held_out_errors"),
        (c_void_p, "model"),
    )


class tn_fit_rule(ctypes.Structure):
    _fields_ = _fields((c_int, "kind"), (c_char_p, "pattern"), (c_double * 2, "numbers"))


fit_callback = ctypes.CFUNCTYPE(c_int, POINTER(tn_fit), c_void_p)


class tn_fit_request(Sized):
    _fields_ = _fields(
        (c_int, "parameter_count"),
        (texts, "parameters"),
        (c_int, "recording_count"),
        (POINTER(POINTER(tn_trajectory)), "recordings"),
        (c_int, "threads"),
        (fit_callback, "on_progress"),
        (c_void_p, "user"),
        (c_int, "rule_count"),
        (POINTER(tn_fit_rule), "rules"),
        (c_int, "least_squares"),
        (c_double, "held_out longest_window"),
        (c_void_p, "ranks"),
    )


class tn_plan(Sized):
    _fields_ = _fields(
        (c_int, "converged iterations"),
        (c_double, "cost progress"),
        (c_int, "steps"),
        (doubles, "controls states gains"),
        (c_char_p, "stop_reason"),
    )


plan_callback = ctypes.CFUNCTYPE(c_int, POINTER(tn_plan), c_void_p)
cost_callback = ctypes.CFUNCTYPE(c_double, c_int, doubles, doubles, doubles, c_void_p)


class tn_plan_request(Sized):
    _fields_ = _fields(
        (c_int, "steps signal_count"),
        (texts, "signals"),
        (cost_callback, "cost"),
        (c_void_p, "cost_user"),
        (doubles, "start guess"),
        (c_int, "refine_iterations starts"),
        (c_uint, "seed"),
        (c_int, "threads"),
        (plan_callback, "on_progress"),
        (c_void_p, "user ranks"),
    )


class tn_task(Sized):
    _fields_ = _fields(
        (c_void_p, "model"),
        (POINTER(tn_plan_request), "request"),
        (c_int, "file_count notice_count"),
        (texts, "files notices"),
    )


_any, _err = c_void_p, POINTER(tn_error)
_options, _results = POINTER(tn_options), POINTER(tn_batch_results)
_report, _problem = POINTER(tn_report), POINTER(tn_contact_problem)
# The result's type, then the arguments'.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "tn_model_load": (c_int, c_char_p, _any, _err),
    "tn_model_load_urdf": (c_int, c_char_p, POINTER(tn_urdf_options), _any, _err),
    "tn_model_parse": (c_int, c_char_p, _any, _err),
    "tn_model_source": (c_int, _any, _any, _err),
    "tn_model_save": (c_int, _any, c_char_p, _err),
    "tn_model_copy": (c_int, _any, _any, _err),
    "tn_model_free": (None, _any),
    "tn_model_count": (c_int, _any, c_int),
    "tn_model_name": (c_char_p, _any, c_int, c_int),
    "tn_model_actuator_of": (c_int, _any, c_int, c_int),
    "tn_model_find": (c_int, _any, c_int, c_char_p, ints, _err),
    "tn_model_get": (c_int, _any, c_char_p, doubles, _err),
    "tn_model_set": (c_int, _any, c_char_p, c_double, _err),
    "tn_model_law": (c_int, _any),
    "tn_model_set_law": (c_int, _any, c_int, _err),
    "tn_model_start": (c_int, _any, c_char_p, doubles, doubles, _err),
    "tn_model_add_input": (c_int, _any, c_char_p, _err),
    "tn_model_add_key_inputs": (c_int, _any, c_char_p, _err),
    "tn_model_clear_inputs": (None, _any),
    "tn_state_move": (None, _any, doubles, doubles),
    "tn_state_difference": (None, _any, doubles, doubles, doubles),
    "tn_options_default": (None, _options, c_size_t),
    "tn_sim_create": (c_int, _any, _options, _any, _err),
    "tn_sim_reset": (None, _any),
    "tn_sim_free": (None, _any),
    "tn_linearize_batch": (c_int, _any, _options, POINTER(tn_step_batch), POINTER(tn_linearization), _err),
    "tn_step": (c_int, _any, doubles, doubles, _report, _err),
    "tn_sim_contact": (c_int, _any, c_int, POINTER(tn_contact), _err),
    "tn_contact_problem_solve": (c_int, _problem, _options, doubles, doubles, doubles, _report, _err),
    "tn_contact_problem_reverse": (
        c_int,
        _problem,
        _options,
        doubles,
        doubles,
        doubles,
        POINTER(tn_contact_gradient),
        _err,
    ),
    "tn_batch_run": (c_int, _any, _options, POINTER(tn_batch), doubles, _results, _any, _err),
    "tn_batch_reverse": (c_int, _any, doubles, _results, _err),
    "tn_batch_tape_free": (None, _any),
    "tn_trajectory_load": (c_int, _any, c_char_p, _any, _err),
    "tn_trajectory_save": (c_int, POINTER(tn_trajectory), c_char_p, _err),
    "tn_trajectory_free": (None, _any),
    "tn_identify": (c_int, _any, _options, POINTER(tn_fit_request), _any, _err),
    "tn_fit_free": (None, _any),
    "tn_optimize": (c_int, _any, _options, POINTER(tn_plan_request), _any, _err),
    "tn_plan_free": (None, _any),
    "tn_task_load": (c_int, c_char_p, _any, _err),
    "tn_task_free": (None, _any),
}


def _open() -> ctypes.CDLL:
    path = NATIVE / "libtenon.so"
    if not path.exists():
        raise ImportError(f"{path} has not been built; install the package with pip")
    try:
        library = ctypes.CDLL(str(path))
    except OSError as error:
        raise ImportError(import_advice(str(error))) from None
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


lib = _open()  # Every call releases the GIL.
free = ctypes.CFUNCTYPE(None, c_void_p)(("free", ctypes.CDLL(None)))
