#include "base/share.h"

static cg_share **slot(void)
{
    static _Thread_local cg_share *current;
    return &current;
}

void cg_share_adopt(cg_share *share)
{
    *slot() = share;
}

cg_share *cg_share_current(void)
{
    return *slot();
}
