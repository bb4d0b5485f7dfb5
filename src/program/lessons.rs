//! The bundled lessons: short programs, each with one mistake and its fix.
//!
//! A lesson is a file in `assets/lessons` that nvcc compiles as it is, mended by `-DFIXED=1`. Its opening
//! comment has three paragraphs: the title, what goes wrong, and why the fix works.

use super::Code;

#[derive(Debug, PartialEq, Eq)]
pub struct Lesson {
    pub name: &'static str,
    pub topic: &'static str,
    /// The finding that the mistake gives.
    pub code: Code,
    /// Words that the fix prints, and so must a solution when the lesson is an exercise.
    pub prints: &'static str,
    /// The buffers that its mistake overruns, with their bytes. A solution may not enlarge them.
    pub overruns: &'static [(&'static str, u64)],
    file: &'static str,
}

macro_rules! lessons {
    ($($topic:literal { $($name:literal $code:ident $prints:literal $(overruns $buffer:literal of $bytes:literal)?,)* })*) => {
        pub const ALL: &[Lesson] = &[$($(Lesson {
            name: $name,
            topic: $topic,
            code: Code::$code,
            prints: $prints,
            overruns: &[$(($buffer, $bytes))?],
            file: include_str!(concat!("../../assets/lessons/", $name, ".cu")),
        },)*)*];
    };
}

lessons! {
    "Pointers" {
        "lost-allocation" LostAllocation "last sample: 510",
        "host-reads-device" HostDerefDevice "last square: 3969",
        "device-struct" HostDerefDevice "last item: 310",
        "freed-twice" DoubleFree "back: cudaSuccess",
        "owner-by-value" UseAfterFree "first element: 7",
    }
    "Mapped memory" {
        "can-map" NotMapped "first value: 7",
        "map-host-flag" DeviceDerefHost "kernel: cudaSuccess",
        "mapped-row-table" DeviceDerefHost "last row holds 3",
    }
    "Managed memory" {
        "pages-bounce" PageBounce "3",
    }
    "Pitch" {
        "one-width-only" PitchLatent "row 1 ends with 1",
        "pitch-in-bytes" PitchAsElements "row 1 ends with 1",
        "guessed-host-pitch" OutOfBounds "row 1 starts with 1000" overruns "image" of 3200,
        "table-to-2d-copy" PointerTableCopied "first value is 1.5: 1",
    }
    "Sizes" {
        "count-in-bytes" WidthAsElements "2 x 255 = 510",
        "memset-bytes" MemsetValue "first weight: 1",
        "last-block" OutOfBounds "kernel: cudaSuccess" overruns "ids" of 400,
        "size-wraps" SizeOverflow "4295098369 B:",
    }
    "Order" {
        "earlier-error" StickyError "cudaMallocHost: cudaSuccess",
        "read-too-soon" MissingSync "the answer is 42",
    }
    "Threads" {
        "sum-without-barrier" SharedRace "sum 128 of 128",
        "lost-counts" GlobalRace "counted 256 of 256",
        "barrier-in-branch" DivergentBarrier "first: -63",
    }
    "Speed" {
        "run-per-thread" Uncoalesced "9 squared is 81",
        "column-of-tile" BankConflict "row 0 begins 0, 32",
    }
}

pub fn named(name: &str) -> Option<&'static Lesson> {
    ALL.iter().find(|lesson| lesson.name == name)
}

impl Lesson {
    pub fn title(&self) -> String {
        self.paragraph(0)
    }

    pub fn explanation(&self, is_fixed: bool) -> String {
        self.paragraph(1 + usize::from(is_fixed))
    }

    /// The program with the mistake, or with the fix.
    pub fn text(&self, is_fixed: bool) -> String {
        self.lines(is_fixed).flat_map(|(line, _)| [line, "\n"]).collect()
    }

    /// The lines of the mended program that the fix brings, counted from 1.
    pub fn fix_lines(&self) -> Vec<u32> {
        let lines = (1..).zip(self.lines(true));
        lines.filter(|(_, (line, is_own))| *is_own && !line.is_empty()).map(|(number, _)| number).collect()
    }

    fn paragraph(&self, index: usize) -> String {
        let comment: Vec<_> =
            self.file.lines().map_while(|line| line.strip_prefix("//")).map(str::trim).collect();
        comment.split(|line| line.is_empty()).nth(index).unwrap_or_default().join(" ")
    }

    /// Each line of one version, and whether only that version has it.
    fn lines(&self, is_fixed: bool) -> impl Iterator<Item = (&'static str, bool)> {
        let mut only_when_fixed = None;
        self.file.lines().skip_while(|line| line.starts_with("//")).filter_map(move |line| {
            only_when_fixed = match line {
                "#if FIXED" => Some(true),
                "#if !FIXED" | "#else" => Some(false),
                "#endif" => None,
                _ => {
                    return (only_when_fixed != Some(!is_fixed)).then_some((line, only_when_fixed.is_some()));
                }
            };
            None
        })
    }
}
