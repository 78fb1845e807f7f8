#version 450
// Reverses each run of 64 values in place.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float values[]; };

shared float run[64];

void main()
{
    uint t = gl_LocalInvocationID.x;
    run[t] = values[gl_GlobalInvocationID.x];
    memoryBarrierShared();
    barrier();

    values[gl_GlobalInvocationID.x] = run[63 - t];
}
