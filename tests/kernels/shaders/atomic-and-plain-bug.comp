// expect: defect
// output: `counts[2]`
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Stats { uint total; uint counts[4]; };

void main()
{
    atomicAdd(total, 1);
    counts[2] += 1; // finding: race
}
