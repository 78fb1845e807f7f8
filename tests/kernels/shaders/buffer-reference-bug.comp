// expect: defect
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) buffer Words { uint at[]; };
layout(push_constant) uniform Push { Words source, target; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    source.at[i] = source.at[i + 1] + 1; // finding: race
}
