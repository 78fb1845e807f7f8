// expect: defect
// args: --num_groups=8
// Builds a 128-bin luminance histogram for each work-group's share of the pixels.
#version 450
layout(local_size_x = 64) in;

const uint BINS = 128u;
const uint PIXELS_EACH = 16u;

layout(std430, binding = 0) readonly buffer Frame { uint rgba[]; };
layout(std430, binding = 1) writeonly buffer Result { uint counts[]; };

shared uint bins[BINS];

uint bin_of(uint texel)
{
    float luma = dot(unpackUnorm4x8(texel).rgb, vec3(0.2126, 0.7152, 0.0722));
    return min(uint(luma * float(BINS)), BINS - 1u);
}

void main()
{
    uint t = gl_LocalInvocationIndex;
    bins[t] = 0u;
    barrier();

    for (uint k = 0u; k < PIXELS_EACH; ++k)
        atomicAdd(bins[bin_of(rgba[gl_GlobalInvocationID.x * PIXELS_EACH + k])], 1u);
    barrier();

    for (uint b = t; b < BINS; b += gl_WorkGroupSize.x)
        counts[gl_WorkGroupID.x * BINS + b] = bins[b]; // finding: uninit
}
