/* The one registry of named parameters. */
#ifndef TN_MODEL_PARAMETERS_H
#define TN_MODEL_PARAMETERS_H

#include "base/arena.h"
#include "model/model.h"
#include "model/names.h"

/* The values that a parameter may take. */
typedef enum { TN_ANY_REAL, TN_NOT_NEGATIVE, TN_POSITIVE } tn_domain;

tn_domain tn_parameter_domain(const tn_model *model, int parameter);
double tn_parameter_value(const tn_model *model, int parameter);
/* Check a value and store it. Derived constants are stale until tn_model_derive runs. */
tn_status tn_parameter_store(tn_model *model, int parameter, double value, tn_error *err);

bool tn_parameter_is_restitution(const tn_model *model, int parameter);
/* Refuse a new value that the model's law would pass over: a restitution under mujoco. A file may hold one,
 * since its law can be changed once it is open. */
tn_status tn_parameter_check_law(const tn_model *model, int parameter, double value, tn_error *err);
/* The notice for a model that holds such a value; NULL for any other. */
const char *tn_law_notice(const tn_model *model);

/* Stands for a tn_kind where the owner of a parameter is the model itself. */
enum { TN_OPTIONS = -1 };

/* The kind and the offset of a member, for the rows of tables. */
#define TN_IN_OPTIONS(member) TN_OPTIONS, offsetof(tn_model, member)
#define TN_IN_BODY(member) TN_BODY, offsetof(tn_body, member)
#define TN_IN_JOINT(member) TN_JOINT, offsetof(tn_joint, member)
#define TN_IN_GEOM(member) TN_GEOM, offsetof(tn_geom, member)
#define TN_IN_SITE(member) TN_SITE, offsetof(tn_site, member)
#define TN_IN_TENDON(member) TN_TENDON, offsetof(tn_tendon, member)
#define TN_IN_EQUALITY(member) TN_EQUALITY, offsetof(tn_equality, member)
#define TN_IN_PAIR(member) TN_PAIR, offsetof(tn_geom_pair, member)
#define TN_IN_SENSOR(member) TN_SENSOR, offsetof(tn_sensor, member)
#define TN_IN_HFIELD(member) TN_HFIELD, offsetof(tn_height_field, member)
#define TN_IN_ACTUATOR(member) TN_ACTUATOR, offsetof(tn_actuator, member)

/* Check one element's parameters, each against its domain and all against each other. */
tn_status tn_parameters_check(const tn_model *model, int kind, int element, tn_error *err);
/* List and name the parameters of a model that is not packed yet; false if memory runs out. */
bool tn_parameters_list(tn_namer *namer, tn_arena *arena);
/* Fill in their slots, once it is. */
void tn_parameters_locate(tn_model *model);

/* How many entries of a geom's size matter. */
int tn_shape_size_count(tn_shape_type type);

#endif
