// Takes actions out of [RULES].
#include "water/document/writing/writing.h"

static int count_kept(const cg_model *model, const bool *is_marked, int first, int count)
{
    int kept = 0;
    for (int a = first; a < first + count; a++)
        kept += !is_marked[model->actions[a].link];
    return kept;
}

// Whether anything is left of the rule.
static bool survives(cg_draft *draft, const cg_model *model, const bool *is_marked, const cg_rule *rule)
{
    const int then_kept = count_kept(model, is_marked, rule->first_action, rule->then_count);
    const int else_kept = count_kept(model, is_marked, rule->first_action + rule->then_count, rule->else_count);
    if (then_kept == 0 && else_kept > 0 && rule->enabled)
        cg_draft_refuse(draft, "without link '%.100s', rule '%.100s' would have an ELSE and no THEN",
                        model->links[model->actions[rule->first_action].link].id, rule->id);
    return then_kept > 0 || rule->then_count == 0;
}

void cg_drop_rule_actions(cg_draft *draft, const cg_model *model, const bool *is_marked)
{
    int rule = CG_NONE, action = 0;
    bool is_kept = true, is_acting = false;
    const char *owed = NULL; // the THEN or ELSE of a line that has gone
    CG_EACH_LINE(line, draft, CG_INP_RULES)
    {
        const cg_inp *in = cg_draft_split(draft, line);
        const bool opens = cg_inp_is(in, 0, "THEN") || cg_inp_is(in, 0, "ELSE");
        if (cg_inp_is(in, 0, "RULE") && rule + 1 < model->rule_count) {
            is_kept = survives(draft, model, is_marked, &model->rules[++rule]);
            action = model->rules[rule].first_action;
        }
        is_acting = opens || (is_acting && cg_inp_is(in, 0, "AND"));
        if (opens)
            owed = cg_inp_is(in, 0, "THEN") ? "THEN" : "ELSE";
        if (!is_kept || (is_acting && is_marked[model->actions[action++].link])) {
            cg_draft_comment_out(draft, line);
        } else if (is_acting && owed) {
            if (!opens)
                cg_draft_set(draft, line, 0, owed);
            owed = NULL;
        }
    }
}
