// expect: defect
// Two declarations on one binding are one buffer.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Wide { uvec4 quads[]; };
layout(binding = 0) writeonly buffer Narrow { uint words[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    words[i] = quads[i].y + 1; // finding: race
}
