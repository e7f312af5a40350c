#include "client/formats/fluid/vtk.h"

#include "client/cli/output/failure.h"
#include "client/cli/output/overwrite.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_START(type)                             \
    "<?xml version=\"1.0\"?>\n<VTKFile type=\"" type \
    "\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n"
#define FRAME_NAME "frame-%05d.vti"

enum { NAME_BYTES = 32, BATCH_CELLS = 1024 };

// How many frames there will be is not known yet, so any that is there already may be replaced.
static cg_status refuse_overwriting_frames(const cg_vtk *vtk, cg_error *err)
{
    DIR *folder = opendir(vtk->folder);
    if (!folder)
        return CG_OK;
    cg_status status = CG_OK;
    for (const struct dirent *entry; status == CG_OK && (entry = readdir(folder));) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", vtk->folder, entry->d_name);
        if (fnmatch("frame-*.vti", entry->d_name, 0) == 0)
            status = cg_refuse_overwrite(vtk->arguments, path, err);
    }
    closedir(folder);
    return status;
}

// ParaView groups files by their names, so it would play the end of a longer run after this one's.
static cg_status remove_later_frames(const cg_vtk *vtk, cg_error *err)
{
    DIR *folder = opendir(vtk->folder);
    if (!folder)
        return cg_fail_path(err, "list", vtk->folder);
    cg_status status = CG_OK;
    for (const struct dirent *entry; status == CG_OK && (entry = readdir(folder));) {
        const int index = (int)strtol(entry->d_name + strcspn(entry->d_name, "0123456789"), NULL, 10);
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/" FRAME_NAME, vtk->folder, index);
        if (index > 0 && strcmp(basename(path), entry->d_name) == 0 && unlink(path) != 0)
            status = cg_fail_path(err, "remove", path);
    }
    closedir(folder);
    return status;
}

cg_status cg_vtk_open(cg_vtk *vtk, const cg_arguments *arguments, const char *folder, cg_error *err)
{
    if (snprintf(vtk->index_path, PATH_MAX, "%s/flow.pvd", folder) >= PATH_MAX - NAME_BYTES)
        return cg_fail(err, CG_ERR_INPUT, "the name of the --vtk folder is too long");
    vtk->arguments = arguments;
    vtk->folder = folder;
    CG_TRY(refuse_overwriting_frames(vtk, err));
    vtk->made_folder = mkdir(folder, 0777) == 0;
    if (!vtk->made_folder && errno != EEXIST)
        return cg_fail_path(err, "create", folder);
    CG_TRY(cg_output_add(&vtk->index, arguments, vtk->index_path, err));
    fputs(FILE_START("Collection") "<Collection>\n", vtk->index.stream);
    return CG_OK;
}

// Each array is appended raw, after its size in bytes. Returns the offset of the next.
static uint64_t declare_array(FILE *stream, const char *name, const char *type, int components, uint64_t offset,
                              uint64_t size_bytes)
{
    fprintf(stream,
            "<DataArray Name=\"%s\" type=\"%s\" NumberOfComponents=\"%d\" format=\"appended\" offset=\"%llu\"/>\n",
            name, type, components, (unsigned long long)offset);
    return offset + sizeof size_bytes + size_bytes;
}

static void write_size(FILE *stream, uint64_t size_bytes)
{
    fwrite(&size_bytes, sizeof size_bytes, 1, stream);
}

static void write_velocity(FILE *stream, const cg_flow_frame *frame, size_t cells)
{
    float batch[BATCH_CELLS][3] = {0};
    for (size_t first = 0; first < cells; first += BATCH_CELLS) {
        const size_t count = cells - first < BATCH_CELLS ? cells - first : BATCH_CELLS;
        for (size_t i = 0; i < count; i++) {
            batch[i][0] = frame->u[first + i];
            batch[i][1] = frame->v[first + i];
        }
        fwrite(batch, sizeof *batch, count, stream);
    }
}

static void write_image(FILE *stream, const cg_flow_frame *frame)
{
    const size_t cells = (size_t)frame->nx * (size_t)frame->ny, plane_bytes = cells * sizeof(float);
    fprintf(
        stream,
        FILE_START(
            "ImageData") "<ImageData WholeExtent=\"0 %d 0 %d 0 0\" Origin=\"0 0 0\" Spacing=\"%.17g %.17g %.17g\">\n"
                         "<Piece Extent=\"0 %d 0 %d 0 0\">\n<CellData Scalars=\"fill\" Vectors=\"velocity\">\n",
        frame->nx, frame->ny, frame->cell_m, frame->cell_m, frame->cell_m, frame->nx, frame->ny);
    uint64_t offset = declare_array(stream, "velocity", "Float32", 3, 0, 3 * plane_bytes);
    offset = declare_array(stream, "pressure", "Float32", 1, offset, plane_bytes);
    declare_array(stream, "fill", "UInt8", 1, offset, cells);
    fputs("</CellData>\n</Piece>\n</ImageData>\n<AppendedData encoding=\"raw\">\n_", stream);
    write_size(stream, 3 * plane_bytes);
    write_velocity(stream, frame, cells);
    write_size(stream, plane_bytes);
    fwrite(frame->pressure, 1, plane_bytes, stream);
    write_size(stream, cells);
    fwrite(frame->fill, 1, cells, stream);
    fputs("\n</AppendedData>\n</VTKFile>\n", stream);
}

cg_status cg_vtk_add(cg_vtk *vtk, const cg_flow_frame *frame, cg_error *err)
{
    if (!frame->pressure)
        return cg_fail(err, CG_ERR_SYSTEM, "the daemon sent a frame without its pressure");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" FRAME_NAME, vtk->folder, vtk->count);
    cg_output output = {0};
    CG_TRY(cg_output_add(&output, vtk->arguments, path, err));
    write_image(output.stream, frame);
    CG_TRY(cg_output_commit(&output, err));
    fprintf(vtk->index.stream, "<DataSet timestep=\"%.12g\" file=\"" FRAME_NAME "\"/>\n", frame->time_s, vtk->count++);
    return vtk->count == 1 ? remove_later_frames(vtk, err) : CG_OK;
}

cg_status cg_vtk_close(cg_vtk *vtk, cg_error *err)
{
    if (vtk->count > 0) {
        fputs("</Collection>\n</VTKFile>\n", vtk->index.stream);
        return cg_output_commit(&vtk->index, err);
    }
    cg_output_discard(&vtk->index);
    if (vtk->made_folder)
        rmdir(vtk->folder);
    return CG_OK;
}
