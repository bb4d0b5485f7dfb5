//! Sentences stay true for atomics, wide elements, arrays in structs, swizzles and blocks of any shape.

use memloupe::program::{AccessChoice, Closeup, Reach};
use memloupe::report::closeup::{
    Focus, LaneWords, MapColours, heading, maps, path_words, request_cost_words, text, verdict,
};

use super::closeups;

/// The worst request of one block that runs this body, with its maps.
fn of_block(block: &str, body: &str) -> Closeup {
    let text = format!(
        "struct P {{ float field[8]; }};
        __global__ void k(int *v, P *p) {{ int x = threadIdx.x, y = threadIdx.y; {body} }}
        int main() {{
            int *v; cudaMalloc(&v, 65536); cudaMemset(v, 0, 65536);
            P *p; cudaMalloc(&p, 2048); cudaMemset(p, 0, 2048);
            k<<<1, dim3({block})>>>(v, p);
        }}"
    );
    closeups(&text, &[AccessChoice { maps: Some(Reach::Block), ..AccessChoice::default() }]).remove(0)
}

fn headline(closeup: &Closeup) -> String {
    let heading = heading(closeup, Focus::default());
    format!("{}. {}", heading.title, heading.detail)
}

#[track_caller]
fn assert_says(words: &str, part: &str) {
    assert!(words.contains(part), "{words}");
}

#[test]
fn atomics_on_one_address_repeat_sectors_and_add_none() {
    let closeup = of_block("32", "atomicAdd(&v[x % 2 * 8], x);");
    let request = closeup.request().unwrap();
    assert_says(&headline(&closeup), "Up to 16 lanes want one address, so 2 sectors are served 32 times.");
    assert_eq!(verdict(request).0, "2 sectors, served 32 times");
    assert_eq!(request_cost_words(request), "2 sectors, served 32 times");
    assert_eq!(LaneWords::of(&closeup, request, 4).place, "trip 5 of 32");
}

#[test]
fn an_atomic_is_a_read_and_a_write() {
    let closeup =
        of_block("64", "__shared__ int own[64]; own[x] = 0; __syncthreads(); atomicAdd(&own[v[x]], 2);");
    let own = closeup.maps.iter().find(|map| map.array.name == "own").unwrap();
    assert_eq!([own.reads, own.writes, own.atomics], [64, 128, 64]);
    assert_eq!(maps::summary(own), ["64 atomics", "64 writes"]);
    assert_eq!(
        maps::heading(&closeup, MapColours::Reads).title,
        "The block reads 64 elements of `v` once each, and updates `own` 64 times"
    );
}

#[test]
fn a_tile_that_is_mostly_not_read_is_not_read_0_times() {
    let closeup = of_block("64", "__shared__ int s[64]; s[x] = x; __syncthreads(); if (x == 0) v[0] = s[5];");
    assert_eq!(maps::heading(&closeup, MapColours::Reads).title, "The block reads one element of `s` once");
}

#[test]
fn wide_elements_queue_group_by_group() {
    let pairs = of_block("16, 16", "__shared__ double tile[16][16]; tile[x][y] = 1;");
    assert_says(
        &headline(&pairs),
        "Each half-warp queues 16 words at a bank, so this write takes 32 turns instead of 2. \
         Elements of 8 B go in 2 groups of lanes: 16 + 16 turns.",
    );
    assert_eq!(verdict(pairs.request().unwrap()).0, "16 + 16 turns, by half-warp");
    assert_says(&maps::heading(&pairs, MapColours::Bank).title, "a column lies in 2 banks");
    let quads = of_block("32", "__shared__ float4 tile[32][8]; tile[x][0] = float4();");
    assert_eq!(verdict(quads.request().unwrap()).0, "8 + 8 + 8 + 8 turns, by quarter-warp");
}

#[test]
fn an_array_in_a_struct_is_named_by_its_element() {
    let closeup = of_block("32", "v[x] = p[x].field[2];");
    let path = path_words(&closeup.array, closeup.request().unwrap());
    assert_eq!(path, "This request reads only `field[2]` of 32 structs.");
    assert_says(&headline(&closeup), "With `field[2]` in an array of its own, 4 sectors would do.");
    assert_eq!(
        maps::heading(&closeup, MapColours::Reads).title,
        "The block reads 32 fields of `p` once each"
    );
}

#[test]
fn a_swizzle_is_told_as_the_cure_that_it_is() {
    let closeup = of_block("32, 4", "__shared__ float tile[32][32]; tile[x][y ^ x] = 1;");
    assert_eq!(
        maps::heading(&closeup, MapColours::Bank).title,
        "This write changes column as it goes down `tile`, so its 32 rows lie in 32 banks"
    );
}

#[test]
fn a_stride_through_a_flat_array_has_no_columns() {
    let closeup = of_block("32", "v[x * 8] = 1;");
    assert_says(&headline(&closeup), "For neighbouring elements, 4 sectors would do.");
    let path = path_words(&closeup.array, closeup.request().unwrap());
    assert_eq!(path, "This request writes 32 elements, 32 B apart.");
}

#[test]
fn a_narrow_block_takes_even_runs() {
    assert_says(
        &headline(&of_block("2, 64", "v[y * 128 + x] = 1;")),
        "This warp takes 8 B in every 512 B, so",
    );
}

#[test]
fn padding_speaks_for_one_access() {
    let closeup = of_block("16, 16", "__shared__ float tile[16][16]; tile[x][y] = 1;");
    assert_says(&headline(&closeup), "this write takes 1 turn. That counts no other access to `tile`.");
}

#[test]
fn the_threads_of_a_block_are_all_named_alike() {
    let table = text(&of_block("4, 4, 2", "v[threadIdx.z * 16 + y * 4 + x] = 1;"), Focus::default());
    for name in ["thread (0, 0, 0)", "thread (1, 3, 0)", "thread (3, 3, 1)"] {
        assert_says(&table, name);
    }
}

#[test]
fn the_gutter_counts_what_the_headline_does() {
    let gutter = |statement: &str| {
        let text = format!(
            "__global__ void k(int *v) {{ __shared__ int w[1024]; __shared__ float2 pairs[1024]; int x = threadIdx.x;
            {statement} }} int main() {{ int *v; cudaMalloc(&v, 4096); cudaMemset(v, 0, 4096); k<<<1, 32>>>(v); }}"
        );
        memloupe::report::closeup::cost_words(&super::worst(&text).line_costs[0])
    };
    assert_eq!(gutter("atomicAdd(&v[x % 2 * 8], x);"), "32 trips");
    assert_eq!(gutter("w[32 * x] = x;"), "32-way");
    assert_eq!(gutter("pairs[32 * x] = make_float2(1, 2);"), "32 turns");
}
