"""Prints the engine's times in a browser beside the desktop's. Set MEMLOUPE to a release build."""

from contextlib import closing
from statistics import median

from engines import Desktop, Engine, WebWorker
from served import ROOT, Served, serve
from visit import Visit

TABS = 3
LATER_RUNS = 3
LOOPS = ["stencil.cu", "matrix.cu", "host.c"]
# From a person's first touch of the page to their first program, after the rehearsal.
PAUSE_MILLISECONDS = 2000


def timed(engine: Engine, texts: list[str]) -> list[float]:
    """The milliseconds of a first round through `texts`, and of the later ones."""
    rounds = []
    with closing(engine):
        for number in range(1 + LATER_RUNS):
            seconds = 0.0
            for text in texts:
                # The comment makes it another program than the last round's.
                engine.run(f"{text}\n// {number}", defines=[["SCALE", "1"]])
                seconds += engine.seconds
            rounds.append(1000 * seconds)
    return rounds


def rehearsed(served: Served) -> WebWorker:
    """In a new tab of the site, whose rehearsal is over."""
    visit = Visit(served.visitor(saves_data=False), served.address)
    visit.touch()
    visit.page.wait_for_timeout(PAUSE_MILLISECONDS)
    return WebWorker(served, visit.page)


def row(served: Served, texts: list[str]) -> list[str]:
    desktop: list[float] = []
    later: list[float] = []
    first: list[float] = []
    at_once: list[float] = []
    for _ in range(TABS):
        desktop += timed(Desktop(), texts)[1:]
        rounds = timed(rehearsed(served), texts)
        first.append(rounds[0])
        later += rounds[1:]
        at_once.append(timed(WebWorker(served), texts)[0])
    native = median(desktop)
    browser = [median(times) for times in [later, first, at_once]]
    return [f"{native:,.0f} ms"] + [f"{time:,.0f} ms, {time / native:.1f}×" for time in browser]


def main() -> None:
    work = {name: [(ROOT / "benches/program/loops" / name).read_text()] for name in LOOPS}
    work["host.c"][0] += "int main() { work(); }"
    work["every lesson"] = [lesson.read_text() for lesson in sorted(ROOT.glob("assets/lessons/*.cu"))]
    print("| Program | Desktop | Browser | First run in a tab | First run with no rehearsal |")
    print("| --- | --: | --: | --: | --: |")
    with serve() as served:
        for name, texts in work.items():
            print(f"| {' | '.join([name, *row(served, texts)])} |", flush=True)


if __name__ == "__main__":
    main()
