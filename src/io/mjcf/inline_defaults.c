/* An element cannot override its class's fromto. So before such an element's pose is written, that attribute
 * moves from the class to all that inherit it. */
#include "io/mjcf/edit.h"

bool tn_mjcf_inline_default_pose(tn_mjcf_editor *editor, tn_kind kind, const tn_mjcf_pose *inherited) {
    const char *value = tn_mjcf_get(inherited->fromto_source, "fromto");
    if (!value) return inherited->fromto_source != NULL;
    const tn_draft *draft = &editor->reader.draft;
    const tn_item_list list = kind == TN_GEOM ? TN_ITEMS(kind, draft->geoms) : TN_ITEMS(kind, draft->sites);
    for (int i = 0; i < list.count; i++) {
        const tn_mjcf_source *source = tn_item_at(list, i)->source;
        const tn_mjcf_class *defaults = source->scope.defaults;
        const tn_mjcf_pose *pose = kind == TN_GEOM ? &defaults->geom.pose : &defaults->site.pose;
        if (pose->fromto_source == inherited->fromto_source && !tn_mjcf_get(source->node, "fromto"))
            tn_mjcf_set(editor, source->node, "fromto", value);
    }
    tn_mjcf_unset((xmlNode *)inherited->fromto_source, "fromto");
    editor->again = true;
    return true;
}
