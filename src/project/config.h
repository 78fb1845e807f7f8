/* The project file, gridproof.ini. docs/projects.md describes it. */
#pragma once

#include "base/arena.h"

#define PROJECT_FILE "gridproof.ini"

typedef struct {
    const char *key, *value;
    uint32_t line;
} Setting;

typedef enum { SECTION_NONE, SECTION_PROJECT, SECTION_FILES, SECTION_KERNEL } SectionKind;

typedef struct {
    SectionKind kind;
    const char *pattern; /* of the files or the kernel */
    Strings flags;       /* translated */
    VEC(Setting) settings;
} Section;

typedef struct {
    const char *path;   /* as messages name it */
    const char *folder; /* absolute; the file's paths start here */
    const char *text;
    VEC(Section) sections;
} Project;

/* The absolute path of the project file that governs a folder, or nullptr. The search ends at a repository's top. */
const char *project_locate(Arena *arena, const char *folder);
/* nullptr, or what is wrong, with its line. */
const char *project_read(Arena *arena, const char *path, Project *project);
bool project_excludes(Arena *arena, const Project *project, const char *file);
/* Appends the compiler flags for a source file. */
void project_add_flags(Arena *arena, const Project *project, const char *file, Strings *flags);
/* Whether a kernel's section allows the file in which the kernel is declared. */
bool section_covers_file(Arena *arena, const Project *project, const Section *section, const char *file);

/* Appends a section with these preconditions to `*text`, which is nullptr for a new file. nullptr, or why they do not
 * fit. */
const char *project_append_kernel(Arena *arena, const char **text, const char *kernel, const char *file,
                                  Strings preconditions);
