"""Prints the engine's times in a browser beside the desktop's. Set MEMLOUPE to a release build."""

from statistics import median

from engines import Desktop, WebWorker
from served import ROOT, serve

ROUNDS = 7
LOOPS = ["stencil.cu", "matrix.cu", "host.c"]


def main() -> None:
    work = {name: [(ROOT / "benches/program/loops" / name).read_text()] for name in LOOPS}
    work["host.c"][0] += "int main() { work(); }"
    work["every lesson"] = [lesson.read_text() for lesson in sorted(ROOT.glob("assets/lessons/*.cu"))]
    print("| Program | Desktop | Browser | Ratio | Browser's first run |\n| --- | --: | --: | --: | --: |")
    with serve() as served:
        for name, texts in work.items():
            engines = [Desktop(), WebWorker(served)]
            rounds: list[list[float]] = [[], []]
            for number in range(ROUNDS):
                for engine, seconds in zip(engines, rounds):
                    seconds.append(0)
                    for text in texts:
                        # The comment makes it another program than the last round's.
                        engine.run(f"{text}\n// {number}", defines=[["SCALE", "1"]])
                        seconds[-1] += engine.seconds
            desktop, browser = (1000 * median(seconds) for seconds in rounds)
            first = 1000 * rounds[1][0]
            print(f"| {name} | {desktop:.0f} ms | {browser:.0f} ms | {browser / desktop:.1f} | {first:.0f} ms |")
            for engine in engines:
                engine.close()


if __name__ == "__main__":
    main()
