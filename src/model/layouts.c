#include "model/layouts.h"

#include "model/model.h"

#define ARRAY(pointer, count, type) offsetof(tn_model, pointer), offsetof(tn_model, count), sizeof(type)
#define RUN(type, first, last)                                                                               \
    { offsetof(type, first), offsetof(type, last) + sizeof(((type *)0)->last) }

#if TN_WIDTH == 1
#define LAYOUTS tn_plain_layouts
#else
#define LAYOUTS tn_wide_layouts
#endif

const tn_layout LAYOUTS[TN_LAYOUT_COUNT] = {
    {0, 0, sizeof(tn_model), {RUN(tn_model, timestep, override)}},
    {ARRAY(bodies, body_count, tn_body), {RUN(tn_body, frame, inverse_weight)}},
    {ARRAY(joints, joint_count, tn_joint),
     {RUN(tn_joint, pos, spring_reference), RUN(tn_joint, limit.range, friction),
      RUN(tn_joint, actuator_force_range, unit_axis)}},
    {ARRAY(dofs, nv, tn_dof), {RUN(tn_dof, inverse_weight, inverse_weight)}},
    {ARRAY(geoms, geom_count, tn_geom),
     {RUN(tn_geom, frame, surface.restitution), RUN(tn_geom, bounding_radius, surface_velocity)}},
    {ARRAY(actuators, actuator_count, tn_actuator), {RUN(tn_actuator, gear, unit_acceleration)}},
    {ARRAY(sites, site_count, tn_site), {RUN(tn_site, frame, size)}},
    {ARRAY(fluid_shapes, fluid_shape_count, tn_fluid_shape), {RUN(tn_fluid_shape, weights, added)}},
    {ARRAY(tendons, tendon_count, tn_tendon),
     {RUN(tn_tendon, stiffness, armature), RUN(tn_tendon, limit.range, inverse_weight)}},
    {ARRAY(tendon_terms, tendon_term_count, tn_tendon_term), {RUN(tn_tendon_term, factor, factor)}},
    {ARRAY(tendon_wraps, tendon_wrap_count, tn_tendon_wrap), {RUN(tn_tendon_wrap, wound, wound)}},
    {ARRAY(equalities, equality_count, tn_equality), {RUN(tn_equality, anchor, frames)}},
    {ARRAY(pairs, pair_count, tn_geom_pair), {RUN(tn_geom_pair, friction, gap)}},
    {ARRAY(height_fields, height_field_count, tn_height_field), {RUN(tn_height_field, size, size)}},
    {ARRAY(elevations, elevation_count, tn_real), {{0, sizeof(tn_real)}}},
};
