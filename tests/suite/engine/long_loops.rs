//! Past a run's first statements, the turns of a host loop run side by side. Nothing may show it.

use memloupe::program::{ProgramSource, Run, Timeline};

use super::simulate;

const SETUP: &str = "
struct Pair { float x; int n; };
int a[300], b[300], order[300]; float f[300]; double g[300]; unsigned char bytes[300]; Pair pairs[300];
int rows[3][100];
int main() {
    int n = 200, i = 0, total = 0, unset, *p = a, *heap = (int *)malloc(300 * sizeof(int));
    float sum = 0; double wide = 0; unsigned hash = 1;
    for (int k = 0; k < 300; k++) { a[k] = k * 7 % 31; b[k] = 300 - k; order[k] = k * 11 % 200; f[k] = 1.0f / (k + 1); }
    for (int k = 0; k < 150; k++) heap[k] = k;";

const PRINT: &str = r#"
    for (int k = 0; k < 300; k++) {
        printf("%d %d %a %a %d %a %d %d\n", a[k], b[k], f[k], g[k], bytes[k], pairs[k].x, pairs[k].n, rows[k / 100][k % 100]);
    }
    printf("%d %d %a %a %u %d", i, total, sum, wide, hash, (int)(p - a));
    free(heap);"#;

const CORRECT: &[&str] = &[
    "for (i = 0; i < n; i++) f[i] = 0.3f * a[i] + f[i];",
    "for (i = 0; i < n; i++) { sum += f[i] * f[i + 1]; wide += f[i]; total ^= b[i]; g[i] = wide; }",
    "for (i = 1; i < n; i++) a[i] = a[i - 1] + 1;",
    "for (i = 0; i < n; i++) a[i] = a[i + 1] + 1;",
    "for (i = 0; i < n; i++) a[i + 31] = a[i] + 1;",
    "for (i = 0; i < n; i++) a[i + 32] = a[i] + 1;",
    "for (i = 0; i < n; i++) { a[i] = i; b[i] = a[i] * 2; }",
    "for (i = 0; i < n; i++) { a[i] = i; b[i] = a[i + 1]; }",
    "for (i = 0; i < n; i++) { a[i] = 1; a[i + 1] = 2; }",
    "for (i = 0; i < 140; i++) { a[2 * i] = i; a[2 * i + 1] = a[2 * i + 2]; }",
    "for (i = 0; i < n; i++) { pairs[i].x = i; pairs[i].n += i; }",
    "for (i = 0; i < n; i++) { ((char *)a)[4 * i + 1] = 1; b[i] = a[i]; }",
    "for (i = 0; i < n; i++) a[0] += b[i];",
    "for (i = 0; i < n; i++) a[5] = b[i];",
    "for (i = 0; i < n; i++) a[i] = a[70] + 1;",
    "for (i = 0; i < n; i++) b[i] = a[order[i]];",
    "for (i = 0; i < n; i++) a[i] = a[order[i]];",
    "for (i = 0; i < n; i++) a[order[i] / 3]++;",
    "for (i = n; i > 0; i--) a[i] = a[i - 1];",
    "for (i = 0; i < n; i += 3) bytes[i] = i * 5;",
    "for (i = 0; i < n; i++) if (a[i] == 30) total++;",
    "for (i = 0; i < n; i++) { if (b[i] == 177) break; a[i] = -1; }",
    "for (i = 0; i < n; i++) { a[i] = -1; if (i % 50 != 49) continue; b[i] = 0; }",
    "for (i = 0; i < n; i++) total = b[i] > 150 ? a[i] : total;",
    "for (i = 0; i < n; i++) { b[i] = total; total = a[i]; }",
    "for (i = 0; i < n; i++) hash *= 2654435761u;",
    "for (i = 0; i < n; i++) hash = hash * 31 + a[i];",
    "for (hash = -100; hash != 100; hash++) wide += hash;",
    "while (p != a + 222) *p++ = i++;",
    "for (i = 0; i < 150; i++) total += heap[i];",
    "for (i = 0; i < n; i++) if (i != 90) a[i] = 1000 / (i - 90);",
    "for (i = 0; i < n; i++) a[i] = f[i] * 1e12f;",
];

const WRONG: &[&str] = &[
    "for (i = 0; i <= 300; i++) a[i] = i;",
    "for (i = 0; i < 130; i++) rows[1][i] = i;",
    "for (i = 0; i < n; i++) total += heap[i];",
    "for (i = 0; i < n; i++) a[i] = i == 123 ? unset : 0;",
    "for (i = 0; i < n; i++) a[i] = 1000 / (i - 90);",
    "for (i = 0; i < n; i++) total += a[i * 20000000 / 20000000];",
    "for (i = 0; i < 150; i++) heap[i * (i < 77 ? 1 : 4)] = 0;",
];

/// Every statement that the timeline lists runs by itself, and `idle` turns use that list up.
fn run_after(idle: usize, body: &str) -> Run {
    let waste = format!("for (int k = 0; k < {idle}; k++) n = 200;");
    simulate(ProgramSource::new(format!("{SETUP}\n{waste}\n{body}\n{PRINT} }}")))
}

#[test]
fn a_loop_gives_the_same_early_and_late_in_a_run() {
    let steps = |idle| run_after(idle, "").timeline.count;
    let wasted = steps(Timeline::LISTED) - steps(0);
    for body in CORRECT.iter().chain(WRONG) {
        let [early, late] = [0, Timeline::LISTED].map(|idle| run_after(idle, body));
        assert!(early.timeline.count < Timeline::LISTED as u64, "{body}");
        assert_eq!(early.has_errors(), WRONG.contains(body), "{body}: {:?}", early.findings);
        assert_eq!((&early.ending, &early.stdout), (&late.ending, &late.stdout), "{body}");
        assert_eq!(early.timeline.count + wasted, late.timeline.count, "{body}");
        let told =
            |run: Run| run.findings.into_iter().map(|own| (own.message, own.count)).collect::<Vec<_>>();
        assert_eq!(told(early), told(late), "{body}");
    }
}
