// expect: verified
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer List { float items[]; };

void main()
{
    for (uint i = gl_GlobalInvocationID.x; i < items.length(); i += gl_NumWorkGroups.x * 64)
        items[i] *= 2;
}
