/* Reading, building and writing, short of memory. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faults/sweep.h"
#include "support/mjcf.h"
#include "support/workshop.h"

TestSuite(faults_files, IN_SCRATCH_FOLDER);

#define SMALL                                                                                                \
    "<mujoco>\n <worldbody>\n  <geom name='floor' type='plane' size='1 1 1'/>\n"                             \
    "  <body name='b' pos='0 0 0.099'><joint name='j' type='slide'/><geom size='0.1'/></body>\n"             \
    " </worldbody>\n <actuator><motor joint='j'/></actuator>\n</mujoco>"
#define WITH_MESH(attributes)                                                                                \
    MJCF("<asset><mesh name='m' " attributes "/></asset><worldbody><geom type='mesh' "                       \
         "mesh='m'/></worldbody>")
#define FACET(a, b, c)                                                                                       \
    "facet normal 0 0 0\nouter loop\nvertex " a "\nvertex " b "\nvertex " c "\nendloop\nendfacet\n"

static void load(const void *path) {
    tn_model *model;
    if (gives_up(tn_model_load(path, &model, &fault))) return;
    note_model(model);
    tn_model_free(model);
}

static void sweep_load(const char *text) {
    write_file("model.xml", text);
    fail_each_allocation(load, "model.xml");
}

Test(faults_files, mjcf_with_every_kind_of_element) {
    sweep_load(WORKSHOP(""));
}

Test(faults_files, mjcf_with_includes_keys_and_loose_syntax) {
    write_file("outer.xml",
               MJCF("<include file='inner.xml'/> <keyframe><key name='up' qpos='1'/></keyframe>"));
    write_file("inner.xml", "<?xml version='1.0' encoding='ISO-8859-1'?>" SMALL);
    sweep_load(MJCF("<!-- a -- b --><option timestep='0.01'gravity='0 0 -1'/> <include file='outer.xml'/> "
                    "<custom><text name='tenon:law' data='coulomb'/><text name='a&amp;b' data='c'/>"
                    "<numeric name='tenon:geom.floor.restitution' data='0.5'/></custom>"));
}

Test(faults_files, obj_mesh) {
    write_file("m.obj", "v 0 0 0\nv 2 0 0\nv 3 1 0\nv 1 2 0\nv 0 1 0\nv 1 1 1\nf 5 4 3 2 1\n"
                        "f 1 2 6\nf 2 3 6\nf 3 4 6\nf 4 5 6\nf 5 1 6\n");
    sweep_load(WITH_MESH("file='m.obj'"));
}

static void write_stl(void) {
    write_file("m.stl", "solid m\n" FACET("0 0 0", "0 1 0", "1 0 0") FACET("0 0 0", "1 0 0", "0 0 1")
                            FACET("0 0 0", "0 0 1", "0 1 0") FACET("1 0 0", "0 1 0", "0 0 1") "endsolid m\n");
}

static void write_source(const void *model) {
    char *text;
    if (gives_up(tn_model_source(model, &text, &fault))) return;
    note_text(text);
    free(text);
}

Test(faults_files, source_with_an_stl_mesh) {
    write_stl();
    tn_model *model = model_from_mjcf(WITH_MESH("file='m.stl'"));
    fail_each_allocation(write_source, model);
    tn_model_free(model);
}

static void load_urdf(const void *path) {
    const tn_urdf_options options = {.size = sizeof options, .floating_base = 1, .floor = 1, .motors = 1};
    tn_model *model;
    if (gives_up(tn_model_load_urdf(path, &options, &model, &fault))) return;
    note_model(model);
    tn_model_free(model);
}

#define LINK(name)                                                                                           \
    "<link name='" name "'><inertial><mass value='1'/><inertia ixx='1' iyy='1' izz='1'/></inertial>"

Test(faults_files, urdf) {
    /* clang-format off */
    write_file("arm.urdf",
               "<robot name='arm' xmlns:x='y'>"
               LINK("a") "<collision><geometry><box size='1 1 1'/></geometry></collision><x:z/></link>"
               LINK("b") "</link>" LINK("c") "</link>"
               "<joint name='j' type='revolute'><parent link='a'/><child link='b'/>"
               "<limit lower='-1' upper='1' effort='5'/><dynamics damping='0.1'/></joint>"
               "<joint name='k' type='continuous'><parent link='b'/><child link='c'/><mimic joint='j'/></joint>"
               "</robot>");
    /* clang-format on */
    fail_each_allocation(load_urdf, "arm.urdf");
}

Test(faults_files, urdf_with_extensions_and_overlapping_links) {
    /* clang-format off */
    write_file("arm.urdf",
               "<robot><mujoco><option gravity='0 0 -1'/></mujoco>"
               "<link name='a'><collision><geometry><sphere radius='1'/></geometry></collision></link>"
               LINK("b") "</link>"
               LINK("c") "<collision><geometry><sphere radius='1'/></geometry></collision></link>"
               "<joint name='i' type='fixed'><parent link='world'/><child link='a'/></joint>"
               "<joint name='j' type='continuous'><parent link='a'/><child link='b'/></joint>"
               "<joint name='k' type='prismatic'><parent link='b'/><child link='c'/>"
               "<limit lower='0.5' upper='1'/></joint>"
               "<gazebo reference='c'><mu1>0.1</mu1><mu2>1</mu2><kp>1e5</kp><kd>9</kd></gazebo></robot>");
    /* clang-format on */
    fail_each_allocation(load_urdf, "arm.urdf");
}

static tn_status build_door(tn_model **model) {
    const double pivot[] = {0, 0, 1}, axis[] = {0, 1, 0}, size[] = {0.1, 0.2, 0.3};
    const tn_axis axes[6] = {{TN_AXIS_POSITION_SERVO, -1, 1, 10, 1, 5}, {.mode = TN_AXIS_FREE}};
    tn_builder *builder;
    const tn_status status = tn_builder_create(&builder, &fault);
    if (status != TN_OK) return status;
    tn_builder_body(builder, "door", NULL);
    tn_builder_body(builder, "latch", NULL);
    tn_builder_geom(builder, "panel", "door", NULL, "box", size, 2);
    tn_builder_geom(builder, "bolt", "latch", NULL, "sphere", size, 1);
    tn_builder_hinge(builder, "hinge", "world", pivot, axis, "door", pivot, axis, NULL);
    tn_builder_joint(builder, "slot", "door", NULL, "latch", NULL, axes);
    return tn_builder_finish(builder, model, &fault);
}

static void build(const void *unused) {
    (void)unused;
    tn_model *model = NULL;
    if (gives_up(build_door(&model))) return;
    note_model(model);
    tn_model_free(model);
}

Test(faults_files, builder) {
    fail_each_allocation(build, NULL);
}

/* The file is noted after a failure too: it must still be the last good one. */
static void save(const void *model) {
    (void)out_of_memory(tn_model_save(model, "saved.xml", &fault), "tn_model_save");
    note_file("saved.xml");
}

Test(faults_files, saving_a_changed_model) {
    tn_model *model =
        model_from_mjcf("<mujoco>\n <worldbody>\n  <body name='b'><geom name='g' size='1'/></body>"
                        "\n </worldbody>\n</mujoco>");
    assert_ok(tn_model_set(model, "body.b.mass", 2, &err));
    assert_ok(tn_model_set(model, "geom.g.friction", 0.3, &err));
    assert_ok(tn_model_set_law(model, TN_LAW_COULOMB, &err));
    fail_each_allocation(save, model);
    tn_model_free(model);
}

static void save_elsewhere(const void *model) {
    (void)out_of_memory(tn_model_save(model, "away/saved.xml", &fault), "tn_model_save");
    note_file("away/saved.xml");
}

/* The <freejoint> must become a <joint>, and the path of a file that lies beside an include must follow. */
Test(faults_files, saving_to_another_folder) {
    cr_assert(mkdir("away", 0700) == 0 && mkdir("parts", 0700) == 0);
    write_file("parts/m.stl", "");
    write_file("parts/assets.xml", MJCF("<asset><mesh file='m.stl'/><mesh file='unused.stl'/></asset>"));
    sweep_load(MJCF("<include file='parts/assets.xml'/><worldbody><body><freejoint name='j'/><geom "
                    "size='1'/></body></worldbody>"));
    tn_model *model;
    assert_ok(tn_model_load("model.xml", &model, &err));
    assert_ok(tn_model_set(model, "joint.j.damping", 2, &err));
    fail_each_allocation(save_elsewhere, model);
    tn_model_free(model);
}

static void copy_and_change(const void *original) {
    tn_model *model;
    persist(tn_model_copy(original, &model, &fault));
    double mass, before;
    persist(tn_model_get(model, "body.arm.mass", &before, &fault));
    persist(tn_model_set(model, "body.arm.mass", 3, &fault)) {
        assert_ok(tn_model_get(model, "body.arm.mass", &mass, &err));
        assert_near(mass, before, 0);
    }
    double state[64], poses[7 * 16];
    persist(tn_model_start(model, NULL, state, NULL, &fault));
    persist(tn_geom_poses(model, state, poses, &fault));
    note_numbers(poses, 7 * tn_model_count(model, TN_GEOM));
    note_model(model);
    tn_model_free(model);
}

Test(faults_files, copying_and_changing_a_model) {
    tn_model *model = model_from_mjcf(WORKSHOP(""));
    fail_each_allocation(copy_and_change, model);
    tn_model_free(model);
}

static void convert_csv(const void *model) {
    tn_trajectory *table;
    persist(tn_trajectory_load(model, "in.csv", &table, &fault));
    for (int i = 0; i < table->notice_count; i++) note_text(table->notices[i]);
    double state[2] = {0}, controls[3] = {0};
    persist(tn_trajectory_start(model, table, state, &fault));
    persist(tn_trajectory_controls(model, table, 3, controls, &fault));
    persist(tn_trajectory_save(table, "out.csv", &fault));
    note_numbers(state, 2);
    note_numbers(controls, 3);
    note_file("out.csv");
    tn_trajectory_free(table);
}

Test(faults_files, csv) {
    char text[1024];
    snprintf(text, sizeof text,
             "Toss\n\n;\"Time (s)\";QPOS.0;ctrl.0;note\n0;0;1,5;1;\"a;%300s\"\n1;0,002;;2;\n", "b");
    write_file("in.csv", text);
    tn_model *model = model_from_mjcf(SMALL);
    fail_each_allocation(convert_csv, model);
    tn_model_free(model);
}

static void load_task(const void *path) {
    tn_task *task;
    if (gives_up(tn_task_load(path, &task, &fault))) return;
    const tn_plan_request *request = task->request;
    note_numbers(request->start, 2);
    note_numbers(request->guess, request->steps);
    for (int i = 0; i < request->signal_count; i++) note_text(request->signals[i]);
    for (int k = 0; k <= request->steps; k++)
        note_numbers(&(double){request->cost(k, (double[8]){1, 2, 3, 4}, NULL, NULL, request->cost_user)}, 1);
    note_model(task->model);
    tn_task_free(task);
}

Test(faults_files, task) {
    write_file("model.xml", SMALL);
    write_file("path.csv", "time,qpos.0,ctrl.0,frame\n0,0.1,1,0\n0.01,0.2,2,1\n");
    write_file(
        "task.json",
        "{\"comment\": \"14 letters ago\", \"model\": \"model.xml\", \"law\": \"coulomb\", \"steps\": 3,"
        "\"set\": {\"geom.floor.friction\": 0.000000000000000000000000000000000005e35},"
        "\"start\": \"path.csv\", \"guess\": \"path.csv\", \"reference\": \"path.csv\","
        "\"final\": [{\"of\": \"body.b.z,qvel.*\", \"target\": [0.3, 1], \"weight\": 10}],"
        "\"timed\": [{\"time\": 0.002, \"of\": \"qpos.0\", \"target\": \"reference\"}],"
        "\"running\": [{\"of\": \"ctrl\"}]}");
    fail_each_allocation(load_task, "task.json");
}

/* PGS keeps trends in its warm start, which a snapshot holds too. */
static void save_and_resume(const void *model) {
    tn_options options;
    tn_options_default(&options, sizeof options);
    options.solver = TN_SOLVER_PGS;
    tn_sim *sim;
    double state[2] = {0};
    persist(tn_sim_create(model, &options, &sim, &fault));
    for (int k = 0; k < 3; k++) persist(tn_step(sim, state, NULL, NULL, &fault));
    const tn_trajectory schedule = {.size = sizeof schedule,
                                    .source = "u",
                                    .rows = 1,
                                    .columns = 1,
                                    .names = (const char *[]){"ctrl.0"},
                                    .times = (double[]){0},
                                    .values = (double[]){2}};
    tn_run run = {.size = sizeof run, .time = 0.006, .ctrl = (double[1]){0}, .schedule = &schedule};
    persist(tn_run_save(sim, state, &run, "first.json", &fault));
    tn_sim_reset(sim);
    persist(tn_run_load(sim, state, &run, "first.json", &fault));
    persist(tn_snapshot_save(sim, state, "second.json", &fault));
    note_file("first.json");
    note_file("second.json");
    tn_sim_free(sim);
}

Test(faults_files, snapshot) {
    tn_model *model = model_from_mjcf(SMALL);
    fail_each_allocation(save_and_resume, model);
    tn_model_free(model);
}

enum { EXIT_SPARED = 2 };

/* Zero if a load that is short of memory either works or says so, and a second one then works. */
static int load_twice(long failing, bool lasting) {
    tn_model *model;
    heap_fail(failing, lasting ? HEAP_LASTING : 0);
    const tn_status first = tn_model_parse("<mujoco/>", &model, NULL);
    heap_recover();
    if (!heap_victim()) return EXIT_SPARED;
    return (first != TN_OK && first != TN_NO_SPACE) || tn_model_parse(SMALL, &model, NULL) != TN_OK;
}

/* Libraries set themselves up on first use, so each turn takes a new process. */
Test(faults_files, the_first_load_of_a_process) {
    int status = 0, turn = 0;
    for (; !WIFEXITED(status) || WEXITSTATUS(status) != EXIT_SPARED; turn++) {
        cr_assert_eq(status, 0, "turn %d ended with status %#x", turn - 1, status);
        const pid_t child = fork();
        if (child == 0) _exit(load_twice(1 + turn / 2, turn % 2));
        cr_assert_eq(waitpid(child, &status, 0), child);
    }
    cr_assert_gt(turn, 2);
}

Test(faults_files, mjcf_with_copies) {
    write_file(
        "part.xml",
        "<mujoco model='part'><compiler angle='radian' boundmass='1'/><asset><mesh file='m.stl'/></asset>"
        "<worldbody>\n<body><joint name='j'/><geom size='1'/></body></worldbody>"
        "<actuator><motor joint='j'/></actuator><keyframe><key qpos='1'/></keyframe></mujoco>");
    sweep_load(MJCF("<asset><model file='part.xml'/></asset><worldbody><replicate count='1'><attach "
                    "model='part' prefix='p'/></replicate></worldbody>"));
}

Test(faults_files, mjcf_with_scaled_fused_and_aligned_bodies) {
    sweep_load(MJCF("<compiler fusestatic='true'/><worldbody><frame scale='2'><body><freejoint align='true'/>"
                    "<body><geom size='1'/></body><site/></body></frame></worldbody><keyframe><key "
                    "qpos='1'/></keyframe>"));
}
