/* Whose <option> holds when a model is attached, as <compiler conflict> says. */
#include "base/number.h"
#include "io/assembly.h"
#include "io/mjcf/part.h"

static const char LEAST[] = "timestep tolerance ls_tolerance noslip_tolerance ccd_tolerance sleep_tolerance";
static const char MOST[] =
    "iterations ls_iterations noslip_iterations ccd_iterations sdf_iterations sdf_initpoints";
static const char OFF_BY_DEFAULT[] =
    "override energy fwdinv invdiscrete sleep diagexact ipc speculative primalnoslip";

/* The last <option> or <flag> that gives the attribute, or NULL. */
static xmlNode *giver(const tn_mjcf_part *part, const char *tag, const char *attribute) {
    xmlNode *last = NULL;
    TN_EACH_SECTION(section, part, "option") {
        TN_EACH_WITHIN(node, section) {
            if (tn_mjcf_is(node, tag) && tn_mjcf_get(node, attribute)) last = node;
        }
    }
    return last;
}

static bool mean_the_same(const char *a, const char *b) {
    for (double x, y; tn_number_parse(a, &x, &a) && tn_number_parse(b, &y, &b);)
        if (x != y) return false;
    return strcmp(a + strspn(a, " "), b + strspn(b, " ")) == 0;
}

/* One value for two that differ; NULL if there is none. */
static const char *merged(tn_mjcf_part *part, const xmlAttr *attribute, const char *own) {
    const char *name = (const char *)attribute->name, *other = tn_mjcf_value(attribute);
    if (tn_mjcf_is(attribute->parent, "flag"))
        return tn_word_position(OFF_BY_DEFAULT, name) >= 0 ? "enable" : "disable";
    if (strcmp(name, "actuatorgroupdisable") == 0)
        return tn_assembly_text(&part->editor, "%s %s", own, other);
    double x, y;
    if (!tn_number_parse(own, &x, NULL) || !tn_number_parse(other, &y, NULL)) return NULL;
    if (tn_word_position(LEAST, name) >= 0) return x < y ? own : other;
    if (tn_word_position(MOST, name) >= 0) return x > y ? own : other;
    return NULL;
}

static tn_status merge_attribute(tn_mjcf_part *part, const xmlAttr *attribute, tn_error *unused) {
    const char *tag = tn_mjcf_tag(attribute->parent), *name = (const char *)attribute->name,
               *other = tn_mjcf_value(attribute);
    const tn_conflict policy = part->editor.reader.conflict;
    xmlNode *node = giver(part, tag, name);
    const char *own = tn_mjcf_get(node, name);
    if (own && mean_the_same(own, other)) return TN_OK;
    if (policy == TN_CONFLICT_WARNING || (policy == TN_CONFLICT_ERROR && !own)) {
        tn_error_prefix(unused, "%s%s", name, *unused->message ? ", " : "");
        return TN_OK;
    }
    const char *value = !own ? other : policy == TN_CONFLICT_MERGE ? merged(part, attribute, own) : NULL;
    const tn_origin there = tn_mjcf_origin(attribute->parent);
    if (!value)
        return tn_fail_at(part->err, part->cause, "<%s> %s is \"%s\" here, but \"%s\" at %s:%d", tag, name,
                          own, other, there.file, there.line);
    if (!node) node = tn_part_section(part, "option");
    if (node && !tn_mjcf_is(node, tag)) node = tn_mjcf_child_or_new(&part->editor, node, tag);
    if (value != own) tn_mjcf_set(&part->editor, node, name, value);
    return TN_OK;
}

tn_status tn_part_merge_options(tn_mjcf_part *part, tn_mjcf_part *child) {
    tn_error unused = {0};
    TN_EACH_SECTION(section, child, "option") {
        TN_EACH_WITHIN(node, section) {
            for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
                TN_EACH_CHILD(searched, tn_part_root(part)) TN_TRY(tn_part_count_search(part, searched));
                TN_EACH_CHILD(searched, tn_part_root(child)) TN_TRY(tn_part_count_search(part, searched));
                if (giver(child, tn_mjcf_tag(node), (const char *)attribute->name) == node)
                    TN_TRY(merge_attribute(part, attribute, &unused));
            }
        }
    }
    if (!*unused.message) return TN_OK;
    return tn_draft_notice(part->draft, part->cause, part->err,
                           "as in MuJoCo, this model's options hold, and not the attached model's %s",
                           unused.message);
}
