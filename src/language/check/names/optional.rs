//! The library's functions that g++ knows only if the program includes their header.
//!
//! Here the whole library is always in sight. A program that leaves such a header out may have a `reduce` or a
//! `count` of its own, which must be the one that is called.

use std::collections::HashSet;

/// The headers that declare some functions, and the names of those.
const OPTIONAL: [(&str, &str); 5] = [
    ("cooperative_groups/reduce.h numeric", "reduce"),
    ("cooperative_groups/scan.h numeric", "exclusive_scan inclusive_scan"),
    ("numeric", "gcd lcm transform_reduce"),
    ("numeric random", "accumulate adjacent_difference inner_product iota partial_sum"),
    (
        "algorithm functional",
        "adjacent_find all_of any_of binary_search clamp copy_if copy_n count count_if equal_range find find_if \
         find_if_not for_each generate generate_n includes inplace_merge is_heap is_sorted make_heap max_element \
         merge min_element minmax minmax_element next_permutation none_of nth_element partial_sort partition \
         pop_heap prev_permutation push_heap remove_if replace replace_if reverse reverse_copy rotate search \
         shuffle sort sort_heap stable_partition stable_sort transform unique upper_bound",
    ),
];

/// The names whose headers are not among these.
pub fn not_included(headers: &HashSet<String>) -> HashSet<&'static str> {
    let is_included = |header: &str| headers.contains(header) || headers.contains("bits/stdc++.h");
    let missing = OPTIONAL.iter().filter(|(own, _)| !own.split(' ').any(is_included));
    missing.flat_map(|(_, names)| names.split_whitespace()).collect()
}
