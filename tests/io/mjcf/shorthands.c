/* attach, replicate, fusestatic and the like, without MuJoCo. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/list.h"
#include "support/mjcf.h"
#include "support/scratch.h"

TestSuite(io_mjcf_shorthands, IN_SCRATCH_FOLDER);

#define BALL "<geom size='1'/>"
#define ARM_ASSET "<asset><model file='arm/arm.xml'/></asset>"

static void write_arm(void) {
    cr_assert_eq(mkdir("arm", 0700), 0);
    write_file("arm/tip.obj", "v 0 0 0\nv .2 0 0\nv 0 .3 0\nv 0 0 .1\n");
    write_file(
        "arm/arm.xml",
        "<mujoco model='arm'><compiler angle='radian'/><default><joint range='-1 1.1' "
        "damping='.3'/></default>"
        "<asset><mesh file='tip.obj'/></asset><worldbody><body name='link'><joint name='elbow' axis='0 1 0'/>"
        "<geom name='tip' type='mesh' mesh='tip'/></body></worldbody><actuator><position name='servo' "
        "joint='elbow'/></actuator>"
        "<custom><numeric name='tenon:geom.tip.stiffness' data='7'/></custom>"
        "<keyframe><key name='bent' qpos='.5' ctrl='.25'/></keyframe></mujoco>");
}

static tn_model *load_two_arms(void) {
    write_arm();
    write_file("scene.xml",
               MJCF(ARM_ASSET
                    "<default><joint armature='9'/></default><worldbody><body><joint name='own'/>" BALL
                    "</body>"
                    "<replicate count='2' offset='3 0 0' sep='-'><frame pos='3 0 0'><attach model='arm' "
                    "body='link' prefix='a/'/></frame>"
                    "</replicate></worldbody>"));
    tn_model *model = NULL;
    assert_ok(tn_model_load("scene.xml", &model, &err));
    return model;
}

Test(io_mjcf_shorthands, an_attached_model_keeps_its_classes_angles_entries_and_keys) {
    tn_model *model = load_two_arms();
    assert_near(parameter_of(model, "joint.a/elbow-1.range.1"), 1.1, 0);
    assert_near(parameter_of(model, "joint.a/elbow-1.armature"), 0, 0);
    assert_near(parameter_of(model, "joint.own.armature"), 9, 0);
    assert_near(parameter_of(model, "joint.own.damping"), 0, 0);
    assert_near(parameter_of(model, "body.a/link-1.pos.0"), 6, 0);
    assert_near(parameter_of(model, "geom.a/tip-1.stiffness"), 7, 0);
    double state[6], ctrl[2];
    assert_ok(tn_model_start(model, "a/bent", state, ctrl, &err));
    cr_expect(state[0] == 0 && state[1] == 0.5 && state[2] == 0 && ctrl[0] == 0.25 && ctrl[1] == 0);
    cr_assert_eq(tn_model_count(model, TN_FILE), 3);
    cr_expect(strstr(tn_model_name(model, TN_FILE, 1), "/arm/arm.xml") &&
              strstr(tn_model_name(model, TN_FILE, 2), "/arm/tip.obj"));
    tn_model_free(model);
}

static void expect_same_model(const tn_model *model, const tn_model *again) {
    cr_assert_eq(tn_model_count(again, TN_PARAMETER), tn_model_count(model, TN_PARAMETER));
    for (int p = 0; p < tn_model_count(model, TN_PARAMETER); p++) {
        const char *name = tn_model_name(model, TN_PARAMETER, p);
        cr_expect(parameter_of(again, name) == parameter_of(model, name), "%s", name);
    }
    assert_same_rollout(model, again, 20);
}

Test(io_mjcf_shorthands, one_fitted_replica_is_saved_to_the_same_bits) {
    tn_model *model = load_two_arms(), *again = NULL;
    assert_ok(tn_model_set(model, "joint.a/elbow-1.damping", 0.123, &err));
    assert_ok(tn_model_set(model, "body.a/link-1.pos.1", 0.7, &err));
    assert_ok(tn_model_set(model, "body.a/link-0.mass", 0.3, &err));
    cr_assert_eq(mkdir("out", 0700), 0);
    assert_ok(tn_model_save(model, "out/fitted.xml", &err));
    cr_assert_eq(remove("arm/arm.xml"), 0);
    assert_ok(tn_model_load("out/fitted.xml", &again, &err));
    expect_same_model(model, again);
    assert_near(parameter_of(again, "joint.a/elbow-0.damping"), 0.3, 0);
    tn_model_free(again);
    tn_model_free(model);
}

Test(io_mjcf_shorthands, the_source_needs_no_attached_file) {
    tn_model *model = load_two_arms();
    char *text = NULL;
    assert_ok(tn_model_source(model, &text, &err));
    cr_assert(remove("arm/arm.xml") == 0 && remove("arm/tip.obj") == 0);
    tn_model *again = model_from_mjcf(text);
    expect_same_model(model, again);
    free(text);
    tn_model_free(again);
    tn_model_free(model);
}

/* Two point-like masses of 1 and 3 kg, 4 m apart, have 12 kg m^2 about their centre. */
Test(io_mjcf_shorthands, fused_bodies_add_up) {
    tn_model *model =
        model_from_mjcf(MJCF("<compiler fusestatic='true'/><worldbody><body name='a'><freejoint/><inertial "
                             "pos='0 0 0' mass='1' diaginertia='1 1 1'/>"
                             "<body pos='1 0 0' euler='0 0 90'><inertial pos='0 -3 0' mass='3' "
                             "diaginertia='1 1 1'/><site name='s' pos='2 0 0'/></body></body></worldbody>"));
    cr_expect_eq(tn_model_count(model, TN_BODY), 2);
    assert_near(parameter_of(model, "body.a.mass"), 4, 0);
    assert_near(parameter_of(model, "body.a.com.0"), 3, 1e-14);
    assert_near(parameter_of(model, "body.a.inertia.0"), 14, 1e-13);
    assert_near(parameter_of(model, "body.a.inertia.2"), 2, 1e-13);
    assert_near(parameter_of(model, "site.s.pos.1"), 2, 1e-14);
    tn_model_free(model);
}

Test(io_mjcf_shorthands, an_aligned_body_lies_at_its_centre) {
    tn_model *model = model_from_mjcf(MJCF_WORLD("<body name='a' pos='1 0 0'><freejoint align='true'/><geom "
                                                 "size='1' pos='0 2 0'/><site name='s'/></body>"));
    assert_near(parameter_of(model, "body.a.pos.1"), 2, 0);
    assert_near(parameter_of(model, "body.a.com.1"), 0, 0);
    assert_near(parameter_of(model, "site.s.pos.1"), -2, 0);
    tn_model_free(model);
}

/* A pyramid on a square with diagonals of 2, and 2 high; and a tetrahedron from a binary file. */
Test(io_mjcf_shorthands, builtin_and_msh_meshes_have_their_volumes) {
    const struct {
        int32_t counts[4];
        float vertices[12], texture[8];
        int32_t faces[12];
    } msh = {{4, 0, 4, 4}, {0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3}, {0}, {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}};
    FILE *file = fopen("part.bin", "wb");
    cr_assert(file && fwrite(&msh, sizeof msh, 1, file) == 1 && fclose(file) == 0);
    tn_model *model =
        model_from_mjcf(MJCF("<asset><mesh name='cone' builtin='cone' params='4 0'/><mesh file='part.bin' "
                             "content_type='model/vnd.mujoco.msh' inertia='exact'/></asset>"
                             "<worldbody><body name='a'><geom type='mesh' mesh='cone'/></body><body "
                             "name='b'><geom type='mesh' mesh='part'/></body></worldbody>"));
    assert_near(parameter_of(model, "body.a.mass"), 4000.0 / 3, 1e-9);
    assert_near(parameter_of(model, "body.b.mass"), 1000, 1e-9);
    tn_model_free(model);
}

#define BUILTIN(attributes)                                                                                  \
    MJCF("<asset><mesh name='m' " attributes                                                                 \
         "/></asset><worldbody>\n<geom type='mesh' mesh='m'/></worldbody>")
#define WITH_ARM(contents) MJCF(ARM_ASSET "<worldbody>\n" contents "</worldbody>")

Test(io_mjcf_shorthands, what_is_broken_or_too_large_is_refused_with_its_place) {
    static const char *const CASES[][2] = {
        {MJCF_WORLD("\n<replicate>" BALL "</replicate>"),
         "bad.xml:2: <replicate> needs the attribute 'count'"},
        {MJCF_WORLD("\n<replicate count='0'/>"), "bad.xml:2: <replicate> count is 0"},
        {MJCF_WORLD("\n<replicate count='2' ofset='1 0 0'/>"), "did you mean 'offset'"},
        {MJCF_WORLD("<body><replicate count='2'>\n<joint/></replicate></body>"),
         "bad.xml:2: <joint> in <replicate>"},
        {MJCF_WORLD("<replicate count='2'>\n<geom size='-1'/></replicate>"), "bad.xml:2: geom"},
        {MJCF_WORLD("\n<replicate count='1e12'/>"), "bad.xml:2: more than 100000 replicas"},
        {MJCF_WORLD("\n<replicate count='999'>\n<replicate count='999'>" BALL "</replicate></replicate>"),
         "bad.xml:3: more than 100000 geoms"},
        {MJCF_WORLD("\n<replicate count='999'>\n<replicate count='999'><light/></replicate></replicate>"),
         "bad.xml:2: more than 1000000 tags"},
        {WITH_ARM("<attach model='arn' prefix=''/>"),
         "bad.xml:2: there is no model 'arn'; did you mean 'arm'"},
        {WITH_ARM("<attach model='arm' body='lnk' prefix=''/>"),
         "bad.xml:2: there is no body 'lnk' in arm/arm.xml; did you mean 'link'"},
        {WITH_ARM("<attach model='arm'/>"), "bad.xml:2: <attach> needs the attribute 'prefix'"},
        {WITH_ARM("<attach model='arm' body='link' frame='f' prefix=''/>"), "bad.xml:2: <attach> has both"},
        {WITH_ARM("<attach model='arm' prefix='a'/><attach model='arm' prefix='a'/>"),
         "arm/arm.xml:1: another mesh"},
        {MJCF_WORLD("<body name='a'>\n<attach body='a' prefix='b'/></body>"),
         "bad.xml:2: <attach> is circular"},
        {MJCF_WORLD("\n<attach body='a' prefix='b'/><body name='a'/>"),
         "bad.xml:2: there is no body 'a' before this"},
        {MJCF("<asset>\n<model file='absent.xml'/></asset>"), "bad.xml:2: cannot find the model file"},
        {MJCF("<asset><model file='loop.xml'/></asset>"), "loop.xml:2: the model 'bad.xml' is circular"},
        {MJCF("<compiler conflict='error'/><option timestep='1'/><asset><model "
              "file='slow.xml'/></asset><worldbody>\n<attach model='slow' prefix=''/></worldbody>"),
         "bad.xml:2: <option> timestep is \"1\" here, but \"2\" at slow.xml:1"},
        {MJCF_WORLD("\n<frame scale='1 2'/>"), "bad.xml:2: <frame> scale needs 1 or 3 numbers"},
        {MJCF_WORLD("\n<frame scale='1 2 3'/>"), "bad.xml:2: <frame> with three different scales needs"},
        {MJCF_WORLD("<frame scale='1 2 3' scaling='geometry'>\n" BALL "</frame>"),
         "bad.xml:2: <geom> in a frame whose"},
        {MJCF("<worldbody><frame scale='2'><body><joint name='j'/><geom size='1'/></body></frame></worldbody>"
              "<actuator>\n<dcmotor joint='j' nominal='24 0.3 600'/></actuator>"),
         "bad.xml:2: scaling the forces or the lengths of a dcmotor is not supported"},
        {BUILTIN("builtin='sphere' params='5'"),
         "the subdivision in its params is 5; give a number from 0 to 4"},
        {BUILTIN("builtin='cone' params='5'"), "its params are 1 numbers; give 2"},
        {BUILTIN("builtin='grid' params='1e9 1e9 1e9 1 1 1'"), "more than 262144 points"},
        {BUILTIN("file='loop.xml' content_type='model/vnd.mujoco.msh'"), "not a valid MSH file"},
    };
    write_arm();
    write_file("loop.xml", MJCF("<asset>\n<model file='bad.xml'/></asset>"));
    write_file("slow.xml", "<mujoco model='slow'><option timestep='2'/></mujoco>");
    for (int i = 0; i < TN_COUNT_OF(CASES); i++) {
        tn_model *model = NULL;
        write_file("bad.xml", CASES[i][0]);
        assert_refused(tn_model_load("bad.xml", &model, &err), CASES[i][1]);
    }
}

/* Under gravity that grows with it, a similar copy moves as the original does, twice as far. */
Test(io_mjcf_shorthands, a_similar_copy_moves_alike) {
    double states[2][4];
    for (int scale = 1; scale <= 2; scale++) {
        char text[1024];
        (void)snprintf(text, sizeof text,
                       MJCF("<option gravity='0 0 -%d'/><worldbody><frame scale='%d' massscale='%d'>"
                            "<body pos='0 0 .1'><joint name='s' type='slide' stiffness='30' "
                            "damping='2'/><joint axis='0 1 0' armature='.01' frictionloss='.01'/>"
                            "<geom size='.1' pos='.2 0 0'/></body></frame></worldbody><actuator><position "
                            "joint='s' kp='90'/></actuator>"
                            "<keyframe><key name='k' qpos='.01 -.1' ctrl='-.3'/></keyframe>"),
                       10 * scale, scale, 6 * scale - 5);
        tn_model *model = model_from_mjcf(text);
        tn_sim *sim = NULL;
        double ctrl;
        assert_ok(tn_sim_create(model, NULL, &sim, &err));
        assert_ok(tn_model_start(model, "k", states[scale - 1], &ctrl, &err));
        for (int step = 0; step < 30; step++) assert_ok(tn_step(sim, states[scale - 1], &ctrl, NULL, &err));
        tn_sim_free(sim);
        tn_model_free(model);
    }
    assert_near(states[1][0], 2 * states[0][0], 1e-7);
    assert_near(states[1][1], states[0][1], 1e-7);
}

/* As in MuJoCo, "link/.." is where the link lies, and not the folder above its target. */
Test(io_mjcf_shorthands, dots_in_a_path_undo_a_link) {
    write_arm();
    cr_assert(mkdir("arm/deep", 0700) == 0 && symlink("arm/deep", "link") == 0);
    tn_model *model =
        model_from_mjcf(MJCF("<compiler meshdir='link'/><asset><mesh file='../arm/tip.obj'/></asset>"
                             "<worldbody><body name='a'><geom type='mesh' mesh='tip'/></body></worldbody>"));
    assert_near(parameter_of(model, "body.a.mass"), 1, 1e-6);
    tn_model_free(model);
}

Test(io_mjcf_shorthands, an_attached_key_follows_actuators_with_several_controls) {
    write_file("wrist.xml", "<mujoco model='w'><worldbody><body><joint name='b' type='ball'/>" BALL "</body>"
                            "<body><joint name='h'/>" BALL "</body></worldbody>"
                            "<actuator><orientation joint='b'/><motor joint='h'/></actuator>"
                            "<keyframe><key name='k' ctrl='1 2 3 4'/></keyframe></mujoco>");
    tn_model *model = model_from_mjcf(
        MJCF("<asset><model file='wrist.xml'/></asset>"
             "<worldbody><attach model='w' prefix='a'/><attach model='w' prefix='b'/></worldbody>"));
    double state[18], ctrl[8];
    cr_assert_eq(tn_model_count(model, TN_CTRL), 8);
    assert_ok(tn_model_start(model, "bk", state, ctrl, &err));
    for (int i = 0; i < 8; i++) assert_near(ctrl[i], i < 4 ? 0 : i - 3, 0);
    tn_model_free(model);
}
