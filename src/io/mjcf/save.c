/* Saving a model by editing the document that it was read from. Each pass reads what the last one wrote, and
 * changes only what does not yet give the model's values. */
#include <stdlib.h>

#include "base/number.h"
#include "io/assembly.h"
#include "io/file.h"
#include "io/mjcf/assets.h"
#include "io/mjcf/entries.h"
#include "model/compile.h"
#include "model/inertia.h"
#include "model/law.h"
#include "model/parameters.h"

enum { MASS = 0, MOMENTS = 1, CENTRE = 4, AXES = 7, INERTIAL_NUMBERS = 11 };

/* MJCF refuses a moment above the sum of the others, so such a one is lowered here and kept under <custom>.
 */
static void inertial_numbers(const tn_body *body, double numbers[INERTIAL_NUMBERS]) {
    numbers[MASS] = body->mass;
    memcpy(numbers + MOMENTS, body->inertia, sizeof body->inertia);
    tn_inertia_bound(numbers + MOMENTS);
    tn_vec3_store(numbers + CENTRE, body->inertial.pos);
    tn_quat_store(numbers + AXES, body->inertial.quat);
}

static bool inertia_differs(const tn_mjcf_editor *editor, int body) {
    double stated[INERTIAL_NUMBERS], wanted[INERTIAL_NUMBERS];
    inertial_numbers(&editor->stated->bodies[body], stated);
    inertial_numbers(&editor->wanted->bodies[body], wanted);
    for (int i = 0; i < INERTIAL_NUMBERS; i++)
        if (stated[i] != wanted[i]) return true;
    return false;
}

static void spell_out_inertia(tn_mjcf_editor *editor, const tn_draft_item *body) {
    tn_mjcf_set_inertial(editor, tn_mjcf_node_of(body), &editor->wanted->bodies[body->index]);
}

/* Beside an <inertial>, a geom's own mass would be a second place for the body's, and one without effect. */
static void drop_geom_masses(xmlNode *parent) {
    TN_EACH_CHILD(child, parent) {
        if (tn_mjcf_is(child, "frame")) drop_geom_masses(child);
        if (!tn_mjcf_is(child, "geom")) continue;
        tn_mjcf_unset(child, "mass");
        tn_mjcf_unset(child, "density");
    }
}

static void spell_out_changed_inertias(tn_mjcf_editor *editor) {
    const tn_draft *draft = &editor->reader.draft;
    for (int b = 1; b < draft->bodies.count; b++) {
        const tn_draft_body *body = &draft->bodies.items[b];
        if (!inertia_differs(editor, body->item.index)) continue;
        spell_out_inertia(editor, &body->item);
        if (!body->has_inertial && draft->inertia_rules.source != TN_FROM_GEOMS_ALWAYS)
            drop_geom_masses(tn_mjcf_node_of(&body->item));
    }
}

/* What still differs was undone by a rule of <compiler>. Without the rules, every body needs its own. */
static void drop_inertia_rules(tn_mjcf_editor *editor) {
    static const char *const RULES[] = {"settotalmass", "boundmass", "boundinertia", "inertiafromgeom"};
    const tn_draft *draft = &editor->reader.draft;
    bool undone = false;
    for (int b = 1; b < draft->bodies.count; b++) undone |= inertia_differs(editor, b);
    if (!undone) return;
    TN_EACH_CHILD(section, tn_mjcf_root(editor)) {
        for (int i = 0; tn_mjcf_is(section, "compiler") && i < TN_COUNT_OF(RULES); i++)
            tn_mjcf_unset(section, RULES[i]);
    }
    for (int b = 1; b < draft->bodies.count; b++) {
        const tn_draft_body *body = &draft->bodies.items[b];
        spell_out_inertia(editor, &body->item);
        if (tn_inertia_is_from_geoms(&draft->inertia_rules, body))
            drop_geom_masses(tn_mjcf_node_of(&body->item));
    }
}

/* The entry "tenon:NAME" of <custom>. If there is none, a new one if it is `needed`, or else NULL. */
static xmlNode *custom_entry(tn_mjcf_editor *editor, const char *tag, const char *name, bool needed) {
    const char *full_name = tn_assembly_text(editor, "%s%s", TN_CUSTOM_PREFIX, name);
    xmlNode *entry = xmlHashLookup(editor->reader.custom_names, BAD_CAST full_name);
    if (!entry && needed) {
        entry = tn_mjcf_append(editor, tn_mjcf_child_or_new(editor, tn_mjcf_root(editor), "custom"), tag);
        tn_mjcf_set(editor, entry, "name", full_name);
    }
    return entry;
}

static void remove_entry(xmlNode *entry) {
    xmlNode *section = entry->parent;
    tn_mjcf_remove(entry);
    if (section->children == section->last && (!section->last || xmlIsBlankNode(section->last)))
        tn_mjcf_remove(section);
}

/* Only what MJCF cannot say has an entry. What a mesh's pose still lacks is rounding, or its quaternion's
 * length. */
static void write_entry(tn_mjcf_editor *editor, int parameter) {
    const tn_field *field = &tn_fields[editor->wanted->parameters[parameter].field];
    const char *name = tn_model_name(editor->wanted, TN_PARAMETER, parameter);
    const double value = tn_parameter_value(editor->wanted, parameter);
    double stated, old;
    if (tn_model_get(editor->stated, name, &stated, NULL) != TN_OK) return;
    const bool needed = value != stated && tn_word_position("pos quat", field->name) < 0;
    xmlNode *entry = custom_entry(editor, "numeric", name, needed);
    const char *given = tn_mjcf_get(entry, "data");
    if (entry && !needed && !tn_mjcf_lacks_attribute(field))
        remove_entry(entry);
    else if (!given || !tn_number_parse(given, &old, NULL) || old != value)
        tn_mjcf_set_numbers(editor, entry, "data", &value, 1);
}

static void write_custom_entries(tn_mjcf_editor *editor) {
    const tn_model *wanted = editor->wanted;
    tn_mjcf_set(editor, custom_entry(editor, "text", "law", wanted->law != editor->stated->law), "data",
                tn_law_names[wanted->law]);
    for (int p = 0; p < wanted->parameter_count; p++) write_entry(editor, p);
}

typedef void editing_pass(tn_mjcf_editor *editor);

static tn_status read_stated(tn_mjcf_reader *reader, const char *text, const char *folder, tn_model **stated,
                             tn_error *err) {
    TN_TRY(tn_mjcf_reader_start(reader, err));
    TN_TRY(tn_mjcf_open_text(text, &reader->draft, &reader->document, err));
    reader->draft.folder = folder;
    TN_TRY(tn_mjcf_read(reader));
    return tn_draft_compile(&reader->draft, stated, err);
}

/* Replace *text, which is the caller's to free, with its edited form. */
static tn_status run_pass(editing_pass *pass, const tn_model *model, const char *path, char **text,
                          bool *again, tn_error *err) {
    tn_mjcf_editor editor = {.wanted = model, .path = path};
    tn_model *stated = NULL;
    tn_status status = read_stated(&editor.reader, *text, model->text + model->folder, &stated, err);
    if (status == TN_OK) {
        editor.stated = stated;
        pass(&editor);
        const char *edited = tn_mjcf_text(editor.reader.document, &editor.reader.draft);
        free(*text);
        *text = edited && !editor.failed ? strdup(edited) : NULL;
        if (!*text) status = tn_out_of_memory(err);
    }
    tn_model_free(stated);
    tn_mjcf_reader_free(&editor.reader);
    *again = editor.again;
    return status;
}

static bool write_text(FILE *file, const void *text) {
    return fputs(text, file) != EOF;
}

tn_status tn_model_save(const tn_model *model, const char *path, tn_error *err) {
    /* One attribute can change another value, as a joint's range does through inheritrange: so rewrite twice.
     */
    static editing_pass *const PASSES[] = {tn_mjcf_rewrite_attributes, tn_mjcf_rewrite_attributes,
                                           spell_out_changed_inertias, drop_inertia_rules,
                                           write_custom_entries,       tn_mjcf_relocate_assets};
    if (!model || !path) return tn_fail(err, TN_BAD_INPUT, "the model or the path is NULL");
    char *text = strdup(model->text + model->document);
    tn_status status = text ? TN_OK : tn_out_of_memory(err);
    for (int i = 0; status == TN_OK && i < TN_COUNT_OF(PASSES); i++)
        for (bool again = true; status == TN_OK && again;)
            status = run_pass(PASSES[i], model, path, &text, &again, err);
    if (status == TN_OK) status = tn_file_replace(path, write_text, text, err);
    free(text);
    return status;
}
