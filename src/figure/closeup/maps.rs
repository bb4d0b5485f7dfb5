//! A launch's buffers side by side, coloured by reads, by warp or by bank.

use egui::{Align2, Color32, Rect, Sense, StrokeKind, Ui, pos2, vec2};

use super::arrange;
use super::array_grid::bank_shade;
use super::{card, first_fitting, no_request, ruler, space_colour};
use crate::figure::fonts;
use crate::figure::hover::Hover;
use crate::figure::paint::{self, Swatch};
use crate::figure::theme::{Palette, palette};
use crate::memory::size::{count, counted};
use crate::program::{BufferMap, Closeup, MapCell, Request, RowsFrom, SECTOR_BYTES, Space, Visitor};
use crate::report::closeup::{Focus, MapColours, maps::summary};

pub fn maps(ui: &Ui, rect: Rect, closeup: &Closeup, colours: MapColours, focus: Focus) {
    if closeup.maps.is_empty() {
        return no_request(ui, paint::card(ui, rect, "", palette(ui).text), closeup);
    }
    let most_reads = closeup.maps.iter().map(|map| map.most_reads).max().unwrap_or(0);
    let key = Key { palette: palette(ui), closeup, colours, most_reads };
    let request = focus.request(closeup);
    let mut entries = key.entries();
    let outlined =
        request.map(|_| format!("warp {}'s request on line {}", closeup.warp, closeup.line.number));
    entries.extend(outlined.map(|words| (Swatch::Outline(key.palette.text), words)));
    let entries: Vec<_> = entries.iter().map(|(swatch, words)| (*swatch, words.as_str())).collect();
    let (room, legend) =
        rect.split_top_bottom_at_y(rect.max.y - paint::legend_height(ui, rect.width(), &entries));
    paint::legend(ui, legend, &entries);
    for (map, place) in arrange::cards(room.with_max_y(room.max.y - 4.0), &closeup.maps) {
        map_card(ui, place, map, &key, request);
    }
}

struct Key<'a> {
    palette: &'a Palette,
    closeup: &'a Closeup,
    colours: MapColours,
    /// All the maps share one scale.
    most_reads: u32,
}

impl Key<'_> {
    fn of_reads(&self, space: Space, reads: f32) -> Color32 {
        let share = if self.most_reads > 1 { reads.ln() / (self.most_reads as f32).ln() } else { 1.0 };
        self.palette.tint(space_colour(self.palette, space), egui::lerp(0.3..=1.0, share.clamp(0.0, 1.0)))
    }

    fn of_warp(&self, number: u64) -> Color32 {
        let palette = self.palette;
        [palette.data_ramp[1], palette.pinned, palette.data_ramp[0], palette.accent][(number % 4) as usize]
    }

    fn written(&self) -> Color32 {
        self.palette.tint(self.palette.accent, 0.6)
    }

    fn of_sector(&self, space: Space, sector: u64) -> Color32 {
        self.palette
            .tint(space_colour(self.palette, space), if sector.is_multiple_of(2) { 0.35 } else { 0.7 })
    }

    /// `None` past the end of the buffer.
    fn colour(&self, map: &BufferMap, at: [u64; 2]) -> Option<Color32> {
        let offset = Some(map.offset_of(at)).filter(|&offset| offset < map.array.bytes)?;
        let address = map.array.address.wrapping_add(offset);
        let cell = map.cell(at);
        let warps = self.closeup.shape.block_warps().max(1);
        Some(match (self.colours, cell.visitor) {
            (_, Visitor::Nobody) if offset % map.array.pitch() >= map.array.row_bytes => self.palette.card,
            (MapColours::Bank, _) if map.space == Space::Shared => {
                bank_shade(self.palette, Request::bank_of(address), 1.0)
            }
            (_, Visitor::Nobody) => self.palette.untouched,
            (MapColours::Bank, _) => self.of_sector(map.space, address / SECTOR_BYTES),
            (MapColours::Reads, _) if cell.reads == 0 => self.written(),
            (MapColours::Reads, _) => self.of_reads(map.space, cell.reads as f32),
            (MapColours::Warp, Visitor::Several) => self.palette.faint,
            // Each block starts one colour later, so that neighbouring blocks stay apart.
            (MapColours::Warp, Visitor::Warp(number)) => {
                self.of_warp(u64::from(number) % warps + u64::from(number) / warps)
            }
        })
    }

    fn entries(&self) -> Vec<(Swatch, String)> {
        let maps = &self.closeup.maps;
        let any_cell = |test: &dyn Fn(MapCell) -> bool| {
            maps.iter().any(|map| {
                (0..map.size()[0]).any(|row| (0..map.size()[1]).any(|column| test(map.cell([row, column]))))
            })
        };
        let mut entries = Vec::new();
        for space in [Space::Global, Space::Shared, Space::Constant] {
            let Some(most) = maps.iter().filter(|map| map.space == space).map(|map| map.most_reads).max()
            else {
                continue;
            };
            let name = space.name();
            entries.extend(match self.colours {
                MapColours::Reads if most == 1 => {
                    Some((Swatch::Solid(self.of_reads(space, 1.0)), format!("{name}: 1 read")))
                }
                MapColours::Reads if most > 1 => {
                    let shades =
                        [0.0, 1.0, 2.0, 3.0].map(|step| self.of_reads(space, (most as f32).powf(step / 3.0)));
                    Some((Swatch::Shades(shades), format!("{name}: 1 to {} reads", count(most.into()))))
                }
                MapColours::Bank if space == Space::Shared => Some((
                    Swatch::Shades([0, 10, 21, 31].map(|bank| bank_shade(self.palette, bank, 1.0))),
                    "bank 0 to 31".to_owned(),
                )),
                MapColours::Bank => Some((
                    Swatch::Shades([0, 1, 2, 3].map(|own| self.of_sector(space, own))),
                    format!("{name}: every 32 B"),
                )),
                MapColours::Reads | MapColours::Warp => None,
            });
        }
        if self.colours == MapColours::Warp {
            entries.push((
                Swatch::Shades([0, 1, 2, 3].map(|warp| self.of_warp(warp))),
                "the warp that reads it, or else writes it".to_owned(),
            ));
            if any_cell(&|cell| cell.visitor == Visitor::Several) {
                entries.push((Swatch::Solid(self.palette.faint), "several warps".to_owned()));
            }
        }
        if self.colours == MapColours::Reads && any_cell(&|cell| cell.reads == 0 && cell.writes > 0) {
            entries.push((Swatch::Solid(self.written()), "only written".to_owned()));
        }
        if any_cell(&|cell| cell.visitor == Visitor::Nobody) {
            entries.push((Swatch::Solid(self.palette.untouched), "untouched".to_owned()));
        }
        entries
    }
}

fn remarks(map: &BufferMap) -> [String; 2] {
    let array = &map.array;
    let shape = match array.rows_from {
        RowsFrom::Folding => format!("folded at {}", count(array.row_elements())),
        _ => format!("{} × {}", count(array.rows()), count(array.row_elements())),
    };
    [format!("{} · {shape}", map.space.name()), map.space.name().to_owned()]
}

fn map_card(ui: &Ui, rect: Rect, map: &BufferMap, key: &Key<'_>, request: Option<&Request>) {
    let painter = ui.painter();
    let palette = key.palette;
    let titles = [map.array.name.clone(), crate::program::shortened(&map.array.name)];
    let mut room = card(ui, rect, &titles, space_colour(palette, map.space), &remarks(map));
    let parts = summary(map);
    let wordings =
        [parts.join(" · "), parts.first().cloned().unwrap_or_default(), counted(map.reads, "read")];
    if let Some(galley) = first_fitting(painter, &wordings, &fonts::text(11.5), palette.text, room.width()) {
        painter.galley(room.min - vec2(0.0, 4.0), galley, palette.text);
    }
    room.min.y += 16.0;

    let [rows, columns] = map.size();
    let last = map.in_array([rows.saturating_sub(1), columns - 1]);
    let ruler_width = paint::text_width(painter, &count(last[0]), fonts::mono(9.5)) + 6.0;
    let free = Rect::from_min_max(room.min + vec2(ruler_width, 14.0), room.max);
    let counts = vec2(columns as f32, rows.max(1) as f32);
    let cell = arrange::cell_size(map, free.size());
    let plot = Align2::CENTER_CENTER.align_size_within_rect(cell * counts, free);
    let place = |[row, column]: [u64; 2]| {
        Rect::from_min_size(plot.min + cell * vec2(column as f32, row as f32), cell)
    };
    cells(ui, map, key, &place);

    let bounds = plot.with_min_x(plot.min.x - ruler_width);
    let down = [0, rows.saturating_sub(1)].map(|row| {
        let y = place([row, 0]).center().y.min(plot.max.y - 4.0).max(plot.min.y + 5.0);
        (pos2(plot.min.x - 5.0, y), count(map.in_array([row, 0])[0]), palette.faint)
    });
    ruler(painter, down, Align2::RIGHT_CENTER, 9.5, bounds);
    let across = [0, columns - 1].map(|column| {
        let element =
            map.in_array([0, column])[1].saturating_mul(map.array.cell()) / map.array.element_size();
        (pos2(place([0, column]).center().x, plot.min.y - 2.0), count(element), palette.faint)
    });
    ruler(painter, across, Align2::CENTER_BOTTOM, 9.5, plot);

    for rect in request.map(|request| outlines(map, request, &place)).unwrap_or_default() {
        painter.rect_stroke(rect, 0, (1.3, palette.text), StrokeKind::Outside);
    }
    let words = format!("{}, {}: {}", map.array.name, remarks(map)[0], parts.join(", "));
    let response = paint::announce(ui, plot, &words).interact(Sense::hover());
    if let Some(pointer) = response.hover_pos() {
        let within = (pointer - plot.min) / cell;
        let at = [(within.y as u64).min(rows.saturating_sub(1)), (within.x as u64).min(columns - 1)];
        if map.offset_of(at) < map.array.bytes {
            describe(map, key.closeup, at).show(ui, response.id, place(at).expand(4.0));
        }
    }
}

/// Neighbours of one colour are one shape, and large cells are then parted by lines.
fn cells(ui: &Ui, map: &BufferMap, key: &Key<'_>, place: &dyn Fn([u64; 2]) -> Rect) {
    let painter = ui.painter();
    let [rows, columns] = map.size();
    for row in 0..rows {
        let colours: Vec<_> = (0..columns).map(|column| key.colour(map, [row, column])).collect();
        let mut column = 0;
        for run in colours.chunk_by(|one, other| one == other) {
            let rect = place([row, column]).union(place([row, column + run.len() as u64 - 1]));
            column += run.len() as u64;
            if let Some(colour) = run[0] {
                // A little overlap hides the seams that smoothing leaves.
                painter.rect_filled(
                    rect.with_max_y(rect.max.y + if row + 1 < rows { 0.4 } else { 0.0 }),
                    0,
                    colour,
                );
            }
        }
    }
    let plot = place([0, 0]).union(place([rows.saturating_sub(1), columns - 1]));
    if place([0, 0]).size().min_elem() >= 6.0 {
        for row in 1..rows {
            painter.hline(plot.x_range(), place([row, 0]).min.y, (1.0, key.palette.card));
        }
        for column in 1..columns {
            painter.vline(place([0, column]).min.x, plot.y_range(), (1.0, key.palette.card));
        }
    }
}

/// Around the cells that a request touches. Neighbours in a row, or in a column, share one.
fn outlines(map: &BufferMap, request: &Request, place: &dyn Fn([u64; 2]) -> Rect) -> Vec<Rect> {
    let in_map = |address: u64| {
        let own = map.array.locate(map.array.offset_of(address)?);
        let along = |axis: usize| {
            Some(own[axis].checked_sub(map.corner[axis])? / u64::from(map.scale[axis].max(1)))
                .filter(|&at| at < map.size()[axis])
        };
        Some([along(0)?, along(1)?])
    };
    let addresses =
        request.lanes().flat_map(|(_, bytes)| bytes.step_by(map.array.cell().min(1 << 16) as usize));
    let cells: std::collections::BTreeSet<[u64; 2]> = addresses.filter_map(in_map).collect();
    let mut runs: Vec<[[u64; 2]; 2]> = Vec::new();
    for [row, column] in cells {
        match runs.last_mut().filter(|[_, last]| *last == [row, column.wrapping_sub(1)]) {
            Some([_, last]) => *last = [row, column],
            None => runs.push([[row, column]; 2]),
        }
    }
    runs.dedup_by(|[first, last], [kept_first, kept_last]| {
        let is_under = first[1] == kept_first[1] && *last == [kept_last[0] + 1, kept_last[1]];
        if is_under {
            *kept_last = *last;
        }
        is_under
    });
    runs.into_iter().map(|[first, last]| place(first).union(place(last))).collect()
}

fn describe(map: &BufferMap, closeup: &Closeup, at: [u64; 2]) -> Hover {
    let offset = map.offset_of(at);
    let address = map.array.address.wrapping_add(offset);
    let cell = map.cell(at);
    let does = if cell.reads > 0 { "Read" } else { "Written" };
    let who = match cell.visitor {
        Visitor::Nobody => String::new(),
        Visitor::Several => format!("{does} by several warps"),
        Visitor::Warp(number) => {
            format!("{does} by warp {} of its block", u64::from(number) % closeup.shape.block_warps().max(1))
        }
    };
    let bank = if map.space == Space::Shared {
        format!(", in bank {}", Request::bank_of(address))
    } else {
        String::new()
    };
    let merged = u64::from(map.scale[0]) * u64::from(map.scale[1]);
    let scale = if merged > 1 {
        format!("The busiest of the {} elements from there", count(merged))
    } else {
        String::new()
    };
    let counts = format!("{}, {}", counted(cell.reads.into(), "read"), counted(cell.writes.into(), "write"));
    Hover::plain(
        map.array.element_name(offset, map.array.cell()),
        format!("byte {}{bank}", count(offset)),
        [counts, scale, who],
    )
}
