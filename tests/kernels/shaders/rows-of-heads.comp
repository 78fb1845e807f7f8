// expect: conditional
// output: width >= 64 * heads
// A relation between two inputs bounds neither, so size limits still cover them.
#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint batches, rows, width, heads; };
layout(binding = 0) writeonly buffer Out { uint result[]; };

void main()
{
    uint batch = gl_WorkGroupID.x / heads, each = rows / batches;
    if (batch >= batches)
        return;
    uint column = gl_WorkGroupID.x % heads * 64 + gl_LocalInvocationID.x;
    for (uint at = batch * each * width + column; at < (batch + 1) * each * width + column; at += width) {
        barrier();
        result[at] = column;
    }
}
