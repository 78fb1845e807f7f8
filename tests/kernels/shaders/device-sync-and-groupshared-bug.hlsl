// expect: defect
// A read whose value is unused is a read all the same.
groupshared uint cells[64];

[numthreads(64, 1, 1)]
void Reverse(uint t : SV_GroupIndex, uint3 id : SV_DispatchThreadID)
{
    cells[t] = t + 1; // finding: race
    DeviceMemoryBarrierWithGroupSync();
    uint unused = cells[63 - t]; // finding: race
}
