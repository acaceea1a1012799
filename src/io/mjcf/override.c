/* <flag override>: the options' o_margin, o_solref, o_solimp and o_friction go onto every geom and pair. */
#include "io/mjcf/part.h"

typedef struct {
    tn_geom_pair pair;
    bool is_on, is_in_series;
} override_record;

#define RECORD override_record
static const tn_attribute ROWS[] = {
    TN_NUMBER("o_margin", pair.margin),
    TN_NUMBERS("o_solref", pair.softness.solref, 1, 2),
    TN_NUMBERS("o_solimp", pair.softness.solimp, 1, 5),
    TN_NUMBERS("o_friction", pair.friction, 1, 5),
    TN_FLAG("solmix", is_in_series, "average series"),
    TN_FLAG("override", is_on, "disable enable"),
};
#undef RECORD

/* The margins of two geoms add up. */
static void write_on(tn_mjcf_editor *editor, xmlNode *node, const tn_geom_pair *pair) {
    const bool is_pair = tn_mjcf_is(node, "pair");
    const double margin = is_pair ? pair->margin : pair->margin / 2;
    tn_mjcf_set_numbers(editor, node, "margin", &margin, 1);
    tn_mjcf_set_numbers(editor, node, "solref", pair->softness.solref, 2);
    tn_mjcf_set_numbers(editor, node, "solimp", pair->softness.solimp, 5);
    tn_mjcf_set_numbers(editor, node, "friction", pair->friction + !is_pair, is_pair ? 5 : 3);
    if (is_pair) tn_mjcf_set(editor, node, "solreffriction", "0 0");
}

tn_status tn_part_override_contacts(tn_mjcf_part *part) {
    override_record record = {.pair = tn_draft_default_pair().pair};
    TN_EACH_SECTION(section, part, "option") {
        TN_EACH_WITHIN(node, section) {
            TN_TRY(tn_mjcf_read_branch(&part->editor.reader, node,
                                       &(tn_schema){ROWS, TN_COUNT_OF(ROWS), "", true}, &record));
            if (tn_mjcf_get(node, "override")) part->cause = tn_mjcf_origin(node);
            tn_mjcf_unset(node, "override");
        }
    }
    if (!record.is_on) return TN_OK;
    const double *friction = record.pair.friction;
    if (record.is_in_series || friction[0] != friction[1] || friction[3] != friction[4])
        return tn_fail_at(part->err, part->cause, "<flag> override with %s is not supported",
                          record.is_in_series ? "solmix=\"series\""
                                              : "an o_friction that differs by direction");
    TN_EACH_CHILD(section, tn_part_root(part)) {
        if (!tn_mjcf_is_among(section, "worldbody contact")) continue;
        TN_EACH_WITHIN(node, section) {
            if (tn_mjcf_is_among(node, "geom pair")) write_on(&part->editor, node, &record.pair);
        }
    }
    return tn_part_status(part);
}
