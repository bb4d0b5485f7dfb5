//! egui's shapes, written as SVG elements.

mod image;
mod markup;
mod text;

use egui::epaint::{ClippedShape, ColorMode, Mesh, PathStroke, RectShape};
use egui::{Color32, Pos2, Rect, Shape, Stroke, StrokeKind, TextureId, Vec2, vec2};
use maud::{Markup, html};

use super::Drawing;
use markup::{Number, Paint, Point, allowed_line, clip_path};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fonts {
    /// For any viewer: the document carries its fonts, and holds its text widths where they are ignored.
    Embedded,
    /// For our own renderers, which have the fonts.
    Known,
}

impl Drawing {
    /// A self-contained SVG document.
    pub fn svg(&self) -> String {
        document(self, Fonts::Embedded, "")
    }
}

/// Its ids start with `id_prefix`, so that several documents can lie in one HTML page.
pub fn document(drawing: &Drawing, fonts: Fonts, id_prefix: &str) -> String {
    let mut writer = Writer {
        drawing,
        fonts,
        id_prefix,
        ids_used: 0,
        faces_used: [false; 3],
        elements: Vec::new(),
        run: None,
    };
    let groups = drawing.shapes.chunk_by(|a, b| a.clip_rect == b.clip_rect);
    let groups: Vec<_> = groups.filter_map(|shapes| writer.group(shapes)).collect();
    let [width, height] = [drawing.size.x, drawing.size.y].map(Number);
    let document = html! {
        svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
            width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            stroke-linejoin="round" xml:space="preserve" {
            "\n" title { (allowed_line(&drawing.title)) } "\n"
            @for group in &groups { (group) "\n" }
            @if fonts == Fonts::Embedded { (text::styles(&writer)) "\n" }
        }
        "\n"
    };
    document.into_string()
}

struct Writer<'a> {
    drawing: &'a Drawing,
    fonts: Fonts,
    id_prefix: &'a str,
    ids_used: usize,
    faces_used: [bool; 3],
    /// Those of the group that is being written.
    elements: Vec<Markup>,
    /// The paint and the data of a path that may still grow. Neighbours of one paint share a path, which keeps
    /// hatching and grids of cells small.
    run: Option<(Paint, String)>,
}

impl Writer<'_> {
    /// Shapes that have one clip rectangle. `None` if that is off the page.
    fn group(&mut self, shapes: &[ClippedShape]) -> Option<Markup> {
        let page = Rect::from_min_size(Pos2::ZERO, self.drawing.size);
        let clip = Some(shapes[0].clip_rect.intersect(page)).filter(Rect::is_positive)?;
        for clipped in shapes.iter().filter(|clipped| clipped.shape.visual_bounding_rect().intersects(clip)) {
            self.shape(&clipped.shape);
        }
        self.end_run();
        let elements = std::mem::take(&mut self.elements);
        let id = (clip != page).then(|| self.new_id());
        Some(html! {
            @if let Some(id) = &id { (clip_path(id, clip)) }
            g clip-path=[id.map(|id| format!("url(#{id})"))] { "\n" @for element in &elements { (element) "\n" } }
        })
    }

    fn new_id(&mut self) -> String {
        self.ids_used += 1;
        format!("{}c{}", self.id_prefix, self.ids_used)
    }

    fn element(&mut self, element: Markup) {
        self.end_run();
        self.elements.push(element);
    }

    fn end_run(&mut self) {
        self.elements.extend(self.run.take().map(|(paint, data)| paint.path(&data)));
    }

    fn path(&mut self, fill: Color32, stroke: Stroke, data: &str) {
        let Some(paint) = Paint::new(fill, stroke) else { return };
        if self.run.as_ref().is_some_and(|(earlier, _)| *earlier != paint) {
            self.end_run();
        }
        self.run.get_or_insert((paint, String::new())).1.push_str(data);
    }

    fn polyline(&mut self, points: &[Pos2], closed: bool, fill: Color32, stroke: Stroke) {
        if points.len() < 2 || points.iter().any(|point| !point.is_finite()) {
            return;
        }
        let points: Vec<_> = points.iter().map(|&point| Point(point).to_string()).collect();
        self.path(fill, stroke, &format!("M{}{}", points.join(" "), if closed { "z" } else { "" }));
    }

    fn shape(&mut self, shape: &Shape) {
        match shape {
            Shape::Noop | Shape::Callback(_) | Shape::Clear(_) => {}
            Shape::Vec(shapes) => shapes.iter().for_each(|shape| self.shape(shape)),
            Shape::Circle(it) => self.ellipse(it.center, Vec2::splat(it.radius), it.fill, it.stroke),
            Shape::Ellipse(it) => self.ellipse(it.center, it.radius, it.fill, it.stroke),
            Shape::LineSegment { points, stroke } => {
                self.polyline(points, false, Color32::TRANSPARENT, *stroke);
            }
            Shape::Path(path) => self.polyline(&path.points, path.closed, path.fill, plain(&path.stroke)),
            Shape::QuadraticBezier(curve) => {
                let [a, b, c] = curve.points.map(Point);
                self.path(curve.fill, plain(&curve.stroke), &format!("M{a}Q{b} {c}"));
            }
            Shape::CubicBezier(curve) => {
                let [a, b, c, d] = curve.points.map(Point);
                self.path(curve.fill, plain(&curve.stroke), &format!("M{a}C{b} {c} {d}"));
            }
            Shape::Rect(rect) => self.rect(rect),
            Shape::Text(shape) => text::write(self, shape),
            Shape::Mesh(mesh) => self.mesh(mesh),
            Shape::Band(_) => {
                let options = egui::epaint::TessellationOptions { feathering: false, ..Default::default() };
                let mut mesh = Mesh::default();
                egui::epaint::Tessellator::new(1.0, options, [1, 1], Vec::new())
                    .tessellate_shape(shape.clone(), &mut mesh);
                self.mesh(&mesh);
            }
        }
    }

    /// Two half arcs, in a path of their own, so that translucent dots darken where they overlap.
    fn ellipse(&mut self, centre: Pos2, radii: Vec2, fill: Color32, stroke: Stroke) {
        let Some(paint) = Paint::new(fill, stroke) else { return };
        // An arc changes its shape unless its ends are exactly two radii apart, after rounding too.
        let radii = (radii * 100.0).round() / 100.0;
        let start = Point(centre - vec2(radii.x, 0.0));
        let arc = |side: f32| format!("a{} 0 0 1 {} 0", Point(radii.to_pos2()), Number(side * 2.0 * radii.x));
        self.element(paint.path(&format!("M{start}{}{}z", arc(1.0), arc(-1.0))));
    }

    fn rect(&mut self, shape: &RectShape) {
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
            return;
        }
        let corners = shape.corner_radius;
        let [nw, ne, se, sw] = [corners.nw, corners.ne, corners.se, corners.sw]
            .map(|radius| f32::from(radius).min(rect.size().min_elem() / 2.0));
        let [left, top, right, bottom] = [rect.min.x, rect.min.y, rect.max.x, rect.max.y];
        let mut data = vec![format!("M{} {}", Number(left + nw), Number(top))];
        for (edge, radius, [dx, dy]) in [
            (format!("H{}", Number(right - ne)), ne, [1.0, 1.0]),
            (format!("V{}", Number(bottom - se)), se, [-1.0, 1.0]),
            (format!("H{}", Number(left + sw)), sw, [-1.0, -1.0]),
            (if nw > 0.0 { format!("V{}", Number(top + nw)) } else { String::new() }, nw, [1.0, -1.0]),
        ] {
            data.push(edge);
            if radius > 0.0 {
                let step = Point(egui::pos2(dx, dy) * radius);
                data.push(format!("a{0} {0} 0 0 1 {step}", Number(radius)));
            }
        }
        self.path(shape.fill, shape.stroke, &(data.concat() + "z"));
    }

    /// A textured mesh is read as upright quads, and any other as flat triangles.
    fn mesh(&mut self, mesh: &Mesh) {
        if mesh.texture_id != TextureId::default() {
            for quad in mesh.vertices.chunks_exact(4) {
                let place = Rect::from_points(&[quad[0].pos, quad[1].pos, quad[2].pos, quad[3].pos]);
                let part = Rect::from_points(&[quad[0].uv, quad[1].uv, quad[2].uv, quad[3].uv]);
                image::write(self, mesh.texture_id, place, part, quad[0].color);
            }
            return;
        }
        for triangle in mesh.indices.chunks_exact(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| mesh.vertices[triangle[corner] as usize]);
            // One winding for all, so that triangles of one path join without a seam.
            let clockwise = (b.pos - a.pos).rot90().dot(c.pos - a.pos) < 0.0;
            let corners = if clockwise { [a.pos, b.pos, c.pos] } else { [a.pos, c.pos, b.pos] };
            self.polyline(&corners, true, a.color, Stroke::NONE);
        }
    }
}

fn plain(stroke: &PathStroke) -> Stroke {
    match &stroke.color {
        ColorMode::Solid(colour) => Stroke::new(stroke.width, *colour),
        ColorMode::UV(colour_at) => Stroke::new(stroke.width, colour_at(Rect::ZERO, Pos2::ZERO)),
    }
}
