/* A hash table from 64-bit keys to non-zero words. */
#pragma once

#include "base/arena.h"

typedef union {
    void *pointer;
    uint64_t number;
} Word;

typedef struct {
    uint64_t key;
    Word value; /* 0 in a free entry */
} TableEntry;

/* Zeroed, it is empty. */
typedef struct {
    TableEntry *entries;
    uint32_t count, capacity;
} Table;

static inline uint64_t mix_bits(uint64_t bits)
{
    bits = (bits ^ (bits >> 31)) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 29)) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ (bits >> 32);
}

static inline uint64_t mix_pair(uint64_t first, uint64_t second)
{
    return mix_bits(mix_bits(first + UINT64_C(0x2545f4914f6cdd1d)) + second);
}

/* 0 if the key is absent. */
Word table_get(const Table *table, uint64_t key);
void table_put(Arena *arena, Table *table, uint64_t key, Word value);
void table_clear(Table *table);
