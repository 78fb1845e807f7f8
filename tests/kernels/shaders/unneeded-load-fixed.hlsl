// args: --num_groups=1
// expect: verified
// Each load is out of bounds, or races, only where its value is dropped.
RWStructuredBuffer<uint4> output;
groupshared uint sums[64];
groupshared uint4 rows[64];
groupshared uint own;

[numthreads(64, 1, 1)]
void main(uint t : SV_GroupIndex)
{
    sums[t] = t + 1;
    rows[t] = t;
    GroupMemoryBarrierWithGroupSync();
    if (t == 0)
        own = 1;
    uint few[2] = {1, 2};
    uint total = t > 0 ? 64 / sums[t - 1] : own;
    total += t < 8 ? (t < 2 ? few[t] : sums[t - 2]) : min(sums[t - 8], 3);
    total += t > 0 && sums[t - 1] > 3;
    total += t == 63 || sums[t + 1] > 3;
    output[t] = t == 0 ? total : rows[t - 1] * 2;
}
