import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import BOX, FRICTION, RAIL, command

import tenon

TERMS = {
    "final": [{"of": "qpos.0", "target": 0.1, "weight": 100}],
    "running": [{"of": "ctrl", "weight": 0.01}],
}


@pytest.fixture
def slide(box):
    return tenon.rollout(box, "slide", steps=60, parameters={FRICTION: 0.45})


def test_files_and_arrays_give_the_commands_fit(box, slide, tmp_path):
    slide.save(tmp_path / "slide.csv")
    told = command("identify", BOX, tmp_path / "slide.csv", "--fit", FRICTION)["parameters"][FRICTION]
    assert told["value"] == pytest.approx(0.45, abs=1e-6)
    for given in slide, [slide.columns()], tmp_path / "slide.csv", tmp_path.glob("*.csv"):
        fit = pickle.loads(pickle.dumps(tenon.identify(box, given, FRICTION)))
        # Conda's Python brings another OpenBLAS than the command's. test_install.py compares the bits.
        assert fit.parameters[FRICTION] == pytest.approx(told["value"], rel=1e-12)
        assert fit.converged and fit.model[FRICTION] == fit.parameters[FRICTION] and box[FRICTION] == 0.3
    assert_allclose(fit.fitted[0]["qpos.0"], slide.qpos[:, 0], atol=1e-6)


def test_a_batch_or_a_table_is_data_too(box, slide):
    batch = tenon.rollout(box, "slide", [[[0]], [[1]]], steps=60, parameters={FRICTION: 0.45})
    table = {"time": slide.time, "qpos": slide.qpos, "qvel": slide.qvel, "ctrl": np.full((61, 1), 0.5)}
    for given, count in (batch, 2), (table, 1):
        fit = tenon.identify(box, given, FRICTION)
        assert len(fit.fitted) == count and dict(fit.model)[FRICTION] == pytest.approx(0.45, abs=1e-6)


@pytest.mark.filterwarnings("ignore::tenon.Notice")
def test_rules_reach_the_fit(box, slide):
    fit = tenon.identify(
        box, slide, FRICTION, bounds={FRICTION: (0, 0.4)}, weights={"qvel.*": 0}, check=False
    )
    assert fit.parameters[FRICTION] == pytest.approx(0.4, abs=1e-3) and "qvel.0" not in fit.errors
    fit = tenon.identify(box, slide, "geom.*.friction", share="geom.*.friction", hold_out=0.3)
    assert fit.parameters["geom.floor.friction"] == pytest.approx(0.45, abs=1e-5) and fit.held_out_errors
    fit = tenon.identify(
        box, slide, "geom.floor.friction,geom.box.friction", priors={"geom.floor.*": (0.7, 0.1)}
    )
    assert fit.parameters["geom.floor.friction"] == pytest.approx(0.7, abs=0.01)  # A tenth of its deviation.


def test_a_fit_warns(box, slide):
    with pytest.warns(tenon.Notice, match="geom.floor.friction"):
        fit = tenon.identify(box, slide, [FRICTION, "geom.floor.friction"])
    assert fit.stderr["geom.floor.friction"] == np.inf


@pytest.mark.filterwarnings("ignore::tenon.Notice")
def test_a_fitted_geom_comes_to_govern_its_contact(box, slide):
    box.update({"geom.box.priority": 0, "geom.box.friction": 1})
    with pytest.warns(tenon.Notice, match="now has priority 1"):
        fit = tenon.identify(box, slide, FRICTION)
    assert_allclose(tenon.rollout(fit.model, slide.state[0], slide.ctrl).qpos, slide.qpos, atol=1e-4)
    assert (fit.model["geom.box.priority"], box["geom.box.priority"]) == (1, 0)
    box.law = "mujoco"
    with pytest.raises(tenon.InputError, match="coulomb"):
        tenon.identify(box, slide, "geom.box.restitution")


def test_progress_can_end_a_fit(box, slide):
    with pytest.raises(tenon.ConvergenceError) as caught:
        tenon.identify(box, slide, FRICTION, on_progress=lambda now: now.iterations >= 1)
    assert not caught.value.result.converged
    assert not tenon.identify(box, slide, FRICTION, on_progress=lambda now: True, check=False).converged
    with pytest.raises(ZeroDivisionError):
        tenon.identify(box, slide, FRICTION, on_progress=lambda now: 1 / 0)


def best_controls(steps=20, h=0.01, mass=2):
    """x = a u is linear in the controls, so the least of 100 (x - 0.1)^2 + 0.01 h |u|^2 has a closed form."""
    a = h * h / mass * np.arange(steps, 0, -1)
    return (100 * 0.1 * a / (0.01 * h + 100 * a @ a))[:, None]


def test_files_and_dicts_give_the_closed_form(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rail.xml").write_text(RAIL)
    task = {"model": "rail.xml", "steps": 20, **TERMS}
    (tmp_path / "task.json").write_text(json.dumps(task))
    cost = command("optimize", "task.json")["cost"]
    for given in tmp_path / "task.json", task, task | {"model": tenon.loads(RAIL), "steps": np.int64(20)}:
        plan = tenon.optimize(given)
        assert (
            plan.converged and plan.cost == pytest.approx(cost, rel=1e-12) and plan.gains.shape == (20, 1, 2)
        )
        assert_allclose(plan.ctrl, best_controls(), rtol=1e-4)
        assert_array_equal(tenon.rollout(plan.model, plan.state[0], plan.ctrl).state, plan.state)
    assert tenon.optimize(task, start=[0.1, 0], guess=[1], refine=20).cost == pytest.approx(0, abs=1e-10)
    assert tenon.optimize(task | {"start": {"time": [0], "qpos.0": [0.1]}}).cost == 0
    with pytest.raises(tenon.InputError, match="^task: .*'stepz'"):
        tenon.optimize(task | {"stepz": 1})


def rail_cost(k, values):
    weights = np.array([100, 0]) if k == 20 else np.array([0, 0.01 * 0.01])
    error = values - [0.1, 0]
    return weights @ error**2, 2 * weights * error, 2 * np.diag(weights)


@pytest.mark.parametrize("threads", [0, 2])
def test_a_python_cost_gives_the_closed_form(threads):
    task = tenon.Task(tenon.loads(RAIL), 20, ["qpos.0", "ctrl.0"], rail_cost)
    plan = tenon.optimize(task, starts=2, options=tenon.Options(threads=threads))
    assert_allclose(plan.ctrl, best_controls(), rtol=1e-4)


@pytest.mark.parametrize(
    ("cost", "kind"),
    [
        (lambda k, values: {}[k], KeyError),
        (lambda k, values: 1.0, TypeError),
        (lambda k, values: (1.0, [1, 2, 3], np.eye(2)), tenon.InputError),
        (lambda k, values: (1.0, [np.nan, 0], np.eye(2)), tenon.InputError),
        (lambda k, values: (np.nan, [0, 0], np.eye(2)), tenon.ConvergenceError),
    ],
)
def test_a_bad_cost_is_an_exception(cost, kind):
    with pytest.raises(kind):
        tenon.optimize(tenon.Task(tenon.loads(RAIL), 20, ["qpos.0", "ctrl.0"], cost), starts=2)


def test_a_tasks_tables_give_their_first_values_or_are_refused_by_name():
    task = {"model": tenon.loads(RAIL), "steps": 5, "final": [{"of": "qvel"}]}
    start = {"time": [0, 1e-4], "joint.x.pos": [np.nan, 1.2], "frame": [0, 1]}
    with pytest.warns(tenon.Notice, match='^start: skipped column "frame"'):
        assert tenon.optimize(task | {"start": start}, refine=5).state[0, 0] == 1.2
    with pytest.raises(tenon.InputError, match="^task: start: .* body.cart.x"):
        tenon.optimize(task | {"start": {"time": [0], "body.cart.x": [1]}})


def test_a_keyframe_brings_its_controls_as_the_guess():
    model = tenon.loads(RAIL.replace("</mujoco>", '<keyframe><key name="k" ctrl="3"/></keyframe></mujoco>'))
    task = {"model": model, "steps": 5, "final": [{"of": "qvel", "weight": 0}]}
    assert (tenon.optimize(task, start="k", refine=1).ctrl == 3).all()


BALL = """<mujoco><worldbody><body><joint name="j" type="ball"/><geom size="0.05"/></body></worldbody>
<actuator><orientation joint="j" kp="0.5" kv="0.02" input="quat"/></actuator>
<keyframe><key name="k" ctrl="0 1 0 0"/></keyframe></mujoco>"""


def test_a_quaternion_control_is_planned_from_no_rotation():
    def cost(k, values):
        weight, miss = float(k == 50), values - 0.3
        return weight * miss[0] ** 2, 2 * weight * miss, 2 * weight * np.eye(1)

    model = tenon.loads(BALL)
    plan = tenon.optimize(tenon.Task(model, 50, ["qpos.1"], cost), refine=30)
    assert plan.state[-1, 1] == pytest.approx(0.3, abs=1e-4)
    task = {"model": model, "steps": 5, "final": [{"of": "qvel", "weight": 0}]}
    assert_array_equal(tenon.optimize(task, start="k", refine=1).ctrl[0], [0, 1, 0, 0])
