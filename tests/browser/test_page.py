"""The site in Chromium. Screenshots go to target/web-screenshots/."""

import base64
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import ClassVar

from served import BINARY, PREFIX, ROOT, Served, serve
from visit import TABS, Visit, packed, unpacked

WORDS_OF_TABS = {
    "Layout": "The driver pads each row of 400 B",
    "Copies": "cudaMemcpy2D puts 44 rows",
    "Mapping": "One pinned buffer, one address",
    "Transfers": "as fast as pageable",
    "Kernels": "Transpose",
    "Program": "The allocation never reached the caller",
    "Trace": "train.py",
    "Device": "Every byte arrived",
}
LEAKY = '#include "size.h"\nint main() {\n    char *lost;\n    cudaMalloc(&lost, SIZE);\n}\n'
HEADER = "#define SIZE 768\n"
READER = 'int main() {\n    int n = 0;\n    fscanf(fopen("n.txt", "r"), "%d", &n);\n    char *lost;\n    cudaMalloc(&lost, n);\n}\n'
FULL_DISK = "IDBObjectStore.prototype.put = () => { throw new DOMException('No room', 'QuotaExceededError'); }"
# Where these buttons lie.
START_THE_COURSE = (1120, 67)
CANCEL = (1004, 727)


class PageTest(unittest.TestCase):
    served: ClassVar[Served]

    @classmethod
    def setUpClass(cls) -> None:
        cls.served = cls.enterClassContext(serve())

    def setUp(self) -> None:
        self.visitor = self.enterContext(self.served.visitor())
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.served.requests.clear()

    def visit(self, ending: str = "") -> Visit:
        return Visit(self.visitor, self.served.address + ending)

    def shown_by_the_desktop(self, capture: bytes) -> str:
        (self.folder / "saved.loupe").write_bytes(capture)
        return subprocess.check_output([BINARY, "show", self.folder / "saved.loupe"], text=True)

    def test_the_first_picture_fetches_little_and_the_first_touch_rehearses(self) -> None:
        visit = Visit(self.enterContext(self.served.visitor(saves_data=False)), self.served.address)
        self.assertTrue(visit.frames("Done"))
        # These, and the scripts, are what `scripts/web` weighs.
        fetched = {path.rpartition("/")[2] for path in self.served.requests if not path.endswith(".js")}
        self.assertLessEqual(fetched, {"", "icon.svg", "page.wasm.gzip", "labs.wasm.gzip"})
        visit.touch()
        visit.go_to("Copies")
        self.assertEqual(visit.frames("Run.*program.run"), 1)
        visit.wait_until("its workers have ended", lambda: len(visit.page.workers) == 1)

    def test_every_tab_draws_and_exports(self) -> None:
        visit = self.visit()
        for tab in TABS:
            with self.subTest(tab):
                visit.go_to(tab)
                visit.screenshot(tab.lower())
                self.assertIn(WORDS_OF_TABS[tab], visit.figure_text())

    def test_each_format_downloads(self) -> None:
        visit = self.visit()
        self.assertEqual(visit.download("Control+E", "figure.png")[:4], b"\x89PNG")
        self.assertEqual(visit.download("Control+E", "figure.pdf")[:5], b"%PDF-")
        self.assertIn(WORDS_OF_TABS["Layout"], self.shown_by_the_desktop(visit.download("Control+S", "talk.loupe")))

    def test_an_edited_program_runs_and_outlasts_a_reload(self) -> None:
        visit = self.visit()
        visit.go_to("Program")
        visit.append_to_the_source("#error typed here")
        visit.screenshot("edited")
        visit.wait_until("the edit has run", lambda: "typed here" in visit.figure_text())
        visit.reload()
        self.assertTrue(visit.source().endswith("#error typed here"))
        self.assertTrue(visit.download("Control+S", "mine.cu").endswith(b"#error typed here"))
        visit.reload()
        self.assertTrue(visit.source().endswith("#error typed here"))

    def test_leaving_is_asked_about_only_if_work_would_be_lost(self) -> None:
        visit = self.visit()
        visit.go_to("Program")
        visit.append_to_the_source("// kept")
        visit.wait_until("the edit is stored", lambda: visit.page.evaluate("probe.isStored", "// kept"))
        visit.settle()
        visit.reload()
        self.assertEqual(visit.questions, [])

        visit.page.evaluate(f"() => {{ {FULL_DISK} }}")
        visit.append_to_the_source(" and at risk")
        visit.agrees = False
        visit.page.evaluate("location.reload()")
        visit.wait_until("the browser asks", lambda: visit.questions == ["beforeunload"])
        visit.screenshot("at-risk")
        self.assertTrue(visit.source().endswith("// kept and at risk"))

    def test_f5_presents_until_the_browser_leaves_full_screen(self) -> None:
        visit = self.visit()
        visit.page.evaluate("addEventListener('keydown', (key) => { window.lastKey = key; }, true)")
        for _ in range(2):
            visit.press("F5")
            self.assertTrue(visit.page.evaluate("lastKey.defaultPrevented"), "F5 would reload")
            self.assertTrue(visit.is_full_screen())
            # As the browser does on Escape. If presenting went on, the next F5 would end it.
            visit.page.evaluate("document.exitFullscreen()")
            visit.settle()

    def test_two_tabs_keep_their_own_drafts(self) -> None:
        visits = []
        for text in ["// first", "// second"]:
            visits.append(self.visit())
            visits[-1].go_to("Program")
            visits[-1].append_to_the_source(text)
        for visit, text in zip(visits, ["\n// first", "\n// second"]):
            visit.page.bring_to_front()
            visit.reload()
            self.assertTrue(visit.source().endswith(text), text)

    def test_scenes_outlast_a_reload_saved_or_not(self) -> None:
        visit = self.visit()
        visit.press("Control+D", "Escape")
        visit.go_to("Copies")
        for name in ["unsaved.loupe", "saved.loupe"]:
            visit.reload()
            visit.press("Alt+PageDown")
            self.assertIn(WORDS_OF_TABS["Layout"], visit.figure_text())
            visit.go_to("Copies")
            visit.download("Control+Shift+S", name)

    def test_the_course_is_fetched_and_keeps_its_place(self) -> None:
        visit = self.visit()
        visit.page.mouse.click(*START_THE_COURSE)
        visit.wait_until("a deck is fetched", lambda: any("assets/course" in path for path in self.served.requests))
        visit.settle()
        visit.press("End", "Escape")
        visit.reload()
        visit.screenshot("course")
        self.assertIn("Exercise", visit.figure_text())

    def test_a_run_is_cancelled_and_the_worker_goes_on(self) -> None:
        visit = self.visit()
        visit.page.evaluate("probe.drop", {"endless.cu": "int main() {\n    volatile int go = 1;\n    while (go) go = go % 7 + 1;\n}\n"})
        visit.wait_until("the run is under way", lambda: visit.frames("Alive") >= 5)
        visit.screenshot("running")
        visit.page.mouse.click(*CANCEL)
        visit.wait_until("the job says that it was cancelled", lambda: visit.frames("Done.*Cancelled") > 0)
        visit.screenshot("cancelled")
        visit.go_to("Copies")
        self.assertIn(WORDS_OF_TABS["Copies"], visit.figure_text())
        self.assertEqual(visit.frames("Run.*program.run"), 1)

    def test_a_link_shows_a_dropped_project_to_someone_else(self) -> None:
        visit = self.visit()
        visit.page.evaluate("probe.drop", {"leaky.cu": LEAKY, "size.h": HEADER})
        visit.settle()
        link = visit.copy_link()
        self.assertTrue(link.startswith(self.served.address + "#v1."))
        visit.page.close()
        student = Visit(self.enterContext(self.served.visitor()), link)
        student.screenshot("link")
        self.assertIn("768 B", student.figure_text())
        # Once there are edits, a reload keeps them instead of following the link again.
        student.append_to_the_source("// mine")
        student.reload()
        self.assertEqual(student.source(), LEAKY + "// mine")
        self.assertTrue(all("v1." not in path for path in self.served.requests))

    def test_a_linked_programs_input_outlasts_an_edit_and_a_reload(self) -> None:
        document = {"origin": {"text": "reader.cu"}, "text": READER, "project": {"inputs": [{"path": "n.txt"}]}}
        settings = {"document": document, "inputs": [base64.b64encode(b"640").decode()]}
        visit = self.visit(packed({"view": "Program", "settings": settings}))
        visit.append_to_the_source("// mine")
        visit.reload()
        self.assertEqual(visit.page.url, self.served.address)
        self.assertIn("640 B", visit.figure_text())

    def test_a_link_that_is_cut_short_changes_nothing(self) -> None:
        visit = self.visit()
        visit.go_to("Copies")
        link = visit.copy_link()
        visit.go_to("Device")
        for address, view in [(link[:-20], "Device"), (link, "Copies")]:
            visit.page.goto(address)
            visit.settle()
            visit.screenshot(f"link-{view.lower()}")
            self.assertEqual(unpacked(visit.copy_link())["view"], view)

    def test_the_picker_opens_a_capture(self) -> None:
        visit = self.visit()
        with visit.page.expect_file_chooser() as picker:
            visit.page.keyboard.press("Control+O")
        picker.value.set_files(ROOT / "assets/recordings/trace.loupe")
        visit.settle()
        self.assertIn(WORDS_OF_TABS["Trace"], visit.figure_text())

    def test_the_address_opens_files_of_this_site_only(self) -> None:
        self.served.extra.update({"week1/leaky.cu": LEAKY.encode(), "week1/size.h": HEADER.encode()})
        self.assertIn("768 B", self.visit(f"?open=week1/leaky.cu&open={PREFIX}week1/size.h").figure_text())
        # This test's own server under another name is another site.
        other = self.served.address.replace("127.0.0.1", "localhost") + "elsewhere.cu"
        self.served.extra["elsewhere.cu"] = b"int main() {}"
        visit = self.visit(f"?open={other}&open={other.removeprefix('http:')}&open=missing.cu")
        visit.screenshot("refused")
        self.assertEqual([path for path in self.served.requests if path.endswith("/elsewhere.cu") and "?" not in path], [])
