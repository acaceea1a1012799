#include "model/orientation.h"

/* Each row of the symmetric matrix 4 q q' is a multiple of q; the one with the largest diagonal is safest. */
tn_quat tn_quat_from_matrix(const tn_mat3 *rotation) {
    const tn_vec3 x = rotation->axis[0], y = rotation->axis[1], z = rotation->axis[2];
    const double rows[4][4] = {{1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                               {y.z - z.y, 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                               {z.x - x.z, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                               {x.y - y.x, z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}};
    int best = 0;
    for (int i = 1; i < 4; i++)
        if (rows[i][i] > rows[best][best]) best = i;
    return tn_quat_unit(tn_quat_load(rows[best]));
}

tn_quat tn_quat_from_z_axis(tn_vec3 z) {
    const double sine = hypot(z.x, z.y);
    const tn_vec3 axis = sine < 1e-10 ? (tn_vec3){1, 0, 0} : (tn_vec3){-z.y / sine, z.x / sine, 0};
    return tn_quat_about(axis, atan2(sine, z.z));
}

tn_quat tn_quat_from_euler(const char sequence[3], tn_vec3 angles) {
    const tn_mat3 axes = tn_mat3_identity();
    tn_quat total = tn_quat_identity();
    for (int i = 0; i < 3; i++) {
        const bool moving = sequence[i] >= 'x';
        const tn_quat turn =
            tn_quat_about(axes.axis[sequence[i] - (moving ? 'x' : 'X')], tn_component(angles, i));
        total = moving ? tn_quat_product(total, turn) : tn_quat_product(turn, total);
    }
    return total;
}
