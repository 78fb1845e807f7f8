// args: --blockDim=64 --gridDim=2
#define T threadIdx.x
#define G (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void neighbour(int *out)
{
    __shared__ int s[65];
    s[T] = T + 1;      // finding: race
    out[G] = s[T ^ 1]; // finding: race
}

__global__ void neighbour_after_barrier(int *out) // proved
{
    __shared__ int s[65];
    s[T] = T + 1;
    __syncthreads();
    out[G] = s[T ^ 1];
}

__global__ void overwritten_while_read(int *out)
{
    __shared__ int s[64];
    s[T] = T;
    __syncthreads();
    out[G] = s[0]; // finding: race
    if (T == 63)
        s[0] = 5; // finding: race
}

__global__ void between_groups(int *out)
{
    out[T] = blockIdx.x; // finding: race
}

__global__ void between_groups_unchecked(int *out) // proved; flags: --only-intra-group
{
    out[T] = blockIdx.x;
}

__global__ void same_value(int *flag) // proved
{
    *flag = 7;
}

__global__ void same_value_not_tolerated(int *flag) // flags: --no-benign-tolerance
{
    *flag = 7; // finding: race
}

__global__ void same_value_but_for_one(int *flag)
{
    *flag = 7; // finding: race
    if (G == 100)
        *flag = 8; // finding: race
}

__global__ void same_value_only_in_the_end(int *flag)
{
    if (G == 0)
        for (int i = 0; i < 3; i++)
            *flag = i; // finding: race
    if (G == 9)
        *flag = 2; // finding: race
}

__global__ void values_that_coincide(int *out, const int *in) // unproved
{
    *out = in[G];
}

__global__ void reads_what_it_wrote(int *flag, int *out)
{
    *flag = 7;
    out[G] = *flag;
}

__global__ void reads_what_others_wrote(int *flag, int *out)
{
    if (T < 40)
        *flag = 7;  // finding: race
    out[G] = *flag; // finding: race
}

__global__ void bytes_of_one_word(char *out) // proved
{
    out[G] = T;
}

__global__ void word_over_bytes(char *out)
{
    out[G] = 1; // finding: race
    if (G == 3)
        ((int *)out)[1] = 0x01010201; // finding: race
}

__global__ void atomics_only(int *count) // proved
{
    atomicAdd(count, 1);
}

__global__ void atomic_and_plain(int *count, int *out)
{
    atomicAdd(count, 1); // finding: race
    if (G == 127)
        *out = *count; // finding: race
}

__global__ void narrow_scope(int *count)
{
    atomicAdd_block(count, 1); // finding: race
}

__global__ void narrow_scope_is_enough(int *count) // proved
{
    atomicAdd_block(count + blockIdx.x, 1);
}

__global__ void returned_reader(int *out)
{
    __shared__ int s;
    if (T == 0)
        s = 1;
    __syncthreads();
    out[G] = s; // finding: race
    if (T == 41)
        return;
    __syncthreads();
    if (T == 0)
        s = 2; // finding: race
}

__global__ void returned_before_reading(int *out) // proved
{
    __shared__ int s;
    if (T == 0)
        s = 1;
    __syncthreads();
    if (T == 41)
        return;
    out[G] = s;
    __syncthreads();
    if (T == 0)
        s = 2;
}

__global__ void lockstep(int *out) // proved; flags: --warp-sync=32
{
    __shared__ int s[64];
    s[T] = T;
    for (int d = 16; d > 0; d /= 2)
        if (T % 32 < d)
            s[T] += s[T + d];
    out[G] = s[T & 32];
}

__global__ void lockstep_in_one_store(int *out) // flags: --warp-sync=32
{
    out[G / 2] = T; // finding: race
}

__global__ void lockstep_across_warps(int *out) // flags: --warp-sync=32
{
    __shared__ int s[64];
    s[T] = T + 1;       // finding: race
    out[G] = s[T ^ 32]; // finding: race
}

struct Pair {
    int a, b;
};

__global__ void struct_copy(Pair *pairs)
{
    pairs[G].b = T + 1;        // finding: race
    pairs[G + 128] = pairs[0]; // finding: race
}

__global__ void through_loaded_pointers(int **rows)
{
    rows[T][blockIdx.x] = T;
}

__global__ void through_one_loaded_pointer(int **rows)
{
    rows[0][T] = blockIdx.x; // finding: race
}

__global__ void through_an_integer(int *out) // proved
{
    *(int *)((size_t)out + 4 * G) = T;
}

__global__ void through_a_short_address(int *out)
{
    __shared__ int s[64];
    unsigned address = (unsigned)__cvta_generic_to_shared(s) + T / 2 * 4;
    asm volatile("st.shared.u32 [%0], %1;" ::"r"(address), "r"(T)); // finding: race
}

__global__ void chosen_buffer(int *a, int *b) // proved
{
    (T % 2 ? a : b)[G / 2] = T;
}
