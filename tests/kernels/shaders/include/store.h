void store(uint at, uint value)
{
    result[at / SPREAD] = value;
}
