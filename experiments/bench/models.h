/* The MJCF of the scenes that are made here. Boxes are 0.1 m cubes. */
#ifndef BENCH_MODELS_H
#define BENCH_MODELS_H

#include <gsl/gsl_rng.h>
#include <stdio.h>

/* Write a model of `count` bodies. */
typedef void model_writer(FILE *file, int count, gsl_rng *random);

model_writer write_thrown_box;
/* Offset by up to 3 mm and turned by up to 5 degrees. */
model_writer write_stack;
/* Dropped on each other at random: equal masses with friction 0.7, or 0.1 to 10 kg with friction 1.5. */
model_writer write_heap, write_harsh_heap;
model_writer write_separate_boxes;
/* A pyramid in which each box rests on four. */
model_writer write_pile;
/* At most 12 square layers of tilted boxes, dropped from just above each other. */
model_writer write_tumbling_pile;
/* At most 12 square layers, each shifted against the one below so that it ties those boxes together. */
model_writer write_tower;
/* Hinged capsules that fall on the floor. */
model_writer write_chain;

/* The sections of MJCF that add a height field of 200 by 200 samples, 5 cm apart and up to 2 cm high. */
void write_terrain(FILE *file, gsl_rng *random);

#endif
