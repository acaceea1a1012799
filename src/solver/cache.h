/* The warm start: the last step's contact impulses, found again by geom pair and by place on a moving body.
 */
#ifndef TN_SOLVER_CACHE_H
#define TN_SOLVER_CACHE_H

#include "constraint/contact.h"

typedef struct {
    int geom[2];
    tn_vec3 anchor;     /* In the frame of one of the two geoms. */
    tn_spatial impulse; /* In the world frame, so that it carries over when the contact's axes turn. */
} tn_cache_entry;

/* In the order of the contacts, which is sorted by geom pair. Release with free(cache.items). */
typedef TN_LIST(tn_cache_entry) tn_cache;

/* Seed the impulses of the contacts that the cache knows, and count hits and misses. */
void tn_cache_recall(const tn_cache *cache, const tn_options *options, const tn_contact_rows *contacts,
                     const tn_kinematics *kinematics, double *impulses, tn_report *report);
/* Replace the whole table. False, with the table as it was, if memory runs out. */
bool tn_cache_store(tn_cache *cache, const tn_contact_rows *contacts, const tn_kinematics *kinematics,
                    const double *impulses);

#endif
