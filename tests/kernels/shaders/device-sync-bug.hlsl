// expect: defect
// output: scratch[
// Within a group, a buffer need not be globallycoherent. Registers t0 and u0 are different buffers.
StructuredBuffer<uint> source : register(t0);
RWStructuredBuffer<uint> scratch : register(u0);
RWByteAddressBuffer result : register(u1);

[numthreads(64, 1, 1)]
void Reverse(uint t : SV_GroupIndex, uint3 id : SV_DispatchThreadID)
{
    scratch[id.x] = source[id.x + 1] + 7; // finding: race
    GroupMemoryBarrierWithGroupSync();
    result.Store(4 * id.x, scratch[id.x - t + 63 - t]); // finding: race
}
