// args: --num_groups=4
// expect: defect
// Every function with a numthreads is verified.
RWStructuredBuffer<uint> bins;
RWTexture2D<uint> marks;
AppendStructuredBuffer<uint> list;
cbuffer Settings { uint width; };

void count(RWStructuredBuffer<uint> into, uint bin)
{
    into[bin] += 1; // finding: race
}

[numthreads(64, 1, 1)]
void Clear(uint3 id : SV_DispatchThreadID)
{
    bins[id.x] = 0;
    list.Append(id.x);
}

[numthreads(8, 8, 1)]
void Count(uint3 id : SV_DispatchThreadID)
{
    count(bins, id.x % 16);
    InterlockedMax(marks[id.xy / 2], width);
}
