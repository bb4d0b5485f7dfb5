//! A report as one HTML file that needs nothing else.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::document::{self, METHOD};
use super::sheet::{Sheet, Table};
use super::{DeviceReport, deep_sheets};
use crate::labs::check::Checkup;
use crate::report::Source;
use crate::report::text::one_line;

const STYLE: &str = "
body { font: 15px/1.45 Inter, system-ui, sans-serif; color: #161b24; max-width: 960px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em } h2 { font-size: 1.2em; margin-top: 2em } h3, summary { font-size: 1em; font-weight: 600; margin: 1.6em 0 .4em }
svg { display: block; width: 100%; height: auto; margin: 1em 0; border: 1px solid #d3d9e2; border-radius: 8px }
table { border-collapse: collapse; width: 100%; font-size: 14px }
th, td { text-align: left; vertical-align: top; padding: .35em .7em; border-bottom: 1px solid #e6eaf0 }
th, footer { color: #636e7f; font-size: 13px } footer { margin-top: 2em }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums } th.number { white-space: normal }
.PASS, .WARN, .FAIL { font-weight: 600 } .PASS { color: #0a7d57 } .WARN { color: #946400 } .FAIL { color: #d1301f }
";

/// `charts` holds, for each card, the SVG documents to show with it.
pub fn html(report: &DeviceReport, source: &Source, charts: &[Vec<String>]) -> String {
    let host = if report.card.example {
        Some("another machine, as an example")
    } else {
        report.card.host.as_deref()
    };
    let host = host.map(|host| format!(" of {host}")).unwrap_or_default();
    let contents = html! {
        @if report.cards().len() > 1 { (table(&document::overview(report.cards()))) }
        @for (card, charts) in report.cards().iter().zip(charts) { (card_section(card, charts)) }
    };
    page(&format!("GPU check{host}, {}", report.card.machine.date), &contents, METHOD, source)
}

/// `chart` is an SVG document, which carries the headline.
pub fn sheet_html(sheet: &Sheet, source: &Source, chart: &str) -> String {
    let date = source.date.as_ref().map(|date| format!(", {date}")).unwrap_or_default();
    let contents = html! { (PreEscaped(chart)) (sheet_section(sheet)) };
    page(&format!("{}{date}", sheet.subject), &contents, "", source)
}

/// `files::Kind` knows a report by the lines of its title and its footer.
fn page(title: &str, contents: &Markup, method: &str, source: &Source) -> String {
    let footer = format!("{method} memloupe {} · {source}", env!("CARGO_PKG_VERSION"));
    let page = html! {
        (DOCTYPE) "\n"
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width"; "\n"
                title { (one_line(title)) } "\n"
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { (one_line(title)) } "\n"
                (contents) "\n"
                footer { (one_line(footer.trim_start())) } "\n"
            }
            "\n"
        }
        "\n"
    };
    page.into_string()
}

/// The first chart carries the headline.
fn card_section(card: &Checkup, charts: &[String]) -> Markup {
    let status = card.status().name().to_uppercase();
    let tables = [document::signed_facts(card), document::verdicts(card), document::figures(card)];
    let capabilities = document::capability_table(card);
    let attributes = document::attributes(card);
    html! {
        h2 { span class=(status) { (status) } " " (one_line(&document::card_name(card))) }
        @for chart in charts.iter().take(1) { (PreEscaped(chart)) }
        @for each in &tables { h3 { (each.title) } (table(each)) }
        @for chart in charts.iter().skip(1) { (PreEscaped(chart)) }
        @for sheet in &deep_sheets(card) { h2 { (sheet.subject) } (sheet_section(sheet)) }
        h2 { (capabilities.title) } (table(&capabilities))
        details { summary { (attributes.title) } (table(&attributes)) }
    }
}

fn sheet_section(sheet: &Sheet) -> Markup {
    html! {
        @for each in sheet.filled_tables() { h3 { (each.title) } (table(each)) }
        @for remark in &sheet.remarks { p { (one_line(remark)) } }
    }
}

fn table(table: &Table) -> Markup {
    let alignment = |column: usize| table.numeric.contains(&column).then_some("number");
    let status = |cell: &str| ["PASS", "WARN", "FAIL"].into_iter().find(|&status| status == cell);
    html! {
        table {
            tr { @for (column, name) in table.columns.iter().enumerate() { th class=[alignment(column)] { (name) } } }
            @for row in &table.rows {
                "\n"
                tr {
                    @for (column, cell) in row.iter().enumerate() {
                        td class=[status(cell).or(alignment(column))] { (one_line(cell)) }
                    }
                }
            }
        }
        "\n"
    }
}
