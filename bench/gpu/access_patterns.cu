// Makes one warp perform each access pattern in a file, for a profiler to count.
// A pattern is its width in bytes, then the element that each of the 32 lanes touches, or -1 for none.
#include <cstdio>

struct Pattern {
    int element[32];
};

#define ACCESS(SPACE, ADDRESS)                                                                                         \
    if (STORES && BYTES == 4)                                                                                          \
        asm volatile("st." SPACE ".u32 [%0], %1;" ::ADDRESS, "r"(v.x));                                                \
    else if (STORES && BYTES == 8)                                                                                     \
        asm volatile("st." SPACE ".v2.u32 [%0], {%1, %2};" ::ADDRESS, "r"(v.x), "r"(v.y));                             \
    else if (STORES)                                                                                                   \
        asm volatile("st." SPACE ".v4.u32 [%0], {%1, %2, %3, %4};" ::ADDRESS, "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w)); \
    else if (BYTES == 4)                                                                                               \
        asm volatile("ld." SPACE ".u32 %0, [%1];" : "=r"(v.x) : ADDRESS);                                              \
    else if (BYTES == 8)                                                                                               \
        asm volatile("ld." SPACE ".v2.u32 {%0, %1}, [%2];" : "=r"(v.x), "=r"(v.y) : ADDRESS);                          \
    else                                                                                                               \
        asm volatile("ld." SPACE ".v4.u32 {%0, %1, %2, %3}, [%4];"                                                     \
                     : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)                                                      \
                     : ADDRESS);

// `sink` is null, but keeps the compiler from dropping or narrowing the accesses.
template <int BYTES, bool STORES>
__global__ void touch(const __grid_constant__ Pattern pattern, char *buffer, unsigned *sink)
{
    extern __shared__ uint4 tile[];
    const int element = pattern.element[threadIdx.x];
    uint4 v = {threadIdx.x, 1, 2, 3};
    unsigned total = 0;
    if (element >= 0) {
        ACCESS("global", "l"(buffer + element * BYTES))
        total += v.x + v.y + v.z + v.w;
        ACCESS("shared", "r"((unsigned)__cvta_generic_to_shared(tile) + element * BYTES))
        total += v.x + v.y + v.z + v.w;
    }
    if (sink)
        atomicAdd(sink, total);
}

template <int BYTES> static void launch(const Pattern &pattern, char *buffer)
{
    touch<BYTES, false><<<1, 32, 48 << 10>>>(pattern, buffer, nullptr);
    touch<BYTES, true><<<1, 32, 48 << 10>>>(pattern, buffer, nullptr);
}

int main(int count, char **words)
{
    FILE *listing = count == 2 ? fopen(words[1], "r") : nullptr;
    if (!listing)
        return 1;
    char *buffer;
    cudaMalloc(&buffer, 48 << 10);
    for (int bytes; fscanf(listing, "%d", &bytes) == 1;) {
        Pattern pattern;
        for (int &element : pattern.element)
            if (fscanf(listing, "%d", &element) != 1)
                return 1;
        (bytes == 4 ? launch<4> : bytes == 8 ? launch<8> : launch<16>)(pattern, buffer);
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
