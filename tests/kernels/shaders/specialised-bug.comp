// args: --kernel-args=main,THREADS=128,CELLS=64
// expect: defect
// output: `cells` has 64 elements
#version 450
layout(constant_id = 0) const uint THREADS = 64;
layout(constant_id = 1) const uint CELLS = 64;
layout(local_size_x_id = 0) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };
shared uint cells[CELLS];

void main()
{
    uint t = gl_LocalInvocationID.x;
    cells[t] = t; // finding: bounds
    barrier();
    result[gl_GlobalInvocationID.x] = cells[THREADS - 1 - t];
}
