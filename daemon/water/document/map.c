// [TAGS], [COORDINATES] and [VERTICES]. They change no result, so a bad line is passed over.
#include "water/document/sections.h"
#include "water/model/names.h"

void cg_inp_read_tag(cg_inp *in)
{
    const int space = cg_inp_match(in, 0, (const char *const[]){"NODE", "LINK", NULL});
    if (space == CG_NONE || in->field_count < 3)
        return;
    const int index = cg_names_find(in->model->names, (cg_name_space)space, in->fields[1]);
    if (index != CG_NONE)
        *(space == CG_NODES ? &in->model->nodes[index].tag : &in->model->links[index].tag) =
            cg_inp_keep(in, in->fields[2]);
}

static int read_place(cg_inp *in, cg_name_space space, cg_point *point)
{
    if (in->field_count < 3 || !cg_inp_parse(in->fields[1], &point->x) || !cg_inp_parse(in->fields[2], &point->y))
        return CG_NONE;
    in->last_placed = cg_names_find_near(in->model->names, space, in->fields[0], in->last_placed);
    return in->last_placed;
}

void cg_inp_read_coordinates(cg_inp *in)
{
    cg_point point = {0, 0};
    const int node = read_place(in, CG_NODES, &point);
    if (node != CG_NONE)
        in->model->nodes[node].position = point;
}

void cg_inp_read_vertex(cg_inp *in)
{
    cg_point point = {0, 0};
    const int link = read_place(in, CG_LINKS, &point);
    cg_point *vertex = link == CG_NONE ? NULL : cg_inp_append(in, &in->vertices, sizeof *vertex, link);
    if (vertex)
        *vertex = point;
}

static void place_vertices(cg_model *model, int link, int first, int count)
{
    model->links[link].first_vertex = first;
    model->links[link].vertex_count = count;
    model->vertex_count += count;
}

void cg_inp_finish_vertices(cg_inp *in)
{
    if (in->vertices.count > 0)
        in->model->vertices = cg_inp_group(in, &in->vertices, sizeof(cg_point), in->model->link_count, place_vertices);
}
