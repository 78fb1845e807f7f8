"""Sources past each limit of docs/limits.md, under a cap on memory and time. None may reach a cap, or crash."""

from typing import Any

from support import LAUNCH, FolderTest, is_sanitized

CAPS = ("--timeout=110", "--memory-limit=" + ("0" if is_sanitized() else "1000"))


def kernel(body: str, functions: str = "") -> str:
    return (f"{functions}\n__kernel void k(__global int *a, __global const int *d, int n)\n"
            f"{{ int t = get_global_id(0); {body} }}\n")


def call_tree(depth: int, calls: int, leaf: str) -> str:
    callers = "".join(f"int f{i + 1}(int x) {{ {f'x = f{i}(x); ' * calls}return x; }}\n" for i in range(depth))
    return kernel(f"a[t] = f{depth}(n);", f"int f0(int x) {{ return {leaf}; }}\n{callers}")


class Limits(FolderTest):
    def report(self, source: str) -> Any:
        return self.gridproof("--format=json", *CAPS, *LAUNCH, self.write("k.cl", source)).report

    def assert_verdict(self, source: str, verdict: str, reason: str = "") -> None:
        report = self.report(source)
        self.assertEqual(report["errors"], [])
        self.assertEqual(report["kernels"][0]["verdict"], verdict, report["kernels"][0]["reason"])
        self.assertIn(reason, report["kernels"][0]["reason"])

    def test_source_size(self) -> None:
        report = self.report(kernel("", "// x\n" * 4_000_000))
        self.assertEqual(report["status"], 1)
        self.assertIn("larger than the limit of 16 MB", report["errors"][0]["message"])

    def test_a_long_block_in_a_wide_group(self) -> None:
        body = " ".join(f"a[t + {200_000 * row}] += {row + 1};" for row in range(300))
        run = self.gridproof("--format=json", *CAPS, "--local_size=200001", "--num_groups=1",
                             self.write("k.cl", kernel(body)))
        self.assertEqual(run.report["kernels"][0]["verdict"], "defect")

    def test_inlined_size(self) -> None:
        self.assert_verdict(call_tree(12, 2, "x * 3"), "verified")
        self.assert_verdict(call_tree(40, 2, "x * 3"), "unknown", "a kernel this large")

    def test_nested_calls(self) -> None:
        self.assert_verdict(call_tree(150, 1, "x"), "verified")
        self.assert_verdict(call_tree(1000, 1, "x"), "unknown", "calls nested this deeply")

    def test_recursion(self) -> None:
        recursive = "int f(int n) { return n > 1 ? f(n - 1) + f(n / 2) : 1; }"
        self.assert_verdict(kernel("a[t] = f(n);", recursive), "unknown", "recursion")

    def test_nested_brackets(self) -> None:
        self.assertEqual(self.report(kernel(f"a[t] = {'(' * 100_000}1{')' * 100_000};"))["status"], 2)

    def test_nested_loops(self) -> None:
        loops = "".join(f"for (int i{i} = 0; i{i} < n; i{i}++) {{ barrier(CLK_GLOBAL_MEM_FENCE); " for i in range(25))
        self.assert_verdict(kernel(f"{loops}a[t]++;{'}' * 25}"), "verified")

    def test_a_long_chain_of_values(self) -> None:
        self.assert_verdict(kernel(f"int x = t; {'x = d[x]; ' * 50_000} a[2 * t + (x & 1)] = 1;"), "verified")

    def test_many_carried_values(self) -> None:
        starts = "".join(f"int x{i} = {i}; " for i in range(3000))
        ring = "".join(f"x{i} += x{(i + 1) % 3000}; " for i in range(3000))
        body = f"{starts} for (int i = 0; i < n; i++) {{ {ring} }} a[2 * t + (x0 & 1)] = 1;"
        self.assert_verdict(kernel(body), "verified")

    def test_an_endless_run(self) -> None:
        self.assert_verdict(kernel("uint x = t; while (x * x != 2) x = x * x + 1; a[0] = t;"), "unknown", "too long")

    def test_emulated_memory(self) -> None:
        source = kernel("for (long i = 0; i < 1000000; i++) a[(i * 128 + t) * 1024] = 1; a[-1] = t;")
        self.assert_verdict(source, "unknown", "the run that would show it stopped")
