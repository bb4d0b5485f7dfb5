//! What a buffer is called when a helper function made it.

use memloupe::program::ProgramSource;

use crate::lessons::report_of;

const HELPERS: &str = "
    float *make(int n) { float *p; cudaMalloc(&p, n * 4); return p; }
    float *make_twice(int n) { float *wide = make(2 * n); return wide; }
    void reserve(float **out, int n) { cudaMalloc(out, n * 4); }
    int *plain(int n) { return (int *)malloc(n * 4); }
    float *table;
    void set_up() { cudaMalloc(&table, 4); }
";

#[test]
fn it_takes_the_name_of_the_callers_pointer() {
    let main = "int main() {
        float *a = make(1), *b = make_twice(1), *c;
        reserve(&c, 1);
        set_up();
        float *alias = table;
        int *d = plain(1);
        return 0;
    }";
    let buffers = report_of(ProgramSource::new(format!("{HELPERS}{main}"))).moment.state.buffers;
    let names: Vec<_> =
        buffers.iter().filter(|own| !own.allocator.is_empty()).map(|own| &*own.name).collect();
    assert_eq!(names, ["a", "b", "c", "table", "d"]);
}

#[test]
fn a_finding_uses_that_name() {
    let main =
        "__global__ void k(float *v) { v[9] = 1; } int main() { float *heat = make(4); k<<<1, 1>>>(heat); }";
    let findings = report_of(ProgramSource::new(format!("{HELPERS}{main}"))).run.findings;
    assert!(findings[0].message.contains("`heat`"), "{}", findings[0].message);
}
