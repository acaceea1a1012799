/* The mass properties of single shapes. */
#ifndef TN_MODEL_SOLIDS_H
#define TN_MODEL_SOLIDS_H

#include "model/draft.h"

/* A geom as a solid or, if it is a shell, as a surface whose `volume` is its area. A plane has neither. */
tn_solid tn_geom_solid(const tn_draft_geom *geom);

#endif
