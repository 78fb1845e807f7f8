/* A buffer's contents: made from what --arg says, and saved to a file. docs/run.md lists the forms. */
#pragma once

#include "cli/run/npy.h"
#include "emulate/emulate.h"

typedef struct {
    ElementLayout layout;
    bool is_image;
    Axes axes; /* as the user gave them, for saving */
    uint64_t elements;
    Buffer buffer;
} Contents;

Contents contents_empty(Arena *arena, const Kernel *kernel, ObjectId object);
/* These return nullptr, or what is wrong. `stream` keeps the random numbers of different buffers apart. */
const char *contents_parse(Arena *arena, const char *text, uint64_t stream, Contents *contents);
const char *contents_read_file(Arena *arena, const char *path, Contents *contents);
const char *contents_zero(Arena *arena, uint64_t bytes, Contents *contents);
/* A path that ends in .npy gets that format, and any other the bare bytes. */
const char *contents_save(Arena *arena, const char *path, const Contents *contents, const uint8_t *bytes);
