#include "verify/case.h"

bool infer_conditions(Case *subject, const Obligations *failed)
{
    (void)subject;
    (void)failed;
    return false;
}
