#include "water/report/quirks.h"

#include <stdlib.h>

static const cg_quirk_kind hydraulic_quirks[CG_QUIRK_FIRST_OF_QUALITY] = {
    [CG_QUIRK_RULE_ACTIVE] = {CG_LINKS, "a rule that makes a valve ACTIVE did nothing"},
    [CG_QUIRK_RULE_OPEN] = {CG_LINKS, "a valve went on throttling after a rule had opened it"},
    [CG_QUIRK_CLOSURE_FORGOTTEN] = {CG_LINKS, "a link opened again although a rule or control had closed it, because "
                                              "it was already at rest then"},
    [CG_QUIRK_RULE_EQUALITY] = {CG_LINKS, "a rule met a value equal to its limit, where < and > hold but <= and >= do "
                                          "not"},
    [CG_QUIRK_RULES_AT_START] = {CG_LINKS, "a rule that holds at time 0 did not act then"},
    [CG_QUIRK_SPEED_PATTERN] = {CG_LINKS, "a pump's speed pattern undid what a control or rule had done"},
    [CG_QUIRK_RESERVOIR_CONTROL] = {CG_LINKS,
                                    "a control on a reservoir's level acted although its condition was false"},
    [CG_QUIRK_GPV_CONTROL] = {CG_LINKS, "a control on a junction's pressure did not switch a GPV"},
    [CG_QUIRK_GPV_AT_TANK] = {CG_LINKS, "a GPV that a full or empty tank had closed still passed water"},
    [CG_QUIRK_PBV_BACKWARDS] = {CG_LINKS, "a PBV added head to water that flowed through it backwards"},
    [CG_QUIRK_PCV_CURVE] = {CG_LINKS, "a PCV was open beyond the last point of its curve, where the curve heads for "
                                      "(1, 1) in place of (100, 100)"},
    [CG_QUIRK_PCV_CONTROL] = {CG_LINKS, "a PCV kept its former opening when a control on a junction's pressure set it"},
    [CG_QUIRK_TANK_OVERRUN] = {CG_NODES, "a step carried a tank past its limit, and that water is lost"},
};

const cg_quirk_kind *cg_quirk_kind_of(int bit)
{
    return bit < CG_QUIRK_FIRST_OF_QUALITY ? &hydraulic_quirks[bit]
                                           : &cg_quality_quirks[bit - CG_QUIRK_FIRST_OF_QUALITY];
}

typedef struct entry {
    int time_s, element_count;
    int elements[CG_QUIRK_MAX_IDS];
} entry;

struct cg_quirk_log {
    int bits;
    entry entries[CG_QUIRK_BITS]; // each is filled once its bit is set
    int *named;                   // by node or link: a bit for each quirk that has named it
};

cg_quirk_log *cg_quirk_log_create(const cg_model *model)
{
    cg_quirk_log *log = malloc(sizeof *log);
    if (!log)
        return NULL;
    log->bits = 0;
    log->named = calloc((size_t)model->node_count + (size_t)model->link_count, sizeof *log->named);
    if (log->named)
        return log;
    free(log);
    return NULL;
}

void cg_quirk_log_destroy(cg_quirk_log *log)
{
    if (log)
        free(log->named);
    free(log);
}

void cg_quirk_log_note(cg_quirk_log *log, int bit, int time_s, int element)
{
    if (!log)
        return;
    entry *e = &log->entries[bit];
    if ((log->bits >> bit & 1) == 0) {
        log->bits |= 1 << bit;
        e->time_s = time_s;
        e->element_count = 0;
    }
    if (element == CG_NONE || (log->named[element] >> bit & 1) != 0)
        return;
    log->named[element] |= 1 << bit;
    if (e->element_count < CG_QUIRK_MAX_IDS)
        e->elements[e->element_count] = element;
    e->element_count++;
}

int cg_quirk_log_bits(const cg_quirk_log *log)
{
    return log->bits;
}

cg_quirk cg_quirk_log_get(const cg_quirk_log *log, int bit)
{
    const entry *e = &log->entries[bit];
    return (cg_quirk){e->time_s, e->element_count,
                      e->element_count < CG_QUIRK_MAX_IDS ? e->element_count : CG_QUIRK_MAX_IDS, e->elements};
}
