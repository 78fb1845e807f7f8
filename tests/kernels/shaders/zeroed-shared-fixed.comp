// expect: verified
#version 450
#extension GL_EXT_null_initializer : require
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };
shared uint total = {};

void main()
{
    atomicAdd(total, 1);
    barrier();
    result[gl_GlobalInvocationID.x] = total;
}
