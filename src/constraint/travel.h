/* How bodies are expected to move within a step, so that contacts can be looked for along the way. */
#ifndef TN_CONSTRAINT_TRAVEL_H
#define TN_CONSTRAINT_TRAVEL_H

#include "collision/collision.h"
#include "dynamics/centre.h"

/* The joint about which a moving body turns: its last, or that of the body that it is welded to. */
static inline const tn_joint *tn_pivot_joint(const tn_model *model, int body) {
    const tn_body *weld = &model->bodies[model->bodies[body].weld];
    return &model->joints[weld->first_joint + weld->joint_count - 1];
}
/* That joint's anchor; on a free joint, the centre of mass. */
tn_vec3 tn_pivot_of(const tn_kinematics *kinematics, int body);

/* tn_travel, in every lane. */
typedef struct {
    tn_vec3 pivot, shift, turn;
} tn_body_travel;

/* shift = h (v + h g) and turn = h w, for the pivot's velocity v and the spin w. That is free flight; any
 * other force changes the velocity that a contact's row sees, and not the row. Zero for a fixed body. A
 * moving mocap body adds its own travel to all that it carries. */
tn_body_travel tn_travel_of(const tn_kinematics *kinematics, int body, const tn_spatial *twist);
static inline tn_travel tn_travel_in_lane(const tn_body_travel *travel, const tn_body *body, int lane) {
    return (tn_travel){tn_vec3_lane(&travel->pivot, lane), tn_vec3_lane(&travel->shift, lane),
                       tn_vec3_lane(&travel->turn, lane), body->tree >= 0};
}
/* [TN_WIDTH][body_count], but set only for the bodies of some lane's candidates, and of explicit pairs. NULL
 * if memory runs out. */
tn_travel *tn_body_travels(const tn_kinematics *kinematics, const tn_spatial *twists,
                           const tn_contact_set found[TN_WIDTH], tn_arena *arena);

#endif
