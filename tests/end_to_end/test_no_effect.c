// Input that changes nothing, or not what was meant: it still runs, and is warned of once for each kind.
#include "tests/support/support.h"

// The control on line 2 closes the spare pipe at 1:00. The pump has a speed pattern, and a rule opens Main at 2:30.
static const char *network(void)
{
    return test_quote(
        test_format("[CONTROLS]\nLINK Spare CLOSED AT TIME 1\nLINK Lift CLOSED AT TIME 2\n%s\n"
                    "[JUNCTIONS]\nIdle 0 0\n[PIPES]\nSpare Mill =Farm 900 100 100\nStub Mill Idle 9 100 100\n"
                    "[PUMPS]\nLift Lake Mill HEAD c PATTERN slow\n[CURVES]\nc 1 10\n"
                    "[PATTERNS]\nslow 0.9\nunused 1\n[DEMANDS]\nMill 4 ;homes\n",
                    test_read(test_source("tests/data/tank.inp"), NULL)));
}

// The one no_effect warning, or NULL.
static const cJSON *warning_of(test_client *client, const char *method, const char *params)
{
    const cJSON *result = test_call(client, method, "{\"inp\":%s,%s}", network(), params), *found = NULL;
    for (const cJSON *warning = test_item(result, "warnings")->child; warning; warning = warning->next) {
        if (strcmp(test_string(warning, "code"), "no_effect") != 0)
            continue;
        cr_expect_null(found, "%s: a second warning, %s", params, test_print(warning));
        found = warning;
    }
    return found;
}

typedef struct example {
    const char *params;  // with ' for "
    const char *message; // a part of it, or NULL for no warning
} example;

static const char *as_json(const char *text)
{
    char *json = (char *)test_format("%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return json;
}

static void expect_warnings(test_client *client, const char *method, const char *common, const example *examples)
{
    for (const example *e = examples; e->params; e++) {
        const cJSON *warning = warning_of(client, method, test_format("%s%s", common, as_json(e->params)));
        const char *message = warning ? test_string(warning, "message") : "no warning";
        cr_expect(e->message ? strstr(message, e->message) != NULL : !warning, "%s %s: %s", method, e->params, message);
    }
}

static void expect_all(const char *method, const example *examples)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    expect_warnings(test_connect(daemon), method, "", examples);
    test_daemon_stop(daemon);
}

Test(no_effect, a_single_run_warns_of_times_and_of_values_that_nothing_uses)
{
    expect_all("network.solve",
               (const example[]){
                   {"'scenario':{'links':{'Lane':{'status':'closed','start':'4:00'}}}",
                    "'Lane' at 4:00, which never takes effect"},
                   {"'scenario':{'links':{'Lane':{'status':'closed','start':'3:00','end':'9:00'}}}", NULL},
                   {"'scenario':{'nodes':{'Mill':{'add_demand':1,'start':1,'end':2}}}", "write \"2:00\" for hours"},
                   {"'scenario':{'nodes':{'Mill':{'add_demand':1,'start':1,'end':'0:02'}}}", NULL},
                   {"'duration':24", "'duration' is 24 s; a bare number is seconds, so write \"24:00\""},
                   {"'duration':900", NULL},
                   {"'duration':0", NULL},
                   {"'scenario':{'links':{'Lane':{'start':'1:00'}}}", "names link 'Lane' but no value"},
                   {"'scenario':{'nodes':{'Mill':{}}}", "names node 'Mill' but no value"},
                   {"'scenario':{'nodes':{'Mill':{'demand':null}}}", NULL},
                   {"'scenario':{'groups':[{'links':[],'roughness':90}]}", "roughness to a group that matches no link"},
                   {"'scenario':{'groups':[{'nodes':['Idle'],'category':'homes','demand':1}]}", "matches no node"},
                   {"'scenario':{'patterns':{'unused':[2]}}", "pattern 'unused', which nothing uses"},
                   {"'scenario':{'patterns':{'unused':[2]},'nodes':{'Mill':{'pattern':'unused'}}}", NULL},
                   {"'scenario':{'patterns':{'slow':[1]}}", NULL},
                   {"'scenario':{'required_pressure':20}", "only with demand_model pda"},
                   {"'scenario':{'required_pressure':20,'demand_model':'pda'}", NULL},
                   {"'scenario':{'nodes':{'Idle':{'demand_scale':2}}}", "base demand is 0"},
                   {"'scenario':{'nodes':{'Idle':{'demand':1,'pattern':[2]}}}", NULL},
                   {"'scenario':{'groups':[{'nodes':'all','demand_scale':2}]}", NULL},
                   {"'scenario':{'groups':[{'nodes':'all','emitter_scale':2}]}", "have no emitter"},
                   {"'scenario':{'groups':[{'links':'all','leak_area_scale':2}]}", "pipes that have none"},
                   {0},
               });
}

Test(no_effect, a_single_run_names_what_overrides_its_scenario)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    expect_warnings(
        client, "network.solve", "\"scenario\":",
        (const example[]){
            {"{'links':{'Main':{'status':'closed'}}}",
             "rule 'refill' overrides the scenario's status for 'Main' at 2:30"},
            {"{'links':{'Main':{'status':'closed','hold':true}}}", NULL},
            {"{'links':{'Main':{'status':'closed','hold':false}}}", NULL},
            {"{'links':{'Main':{'status':'closed','end':'2:00'}}}", NULL},
            {"{'links':{'Spare':{'status':'open','end':'0:30'}}}", NULL},
            {"{'links':{'Spare':{'status':'closed'}}}", NULL},
            {"{'links':{'Lift':{'speed':0.5}}}", "a speed pattern overrides the scenario's speed for 'Lift' at 0:00"},
            {"{'links':{'Lift':{'schedule':[1]}}}", "line 3 overrides the scenario's schedule for 'Lift' at 2:00"},
            {"{'links':{'Lift':{'schedule':[1,0.5],'hold':true}}}", NULL},
            {0},
        });
    const cJSON *warning =
        warning_of(client, "network.solve", as_json("'scenario':{'links':{'Spare':{'status':'open'}}}"));
    test_expect_contains(test_string(warning, "message"), "\"hold\": true");
    cr_expect_eq(test_number(warning, "line"), 2);
    cr_expect_eq(test_number(warning, "time"), 3600);
    cr_expect_str_eq(test_print(test_item(warning, "ids")), "[\"Spare\"]");
    test_daemon_stop(daemon);
}

Test(no_effect, a_batch_finds_the_same_overrides_as_a_single_run)
{
    static const struct {
        const char *link;
        bool is_overridden;
    } cases[] = {
        {"'Main':{'status':'closed'}", true},
        {"'Main':{'status':'closed','hold':true}", false},
        {"'Main':{'status':'closed','hold':false}", false},
        {"'Main':{'status':'closed','end':'2:00'}", false},
        {"'Spare':{'status':'open'}", true},
        {"'Spare':{'status':'open','start':'0:30'}", true},
        {"'Spare':{'status':'open','end':'1:30'}", true},
        {"'Spare':{'status':'open','end':'1:00'}", false},
        {"'Spare':{'status':'open','start':'1:30'}", false},
        {"'Spare':{'status':'closed','end':'0:30'}", false},
        {"'Spare':{'status':'closed','hold':false,'end':'0:30'}", false},
        {"'Lift':{'speed':0.5}", true},
        {"'Lift':{'speed':0.9,'end':'0:30'}", false},
        {"'Lift':{'status':'open','end':'1:00'}", false},
        {"'Lift':{'schedule':[1]}", true},
        {"'Lift':{'schedule':[1,0.5],'end':'1:30'}", false},
        {"'Lift':{'schedule':[1,0.5],'hold':true}", false},
    };
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *scenario = as_json(test_format("{'links':{%s}}", cases[i].link));
        const cJSON *single = warning_of(client, "network.solve", test_format("\"scenario\":%s", scenario));
        const cJSON *batch = warning_of(client, "network.batch", test_format("\"scenarios\":[%s,{}]", scenario));
        cr_expect_eq(single != NULL, cases[i].is_overridden, "a single run of %s", scenario);
        cr_expect_eq(batch != NULL, cases[i].is_overridden, "a batch with %s", scenario);
    }
    test_daemon_stop(daemon);
}

Test(no_effect, a_batch_names_its_rows_and_merges_them)
{
    expect_all(
        "network.batch",
        (const example[]){
            {"'table':{'columns':['id','link','status'],'rows':[['a',null,null],['b',null,'closed'],['c',null,'open']]"
             "}",
             "scenario 'b' gives status but no link, so that changes nothing; likewise scenario 'c'"},
            {"'table':{'columns':['id','link','roughness','status'],'rows':[['a',null,90,null],['b',null,null,'open']]"
             "}",
             "scenario 'a' gives roughness or status but no link, so that changes nothing; likewise scenario 'b'"},
            {"'table':{'columns':['node','emitter','link','status'],'rows':[[null,1,null,null],[null,null,null,'open']]"
             "}",
             "gives emitter or status but no node or link"},
            {"'table':{'columns':['node','add_demand'],'rows':[['Mill',1],['Mill',null]]}",
             "scenario 1 names node 'Mill'"},
            {"'table':{'columns':['node','add_demand','start'],'rows':[[null,null,'1:00']]}",
             "gives start but no node"},
            {"'table':{'columns':['node','add_demand','link','status','start'],'rows':[['Mill',1,null,null,'1:00']]}",
             NULL},
            {"'table':{'columns':['links.Lane.status','links.Lane.start'],'rows':[[null,'1:00']]}",
             "link 'Lane' but no"},
            {"'table':{'columns':['link_index',{'name':'status','value':'closed'}],'rows':[[-1],[1]]}", NULL},
            {"'table':{'columns':['node_index','add_demand'],'rows':[[-1,0],[0,1]]}", NULL},
            {"'table':{'columns':['node',{'name':'add_demand','value':1},{'name':'start','value':2}],"
             "'rows':[['Mill'],['Mill'],['Mill'],['Mill'],['Mill'],['Idle']]}",
             "for hours; likewise scenario 1, scenario 2, scenario 3 and 2 more"},
            {"'scenarios':[{},{'id':'late','nodes':{'Mill':{'add_demand':1,'start':'27:00'}}}]",
             "'late' changes 'Mill'"},
            {"'scenario':{'required_pressure':20},'scenarios':[{},{'demand_model':'pda'}]", NULL},
            {"'scenario':{'required_pressure':20},'scenarios':[{},{}]", "every scenario gives"},
            {"'scenarios':[{}],'duration':48", "\"48:00\""},
            {0},
        });
}

Test(no_effect, a_resumed_run_warns_of_changes_that_its_state_has_passed)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    const cJSON *first =
        test_call(client, "network.solve", "{\"inp\":%s,\"duration\":5400,\"report\":{\"end_state\":true}}", network());
    const char *step = test_format("\"duration\":900,\"start_state\":%s,", test_print(test_item(first, "end_state")));
    expect_warnings(
        client, "network.solve", step,
        (const example[]){
            {"'scenario':{'nodes':{'Mill':{'add_demand':1,'end':'1:00'}}}", "before start_state's time, 1:30"},
            {"'scenario':{'nodes':{'Mill':{'add_demand':1,'start':'1:00'}}}", NULL},
            {"'scenario':{'nodes':{'Tower':{'level':2,'start':'1:00'}}}", "before start_state's time"},
            {"'scenario':{'nodes':{'Tower':{'level':2,'start':0}}}", NULL},
            {"'scenario':{'links':{'Lane':{'status':'closed','start':'1:00'}}}", "has another status"},
            {"'scenario':{'links':{'Spare':{'status':'closed','start':'1:00'}}}", NULL},
            // In a chain of steps, these belong to others.
            {"'report':{'end_state':true},'scenario':{'nodes':{'Mill':[{'demand':1,'end':'1:00'},{'demand':2,'start':'"
             "2:00'}]}}",
             NULL},
            {0},
        });
    test_daemon_stop(daemon);
}

Test(no_effect, cgctl_shows_the_warnings_and_succeeds)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *inp = test_source("tests/data/tank.inp");
    test_output run =
        test_cgctl(daemon, "batch", inp, test_write("rows.csv", "id,link,status\nwhole,Lane,open\nhalf,,closed\n"));
    cr_expect_eq(run.exit_code, 0);
    test_expect_contains(run.out, "'half' (line 3) gives status but no link");
    run = test_cgctl(daemon, "submit", inp, "--duration", "24");
    cr_expect_eq(run.exit_code, 0);
    test_expect_contains(run.out, "write \"24:00\" for hours");
    test_expect_contains(test_cgctl(daemon, "submit", inp, "--times", "0,2").err, "write \"2:00\" for hours");
    test_daemon_stop(daemon);
}

Test(no_effect, cgctl_gives_one_warning_for_a_file_that_takes_several_requests)
{
    test_daemon *daemon = test_daemon_start("--no-gpu", "--limit", "elements=1000");
    const char *rows = "link,status\n";
    for (int row = 0; row < 400; row++)
        rows = test_format("%s%s,open\n", rows, row < 150 ? "Lane" : "");
    const test_output run =
        test_cgctl(daemon, "batch", test_source("tests/data/tank.inp"), test_write("rows.csv", rows));
    test_expect_contains(run.out, "scenario '150' (line 152) gives status but no link");
    test_expect_contains(run.out, "'153' (line 155); and so in 246 more");
    cr_expect_null(strstr(strstr(run.out, "Warning") + 1, "Warning"));
    test_daemon_stop(daemon);
}

Test(no_effect, every_study_warns_of_changes_that_it_does_not_see)
{
    static const char *const studies[][2] = {{"network.fireflow", ""},
                                             {"network.criticality", ""},
                                             {"network.montecarlo", "\"samples\":4,"},
                                             {"network.leaks", "\"sensors\":[\"Mill\"],"}};
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon);
    for (size_t i = 0; i < sizeof studies / sizeof *studies; i++)
        expect_warnings(client, studies[i][0], studies[i][1],
                        (const example[]){
                            {"'at':'1:00','scenario':{'links':{'Stub':{'status':'closed','start':'2:00'}}}",
                             "the study is of 1:00 alone"},
                            {"'at':'1:00','scenario':{'links':{'Stub':{'status':'closed','end':'0:30'}}}",
                             "over by the study's time"},
                            {"'at':'1:00','scenario':{'links':{'Stub':{'status':'closed','end':'2:00'}}}", NULL},
                            {"'at':18", "write \"18:00\" for hours"},
                            {"'at':'0:00:18'", NULL},
                            {0},
                        });
    test_daemon_stop(daemon);
}
