"""The playground as a visitor uses it, in Chromium."""

import unittest
from typing import Any

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from browser import open_browser, set_screen
from support import EXAMPLES, RACY, Server, wait_until

EDITOR = "document.querySelector('.CodeMirror').CodeMirror"


class Playground(unittest.TestCase):
    server: Server
    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = cls.enterClassContext(Server())
        cls.browser = open_browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
        set_screen(self.browser, 1360, 900)
        self.visit(self.server.url)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def visit(self, url: str) -> None:
        self.browser.get("about:blank")
        self.browser.get(url)
        wait_until(lambda: self.all("#results .card"), "the page is ready")

    def all(self, selector: str) -> Any:
        return self.browser.find_elements("css selector", selector)

    def one(self, selector: str) -> Any:
        return self.browser.find_element("css selector", selector)

    def value(self, field: str) -> str:
        return str(self.one(f"#{field}").get_property("value"))

    def type(self, field: str, text: str) -> None:
        self.one(f"#{field}").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text)

    def source(self) -> str:
        return str(self.browser.execute_script(f"return {EDITOR}.getValue()"))

    def paste(self, source: str) -> None:
        self.browser.execute_script(f"{EDITOR}.setValue(arguments[0])", source)

    def verdict(self) -> str:
        wait_until(lambda: self.all("#results:not(.stale) .badge"), "there is a verdict")
        return str(self.one(".badge").text)

    def check(self) -> str:
        self.one("#check").click()
        return self.verdict()

    def test_first_visit(self) -> None:
        self.assertIn("__kernel void sum", self.source())
        self.assertEqual(list(map(self.value, ("local_size", "num_groups", "global_size"))), ["64", "4", "256"])
        self.assertEqual((self.one("#check").text, self.check()), ("Check my kernel", "Defect"))
        self.assertRegex(self.one(".finding h3").text, r"Data race .* partial\[\d+\]")
        self.assertEqual((len(self.all(".timeline")), len(self.all(".cell.hit"))), (2, 1))
        self.assertTrue(self.all(".CodeMirror .mark.first") and self.all(".CodeMirror .mark.second"))
        self.one(".places .link").click()
        self.assertRegex(self.browser.execute_script(f"return {EDITOR}.getSelection()"), r"^partial\[t.*\]$")
        loaded = self.browser.execute_script("return performance.getEntriesByType('resource').map((e) => e.name)")
        self.assertEqual([url for url in loaded if not url.startswith(self.server.url)], [])

    def test_every_example_is_mended_with_one_click(self) -> None:
        for example in EXAMPLES:
            with self.subTest(example["title"]):
                Select(self.one("#example")).select_by_visible_text(example["title"])
                self.assertEqual(self.check(), "Defect")
                self.assertTrue(self.all(".drawing"))
                self.one(".apply").click()
                self.assertEqual(self.verdict(), "Verified")
                self.assertIn("Assuming", self.one(".proof").text)
                self.assertEqual(self.all(".CodeMirror .mark"), [])

    def test_a_fix_is_withdrawn_once_the_source_changes(self) -> None:
        self.check()
        self.paste(RACY)
        self.assertFalse(self.one(".apply").is_enabled())

    def test_divergence_shows_who_arrives(self) -> None:
        Select(self.one("#example")).select_by_visible_text("Image filter")
        self.check()
        self.assertEqual((len(self.all(".threads .arrives")), len(self.all(".threads .absent"))), (37, 27))

    def test_compile_error(self) -> None:
        self.paste("__kernel void k(void)\n{\n    oops = 1;\n}\n")
        self.assertEqual(self.check(), "Compile error")
        self.assertIn("use of undeclared identifier 'oops'", self.one(".diagnostics").text)
        self.one(".diagnostics .link").click()
        self.assertEqual(self.browser.execute_script(f"return {EDITOR}.getCursor().line"), 2)

    def test_a_link_carries_everything(self) -> None:
        Select(self.one("#language")).select_by_visible_text("CUDA")
        source = "// größe 表 😀\n__global__ void k(int *a, int n) { a[n] = threadIdx.x; }\n"
        self.paste(source)
        self.type("local_size", "8, 2")
        self.one("summary").click()
        self.type("arguments", "n = 5")
        self.one("#share").click()
        wait_until(lambda: "#" in self.browser.current_url, "there is a link")
        link = self.browser.current_url
        with Server() as other:
            self.visit(link.replace(self.server.url, other.url))
            self.assertEqual((self.verdict(), self.source()), ("Defect", source))
        self.assertEqual(list(map(self.value, ("language", "local_size", "arguments"))), ["cuda", "8, 2", "n = 5"])
        self.assertIn("a[5]", self.one(".finding h3").text)
        self.visit(link[:-20])
        self.assertEqual(self.verdict(), "Bad link")

    def test_the_sizes_follow_each_other(self) -> None:
        self.type("global_size", "1024")
        self.assertEqual(self.value("num_groups"), "16")
        self.type("local_size", "16, 8")
        self.assertEqual(self.value("global_size"), "256, 8")
        self.type("global_size", "100, 8")
        self.assertIn("round up to 112", self.one("#launch_note").text)
        self.assertEqual(self.check(), "Not checked")
        Select(self.one("#language")).select_by_visible_text("CUDA")
        self.assertEqual(self.one("#num_groups_name").text, "gridDim")

    def test_markup_stays_text(self) -> None:
        markup = "<img src=x onerror=alert(1)><b id=planted>"
        for source in (f"#error {markup}\n", f'#line 1 "{markup}"\n{RACY}',
                       RACY.replace("tile[63 - t];", f"tile[63 - t]; // {markup}"),
                       f'__kernel void k(void) {{ __asm__("{markup}"); }}'):
            with self.subTest(source):
                self.paste(source)
                self.check()
                self.assertEqual(self.all("#planted, main img"), [])
                self.assertTrue("__asm__" in source or markup in self.one("#results").text)
        Select(self.one("#language")).select_by_visible_text("CUDA")
        self.paste("struct img {};\ntemplate <class T> __global__ void k() {}\ntemplate __global__ void k<img>();\n")
        self.check()
        self.assertEqual((self.one(".kernel h2 code").text, self.all("main img")), ("k<img>", []))

    def test_memory_traffic_is_drawn_over_banks_and_sectors(self) -> None:
        self.paste("__kernel void k(__global float *out)\n{\n"
                   "    __local float tile[64][8];\n"
                   "    tile[get_local_id(0)][0] = 1;\n"
                   "    out[4 * get_global_id(0)] = 2;\n}\n")
        self.one("#tab_advise").click()
        self.assertEqual(self.verdict(), "Profile")
        depths = [len(bank.find_elements("css selector", ".word:not(.free)")) for bank in self.all(".bank")]
        self.assertEqual(depths, [8, 0, 0, 0, 0, 0, 0, 0] * 4)
        self.assertEqual((len(self.all(".sector")), len(self.all(".sector .used"))), (16, 128))
        self.assertIn("16 sectors for each request, where 4 would do", self.one("#results").text)
        self.visit(self.browser.current_url)
        self.assertEqual((self.verdict(), self.one("#check").text), ("Profile", "Profile my kernel"))
        self.one("#tab_check").click()
        self.assertEqual(self.verdict(), "Verified")

    def test_keyboard_alone(self) -> None:
        visited = []
        for _ in range(12):
            ActionChains(self.browser).send_keys(Keys.TAB).perform()
            visited.append(self.browser.switch_to.active_element.accessible_name)
        self.assertLess(visited.index("Kernel source"), visited.index("Check my kernel"))
        before = self.source()
        self.browser.execute_script(f"{EDITOR}.focus()")
        ActionChains(self.browser).key_down(Keys.CONTROL).send_keys(Keys.ENTER).key_up(Keys.CONTROL).perform()
        self.assertEqual((self.verdict(), self.source()), ("Defect", before))

    def test_a_phone_in_the_dark(self) -> None:
        light = self.one("body").value_of_css_property("background-color")
        set_screen(self.browser, 360, 740, "dark")
        self.assertNotEqual(self.one("body").value_of_css_property("background-color"), light)
        self.one("#theme").click()
        self.assertEqual(self.one("body").value_of_css_property("background-color"), light)
        self.check()
        self.assertEqual(self.browser.execute_script("return document.documentElement.scrollWidth"), 360)
        self.assertLess(self.browser.execute_script("return results.getBoundingClientRect().top"), 370)
