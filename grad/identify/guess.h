/* First guesses at the states along a recording. */
#ifndef TN_IDENTIFY_GUESS_H
#define TN_IDENTIFY_GUESS_H

#include "identify/recording.h"

/* Fill both tables of a recording's states from its columns, bridging empty cells, and differencing positions
 * where velocities are missing. What no column gives stays NaN. False if memory runs out. */
bool tn_guess_states(tn_recording *recording, const tn_model *model, tn_arena *scratch);

#endif
