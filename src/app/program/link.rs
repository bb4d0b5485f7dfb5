//! A program as a link holds it: the whole document, tied to no machine.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::carried::Bytes;
use super::document::{Document, Origin, Project};
use super::input::Input;
use crate::capture;
use crate::program::InputFile;

#[derive(Serialize, Deserialize)]
struct Linked {
    document: Document,
    /// The bytes of each of its inputs. A document stores only their names.
    inputs: Vec<Bytes>,
}

impl Document {
    pub fn for_a_link(&self) -> Value {
        let mut document = self.clone();
        document.project.inputs.retain(|input| input.read.is_some());
        let mut source = document.source();
        capture::rename_absolute_inputs(&mut source);
        for (input, renamed) in document.project.inputs.iter_mut().zip(&source.inputs) {
            input.path.clone_from(&renamed.path);
        }
        document.arguments = source.arguments;
        document.project.stored_name = source.file_name;
        document.forget_places();
        let inputs = source.inputs.into_iter().map(|input| Bytes(input.bytes)).collect();
        serde_json::to_value(Linked { document, inputs }).unwrap_or_default()
    }

    /// Anyone can write a link, so it is never allowed to name a file of this machine.
    pub fn from_a_link(settings: &Value) -> Option<Self> {
        let Linked { mut document, inputs } = Linked::deserialize(settings).ok()?;
        document.forget_places();
        let mut all_bytes = inputs.into_iter();
        for input in &mut document.project.inputs {
            let Bytes(bytes) = all_bytes.next()?;
            *input = Input::carried(InputFile { path: input.path.clone(), bytes });
        }
        Some(document)
    }

    fn forget_places(&mut self) {
        if self.path().is_some() {
            self.origin = Origin::Text(self.file_name());
        }
        self.repairs.clear();
        self.project.root = None;
        self.project.inputs.iter_mut().for_each(|input| input.file = None);
        for other in &mut self.project.others {
            other.document.origin = Origin::Text(other.name.clone());
            other.document.repairs.clear();
            other.document.project = Project::default();
        }
    }
}
