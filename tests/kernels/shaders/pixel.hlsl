// expect: exit 1
// output: is not a compute shader
float4 main(float4 at : SV_Position) : SV_Target
{
    return at;
}
