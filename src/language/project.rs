//! The files of a program, and how they name each other. No name here is a place on a disk.

/// What a file must be called for an `#include` to read it.
pub const SOURCE_EXTENSIONS: [&str; 16] =
    ["cu", "cuh", "c", "cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "hxx", "inl", "inc", "ipp", "tpp", "tcc"];

/// Starts a name whose leading folders are left out.
pub const ELIDED: &str = "...";

#[derive(Clone, Copy, Debug)]
pub struct ProjectFile<'a> {
    /// A relative path with `/` between its parts, as [`resolve`] gives it.
    pub name: &'a str,
    pub text: &'a str,
    /// It is compiled by itself, and not only included.
    pub is_unit: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Project<'a> {
    /// A span's file is an index into these.
    pub files: Vec<ProjectFile<'a>>,
    /// As with `-I`, named like the files.
    pub include_folders: &'a [String],
    /// As with `-D`. Each also replaces the [`super::Size`] of the same name.
    pub defines: &'a [(String, String)],
}

impl Project<'_> {
    /// What text is called when it came from no file.
    pub const UNNAMED: &'static str = "program.cu";
}

pub fn has_source_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, end)| SOURCE_EXTENSIONS.contains(&&*end.to_ascii_lowercase()))
}

/// Empty for a name with no folder.
pub fn folder_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The one name of what `path` means in `folder`.
pub fn resolve(folder: &str, path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(path.split(['/', '\\'])) {
        let can_go_up = parts.last().is_some_and(|last| *last != ".." && !last.starts_with(ELIDED));
        match part {
            "" | "." => {}
            ".." if can_go_up => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::resolve;

    #[test]
    fn a_file_has_one_name_however_it_is_reached() {
        assert_eq!(resolve("", "./a.h"), "a.h");
        assert_eq!(resolve("src/gpu", "../../include//a.h"), "include/a.h");
        assert_eq!(resolve("../common", "..\\..\\a.h"), "../../a.h");
        assert_eq!(resolve(".../include", "../../a.h"), ".../../a.h");
    }
}
