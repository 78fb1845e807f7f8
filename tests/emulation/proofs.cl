// args: --local_size=64 --num_groups=2
// What an exhaustive run proves, and what it must not. The unproved run clean on zeroes, but fail on other data.
#define T get_local_id(0)
#define G get_global_id(0)

kernel void bitonic_sort(global int *keys) // proved
{
    local int s[64];
    s[T] = keys[G];
    for (uint size = 2; size <= 64; size *= 2)
        for (uint step = size / 2; step > 0; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint other = T ^ step;
            if (other > T && (s[T] > s[other]) == !(T & size)) {
                int held = s[T];
                s[T] = s[other];
                s[other] = held;
            }
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    keys[G] = s[T];
}

kernel void indices_through_memory(global int *out) // proved
{
    local int order[64];
    order[T * 5 % 64] = T;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[64 * get_group_id(0) + order[T]] = T;
}

kernel void index_overwritten_on_some_data(global int *out, global const int *in) // unproved
{
    local int order[64];
    order[T] = T;
    if (in[G])
        order[T] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[64 * get_group_id(0) + order[T]] = T;
}

kernel void index_chosen_by_data(global int *out, global const int *in, global int *seen) // unproved
{
    int index = G;
    if (in[G]) {
        seen[G] = 1;
        index = 0;
    }
    out[index] = T;
}

kernel void index_the_same_on_both_sides(global int *out, global const int *in, global int *seen) // proved
{
    int index = 2 * G;
    if (in[G]) {
        seen[G] = 1;
        index = G + G;
    }
    out[index] = T;
}

kernel void race_on_the_other_side(global int *out, global const int *in) // unproved
{
    if (in[G] == 77)
        out[0] = T;
}

kernel void leaves_a_bounded_loop(global int *out, global const int *in) // proved
{
    for (int i = 0; i < 4; i++) {
        if (in[4 * G + i])
            break;
        out[4 * G + i] = i;
    }
}

kernel void uses_where_it_left(global int *out, global const int *in) // unproved
{
    int i = 0;
    while (i < 4 && !in[4 * G + i])
        i++;
    out[2 * G + i] = T;
}

kernel void barrier_under_data(global const int *in) // unproved
{
    if (in[G] == 0)
        barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void gathers_from_anywhere(global int *out, global const int *in, global const int *where) // proved
{
    out[G] = in[where[G]];
}

kernel void gathers_from_what_is_written(global int *out, global const int *where) // unproved
{
    out[G] = out[G + where[G]] + 1;
}

kernel void gathers_from_a_table(global int *out, global const int *where) // unproved
{
    local int table[64];
    table[T] = T;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[G] = table[where[G]];
}

kernel void ticket_is_not_the_id(global int *out, global int *count) // unproved
{
    out[G + atomic_inc(count + G)] = T;
}

kernel void exact_floats(global int *out) // proved
{
    out[(int)floor(G * 0.5f * 2.0f + 0.25f)] = T;
}

kernel void approximate_floats(global int *out) // unproved
{
    out[(int)(G / 4.0f * 4.0f)] = T;
}

kernel void depends_on_alignment(global int *out) // unproved
{
    out[(size_t)out % 512 ? 0 : G] = T;
}

kernel void only_the_last_group_fails(global int *out, global const int *in) // unproved
{
    local int s;
    if (get_group_id(0) == 1 && in[0])
        s = T;
}

kernel void unchecked_race_feeds_an_index(global int *slots, global int *out) // unproved; flags: --checks=bounds
{
    local int s[2];
    if (T == 0) {
        slots[0] = 0;
        s[slots[0]] = 1;
        slots[0] = 9;
    }
}
