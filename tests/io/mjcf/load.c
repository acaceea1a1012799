#include <sys/stat.h>

#include "model/model.h"
#include "support/mjcf.h"
#include "support/scratch.h"

TestSuite(io_mjcf_load, IN_SCRATCH_FOLDER);

static void assert_vector(tn_vec3 got, tn_vec3 want) {
    assert_near(tn_norm(tn_sub(got, want)), 0, 1e-14);
}

Test(io_mjcf_load, an_inner_class_inherits_from_the_outer) {
    tn_model *model = model_from_mjcf(
        MJCF("<default><default class='outer'><joint type='slide' damping='2'/>"
             "<default class='inner'><joint axis='0 1 0' range='-1 3'/></default></default></default>"
             "<worldbody><body><joint class='inner'/><geom size='1'/></body></worldbody>"));
    cr_assert(model->joints[0].type == TN_JOINT_SLIDE && model->joints[0].limit.limited);
    assert_vector(model->joints[0].axis, (tn_vec3){0, 1, 0});
    assert_near(model->joints[0].damping, 2, 0);
    assert_near(model->joints[0].limit.range[0], -1, 0);
    assert_near(model->joints[0].limit.range[1], 3, 0);
    tn_model_free(model);
}

Test(io_mjcf_load, degrees_scale_a_range_but_not_a_damping) {
    tn_model *model = model_from_mjcf(MJCF_WORLD(
        "<body><joint damping='0.5' range='-90 90'/><joint axis='1 0 0'/><geom size='1'/></body>"));
    assert_near(parameter_of(model, "joint.0.damping"), 0.5, 0);
    assert_near(parameter_of(model, "joint.0.range.0"), -M_PI / 2, 1e-15);
    assert_near(parameter_of(model, "joint.0.range.1"), M_PI / 2, 1e-15);
    cr_assert(model->joints[0].limit.limited && !model->joints[1].limit.limited);
    tn_model_free(model);
}

Test(io_mjcf_load, an_element_overrides_its_class_number_by_number) {
    tn_model *model = model_from_mjcf(
        MJCF("<default><geom size='1' friction='0.1 0.2 0.3'/><joint damping='5'/>"
             "<default class='rough'><geom friction='2'/></default></default>"
             "<worldbody><body childclass='rough'><freejoint name='free'/><geom name='child'/>"
             "<geom name='own' class='main' friction='0.7 0.8'/></body></worldbody>"));
    assert_near(parameter_of(model, "geom.child.friction"), 2, 0);
    assert_near(parameter_of(model, "geom.child.torsional_friction"), 0.2, 0);
    assert_near(parameter_of(model, "geom.own.torsional_friction"), 0.8, 0);
    assert_near(parameter_of(model, "geom.own.rolling_friction"), 0.3, 0);
    assert_near(parameter_of(model, "joint.free.damping"), 0, 0);
    tn_model_free(model);
}

Test(io_mjcf_load, every_form_of_orientation_gives_the_same_quarter_turn) {
    tn_model *model = model_from_mjcf(MJCF_WORLD(
        "<body quat='1 0 1 0'/><body axisangle='0 2 0 90'/><body euler='0 90 0'/><body zaxis='3 0 0'/>"
        "<body xyaxes='0 0 -1 0 1 1'/><frame euler='0 30 0'><body euler='0 60 0'/></frame>"));
    cr_assert_eq(model->body_count, 7);
    for (int b = 1; b < model->body_count; b++) {
        assert_vector(model->bodies[b].frame.rot.axis[0], (tn_vec3){0, 0, -1});
        assert_vector(model->bodies[b].frame.rot.axis[2], (tn_vec3){1, 0, 0});
    }
    tn_model_free(model);
}

#define TWO_TURNS(sequence)                                                                                  \
    MJCF("<compiler angle='radian' eulerseq='" sequence "'/>"                                                \
         "<worldbody><body euler='1.5707963267948966 1.5707963267948966 0'/></worldbody>")

Test(io_mjcf_load, lower_case_euler_axes_turn_with_the_frame) {
    tn_model *moving = model_from_mjcf(TWO_TURNS("xyz")), *fixed = model_from_mjcf(TWO_TURNS("XYZ"));
    assert_vector(moving->bodies[1].frame.rot.axis[2], (tn_vec3){1, 0, 0});
    assert_vector(fixed->bodies[1].frame.rot.axis[2], (tn_vec3){0, -1, 0});
    tn_model_free(moving);
    tn_model_free(fixed);
}

Test(io_mjcf_load, a_frame_moves_its_joints_and_geoms) {
    tn_model *model =
        model_from_mjcf(MJCF_WORLD("<body><frame pos='1 0 0' euler='0 0 90'><joint pos='2 0 0' axis='1 0 0'/>"
                                   "<geom type='capsule' size='0.1' fromto='0 0 0 0 4 0'/></frame></body>"));
    assert_vector(model->joints[0].pos, (tn_vec3){1, 2, 0});
    assert_vector(model->joints[0].axis, (tn_vec3){0, 1, 0});
    assert_vector(model->geoms[0].frame.pos, (tn_vec3){-1, 0, 0});
    assert_vector(model->geoms[0].frame.rot.axis[2], (tn_vec3){1, 0, 0});
    assert_near(model->geoms[0].size[1], 2, 0);
    tn_model_free(model);
}

Test(io_mjcf_load, custom_entries_set_the_law_and_parameters) {
    tn_model *model = model_from_mjcf(
        MJCF("<custom><text name='tenon:law' data='coulomb'/><numeric name='theirs' data='1 2'/>"
             "<numeric name='tenon:geom.a.stiffness' data='300'/></custom>"
             "<worldbody><geom name='a' size='1'/></worldbody>"));
    cr_assert_eq(tn_model_law(model), TN_LAW_COULOMB);
    assert_near(parameter_of(model, "geom.a.stiffness"), 300, 0);
    tn_model_free(model);
}

Test(io_mjcf_load, what_only_affects_looks_is_passed_over) {
    tn_model *model = model_from_mjcf(
        MJCF("<asset><mesh name='shell' file='absent.stl'/></asset><visual/><worldbody><light/>"
             "<body><freejoint/><site/><geom size='1' rgba='1 0 0 1'/>"
             "<geom type='mesh' mesh='shell' contype='0' conaffinity='0' density='0'/></body></worldbody>"));
    cr_assert(model->geom_count == 2 && tn_geom_is_inert(&model->geoms[1]));
    tn_model_free(model);
}

Test(io_mjcf_load, a_sensor_plugin_loads_with_a_notice) {
    tn_model *model = model_from_mjcf(
        MJCF("<extension><plugin plugin='mujoco.sensor.touch_grid'/></extension>"
             "<worldbody><body><geom size='1'/></body></worldbody><sensor><plugin/></sensor>"));
    cr_assert(model->body_count == 2 && model->notice_count == 1);
    tn_model_free(model);
}

Test(io_mjcf_load, includes_are_found_beside_the_model_and_blamed_by_name) {
    cr_assert_eq(mkdir("robot", 0700), 0);
    write_file("robot/main.xml", MJCF_WORLD("<include file='part.xml'/>"));
    write_file("robot/part.xml", MJCF("<geom name='part' size='2'/>"));
    tn_model *model = NULL;
    assert_ok(tn_model_load("robot/main.xml", &model, &err));
    assert_near(parameter_of(model, "geom.part.size.0"), 2, 0);
    tn_model_free(model);
    write_file("robot/part.xml", MJCF("\n\n<geom size='-2'/>"));
    assert_refused(tn_model_load("robot/main.xml", &model, &err), "robot/part.xml:3: ");
    write_file("robot/part.xml", MJCF("<include file='main.xml'/>"));
    assert_refused(tn_model_load("robot/main.xml", &model, &err), "circular");
}

#define IN_BODY(contents) MJCF_WORLD("<body><geom size='1'/>\n" contents "</body>")

Test(io_mjcf_load, a_fault_is_named_with_its_file_and_line) {
    static const char *const FAULTS[][2] = {
        {"<mujoco>\n<worldbody></mujoco>", "malformed XML"},
        {"\n<sdf/>", "<sdf>"},
        {"\n<!DOCTYPE mujoco><mujoco/>", "DOCTYPE"},
        {MJCF("\n<option timestep='0'/>"), "timestep"},
        {MJCF("\n<option noslip_iterations='-1'/>"), "noslip_iterations is -1"},
        {MJCF("\n<option noslip_tolerance='-1'/>"), "noslip_tolerance is -1"},
        {MJCF("<equality>\n<weld/></equality>"), "<weld>"},
        {MJCF("<actuator>\n<position/></actuator>"), "names no joint"},
        {MJCF("<actuator>\n<motor joint='absent'/></actuator>"), "absent"},
        {MJCF("<keyframe>\n<key qpos='1'/></keyframe>"), "qpos has 1"},
        {MJCF("<custom>\n<numeric name='tenon:option.gravity' data='1'/></custom>"), "option.gravity.0"},
        {IN_BODY("<geom type='hfield'/>"), "hfield"},
        {IN_BODY("<geom size='1' fricton='1'/>"), "did you mean 'friction'"},
        {IN_BODY("<plugin plugin='cable'/>"), "<plugin> in <body>"},
        {IN_BODY("<geom type='mesh' mesh='m' shellinertia='true'/>"), "inertia=\"shell\""},
        {IN_BODY("<gome/>"), "did you mean 'geom'"},
        {IN_BODY("<geom size='0,5'/>"), "decimal points"},
        {IN_BODY("<geom size='nan'/>"), "not a finite number"},
        {IN_BODY("<geom type='box' size='1'/>"), "size.1"},
        {IN_BODY("<geom size='1' pos='1 2'/>"), "give 3 numbers"},
        {IN_BODY("<geom size='1' quat='0 0 0 0'/>"), "no rotation"},
        {IN_BODY("<geom size='1' euler='0 0 0' zaxis='0 0 1'/>"), "one orientation"},
        {IN_BODY("<geom size='1' class='absent'/>"), "no default class"},
        {IN_BODY("<geom name='a' size='1'/><geom name='a' size='1'/>"), "already has the name"},
        {IN_BODY("<joint stiffness='3 1 0 2'/>"), "stiffness"},
        {IN_BODY("<joint limited='true'/>"), "range must run"},
        {IN_BODY("<body mocap='true'/>"), "mocap"},
        {IN_BODY("<geom type='mesh' mesh='absent'/>"), "no mesh 'absent'"},
        {IN_BODY("<joint axis='0 0 0'/>"), "axis"},
        {IN_BODY("<body><freejoint/><geom size='1'/></body>"), "child of the world"},
        {IN_BODY("<body><joint/></body>"), "mass is 0"},
        {IN_BODY("<body><inertial pos='0 0 0' mass='1' diaginertia='1 1 3'/></body>"), "no real body"},
    };
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++) {
        write_file("bad.xml", FAULTS[i][0]);
        tn_model *model = NULL;
        assert_refused(tn_model_load("bad.xml", &model, &err), FAULTS[i][1]);
        assert_refused(tn_model_load("bad.xml", &model, &err), "bad.xml:2: ");
        cr_assert_null(model);
    }
}
