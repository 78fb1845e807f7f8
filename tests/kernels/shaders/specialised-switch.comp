// expect: conditional
// output: WAITS is true
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };
layout(constant_id = 0) const bool WAITS = true;
shared uint cells[64];

void main()
{
    uint t = gl_LocalInvocationID.x;
    cells[t] = t + 1; // finding: race
    if (WAITS)
        barrier();
    result[gl_GlobalInvocationID.x] = cells[t ^ 1]; // finding: race
}
