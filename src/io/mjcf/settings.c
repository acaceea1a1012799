/* <compiler>, <option>, <custom> and <keyframe>. */
#include "io/mjcf/reader.h"
#include "model/law.h"

/* Each sweep is kept for the adjoint. */
enum { MOST_NOSLIP_ITERATIONS = 10000 };

#define RECORD tn_mjcf_reader
static const tn_attribute COMPILER_ROWS[] = {
    TN_KEYWORD("angle", angles.in_degrees, "radian degree"),
    TN_TEXT("eulerseq", angles.euler_sequence),
    TN_KEYWORD("autolimits", auto_limits, "false true"),
    TN_KEYWORD("inertiafromgeom", draft.inertia_rules.source, TN_CHOICES),
    TN_INTEGERS("inertiagrouprange", inertia_groups, 2),
    TN_NUMBER("boundmass", draft.inertia_rules.least_mass),
    TN_NUMBER("boundinertia", draft.inertia_rules.least_inertia),
    TN_KEYWORD("balanceinertia", draft.inertia_rules.balance, "false true"),
    TN_NUMBER("settotalmass", draft.inertia_rules.total_mass),
    TN_TEXT("meshdir", mesh_folder),
    TN_TEXT("texturedir", texture_folder),
    TN_FLAG("strippath", strip_paths, "false true"),
    TN_FLAG("fitaabb", fit_to_bounds, "false true"),
    TN_ONLY("coordinate", "local | global"),
    TN_FLAG("fusestatic", fuses_static, "false true"),
    TN_FLAG("alignfree", aligns_free, "false true"),
    TN_KEYWORD("conflict", conflict, "warning merge error"),
};
TN_SCHEMA(COMPILER, COMPILER_ROWS,
          "assetdir discardvisual saveinertial savecompiled savecanonical passthrough usethread");

static const tn_attribute OPTION_ROWS[] = {
    TN_NUMBER("timestep", draft.options.timestep),
    TN_NUMBERS("gravity", draft.options.gravity, 3, 3),
    TN_NUMBER("impratio", draft.options.impratio),
    TN_KEYWORD("cone", draft.options.cone, "pyramidal elliptic"),
    TN_KEYWORD("integrator", draft.options.integrator, "Euler RK4 implicitfast implicit discrete"),
    TN_NUMBER("density", draft.options.density),
    TN_NUMBER("viscosity", draft.options.viscosity),
    TN_NUMBERS("magnetic", draft.options.magnetic, 3, 3),
    TN_NUMBERS("wind", draft.options.wind, 3, 3),
    TN_NUMBER_LIST("actuatorgroupdisable", disabled_groups),
    TN_INTEGERS("noslip_iterations", draft.options.noslip.iterations, 1),
    TN_NUMBER("noslip_tolerance", draft.options.noslip.tolerance),
    TN_NUMBERS("o_friction", draft.options.override.friction, 1, 5),
    TN_NUMBERS("o_solref", draft.options.override.softness.solref, 1, 2),
    TN_NUMBERS("o_solimp", draft.options.override.softness.solimp, 1, 5),
    TN_NUMBER("o_margin", draft.options.override.margin),
    TN_KEYWORD("fricmix", draft.options.friction_mix, "max geometric min"),
    TN_KEYWORD("solmix", draft.options.softness_mix, "average series"),
};
/* Passed over: the tuning of MuJoCo's own solvers, and what acts only with something that is refused. */
TN_SCHEMA(OPTION, OPTION_ROWS,
          "solver iterations tolerance ls_iterations ls_tolerance jacobian ccd_iterations ccd_tolerance "
          "sdf_iterations sdf_initpoints sleep_tolerance");

#define SWITCH(name, member) TN_FLAG(name, draft.options.disabled.member, "enable disable")
static const tn_attribute FLAG_ROWS[] = {
    TN_FLAG("constraint", constraints_disabled, "enable disable"),
    SWITCH("contact", contact),
    SWITCH("equality", equality),
    SWITCH("frictionloss", friction_loss),
    SWITCH("limit", limit),
    SWITCH("spring", spring),
    SWITCH("damper", damper),
    SWITCH("gravity", gravity),
    SWITCH("actuation", actuation),
    SWITCH("clampctrl", clamp_ctrl),
    SWITCH("filterparent", filter_parent),
    SWITCH("refsafe", refsafe),
    SWITCH("eulerdamp", euler_damp),
    SWITCH("multiccd", multiccd),
    SWITCH("island", island),
    SWITCH("midphase", midphase),
    TN_FLAG("override", draft.options.enabled.override, "disable enable"),
    TN_ONLY("sleep", "disable | enable"),
    TN_FLAG("diagexact", draft.options.enabled.exact_diagonal, "disable enable"),
    TN_ONLY("ipc", "disable | enable"),
    TN_ONLY("speculative", "disable | enable"),
    TN_FLAG("primalnoslip", primal_noslip, "disable enable"),
};
TN_SCHEMA(FLAG, FLAG_ROWS, "warmstart autoreset energy fwdinv invdiscrete sensor nativeccd");

static const tn_attribute LAW_ROWS[] = {
    TN_KEYWORD("data", draft.options.law, TN_LAW_WORDS),
};
TN_SCHEMA(LAW, LAW_ROWS, "name");
static const tn_attribute FORMAT_ROWS[] = {TN_FLAG("data", is_format_1, "2 1")};
TN_SCHEMA(FORMAT, FORMAT_ROWS, "name");
#undef RECORD

#define RECORD tn_mjcf_entry
static const tn_attribute ENTRY_ROWS[] = {
    TN_NUMBER("data", value),
};
TN_SCHEMA(ENTRY, ENTRY_ROWS, "name size");
#undef RECORD

#define RECORD tn_draft_key
static const tn_attribute KEY_ROWS[] = {
    TN_NUMBER_LIST("qpos", given[TN_QPOS]),
    TN_NUMBER_LIST("qvel", given[TN_QVEL]),
    TN_NUMBER_LIST("act", given[TN_ACT]),
    TN_NUMBER_LIST("ctrl", given[TN_CTRL]),
    TN_NUMBER_LIST("mpos", mocap_pos),
    TN_NUMBER_LIST("mquat", mocap_quat),
    TN_REFUSED("plastic"),
};
TN_SCHEMA(KEY, KEY_ROWS, "name time");
#undef RECORD

tn_status tn_mjcf_read_compiler(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_mjcf_child CHILDREN[] = {{"lengthrange", tn_mjcf_read_length_search}, {0}};
    if (tn_mjcf_get(node, "assetdir"))
        reader->mesh_folder = reader->texture_folder = tn_mjcf_get(node, "assetdir");
    TN_TRY(tn_mjcf_read_branch(reader, node, &COMPILER, reader));
    reader->mesh_folder = tn_mjcf_path(reader->mesh_folder, &reader->draft);
    reader->texture_folder = tn_mjcf_path(reader->texture_folder, &reader->draft);
    if (!reader->mesh_folder || !reader->texture_folder) return tn_out_of_memory(reader->err);
    const char *sequence = reader->angles.euler_sequence;
    if (strlen(sequence) != 3 || strspn(sequence, "xyzXYZ") != 3)
        return tn_fail_at(reader->err, tn_mjcf_origin(node),
                          "<compiler> eulerseq is '%s'; give three of the letters x, y, z, X, Y and Z",
                          sequence);
    return tn_mjcf_read_children(reader, node, CHILDREN, scope);
}

static tn_status read_flag(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    (void)scope;
    TN_TRY(tn_mjcf_read_leaf(reader, node, &FLAG, reader, NULL));
    tn_disabled *disabled = &reader->draft.options.disabled;
    if (reader->constraints_disabled)
        disabled->contact = disabled->equality = disabled->friction_loss = disabled->limit = true;
    return TN_OK;
}

tn_status tn_mjcf_read_option(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_mjcf_child CHILDREN[] = {{"flag", read_flag}, {0}};
    if (node->properties) reader->draft.options_origin = tn_mjcf_origin(node);
    TN_TRY(tn_mjcf_read_branch(reader, node, &OPTION, reader));
    if (tn_mjcf_get(node, "solver"))
        reader->draft.options.enabled.dual_solver = tn_mjcf_has_value(node, "solver", "PGS");
    const tn_noslip_options *noslip = &reader->draft.options.noslip;
    if (noslip->iterations < 0 || noslip->iterations > MOST_NOSLIP_ITERATIONS)
        return tn_fail_at(reader->err, tn_mjcf_origin(node), "<option> noslip_iterations is %d; give 0 to %d",
                          noslip->iterations, MOST_NOSLIP_ITERATIONS);
    if (!(noslip->tolerance >= 0))
        return tn_fail_at(reader->err, tn_mjcf_origin(node),
                          "<option> noslip_tolerance is %g; give 0 or more", noslip->tolerance);
    return tn_mjcf_read_children(reader, node, CHILDREN, scope);
}

static tn_status read_custom_entry(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    const char *name = tn_mjcf_get(node, "name");
    if (!name || strncmp(name, TN_CUSTOM_PREFIX, strlen(TN_CUSTOM_PREFIX)) != 0) return TN_OK;
    const tn_schema *setting = strcmp(name, TN_CUSTOM_LAW) == 0      ? &LAW
                               : strcmp(name, TN_CUSTOM_FORMAT) == 0 ? &FORMAT
                                                                     : NULL;
    if (!tn_mjcf_is(node, setting ? "text" : "numeric") || !tn_mjcf_get(node, "data"))
        return tn_fail_at(reader->err, tn_mjcf_origin(node),
                          "'%s' is neither <text name=\"" TN_CUSTOM_LAW "\" data=\"LAW\"/> nor <numeric "
                          "name=\"" TN_CUSTOM_PREFIX "PARAMETER\" data=\"VALUE\"/>",
                          name);
    if (xmlHashLookup(reader->custom_names, BAD_CAST name))
        return tn_fail_at(reader->err, tn_mjcf_origin(node), "another custom entry already has the name '%s'",
                          name);
    if (!tn_xml_hash_add(reader->custom_names, name, node)) return tn_out_of_memory(reader->err);
    if (setting) return tn_mjcf_read_leaf(reader, node, setting, reader, NULL);
    tn_mjcf_entry entry = {0};
    TN_TRY(tn_mjcf_describe(reader, node, scope, &entry.item));
    TN_TRY(tn_mjcf_read_leaf(reader, node, &ENTRY, &entry, NULL));
    entry.item.name = name + strlen(TN_CUSTOM_PREFIX);
    return tn_list_push(&reader->entries, entry) ? TN_OK : tn_out_of_memory(reader->err);
}

tn_status tn_mjcf_read_custom(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_mjcf_child CHILDREN[] = {{"numeric text tuple", read_custom_entry}, {0}};
    return tn_mjcf_read_children(reader, node, CHILDREN, scope);
}

static tn_status read_key(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    tn_draft_key key = {0};
    TN_TRY(tn_mjcf_describe(reader, node, scope, &key.item));
    TN_TRY(tn_mjcf_read_leaf(reader, node, &KEY, &key, NULL));
    return tn_list_push(&reader->draft.keys, key) ? TN_OK : tn_out_of_memory(reader->err);
}

tn_status tn_mjcf_read_keyframes(tn_mjcf_reader *reader, xmlNode *node, tn_mjcf_scope scope) {
    static const tn_mjcf_child CHILDREN[] = {{"key", read_key}, {0}};
    return tn_mjcf_read_children(reader, node, CHILDREN, scope);
}
