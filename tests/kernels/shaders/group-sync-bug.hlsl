// expect: defect
// output: Reverse
// output: thread
RWStructuredBuffer<uint> result : register(u0);
groupshared uint cells[64];

[numthreads(64, 1, 1)]
void Reverse(uint t : SV_GroupIndex, uint3 id : SV_DispatchThreadID)
{
    cells[t] = t + 1; // finding: race
    GroupMemoryBarrier();
    result[id.x] = cells[63 - t]; // finding: race
}
