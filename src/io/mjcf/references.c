#include "io/mjcf/references.h"

#include <stdio.h>
#include <stdlib.h>

/* The sections whose elements follow a copy, each after those that it may name. */
static const char *const FOLLOWING[] = {"contact", "tendon", "equality", "actuator", "sensor", "custom"};
/* As in MuJoCo, only the copies in these may still name something that was not copied. */
static const char TOLERANT[] = "contact tendon sensor";
static const char ASSETS[] = "mesh hfield material texture instance";

static const struct {
    const char *attribute, *kind;
} REFERENCES[] = {
    {"body", "body"},       {"body1", "body"},        {"body2", "body"},          {"subtree1", "body"},
    {"subtree2", "body"},   {"target", "body"},       {"joint", "joint"},         {"joint1", "joint"},
    {"joint2", "joint"},    {"geom", "geom"},         {"jointinparent", "joint"}, {"geom1", "geom"},
    {"geom2", "geom"},      {"site", "site"},         {"site1", "site"},          {"site2", "site"},
    {"refsite", "site"},    {"cranksite", "site"},    {"slidersite", "site"},     {"sidesite", "site"},
    {"tendon", "tendon"},   {"tendon1", "tendon"},    {"tendon2", "tendon"},      {"actuator", "actuator"},
    {"camera", "camera"},   {"mesh", "mesh"},         {"hfield", "hfield"},       {"material", "material"},
    {"texture", "texture"}, {"instance", "instance"}, {"class", "class"},         {"childclass", "class"},
};

const char *tn_mjcf_kind_named(const xmlAttr *attribute) {
    const char *name = (const char *)attribute->name;
    if (!*tn_mjcf_value(attribute)) return NULL;
    if (strcmp(name, "objname") == 0 || strcmp(name, "refname") == 0) {
        const char *kind = tn_mjcf_get(attribute->parent, *name == 'o' ? "objtype" : "reftype");
        return kind && strcmp(kind, "xbody") == 0 ? "body" : kind;
    }
    for (int r = 0; r < TN_COUNT_OF(REFERENCES); r++)
        if (*name == *REFERENCES[r].attribute && strcmp(name, REFERENCES[r].attribute) == 0)
            return REFERENCES[r].kind;
    return NULL;
}

/* The kind of element that this is, to those that name it. */
static const char *kind_of(const xmlNode *node) {
    if (tn_mjcf_is(node, "freejoint")) return "joint";
    return tn_mjcf_tag(tn_mjcf_is_among(node->parent, "tendon equality actuator sensor") ? node->parent
                                                                                         : node);
}

bool tn_mjcf_names_have(xmlHashTable *names, const char *kind, const char *name) {
    return xmlHashLookup2(names, BAD_CAST name, BAD_CAST kind) != NULL;
}

bool tn_mjcf_names_add(xmlHashTable *names, const char *kind, const char *name) {
    if (!name || tn_mjcf_names_have(names, kind, name)) return true;
    tn_xml_watch watch;
    tn_xml_watch_begin(&watch);
    const bool added = xmlHashAddEntry2(names, BAD_CAST name, BAD_CAST kind, names) == 0;
    return tn_xml_watch_end(&watch) && added;
}

static tn_status add_names_within(tn_mjcf_part *part, xmlHashTable *names, xmlNode *top) {
    TN_EACH_WITHIN(node, top) {
        TN_TRY(tn_part_count_search(part, node));
        if (!tn_mjcf_names_add(names, kind_of(node), tn_mjcf_get(node, "name")))
            return tn_out_of_memory(part->err);
    }
    return TN_OK;
}

/* An entry "tenon:KIND.NAME.FIELD", with perhaps ".COMPONENT", names an element within its own name. */
typedef struct {
    char kind[16], name[256];
    const char *field; /* With its dot. */
} entry_name;

static bool is_entry(const xmlNode *node) {
    const char *name = tn_mjcf_get(node, "name");
    return name && tn_mjcf_is_among(node, "numeric text") &&
           strncmp(name, TN_CUSTOM_PREFIX, strlen(TN_CUSTOM_PREFIX)) == 0;
}

static bool parse_entry(const xmlNode *node, entry_name *entry) {
    if (!is_entry(node)) return false;
    const char *kind = tn_mjcf_get(node, "name") + strlen(TN_CUSTOM_PREFIX), *name = strchr(kind, '.'),
               *field = strrchr(kind, '.');
    if (field != name && field[1] >= '0' && field[1] <= '9')
        for (field--; *field != '.';) field--;
    if (field == name) return false;
    (void)snprintf(entry->kind, sizeof entry->kind, "%.*s", (int)(name - kind), kind);
    (void)snprintf(entry->name, sizeof entry->name, "%.*s", (int)(field - name - 1), name + 1);
    entry->field = field;
    return true;
}

typedef struct {
    tn_mjcf_part *part;
    bool is_foreign;         /* The piece comes from another model. */
    xmlHashTable *available; /* If it does, the part's own names, once they are needed. */
    xmlHashTable *stranded;  /* The names of the stranded. */
    tn_mjcf_selection *selection;
} selector;

/* How many of an element's references lead where. */
typedef struct {
    int inside, world, outside, lost;
} tally;

static void count_reference(selector *s, const char *kind, const char *name, tally *count) {
    if (tn_mjcf_names_have(s->selection->inside, kind, name)) {
        count->inside++;
    } else if (strcmp(kind, "body") == 0 && strcmp(name, "world") == 0) {
        count->world++;
    } else if (tn_mjcf_names_have(s->stranded, kind, name)) {
        count->inside++, count->lost++;
    } else {
        count->outside++;
    }
}

static const char *element_kind_named(const xmlAttr *attribute) {
    const char *kind = tn_mjcf_kind_named(attribute);
    return kind && strcmp(kind, "class") != 0 && tn_word_position(ASSETS, kind) < 0 ? kind : NULL;
}

/* Another model's element may name one of this model's, if its own of that name stays behind. */
static tn_status count_unavailable(selector *s, xmlNode *element, tally *count) {
    if (!s->available) {
        s->available = xmlHashCreate(0);
        TN_EACH_CHILD(section, tn_part_root(s->part))
        TN_TRY(add_names_within(s->part, s->available, section));
    }
    TN_EACH_WITHIN(node, element) {
        for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
            const char *kind = element_kind_named(attribute), *name = tn_mjcf_value(attribute);
            count->lost += kind && strcmp(name, "world") != 0 &&
                           !tn_mjcf_names_have(s->selection->inside, kind, name) &&
                           !tn_mjcf_names_have(s->available, kind, name);
        }
    }
    return TN_OK;
}

static tn_status count_references(selector *s, xmlNode *element, tally *count) {
    entry_name entry;
    if (parse_entry(element, &entry)) count_reference(s, entry.kind, entry.name, count);
    TN_EACH_WITHIN(node, element) {
        TN_TRY(tn_part_count_search(s->part, node));
        for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
            const char *kind = element_kind_named(attribute);
            if (kind) count_reference(s, kind, tn_mjcf_value(attribute), count);
        }
    }
    if (count->inside == 0 || count->outside == 0) return TN_OK;
    if (!tn_mjcf_is_among(element->parent, TOLERANT)) count->lost++;
    return s->is_foreign && count->lost == 0 ? count_unavailable(s, element, count) : TN_OK;
}

static tn_status consider(selector *s, xmlNode *element) {
    tally count = {0};
    TN_TRY(count_references(s, element, &count));
    entry_name entry;
    if (s->is_foreign && count.inside == 0 && parse_entry(element, &entry) &&
        entry.name[strspn(entry.name, "0123456789")] == '\0')
        return tn_fail_at(s->part->err, tn_mjcf_origin(element),
                          "an attached model's entry cannot go by the number of its %s; give that a name",
                          entry.kind);
    const bool stands_alone = count.inside + count.world + count.outside == 0 && !is_entry(element);
    if (count.inside == 0 && !(s->is_foreign && stands_alone)) return TN_OK;
    tn_node_list *list = count.lost > 0 ? &s->selection->stranded : &s->selection->followers;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): a list of pointers */
    if (!tn_list_push(list, element)) return tn_out_of_memory(s->part->err);
    const bool kept = tn_mjcf_names_add(count.lost > 0 ? s->stranded : s->selection->inside, kind_of(element),
                                        tn_mjcf_get(element, "name"));
    return kept ? TN_OK : tn_out_of_memory(s->part->err);
}

static tn_status select_followers(selector *s, const tn_mjcf_part *source) {
    TN_EACH_CHILD(section, tn_part_root(source)) TN_TRY(tn_part_count_search(s->part, section));
    for (int f = 0; f < TN_COUNT_OF(FOLLOWING); f++) {
        TN_EACH_SECTION(section, source, FOLLOWING[f]) {
            TN_EACH_CHILD(element, section) TN_TRY(consider(s, element));
        }
    }
    return TN_OK;
}

tn_status tn_mjcf_select(tn_mjcf_part *part, const tn_mjcf_part *source, xmlNode *piece,
                         tn_mjcf_selection *selection) {
    enum { FEW = 16 };
    *selection = (tn_mjcf_selection){.inside = xmlHashCreate(FEW)};
    selector s = {part, source != part, NULL, xmlHashCreate(FEW), selection};
    tn_status status = add_names_within(part, selection->inside, piece);
    if (status == TN_OK) status = select_followers(&s, source);
    xmlHashFree(s.available, NULL);
    xmlHashFree(s.stranded, NULL);
    return status;
}

void tn_mjcf_selection_free(tn_mjcf_selection *selection) {
    xmlHashFree(selection->inside, NULL);
    free(selection->followers.items);
    free(selection->stranded.items);
}

/* Set an attribute to the pieces of text, which end with NULL. */
static void set_joined(tn_mjcf_part *part, xmlNode *node, const xmlChar *attribute,
                       const char *const *pieces) {
    size_t size = 1;
    for (int i = 0; pieces[i]; i++) size += strlen(pieces[i]);
    char *text = malloc(size), *end = text;
    for (int i = 0; text && pieces[i]; i++) end = stpcpy(end, pieces[i]);
    if (!text || !tn_mjcf_put(node, (const char *)attribute, text)) part->editor.failed = true;
    free(text);
}

/* What goes in front of an attribute's value; NULL if the value stays. */
static const char *prefix_for(const xmlAttr *attribute, const tn_mjcf_renaming *renaming) {
    const char *kind = tn_mjcf_kind_named(attribute), *value = tn_mjcf_value(attribute);
    if (!kind) return *value && xmlStrEqual(attribute->name, BAD_CAST "name") ? renaming->prefix : NULL;
    if (strcmp(kind, "class") == 0) return renaming->class_prefix;
    if (tn_word_position(ASSETS, kind) >= 0) return renaming->class_prefix ? renaming->prefix : NULL;
    return tn_mjcf_names_have(renaming->selection->inside, kind, value) ? renaming->prefix : NULL;
}

void tn_mjcf_rename_copy(tn_mjcf_part *part, xmlNode *copy, const tn_mjcf_renaming *renaming) {
    entry_name entry;
    if (copy && parse_entry(copy, &entry)) {
        set_joined(part, copy, BAD_CAST "name",
                   (const char *[]){TN_CUSTOM_PREFIX, entry.kind, ".", renaming->prefix, entry.name,
                                    renaming->suffix, entry.field, NULL});
        return;
    }
    TN_EACH_WITHIN(node, copy) {
        for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
            const char *prefix = prefix_for(attribute, renaming);
            if (!prefix) continue;
            set_joined(part, node, attribute->name,
                       (const char *[]){prefix, tn_mjcf_value(attribute), renaming->suffix, NULL});
            if (part->editor.failed) return;
        }
    }
}

void tn_mjcf_copy_followers(tn_mjcf_part *part, const tn_mjcf_renaming *renaming, const char *dropped) {
    const tn_node_list *followers = &renaming->selection->followers;
    xmlNode *section = NULL;
    for (int i = 0; i < followers->count && !part->editor.failed; i++) {
        const char *tag = tn_mjcf_tag(followers->items[i]->parent);
        if (!section || !tn_mjcf_is(section, tag)) section = tn_part_section(part, tag);
        xmlNode *copy = tn_part_append(part, section, tn_part_copy(part, followers->items[i]));
        tn_mjcf_rename_copy(part, copy, renaming);
        tn_mjcf_drop_notes(copy, dropped);
    }
}
