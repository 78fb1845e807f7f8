// expect: defect
// args: --blockDim=32 --gridDim=8
// Lists, for one bucket per single-warp block, the items assigned to it and counts the items in lower buckets.
constexpr int MAX_ITEMS = 128;
constexpr unsigned ALL_LANES = 0xffffffffu;

__global__ void list_bucket_members(const int* __restrict__ bucket_of, int* __restrict__ members,
                                    int* __restrict__ first_slot, int n)
{
    __requires(n >= 0 && n <= MAX_ITEMS);
    __shared__ int picked[MAX_ITEMS];
    const int lane = threadIdx.x, bucket = blockIdx.x;

    for (int k = lane; k < MAX_ITEMS; k += 32)
        picked[k] = -1;
    __syncwarp();

    int found = 0, below = 0;
    for (int base = 0; base < n; base += 32) {
        const int item = base + lane;
        const int b = item < n ? bucket_of[item] : (int)gridDim.x;
        const unsigned hits = __ballot_sync(ALL_LANES, b == bucket);
        if (b == bucket)
            picked[found + __popc(hits & ((1u << lane) - 1))] = item; // finding: race
        found += __popc(hits);
        below += b < bucket;
    }
    for (int d = 16; d > 0; d >>= 1)
        below += __shfl_xor_sync(ALL_LANES, below, d);

    for (int k = lane; k < MAX_ITEMS; k += 32)
        members[bucket * MAX_ITEMS + k] = picked[k]; // finding: race
    if (lane == 0)
        first_slot[bucket] = below;
}
