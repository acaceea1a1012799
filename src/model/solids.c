#include "model/solids.h"

/* From the means of x^2, y^2 and z^2 over the shape. */
static tn_solid with_spread(double volume, double xx, double yy, double zz) {
    return (tn_solid){volume, {yy + zz, xx + zz, xx + yy}};
}

static tn_solid capsule_solid(double r, double h) {
    const double shaft = M_PI * r * r * 2 * h, caps = 4 * M_PI * r * r * r / 3, volume = shaft + caps;
    /* A cap's centre of mass lies 3 r / 8 beyond the end of the shaft. */
    const double across = shaft * (r * r / 4 + h * h / 3) + caps * (0.4 * r * r + h * h + 0.75 * h * r);
    const double along = (0.5 * shaft + 0.4 * caps) * r * r;
    return (tn_solid){volume, tn_scale(1 / volume, (tn_vec3){across, across, along})};
}

static tn_solid ellipsoid_solid(double a, double b, double c) {
    return (tn_solid){4 * M_PI * a * b * c / 3,
                      {(b * b + c * c) / 5, (a * a + c * c) / 5, (a * a + b * b) / 5}};
}

static tn_solid solid_of(tn_shape_type type, double a, double b, double c) {
    switch (type) {
    case TN_SPHERE: return capsule_solid(a, 0);
    case TN_CAPSULE: return capsule_solid(a, b);
    case TN_ELLIPSOID: return ellipsoid_solid(a, b, c);
    case TN_CYLINDER:
        return (tn_solid){2 * M_PI * a * a * b, {a * a / 4 + b * b / 3, a * a / 4 + b * b / 3, a * a / 2}};
    case TN_BOX:
        return (tn_solid){8 * a * b * c, {(b * b + c * c) / 3, (a * a + c * c) / 3, (a * a + b * b) / 3}};
    default: return (tn_solid){0};
    }
}

/* A tube of radius r and half-length h, closed by ends with this area and these means of x^2 and z^2. */
static tn_solid closed_tube(double r, double h, double ends, double ends_xx, double ends_zz) {
    const double tube = 4 * M_PI * r * h, area = tube + ends, xx = (tube * r * r / 2 + ends * ends_xx) / area;
    return with_spread(area, xx, xx, (tube * h * h / 3 + ends * ends_zz) / area);
}

/* Over a hemisphere, the height above its rim is uniform from 0 to r. */
static tn_solid capsule_shell(double r, double h) {
    return closed_tube(r, h, 4 * M_PI * r * r, r * r / 3, h * h + h * r + r * r / 3);
}

/* x^2 is a^2 on the two faces across x, and has the mean a^2 / 3 on the other four. */
static tn_solid box_shell(double a, double b, double c) {
    const double area = 8 * (b * c + a * c + a * b);
    return with_spread(area, a * a * (1 + 16 * b * c / area) / 3, b * b * (1 + 16 * a * c / area) / 3,
                       c * c * (1 + 16 * a * b / area) / 3);
}

/* As in MuJoCo: Thomsen's estimate of the area, and the moments of the layer up to semi-axes 1e-6 longer. */
static tn_solid ellipsoid_shell(double a, double b, double c) {
    const double p = 1.6075, thickness = 1e-6;
    const tn_solid inner = ellipsoid_solid(a, b, c),
                   outer = ellipsoid_solid(a + thickness, b + thickness, c + thickness);
    const tn_vec3 layer =
        tn_add_scaled(tn_scale(outer.volume, outer.gyration), -inner.volume, inner.gyration);
    return (tn_solid){4 * M_PI * pow((pow(a * b, p) + pow(b * c, p) + pow(a * c, p)) / 3, 1 / p),
                      tn_scale(1 / (outer.volume - inner.volume), layer)};
}

static tn_solid shell_of(tn_shape_type type, double a, double b, double c) {
    switch (type) {
    case TN_SPHERE: return capsule_shell(a, 0);
    case TN_CAPSULE: return capsule_shell(a, b);
    case TN_ELLIPSOID: return ellipsoid_shell(a, b, c);
    case TN_CYLINDER: return closed_tube(a, b, 2 * M_PI * a * a, a * a / 4, b * b);
    case TN_BOX: return box_shell(a, b, c);
    default: return (tn_solid){0};
    }
}

tn_solid tn_geom_solid(const tn_draft_geom *geom) {
    if (geom->geom.type == TN_MESH) return geom->mesh_solid;
    const double *size = geom->geom.size;
    return (geom->is_shell ? shell_of : solid_of)(geom->geom.type, size[0], size[1], size[2]);
}
