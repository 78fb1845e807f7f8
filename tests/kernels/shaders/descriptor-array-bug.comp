// expect: defect
// output: layers[0].cells[0]
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Layer { uint cells[]; } layers[2];

void main()
{
    uint i = gl_GlobalInvocationID.x;
    layers[i / 32 % 2].cells[i / 2] = i; // finding: race
}
