/* <replicate> becomes a <frame> for each replica. */
#include <stdio.h>

#include "base/number.h"
#include "io/assembly.h"
#include "io/mjcf/references.h"
#include "model/orientation.h"

typedef struct {
    double count;
    tn_vec3 offset, euler;
    const char *separator;
} replicate_record;

#define RECORD replicate_record
static const tn_attribute REPLICATE_ROWS[] = {
    TN_NUMBER("count", count),
    TN_NUMBERS("offset", offset, 3, 3),
    TN_NUMBERS("euler", euler, 3, 3),
    TN_TEXT("sep", separator),
};
TN_SCHEMA(REPLICATE, REPLICATE_ROWS, "name childclass");
#undef RECORD

/* Room for the pose of a replica's <frame>. */
enum { FRAME_BYTES = 200 };

/* The parent body would get these once for each replica. */
static tn_status refuse_loose_joints(xmlNode *parent, tn_error *err) {
    TN_EACH_CHILD(child, parent) {
        if (tn_mjcf_is(child, "frame")) TN_TRY(refuse_loose_joints(child, err));
        if (tn_mjcf_is_among(child, "joint freejoint inertial"))
            return tn_fail_at(err, tn_mjcf_origin(child), "<%s> in <replicate> needs a <body> around it",
                              tn_mjcf_tag(child));
    }
    return TN_OK;
}

static const struct {
    const char *tags, *what;
    int limit;
} LIMITED[] = {{"body", "bodies", TN_MAX_BODIES},
               {"geom", "geoms", TN_MAX_ELEMENTS},
               {"site", "sites", TN_MAX_ELEMENTS},
               {"joint freejoint", "joints", TN_MAX_ELEMENTS},
               {"", "replicas and attachments", TN_MAX_COPIES}};
enum { REPLICAS = TN_COUNT_OF(LIMITED) - 1 };

/* `repeater` is the innermost <replicate> around `parent`, and all of them make `times` of it. */
static tn_status count_ahead(xmlNode *parent, const xmlNode *repeater, double times, double *counts,
                             tn_error *err) {
    TN_EACH_CHILD(node, parent) {
        const bool repeats = tn_mjcf_is(node, "replicate");
        const char *given = repeats ? tn_mjcf_get(node, "count") : NULL;
        double count;
        if (!given || !tn_number_parse(given, &count, NULL) || !(count >= 1)) count = 1;
        if (repeats) counts[REPLICAS] += count;
        for (int k = 0; k < TN_COUNT_OF(LIMITED); k++) {
            counts[k] += tn_mjcf_is_among(node, LIMITED[k].tags) ? times : 0;
            if ((repeats || repeater) && counts[k] > LIMITED[k].limit)
                return tn_past_limit_at(err, tn_mjcf_origin(repeats ? node : repeater), LIMITED[k].limit,
                                        LIMITED[k].what);
        }
        TN_TRY(count_ahead(node, repeats ? node : repeater, times * count, counts, err));
    }
    return TN_OK;
}

tn_status tn_part_count_replicas(tn_mjcf_part *part) {
    double counts[TN_COUNT_OF(LIMITED)] = {1}; /* The world. */
    TN_EACH_SECTION(section, part, "worldbody") TN_TRY(count_ahead(section, NULL, 1, counts, part->err));
    return TN_OK;
}

/* The followers are listed by section. */
static tn_status reserve_followers(tn_mjcf_part *part, const tn_node_list *followers, int count,
                                   size_t affix) {
    for (int i = 0, run = 0; i < followers->count; i++) {
        const xmlNode *section = followers->items[i]->parent;
        run = i > 0 && section == followers->items[i - 1]->parent ? run + 1 : 1;
        if ((double)run * count > TN_MAX_ELEMENTS)
            return tn_fail_at(part->err, part->cause, "more than %d copies in <%s>, which is the limit",
                              TN_MAX_ELEMENTS, tn_mjcf_tag(section));
        TN_TRY(tn_part_reserve(part, followers->items[i], count, affix));
    }
    return TN_OK;
}

static tn_status read_record(tn_mjcf_part *part, xmlNode *node, replicate_record *record) {
    *record = (replicate_record){.separator = ""};
    TN_TRY(tn_mjcf_read_branch(&part->editor.reader, node, &REPLICATE, record));
    TN_TRY(tn_mjcf_require(&part->editor.reader, node, "count"));
    if (record->count < 1 || record->count != floor(record->count))
        return tn_fail_at(part->err, part->cause, "<replicate> count is %g; give a whole number above 0",
                          record->count);
    TN_TRY(tn_part_count_copies(part, record->count));
    return refuse_loose_joints(node, part->err);
}

/* Replica i is turned by i times the Euler angles, and lies one offset from the last, along that one's axes.
 * Its suffix has as many digits as the count. Only the first takes part in attached keyframes. */
static void add_replicas(tn_mjcf_part *part, xmlNode *node, const replicate_record *record,
                         const tn_mjcf_selection *selection) {
    const tn_mjcf_angles *angles = &part->editor.reader.angles;
    const int count = (int)record->count, digits = snprintf(NULL, 0, "%d", count);
    const char *childclass = tn_mjcf_get(node, "childclass");
    tn_vec3 pos = {0};
    for (int i = 0; i < count && !part->editor.failed; i++) {
        const tn_vec3 euler = tn_scale(i * tn_mjcf_angle_unit(angles), record->euler);
        const tn_placement placement =
            tn_placement_of(pos, tn_quat_from_euler(angles->euler_sequence, euler));
        const tn_mjcf_renaming renaming = {
            "", tn_assembly_text(&part->editor, "%s%0*d", record->separator, digits, i), selection, NULL};
        xmlNode *frame = tn_part_insert(part, node, tn_part_new(part, node, "frame"));
        tn_assembly_place(&part->editor, frame, &placement);
        if (childclass) tn_mjcf_set(&part->editor, frame, "childclass", childclass);
        tn_part_copy_contents(part, node, frame);
        tn_mjcf_rename_copy(part, frame, &renaming);
        if (i > 0) tn_mjcf_drop_notes(frame, TN_KEY_NOTES);
        tn_mjcf_copy_followers(part, &renaming, i > 0 ? TN_KEY_NOTES : "");
        pos = tn_add(pos, tn_apply(&placement.rot, record->offset));
    }
}

static tn_status replace(tn_mjcf_part *part, xmlNode *node, const replicate_record *record,
                         const tn_mjcf_selection *selection) {
    const int count = (int)record->count;
    const size_t affix = strlen(record->separator) + (size_t)snprintf(NULL, 0, "%d", count);
    TN_TRY(tn_part_spend(part, 0, record->count * FRAME_BYTES));
    TN_TRY(tn_part_reserve(part, node, count, affix));
    TN_TRY(reserve_followers(part, &selection->followers, count, affix));
    add_replicas(part, node, record, selection);
    TN_TRY(tn_part_status(part));
    for (int i = 0; i < selection->stranded.count; i++) {
        xmlNode *stranded = selection->stranded.items[i];
        TN_TRY(tn_draft_notice(part->draft, tn_mjcf_origin(stranded), part->err,
                               "as in MuJoCo, this <%s> is left out, since it names elements both inside and "
                               "outside the <replicate> on line %d",
                               tn_mjcf_tag(stranded), part->cause.line));
        tn_mjcf_remove(stranded);
    }
    for (int i = 0; i < selection->followers.count; i++) tn_mjcf_remove(selection->followers.items[i]);
    tn_mjcf_remove(node);
    return TN_OK;
}

tn_status tn_part_replicate(tn_mjcf_part *part, xmlNode *node) {
    replicate_record record;
    TN_TRY(read_record(part, node, &record));
    tn_mjcf_selection selection;
    tn_status status = tn_mjcf_select(part, part, node, &selection);
    if (status == TN_OK) status = replace(part, node, &record, &selection);
    tn_mjcf_selection_free(&selection);
    return status;
}
