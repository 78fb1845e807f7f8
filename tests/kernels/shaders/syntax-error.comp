// expect: exit 2
// output: syntax-error.comp:8: error: 'missing'
#version 450
layout(local_size_x = 64) in;

void main()
{
    missing = 1;
}
