#include "io/mjcf/entries.h"

#include "base/number.h"
#include "model/inertia.h"
#include "model/parameters.h"

/* Fields of which a saved model may hold a copy beside the attribute: one that is more exact, or that goes
 * beyond what the attribute can take. The attribute is the one that people edit. */
static const char COPIED[] = "ref springref range pos axis quat size inertia biasprm";
/* How far an attribute may lie from its copy after a way through degrees, a <frame> or a mesh's own frame. */
static const double ROUNDING = 1e-12;

/* The attributes that can give a field, where they are not the one of its own name. */
static const struct {
    const char *fields, *attributes;
    int skipped; /* How many of the attribute's numbers come before the field. */
} SPELLINGS[] = {
    {"pos", "pos fromto", 0},
    {"size", "size fromto", 0},
    {"quat", "quat axisangle xyaxes zaxis euler fromto", -3},
    {"torsional_friction", "friction", 1},
    {"rolling_friction", "friction", 2},
    {"relpos relquat", "relpose", 0},
    {"timeconst", "timeconst dynprm", 0},
    {"gainprm", "gainprm area diameter", 0},
    {"biasprm", "biasprm bias", 0},
    {"springlength", "springlength", -1},
};

/* One parameter, as the attributes give it and as the entries do. */
typedef struct {
    const tn_field *field;
    int component;
    const double *stated, *entered; /* The whole field. */
    const tn_geom *geom;            /* If the field is a geom's. */
    const xmlNode *node;            /* The element that gives it in an attribute; NULL if none does. */
} conflict;

static bool gives(const xmlNode *node, const char *field, int component) {
    const char *attributes = field;
    for (int s = 0; s < TN_COUNT_OF(SPELLINGS); s++) {
        if (tn_word_position(SPELLINGS[s].fields, field) < 0) continue;
        attributes = SPELLINGS[s].attributes;
        component += SPELLINGS[s].skipped;
    }
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next)
        if (tn_word_position(attributes, (const char *)attribute->name) >= 0 &&
            tn_word_count(tn_mjcf_value(attribute)) > (component > 0 ? component : 0))
            return true;
    return false;
}

static xmlNode *node_of(const tn_draft *draft, tn_kind kind, int element) {
    const tn_item_list lists[] = {
        TN_ITEMS(TN_BODY, draft->bodies),          TN_ITEMS(TN_JOINT, draft->joints),
        TN_ITEMS(TN_GEOM, draft->geoms),           TN_ITEMS(TN_SITE, draft->sites),
        TN_ITEMS(TN_TENDON, draft->tendons),       TN_ITEMS(TN_EQUALITY, draft->equalities),
        TN_ITEMS(TN_HFIELD, draft->height_fields), TN_ITEMS(TN_PAIR, draft->pairs),
        TN_ITEMS(TN_ACTUATOR, draft->actuators)};
    const tn_item_list *list = lists;
    while (list->kind != kind) list++;
    int position = 0;
    while (tn_item_at(*list, position)->index != element) position++;
    return ((const tn_mjcf_source *)tn_item_at(*list, position)->source)->node;
}

/* A default class does not count: an element's own value may differ from its class's. */
static const xmlNode *find_source_element(const tn_mjcf_reader *reader, const tn_parameter *parameter) {
    const tn_field *field = &tn_fields[parameter->field];
    const bool is_option = field->kind == TN_OPTIONS;
    xmlNode *node = is_option ? xmlDocGetRootElement(reader->document)
                              : node_of(&reader->draft, field->kind, parameter->element);
    const bool is_inertial = tn_word_position("mass com inertia iquat", field->name) >= 0;
    int term = 0;
    TN_EACH_CHILD(child, node) {
        if (is_option && tn_mjcf_is(child, "option") && gives(child, strchr(field->name, '.') + 1, 0))
            return child;
        if (is_inertial && tn_mjcf_is(child, "inertial")) return child;
        if (field->length == TN_PER_TERM && term++ == parameter->component) return child;
    }
    return gives(node, field->name, parameter->component) ? node : NULL;
}

/* A quaternion's length and sign say nothing, and a fromto gives only the z axis. */
static bool is_same_rotation(const conflict *r) {
    const tn_mat3 stated = tn_quat_matrix(tn_quat_unit(tn_quat_load(r->stated))),
                  entered = tn_quat_matrix(tn_quat_unit(tn_quat_load(r->entered)));
    for (int k = tn_mjcf_get(r->node, "fromto") ? 2 : 0; k < 3; k++)
        if (!(tn_norm(tn_sub(stated.axis[k], entered.axis[k])) <= ROUNDING)) return false;
    return true;
}

/* Whether the attribute comes as near to the entry as it can. */
static bool agree(const conflict *r) {
    const char *name = r->field->name;
    const int k = r->component;
    if (strcmp(name, "quat") == 0) return is_same_rotation(r);
    if (strcmp(name, "inertia") == 0) {
        double moments[3] = {r->entered[0], r->entered[1], r->entered[2]};
        tn_inertia_bound(moments);
        return moments[k] == r->stated[k];
    }
    /* A fromto gives a box one width, and a third bias above 0 would be read as a damping ratio. */
    if (r->geom && strcmp(name, "size") == 0 && k == 1 && tn_mjcf_get(r->node, "fromto") &&
        tn_shape_size_count(r->geom->type) == 3)
        return true;
    if (strcmp(name, "biasprm") == 0 && k == 2 && r->stated[k] == 0 && r->entered[k] > 0) return true;
    return fabs(r->stated[k] - r->entered[k]) <= ROUNDING * tn_max(1, fabs(r->entered[k]));
}

static tn_status settle(tn_mjcf_reader *reader, const tn_mjcf_entry *entry, const conflict *r, bool *counts) {
    *counts = !r->node || agree(r);
    if (*counts) return TN_OK;
    const tn_origin there = tn_mjcf_origin(r->node);
    const bool is_backward = strcmp(r->field->name, "springlength") == 0 && r->entered[0] > r->entered[1];
    const char *outcome = is_backward ? "the entry is used, since MJCF has no backward springlength"
                          : tn_word_position(COPIED, r->field->name) >= 0 ? "that is used"
                                                                          : NULL;
    char values[2][TN_NUMBER_SIZE];
    tn_error text;
    tn_error_write(&text, TN_CUSTOM_PREFIX "%s is %s, but the <%s> on line %d gives %s; %s", entry->item.name,
                   tn_number_format(values[0], entry->value), tn_mjcf_tag(r->node), there.line,
                   tn_number_format(values[1], r->stated[r->component]), outcome ? outcome : "delete one");
    if (!outcome) return tn_fail_at(reader->err, entry->item.origin, "%s", text.message);
    *counts = is_backward;
    return tn_draft_notice(&reader->draft, entry->item.origin, reader->err, "%s", text.message);
}

static tn_status settle_all(tn_mjcf_reader *reader, const tn_model *stated, tn_model *entered) {
    tn_mjcf_entry *entries = reader->entries.items;
    for (int e = 0; e < reader->entries.count; e++) {
        if (tn_model_find(stated, TN_PARAMETER, entries[e].item.name, &entries[e].item.index, reader->err) !=
            TN_OK) {
            tn_origin_prefix(reader->err, entries[e].item.origin);
            return TN_BAD_INPUT;
        }
        ((double *)entered)[stated->parameters[entries[e].item.index].slot] = entries[e].value;
    }
    int kept = 0;
    for (int e = 0; e < reader->entries.count; e++) {
        const tn_parameter *parameter = &stated->parameters[entries[e].item.index];
        const tn_field *field = &tn_fields[parameter->field];
        const int component = field->length == TN_PER_TERM ? 0 : parameter->component,
                  first = parameter->slot - component;
        const conflict r = {field,
                            component,
                            (const double *)stated + first,
                            (const double *)entered + first,
                            field->kind == TN_GEOM ? &stated->geoms[parameter->element] : NULL,
                            tn_mjcf_lacks_attribute(field) ? NULL : find_source_element(reader, parameter)};
        bool counts;
        TN_TRY(settle(reader, &entries[e], &r, &counts));
        if (counts) entries[kept++] = entries[e];
    }
    reader->entries.count = kept;
    return TN_OK;
}

/* The attribute of a height field cannot hold any elevations, since it is scaled to run from 0 to 1. */
bool tn_mjcf_lacks_attribute(const tn_field *field) {
    if (field->length == TN_PER_SAMPLE) return true;
    return field->kind == TN_GEOM && tn_word_position("stiffness dissipation restitution", field->name) >= 0;
}

tn_status tn_mjcf_settle_entries(tn_mjcf_reader *reader, const tn_model *stated) {
    if (reader->entries.count == 0) return TN_OK;
    tn_model *entered = NULL;
    TN_TRY(tn_model_copy(stated, &entered, reader->err));
    const tn_status status = settle_all(reader, stated, entered);
    tn_model_free(entered);
    return status;
}

tn_status tn_mjcf_store_entries(const tn_mjcf_reader *reader, tn_model *model) {
    for (int e = 0; e < reader->entries.count; e++) {
        const tn_mjcf_entry *entry = &reader->entries.items[e];
        if (tn_parameter_store(model, entry->item.index, entry->value, reader->err) == TN_OK) continue;
        tn_origin_prefix(reader->err, entry->item.origin);
        return TN_BAD_INPUT;
    }
    return TN_OK;
}
