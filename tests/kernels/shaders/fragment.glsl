// expect: exit 1
// output: is not a compute shader
#version 450
layout(location = 0) out vec4 colour;

void main()
{
    colour = gl_FragCoord;
}
