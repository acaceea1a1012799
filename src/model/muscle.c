#include "model/muscle.h"

/* act' = excess / time, after Millard, Uchida, Seth and Delp (2013). The more active a muscle is, the slower
 * it rises and the faster it falls. */
typedef struct {
    tn_real excess; /* Of the command, within 0 and 1, over the activation. */
    tn_real factor; /* Lengthens the rise and shortens the fall. */
    tn_real rise, fall;
    tn_real place;  /* Of the excess in the blend, from 0 to 1. */
    tn_real weight; /* Of the rise. */
    tn_real time;
} excitation;

static tn_mask blends(const tn_real *p) {
    return p[2] >= TN_SHORTEST_FILTER;
}

static excitation excite(const tn_real *p, tn_real command, tn_real act) {
    excitation e = {.excess = tn_clamp(command, 0, 1) - act, .factor = 0.5 + 1.5 * tn_clamp(act, 0, 1)};
    e.rise = p[0] * e.factor;
    e.fall = p[1] / e.factor;
    e.place = tn_select(e.excess > 0, 1, 0);
    if (tn_any(blends(p))) e.place = tn_select(blends(p), tn_clamp(e.excess / p[2] + 0.5, 0, 1), e.place);
    e.weight = e.place * e.place * e.place * (10 + e.place * (6 * e.place - 15));
    e.time = tn_max(e.weight * e.rise + (1 - e.weight) * e.fall, TN_SHORTEST_FILTER);
    return e;
}

tn_real tn_muscle_rate(const tn_real *p, tn_real command, tn_real act) {
    const excitation e = excite(p, command, act);
    return e.excess / e.time;
}

/* At 0 and 1 the derivative is that of the inside, and where command and activation are equal, of the fall.
 */
void tn_muscle_rate_derivatives(tn_real *by, const tn_real *p, tn_real command, tn_real act) {
    const excitation e = excite(p, command, act);
    const tn_real by_time = tn_select(e.time > TN_SHORTEST_FILTER, -e.excess / (e.time * e.time), 0),
                  hump = e.place * (1 - e.place),
                  through_blend =
                      tn_select(blends(p), by_time * (e.rise - e.fall) * 30 * hump * hump / p[2], 0),
                  by_excess = 1 / e.time + through_blend,
                  by_factor = by_time * (e.weight * e.rise - (1 - e.weight) * e.fall) / e.factor;
    by[0] = tn_select((command >= 0) & (command <= 1), by_excess, 0);
    by[1] = tn_select((act >= 0) & (act <= 1), 1.5 * by_factor, 0) - by_excess;
    by[2] = by_time * e.weight * e.factor;
    by[3] = by_time * (1 - e.weight) / e.factor;
    by[4] = through_blend * (0.5 - e.place);
}

static tn_real distance_to_either(tn_real x, tn_real a, tn_real b) {
    return tn_min(tn_abs(x - a), tn_abs(x - b));
}

tn_real tn_muscle_rate_margin(const tn_real *p, tn_real command, tn_real act) {
    const tn_real zero = tn_splat(0), one = tn_splat(1);
    return tn_min(tn_min(distance_to_either(command, zero, one), distance_to_either(act, zero, one)),
                  tn_select(blends(p), 1, tn_abs(tn_clamp(command, 0, 1) - act)));
}

/* A curve at one point. */
typedef struct {
    tn_real value, slope, curvature;
    tn_real value_by_shape, slope_by_shape; /* By the one parameter that shapes it there. */
} curve;

/* FL is a bump of four parabolas, from 0 at lmin through 1 at L = 1 to 0 at lmax. Its shape is the end on the
 * side where L lies. */
static inline curve force_length(tn_real length, tn_real lmin, tn_real lmax) {
    const tn_real end = tn_select(length <= 1, lmin, lmax), scale = 2 / (end - 1),
                  out = (length - 1) * scale; /* 0 at the top, and 2 at the end. */
    const tn_mask top = out <= 1;
    const tn_real x = tn_select(top, out, out - 2), sign = tn_select(top, -1, tn_select(out <= 2, 1, 0)),
                  slope = sign * x * scale;
    return (curve){.value = tn_select(top, 1, 0) + 0.5 * sign * x * x,
                   .slope = slope,
                   .curvature = sign * scale * scale,
                   .value_by_shape = -0.5 * slope * out,
                   .slope_by_shape = -0.5 * sign * scale * scale * (x + out)};
}

/* FV is two parabolas, from 0 at V = -1 through 1 at rest to fvmax at V = fvmax - 1. Its shape is fvmax. */
static inline curve force_velocity(tn_real velocity, tn_real fvmax) {
    const tn_mask shortens = velocity <= 0, rises = tn_not(shortens) & (velocity <= fvmax - 1);
    const tn_real ahead = tn_max(velocity + 1, 0), scale = tn_select(rises, 1 / (fvmax - 1), 0),
                  share = tn_select(rises, velocity * scale, 1), left = 1 - share;
    return (curve){.value = tn_select(shortens, ahead * ahead, fvmax - (fvmax - 1) * left * left),
                   .slope = 2 * tn_select(shortens, ahead, left),
                   .curvature = tn_select(shortens & (velocity > -1), 2, -2 * scale),
                   .value_by_shape = tn_select(shortens, 0, share * share),
                   .slope_by_shape = 2 * share * scale};
}

static inline tn_real scaled_length(const tn_real *p, tn_real length) {
    return p[TN_ACTIVE_OFFSET] + p[TN_ACTIVE_SLOPE] * length;
}

/* The term -peak a(L) b(V), from the values and slopes of a and b. */
static inline tn_actuator_term product(const tn_real *p, tn_real peak, tn_real a, tn_real a_slope, tn_real b,
                                       tn_real b_slope) {
    return (tn_actuator_term){
        -peak * a * b, {-peak * p[TN_ACTIVE_SLOPE] * a_slope * b, -peak * p[TN_ACTIVE_PACE] * a * b_slope}};
}

static inline tn_actuator_term times(tn_real factor, tn_actuator_term term) {
    return (tn_actuator_term){factor * term.value, {factor * term.partials[0], factor * term.partials[1]}};
}

void tn_muscle_gain(tn_actuator_term *term, const tn_real *p, tn_real length, tn_real velocity) {
    const curve fl = force_length(scaled_length(p, length), p[TN_ACTIVE_LMIN], p[TN_ACTIVE_LMAX]),
                fv = force_velocity(p[TN_ACTIVE_PACE] * velocity, p[TN_ACTIVE_FVMAX]);
    *term = product(p, p[TN_ACTIVE_PEAK], fl.value, fl.slope, fv.value, fv.slope);
}

void tn_muscle_gain_derivatives(tn_actuator_term *by, const tn_real *p, tn_real length, tn_real velocity) {
    const tn_real peak = p[TN_ACTIVE_PEAK], scaled = scaled_length(p, length);
    const curve fl = force_length(scaled, p[TN_ACTIVE_LMIN], p[TN_ACTIVE_LMAX]),
                fv = force_velocity(p[TN_ACTIVE_PACE] * velocity, p[TN_ACTIVE_FVMAX]);
    const tn_actuator_term by_l = product(p, peak, fl.slope, fl.curvature, fv.value, fv.slope),
                           by_v = product(p, peak, fl.value, fl.slope, fv.slope, fv.curvature),
                           by_end =
                               product(p, peak, fl.value_by_shape, fl.slope_by_shape, fv.value, fv.slope);
    tn_actuator_term *by_parameter = by + 2;
    by[0] = times(p[TN_ACTIVE_SLOPE], by_l);
    by[1] = times(p[TN_ACTIVE_PACE], by_v);
    by_parameter[TN_ACTIVE_OFFSET] = by_l;
    by_parameter[TN_ACTIVE_SLOPE] = times(length, by_l);
    by_parameter[TN_ACTIVE_SLOPE].partials[0] += by_l.value;
    by_parameter[TN_ACTIVE_PACE] = times(velocity, by_v);
    by_parameter[TN_ACTIVE_PACE].partials[1] += by_v.value;
    by_parameter[TN_ACTIVE_PEAK] = product(p, tn_splat(1), fl.value, fl.slope, fv.value, fv.slope);
    by_parameter[TN_ACTIVE_LMIN] = times(tn_select(scaled <= 1, 1, 0), by_end);
    by_parameter[TN_ACTIVE_LMAX] = times(tn_select(scaled <= 1, 0, 1), by_end);
    by_parameter[TN_ACTIVE_FVMAX] =
        product(p, peak, fl.value, fl.slope, fv.value_by_shape, fv.slope_by_shape);
}

tn_real tn_muscle_gain_margin(const tn_real *p, tn_real length, tn_real velocity) {
    const tn_real l = scaled_length(p, length), v = p[TN_ACTIVE_PACE] * velocity,
                  end = tn_select(l <= 1, p[TN_ACTIVE_LMIN], p[TN_ACTIVE_LMAX]);
    return tn_min(tn_min(tn_abs(l - 1), distance_to_either(l, end, (end + 1) / 2)),
                  tn_min(tn_abs(v), distance_to_either(v, tn_splat(-1), p[TN_ACTIVE_FVMAX] - 1)));
}

static inline tn_real stretch_of(const tn_real *p, tn_real length) {
    return p[TN_PASSIVE_OFFSET] + p[TN_PASSIVE_SLOPE] * length;
}

/* FP is 0 up to X = 0, a parabola up to X = 1, and then its tangent. */
static inline curve passive_force(tn_real stretch) {
    const tn_real slope = tn_clamp(stretch, 0, 1);
    return (curve){.value = slope * (stretch - 0.5 * slope),
                   .slope = slope,
                   .curvature = tn_select((stretch > 0) & (stretch <= 1), 1, 0)};
}

static inline tn_actuator_term pull(const tn_real *p, tn_real peak, tn_real value, tn_real slope) {
    return (tn_actuator_term){-peak * value, {-peak * p[TN_PASSIVE_SLOPE] * slope, tn_splat(0)}};
}

void tn_muscle_bias(tn_actuator_term *term, const tn_real *p, tn_real length, tn_real velocity) {
    (void)velocity;
    const curve fp = passive_force(stretch_of(p, length));
    *term = pull(p, p[TN_PASSIVE_PEAK], fp.value, fp.slope);
}

void tn_muscle_bias_derivatives(tn_actuator_term *by, const tn_real *p, tn_real length, tn_real velocity) {
    (void)velocity;
    const curve fp = passive_force(stretch_of(p, length));
    const tn_actuator_term by_x = pull(p, p[TN_PASSIVE_PEAK], fp.slope, fp.curvature);
    tn_actuator_term *by_parameter = by + 2;
    by[0] = times(p[TN_PASSIVE_SLOPE], by_x);
    by[1] = (tn_actuator_term){0};
    by_parameter[TN_PASSIVE_OFFSET] = by_x;
    by_parameter[TN_PASSIVE_SLOPE] = times(length, by_x);
    by_parameter[TN_PASSIVE_SLOPE].partials[0] += by_x.value;
    by_parameter[TN_PASSIVE_PEAK] = pull(p, tn_splat(1), fp.value, fp.slope);
}

tn_real tn_muscle_bias_margin(const tn_real *p, tn_real length, tn_real velocity) {
    (void)velocity;
    return distance_to_either(stretch_of(p, length), tn_splat(0), tn_splat(1));
}
