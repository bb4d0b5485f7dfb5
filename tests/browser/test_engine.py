"""The engine gives in a browser what it gives on the desktop, and refuses what does not fit there."""

import unittest
from collections.abc import Callable
from typing import Any, ClassVar

from engines import Desktop, WebWorker
from served import ROOT, serve


def main_with(body: str) -> str:
    return f"int main() {{ {body} }}"


# Programs that go as deep as they are told.
NESTS: dict[str, Callable[[int], str]] = {
    "brackets": lambda n: main_with(f"return {'(' * n}0{')' * n};"),
    "blocks": lambda n: main_with("{" * n + "}" * n),
    "ifs": lambda n: main_with("int x = 0; " + "if (x) " * n + ";"),
    "else ifs": lambda n: main_with("int x = 0; if (x); " + "else if (x); " * n),
    "sum": lambda n: main_with(f"int x = 0; return x{' + x' * n};"),
    "operators": lambda n: "struct S {}; S operator+(S a, int) { return a; }" + main_with(f"S(){' + 1' * n};"),
    "calls": lambda n: "int f(int x) { return x; }" + main_with(f"return {'f(' * n}0{')' * n};"),
    "methods": lambda n: "struct S { S f() { return *this; } };" + main_with(f"S(){'.f()' * n};"),
    "lambdas": lambda n: main_with(f"return {'[] { return ' * n}0{'; }()' * n};"),
    "macros": lambda n: "#define M(x) x\n" + main_with(f"return {'M(' * n}0{')' * n};"),
    "conditions": lambda n: f"#if {'(' * n}1{')' * n}\n#endif\n" + main_with(""),
    "structs": lambda n: "struct S0 { int x = 0; };"
    + "".join(f"struct S{i + 1} {{ S{i} s; }};" for i in range(n))
    + main_with(f"S{n} a; S{n} b = a;"),
    "class templates": lambda n: "template <int N> struct S { static const int v = S<N - 1>::v; };"
    "template <> struct S<0> { static const int v = 0; };" + main_with(f"return S<{n}>::v;"),
    "deduced returns": lambda n: "template <int N> auto f() { if constexpr (N) return f<N - 1>(); else return 0; }"
    + main_with(f"return f<{n}>();"),
    "template arguments": lambda n: "template <class T> struct S { T t; };" + main_with(f"{'S<' * n}int{'>' * n} s;"),
    "constexpr": lambda n: "constexpr int f(int n) { return n ? f(n - 1) + 1 : 1; }" + main_with(f"int a[f({n})];"),
}


def refusal(run: dict[str, Any]) -> str:
    """Empty for a run that reached its end."""
    ending = run["ending"]
    return str(ending) if "message" in str(ending) else ""


class EngineTest(unittest.TestCase):
    desktop: ClassVar[Desktop]
    browser: ClassVar[WebWorker]
    is_quick: ClassVar[bool]

    @classmethod
    def setUpClass(cls) -> None:
        served = cls.enterClassContext(serve())
        cls.is_quick = served.is_quick
        cls.browser = WebWorker(served)
        cls.desktop = Desktop()
        cls.addClassCleanup(cls.desktop.close)

    def assert_same(self, text: str, **source: Any) -> dict[str, Any]:
        expected = self.desktop.run(text, **source)
        run = self.browser.run(text, **source)
        # As text, because a NaN differs from itself.
        self.assertEqual([name for name in expected if repr(run[name]) != repr(expected[name])], [], refusal(run))
        return run

    def test_every_lesson_runs_the_same(self) -> None:
        lessons = sorted(ROOT.glob("assets/lessons/*.cu"))
        self.assertGreater(len(lessons), 20)
        for lesson in lessons:
            with self.subTest(lesson.name):
                self.assertTrue(self.assert_same(lesson.read_text())["findings"])
                self.assertFalse(refusal(self.assert_same(lesson.read_text(), defines=[["FIXED", "1"]])))

    def test_the_rehearsal_runs_to_its_end(self) -> None:
        run = self.assert_same((ROOT / "assets/rehearsal.cu").read_text())
        self.assertEqual(refusal(run), "")
        self.assertRegex(run["stdout"], r"^\d+ \d+\n$")

    def test_the_suites_programs_run_the_same(self) -> None:
        programs = [file for file in sorted(ROOT.glob("tests/programs/**/*.c*")) if file.with_suffix(".out").exists()]
        self.assertGreater(len(programs), 100)
        header = {"name": "noisy.h", "text": (ROOT / "tests/programs/cpp/noisy.h").read_text()}
        for program in programs:
            with self.subTest(program.name):
                self.assert_same(program.read_text(), other_files=[header])

    def test_sizes_past_32_bits_keep_their_meaning(self) -> None:
        run = self.assert_same(
            main_with(
                """char *v, last, first; cudaMalloc(&v, 6ul << 30); cudaMemset(v, 1, 1);
                cudaMemset(v + (4ul << 30), 7, 1ul << 30);
                cudaMemcpy(&last, v + (4ul << 30), 1, cudaMemcpyDeviceToHost);
                cudaMemcpy(&first, v, 1, cudaMemcpyDeviceToHost);
                char *h = (char *)malloc(5ul << 30); h[3] = 3; h[(4ul << 30) + 3] = 4;
                printf("%d %d %d %zu", first, last, h[3], sizeof(size_t));
                char small[8]; small[1ul << 32] = 1;"""
            )
        )
        self.assertEqual(run["stdout"], "1 7 3 8")
        self.assertTrue(run["findings"])

    def test_deep_programs_run_or_meet_a_limit_before_the_stack_ends(self) -> None:
        if self.is_quick:
            self.skipTest("a quick build needs more stack")
        for name, nest in NESTS.items():
            with self.subTest(name):
                self.assertEqual(refusal(self.browser.run(nest(12))), "")
                for depth in [40, 75, 130, 190, 290, 390, 1900]:
                    self.assertRegex(refusal(self.browser.run(nest(depth))), "^$|limit", depth)
                self.assertIn("limit", refusal(self.browser.run(nest(7000))))

    def test_a_program_that_fills_the_memory_meets_a_limit(self) -> None:
        fill = """char *p = (char *)malloc(8ul << 30);
            for (size_t i = 0; i < 8ul << 30; i += 4096) { p[i] = i >> 12; p[i + 100] = 1; }"""
        self.assertIn("1 GiB", refusal(self.browser.run(main_with(fill))))
