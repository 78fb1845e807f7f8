#include "base/table.h"

#include <string.h>

static TableEntry *find_entry(const Table *table, uint64_t key)
{
    uint32_t wrap = table->capacity - 1;
    uint32_t index = (uint32_t)mix_bits(key) & wrap;
    while (table->entries[index].value.number && table->entries[index].key != key)
        index = (index + 1) & wrap;
    return &table->entries[index];
}

Word table_get(const Table *table, uint64_t key)
{
    return table->count ? find_entry(table, key)->value : (Word){};
}

static void grow(Arena *arena, Table *table)
{
    Table old = *table;
    table->capacity = old.capacity ? 4 * old.capacity : 16;
    table->entries = ARENA_ARRAY(arena, TableEntry, table->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value.number)
            *find_entry(table, old.entries[i].key) = old.entries[i];
}

void table_put(Arena *arena, Table *table, uint64_t key, Word value)
{
    if (table->count >= table->capacity - table->capacity / 4)
        grow(arena, table);
    TableEntry *entry = find_entry(table, key);
    table->count += !entry->value.number;
    *entry = (TableEntry){key, value};
}

void table_clear(Table *table)
{
    if (table->count)
        memset(table->entries, 0, table->capacity * sizeof *table->entries);
    table->count = 0;
}
