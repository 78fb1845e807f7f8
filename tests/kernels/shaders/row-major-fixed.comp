// args: --num_groups=1
// expect: verified
// A column of a row-major matrix is spread over its rows.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0, column_major) buffer Matrix { mat4 m; };
layout(binding = 0) buffer Quads { vec4 quads[4]; };

void main()
{
    uint t = gl_LocalInvocationID.x;
    m[t] = vec4(t);
    quads[t] = vec4(-1);
}
