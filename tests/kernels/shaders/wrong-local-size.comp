// args: --local_size=32
// expect: exit 1
// output: disagree
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };

void main()
{
    result[gl_GlobalInvocationID.x] = 1;
}
