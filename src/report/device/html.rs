//! A report as one HTML file that needs nothing else.

use std::fmt::Write;

use super::document::{self, METHOD};
use super::sheet::{Sheet, Table};
use super::{DeviceReport, deep_sheets};
use crate::report::{Source, text};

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
    let host = report.card.host.as_ref().map(|host| format!(" of {host}")).unwrap_or_default();
    let mut page = opening(&format!("GPU check{host}, {}", report.card.machine.date));
    if report.cards().len() > 1 {
        page += &table(&document::overview(report.cards()));
    }
    for (card, charts) in report.cards().iter().zip(charts) {
        // The first chart carries the headline.
        let (name, status) = (escaped(&document::card_name(card)), card.status().name().to_uppercase());
        writeln!(page, "<h2><span class=\"{status}\">{status}</span> {name}</h2>").ok();
        for chart in charts {
            // Every chart numbers its clip paths from 0, and a page has one set of names.
            let own = format!("at{}-", page.len());
            page += &chart
                .replace("<clipPath id=\"", &format!("<clipPath id=\"{own}"))
                .replace("\"url(#", &format!("\"url(#{own}"));
        }
        for each in [
            document::verdicts(card),
            document::figures(card),
            document::facts(card),
            document::capability_table(card),
        ] {
            writeln!(page, "<h3>{}</h3>\n{}", each.title, table(&each)).ok();
        }
        for sheet in deep_sheets(card) {
            writeln!(page, "<h2>{}</h2>\n{}", sheet.subject, body(&sheet)).ok();
        }
        let rows = card
            .attributes
            .iter()
            .map(|attribute| vec![attribute.name.clone(), attribute.value.to_string()])
            .collect();
        let all =
            Table { title: "All attributes", columns: vec!["Attribute", "Value"], numeric: vec![1], rows };
        writeln!(page, "<details><summary>{}</summary>\n{}</details>", all.title, table(&all)).ok();
    }
    page + &closing(METHOD, source)
}

/// `chart` is an SVG document, which carries the headline.
pub fn sheet_html(sheet: &Sheet, source: &Source, chart: &str) -> String {
    let date = source.date.as_ref().map(|date| format!(", {date}")).unwrap_or_default();
    [&opening(&format!("{}{date}", sheet.subject)), chart, &body(sheet), &closing("", source)].concat()
}

fn opening(title: &str) -> String {
    let title = escaped(title);
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n<style>{STYLE}</style>\n\
         </head>\n<body>\n<h1>{title}</h1>\n"
    )
}

fn closing(method: &str, source: &Source) -> String {
    let footer = escaped(format!("{method} memloupe {} · {source}", env!("CARGO_PKG_VERSION")).trim_start());
    format!("<footer>{footer}</footer>\n</body>\n</html>\n")
}

fn body(sheet: &Sheet) -> String {
    let tables = sheet.filled_tables().map(|each| format!("<h3>{}</h3>\n{}", each.title, table(each)));
    let remarks = sheet.remarks.iter().map(|remark| format!("<p>{}</p>\n", escaped(remark)));
    tables.chain(remarks).collect()
}

fn table(table: &Table) -> String {
    let row = |tag: &str, cells: &mut dyn Iterator<Item = &str>| {
        let cells = cells.enumerate().map(|(column, cell)| {
            let class = match cell {
                "PASS" | "WARN" | "FAIL" => format!(" class=\"{cell}\""),
                _ if table.numeric.contains(&column) => " class=\"number\"".to_owned(),
                _ => String::new(),
            };
            format!("<{tag}{class}>{}</{tag}>", escaped(cell))
        });
        format!("<tr>{}</tr>\n", cells.collect::<Vec<_>>().concat())
    };
    let body: String =
        table.rows.iter().map(|cells| row("td", &mut cells.iter().map(String::as_str))).collect();
    format!("<table>\n{}{body}</table>\n", row("th", &mut table.columns.iter().copied()))
}

fn escaped(words: &str) -> String {
    text::one_line(words)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
