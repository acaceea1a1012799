/* Tendons, equalities, pairs, actuators and sensors. */
#include "model/model.h"
#include "support/mjcf.h"
#include "support/scratch.h"
#include "support/workshop.h"

static int index_of(const tn_model *model, tn_kind kind, const char *name) {
    int index = -1;
    assert_ok(tn_model_find(model, kind, name, &index, &err));
    return index;
}

Test(io_mjcf_elements, a_pulley_divides_the_branch_that_follows_it) {
    tn_model *model = model_from_mjcf(WORKSHOP(""));
    const tn_tendon *rope = &model->tendons[index_of(model, TN_TENDON, "rope")];
    const tn_tendon_term *terms = &model->tendon_terms[rope->first_term];
    cr_assert_eq(rope->term_count, 3);
    assert_near(terms[1].factor, 1, 0);
    assert_near(terms[2].factor, 0.5, 0);
    cr_assert_eq(terms[2].sites[0], index_of(model, TN_SITE, "hook"));
    assert_near(parameter_of(model, "tendon.sum.coef.1"), -2, 0);
    tn_model_free(model);
}

Test(io_mjcf_elements, shortcuts_and_classes_make_general_actuators) {
    tn_model *model = model_from_mjcf(WORKSHOP(""));
    cr_assert_eq(tn_model_count(model, TN_ACT), 4);
    /* Nine tenths of the hinge's -40 to 50 degrees, about their middle. */
    assert_near(parameter_of(model, "actuator.servo.ctrlrange.0"), -35.5 * M_PI / 180, 1e-15);
    assert_near(parameter_of(model, "actuator.creep.actrange.1"), 0.9, 1e-15);
    assert_near(parameter_of(model, "actuator.creep.kv"), 0.2, 0);
    assert_near(parameter_of(model, "actuator.ratio.dampratio"), 0.5, 0);
    assert_near(parameter_of(model, "actuator.brake.gainprm.2"), -0.4, 0);
    assert_near(parameter_of(model, "actuator.ram.gainprm.0"), M_PI / 16, 1e-15);
    cr_assert(model->actuators[0].disabled && !model->actuators[1].disabled);
    assert_ok(tn_model_set(model, "actuator.lagging.kp", 9, &err));
    assert_near(model->actuators[index_of(model, TN_ACTUATOR, "lagging")].bias[1], -9, 0);
    tn_model_free(model);
}

Test(io_mjcf_elements, pairs_and_exclusions_are_found_in_either_order) {
    tn_model *model = model_from_mjcf(WORKSHOP(""));
    const int load = index_of(model, TN_GEOM, "load"), palm = index_of(model, TN_GEOM, "palm");
    cr_assert_eq(tn_geom_pair_find(model, load, 0), index_of(model, TN_PAIR, "late"));
    cr_assert_eq(tn_geom_pair_find(model, 0, palm), index_of(model, TN_PAIR, "early"));
    cr_assert_eq(tn_geom_pair_find(model, load, palm), -1);
    cr_assert(tn_bodies_excluded(model, 2, 4) && tn_bodies_excluded(model, 4, 2) &&
              !tn_bodies_excluded(model, 3, 4));
    tn_model_free(model);
}

Test(io_mjcf_elements, a_springdamper_is_tuned_to_the_inertia_that_it_moves) {
    tn_model *model = model_from_mjcf(
        MJCF_WORLD("<body><joint type='slide' springdamper='0.1 0.5'/><geom size='1' mass='3'/></body>"));
    assert_near(parameter_of(model, "joint.0.stiffness"), 3 / (0.05 * 0.05), 1e-10);
    assert_near(parameter_of(model, "joint.0.damping"), 2 * 3 / 0.1, 1e-12);
    tn_model_free(model);
}

Test(io_mjcf_elements, an_unsupported_sensor_is_refused_only_when_asked_for) {
    tn_model *model = model_from_mjcf(WORKSHOP(""));
    cr_assert_eq(tn_model_count(model, TN_NOTICE), 1);
    assert_contains(tn_model_name(model, TN_NOTICE, 0), "<clock>");
    cr_assert_eq(model->signals[index_of(model, TN_SIGNAL, "sensor.turn.3")].component, 3);
    cr_assert_eq(model->signals[index_of(model, TN_SIGNAL, "site.tip.y")].component, 1);
    cr_assert_eq(model->signals[index_of(model, TN_SIGNAL, "act.3")].index, tn_state_size(model) - 1);
    int index;
    assert_refused(tn_model_find(model, TN_SIGNAL, "sensor.watch.0", &index, &err),
                   "'watch' is not supported");
    tn_model_free(model);
}

Test(io_mjcf_elements, a_restitution_gets_a_notice_while_the_law_has_none) {
    tn_model *model =
        model_from_mjcf(MJCF("<custom><numeric name='tenon:geom.0.restitution' data='0.5'/></custom>"
                             "<worldbody><geom size='1'/></worldbody>"));
    assert_contains(tn_model_name(model, TN_NOTICE, 0), "restitution is not applied");
    assert_ok(tn_model_set_law(model, TN_LAW_COULOMB, &err));
    cr_assert_eq(tn_model_count(model, TN_NOTICE), 0);
    tn_model_free(model);
}

Test(io_mjcf_elements, an_attribute_without_numbers_is_as_good_as_absent) {
    tn_model *model = model_from_mjcf(
        MJCF("<option gravity='' timestep=' '/><default><default class='stop'><joint range='-1 "
             "2'/></default></default>"
             "<worldbody><body name='b' pos='' quat='0 1 0 0' euler=''><joint name='open' range='' axis='' "
             "damping=''/>"
             "<joint name='stopped' class='stop' type='slide' range=''/><geom size='1' fromto='' hfield='' "
             "condim=''/>"
             "<inertial pos='0 0 0' mass='1' diaginertia='2 2 2' fullinertia=''/></body></worldbody>"
             "<equality><weld body1='b' body2='' relpose=''/><joint joint1='open' joint2=''/></equality>"
             "<actuator><position joint='open' kv='' dampratio='0.5' ctrlrange='' gear=''/></actuator>"
             "<keyframe><key qpos='' mpos=''/></keyframe>"));
    cr_assert(!model->joints[0].limit.limited && tn_model_count(model, TN_NOTICE) == 0);
    assert_near(parameter_of(model, "joint.stopped.range.1"), 2, 0);
    assert_near(parameter_of(model, "option.gravity.2"), -9.81, 0);
    assert_near(parameter_of(model, "body.b.quat.1"), 1, 0);
    assert_near(parameter_of(model, "body.b.inertia.0"), 2, 0);
    assert_near(parameter_of(model, "actuator.0.dampratio"), 0.5, 0);
    tn_model_free(model);
}

Test(io_mjcf_elements, a_frames_class_is_its_childclass_unless_it_has_both) {
    tn_model *model = model_from_mjcf(MJCF(
        "<default><default class='a'><geom size='1'/></default><default class='b'><geom size='2'/></default>"
        "</default><worldbody><frame class='a'><body><geom name='x'/></body></frame>"
        "<frame class='a' childclass='b'><geom name='y'/></frame></worldbody>"));
    assert_near(parameter_of(model, "geom.x.size.0"), 1, 0);
    assert_near(parameter_of(model, "geom.y.size.0"), 2, 0);
    tn_model_free(model);
}

#define ROBOT(section, contents)                                                                             \
    MJCF("<worldbody><site name='s'/><body name='b'><joint name='j'/><joint name='ball' type='ball' pos='0 " \
         "0 1' armature='1'/>"                                                                               \
         "<geom name='g' size='1'/><site name='t'/></body></worldbody><" section ">\n" contents "</" section \
         ">")

Test(io_mjcf_elements, a_fault_is_named_with_its_line) {
    static const char *const FAULTS[][2] = {
        {ROBOT("tendon", "<spatial><site site='s'/><geom geom='g'/></spatial>"), "ends with one"},
        {ROBOT("tendon", "<spatial><site site='s'/><pulley divisor='2'/><site site='t'/></spatial>"),
         "two sites"},
        {ROBOT("tendon", "<spatial><pulley divisor='0'/><site site='s'/><site site='t'/></spatial>"),
         "divisor"},
        {ROBOT("tendon", "<fixed><joint joint='ball' coef='1'/></fixed>"), "not a hinge or a slide"},
        {ROBOT("tendon", "<fixed><joint joint='j'/></fixed>"), "'coef'"},
        {ROBOT("tendon", "<fixed springlength='2 1'><joint joint='j' coef='1'/></fixed>"), "springlength"},
        {ROBOT("equality", "<connect body1='b'/>"), "'anchor'"},
        {ROBOT("equality", "<weld body1='b' site2='s'/>"), "between sites"},
        {ROBOT("equality", "<joint joint1='j' joint2='j'/>"), "to itself"},
        {ROBOT("equality", "<flex/>"), "<flex> in <equality> is not supported"},
        {ROBOT("contact", "<pair geom1='g' geom2='h'/>"), "no geom 'h'"},
        {ROBOT("contact", "<exclude body1='b' body2='c'/>"), "no body 'c'"},
        {ROBOT("actuator", "<muscle joint='j'/>"), "needs a lengthrange"},
        {ROBOT("actuator", "<general joint='j' gaintype='user'/>"), "gaintype=\"user\""},
        {ROBOT("actuator", "<motor joint='j' kp='2'/>"), "no attribute 'kp'"},
        {ROBOT("actuator", "<motor joint='j' site='s'/>"), "only one"},
        {ROBOT("actuator", "<position joint='j' kv='1' dampratio='1'/>"), "both kv and dampratio"},
        {ROBOT("actuator", "<position joint='j' inheritrange='1'/>"), "that has a range"},
        {ROBOT("actuator", "<damper joint='j' kv='1'/>"), "ctrlrange"},
        {ROBOT("actuator", "<general joint='j' actrange='0 1'/>"), "dyntype"},
        {ROBOT("sensor", "<giro site='s'/>"), "did you mean 'gyro'"},
        {ROBOT("sensor", "<ballquat joint='j'/>"), "not a ball joint"},
        {ROBOT("sensor", "<framepos objtype='site' objname='s' refname='t'/>"), "'reftype'"},
        {ROBOT("extension", "<plugin/>"), "<plugin>"},
    };
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++) {
        tn_model *model = NULL;
        assert_refused(tn_model_parse(FAULTS[i][0], &model, &err), FAULTS[i][1]);
        assert_refused(tn_model_parse(FAULTS[i][0], &model, &err), "<text>:2: ");
    }
}
