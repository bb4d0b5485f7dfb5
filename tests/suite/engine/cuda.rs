//! Textures, half precision, cooperative groups, intrinsics and host functions behave as on a card.

use memloupe::program::{Code, Finding, ProgramSource, Severity};

use super::{has_finding, marks, output, problem, programs, programs_in, read, simulate, stripped};

/// The lines of a program in `tests/programs/cuda` that differ from those of nvcc's build on an H200.
fn differences(name: &str) -> Vec<(String, String)> {
    let path = programs("cuda").into_iter().find(|path| path.ends_with(name)).unwrap();
    let run = simulate(ProgramSource::new(read(&path)));
    let wanted = read(&path.with_extension("out"));
    assert_eq!(run.problem(), None);
    assert!(name == "texture-rules.cu" || !run.has_errors(), "{:#?}", run.findings);
    assert_eq!(run.stdout.lines().count(), wanted.lines().count(), "{}", run.stdout);
    let pairs = run.stdout.lines().zip(wanted.lines()).filter(|(ours, theirs)| ours != theirs);
    pairs.map(|(ours, theirs)| (ours.to_owned(), theirs.to_owned())).collect()
}

#[test]
fn arrays_and_textures_are_refused_as_on_a_card() {
    assert_eq!(differences("texture-rules.cu"), []);
}

/// As `cuda_runtime_api.h` gives the rules, with an H100's limits.
#[test]
fn an_array_for_surfaces_or_gathering_has_limits_of_its_own() {
    for (sides, flag, is_made) in [
        ("32768, 2, 0", "TextureGather", true),
        ("32769, 2, 0", "TextureGather", false),
        ("8, 0, 0", "TextureGather", false),
        ("8, 8, 8", "TextureGather", false),
        ("32768, 0, 0", "SurfaceLoadStore", true),
        ("32769, 0, 0", "SurfaceLoadStore", false),
        ("1, 1, 16385", "SurfaceLoadStore", false),
        ("1, 1, 16385", "Default", true),
    ] {
        let run = simulate(ProgramSource::new(format!(
            "cudaArray_t array; cudaChannelFormatDesc format = cudaCreateChannelDescHalf1();
             puts(cudaGetErrorName(cudaMalloc3DArray(&array, &format, make_cudaExtent({sides}), cudaArray{flag})));"
        )));
        assert_eq!(
            run.stdout,
            if is_made { "cudaSuccess\n" } else { "cudaErrorInvalidValue\n" },
            "{sides} {flag}"
        );
        assert_eq!(run.findings.iter().any(|finding| finding.code == Code::BadTexture), !is_made);
    }
}

#[test]
fn textures_give_a_cards_values() {
    assert_eq!(differences("texture-reads.cu"), []);
}

#[test]
fn wide_textures_and_borders_have_a_cards_bits() {
    assert_eq!(differences("texture-edges.cu"), []);
}

#[test]
fn classes_and_lambdas_in_kernels_give_a_cards_results() {
    assert_eq!(differences("classes.cu"), []);
}

#[test]
fn halves_have_a_cards_bits() {
    assert_eq!(differences("half.cu"), []);
}

#[test]
fn intrinsics_have_a_cards_bits() {
    assert_eq!(differences("intrinsics.cu"), []);
}

#[test]
fn groups_and_scoped_atomics_give_a_cards_results() {
    assert_eq!(differences("groups.cu"), []);
}

#[test]
fn host_functions_take_their_turn() {
    assert_eq!(differences("host-functions.cu"), []);
}

/// The errors of a program that has one for each mark, and none once it is mended.
fn marked_errors(name: &str, text: &str) -> Vec<Finding> {
    let mended = simulate(stripped(text, true));
    assert!(!mended.has_errors(), "{name}: {:#?}", mended.findings);
    assert_eq!(mended.problem(), None, "{name}");
    let mut run = simulate(stripped(text, false));
    run.findings.retain(|finding| finding.severity == Severity::Error);
    let marks = marks(text);
    assert!(marks.iter().all(|&mark| has_finding(&run, mark)), "{name}: {:#?}", run.findings);
    assert_eq!(run.findings.len(), marks.len(), "{name}: {:#?}", run.findings);
    run.findings
}

#[test]
fn a_mistake_with_a_texture_or_a_host_function_is_one_error() {
    for (name, text) in programs_in("textures.txt") {
        marked_errors(&name, &text);
    }
}

#[test]
fn a_mistake_with_an_object_names_its_cause() {
    for (words, text) in programs_in("objects.txt") {
        let errors = marked_errors(&words, &text);
        assert!(errors[0].message.contains(&words), "{}", errors[0].message);
    }
}

#[test]
fn a_textures_pitch_that_is_right_by_chance_gets_a_note() {
    for (pitch, is_noted) in [("128 * sizeof(float)", true), ("pitch", false)] {
        let run = simulate(ProgramSource::new(format!(
            "__global__ void fetch(cudaTextureObject_t texture) {{ tex2D<float>(texture, 0, 3); }}
             int main() {{
             float *image; size_t pitch; cudaMallocPitch(&image, &pitch, 512, 4);
             cudaMemset2D(image, pitch, 0, 512, 4);
             cudaTextureObject_t texture; cudaResourceDesc r = {{cudaResourceTypePitch2D}}; cudaTextureDesc s = {{}};
             r.res.pitch2D = {{image, cudaCreateChannelDesc<float>(), 128, 4, {pitch}}};
             cudaCreateTextureObject(&texture, &r, &s, NULL);
             fetch<<<1, 1>>>(texture);
             }}"
        )));
        assert_eq!(run.findings.iter().any(|finding| finding.code == Code::PitchLatent), is_noted, "{pitch}");
    }
}

#[test]
fn a_host_function_may_make_no_cuda_call() {
    let printed = output(
        "void wait(void *) { puts(cudaGetErrorName(cudaDeviceSynchronize())); }
         int main() { cudaLaunchHostFunc(0, wait, nullptr); cudaDeviceSynchronize(); }",
    );
    assert_eq!(printed, "cudaErrorNotPermitted\n");
}

#[test]
fn a_programs_own_reduce_is_not_taken_for_the_librarys() {
    let printed = output(
        r#"using namespace cooperative_groups;
           __device__ int reduce(thread_group group, int *room, int value) { return group.size() + value; }
           __global__ void k() { printf("%d", reduce(tiled_partition(this_thread_block(), 1), (int *)0, 2)); }
           int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }"#,
    );
    assert_eq!(printed, "3");
}

#[test]
fn what_the_model_cannot_run_is_refused_by_name() {
    let refusals = [
        ("texture<float, 2> image; int main() { cudaUnbindTexture(image); }", "texture references"),
        (
            "__global__ void k() { cooperative_groups::this_grid().sync(); } int main() { k<<<2, 1>>>(); }",
            "whole grid",
        ),
        ("int main() { cudaSurfaceObject_t surface; }", "surfaces"),
        (
            "cudaArray_t a; auto f = cudaCreateChannelDesc<int>(); cudaMallocArray(&a, &f, 8, 8, cudaArraySparse);",
            "sparse",
        ),
    ];
    for (text, name) in refusals {
        let message = problem(ProgramSource::new(text)).message;
        assert!(message.contains("Not supported") && message.contains(name), "{message}");
    }
}
