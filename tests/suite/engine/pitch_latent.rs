//! A row step that is right by luck gets a note, and one that comes from the pitch in any way gets none.

use memloupe::program::{Code, ProgramSource};

use super::simulate;

/// The findings of a program with a pitched `image` of 8 rows of `width` floats, in which `row` is a kernel's statement.
fn codes(width: u32, row: &str, host: &str) -> Vec<Code> {
    let text = format!(
        "__global__ void k(float *image, size_t pitch) {{ int y = blockIdx.x, x = threadIdx.x; {row} }}
         int main() {{
             float *image, host[8][{width}] = {{}}; size_t pitch, bytes = sizeof(host[0]);
             cudaMallocPitch(&image, &pitch, bytes, 8);
             k<<<8, {width}>>>(image, pitch);
             {host}
             cudaFree(image);
         }}"
    );
    let run = simulate(ProgramSource::new(&text));
    assert_eq!(run.problem(), None, "{text}");
    run.findings.iter().map(|finding| finding.code).filter(|&code| code != Code::Uncoalesced).collect()
}

#[test]
fn a_pitch_that_is_written_in_or_worked_out_gets_a_note() {
    let kernels = [
        "image[y * 128 + x] = 1;",
        "image[(y << 7) + x] = 1;",
        "((float *)((char *)image + y * 512))[x] = 1;",
        "image[y * ((blockDim.x + 127) / 128 * 128) + x] = 1;",
        "if (y == 0) for (int i = 0; i < 8; i++, image += 128) image[x] = 1;",
    ];
    let calls = [
        "cudaMemcpy2D(image, 512, host, bytes, bytes, 8, cudaMemcpyHostToDevice);",
        "cudaMemset2D(image, 512, 0, bytes, 8);",
        "cudaMemset(image, 0, 512 * 8);",
        "for (int y = 0; y < 8; y++) cudaMemcpy(image + y * 128, host[y], bytes, cudaMemcpyHostToDevice);",
    ];
    for width in [60, 128] {
        for kernel in kernels {
            assert_eq!(codes(width, kernel, ""), [Code::PitchLatent], "{width}: {kernel}");
        }
        for call in calls {
            assert_eq!(codes(width, "", call), [Code::PitchLatent], "{width}: {call}");
        }
    }
}

#[test]
fn a_step_that_follows_the_pitch_by_any_road_gets_none() {
    let kernels = [
        "image[y * (pitch / sizeof(float)) + x] = 1;",
        "image[y * (short)(pitch / 4) + x] = 1;",
        "image[y * (int)(pitch * 0.25f) + x] = 1;",
        "image[__umul24(y, pitch / 4) + x] = 1;",
        "*(float *)((uintptr_t)((char *)image + y * pitch) + 4 * x) = 1;",
        "if (pitch == 512) image[y * 128 + x] = 1; else ((float *)((char *)image + y * pitch))[x] = 1;",
        "if (y + x == 0) for (size_t i = 0; i < pitch * 2; i++) if (i % (pitch / 4) < blockDim.x) image[i] = 1;",
        "if (y + x == 0) for (size_t i = 0; i < pitch * 2; i++) image[i] = 0;",
        "if (y == 0) image[x] = 1;",
    ];
    let calls = [
        "cudaMemset(image, 0, pitch * 8);",
        "if (pitch != 512) return 1; cudaMemset2D(image, 512, 0, bytes, 8);",
        "if (pitch == bytes) cudaMemset(image, 0, sizeof(host)); else cudaMemset2D(image, pitch, 0, bytes, 8);",
    ];
    for width in [60, 128] {
        for kernel in kernels {
            assert_eq!(codes(width, kernel, ""), [], "{width}: {kernel}");
        }
        for call in calls {
            assert_eq!(codes(width, "", call), [], "{width}: {call}");
        }
    }
}

#[test]
fn a_step_that_is_already_wrong_is_one_error_and_no_note() {
    assert_eq!(codes(60, "image[y * 60 + x] = 1;", ""), [Code::PitchIgnored]);
}
