// A callee's precondition is checked at the call and its postcondition at the return, on the arguments as they came.
// args: --local_size=8 --num_groups=1
// expect: defect
int bump(local int *cell, int by)
{
    __requires(by > 0 && by < 100);
    __ensures(*cell == __old_int(*cell) + by); // finding: assertion
    __ensures(__return_val_int() == 2 * by);
    *cell -= by;
    by *= 2;
    return by;
}

kernel void contracts(global int *out)
{
    local int cells[8];
    int t = get_local_id(0);
    cells[t] = t;
    out[t] = bump(&cells[t], t + 1);
}
