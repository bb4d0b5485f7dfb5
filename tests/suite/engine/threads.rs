//! Races and barriers: each mistake is named with its cure, and the correct idioms stay silent.

use memloupe::program::{Finding, ProgramSource, Severity, Touch};

use super::{has_finding, marks, programs_in, simulate, stripped};

fn label<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.lines().find_map(|line| Some(line.split_once(&format!("// {name}: "))?.1))
}

#[test]
fn correct_and_mended_programs_are_silent_and_print_the_right_thing() {
    for (name, text) in programs_in("threads.txt") {
        let run = simulate(stripped(&text, true));
        assert!(
            !run.has_errors() && run.shortfall().is_none(),
            "{name}: {:?} {:?}",
            run.ending,
            run.findings
        );
        assert!(
            label(&text, "prints").is_none_or(|expected| run.stdout == expected),
            "{name}: {}",
            run.stdout
        );
    }
}

#[test]
fn each_mistake_is_one_error_with_its_cure() {
    for (name, text) in programs_in("threads.txt") {
        let Some(&mark) = marks(&text).first() else { continue };
        let run = simulate(stripped(&text, false));
        let errors: Vec<&Finding> =
            run.findings.iter().filter(|own| own.severity == Severity::Error).collect();
        assert!(has_finding(&run, mark) && errors.len() == 1, "{name}: {errors:?}");
        let cure = errors[0].race.map(|race| serde_json::to_value(race.cure).unwrap());
        assert_eq!(cure.as_ref().and_then(|cure| cure.as_str()), label(&text, "cure"), "{name}");
        assert!(errors[0].fix.contains(label(&text, "advice").unwrap_or("")), "{name}: {}", errors[0].fix);
    }
}

#[test]
fn a_race_names_both_accesses_and_the_barriers_around_them() {
    let run = simulate(ProgramSource::new(
        "__global__ void k(int *out) {
             __shared__ int s[64];
             __syncthreads();
             if (threadIdx.x == 50) s[3] = 1;
             if (threadIdx.x == 2) *out = s[3];
             __syncthreads();
         }
         int *d; cudaMalloc(&d, 4); k<<<1, 64>>>(d); cudaFree(d);",
    ));
    let [finding] = &run.findings[..] else { panic!("{:?}", run.findings) };
    let race = finding.race.unwrap();
    let accesses = race.accesses.map(|access| (access.thread.thread[0], access.line.number, access.touch));
    assert_eq!(accesses, [(50, 4, Touch::Write), (2, 5, Touch::Read)]);
    assert_eq!([race.barrier_before, race.barrier_after].map(|line| line.unwrap().number), [3, 6]);
    assert_eq!(finding.bytes.map(|span| (span.offset, span.bytes)), Some((12, 4)));
    assert!(finding.within_kernel().is_some());
}

/// Indices and addresses take shortcuts that depend on the shape of the block.
#[test]
fn every_shape_of_block_computes_what_a_host_loop_does() {
    for block in ["1", "5, 3", "8, 8", "16, 3", "32, 2", "48", "2, 4, 8", "4, 3, 5", "64, 1, 2", "1, 40"] {
        let printed = super::output(&format!(
            "__host__ __device__ int mix(int x, unsigned y, long z, const int *table) {{
                 int value = 3 * x - 7 + table[y * 2] + (int)(z * x - 2);
                 if (x - 2 < 0 || y + x == 4u) value = -value;
                 for (size_t i = y; i < 6; i += 2) value += table[90 - x + i];
                 return value + (x - 1 < y);
             }}
             __global__ void k(int *out, const int *table) {{
                 int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
                 out[rank] = mix(threadIdx.x, threadIdx.y, threadIdx.z, table);
             }}
             dim3 block({block});
             int table[100], got[256], *d, wrong = 0, count = block.x * block.y * block.z;
             for (int i = 0; i < 100; i++) table[i] = i * i;
             cudaMalloc(&d, sizeof table + sizeof got);
             cudaMemcpy(d + 256, table, sizeof table, cudaMemcpyHostToDevice);
             k<<<1, block>>>(d, d + 256);
             cudaMemcpy(got, d, count * sizeof(int), cudaMemcpyDeviceToHost);
             for (int i = 0; i < count; i++) wrong += got[i] != mix(i % block.x, i / block.x % block.y, i / block.x / block.y, table);
             printf(\"%d\", wrong);"
        ));
        assert_eq!(printed, "0", "{block}");
    }
}
