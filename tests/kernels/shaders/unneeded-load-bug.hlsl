// args: --num_groups=1
// expect: defect
// The value is needed, or is used for more than the choice.
RWStructuredBuffer<uint> output;
groupshared uint sums[64];

[numthreads(64, 1, 1)]
void Needed(uint t : SV_GroupIndex)
{
    output[t] = t > 0 ? 0 : sums[t - 1]; // finding: bounds
}

[numthreads(64, 1, 1)]
void Assigned(uint t : SV_GroupIndex)
{
    output[t] = t > 0 ? (output[64 + t] = sums[t - 1]) : 0; // finding: bounds
}

[numthreads(64, 1, 1)]
void Shared(uint t : SV_GroupIndex)
{
    output[t] = t > 0 ? WaveActiveSum(sums[t - 1]) : 0; // finding: bounds
}

[numthreads(64, 1, 1)]
void First(uint t : SV_GroupIndex)
{
    output[t] = sums[t - 1] > 3 && t > 0; // finding: bounds
}

[numthreads(64, 1, 1)]
void Either(uint t : SV_GroupIndex)
{
    output[t] = t > 0 || sums[t - 1] > 3; // finding: bounds
}
