// expect: defect
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };
const uint ORDER[4] = uint[](2, 0, 3, 2);

void main()
{
    result[gl_WorkGroupID.x * 4 + ORDER[gl_LocalInvocationID.x]] = gl_LocalInvocationID.x; // finding: race
}
