// expect: verified
// std140 pads each element to 16 bytes, so the two views agree on who owns what.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0, std140) buffer Cells { float cells[]; };
layout(binding = 0) buffer Quads { vec4 quads[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    quads[i] = vec4(i);
    cells[i] = -1;
}
