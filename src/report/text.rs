//! Plain text for the terminal.

use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::Heading;

/// The headline, its detail and its figures, ending in a newline.
pub fn heading(heading: &Heading) -> String {
    let words = format!("{}\n{}", heading.title, heading.detail);
    let stats: Vec<_> =
        heading.stats.iter().map(|stat| vec![stat.label.clone(), stat.value.clone()]).collect();
    let gap = if stats.is_empty() { "" } else { "\n" };
    format!("{}\n{gap}{}", words.trim_end(), table(&stats, &[]))
}

/// Rows in aligned columns, each ending in a newline. The columns in `right_aligned` hold numbers.
pub fn table(rows: &[Vec<String>], right_aligned: &[usize]) -> String {
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(|cell| one_line(cell)).collect()).collect();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest =
        |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.width()).max();
    // The cap keeps one huge cell from widening every row.
    let widths: Vec<_> = (0..columns).map(|column| widest(column).unwrap_or(0).min(120)).collect();
    let mut text = String::new();
    for row in &rows {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            if right_aligned.contains(&column) {
                format!("  {padding}{cell}")
            } else {
                format!("  {cell}{padding}")
            }
        });
        text.push_str(cells.collect::<String>().trim_end());
        text.push('\n');
    }
    text
}

/// Shows control characters as escapes, so that a name from a file cannot drive the terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// [`printable`], and without line breaks.
pub fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

/// The values of a JSON array as cells, with null as an empty one.
pub fn cells(values: &Value) -> Vec<String> {
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    values.as_array().into_iter().flatten().map(cell).collect()
}

/// Rows as CSV. A cell that a spreadsheet would run as a formula is marked as text.
pub fn csv(rows: &[Vec<String>]) -> String {
    let defused = |cell: &String| {
        let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
        format!("{}{}", if is_formula { "'" } else { "" }, one_line(cell))
    };
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        // Writing to memory cannot fail.
        writer.write_record(row.iter().map(defused)).ok();
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up() {
        let rows = [["a", "1"], ["long", "1,000"]].map(|row| row.map(String::from).to_vec());
        assert_eq!(table(&rows, &[1]), "  a         1\n  long  1,000\n");
    }

    #[test]
    fn escape_sequences_stay_text() {
        assert_eq!(printable("a\x1b[2J\rb\n"), "a\\u{1b}[2J\\rb\n");
    }

    #[test]
    fn wide_letters_keep_the_columns_aligned() {
        let rows = [["行列", "1"], ["abcde", "2"]].map(|row| row.map(String::from).to_vec());
        assert_eq!(super::table(&rows, &[]), "  行列   1\n  abcde  2\n");
    }
}
