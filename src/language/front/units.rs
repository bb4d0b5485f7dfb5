//! Preprocesses each translation unit of a project by itself.

use std::collections::HashSet;

use super::expand::Macros;
use super::files::{Fetch, Files};
use super::preprocess::Preprocessor;
use super::{Name, Outline, Remarks, Result, Token, sizes};
use crate::language::project::Project;

/// Device code is read as for an H100.
const ARCHITECTURE: (&str, &str) = ("__CUDA_ARCH__", "900");

/// One translation unit, preprocessed. As nvcc does, it is read once for the host and once for the device.
pub struct UnitTokens {
    pub host: Vec<Token>,
    /// `None` when the unit never mentions `__CUDA_ARCH__`, so that the device reads the same.
    pub device: Option<Vec<Token>>,
}

/// `macros` are the library's.
pub fn preprocess(project: &Project<'_>, macros: &Macros, remarks: &mut Remarks) -> Result<Vec<UnitTokens>> {
    let mut files = Files::new(project, None, remarks)?;
    files.mend(remarks);
    let variables = sizes::variable_names(&files.tokens().collect::<Vec<_>>());
    let mut macros = macros.clone();
    macros.spans = remarks.spans.clone();
    let mut reader = Reader::new(project, files, macros, variables, remarks);
    let mut units: Vec<UnitTokens> =
        unit_indices(project).map(|file| reader.unit(file)).collect::<Result<_>>()?;
    let variables = reader.variables;
    let lists = units.iter_mut().flat_map(|unit| std::iter::once(&mut unit.host).chain(&mut unit.device));
    sizes::list_and_replace(lists.collect(), &variables, project.defines, &mut remarks.sizes)?;
    // The first file's own come before those of any helper that it includes.
    remarks.sizes.sort_by_key(|size| remarks.spans.line(size.span).file);
    Ok(units)
}

pub fn outline(project: &Project<'_>, macros: &Macros, remarks: &mut Remarks) -> Result<Outline> {
    let mut outline = Outline::default();
    for (file, unit) in unit_indices(project).zip(preprocess(project, macros, remarks)?) {
        outline.add_unit(file, unit.device.as_ref().unwrap_or(&unit.host));
    }
    Ok(outline)
}

/// Preprocesses only to have `fetch` asked for each file that an `#include` looks for.
pub fn gather<'a>(
    project: &Project<'a>,
    fetch: &'a mut Fetch<'a>,
    macros: &Macros,
    remarks: &'a mut Remarks,
) {
    // A mistake in the text is for the compilation to report, which meets it in the same place.
    let Ok(files) = Files::new(project, Some(fetch), remarks) else { return };
    let mut reader = Reader::new(project, files, macros.clone(), HashSet::new(), remarks);
    let _ = unit_indices(project).try_for_each(|file| reader.unit(file).map(drop));
}

fn unit_indices(project: &Project<'_>) -> impl Iterator<Item = usize> {
    (0..project.files.len()).filter(|&index| project.files[index].is_unit)
}

fn is_cuda(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("cu"))
}

struct Reader<'a, 'r> {
    files: Files<'a>,
    macros: Macros,
    defines: &'a [(String, String)],
    /// A definition of one of these replaces its value, and is no macro.
    variables: HashSet<Name>,
    /// With no `.cu` file, every unit is CUDA whatever its name.
    has_cuda_units: bool,
    /// The tokens that macros have produced in all units, for the host and for the device.
    produced: [usize; 2],
    remarks: &'r mut Remarks,
}

impl<'a, 'r> Reader<'a, 'r> {
    fn new(
        project: &Project<'a>,
        files: Files<'a>,
        macros: Macros,
        variables: HashSet<Name>,
        remarks: &'r mut Remarks,
    ) -> Self {
        let has_cuda_units = project.files.iter().any(|file| file.is_unit && is_cuda(file.name));
        Self { files, macros, defines: project.defines, variables, has_cuda_units, produced: [0; 2], remarks }
    }

    fn unit(&mut self, file: usize) -> Result<UnitTokens> {
        let is_for_nvcc = !self.has_cuda_units || is_cuda(&self.files.list[file].name);
        let (host, files_read) = self.side(file, is_for_nvcc, false)?;
        let mut written = files_read.into_iter().flat_map(|file| self.files.list[file].tokens.iter());
        let has_two_sides = is_for_nvcc && written.any(|token| token.is(ARCHITECTURE.0));
        let device = if has_two_sides { Some(self.side(file, true, true)?.0) } else { None };
        Ok(UnitTokens { host, device })
    }

    /// Also gives the files that were read.
    fn side(
        &mut self,
        file: usize,
        is_for_nvcc: bool,
        is_device: bool,
    ) -> Result<(Vec<Token>, HashSet<usize>)> {
        let mut macros = self.macros.clone();
        macros.produced = self.produced[usize::from(is_device)];
        if !is_for_nvcc {
            macros.table.retain(|name, _| !name.starts_with("__CUDACC") && &**name != "__NVCC__");
        }
        let architecture = is_device.then(|| (ARCHITECTURE.0.to_owned(), ARCHITECTURE.1.to_owned()));
        let defines = self.defines.iter().filter(|(name, _)| !self.variables.contains(&**name));
        let mut preprocessor = Preprocessor::new(macros, &mut self.files, self.remarks);
        preprocessor.define_from_outside(architecture.iter().chain(defines))?;
        preprocessor.read_file(file)?;
        self.produced[usize::from(is_device)] = preprocessor.macros.produced;
        Ok((preprocessor.out, preprocessor.files_read))
    }
}
