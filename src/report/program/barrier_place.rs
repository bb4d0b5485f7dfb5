//! Where in the source a barrier would part two accesses, judged by the braces around them.

/// A block that is open at the end of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Block {
    /// The line of its opening brace.
    line: u32,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Loop,
    Branch,
    Other,
}

struct Outline<'a> {
    /// Without comments and indentation.
    lines: Vec<&'a str>,
    /// The blocks that are open before the first line, and after each.
    open: Vec<Vec<Block>>,
}

impl<'a> Outline<'a> {
    fn of(text: &'a str) -> Self {
        let lines: Vec<_> =
            text.lines().map(|line| line.split("//").next().unwrap_or_default().trim()).collect();
        Self { open: open_blocks(&lines), lines }
    }

    /// `line` is counted from 1, and exists.
    fn code(&self, line: u32) -> &str {
        self.lines[line as usize - 1]
    }

    /// `None` when there is no such line.
    fn around(&self, line: u32) -> Option<&[Block]> {
        let index = (line as usize).checked_sub(1).filter(|&index| index < self.lines.len())?;
        Some(&self.open[index])
    }

    fn around_both(&self, first: u32, second: u32) -> Option<Vec<Block>> {
        let shared = self.around(first)?.iter().zip(self.around(second)?).take_while(|(a, b)| a == b);
        Some(shared.map(|(block, _)| *block).collect())
    }

    /// The first line from `start` on after which a statement could be added directly in `home`.
    fn first_gap(&self, start: u32, home: &[Block]) -> Option<u32> {
        let lines = start..=self.lines.len() as u32;
        lines.take_while(|&line| !home.is_empty() && self.open[line as usize].starts_with(home)).find(
            |&line| {
                let is_gap = self.open[line as usize] == home && self.code(line).ends_with([';', '}']);
                let mut later = self.lines[line as usize..].iter().filter(|code| !code.is_empty());
                is_gap && !later.next().is_some_and(|code| code.starts_with("else"))
            },
        )
    }
}

/// The line after which a barrier comes between an access on line `first` and a later one on line `second`.
/// When `second` is not below `first`, a loop leads to it. `None` when the text leaves any doubt.
///
/// A barrier for a whole block gets no place inside a branch, which some threads may pass by.
pub fn after_line(text: &str, first: u32, second: u32, is_for_block: bool) -> Option<u32> {
    let outline = Outline::of(text);
    let mut home = outline.around_both(first, second)?;
    if second <= first {
        home.truncate(home.iter().rposition(|block| block.kind == Kind::Loop)? + 1);
        let is_bare_loop =
            |line| kind_of(outline.code(line)) == Kind::Loop && !outline.code(line).ends_with('{');
        if (home.last()?.line + 1..=second).any(is_bare_loop) {
            return None;
        }
    }
    if is_for_block && home.iter().any(|block| block.kind == Kind::Branch) {
        return None;
    }
    outline.first_gap(first, &home).filter(|&line| second <= first || line < second)
}

/// The line that ends the `if` in whose branches both lines lie, when that lies in no other branch or loop.
pub fn after_branches(text: &str, lines: [u32; 2]) -> Option<u32> {
    let outline = Outline::of(text);
    let home = outline.around_both(lines[0], lines[1])?;
    let is_in_branch = |line| {
        let own = outline.around(line).and_then(|blocks| blocks.get(home.len()..));
        matches!(own, Some([Block { kind: Kind::Branch, .. }]))
    };
    let is_plain = lines.into_iter().all(is_in_branch) && home.iter().all(|block| block.kind == Kind::Other);
    let ends = lines.map(|line| outline.first_gap(line, &home));
    ends[0].filter(|_| is_plain && ends[0] == ends[1])
}

/// The line on which the statement starts that ends on `line`. An `if` with no braces belongs to its body.
pub fn statement_start(text: &str, line: u32) -> u32 {
    let outline = Outline::of(text);
    if outline.around(line).is_none() || outline.code(line).starts_with('}') {
        return line;
    }
    let leads_on = |earlier: &u32| {
        let code = outline.code(*earlier);
        !code.is_empty() && !code.starts_with('#') && !code.ends_with([';', '{', '}', '/'])
    };
    (1..line).rev().take_while(leads_on).last().unwrap_or(line)
}

fn open_blocks(lines: &[&str]) -> Vec<Vec<Block>> {
    /// Deeper blocks are counted but not kept.
    const DEEPEST: usize = 16;
    let mut all = vec![Vec::new()];
    let mut open = Vec::new();
    let mut previous = "";
    for (line, code) in (1..).zip(lines) {
        let kind = kind_of(if code.starts_with('{') { previous } else { code });
        for character in code.chars() {
            match character {
                '{' => open.push(Block { line, kind }),
                '}' => _ = open.pop(),
                _ => {}
            }
        }
        all.push(if open.len() <= DEEPEST { open.clone() } else { Vec::new() });
        previous = code;
    }
    all
}

fn kind_of(code: &str) -> Kind {
    let has = |keywords: &[&str]| {
        code.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| keywords.contains(&word))
    };
    if has(&["for", "while", "do"]) {
        Kind::Loop
    } else if has(&["if", "else", "switch"]) {
        Kind::Branch
    } else {
        Kind::Other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `A` marks the first access, and `B` the second. Lines are parted by `|`.
    fn place(sketch: &str) -> Option<u32> {
        let line_of = |mark| 1 + sketch.split('|').position(|line| line.contains(mark)).unwrap() as u32;
        after_line(&sketch.replace('|', "\n"), line_of('A'), line_of('B'), true)
    }

    #[test]
    fn a_barrier_goes_where_every_thread_passes() {
        assert_eq!(place("k() {|A;|B;|}"), Some(2));
        assert_eq!(place("k() {|if (t) {|A;|}|else|x;|B;|}"), Some(6));
        assert_eq!(place("k() {|for (;;) {|if (t) {|A += B;|}|}|}"), Some(5));
        assert_eq!(place("k() {|for (;;)|{|B;|for (;;) {|A; // }|}|}|}"), Some(7));
    }

    #[test]
    fn a_body_with_no_braces_starts_at_its_if() {
        let text = "for (;;) {\n  a;\n  if (t)\n    b +=\n      c;\n}";
        assert_eq!([2, 5, 6].map(|line| statement_start(text, line)), [2, 3, 6]);
    }

    #[test]
    fn no_place_is_named_in_doubt() {
        assert_eq!(place("k() {|if (t) {|A;|B;|}|}"), None);
        assert_eq!(place("f() {|A;|}|k() {|B;|}"), None);
        assert_eq!(place("k() {|A += B;|}"), None);
        assert_eq!(place("k() {|for (;;) {|for (;;)|A += B;|}|}"), None);
    }
}
