"""Applied forces and mocap poses, in NumPy, PyTorch and JAX."""

import pickle

import jax
import numpy as np
import pytest
import torch

import tenon
import tenon.jax
import tenon.torch

H = 0.01
XML = """<mujoco><option timestep="0.01" gravity="0 0 0"/><worldbody>
  <body name="cart"><joint name="rail" type="slide" axis="1 0 0"/><geom size="0.1" mass="2"/></body>
  <body name="target" mocap="true" pos="0 1 0"/>
  <body name="hand" pos="0 1 0"><freejoint/><geom size="0.1"/></body></worldbody>
  <equality><weld body1="target" body2="hand"/></equality><actuator><motor joint="rail"/></actuator>
  <keyframe><key name="up" mpos="0 1 0.2"/></keyframe></mujoco>"""
PATH = np.array([0, 1, 0, 1, 0, 0, 0]) + 0.01 * np.random.default_rng(0).normal(size=(4, 7))


def test_a_push_follows_the_closed_form_in_a_batch():
    model, pushes = tenon.loads(XML), np.array([[4.0, 4, 10], [0, 1, 0]])
    batch = tenon.rollout(model, inputs={"xfrc.cart.0": pushes, "qfrc": np.eye(7)[0]})
    np.testing.assert_allclose(batch.qpos[:, -1, 0], H * H * (pushes + 1) @ [3, 2, 1] / 2, rtol=1e-14)
    assert batch.ctrl.shape == (2, 3, 1)
    assert batch[1].inputs["xfrc.cart.0"].tolist() == [0, 1, 0]
    found = tenon.gradient(model, steps=3, of="qpos.0", wrt=["xfrc.cart", "body.cart.mass"])
    np.testing.assert_allclose(found.inputs["xfrc.cart"][:, 0], H * H * np.array([3, 2, 1]) / 2, rtol=1e-14)
    step = tenon.linearize(model, inputs={"qfrc.0": [2, 4]}, wrt=["qfrc.0", "body.cart.mass"])
    np.testing.assert_allclose(step.P[:, 7], [[H / 2, -H / 2], [H / 2, -H]], rtol=1e-14)
    assert step.B.shape == (2, 14, 1)
    assert model.nu == 1


def test_a_keyframe_moves_its_mocap_body_in_a_pickled_model_too():
    model = pickle.loads(pickle.dumps(tenon.loads(XML)))
    assert tenon.rollout(model, "up", steps=100).qpos[-1, 3] == pytest.approx(0.2, abs=1e-6)
    assert tenon.rollout(model, model.state("up"), steps=100).qpos[-1, 3] == 0
    assert tenon.rollout(model, "up", steps=100, inputs={"mocap.target.z": 0.3}).qpos[-1, 3] == pytest.approx(
        0.3
    )


@pytest.mark.parametrize("law", ["mujoco", "coulomb"])
def test_every_framework_matches_differences(law):
    model, options = tenon.loads(XML, law=law), tenon.Options(tolerance=1e-12)

    def loss(module, path):
        states = module.rollout(model, inputs={"mocap.target": path}, options=options)
        return getattr(states, "state", states)[-1, [1, 5]].sum()

    nudges = 1e-6 * np.eye(PATH.size).reshape(-1, *PATH.shape)
    want = np.reshape([(loss(tenon, PATH + d) - loss(tenon, PATH - d)) / 2e-6 for d in nudges], PATH.shape)
    found = tenon.gradient(
        model, inputs={"mocap.target": PATH}, of={"qpos.1": 1, "qpos.5": 1}, options=options
    )
    np.testing.assert_allclose(found.inputs["mocap.target"], want, atol=1e-7)
    tensor = torch.tensor(PATH, requires_grad=True)
    loss(tenon.torch, tensor).backward()
    np.testing.assert_allclose(tensor.grad, want, atol=1e-7)
    np.testing.assert_allclose(jax.jit(jax.grad(lambda path: loss(tenon.jax, path)))(PATH), want, atol=1e-5)
    for module in (tenon.torch, tenon.jax):
        states = module.step(model, inputs={"xfrc.cart.0": np.array([2.0, 4]), "mocap.target": PATH[0]})
        np.testing.assert_allclose(states[:, 8], [H, 2 * H], rtol=1e-6)


def test_a_fit_and_a_plan_take_inputs():
    model, push = tenon.loads(XML, law="coulomb"), {"xfrc.cart.0": np.array([2.0, 2, -1, -1])}
    recorded = tenon.rollout(model, inputs=push | {"mocap.target": PATH}, parameters={"body.cart.mass": 3})
    fit = tenon.identify(model, [recorded], fit="body.cart.mass")
    assert fit.model["body.cart.mass"] == pytest.approx(3)
    still = {"model": model, "steps": 4, "running": [{"of": "qvel.0"}], "final": [{"of": "qvel.0"}]}
    for plan in (
        tenon.optimize(still, inputs=push, start="up", starts=1),
        tenon.optimize(still | {"inputs": recorded}, starts=1),
    ):
        np.testing.assert_allclose(plan.ctrl[:, 0], -push["xfrc.cart.0"], atol=1e-3)
        again = tenon.rollout(plan.model, plan.state[0], plan.ctrl, inputs=plan.inputs)
        np.testing.assert_array_equal(again.state, plan.state)


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"mocap.hand": np.zeros(7)}, "not a mocap body"),
        ({"xfrc.crat.0": 1}, "xfrc.cart.0"),
        ({"xfrc.cart": np.zeros(3)}, r"\(6,\) to hold"),
        ({"qfrc.0": np.zeros(3)}, "3 rows for 2 steps"),
        ({"mocap.target.qz": 1}, "no mocap.target.qw"),
        ({"mocap.target": np.zeros(7)}, "length 0"),
        ({"qfrc": np.zeros(7), "qfrc.2": 1}, "qfrc.2 twice"),
        ({"qfrc.0": np.nan}, "qfrc.0 is nan"),
        ({"ctrl.0": 1}, "is no input"),
    ],
)
def test_bad_inputs_are_refused_by_name(inputs, cause):
    with pytest.raises(tenon.InputError, match=cause):
        tenon.rollout(tenon.loads(XML), steps=2, inputs=inputs)
