/* <asset><model>. An attached model keeps its own classes, angles, folders and rules of inertia, and a
 * document has only one of each. So before its first attachment, the model is rewritten to mean the same
 * under its parent's. */
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/number.h"
#include "io/assembly.h"
#include "io/file.h"
#include "io/mjcf/assets.h"
#include "io/mjcf/part.h"

static const tn_attribute MODEL_ROWS[] = {TN_ONLY("content_type", "text/xml")};
TN_SCHEMA(MODEL, MODEL_ROWS, "name file");

/* A file is sought beside the model, then beside the included file that names it. */
static tn_status locate(tn_mjcf_part *part, const xmlNode *node, const char **path, const char **real_path) {
    const char *name = tn_mjcf_path(tn_mjcf_get(node, "file"), part->draft);
    if (!name) return tn_out_of_memory(part->err);
    const char *first = tn_path_beside(tn_mjcf_origin(tn_part_root(part)).file, name, &part->draft->arena),
               *second = tn_path_beside(part->cause.file, name, &part->draft->arena);
    if (!first || !second) return tn_out_of_memory(part->err);
    struct stat file;
    char real[PATH_MAX];
    *path = stat(first, &file) == 0 ? first : second;
    if (stat(*path, &file) != 0 || !S_ISREG(file.st_mode) || !realpath(*path, real))
        return tn_fail_at(part->err, part->cause, "cannot find the model file '%s'", *path);
    int depth = 0;
    for (const tn_mjcf_part *above = part; above; above = above->parent, depth++)
        if (above->file && strcmp(above->file, real) == 0)
            return tn_fail_at(part->err, part->cause, "the model '%s' is circular: it is an asset of itself",
                              name);
    if (depth > TN_MAX_MODEL_NESTING)
        return tn_past_limit_at(part->err, part->cause, TN_MAX_MODEL_NESTING,
                                "levels of models within models");
    *real_path = tn_draft_keep(part->draft, real);
    return *real_path ? TN_OK : tn_out_of_memory(part->err);
}

static tn_status read_child(tn_mjcf_part *part, xmlNode *node, tn_mjcf_part *child) {
    tn_mjcf_reader *reader = &child->editor.reader;
    const char *path;
    TN_TRY(tn_mjcf_reader_start(reader, part->err));
    TN_TRY(tn_mjcf_read_leaf(reader, node, &MODEL, node, NULL));
    TN_TRY(tn_mjcf_require(reader, node, "file"));
    TN_TRY(locate(part, node, &path, &child->file));
    TN_TRY(tn_mjcf_open_asset(path, part->draft, &part->totals->parsed, &reader->document, part->err));
    const xmlNode *root = tn_part_root(child);
    if (!tn_mjcf_is(root, "mujoco"))
        return tn_fail_at(part->err, part->cause, "attaching a URDF file, such as '%s', is not supported",
                          path);
    TN_TRY(tn_part_expand_copies(child));
    const char *name = tn_mjcf_get(node, "name");
    if (!name) name = tn_mjcf_get(root, "model");
    if (!name) name = "MuJoCo Model";
    if (xmlHashLookup(part->models, BAD_CAST name))
        return tn_fail_at(part->err, part->cause, "another model already has the name '%s'", name);
    return tn_xml_hash_add(part->models, name, child) ? TN_OK : tn_out_of_memory(part->err);
}

tn_status tn_part_read_models(tn_mjcf_part *part) {
    TN_EACH_SECTION(section, part, "asset") {
        for (xmlNode *node = tn_mjcf_next_tagged(xmlFirstElementChild(section), "model"), *next; node;
             node = next) {
            part->cause = tn_mjcf_origin(node);
            if (++part->totals->models > TN_MAX_MODELS)
                return tn_past_limit_at(part->err, part->cause, TN_MAX_MODELS, "models among the assets");
            tn_mjcf_part *child = tn_arena_array(&part->draft->arena, tn_mjcf_part, 1);
            if (part->draft->arena.failed) return tn_out_of_memory(part->err);
            *child = (tn_mjcf_part){
                .draft = part->draft, .totals = part->totals, .parent = part, .err = part->err};
            const tn_status status = read_child(part, node, child);
            if (status != TN_OK) tn_part_free(child);
            TN_TRY(status);
            next = tn_mjcf_next_tagged(xmlNextElementSibling(node), "model");
            tn_mjcf_remove(node);
        }
    }
    return TN_OK;
}

/* Make the top-level defaults a class like any other, so that an attached class beside it inherits nothing.
 * Each further <default> section changes only what comes after it, as a class within the last does. */
static void nest_defaults(tn_mjcf_part *part, const char *name) {
    xmlNode *root = tn_part_root(part), *first = tn_part_section(part, "default");
    if (!first) return;
    first = tn_mjcf_next_tagged(xmlFirstElementChild(root), "default");
    xmlNode *holder = tn_part_insert(part, first, tn_part_new(part, first, "default"));
    for (int serial = 1; first && holder; serial++) {
        xmlNode *next = tn_mjcf_next_tagged(xmlNextElementSibling(first), "default");
        tn_mjcf_set(&part->editor, first, "class",
                    next ? tn_assembly_text(&part->editor, "%s.%d", name, serial) : name);
        tn_part_move(part, first, holder);
        holder = first;
        first = next;
    }
}

/* Name the class on each element that had it by default. */
static void assign_class(tn_mjcf_part *part, const char *name) {
    TN_EACH_CHILD(section, tn_part_root(part)) {
        if (!tn_mjcf_is_among(section, "worldbody asset contact tendon equality actuator")) continue;
        TN_EACH_WITHIN(node, section) {
            if (tn_mjcf_has_value(node, "class", "main")) tn_mjcf_set(&part->editor, node, "class", name);
            if (tn_mjcf_has_value(node, "childclass", "main"))
                tn_mjcf_set(&part->editor, node, "childclass", name);
            if (node->parent != section || tn_mjcf_is_among(node, "attach hfield skin exclude") ||
                tn_mjcf_get(node, "class") || tn_mjcf_get(node, "childclass"))
                continue;
            tn_mjcf_set(&part->editor, node,
                        tn_mjcf_is_among(node, "body frame replicate") ? "childclass" : "class", name);
        }
    }
}

static bool has_class(const tn_mjcf_part *part, const char *name) {
    TN_EACH_SECTION(section, part, "default") {
        TN_EACH_WITHIN(node, section) {
            if (tn_mjcf_has_value(node, "class", name)) return true;
        }
    }
    return false;
}

static void shield_from_own_defaults(tn_mjcf_part *part) {
    bool has_any = false;
    TN_EACH_SECTION(section, part, "default") {
        TN_EACH_CHILD(child, section) has_any |= !tn_mjcf_is(child, "default");
    }
    if (!has_any) return;
    part->main_class = "own";
    while (has_class(part, part->main_class) && !part->editor.failed && strlen(part->main_class) < 100)
        part->main_class = tn_assembly_text(&part->editor, "%s+", part->main_class);
    nest_defaults(part, part->main_class);
    assign_class(part, part->main_class);
}

static tn_status orientation_to_quat(tn_mjcf_part *child, xmlNode *node) {
    typedef struct {
        tn_mjcf_pose pose;
    } posed;
#define RECORD posed
    static const tn_attribute ROWS[] = {TN_POSE_ROWS};
#undef RECORD
    tn_mjcf_reader *reader = &child->editor.reader;
    posed record = {0};
    tn_placement placement;
    TN_TRY(tn_mjcf_read_branch(reader, node, &(tn_schema){ROWS, TN_COUNT_OF(ROWS), "", true}, &record));
    TN_TRY(tn_mjcf_pose_complete(&record.pose, node, child->err));
    TN_TRY(tn_mjcf_pose_resolve(&record.pose, &reader->angles, node, &placement, child->err));
    tn_mjcf_set_orientation(&child->editor, node, placement.quat);
    return TN_OK;
}

static void write_angles(tn_mjcf_part *child, xmlNode *node, const char *attribute, const double *angles,
                         int count, double unit) {
    if (angles[0] != 0 || angles[count - 1] != 0)
        tn_mjcf_set_scaled(&child->editor, node, attribute, angles, count, unit);
}

static tn_status convert_angles(tn_mjcf_part *child, const tn_mjcf_angles *wanted, const tn_draft *survey) {
    const tn_mjcf_angles *own = &child->editor.reader.angles;
    if (own->in_degrees == wanted->in_degrees && strcmp(own->euler_sequence, wanted->euler_sequence) == 0)
        return TN_OK;
    TN_EACH_WITHIN(node, tn_part_root(child)) {
        if (tn_mjcf_get(node, "euler") || tn_mjcf_get(node, "axisangle"))
            TN_TRY(orientation_to_quat(child, node));
    }
    for (int j = 0; own->in_degrees != wanted->in_degrees && j < survey->joints.count; j++) {
        const tn_joint *joint = &survey->joints.items[j].joint;
        xmlNode *node = tn_mjcf_node_of(&survey->joints.items[j].item);
        const double unit = tn_mjcf_joint_unit(wanted, joint);
        write_angles(child, node, "range", joint->limit.range, 2, unit);
        write_angles(child, node, "ref", &joint->reference, 1, unit);
        write_angles(child, node, "springref", &joint->spring_reference, 1, unit);
    }
    return TN_OK;
}

/* What needs the classes' values resolved. */
static tn_status convert_elements(const tn_mjcf_part *part, tn_mjcf_part *child,
                                  const tn_mjcf_reader *survey) {
    const tn_mjcf_reader *parent = &part->editor.reader;
    for (int g = 0; survey->fit_to_bounds != parent->fit_to_bounds && g < survey->draft.geoms.count; g++) {
        const tn_draft_geom *geom = &survey->draft.geoms.items[g];
        const tn_mjcf_source *source = geom->item.source;
        const tn_mjcf_geom *defaults = &source->scope.defaults->geom;
        const bool is_mesh = tn_mjcf_get(source->node, "type")
                                 ? tn_mjcf_has_value(source->node, "type", "mesh")
                                 : defaults->draft.geom.type == TN_MESH;
        if (!is_mesh && (defaults->mesh || tn_mjcf_get(source->node, "mesh")))
            return tn_fail_at(part->err, geom->item.origin,
                              "fitting a <geom> with another fitaabb than that of %s is not supported",
                              part->cause.file);
    }
    return convert_angles(child, &parent->angles, &survey->draft);
}

static bool weigh_alike(const tn_mjcf_reader *a, const tn_mjcf_reader *b) {
    const tn_inertia_rules *x = &a->draft.inertia_rules, *y = &b->draft.inertia_rules;
    return x->source == y->source && x->least_mass == y->least_mass && x->least_inertia == y->least_inertia &&
           x->balance == y->balance && a->inertia_groups[0] == b->inertia_groups[0] &&
           a->inertia_groups[1] == b->inertia_groups[1];
}

static tn_status keep_masses(tn_mjcf_part *part, tn_mjcf_part *child) {
    const tn_inertia_rules *rules = &part->editor.reader.draft.inertia_rules;
    if (weigh_alike(&part->editor.reader, &child->editor.reader) && !child->has_foreign_masses) return TN_OK;
    part->has_foreign_masses |=
        rules->source == TN_FROM_GEOMS_ALWAYS || rules->least_mass > 0 || rules->least_inertia > 0;
    TN_TRY(tn_part_scale(child));
    return tn_part_settle_masses(child);
}

static void keep_unaligned(tn_mjcf_part *child) {
    TN_EACH_WITHIN(node, tn_part_root(child)) {
        if (tn_mjcf_is(node, "freejoint")) tn_mjcf_set(&child->editor, node, "align", "false");
    }
}

tn_status tn_part_adapt(tn_mjcf_part *part, tn_mjcf_part *child) {
    tn_mjcf_reader *parent = &part->editor.reader, survey;
    child->cause = part->cause;
    TN_TRY(tn_part_merge_options(part, child));
    TN_TRY(keep_masses(part, child));
    TN_TRY(tn_part_align_free(child));
    if (parent->aligns_free) keep_unaligned(child);
    TN_TRY(tn_part_split_keys(child));
    tn_status status = tn_part_survey(child, TN_READ_LAYOUT, &survey);
    if (status == TN_OK) status = convert_elements(part, child, &survey);
    tn_part_survey_free(&survey);
    TN_TRY(status);
    if (child->editor.reader.auto_limits && !parent->auto_limits) tn_part_unset_compiler(part, "autolimits");
    if (parent->strip_paths) tn_mjcf_strip_paths(&part->editor);
    tn_mjcf_rebase_assets(&child->editor, parent);
    tn_part_join_worlds(child);
    child->main_class = "main";
    nest_defaults(child, "main");
    assign_class(child, "main");
    if (xmlHashSize(part->prefixes) == 0) shield_from_own_defaults(part);
    TN_TRY(tn_part_status(child));
    TN_TRY(tn_part_status(part));
    TN_TRY(tn_part_check_nesting(child, tn_part_root(child)));
    return xmlHashSize(part->prefixes) == 0 ? tn_part_check_nesting(part, tn_part_root(part)) : TN_OK;
}
