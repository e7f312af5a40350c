// The tables of what switches links: status checks, controls and rules.
#include "water/model/plan.h"

#include <stdlib.h>

// A control or a rule's action, to be grouped by link and ordered within the group.
typedef struct claim {
    int link, index, rule;
    double priority;
} claim;

static int compare_claims(const void *left, const void *right)
{
    const claim *a = left, *b = right;
    if (a->link != b->link)
        return a->link - b->link;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return a->rule != b->rule ? a->rule - b->rule : a->index - b->index;
}

// Both return NULL for want of memory.
static claim *sorted_controls(const cg_model *model)
{
    claim *claims = calloc((size_t)model->control_count + 1, sizeof *claims);
    if (!claims)
        return NULL;
    for (int c = 0; c < model->control_count; c++)
        claims[c] = (claim){.link = model->controls[c].link, .index = c};
    qsort(claims, (size_t)model->control_count, sizeof *claims, compare_claims);
    return claims;
}

static claim *sorted_actions(const cg_model *model, int *count)
{
    claim *claims = calloc((size_t)model->action_count + 1, sizeof *claims);
    if (!claims)
        return NULL;
    *count = 0;
    for (int r = 0; r < model->rule_count; r++) {
        const cg_rule *rule = &model->rules[r];
        for (int a = rule->first_action; rule->enabled && a < rule->first_action + rule->then_count + rule->else_count;
             a++)
            claims[(*count)++] = (claim){model->actions[a].link, a, r, rule->priority};
    }
    qsort(claims, (size_t)*count, sizeof *claims, compare_claims);
    return claims;
}

// Returns the number of links claimed, and, given the tables, lists each with its share of the claims.
static int group_claims(cg_network *network, const claim *claims, int count, int *links, int *first)
{
    int group_count = 0;
    for (int i = 0; i < count; i++) {
        group_count += i == 0 || claims[i].link != claims[i - 1].link;
        network->can_switch[claims[i].link] = true;
        if (links) {
            links[group_count - 1] = network->link_at[claims[i].link];
            first[group_count] = i + 1;
        }
    }
    return group_count;
}

static bool is_tank(const cg_model *model, int node)
{
    return node >= model->junction_count && model->tanks[node - model->junction_count].area_ft2 != 0.0;
}

static bool is_checked(const cg_model *model, const cg_link *link)
{
    return link->type == CG_CHECK_VALVE || link->type == CG_PUMP || link->type == CG_FCV || link->type == CG_PBV ||
           is_tank(model, link->from) || is_tank(model, link->to);
}

bool cg_count_logic(cg_network *network)
{
    const cg_model *model = network->model;
    cg_net *net = &network->net;
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        net->checked_count += is_checked(model, link);
        network->can_switch[k] = is_checked(model, link) || link->type == CG_PRV || link->type == CG_PSV;
    }
    net->control_count = model->control_count;
    net->rule_count = model->rule_count;
    net->premise_count = model->premise_count;
    claim *controls = sorted_controls(model), *actions = sorted_actions(model, &net->action_count);
    bool is_sorted = controls && actions;
    if (is_sorted) {
        net->controlled_count = group_claims(network, controls, net->control_count, NULL, NULL);
        net->ruled_count = group_claims(network, actions, net->action_count, NULL, NULL);
    }
    free(controls);
    free(actions);
    return is_sorted;
}

static void fill_controls(cg_network *network, const claim *claims)
{
    cg_net *net = &network->net;
    group_claims(network, claims, net->control_count, net->controlled_link, net->control_first);
    for (int c = 0; c < net->control_count; c++) {
        const cg_control *control = &network->model->controls[claims[c].index];
        bool has_node = control->trigger <= CG_ABOVE;
        network->control_at[claims[c].index] = c;
        net->control_source[c] = claims[c].index;
        net->control_trigger[c] = control->trigger;
        net->control_state[c] = control->state;
        net->control_order[c] = control->starts_pump ? CG_ORDER_STARTED : CG_ORDER_BY_LOGIC;
        net->control_setting[c] = control->setting;
        net->control_node[c] = has_node ? network->node_at[control->node] : CG_NONE;
        net->control_head_ft[c] = control->head_ft;
        net->control_time_s[c] = control->time_s;
        net->control_enabled[c] = control->enabled;
        net->has_pressure_controls |= has_node && control->node < net->junction_count;
    }
}

static void fill_premises(cg_network *network)
{
    const cg_model *model = network->model;
    cg_net *net = &network->net;
    int p = 0;
    for (int r = 0; r < model->rule_count; r++) {
        for (int i = 0; i < model->rules[r].premise_count; i++, p++) {
            const cg_premise *premise = &model->premises[model->rules[r].first_premise + i];
            const int *at = premise->variable < CG_LINK_FLOW ? network->node_at : network->link_at;
            net->premise_is_or[p] = premise->joined_by_or;
            net->premise_variable[p] = premise->variable;
            net->premise_element[p] = premise->variable < CG_SYSTEM_DEMAND ? at[premise->element] : CG_NONE;
            net->premise_relation[p] = premise->relation;
            net->premise_value[p] = premise->value;
            net->premise_scale[p] = cg_model_premise_scale(model, premise);
            net->reads_system_demand |= premise->variable == CG_SYSTEM_DEMAND;
        }
        net->premise_first[r + 1] = p;
    }
}

static void fill_actions(cg_network *network, const claim *claims)
{
    const cg_model *model = network->model;
    cg_net *net = &network->net;
    group_claims(network, claims, net->action_count, net->ruled_link, net->action_first);
    for (int a = 0; a < net->action_count; a++) {
        const cg_rule *rule = &model->rules[claims[a].rule];
        net->action_rule[a] = claims[a].rule;
        net->action_if_true[a] = claims[a].index < rule->first_action + rule->then_count;
        net->action_state[a] = model->actions[claims[a].index].state;
        net->action_setting[a] = model->actions[claims[a].index].setting;
    }
}

bool cg_fill_logic(cg_network *network)
{
    const cg_model *model = network->model;
    cg_net *net = &network->net;
    for (int k = 0, count = 0; k < model->link_count; k++)
        if (is_checked(model, &model->links[k]))
            net->checked_link[count++] = network->link_at[k];
    fill_premises(network);
    claim *controls = sorted_controls(model), *actions = sorted_actions(model, &net->action_count);
    bool is_sorted = controls && actions;
    if (is_sorted) {
        fill_controls(network, controls);
        fill_actions(network, actions);
    }
    free(controls);
    free(actions);
    return is_sorted;
}
