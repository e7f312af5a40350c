// network.edit.
#include "methods/network/params.h"
#include "methods/scenario/no_effect_warnings.h"
#include "methods/scenario/scenario.h"
#include "methods/table.h"
#include "water/document/writing/write.h"

cg_status cg_method_network_edit(cg_call *call, cg_error *err)
{
    const cg_network *network = NULL;
    CG_TRY(cg_network_param(call, &network, err));
    const cg_model *model = cg_network_model(network);
    cg_scenarios scenario;
    CG_TRY(cg_scenario_param(&call->params, "scenario", model, &scenario, err));
    CG_TRY(cg_warn_no_effect_in_file(call, model, &scenario, err));
    cg_bytes file = {0};
    cg_status status = cg_document_write(model, &scenario, 0, &call->task, &file, err);
    if (status == CG_OK)
        status = cg_call_expect_reply(call, file.size, err);
    if (status == CG_OK)
        cg_write_file(call->result, "inp", file.data, file.size);
    cg_bytes_free(&file);
    return status;
}
