/* A project file. */
#include "project/config.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {};
    Project project;
    Strings flags = {};
    if (!project_read(&arena, target_file(&arena, data, size), &project)) {
        const char *file = arena_printf(&arena, "%s/src/half/gemm.cu", project.folder);
        project_excludes(&arena, &project, file);
        project_add_flags(&arena, &project, file, &flags);
        VEC_EACH (section, project.sections)
            section_covers_file(&arena, &project, section, file);
    }
    arena_free(&arena);
    return 0;
}
