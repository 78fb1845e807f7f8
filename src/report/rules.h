/* What each rule means, for `gridproof explain` and for SARIF. */
#pragma once

#include "ir/launch.h"

typedef struct {
    const char *name; /* `DataRace` */
    const char *summary, *help;
    const char *example, *extension; /* examples/EXAMPLE/bug.EXTENSION breaks the rule, and fixed.EXTENSION does not */
    const char *flags;               /* with which to check both */
} RuleGuide;

/* Indexed by Rule. The last, which has no example, is for a verdict of `unknown`. */
extern const RuleGuide rule_guides[RULE_COUNT + 1];
const char *rule_guide_id(Rule rule);
