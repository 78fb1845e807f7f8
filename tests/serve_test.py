"""The playground's server: its API, its sandbox, and clients that behave badly."""

import os
import select
import socket
import time
from typing import Any

from support import RACY, SAFE, FolderTest, Server, check_body, descendants, has_compiler, macro_bomb, wait_until

POST = b"POST /api/%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"


class ServerTest(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.server = self.enterContext(Server("-j1", "--host=playground.test"))

    def connect(self, first_bytes: bytes) -> socket.socket:
        client = self.enterContext(socket.create_connection(("127.0.0.1", self.server.port), timeout=60))
        client.sendall(first_bytes)
        return client

    def post(self, source: str, action: bytes = b"check") -> socket.socket:
        body = check_body(source)
        return self.connect(POST % (action, len(body)) + body)

    def assert_healthy(self) -> None:
        self.assertEqual(self.server.check(SAFE).report["kernels"][0]["verdict"], "verified")
        wait_until(lambda: not descendants(self.server.process.pid), "no check is left running", 5)


class Api(ServerTest):
    def test_the_answer_is_the_command_line_report(self) -> None:
        answer = self.server.check(RACY)
        run = self.gridproof("--format=json", "--fixes=always", "--local_size=64", "--num_groups=4",
                             self.write("kernel.cl", RACY))
        self.assertEqual((answer.status, answer.report), (200, run.report))
        self.assertEqual(answer.report["kernels"][0]["verdict"], "defect")

    def test_cuda_with_usual_headers_arguments_and_sizes(self) -> None:
        source = ("#include <cuda_runtime.h>\n#include <stdio.h>\n#include <cstdint>\n#include <vector>\n"
                  "__global__ void k(uint32_t *a, int n)\n"
                  "{ if (blockIdx.x == 0 && threadIdx.x < n) a[threadIdx.x] = 1; }")
        for size, status in ((40, 0), (36, 6)):
            answer = self.server.check(source, language="cuda", arguments={"n": 10}, buffer_bytes={"a": size})
            self.assertEqual(answer.report["status"], status, answer.body)

    def test_the_solver_works_in_the_sandbox(self) -> None:
        source = "__kernel void k(uint x, uint y) { __assert((x ^ y) + 2 * (x & y) == x + y); }"
        kernel = self.server.check(source).report["kernels"][0]
        self.assertEqual(kernel["verdict"], "verified")
        self.assertGreater(kernel["work"]["by_z3"], 0)

    def test_a_compile_error_is_a_report(self) -> None:
        for language, source, place in (("opencl", "__kernel void k(void) { oops; }", "kernel.cl:1:25"),
                                        ("cuda", "__global__ void k() { oops; }", "kernel.cu:1:23")):
            answer = self.server.check(source, language=language)
            self.assertEqual((answer.status, answer.report["status"]), (200, 2))
            self.assertRegex(answer.report["errors"][0]["diagnostics"], f"^{place}: error: use of undeclared")

    def test_bad_requests(self) -> None:
        cases: list[tuple[Any, int, str]] = [
            (b"", 400, "not valid JSON"),
            (b'{"source": "\xff"}', 400, "not valid JSON"),
            (b"[" * 100000, 400, "not valid JSON"),
            (b"[]", 400, "must be a JSON object"),
            (b'{"language": "opencl"}', 400, "`source` must be a string"),
            (check_body(SAFE, language="basic"), 400, "`language` must be one of opencl, cuda"),
            (check_body(SAFE, local_size=[0]), 400, "`local_size` must be"),
            (check_body(SAFE, local_size="64 -I/"), 400, "`local_size` must be"),
            (check_body(SAFE, flags="-I/"), 400, "unknown key `flags`"),
            (check_body(SAFE, kernel="--clang-opt=-v"), 400, "`kernel` must be"),
            (check_body(SAFE, arguments={"n": "1 --verbose"}), 400, "must map names to numbers"),
            (check_body(SAFE, arguments={"n": 1}), 400, "no scalar argument `n`"),
            (check_body(SAFE, global_size=[256]), 400, "not both"),
            (check_body(""), 400, "no kernel found"),
            (check_body(" " * 300000), 413, "larger than 256 KB"),
            (iter([b" " * 100000] * 3), 413, "larger than 256 KB"),
        ]
        for body, status, reason in cases:
            with self.subTest(reason):
                answer = self.server.ask("POST", "/api/check", body)
                self.assertEqual(answer.status, status)
                self.assertIn(reason, answer.report["error"])
        self.assertEqual(self.server.ask("GET", "/api/check").status, 405)
        self.assertEqual(self.server.ask("DELETE", "/").status, 405)
        self.assertEqual(self.server.ask("GET", "/../examples/index.json").status, 404)

    def test_host_and_origin(self) -> None:
        for host, origin, status in [
            ("localhost:8080", "http://localhost:8080", 200),
            ("playground.test", "https://playground.test", 200),
            ("other.test", "http://other.test", 403),
            ("localhost.other.test", "http://localhost.other.test", 403),
            ("localhost:8080", "http://localhost:9090", 403),
            ("localhost:8080", "null", 403),
        ]:
            with self.subTest(f"{host} from {origin}"):
                answer = self.server.ask("POST", "/api/check", check_body(SAFE), {"Host": host, "Origin": origin})
                self.assertEqual(answer.status, status)
        self.assertEqual(self.server.ask("GET", "/", headers={"Host": "other.test"}).status, 403)

    def test_the_policy_is_strict(self) -> None:
        for path in ("/", "/api/setup", "/missing"):
            policy = self.server.ask("GET", path).headers["Content-Security-Policy"]
            self.assertIn("default-src 'none'; script-src 'self';", policy)
            self.assertNotIn("unsafe", policy)

    def test_a_port_in_use(self) -> None:
        self.assert_refused(self.gridproof("serve", f"--port={self.server.port}"), 1, "Address already in use")


class Sandbox(ServerTest):
    def test_a_kernel_cannot_read_the_canary(self) -> None:
        canary = self.folder / self.write("canary.h", "#error the secret is 8675309\n")
        relative = "../" * 20 + str(canary)[1:]
        sources = [f'#include "{canary}"\n', f"#include <{canary}>\n", f'#include "{relative}"\n',
                   f"#include <{relative}>\n", f'#define FILE "{canary}"\n#include FILE\n',
                   f'constant char text[] = {{\n#embed "{canary}"\n}};\n']
        self.assertIn("8675309", self.gridproof("--opencl", "-", stdin=sources[0]).err)
        for language in ("opencl", "cuda"):
            for source in sources:
                with self.subTest(source):
                    answer = self.server.check(source, language=language)
                    self.assertEqual((answer.status, answer.report["status"]), (200, 2))
                    self.assertNotIn(b"8675309", answer.body)
        for language, head in (("glsl", "#version 450\n#extension GL_GOOGLE_include_directive : enable\n"),
                               ("hlsl", "")):
            for source in (sources[0], sources[2]):
                answer = self.server.check(head + source, language=language)
                self.assertEqual((answer.report["status"], b"8675309" in answer.body), (2, False))
        answer = self.server.ask("POST", "/api/advise", check_body(sources[0]))
        self.assertEqual((answer.report["status"], b"8675309" in answer.body), (2, False))

    def test_a_line_directive_cannot_quote_the_canary(self) -> None:
        canary = self.folder / self.write("canary.txt", "the secret is 8675309\n" * 10)
        answer = self.server.check(f'#line 1 "{canary}"\n{RACY}')
        self.assertEqual(answer.report["status"], 6)
        self.assertNotIn(b"8675309", answer.body)

    def test_a_macro_bomb(self) -> None:
        answer = self.server.check(macro_bomb())
        self.assertEqual((answer.status, answer.report["kernels"], len(answer.report["errors"])), (200, [], 1))
        self.assert_healthy()


class Clients(ServerTest):
    def test_a_client_that_vanishes_takes_its_check_along(self) -> None:
        for action in (b"check", b"advise"):
            client = self.post(macro_bomb(), action)
            wait_until(lambda: has_compiler(self.server.process.pid), "the check runs")
            client.close()
            self.connect(POST % (action, 100) + b"{").close()
            wait_until(lambda: not descendants(self.server.process.pid), "the check is cancelled", 3)
        self.assert_healthy()

    def test_a_full_queue_refuses(self) -> None:
        clients = [self.post(macro_bomb()) for _ in range(40)]
        refused, _, _ = select.select(clients, [], [], 60)
        answer = refused[0].recv(4096)
        self.assertRegex(answer, rb"(?s)^HTTP/1.1 503 .*Retry-After: ")
        self.assertEqual(self.server.ask("GET", "/").status, 200)
        for client in clients:
            client.close()
        wait_until(lambda: self.server.check(SAFE).status == 200, "the queue has room")
        self.assert_healthy()

    def test_slow_clients_keep_nobody_out_and_are_cut_off(self) -> None:
        start = b"GET / HTTP/1.1\r\nHost: localhost\r\nX-Slow: "
        clients = [self.connect(start) for _ in range(400)]
        self.assert_healthy()
        with self.assertRaises(ConnectionError):
            for _ in range(300):
                clients[-1].sendall(b"x")
                time.sleep(0.2)
        wait_until(lambda: len(os.listdir(f"/proc/{self.server.process.pid}/fd")) < 20, "their sockets are closed")
