// Finds the brightest of each group's 64 pixels.
StructuredBuffer<uint> pixels;
RWStructuredBuffer<uint> result;

groupshared uint brightest;

[numthreads(64, 1, 1)]
void main(uint3 pixel : SV_DispatchThreadID, uint3 group : SV_GroupID, uint t : SV_GroupIndex)
{
    if (t == 0)
        brightest = 0;

    InterlockedMax(brightest, pixels[pixel.x]);
    GroupMemoryBarrierWithGroupSync();

    if (t == 0)
        result[group.x] = brightest;
}
