// Warp operations and atomics whose results no schedule changes. Each kernel runs as one block of 64 threads, and
// fills rows of 64 words. operations.txt holds what a GPU gave; bench/gpu/record_operations.cu makes it.
typedef unsigned long long Word;
#define ALL 0xffffffffu
#define ROW(value) out[64 * row++ + threadIdx.x] = (Word)(value)

__device__ unsigned scrambled(unsigned salt)
{
    const unsigned x = (threadIdx.x + 64 * salt + 1) * 2654435761u;
    return x ^ (x >> 15);
}

__global__ void shuffles(Word *out)
{
    const int lane = threadIdx.x % 32, mine = 100 + threadIdx.x;
    int row = 0;
    for (int width = 32; width >= 2; width /= 4) {
        ROW(__shfl_sync(ALL, mine, 5, width));
        ROW(__shfl_sync(ALL, mine, 3 * lane - 40, width));
        ROW(__shfl_up_sync(ALL, mine, 1, width));
        ROW(__shfl_up_sync(ALL, mine, lane % 11, width));
        ROW(__shfl_down_sync(ALL, mine, 3, width));
        ROW(__shfl_down_sync(ALL, mine, 34, width));
        ROW(__shfl_xor_sync(ALL, mine, 1, width));
        ROW(__shfl_xor_sync(ALL, mine, 12, width));
    }
    ROW(__shfl_xor_sync(ALL, (Word)mine << 33 | lane, 17));
    ROW(__shfl_down_sync(ALL, mine * 0.5f, 2) * 2);
    ROW(__shfl_up_sync(ALL, mine * 0.25, 7) * 4);
}

__global__ void partial_masks(Word *out)
{
    const int lane = threadIdx.x % 32, mine = 100 + threadIdx.x;
    const unsigned half = lane < 16 ? 0xffffu : 0xffff0000u, parity = lane % 2 ? 0xaaaaaaaau : 0x55555555u;
    int row = 0;
    ROW(__shfl_xor_sync(half, mine, 9));
    ROW(__shfl_xor_sync(parity, mine, 6));
    ROW(__ballot_sync(half, lane % 3 == 0));
    ROW(__ballot_sync(parity, lane > 4));
    ROW(__all_sync(half, lane < 20));
    ROW(__any_sync(parity, lane == 7));
    ROW(lane < 12 ? __ballot_sync(0xfffu, 1) : 0);
    if (lane % 2)
        ROW(__shfl_sync(ALL, mine, 4));
    else
        ROW(__shfl_sync(ALL, 2 * mine, 9));
    if (lane >= 20)
        return;
    ROW(__ballot_sync(ALL, 1));
    ROW(__all_sync(ALL, lane < 20));
    ROW(__syncthreads_count(1));
}

__global__ void votes(Word *out)
{
    int row = 0, same;
    ROW(__ballot_sync(ALL, scrambled(0) & 8));
    ROW(__all_sync(ALL, threadIdx.x != 40));
    ROW(__any_sync(ALL, threadIdx.x == 40));
    ROW(__uni_sync(ALL, threadIdx.x > 50));
    ROW(__match_any_sync(ALL, scrambled(1) % 5));
    ROW(__match_any_sync(ALL, (Word)(scrambled(2) % 3) << 40));
    ROW(__match_any_sync(ALL, threadIdx.x % 2 ? 0.0f : -0.0f));
    ROW(__match_all_sync(ALL, threadIdx.x / 48, &same));
    ROW(same);
    ROW(__syncthreads_count(scrambled(3) & 4));
    ROW(__syncthreads_and(threadIdx.x != 63) != 0);
    ROW(__syncthreads_and(threadIdx.x + 1) != 0);
    ROW(__syncthreads_or(threadIdx.x == 63) != 0);
}

__global__ void reductions(Word *out)
{
    const unsigned mine = scrambled(4), half = threadIdx.x % 32 < 16 ? 0xffffu : 0xffff0000u;
    int row = 0;
    ROW(__reduce_add_sync(ALL, mine));
    ROW(__reduce_min_sync(ALL, mine));
    ROW(__reduce_max_sync(ALL, mine));
    ROW(__reduce_min_sync(ALL, (int)mine));
    ROW(__reduce_max_sync(half, (int)mine));
    ROW(__reduce_and_sync(ALL, mine | 0xf0f0u));
    ROW(__reduce_or_sync(half, mine & (mine >> 3) & (mine >> 7)));
    ROW(__reduce_xor_sync(ALL, mine));
}

// Each thread updates a word of its own: one row for the result, and one for what is left.
#define ATOMIC(T, first, call)                         \
    {                                                  \
        T *cell = (T *)&out[64 * row++ + threadIdx.x]; \
        *cell = first;                                 \
        ROW(call);                                     \
    }

__global__ void atomics(Word *out)
{
    const unsigned a = scrambled(5), b = scrambled(6), few = a % 5, limit = b % 4;
    const Word long_a = (Word)a << 32 | b, long_b = (Word)b << 32 | a;
    int row = 0;
    ATOMIC(unsigned, a, atomicAdd(cell, b))
    ATOMIC(int, a, atomicSub(cell, (int)b))
    ATOMIC(unsigned, a, atomicExch(cell, b))
    ATOMIC(unsigned, a, atomicMin(cell, b))
    ATOMIC(int, a, atomicMin(cell, (int)b))
    ATOMIC(unsigned, a, atomicMax(cell, b))
    ATOMIC(int, a, atomicMax(cell, (int)b))
    ATOMIC(unsigned, a, atomicAnd(cell, b))
    ATOMIC(unsigned, a, atomicOr(cell, b))
    ATOMIC(unsigned, a, atomicXor(cell, b))
    ATOMIC(unsigned, few, atomicInc(cell, limit))
    ATOMIC(unsigned, few, atomicDec(cell, limit))
    ATOMIC(unsigned, few, atomicCAS(cell, limit, 99u))
    ATOMIC(Word, long_a, atomicAdd(cell, long_b))
    ATOMIC(long long, long_a, atomicMax(cell, (long long)long_b))
    ATOMIC(Word, (Word)few << 32, atomicCAS(cell, (Word)limit << 32, long_b))
    ATOMIC(float, a / 3.0f, atomicAdd(cell, b / -7.0f))
    ATOMIC(double, a / 3.0, atomicAdd(cell, b / -7.0))
}

__global__ void contended_atomics(Word *out)
{
    __shared__ unsigned cells[64];
    const unsigned mine = scrambled(7), slot = threadIdx.x % 3;
    int row = 0;
    cells[threadIdx.x] = 1;
    __syncthreads();
    atomicAdd(&cells[slot], mine);
    atomicMax(&cells[3 + slot], mine);
    atomicXor(&cells[6 + slot], mine);
    atomicInc(&cells[9 + slot], 6u);
    atomicDec(&cells[12 + slot], 6u);
    __syncthreads();
    ROW(cells[threadIdx.x]);
}
