// args: --blockDim=64
// expect: conditional
// output: the strides of out do not overlap: row_bytes, plane_bytes
struct Block { short parts[9]; };

__global__ void k(Block *out, const long *rows, size_t row_bytes, size_t plane_bytes)
{
    Block *row = out + (rows[blockIdx.x] * row_bytes + blockIdx.y * plane_bytes) / sizeof(Block);
    row[threadIdx.x].parts[0] = blockIdx.x + blockIdx.y; // finding: race
}
