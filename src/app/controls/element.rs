//! Choosing an element type.

use egui::Ui;

use super::{Number, segmented};
use crate::memory::Element;

pub fn element(ui: &mut Ui, element: &mut Element) {
    let custom = if let Element::Struct(_) = element { *element } else { Element::Struct(12) };
    segmented(
        ui,
        element,
        &[(Element::U8, "u8"), (Element::Rgb8, "rgb8"), (Element::Rgba8, "rgba8"), (Element::U16, "u16")],
    );
    segmented(
        ui,
        element,
        &[(Element::F32, "f32"), (Element::F64, "f64"), (Element::Float4, "float4"), (custom, "struct")],
    );
    if let Element::Struct(_) = element {
        let mut size = element.bytes();
        Number::new("Struct size", &mut size, 1..=Element::MAX_STRUCT_BYTES.into())
            .logarithmic()
            .strict()
            .show(ui);
        *element = Element::Struct(size as u16);
    }
}
