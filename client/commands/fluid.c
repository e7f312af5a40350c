#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/commands/command.h"
#include "client/formats/fluid/movie.h"
#include "client/formats/fluid/scene.h"
#include "client/formats/fluid/vtk.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const cg_option run_options[] = {
    {"size", CG_OPTION_COUNT, "N", "cells across the box, in place of the scene's", "cells"},
    {"re", CG_OPTION_NUMBER, "X", "the Reynolds number of the cavity or the cylinder (default: 100)", "reynolds"},
    {"duration", CG_OPTION_NUMBER, "SECONDS", "simulate this long, in place of the scene's", "duration"},
    {"steady", CG_OPTION_NUMBER, "X", "stop once the flow changes by less than this; 0 never stops", "steady"},
    {"steps", CG_OPTION_COUNT, "N", "stop after this many steps", "steps"},
    {"courant", CG_OPTION_NUMBER, "X", "cells crossed in a step, up to 1 (default: 0.5)", "courant"},
    {"time-step", CG_OPTION_NUMBER, "SECONDS", "a fixed step (default: chosen for stability)", "time_step"},
    {"tolerance", CG_OPTION_NUMBER, "X", "the pressure's relative residual (default: 1e-4)", "tolerance"},
    {0},
};

static const cg_option file_options[] = {
    {"output", CG_OPTION_REPEATED, "FILE", "the animation as .gif, or the last frame as .png", NULL},
    {"vtk", CG_OPTION_TEXT, "FOLDER", "every frame for ParaView; open flow.pvd there", NULL},
    {"frames", CG_OPTION_COUNT, "N", "frames in the duration, after the first (default: 100)", "frames"},
    {"no-files", CG_OPTION_FLAG, NULL, "write neither", NULL},
    {0},
};

typedef struct outputs {
    const char *vtk_folder; // NULL for none
    char usual_movie[NAME_MAX + 8], usual_folder[NAME_MAX + 8];
    cg_movie *movies; // [movie_count]
    size_t movie_count;
    cg_vtk vtk;
} outputs;

static cg_status open_outputs(const cg_arguments *arguments, outputs *out, cg_error *err)
{
    out->vtk_folder = cg_option_text(arguments, "vtk");
    const bool chosen = cg_option_given(arguments, "output") || out->vtk_folder,
               none = cg_option_given(arguments, "no-files");
    if (chosen && none)
        return cg_fail(err, CG_ERR_INPUT, "--no-files cannot go with --output or --vtk");
    out->movies = calloc(arguments->given_count + 1, sizeof *out->movies);
    if (!out->movies)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the pictures");
    if (!chosen && !none && !cg_option_given(arguments, "json")) {
        const char *name = strcmp(arguments->operands[0], "-") == 0 ? "scene" : basename(arguments->operands[0]);
        const int length = (int)(strlen(name) - (cg_path_has_extension(name, ".json") ? strlen(".json") : 0));
        snprintf(out->usual_movie, sizeof out->usual_movie, "%.*s.gif", length, name);
        snprintf(out->usual_folder, sizeof out->usual_folder, "%.*s-vtk", length, name);
        CG_TRY(cg_movie_open(&out->movies[out->movie_count++], arguments, out->usual_movie, err));
        out->vtk_folder = out->usual_folder;
    }
    for (size_t i = 0; cg_output_path(arguments, i); i++)
        CG_TRY(cg_movie_open(&out->movies[out->movie_count++], arguments, cg_output_path(arguments, i), err));
    return out->vtk_folder ? cg_vtk_open(&out->vtk, arguments, out->vtk_folder, err) : CG_OK;
}

static cg_status take_frame(void *context, const cg_reply *chunk, cg_error *err)
{
    outputs *out = context;
    cg_flow_frame frame;
    CG_TRY(cg_flow_frame_read(chunk, &frame, err));
    for (size_t i = 0; i < out->movie_count; i++)
        CG_TRY(cg_movie_add(&out->movies[i], &frame, err));
    return out->vtk_folder ? cg_vtk_add(&out->vtk, &frame, err) : CG_OK;
}

static void print_area(const cJSON *result)
{
    const cJSON *areas = cg_json_at(result, "history.area");
    if (!(cg_member_number(result, "markers") > 0) || !cJSON_IsArray(areas) || !areas->child)
        return;
    const double first_m2 = areas->child->valuedouble, last_m2 = areas->child->prev->valuedouble;
    const cg_short_text markers = cg_count_text(cg_member_number(result, "markers"));
    if (first_m2 > 0)
        cg_print_row("Liquid", "%s markers; area %.4g m², changed by %+.1f%%", markers.text, first_m2,
                     100 * (last_m2 / first_m2 - 1));
    else
        cg_print_row("Liquid", "%s markers; area %.4g m² at the end", markers.text, last_m2);
}

static void print_force(const cJSON *force, int index)
{
    const cJSON *mean = cg_json_at(force, "mean");
    const double strouhal = cg_member_number(force, "strouhal");
    char label[32], shedding[32] = "";
    snprintf(label, sizeof label, "Obstacle %d", index);
    cg_print_row(label, "mean force (%.4g, %.4g) N/m since %.3g s", cJSON_GetNumberValue(cJSON_GetArrayItem(mean, 0)),
                 cJSON_GetNumberValue(cJSON_GetArrayItem(mean, 1)), cg_member_number(force, "since"));
    if (!isnan(strouhal))
        snprintf(shedding, sizeof shedding, ", Strouhal %.3f", strouhal);
    if (cg_json_at(force, "drag"))
        cg_print_row("", "drag coefficient %.3f (peak %.3f), lift %.3f (peak %.3f)%s", cg_member_number(force, "drag"),
                     cg_member_number(force, "peak_drag"), cg_member_number(force, "lift"),
                     cg_member_number(force, "peak_lift"), shedding);
}

static void print_forces(const cJSON *forces)
{
    enum { SHOWN = 6 };
    const int count = cJSON_GetArraySize(forces);
    for (int i = 0; i < count && i < SHOWN; i++)
        print_force(cJSON_GetArrayItem(forces, i), i);
    if (count > SHOWN)
        cg_print_row("", "and %d more obstacles, which --json gives", count - SHOWN);
}

static void print_summary(const cg_client *client, const cg_reply *reply, const outputs *out)
{
    const cJSON *result = reply->json, *stage;
    const double steps = cg_member_number(result, "steps");
    char detail[96];
    snprintf(detail, sizeof detail, "to %s%.4g s in %s steps",
             cJSON_IsTrue(cg_json_at(result, "steady")) ? "a steady state at " : "", cg_member_number(result, "time"),
             cg_count_text(steps).text);
    cg_print_verdict(client->arguments.operands[0], result, detail);
    cg_print_warnings(result);
    cg_print_row("Grid", "%g x %g cells of %.4g m", cg_member_number(result, "nx"), cg_member_number(result, "ny"),
                 cg_member_number(result, "cell_size"));
    cg_print_row("Pressure", "%.1f iterations a step, to a residual of %g",
                 cg_member_number(result, "pressure_iterations") / steps, cg_member_number(result, "tolerance"));
    cg_error ignored;
    if (cg_json_expand(cJSON_GetObjectItemCaseSensitive(result, "history"), reply->payload, &ignored) == CG_OK)
        print_area(result);
    print_forces(cg_json_at(result, "forces"));
    for (size_t i = 0; i < out->movie_count; i++)
        cg_print_row(out->movies[i].is_animated ? "Animation" : "Picture", "%s", out->movies[i].output.path);
    if (out->vtk_folder)
        cg_print_row("ParaView", "%s, %d frames", out->vtk.index_path, out->vtk.count);
    if (!cg_option_given(&client->arguments, "timings"))
        return;
    printf("\n  %-11s %14s\n", "Each step", "Microseconds");
    cJSON_ArrayForEach (stage, cg_json_at(result, "stages"))
        cg_print_row(stage->string ? stage->string : "", "%14.1f", stage->valuedouble / steps);
    cg_print_timings(reply, "Last solve");
}

static cg_status print_json(const cg_reply *reply, cg_error *err)
{
    cg_writer writer = {0};
    cg_write_json(&writer, NULL, reply->json, reply->payload);
    const cg_status status = cg_writer_status(&writer);
    if (status == CG_OK)
        printf("%.*s\n", (int)writer.text.size, writer.text.data);
    cg_writer_free(&writer);
    return status == CG_OK ? CG_OK : cg_fail(err, status, "no memory to print the result");
}

static cg_status simulate(cg_client *client, outputs *out, cg_reply *reply)
{
    CG_TRY(open_outputs(&client->arguments, out, &client->err));
    cg_writer *params = cg_client_begin_job(client, "fluid.simulate");
    CG_TRY(cg_flow_scene_write(client, client->arguments.operands[0], params));
    cg_write_bool(params, "binary", true);
    cg_write_bool(params, "stream", out->movie_count > 0 || out->vtk_folder);
    if (out->movie_count > 0 && !out->vtk_folder) {
        static const char drawn[] = "[\"u\",\"v\",\"fill\"]";
        cg_write_raw(params, "fields", drawn, strlen(drawn));
    }
    CG_TRY(cg_client_call(client, &(cg_chunk_reader){take_frame, out}, reply));
    client->blamed_path = NULL;
    for (size_t i = 0; i < out->movie_count; i++)
        CG_TRY(cg_movie_commit(&out->movies[i], &client->err));
    return CG_OK;
}

static cg_status run(cg_client *client)
{
    outputs out = {0};
    cg_reply reply = {0};
    cg_error ignored;
    cg_status status = simulate(client, &out, &reply);
    if (status == CG_OK)
        status = cg_vtk_close(&out.vtk, &client->err);
    else
        cg_vtk_close(&out.vtk, &ignored);
    if (status == CG_OK && cg_option_given(&client->arguments, "json"))
        status = print_json(&reply, &client->err);
    else if (status == CG_OK)
        print_summary(client, &reply, &out);
    cg_reply_release(&reply);
    for (size_t i = 0; i < out.movie_count; i++)
        cg_movie_release(&out.movies[i]);
    free(out.movies);
    return status;
}

const cg_command cg_fluid_command = {
    .name = "fluid",
    .operands = "SCENE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "simulate liquid flowing in two dimensions",
    .description =
        "SCENE is a JSON file, or a built-in one: cavity, dam-break or cylinder. Without --output, --vtk or --json,\n"
        "this writes the animation SCENE.gif and the folder SCENE-vtk here. A scene looks like this, in metres:\n\n"
        "  {\"size\": [2, 1], \"cells\": 200, \"duration\": 3, \"liquid\": [{\"box\": [0, 0, 0.6, 0.8]}],\n"
        "   \"obstacles\": [{\"circle\": [1.2, 0, 0.15]}], \"walls\": \"free-slip\"}\n",
    .groups = (const cg_option_group[]){{"Options", run_options},
                                        {"Files", file_options},
                                        {"Every job", cg_job_options},
                                        {"", cg_connection_options},
                                        {0}},
    .examples = "cgctl fluid dam-break\n"
                "cgctl fluid cavity --re 100 --size 128 --json\n"
                "cgctl fluid cylinder --output wake.gif\n"
                "cgctl fluid weir.json --size 1024 --output weir.gif --timings\n",
    .run = run,
};
