"""Shaders: binary modules, files as they are really saved, and the values of built-ins."""

import json
import struct
import subprocess
from pathlib import Path

from support import ROOT, FolderTest

SHADERS = ROOT / "tests/kernels/shaders"
BUG = (ROOT / "examples/row-blur/bug.comp").read_text()
FIXED = (ROOT / "examples/row-blur/fixed.comp").read_text()

# Each is a uint expression of `one`, which is 1, and `lane`; then its value in the last of 8 invocations.
VALUES = {
    "uint((int(one) - 8) / 2)": 2**32 - 3,
    "uint(-int(one) * 16 >> 2)": 2**32 - 4,
    "bitfieldExtract(0xabcd * one, 4, 8)": 0xBC,
    "uint(bitfieldExtract(int(0xf0 * one), 4, 4))": 2**32 - 1,
    "bitfieldExtract(0x80000001u * one, 0, 32)": 0x80000001,
    "bitfieldInsert(0xffff * one, 0x12u, 4, 8)": 0xF12F,
    "bitfieldReverse(one) + bitCount(7 * one)": 2**31 + 3,
    "uint(findMSB(40 * one) * 100 + findLSB(40 * one))": 503,
    "uint(findMSB(one - 1) + findMSB(-int(one)) + findLSB(one - 1))": 2**32 - 3,
    "uint(sign(-5 * int(one)) + abs(-9 * int(one)) + clamp(int(one), 3, 4))": 11,
    "uaddCarry(0xffffffffu * one, 3u, other) * 10 + other": 21,
    "usubBorrow(one, 2u, other) + other": 0,
    "(umulExtended(0x80000000u * one, 6u, other, third), other + third)": 3,
    "packUnorm4x8(vec4(one, 0, 0.2, 2))": 0xFF3300FF,
    "packSnorm2x16(vec2(-float(one), 1))": 0x7FFF8001,
    "packHalf2x16(vec2(one, -2))": 0xC0003C00,
    "uint(unpackHalf2x16(0x45000000 * one).y + unpackUnorm4x8(0xff00 * one).y)": 6,
    "floatBitsToUint(mod(-float(one), 4.0))": 0x40400000,
    "uint(modf(2.5 * one, part) * 10 + part)": 7,
    "uint(frexp(12.0 * one, power) * 100) + power": 79,
    "uint(ldexp(float(one), 5) + mix(2.0, 10.0, 0.25 * one) + step(1.0, float(one)))": 37,
    "uint(dot(vec3(one, 2, 3), vec3(4, 5, 6)) + length(vec2(3 * one, 4)) + distance(vec2(one), vec2(1, 3)))": 39,
    "uint(cross(vec3(one, 0, 0), vec3(0, 2, 0)).z + reflect(vec2(one, -3), vec2(0, 1)).y)": 5,
    "uint((mat3x2(one, 2, 3, 4, 5, 6) * vec3(1, 10, 100)).y)": 642,
    "uint((vec2(1, 10) * mat3x2(one, 2, 3, 4, 5, 6)).z)": 65,
    "uint((mat2(one, 2, 3, 4) * mat2(5, 6, 7, 8))[1][0])": 31,
    "uint(transpose(mat3x2(one, 2, 3, 4, 5, 6))[1][2] + outerProduct(vec2(one, 2), vec3(3, 4, 5))[2][1])": 16,
    "uint(determinant(mat3(2 * one, 0, 1, 1, 3, 0, 0, 1, 4)))": 25,
    "uint(inverse(mat2(one, 2, 3, 4))[1][0] * 10)": 15,
    "uvec4(5, 6, 7, 8)[one + 1] + uint[](1, 2, 4)[one]": 9,
    "uint(all(equal(uvec2(one), uvec2(1, 2)))) + 2 * uint(any(equal(uvec2(one), uvec2(1, 2))))": 2,
    "subgroupAdd(lane) * 100 + subgroupExclusiveAdd(lane)": 2821,
    "subgroupInclusiveMul(lane + 1) + uint(subgroupMin(int(lane) - 3))": 40317,
    "subgroupClusteredAdd(lane, 4) * 100 + subgroupClusteredMax(8 - lane, 2)": 2202,
    "subgroupBallot(lane % 2 == 1).x": 0xAA,
    "subgroupBallotExclusiveBitCount(subgroupBallot(lane > 2)) * 10 + subgroupBallotFindLSB(uvec4(12, 0, 0, 0))": 42,
    "subgroupBallotFindMSB(uvec4(0x112 * one)) + 10 * uint(subgroupInverseBallot(uvec4(0x80 * one)))": 14,
    "gl_SubgroupLtMask.x + gl_SubgroupGeMask.x * 1000 + gl_SubgroupEqMask.y": 128127,
    "subgroupShuffleXor(lane, 2) * 100 + subgroupShuffleUp(lane, 3) * 10 + subgroupBroadcastFirst(lane + 1)": 541,
    "subgroupQuadSwapVertical(lane) * 10 + subgroupQuadBroadcast(lane, 2)": 56,
    "uint(subgroupElect()) + 2 * uint(subgroupAny(lane == 3)) + 4 * uint(subgroupAllEqual(lane / 8))": 6,
    "lane < 5 ? 0 : subgroupAdd(lane)": 18,
}


class ShaderTest(FolderTest):
    def module(self, source: Path, *flags: str) -> str:
        stage = () if source.suffix != ".hlsl" else ("-S", "comp", "-Od")
        subprocess.run(["glslangValidator", "--target-env", "vulkan1.1", *stage, *flags, source, "-o", "k.spv"],
                       cwd=self.folder, check=True, capture_output=True)
        return "k.spv"

    def edited_module(self, source: Path, old: str, new: str) -> str:
        text = subprocess.check_output(["spirv-dis", self.folder / self.module(source)], text=True)
        subprocess.run(["spirv-as", "--target-env", "vulkan1.1", "-", "-o", "k.spv"], cwd=self.folder, check=True,
                       input=text.replace(old, new), text=True)
        return "k.spv"

    def finding_lines(self, *words: str) -> set[tuple[str, int]]:
        run = self.gridproof("--format=json", *words)
        self.assertEqual(run.status, 6, run.out + run.err)
        return {(Path(place["file"]).name, place["line"]) for place in run.finding["locations"]}


class Modules(ShaderTest):
    def test_findings_point_at_the_source_that_the_module_names(self) -> None:
        for flag in ("-g", "-gV"):
            with self.subTest(flag):
                module = self.module(ROOT / "examples/row-blur/bug.comp", flag)
                self.assertEqual(self.finding_lines(module), {("bug.comp", 10), ("bug.comp", 13)})

    def test_a_stripped_module_has_a_verdict_and_says_how_to_get_lines(self) -> None:
        run = self.gridproof(self.module(ROOT / "examples/row-blur/bug.comp", "-g0"))
        self.assertEqual(run.status, 6)
        self.assertIn("compile it with -g", run.out)
        self.assertNotIn("\ufffd", run.out)

    def test_optimised_modules_keep_their_verdicts(self) -> None:
        for name in ("subgroup-reduce", "table", "row-major", "image-atomic", "barrier-and-buffers"):
            for twin, status in (("bug", 6), ("fixed", 0)):
                with self.subTest(f"{name}-{twin}"):
                    module = self.module(SHADERS / f"{name}-{twin}.comp")
                    subprocess.run(["spirv-opt", "-O", module, "-o", module], cwd=self.folder, check=True)
                    self.assertEqual(self.gridproof("--num_groups=1", module).status, status)

    def test_a_module_from_hlsl_keeps_its_rules(self) -> None:
        self.write("k.hlsl", (SHADERS / "device-sync-fixed.hlsl").read_text().replace("(t0)", "(t2)"))
        self.assertEqual(self.gridproof(self.module(self.folder / "k.hlsl", "-D", "-e", "Reverse")).status, 0)

    def test_either_byte_order_is_read(self) -> None:
        data = (self.folder / self.module(ROOT / "examples/row-blur/fixed.comp")).read_bytes()
        count = len(data) // 4
        self.write("k.spv", struct.pack(f">{count}I", *struct.unpack(f"<{count}I", data)))
        self.assertEqual(self.gridproof("k.spv").status, 0)

    def test_a_truncated_module_is_refused(self) -> None:
        data = (self.folder / self.module(ROOT / "examples/row-blur/fixed.comp")).read_bytes()
        for length in (0, 3, 12, 22, *range(24, len(data), 148), len(data) - 4):
            with self.subTest(length):
                run = self.gridproof(self.write("cut.spv", data[:length]))
                self.assertEqual(run.status, 2)
                self.assertIn("cut.spv is not a valid SPIR-V module: ", run.err)
        self.assertIn("truncated", run.err)

    def test_a_write_to_an_image_of_unstated_use_is_unknown(self) -> None:
        self.write("k.comp", "#version 450\nlayout(local_size_x = 1) in;\n"
                             "layout(r32f, binding = 0) uniform image2D a;\n"
                             "void main() { imageStore(a, ivec2(0), vec4(1)); }\n")
        run = self.gridproof(self.edited_module(self.folder / "k.comp", "2 R32f", "0 R32f"))
        self.assertEqual(run.status, 7, run.err)
        self.assertIn("not declared as a storage image", run.out)

    def test_types_that_the_validator_overlooks_are_refused(self) -> None:
        source = SHADERS / "specialised-fixed.comp"
        run = self.gridproof(self.edited_module(source, "ISub %THREADS %uint_1", "ISub %THREADS %gl_LocalInvocationID"))
        self.assertEqual(run.status, 2, run.err)
        self.assertIn("k.spv is not a valid SPIR-V module: ", run.err)

    def test_text_is_no_module(self) -> None:
        self.assertIn("magic number", self.gridproof(self.write("k.spv", FIXED)).err)

    def test_another_stage_is_named(self) -> None:
        self.write("k.frag", "#version 450\nvoid main() {}\n")
        run = self.gridproof(self.module(self.folder / "k.frag"))
        self.assertEqual(run.status, 1)
        self.assertIn("k.spv is not a compute shader, but a fragment shader", run.err)


class Sources(ShaderTest):
    def test_a_byte_order_mark_and_crlf_change_nothing(self) -> None:
        self.write("a b.comp", b"\xef\xbb\xbf" + BUG.replace("\n", "\r\n").encode())
        self.assertEqual(self.finding_lines("a b.comp"), {("a b.comp", 10), ("a b.comp", 13)})

    def test_carriage_returns_end_lines(self) -> None:
        self.write("k.comp", BUG.replace("\n", "\r"))
        self.assertEqual(self.finding_lines("k.comp"), {("k.comp", 10), ("k.comp", 13)})

    def test_utf16_is_named(self) -> None:
        self.assertIn("UTF-16", self.gridproof(self.write("k.hlsl", "void main() {}".encode("utf-16"))).err)

    def test_the_language_may_be_stated_or_seen(self) -> None:
        self.write("k.comp", (ROOT / "examples/group-maximum/fixed.hlsl").read_text())
        self.assertEqual(self.gridproof("--language=hlsl", "k.comp").status, 0)
        self.assertEqual(self.gridproof("-", stdin=FIXED).status, 0)

    def test_an_include_is_found_beside_the_source(self) -> None:
        head, _, body = BUG.partition("void main")
        self.write("shaders/body.glsl", "void main" + body)
        self.write("shaders/k.comp", head + '#include "body.glsl"\n')
        self.assertEqual(self.finding_lines("shaders/k.comp"), {("body.glsl", 4), ("body.glsl", 7)})

    def test_entry_points_are_those_that_the_preprocessor_leaves(self) -> None:
        attribute, first = "[numthreads(8, 1, 1)]\n", "[numthreads(8, 1, 1)] void First() {}\n"
        self.write("more.hlsli", attribute + "void Second() {}")
        for text, names in ((f"{first}{attribute}void Second() {{}}", "First Second"),
                            (f"{first}/*\n{attribute}*/ void Helper() {{}}", "First"),
                            (f"{first}#if 0\n{attribute}#endif\nvoid Helper() {{}}", "First"),
                            (f"{first}#define ENTRY {attribute}ENTRY void Second() {{}}", "First Second"),
                            (f"{first}#define A(a) [a]\nA(numthreads(8, 1, 1)) void Second() {{}}", "First Second"),
                            (f'{first}#include "more.hlsli"\n', "First Second"),
                            (f"#define First Renamed\n{first}", "Renamed")):
            with self.subTest(text):
                run = self.gridproof("--format=json", self.write("k.hlsl", text))
                self.assertEqual(list(run.verdicts), names.split())

    def test_an_unknown_environment_is_refused(self) -> None:
        run = self.gridproof("--target-env=metal", self.write("k.comp", FIXED))
        self.assertIn("--target-env is one of", run.err)


class Running(ShaderTest):
    def test_built_ins_have_their_values(self) -> None:
        features = ("arithmetic", "ballot", "clustered", "quad", "shuffle", "shuffle_relative", "vote")
        lines = ["#version 450", *(f"#extension GL_KHR_shader_subgroup_{name} : require" for name in features),
                 "layout(local_size_x = 8) in;", "layout(push_constant) uniform Push { uint one; };",
                 "layout(binding = 0) buffer Out { uint result[]; };",
                 "void main() { uint lane = gl_SubgroupInvocationID, other, third, value; float part; int power;",
                 *(f"value = {text}; if (lane == 7) result[{i}] = value;" for i, text in enumerate(VALUES)), "}"]
        run = self.gridproof("run", "--num_groups=1", "--sub-group-size=8", "--arg=one=1", "--save=result=out.bin",
                             f"--arg=result=zeros:{len(VALUES)}", self.write("k.comp", "\n".join(lines)))
        self.assertEqual(run.status, 0, run.out + run.err)
        self.assertEqual(dict(zip(VALUES, struct.unpack(f"<{len(VALUES)}I", (self.folder / "out.bin").read_bytes()))),
                         VALUES)

    def test_the_length_of_a_buffer_is_that_of_its_contents(self) -> None:
        run = self.gridproof("run", "--num_groups=1", "--arg=items=[1,2,3]", "--save=items=out.bin",
                             str(SHADERS / "array-length-free.comp"))
        self.assertEqual(run.status, 0, run.out + run.err)
        self.assertEqual(struct.unpack("<3f", (self.folder / "out.bin").read_bytes()), (2, 4, 6))

    def test_a_specialisation_constant_sizes_shared_memory(self) -> None:
        for cells, status in ((32, 0), (31, 6)):
            run = self.gridproof("run", "--num_groups=1", "--arg=THREADS=32", f"--arg=CELLS={cells}",
                                 "--arg=result=zeros:32", str(SHADERS / "specialised-free.comp"))
            self.assertEqual(run.status, status, run.out + run.err)

    def test_a_witness_replays(self) -> None:
        for name in ("not-coherent-bug.comp", "specialised-free.comp", "image-in-place-bug.comp"):
            with self.subTest(name):
                report = self.gridproof("--format=json", str(SHADERS / name)).out
                self.assertEqual(self.gridproof("replay", "-", stdin=report).status, 6)

    def test_advice_names_a_bank_conflict(self) -> None:
        self.write("k.comp", FIXED.replace("row[64]", "row[2048]").replace("row[t] =", "row[32 * t] ="))
        run = self.gridproof("advise", "--format=json", "--num_groups=4", "k.comp")
        self.assertRegex(json.dumps(run.report["kernels"][0]["advice"][0]), r'bank.*"line": 10')
