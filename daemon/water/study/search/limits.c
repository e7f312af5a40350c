#include "water/study/search/limits.h"

void cg_breaches_add(cg_breaches *breaches, cg_breach breach)
{
    int at = breaches->listed_count;
    breaches->count++;
    breaches->listed_count += at < CG_LISTED_BREACHES;
    for (; at > 0 && breaches->listed[at - 1].severity < breach.severity; at--)
        if (at < CG_LISTED_BREACHES)
            breaches->listed[at] = breaches->listed[at - 1];
    if (at < CG_LISTED_BREACHES)
        breaches->listed[at] = breach;
}
