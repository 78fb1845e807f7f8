#include "cli/jobs/shelf.h"

#include <string.h>

enum { MOST_SHELVED_BYTES = 128 << 20 };

Failure shelf_compile(Shelf *shelf, Arena *arena, Job *job, Kernels *kernels)
{
    if (!job->launch)
        return job_compile(arena, job, kernels);
    const char *flags = strings_join(arena, job->source.compiler_flags, "\n");
    VEC_EACH (source, shelf->sources)
        if (strcmp(source->path, job->source.path) == 0 && strcmp(source->flags, flags) == 0) {
            *kernels = source->kernels;
            job->library = source->library;
            job->source.language = job->language->language;
            return (Failure){};
        }
    if (shelf->arena.reserved > MOST_SHELVED_BYTES) {
        arena_free(&shelf->arena);
        *shelf = (Shelf){};
    }
    Failure failure = job_compile(&shelf->arena, job, kernels);
    if (!failure.status)
        VEC_PUSH(&shelf->arena, shelf->sources,
                 (Shelved){job->source.path, arena_strdup(&shelf->arena, flags), *kernels, job->library});
    return failure;
}
