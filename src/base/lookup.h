/* A hash table in an arena, keyed either by addresses or by words. Zeroed, it is empty. */
#pragma once

#include "base/text.h"

typedef struct {
    const void *key; /* nullptr in a free entry */
    void *value;
} Entry;

typedef struct {
    Entry *entries;
    uint32_t count, capacity;
} Lookup;

/* These add the key, with a nullptr value, if it is missing. The entry is valid until the next key is added. */
Entry *lookup_address(Arena *arena, Lookup *lookup, const void *key);
Entry *lookup_word(Arena *arena, Lookup *lookup, const char *word, size_t length);
/* The value of a key, or nullptr. */
void *lookup_find_address(const Lookup *lookup, const void *key);
void *lookup_find_word(const Lookup *lookup, const char *word, size_t length);
