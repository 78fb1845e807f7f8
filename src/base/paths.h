/* Where the program and its data are, in a build tree or under any installation prefix. */
#pragma once

#include "base/arena.h"

/* The folder that holds the running executable. */
const char *paths_program_folder(Arena *arena);
/* The absolute path of one of our data folders: "headers", "web" or "examples". nullptr if it is missing. */
const char *paths_data(Arena *arena, const char *folder);
