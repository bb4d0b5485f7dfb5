//! egui's shapes, written as SVG elements.

mod image;
mod markup;
mod text;

use std::fmt::{self, Write};

use egui::epaint::{ColorMode, Mesh, PathStroke, RectShape};
use egui::{Color32, Pos2, Rect, Shape, Stroke, StrokeKind, TextureId};

use super::Drawing;
use markup::{Area, Escaped, Fill, Number, Outline, Point};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fonts {
    /// For any viewer: the document carries its fonts, and holds its text widths where they are ignored.
    Embedded,
    /// For our own renderers, which have the fonts.
    Known,
}

pub fn document(drawing: &Drawing, fonts: Fonts) -> String {
    let mut writer = Writer { out: String::new(), drawing, fonts, faces_used: [false; 3], run: None };
    // Writing to a `String` cannot fail.
    writer.document().ok();
    writer.out
}

struct Writer<'a> {
    out: String,
    drawing: &'a Drawing,
    fonts: Fonts,
    faces_used: [bool; 3],
    /// The paint of the `<path>` that is still open. Neighbours of one paint share a path, which keeps
    /// hatching and grids of cells small.
    run: Option<String>,
}

impl Writer<'_> {
    fn document(&mut self) -> fmt::Result {
        let drawing = self.drawing;
        let (width, height) = (Number(drawing.size.x), Number(drawing.size.y));
        writeln!(
            self.out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}" height="{height}" viewBox="0 0 {width} {height}" stroke-linejoin="round" xml:space="preserve">"#
        )?;
        writeln!(self.out, "<title>{}</title>", Escaped(&drawing.title))?;
        let page = Rect::from_min_size(Pos2::ZERO, drawing.size);
        for (index, group) in drawing.shapes.chunk_by(|a, b| a.clip_rect == b.clip_rect).enumerate() {
            let clip = group[0].clip_rect.intersect(page);
            if !clip.is_positive() {
                continue;
            }
            if clip == page {
                self.out.push_str("<g>\n");
            } else {
                let area = Area(clip);
                writeln!(
                    self.out,
                    r#"<clipPath id="c{index}"><rect {area}/></clipPath><g clip-path="url(#c{index})">"#
                )?;
            }
            for shape in group.iter().filter(|clipped| clipped.shape.visual_bounding_rect().intersects(clip))
            {
                self.shape(&shape.shape)?;
            }
            self.element(format_args!("</g>"))?;
        }
        text::styles(self)?;
        writeln!(self.out, "</svg>")
    }

    fn element(&mut self, element: fmt::Arguments<'_>) -> fmt::Result {
        self.end_run();
        writeln!(self.out, "{element}")
    }

    fn end_run(&mut self) {
        if self.run.take().is_some() {
            self.out.push_str("\"/>\n");
        }
    }

    fn path(&mut self, fill: Color32, stroke: Stroke, data: fmt::Arguments<'_>) -> fmt::Result {
        if fill == Color32::TRANSPARENT && stroke.is_empty() {
            return Ok(());
        }
        let paint = format!("{}{}", Fill(fill), Outline(stroke));
        if self.run.as_ref() != Some(&paint) {
            self.end_run();
            write!(self.out, "<path{paint} d=\"")?;
            self.run = Some(paint);
        }
        self.out.write_fmt(data)
    }

    fn polyline(&mut self, points: &[Pos2], closed: bool, fill: Color32, stroke: Stroke) -> fmt::Result {
        if points.len() < 2 || points.iter().any(|point| !point.is_finite()) {
            return Ok(());
        }
        let points: Vec<_> = points.iter().map(|&point| Point(point).to_string()).collect();
        self.path(fill, stroke, format_args!("M{}{}", points.join(" "), if closed { "z" } else { "" }))
    }

    fn shape(&mut self, shape: &Shape) -> fmt::Result {
        match shape {
            Shape::Noop | Shape::Callback(_) | Shape::Clear(_) => Ok(()),
            Shape::Vec(shapes) => shapes.iter().try_for_each(|shape| self.shape(shape)),
            Shape::Circle(circle) => {
                self.ellipse(circle.center, [circle.radius; 2], circle.fill, circle.stroke)
            }
            Shape::Ellipse(oval) => self.ellipse(oval.center, oval.radius.into(), oval.fill, oval.stroke),
            Shape::LineSegment { points, stroke } => {
                self.polyline(points, false, Color32::TRANSPARENT, *stroke)
            }
            Shape::Path(path) => self.polyline(&path.points, path.closed, path.fill, plain(&path.stroke)),
            Shape::QuadraticBezier(curve) => {
                let [a, b, c] = curve.points.map(Point);
                self.path(curve.fill, plain(&curve.stroke), format_args!("M{a}Q{b} {c}"))
            }
            Shape::CubicBezier(curve) => {
                let [a, b, c, d] = curve.points.map(Point);
                self.path(curve.fill, plain(&curve.stroke), format_args!("M{a}C{b} {c} {d}"))
            }
            Shape::Rect(rect) => self.rect(rect),
            Shape::Text(shape) => text::write(self, shape),
            Shape::Mesh(mesh) => self.mesh(mesh),
            Shape::Band(_) => {
                let options = egui::epaint::TessellationOptions { feathering: false, ..Default::default() };
                let mut mesh = Mesh::default();
                egui::epaint::Tessellator::new(1.0, options, [1, 1], Vec::new())
                    .tessellate_shape(shape.clone(), &mut mesh);
                self.mesh(&mesh)
            }
        }
    }

    fn ellipse(&mut self, centre: Pos2, radii: [f32; 2], fill: Color32, stroke: Stroke) -> fmt::Result {
        let ([cx, cy], [rx, ry]) = ([centre.x, centre.y].map(Number), radii.map(Number));
        let (fill, stroke) = (Fill(fill), Outline(stroke));
        self.element(format_args!(r#"<ellipse cx="{cx}" cy="{cy}" rx="{rx}" ry="{ry}"{fill}{stroke}/>"#))
    }

    fn rect(&mut self, shape: &RectShape) -> fmt::Result {
        if let Some(brush) = &shape.brush {
            return image::write(self, brush.fill_texture_id, shape.rect, brush.uv, shape.fill);
        }
        let grow = match shape.stroke_kind {
            StrokeKind::Inside => -shape.stroke.width / 2.0,
            StrokeKind::Middle => 0.0,
            StrokeKind::Outside => shape.stroke.width / 2.0,
        };
        let rect = shape.rect.expand(grow);
        if rect.is_negative() || !rect.is_finite() {
            return Ok(());
        }
        let corners = shape.corner_radius;
        let [nw, ne, se, sw] = [corners.nw, corners.ne, corners.se, corners.sw]
            .map(|radius| f32::from(radius).min(rect.size().min_elem() / 2.0));
        let [left, top, right, bottom] = [rect.min.x, rect.min.y, rect.max.x, rect.max.y];
        let mut data = format!("M{} {}", Number(left + nw), Number(top));
        for (edge, radius, [dx, dy]) in [
            (format!("H{}", Number(right - ne)), ne, [1.0, 1.0]),
            (format!("V{}", Number(bottom - se)), se, [-1.0, 1.0]),
            (format!("H{}", Number(left + sw)), sw, [-1.0, -1.0]),
            (if nw > 0.0 { format!("V{}", Number(top + nw)) } else { String::new() }, nw, [1.0, -1.0]),
        ] {
            data.push_str(&edge);
            if radius > 0.0 {
                write!(
                    data,
                    "a{0} {0} 0 0 1 {1} {2}",
                    Number(radius),
                    Number(dx * radius),
                    Number(dy * radius)
                )?;
            }
        }
        self.path(shape.fill, shape.stroke, format_args!("{data}z"))
    }

    /// A textured mesh is read as upright quads, and any other as flat triangles.
    fn mesh(&mut self, mesh: &Mesh) -> fmt::Result {
        if mesh.texture_id != TextureId::default() {
            return mesh.vertices.chunks_exact(4).try_for_each(|quad| {
                let place = Rect::from_points(&[quad[0].pos, quad[1].pos, quad[2].pos, quad[3].pos]);
                let part = Rect::from_points(&[quad[0].uv, quad[1].uv, quad[2].uv, quad[3].uv]);
                image::write(self, mesh.texture_id, place, part, quad[0].color)
            });
        }
        for triangle in mesh.indices.chunks_exact(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| mesh.vertices[triangle[corner] as usize]);
            // One winding for all, so that triangles of one path join without a seam.
            let clockwise = (b.pos - a.pos).rot90().dot(c.pos - a.pos) < 0.0;
            let corners = if clockwise { [a.pos, b.pos, c.pos] } else { [a.pos, c.pos, b.pos] };
            self.polyline(&corners, true, a.color, Stroke::NONE)?;
        }
        Ok(())
    }
}

fn plain(stroke: &PathStroke) -> Stroke {
    match &stroke.color {
        ColorMode::Solid(colour) => Stroke::new(stroke.width, *colour),
        ColorMode::UV(colour_at) => Stroke::new(stroke.width, colour_at(Rect::ZERO, Pos2::ZERO)),
    }
}
