// expect: verified
// output: is benign
// With a negative width two work-items meet, and both write the same sum.
__kernel void k(__global const float *in, __global float *out, int width, int rows)
{
    int place = get_global_id(0) * width + get_global_id(1), at = place;
    float sum = 0;
    if (get_global_id(1) < width) {
        for (int i = 0; i < rows; i++, at += width)
            sum += in[at];
        out[place] = sum;
    }
}
