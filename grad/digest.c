#include "digest.h"

#include <string.h>

#include "model/parameters.h"
#include "shapes/hull.h"

/* One to one in the digest and in the word, so a single changed word always shows. */
static void add_word(tn_digest *digest, uint64_t word) {
    const uint64_t odd_mixer = 0x9e3779b97f4a7c15U, product = ((*digest ^ word) + 1) * odd_mixer;
    *digest = product ^ (product >> 32);
}

void tn_digest_numbers(tn_digest *digest, const double *numbers, size_t count) {
    for (size_t i = 0; numbers && i < count; i++) {
        uint64_t word = UINT64_MAX;
        if (!isnan(numbers[i])) memcpy(&word, &numbers[i], sizeof word);
        add_word(digest, word);
    }
}

void tn_digest_text(tn_digest *digest, const char *text) {
    for (; *text; text++) add_word(digest, (unsigned char)*text);
    add_word(digest, 0);
}

/* Without the attributes' values that are absolute paths. */
static void add_document(tn_digest *digest, const char *text) {
    while (*text) {
        add_word(digest, (unsigned char)*text);
        text += strncmp(text, "=\"/", 3) == 0 ? 2 + strcspn(text + 2, "\"") : 1;
    }
}

static void add_hull(tn_digest *digest, const tn_hull *hull) {
    for (int i = 0; i < hull->vertex_count; i++) {
        const tn_vec3 pos = tn_hull_vertices(hull)[i].pos;
        tn_digest_list(digest, pos.x, pos.y, pos.z);
    }
}

/* The document gives the structure. The rest comes from other files, or may have been set since. */
tn_digest tn_model_digest(const tn_model *model) {
    tn_digest digest = 0;
    tn_digest_text(&digest, TN_VERSION);
    add_document(&digest, model->text + model->document);
    tn_digest_list(&digest, model->law, model->nq, model->nv, model->na, tn_control_count(model),
                   model->signal_count);
    for (int i = 0; i < model->taken_input_count; i++) tn_digest_list(&digest, model->taken_inputs[i]);
    for (int p = 0; p < model->parameter_count; p++) tn_digest_list(&digest, tn_parameter_value(model, p));
    for (const tn_geom *geom = model->geoms; geom < model->geoms + model->geom_count; geom++)
        if (geom->mesh >= 0) add_hull(&digest, (const tn_hull *)(model->hull_words + geom->mesh));
    for (const tn_height_field *field = model->height_fields;
         field < model->height_fields + model->height_field_count; field++)
        if (!field->adjustable)
            tn_digest_numbers(&digest, model->hull_words + field->first,
                              (size_t)field->rows * field->columns);
    return digest;
}

tn_digest tn_options_digest(const tn_options *options) {
    tn_digest digest = 0;
    tn_digest_list(&digest, options->solver, options->warm_start, options->tolerance, options->cache_cell,
                   options->max_iterations, (double)options->ablations);
    return digest;
}

tn_digest tn_trajectory_digest(const tn_trajectory *trajectory) {
    tn_digest digest = 0;
    for (int column = 0; column < trajectory->columns; column++)
        tn_digest_text(&digest, trajectory->names[column]);
    tn_digest_numbers(&digest, trajectory->times, (size_t)trajectory->rows);
    tn_digest_numbers(&digest, trajectory->values, (size_t)trajectory->rows * trajectory->columns);
    return digest;
}
