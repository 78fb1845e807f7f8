// args: --local_size=1 --num_groups=1 -cl-std=CL2.0
// expect: verified
kernel void products(global int *unused)
{
    char4 small = (char4)(-100, 1, 0, -1);
    uchar4 large = (uchar4)(200, 3, 0, 255);
    __assert(dot(small, large) == -20252 && dot(large, small) == -20252);
    __assert(dot(large, large) == 105034 && dot(small, small) == 10002);
    __assert(dot_acc_sat(small, large, 52) == -20200 && dot_acc_sat(small, large, INT_MIN + 5) == INT_MIN);
    __assert(dot_acc_sat(large, large, UINT_MAX - 5) == UINT_MAX && dot_acc_sat(large, large, 1U << 31) > 1U << 31);
    uint a = 0xff00019c, b = 0xff0003c8;
    __assert(dot_4x8packed_su_int(a, b) == -20252 && dot_4x8packed_us_int(b, a) == -20252);
    __assert(dot_4x8packed_uu_uint(b, b) == 105034 && dot_4x8packed_ss_int(a, a) == 10002);
    __assert(dot_acc_sat_4x8packed_ss_int(a, a, INT_MAX - 1) == INT_MAX);
    __assert(dot_acc_sat_4x8packed_su_int(a, b, 252) == -20000);
    __assert(dot_acc_sat_4x8packed_uu_uint(b, b, UINT_MAX - 1) == UINT_MAX);
}
