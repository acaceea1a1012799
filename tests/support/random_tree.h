/* Seeded random mechanisms, as MJCF that MuJoCo reads too. */
#ifndef TN_TESTS_RANDOM_TREE_H
#define TN_TESTS_RANDOM_TREE_H

#include <stdbool.h>

/* Successive seeds run through every integrator with each cone in this many. */
enum { TREE_CYCLE = 6 };

typedef struct {
    unsigned long seed;
    int most_bodies;   /* At least 2. */
    bool constraints;  /* Contacts, limits, dry friction and equalities. */
    const char *flags; /* Attributes of <flag>, or NULL. */
} tree_recipe;

/* A few trees with every kind of joint, shape, tendon, actuator and passive force, just above a floor. Only
 * pairs of shapes whose contacts follow from geometry alone can collide. Release with free. */
char *random_tree(tree_recipe recipe);

#endif
