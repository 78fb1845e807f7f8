// args: --num_groups=2
// expect: verified
RWStructuredBuffer<uint> total;

[numthreads(64, 1, 1)]
void Sum(uint t : SV_GroupIndex, uint3 id : SV_DispatchThreadID)
{
    uint sum = WaveActiveSum(id.x);
    if (WaveIsFirstLane())
        InterlockedAdd(total[0], sum);
}
