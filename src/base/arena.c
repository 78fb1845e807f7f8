#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 16, FIRST_CHUNK = 16 << 10, LARGEST_CHUNK = 4 << 20 };

struct ArenaChunk {
    struct ArenaChunk *previous;
    alignas(ALIGNMENT) char bytes[];
};

static void add_chunk(Arena *arena, size_t least)
{
    size_t size = arena->reserved < LARGEST_CHUNK ? arena->reserved + FIRST_CHUNK : LARGEST_CHUNK;
    if (size < least)
        size = least;
    struct ArenaChunk *chunk = calloc(1, sizeof *chunk + size);
    if (!chunk) {
        fputs("gridproof: out of memory\n", stderr);
        abort();
    }
    chunk->previous = arena->chunk;
    *arena = (Arena){chunk, chunk->bytes, chunk->bytes + size, arena->reserved + size};
}

void *arena_alloc(Arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->chunk || size > (size_t)(arena->end - arena->next))
        add_chunk(arena, size);
    void *memory = arena->next;
    arena->next += size;
    /* A new page that is read before it is written faults twice, and the second fault interrupts every other thread. */
    if (size)
        ((volatile char *)arena->next)[-1] = 0;
    return memory;
}

void *arena_copy(Arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_strdup(Arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(nullptr, 0, format, again) + 1;
    va_end(again);
    char *text = arena_alloc(arena, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(Arena *arena)
{
    for (struct ArenaChunk *chunk = arena->chunk, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
    *arena = (Arena){};
}

void *vec_grown(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t item_size)
{
    *capacity = count ? 2 * count : 8;
    void *grown = arena_alloc(arena, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}

bool strings_have(Strings strings, const char *text)
{
    VEC_EACH (known, strings)
        if (strcmp(*known, text) == 0)
            return true;
    return false;
}

void strings_add_once(Arena *arena, Strings *strings, const char *text)
{
    if (!strings_have(*strings, text))
        VEC_PUSH(arena, *strings, text);
}

const char *strings_join(Arena *arena, Strings strings, const char *separator)
{
    size_t size = 1;
    VEC_EACH (item, strings)
        size += strlen(separator) + strlen(*item);
    char *joined = arena_alloc(arena, size), *next = joined;
    for (uint32_t i = 0; i < strings.count; i++)
        next = stpcpy(stpcpy(next, i ? separator : ""), strings.items[i]);
    return joined;
}
