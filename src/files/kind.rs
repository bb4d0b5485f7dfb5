//! The kinds of file that memloupe writes, and how an existing file is known to be of one.

use super::decode;

/// Not text, and changed by a transfer that rewrites line ends.
pub const CAPTURE_MAGIC: [u8; 8] = *b"\x89LOUPE\r\n";

/// How a trace for Perfetto starts, which tells it from anyone else's JSON.
pub const TIMELINE_START: &str = "{\"generator\":\"memloupe\",";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Capture,
    Svg,
    Png,
    Pdf,
    Gif,
    Html,
    Markdown,
    Manual,
    Timeline,
    Source,
    /// What a program wrote. It may be anything, so no file is known to be of this kind.
    Output,
    /// What the window keeps between runs, under names of its own choosing.
    State,
}

impl Kind {
    /// Refuses, in a clause, a file that is not of this kind. `start` is how the file begins.
    pub fn recognise(self, start: &[u8]) -> Result<(), String> {
        let decoded = decode(start);
        let is_same_kind = match (Self::announced_by(start, &decoded.text), self) {
            (_, Self::Output) => {
                return Err("that file exists, and what a program wrote replaces none".to_owned());
            }
            // People write these three by hand, so only memloupe's own count.
            (_, Self::Html) => is_our_html(&decoded.text),
            (_, Self::Markdown) => is_our_markdown(&decoded.text),
            (_, Self::Manual) => is_our_manual(&decoded.text),
            (_, Self::Timeline) => decoded.text.starts_with(TIMELINE_START),
            (Some(announced), _) => announced == self,
            (None, Self::Source) => !decoded.text.contains('\0'),
            (None, Self::State) => true,
            (None, Self::Capture | Self::Svg | Self::Png | Self::Pdf | Self::Gif) => false,
        };
        if !is_same_kind {
            return Err(format!("that file exists and is not {}", self.name()));
        }
        if self == Self::Source && decoded.is_lossy {
            return Err(format!(
                "that file has bytes that are not {}, which saving would lose",
                decoded.encoding
            ));
        }
        Ok(())
    }

    /// The kind that a file's first bytes declare, whatever its name.
    fn announced_by(start: &[u8], text: &str) -> Option<Self> {
        let signatures: [(&[u8], Self); 5] = [
            (&CAPTURE_MAGIC, Self::Capture),
            (b"\x89PNG", Self::Png),
            (b"%PDF-", Self::Pdf),
            (b"GIF87a", Self::Gif),
            (b"GIF89a", Self::Gif),
        ];
        let signed = signatures.into_iter().find(|(signature, _)| start.starts_with(signature));
        signed.map(|(_, kind)| kind).or_else(|| Self::of_markup(text))
    }

    /// By the first element or document type, past any XML declaration and comments.
    pub fn of_markup(text: &str) -> Option<Self> {
        let mut rest = text.trim_start();
        while rest.starts_with("<?") || rest.starts_with("<!--") {
            let end = if rest.starts_with("<?") { "?>" } else { "-->" };
            rest = rest.split_once(end)?.1.trim_start();
        }
        let opening = rest.chars().take(16).collect::<String>().to_lowercase();
        let name = opening.strip_prefix("<!doctype ").or_else(|| opening.strip_prefix('<'))?;
        let roots = [("html", Self::Html), ("svg", Self::Svg)];
        roots.into_iter().find(|(root, _)| name.starts_with(root)).map(|(_, kind)| kind)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Capture => "a memloupe capture",
            Self::Svg => "an SVG figure",
            Self::Png => "a PNG image",
            Self::Pdf => "a PDF document",
            Self::Gif => "a GIF image",
            Self::Html => "an HTML report as memloupe wrote it",
            Self::Markdown => "a Markdown report as memloupe wrote it",
            Self::Manual => "a manual page as memloupe wrote it",
            Self::Timeline => "a timeline as memloupe wrote it",
            Self::Source => "source text",
            Self::Output => "what a program wrote",
            Self::State => "one of memloupe's own",
        }
    }
}

/// A report's page has one of these titles, and a last footer that names memloupe.
fn is_our_html(text: &str) -> bool {
    const TITLES: [&str; 4] = ["GPU check", "GPU comparison", "Memory hierarchy", "Memory test"];
    let title = text.lines().take(8).find_map(|line| line.strip_prefix("<title>"));
    let has_title = title.is_some_and(|title| TITLES.iter().any(|ours| title.starts_with(ours)));
    let ending: Vec<_> = text.trim_end().lines().rev().take(3).collect();
    let ["</html>", "</body>", footer] = ending[..] else { return false };
    has_title && footer.starts_with("<footer>") && footer.contains("memloupe ")
}

/// A check's report has only cards' headings and tables, then the method, then a line that names memloupe.
/// Any other line is someone's own.
fn is_our_markdown(text: &str) -> bool {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let [body @ .., method, signature] = &lines[..] else { return false };
    let is_generated = |line: &&str| line.starts_with("### Card ") || line.starts_with("| ");
    body.iter().all(is_generated) && method.starts_with("Medians ") && signature.starts_with("memloupe ")
}

/// The generator's own preamble, then a title that names memloupe.
fn is_our_manual(text: &str) -> bool {
    text.starts_with(".ie ") && text.lines().any(|line| line.starts_with(".TH memloupe"))
}
