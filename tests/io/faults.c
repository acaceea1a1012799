/* A broken or ambiguous file makes the command exit 2, with the file, the line and the cause. */
#include "base/list.h"
#include "cli/shell.h"
#include "support/mjcf.h"

TestSuite(io_faults, IN_SHELL);

typedef struct {
    const char *text, *message;
} fault;

static void assert_faults(const char *path, const char *command, const fault *faults, int count) {
    for (int i = 0; i < count; i++) {
        write_file(path, faults[i].text);
        const printed result = run_shell(command, 2);
        assert_contains(result.errors, faults[i].message);
        cr_assert_str_empty(result.out);
    }
}

#define IN_BODY(contents) MJCF_WORLD("<body name='b'><geom name='g' size='1'/>\n" contents "</body>")

Test(io_faults, mjcf) {
    static const fault FAULTS[] = {
        {IN_BODY("<geom size='1' mass='-1'/>"), "bad.xml:2: geom: mass is -1"},
        {IN_BODY("<geom\nsize='nan'\n/>"), "bad.xml:2: <geom> size: 'nan' is not a finite number"},
        {MJCF("\n<option timestep='0'/>"), "bad.xml:2: option.timestep is 0"},
        {IN_BODY("<body><inertial pos='0 0 0' mass='1' diaginertia='1 1 3'/></body>"), "bad.xml:2: body: "},
        {IN_BODY("<joint dampign='1'/>"),
         "bad.xml:2: <joint> has no attribute 'dampign'; did you mean 'damping'?"},
        {IN_BODY("<include file='absent.xml'/>"), "bad.xml:2: cannot find the included file 'absent.xml'"},
        {IN_BODY("<include file='bad.xml'/>"), "bad.xml:2: the include of 'bad.xml' is circular"},
        {IN_BODY("<geom name='g' size='1'/>"), "bad.xml:2: another geom already has the name 'g'"},
        {IN_BODY("<flexcomp/>"), "bad.xml:2: <flexcomp> in <body> is not supported"},
        {IN_BODY("<joint name='first'/>\n<joint/>"), "bad.xml:2: joint 'first' moves no inertia"},
        {IN_BODY("<joint name='j' springdamper='1e-160 1'/>"),
         "bad.xml:2: joint.j.stiffness comes out as inf"},
        {"<mujoco>\n<worldbody>", "bad.xml:2: malformed XML"},
    };
    assert_faults("bad.xml", "tenon info bad.xml", FAULTS, TN_COUNT_OF(FAULTS));
}

#define IN_LINK(contents) "<robot><link name='a'>\n" contents "</link></robot>"
#define IN_JOINT(contents)                                                                                   \
    "<robot><link name='base'/><link name='b'/><joint name='j' type='revolute'>\n" contents                  \
    "<parent link='base'/><child link='b'/></joint></robot>"

Test(io_faults, urdf) {
    static const fault FAULTS[] = {
        {IN_LINK("<colision/>"), "bad.urdf:2: <link> cannot hold <colision>; did you mean 'collision'?"},
        {IN_LINK("<intertial/>"), "bad.urdf:2: <link> cannot hold <intertial>; did you mean 'inertial'?"},
        {IN_JOINT("<Origin/>"), "bad.urdf:2: <joint> cannot hold <Origin>; did you mean 'origin'?"},
        {IN_JOINT("<dynamics dampng='1'/>"),
         "bad.urdf:2: <dynamics> has no attribute 'dampng'; did you mean 'damping'?"},
        {IN_JOINT("<axis xzy='0 1 0'/>"), "bad.urdf:2: <axis> has no attribute 'xzy'; did you mean 'xyz'?"},
        {IN_JOINT("<parent link='bsae'/>"), "bad.urdf:2: there is no link 'bsae'; did you mean 'base'?"},
    };
    assert_faults("bad.urdf", "tenon info bad.urdf", FAULTS, TN_COUNT_OF(FAULTS));
    write_file("good.urdf", IN_LINK("<visual/><contact/><collision><origin/><origin/><geometry><sphere "
                                    "radius='1'/></geometry></collision>"));
    assert_contains(run_shell("tenon info good.urdf", 0).errors,
                    "good.urdf:2: <collision> has a second <origin>");
}

#define WITH_MESH(file)                                                                                      \
    MJCF("<asset><mesh name='m' file='" file "'/></asset><worldbody><geom type='mesh' "                      \
         "mesh='m'/></worldbody>")
#define CORNERS "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
#define FACET_START "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\n"

Test(io_faults, meshes) {
    static const fault OBJ[] = {
        {"", "bad.obj:1: this is not a valid OBJ file"},
        {CORNERS "v 1 2\n", "bad.obj:5: a vertex needs 3 coordinates, and has 2"},
        {CORNERS "v 1 2 3mm\n", "bad.obj:5: the coordinate '3mm' is not a finite float"},
        {CORNERS "v 1 nan 3\n", "bad.obj:5: the coordinate 'nan'"},
        {CORNERS "f 1 2 9\nf 1 2 3\n", "bad.obj:5: a face names vertex 9, and there are 4"},
        {CORNERS "f 0 1 2\n", "bad.obj:5: the corner '0' names no vertex"},
        {CORNERS "f 1 2 -5\n", "bad.obj:5: the corner '-5' names no vertex"},
        {CORNERS "f 1 2", "bad.obj:5: a face needs 3 corners, and has 2"},
    };
    static const fault STL[] = {
        {"", "bad.stl:1: this is not a valid STL file"},
        {FACET_START "endloop\nendfacet\nendsolid\n", "bad.stl:7: a facet needs 3 vertices, and has 2"},
        {FACET_START "vertex 0 1 0\nendloop\nendfacet\n", "bad.stl:8: the file is cut short"},
    };
    write_file("obj.xml", WITH_MESH("bad.obj"));
    write_file("stl.xml", WITH_MESH("bad.stl"));
    assert_faults("bad.obj", "tenon info obj.xml", OBJ, TN_COUNT_OF(OBJ));
    assert_faults("bad.stl", "tenon info stl.xml", STL, TN_COUNT_OF(STL));
    assert_contains(
        run_shell("printf 'solid%75s\\377\\377\\377\\0%50s' '' '' > bad.stl; tenon info stl.xml", 2).errors,
        "bad.stl: this is not a valid STL file: its 16777215 facets take 838860834 bytes, and it has 134");
    assert_contains(
        run_shell("printf '%80s\\1\\0\\0\\0%12s\\0\\0\\200\\177%34s' '' '' '' > bad.stl; tenon info stl.xml",
                  2)
            .errors,
        "bad.stl: facet 1 has the coordinate inf");
    assert_contains(run_shell("rm bad.stl; mkfifo bad.stl; timeout 20 tenon info stl.xml", 2).errors,
                    "is not a regular file");
}

Test(io_faults, csv) {
    static const fault FAULTS[] = {
        {"time,qpos.0\n1,0\n0,0\n", "bad.csv:3: time runs backwards"},
        {"time,qpos.0\n0,0\n1,0,5\n", "bad.csv:3: ragged row"},
        {"time,qpos.3,qpos.4,qpos.5,qpos.6\n0,1,2,3,4\n", "bad.csv:2: the quaternion"},
        {"time,qpos.0\nms,m\n0,0\n", "bad.csv:2: the unit of time is \"ms\", which Tenon does not convert"},
        {"time,qpos.0\n[s],[mm]\n0,0\n", "bad.csv:2: the unit of qpos.0 is \"[mm]\""},
        {"time,qpos.0 (nm)\n0,0\n", "bad.csv:1: column \"qpos.0 (nm)\": Tenon does not convert (nm)"},
        {"time,qpos.0\n0,0\ns,m\n", "bad.csv:3: \"s\" in column 1 (time) is not a number"},
        {"time;qpos.0\n0,5;1.234\n", "bad.csv:2: a number here has a comma"},
    };
    assert_faults("bad.csv", "tenon simulate stack.xml --start bad.csv", FAULTS, TN_COUNT_OF(FAULTS));
}

Test(io_faults, json) {
    static const fault FAULTS[] = {
        {"{\"format\": \"tenon snapshot\",\n}", "bad.json:2: malformed JSON"},
        {"{\"format\": \"tenon snapshot\", \"version\": 4, \"model\": \"\"}",
         "bad.json: the snapshot has format version 4"},
    };
    assert_faults("bad.json", "tenon simulate slider.xml --resume bad.json", FAULTS, TN_COUNT_OF(FAULTS));
    assert_contains(run_shell("printf '{\\0}\\0' > bad.json; tenon optimize bad.json", 2).errors,
                    "bad.json: this is not UTF-8 text");
}
