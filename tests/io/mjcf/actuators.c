/* Reading and saving actuators. */
#include "model/parameters.h"
#include "support/actuator_rigs.h"
#include "support/mjcf.h"
#include "support/scratch.h"

TestSuite(io_mjcf_actuators, IN_SCRATCH_FOLDER);

#define ROTOR(before, actuator)                                                                              \
    MJCF(before "<worldbody><site name='w'/><body name='b'><joint name='j' type='slide' range='-1 "          \
                "3'/><geom size='0.1'/>"                                                                     \
                "<site name='s'/></body></worldbody>\n<actuator>" actuator "</actuator>")
#define UNDER(defaults, actuator) ROTOR("<default>" defaults "</default>", actuator)

Test(io_mjcf_actuators, a_shortcut_inherits_from_its_own_kind_or_from_general) {
    static const struct {
        const char *mjcf, *parameter;
        double value;
    } CASES[] = {
        {UNDER("<velocity kv='7' gear='2'/>", "<position joint='j'/>"), "actuator.0.kp", 1},
        {UNDER("<velocity kv='7' gear='2'/>", "<position joint='j'/>"), "actuator.0.gear", 2},
        {UNDER("<position kp='3'/><default class='a'><velocity kv='7'/></default>",
               "<position class='a' joint='j'/>"),
         "actuator.0.kp", 3},
        {UNDER("<general gainprm='400'/>", "<position joint='j'/>"), "actuator.0.kp", 400},
        {UNDER("<general gainprm='400' gaintype='affine'/>", "<position joint='j'/>"), "actuator.0.kp", 1},
        {UNDER("<position kp='3'/>", "<general joint='j'/>"), "actuator.0.biasprm.1", -3},
        {UNDER("<position kp='3'/>", "<general joint='j' inheritrange='0.5'/>"), "actuator.0.ctrlrange.1", 2},
        {UNDER("<position inheritrange='1'/>", "<position joint='j' ctrlrange='0 5'/>"),
         "actuator.0.ctrlrange.1", 5},
        {UNDER("<position ctrlrange='0 5'/>", "<position joint='j' inheritrange='1'/>"),
         "actuator.0.ctrlrange.1", 3},
        {UNDER("<muscle force='4'/>", "<muscle joint='j' force='-1' lengthrange='0 1'/>"), "actuator.0.scale",
         200},
        {UNDER("<dcmotor nominal='12 3 100'/>", "<dcmotor joint='j' motorconst='0 2'/>"),
         "actuator.0.resistance", 0.48},
    };
    for (int k = 0; k < COUNT(CASES); k++) {
        tn_model *model = model_from_mjcf(CASES[k].mjcf);
        assert_near(parameter_of(model, CASES[k].parameter), CASES[k].value, 1e-15);
        tn_model_free(model);
    }
}

Test(io_mjcf_actuators, faults_are_named_with_their_line) {
    static const char *const FAULTS[][2] = {
        {ROTOR("", "<general joint='j' input='pos vel'/>"), "pos, vel or pressure"},
        {ROTOR("", "<general joint='j' actdim='1'/>"), "actdim is 1"},
        {ROTOR("", "<general joint='j' dyntype='pid'/>"), "not supported without that gaintype"},
        {ROTOR("", "<position joint='j' inheritrange='1' ctrlrange='0 1'/>"), "both inheritrange"},
        {ROTOR("", "<muscle joint='j' lengthrange='0 1' lmax='0.9'/>"), "lmax must be above 1"},
        {ROTOR("", "<muscle joint='j' gear='0'/>"), "does not change its length"},
        {ROTOR("<compiler><lengthrange mode='none'/></compiler>", "<muscle joint='j'/>"), "mode is none"},
        {ROTOR("<compiler><lengthrange inttotal='1e9'/></compiler>", "<muscle joint='j'/>"), "steps to find"},
        {ROTOR("<compiler><lengthrange inttotal='1' accel='1'/></compiler>", "<muscle joint='j'/>"),
         "does not settle"},
        {ROTOR("", "<motor site='s' damping='1'/>"), "need a joint or a tendon"},
        {ROTOR("", "<motor cranksite='s' cranklength='1'/>"), "slidersite"},
        {ROTOR("", "<motor cranksite='s' slidersite='w'/>"), "cranklength is 0"},
        {ROTOR("", "<adhesion body='c' ctrlrange='0 1'/>"), "no body 'c'"},
        {ROTOR("", "<adhesion body='b' ctrlrange='-1 1'/>"), "cannot be negative"},
        {ROTOR("", "<pid joint='j' input='vel pos'/>"), "in that order"},
        {ROTOR("", "<pid joint='j' input='vel' ki='1'/>"), "needs the input pos"},
        {ROTOR("", "<dcmotor joint='j' motorconst='1'/>"), "needs a resistance"},
        {ROTOR("", "<dcmotor joint='j' resistance='1'/>"), "motorconst is 0"},
        {ROTOR("", "<dcmotor joint='j' " WINDING "thermal='2'/>"), "thermal needs two"},
        {ROTOR("", "<dcmotor joint='j' " WINDING "controller='1'/>"), "one of the inputs"},
        {ROTOR("", "<orientation joint='j'/>"), "needs a ball joint"},
        {ROTOR("", "<orientation site='s' refsite='w' forcerange='-1 1'/>"), "bounds a norm"},
        {ROTOR("", "<plugin joint='j'/>"), "<plugin> in <actuator> is not supported"},
    };
    for (int k = 0; k < COUNT(FAULTS); k++) {
        tn_model *model = NULL;
        assert_refused(tn_model_parse(FAULTS[k][0], &model, &err), FAULTS[k][1]);
        assert_refused(tn_model_parse(FAULTS[k][0], &model, &err), "<text>:2: ");
    }
}

static void expect_saved_whole(const char *mjcf) {
    tn_model *model = model_from_mjcf(mjcf), *saved = NULL;
    for (int p = 0; p < model->parameter_count; p++) {
        const char *name = tn_model_name(model, TN_PARAMETER, p);
        if (strstr(name, "actuator.") == name)
            assert_ok(tn_model_set(model, name, tn_parameter_value(model, p) * (1 + 1e-5 * p), &err));
    }
    assert_ok(tn_model_save(model, "saved.xml", &err));
    cr_expect_null(strstr(file_text("saved.xml"), "tenon:"), "%s", file_text("saved.xml"));
    assert_ok(tn_model_load("saved.xml", &saved, &err));
    cr_assert_eq(saved->parameter_count, model->parameter_count);
    for (int p = 0; p < model->parameter_count; p++)
        assert_near(parameter_of(saved, tn_model_name(model, TN_PARAMETER, p)), tn_parameter_value(model, p),
                    0);
    assert_same_rollout(model, saved, 5);
    tn_model_free(saved);
    tn_model_free(model);
}

Test(io_mjcf_actuators, every_parameter_is_saved_in_an_attribute) {
    for (int rig = 0; rig < ACTUATOR_RIG_COUNT; rig++) expect_saved_whole(actuator_rig(rig, "Euler"));
    expect_saved_whole(ROTOR("<compiler><lengthrange useexisting='false' uselimit='true'/></compiler>",
                             "<muscle joint='j'/>"));
    expect_saved_whole(UNDER("<general dyntype='filter' actearly='true' actdim='1'/>",
                             "<cylinder joint='j' area='2'/><motor joint='j'/>"));
}
