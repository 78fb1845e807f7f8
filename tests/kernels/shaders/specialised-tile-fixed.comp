// args: --kernel-args=main,SIDE=16
// expect: verified
// The rows of the tile are as long as a constant says.
#version 450
layout(constant_id = 0) const uint SIDE = 8;
layout(local_size_x_id = 0, local_size_y = 8) in;
shared float tile[8][SIDE];

void main()
{
    float own[SIDE];
    for (uint i = 0; i < SIDE; i++)
        own[i] = i;
    tile[gl_LocalInvocationID.y][gl_LocalInvocationID.x] = own[gl_LocalInvocationID.x];
}
