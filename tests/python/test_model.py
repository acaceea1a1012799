import copy
import multiprocessing
import pickle
import pickletools
import shutil
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scenes import BOX, FRICTION, HOPPER, RAIL, data, python

import tenon


def test_paths_and_text_give_one_model(box):
    for other in tenon.load(str(BOX)), tenon.loads(BOX.read_text()):
        assert [other[name] for name in other] == [box[name] for name in box]
    assert (box.nq, box.nv, box.na, box.nu, box.timestep, box.law) == (7, 6, 0, 1, 0.002, "coulomb")
    assert box.names("body") == ("world", "box") and FRICTION in box and "nothing" not in box


def test_urdf_options(tmp_path):
    path = tmp_path / "ball.urdf"
    path.write_text(
        '<robot name="r"><link name="a"><inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0"'
        ' iyz="0"/></inertial><collision><geometry><sphere radius="0.25"/></geometry></collision></link></robot>'
    )
    model = pickle.loads(pickle.dumps(tenon.load(path, floating_base=True, floor=True)))
    assert model.nv == 6 and model.state()[2] == pytest.approx(0.25)


def test_load_failures_say_where(tmp_path):
    with pytest.raises(tenon.InputError, match="absent.xml"):
        tenon.load(tmp_path / "absent.xml")
    with pytest.raises(ValueError, match=":2:"):
        tenon.loads("<mujoco>\n<nonsense/></mujoco>")
    with pytest.raises(tenon.InputError, match="loads"):
        tenon.load(RAIL)


def test_notices_are_warnings_at_the_callers_line(box, tmp_path):
    box["geom.box.restitution"] = 0.5
    box.save(tmp_path / "bouncy.xml")
    with pytest.warns(tenon.Notice, match="restitution") as caught:
        tenon.load(tmp_path / "bouncy.xml", law="mujoco")
    assert caught[0].filename == __file__
    with pytest.warns(tenon.Notice, match="restitution"):
        box.law = "mujoco"


def test_a_pickle_keeps_a_priority_and_a_restitution_that_its_law_does_not_apply(box):
    changes = {"geom.box.restitution": 0.5, "geom.box.priority": 7, "geom.box.condim": 4}
    box.update(changes)
    with pytest.warns(tenon.Notice):
        box.law = "mujoco"
    again = pickle.loads(pickle.dumps(box))
    assert again.law == "mujoco" and {name: again[name] for name in changes} == changes


def test_an_update_is_whole_or_nothing(box):
    with pytest.raises(tenon.InputError, match="body.box.mass"):
        box.update({FRICTION: 0.9, "body.box.mass": -1})
    assert box[FRICTION] == 0.3
    with pytest.raises(tenon.InputError, match=FRICTION):
        box["geom.box.fricton"]
    hopper = tenon.load(HOPPER)
    hopper.update({"joint.hip.range.0": 2, "joint.hip.range.1": 3})
    assert pickle.loads(pickle.dumps(hopper))["joint.hip.range.0"] == 2


def test_copies_are_independent(box, tmp_path):
    copies = [box.copy(), copy.copy(box), copy.deepcopy(box)]
    box[FRICTION], box.law = 0.7, "mujoco"
    assert all(other[FRICTION] == 0.3 and other.law == "coulomb" for other in copies)
    box.save(tmp_path / "saved.xml")
    assert tenon.load(tmp_path / "saved.xml")[FRICTION] == 0.7
    with pytest.raises(OSError):
        box.save(tmp_path / "absent" / "saved.xml")


def test_states_and_tangents(box):
    states = box.state("slide", qvel=np.eye(6))
    assert states.shape == (6, 13)
    assert_array_equal(states[:, 7:], np.eye(6))
    tangent = np.zeros(12)
    tangent[5] = 0.4
    turned = box.move(states, tangent)
    assert_allclose(turned[:, 3:7], [[np.cos(0.2), 0, 0, np.sin(0.2)]] * 6, atol=1e-15)
    assert_allclose(box.difference(states, turned), [tangent] * 6, atol=1e-15)


def write_scene(folder):
    (folder / "meshes").mkdir(parents=True)
    corners = np.array([[0, 0, 0], [0.1, 0, 0], [0, 0.13, 0], [0, 0, 1 / 7]])
    faces = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
    triangles = b"".join(struct.pack("<12fH", 0, 0, 0, *corners[list(face)].flat, 0) for face in faces)
    (folder / "meshes/wedge.stl").write_bytes(bytes(80) + struct.pack("<I", 4) + triangles)
    (folder / "parts.xml").write_text(
        '<mujoco><asset><mesh file="wedge.stl" scale="1 -1 1"/></asset></mujoco>'
    )
    (folder / "scene.xml").write_text(
        '<mujoco><compiler meshdir="meshes"/><include file="parts.xml"/><worldbody><geom type="plane" size="1 1 1"/>'
        '<body name="wedge" pos="0 0 0.05" euler="20 30 0"><freejoint/><geom name="wedge" type="mesh" mesh="wedge"/>'
        "</body></worldbody></mujoco>"
    )
    return folder / "scene.xml"


def test_a_pickle_needs_no_file_and_no_process(tmp_path):
    model = tenon.load(write_scene(tmp_path / "scene"))
    model.update({"geom.wedge.friction": 1.25, "body.wedge.mass": 1 / 3, "option.timestep": 0.001})
    model.law = "coulomb"
    shutil.rmtree(tmp_path / "scene")
    (tmp_path / "model.pickle").write_bytes(pickle.dumps(copy.deepcopy(model)))
    done = python(
        "import pickle, numpy, tenon; model = pickle.load(open('model.pickle', 'rb')); model.save('again.xml');"
        "numpy.save('state.npy', tenon.rollout(model, steps=300).state)",
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stderr
    motion = tenon.rollout(model, steps=300)
    assert motion.report.contacts.any()
    assert_array_equal(np.load(tmp_path / "state.npy"), motion.state)
    model.save(tmp_path / "saved.xml")
    assert_array_equal(tenon.rollout(tenon.load(tmp_path / "saved.xml"), steps=300).state, motion.state)


@pytest.mark.filterwarnings("ignore::tenon.Notice")
def test_real_robots_survive_pickling():
    paths = sorted(data("models/menagerie").glob("*/phys_scene.xml")) + sorted(
        data("models/gymnasium").glob("*.xml")
    )
    assert paths
    for path in paths:
        model = tenon.load(path)
        again = pickle.loads(pickle.dumps(model))
        assert_array_equal(
            tenon.rollout(again, steps=20).state, tenon.rollout(model, steps=20).state, str(path)
        )


def test_the_first_format_of_pickle_still_opens():
    stored = (
        b"ctenon\nModel\n)\x81}(Vformat\nI1\nVmjcf\nB"
        + struct.pack("<I", len(RAIL))
        + RAIL.encode()
        + b"Vlaw\n"
        b"Vcoulomb\nVparameters\n}Vbody.cart.mass\nF5.0\nsub."
    )
    model = pickle.loads(stored)
    assert (model.law, model["body.cart.mass"]) == ("coulomb", 5)
    with pytest.raises(tenon.InputError, match="later"):
        pickle.loads(stored.replace(b"I1\n", b"I99\n"))
    assert not any("tenon._" in str(argument) for _, argument, _ in pickletools.genops(pickle.dumps(model)))


def final_states(model):
    return tenon.rollout(model, "slide", steps=200, parameters={FRICTION: [0.1, 0.2]}).state[:, -1]


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_pools_work_after_threads_have(box, method):
    here = final_states(box)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert_array_equal(pool.apply_async(final_states, (box,)).get(60), here)


def test_an_actuator_finds_its_controls_and_activations():
    model = tenon.loads("""<mujoco><worldbody><body><joint name="j"/><geom size="0.1"/></body></worldbody>
    <actuator><pid name="pid" joint="j" ki="1" input="pos vel ff" nsample="2"/><motor name="motor" joint="j"/>
    <position name="servo" joint="j" timeconst="0.1"/></actuator></mujoco>""")
    assert [model.entries(name) for name in model.names("actuator")] == [[0, 1, 2], [3], [4]]
    assert [model.entries(name, "act") for name in model.names("actuator")] == [[0], [], [1]]
    with pytest.raises(tenon.InputError, match="did you mean 'servo'"):
        model.entries("serv")
