// [RULES], one clause to a line.
#include "water/document/sections.h"

// The clauses, in step with CLAUSES. All but AND, OR and DISABLED also name the stage that they begin.
enum { OUTSIDE, RULE, IF, THEN, ELSE, PRIORITY, AND, OR, DISABLED };
static const char *const CLAUSES[] = {"RULE", "IF", "THEN", "ELSE", "PRIOrity", "AND", "OR", "DISABLED", NULL};

static int read_relation(cg_inp *in, int field)
{
    static const char *const WORDS[] = {"=", "IS", "<>", "NOT", "<=", ">=", "<", "BELOW", ">", "ABOVE", NULL};
    static const int RELATIONS[] = {CG_EQUAL,    CG_EQUAL, CG_UNEQUAL, CG_UNEQUAL, CG_AT_MOST,
                                    CG_AT_LEAST, CG_LESS,  CG_LESS,    CG_GREATER, CG_GREATER};
    const int word = cg_inp_choose(in, field, WORDS, "a relation");
    return word == CG_NONE ? CG_EQUAL : RELATIONS[word];
}

// EPANET takes a few premises that make no sense, and finds them false.
static void make_false(cg_inp *in, cg_premise *premise)
{
    cg_inp_notice(
        in, "ignored_input",
        "this condition never holds, as in EPANET: a status can only be equal or unequal to OPEN, CLOSED or ACTIVE");
    *premise = (cg_premise){premise->joined_by_or, CG_SYSTEM_TIME, CG_NONE, CG_LESS, 0};
}

static void read_system_premise(cg_inp *in, cg_premise *premise)
{
    if (!cg_inp_needs(in, 5, "IF SYSTEM attribute relation value"))
        return;
    const int word =
        cg_inp_choose(in, 2, (const char *const[]){"DEMAND", "TIME", "CLOCKTIME", NULL}, "an attribute of the system");
    premise->variable = CG_SYSTEM_DEMAND + word;
    premise->relation = read_relation(in, 3);
    if (word == 0)
        cg_inp_number(in, in->field_count - 1, CG_INP_FINITE, "demand", &premise->value);
    else if (word != CG_NONE && cg_inp_time(in, 4, in->field_count, &premise->value))
        premise->value = (int)premise->value;
}

static void read_node_premise(cg_inp *in, cg_premise *premise)
{
    static const char *const WORDS[] = {"DEMAND", "HEAD", "LEVEL", "PRESSURE", "FILLTIME", "DRAINTIME", "GRADE", NULL};
    premise->element = cg_inp_lookup(in, 2, CG_NODES);
    const int word = cg_inp_choose(in, 3, WORDS, "an attribute of a node");
    premise->variable = word > CG_TANK_DRAIN_TIME ? CG_NODE_HEAD : word;
    premise->relation = read_relation(in, 4);
    const bool is_time = word == CG_TANK_FILL_TIME || word == CG_TANK_DRAIN_TIME;
    cg_inp_number(in, in->field_count - 1, is_time ? CG_INP_SIGNED : CG_INP_FINITE, "value", &premise->value);
    if (!is_time)
        return;
    premise->value *= 3600;
    if (premise->element != CG_NONE && premise->element < in->model->junction_count)
        cg_inp_fault(in, "'%.*s' is a junction, which has no %s", CG_INP_SHOW(in->fields[2]), WORDS[word]);
}

static void read_link_premise(cg_inp *in, cg_premise *premise)
{
    static const char *const STATES[] = {"CLOSED", "OPEN", "ACTIVE", NULL};
    const int last = in->field_count - 1;
    premise->element = cg_inp_lookup(in, 2, CG_LINKS);
    premise->variable = CG_LINK_FLOW + cg_inp_choose(in, 3, (const char *const[]){"FLOW", "STATUS", "SETTING", NULL},
                                                     "an attribute of a link");
    premise->relation = read_relation(in, 4);
    // As in EPANET, a status word makes this a test of the status, whatever the attribute.
    const int state = cg_inp_match(in, last, STATES);
    if (state != CG_NONE) {
        premise->variable = CG_LINK_STATUS;
        premise->value = CG_CLOSED + state;
        if (premise->relation > CG_UNEQUAL)
            make_false(in, premise);
    } else if (premise->variable != CG_LINK_STATUS) {
        cg_inp_number(in, last, CG_INP_FINITE, "value", &premise->value);
    } else if (cg_inp_parse(in->fields[last], &premise->value)) {
        make_false(in, premise);
    } else {
        cg_inp_choose(in, last, STATES, "a status");
    }
}

static void read_premise(cg_inp *in, cg_rule *rule, bool joined_by_or)
{
    static const char *const OBJECTS[] = {"SYSTEM", "NODE", "JUNCtion", "RESERvoir", "TANK",
                                          "LINK",   "PIPE", "PUMP",     "VALVE",     NULL};
    enum { SYSTEM, FIRST_LINK = 5 };
    cg_premise *premise = &in->model->premises[in->model->premise_count++];
    *premise = (cg_premise){.joined_by_or = joined_by_or, .element = CG_NONE};
    rule->premise_count++;
    const int object = cg_inp_choose(in, 1, OBJECTS, "something that a rule can test");
    if (object == SYSTEM)
        read_system_premise(in, premise);
    else if (object == CG_NONE || !cg_inp_needs(in, 6, "IF object ID attribute relation value"))
        return;
    else if (in->field_count > 6)
        cg_inp_fault(in, "'%.*s' follows the end of the condition; each clause needs a line of its own",
                     CG_INP_SHOW(in->fields[6]));
    else if (object < FIRST_LINK)
        read_node_premise(in, premise);
    else
        read_link_premise(in, premise);
}

static void read_action(cg_inp *in, int *count)
{
    if (in->field_count != 6) {
        cg_inp_fault(in, "an action has six fields, as in 'THEN PUMP ID STATUS IS OPEN', but this has %d",
                     in->field_count);
        return;
    }
    const int link = cg_inp_lookup(in, 2, CG_LINKS);
    if (link != CG_NONE && cg_inp_command(in, 5, link, &in->model->actions[in->model->action_count])) {
        in->model->action_count++;
        ++*count;
    }
}

static void start_rule(cg_inp *in)
{
    cg_model *model = in->model;
    if (in->field_count != 2)
        cg_inp_fault(in, "RULE takes one label, in double quotes if it has spaces");
    model->rules[model->rule_count++] = (cg_rule){.id = cg_inp_keep(in, in->fields[in->field_count - 1]),
                                                  .first_premise = model->premise_count,
                                                  .first_action = model->action_count,
                                                  .enabled = true};
    in->rule_stage = RULE;
}

static bool may_follow(int clause, int stage)
{
    switch (clause) {
    case AND:
        return stage >= IF && stage <= ELSE;
    case OR:
        return stage == IF;
    case PRIORITY:
        return stage == THEN || stage == ELSE;
    case DISABLED:
        return stage >= THEN;
    default:
        return stage == clause - 1;
    }
}

void cg_inp_read_rule(cg_inp *in)
{
    const int clause = RULE + cg_inp_choose(in, 0, CLAUSES, "a clause of a rule");
    if (clause == RULE)
        start_rule(in);
    if (clause <= RULE)
        return;
    if (!may_follow(clause, in->rule_stage))
        cg_inp_fault(
            in, "%.*s is out of place: a rule runs RULE, IF, any AND or OR, THEN, any AND, ELSE, any AND, PRIORITY",
            CG_INP_SHOW(in->fields[0]));
    if (in->rule_stage == OUTSIDE)
        return;
    cg_rule *rule = &in->model->rules[in->model->rule_count - 1];
    if (clause <= PRIORITY)
        in->rule_stage = clause;
    if (clause == DISABLED)
        rule->enabled = false;
    else if (clause == PRIORITY && cg_inp_needs(in, 2, "PRIORITY value"))
        cg_inp_number(in, 1, CG_INP_FINITE, "priority", &rule->priority);
    else if (in->rule_stage == IF)
        read_premise(in, rule, clause == OR);
    else if (clause != OR && (in->rule_stage == THEN || in->rule_stage == ELSE))
        read_action(in, in->rule_stage == THEN ? &rule->then_count : &rule->else_count);
}
