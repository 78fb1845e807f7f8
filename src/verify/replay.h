/* From a doubt's model to runs of the emulator. */
#pragma once

#include "verify/case.h"

typedef enum {
    AIM_FINDINGS,  /* on contents of each kind in turn */
    AIM_ONE_RUN,   /* the same, on the likeliest alone */
    AIM_COLLISION, /* it is enough that the threads meet, and no finding is made */
} Aim;

typedef enum { SIGHTING_NONE, SIGHTING_CUT_SHORT, SIGHTING_FAULT } Sighting;

Sighting replay_model(Case *subject, const Obligations *obligations, const Doubt *doubt, Model *model, Aim aim);
/* Whether all its values are followed, so that a model is a real run, however long. */
bool doubt_is_exact(Terms *terms, const Doubt *doubt);
