//! Each tab's view, and the question that it answers.

use std::ops::{Index, IndexMut};

use super::View;
use crate::labs::Tab;

fn new_view(tab: Tab) -> Box<dyn View> {
    match tab {
        Tab::Layout => Box::<super::layout::LayoutView>::default(),
        Tab::Copies => Box::<super::copies::CopiesView>::default(),
        Tab::Mapping => Box::<super::mapping::MappingView>::default(),
        Tab::Transfers => Box::<super::transfers::TransfersView>::default(),
        Tab::Kernels => Box::<super::kernels::KernelsView>::default(),
        Tab::Program => Box::<super::program::ProgramView>::default(),
        Tab::Trace => Box::<super::trace::TraceView>::default(),
        Tab::Device => Box::<super::device::DeviceView>::default(),
    }
}

/// What someone who wants this tab is asking.
pub fn question(tab: Tab) -> &'static str {
    match tab {
        Tab::Layout => "Where do a buffer's rows lie, and why is my image sheared?",
        Tab::Copies => "What does this 2D or 3D copy move?",
        Tab::Mapping => "Which pointer works on the host, and which on the GPU?",
        Tab::Transfers => "What does moving data cost?",
        Tab::Kernels => "What do coalescing and bank conflicts do to a kernel?",
        Tab::Program => "Where is the bug or the race in my CUDA source?",
        Tab::Trace => "Why does my built or Python program wait, or run out of memory?",
        Tab::Device => "Is this card healthy, and how fast is its memory?",
    }
}

/// In the order of [`Tab::ALL`].
pub struct Views(Vec<Box<dyn View>>);

impl Default for Views {
    fn default() -> Self {
        Self(Tab::ALL.iter().copied().map(new_view).collect())
    }
}

impl Views {
    pub fn iter(&self) -> impl Iterator<Item = &dyn View> {
        self.0.iter().map(Box::as_ref)
    }
}

impl Index<Tab> for Views {
    type Output = dyn View;

    fn index(&self, tab: Tab) -> &Self::Output {
        self.0[tab as usize].as_ref()
    }
}

impl IndexMut<Tab> for Views {
    fn index_mut(&mut self, tab: Tab) -> &mut Self::Output {
        self.0[tab as usize].as_mut()
    }
}
