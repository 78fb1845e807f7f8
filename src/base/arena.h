/* Region allocation, and the vectors and strings that live in a region. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed Arena is empty and ready. Running out of memory ends the process. */
typedef struct {
    struct ArenaChunk *chunk;
    char *next, *end;
    size_t reserved; /* bytes taken from the system */
} Arena;

/* Zeroed, 16-byte aligned, and alive until arena_free. */
void *arena_alloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_strdup(Arena *arena, const char *text);
char *arena_strndup(Arena *arena, const char *text, size_t length);
[[gnu::format(printf, 2, 3)]] char *arena_printf(Arena *arena, const char *format, ...);
[[gnu::format(printf, 2, 0)]] char *arena_vprintf(Arena *arena, const char *format, va_list arguments);
void arena_free(Arena *arena);

#define ARENA_NEW(arena, T) ((T *)arena_alloc(arena, sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (size_t)(count)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A growable array. Zeroed, it is empty. A push may move the items. */
#define VEC(T)                    \
    struct {                      \
        T *items;                 \
        uint32_t count, capacity; \
    }

void *vec_grown(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t item_size);

/* The value is computed first, so it may itself push to the vector. */
#define VEC_PUSH(arena, vec, ...)                                                                                      \
    do {                                                                                                               \
        typeof(*(vec).items) pushed_ = __VA_ARGS__;                                                                    \
        if ((vec).count == (vec).capacity)                                                                             \
            (vec).items = (typeof((vec).items))vec_grown(arena, (void *)(vec).items, (vec).count, &(vec).capacity,     \
                                                         sizeof(pushed_));                                             \
        (vec).items[(vec).count++] = pushed_;                                                                          \
    } while (0)

/* `item` points at each element in turn. The body must not push to the vector. */
#define VEC_EACH(item, vec) \
    for (typeof(&*(vec).items) item = (vec).items; item && item < (vec).items + (vec).count; item++)

typedef VEC(const char *) Strings;

/* Appends `text` unless an equal string is there. */
bool strings_have(Strings strings, const char *text);
void strings_add_once(Arena *arena, Strings *strings, const char *text);
const char *strings_join(Arena *arena, Strings strings, const char *separator);
