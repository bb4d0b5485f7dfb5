//! `memloupe course` and `memloupe slide`: the bundled decks, and a slide of words for your own.

use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use serde_json::json;

use super::{Error, Options, Result, output};
use crate::capture::{Capture, course};
use crate::report::{JSON_FORMAT_VERSION, Scene, TextSlide, text};

#[derive(clap::Args)]
pub struct CourseArgs {
    /// One deck [default: all four]
    #[arg(value_parser = PossibleValuesParser::new(course::DECKS.iter().map(|deck| deck.name)))]
    deck: Option<String>,
}

#[derive(clap::Args)]
pub struct SlideArgs {
    /// One argument for each line; "- " starts a point, and four spaces start code
    #[arg(value_name = "LINE", last = true)]
    lines: Vec<String>,
}

pub fn slide(args: &SlideArgs, options: &Options) -> Result<ExitCode> {
    if options.save.is_some() {
        return Err(Error::Input("A slide of text goes into a deck with --add-scene.".to_owned()));
    }
    output::finish(&TextSlide::snapshot(&args.lines.join("\n")), None, options)
}

pub fn course(args: &CourseArgs, options: &Options) -> Result<ExitCode> {
    if options.add_scene.is_some() {
        return Err(Error::Input(
            "The course goes into a capture with --save, which keeps its scenes.".to_owned(),
        ));
    }
    let mut scenes = Vec::new();
    for deck in course::DECKS.iter().filter(|deck| args.deck.as_ref().is_none_or(|name| name == deck.name)) {
        let unreadable = |problem| Error::Input(format!("The course cannot be opened: {problem}."));
        scenes.extend(deck.scenes().map_err(unreadable)?);
    }
    let document = if options.json {
        let scenes: Vec<_> = scenes.iter().map(Scene::json).collect();
        format!("{:#}\n", json!({ "format_version": JSON_FORMAT_VERSION, "scenes": scenes }))
    } else {
        let row = |(number, scene): (usize, &Scene)| vec![number.to_string(), scene.shown_title()];
        text::table(&(1..).zip(&scenes).map(row).collect::<Vec<_>>(), &[0])
    };
    output::print(document.as_bytes())?;
    output::save(&Capture::new(Vec::new(), scenes.clone()), options)?;
    output::export(scenes, options)?;
    Ok(ExitCode::SUCCESS)
}
