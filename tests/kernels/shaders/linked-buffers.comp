// expect: verified
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; uint value; };
layout(buffer_reference) buffer Words { uint at[]; };
layout(push_constant) uniform Push { Node head; Words target; };

void main()
{
    target.at[gl_GlobalInvocationID.x] = head.value;
}
