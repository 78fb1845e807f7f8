StructuredBuffer<uint> depths : register(t0);
RWStructuredBuffer<uint> farthest : register(u0);
groupshared uint largest;

[numthreads(64, 1, 1)]
void Farthest(uint t : SV_GroupIndex, uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    if (t == 0)
        largest = 0;
    GroupMemoryBarrierWithGroupSync();
    InterlockedMax(largest, depths[id.x]);
    GroupMemoryBarrierWithGroupSync();
    if (t == 0)
        farthest[group.x] = largest;
}
