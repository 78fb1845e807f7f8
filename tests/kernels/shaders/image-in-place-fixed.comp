// expect: verified
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform readonly image2D source;
layout(binding = 1, rgba8) uniform writeonly image2D target;
layout(binding = 2) uniform sampler2D mask;

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 right = imageLoad(source, at + ivec2(1, 0));
    imageStore(target, at, right + textureLod(mask, vec2(at) / textureSize(mask, 0), 0));
}
