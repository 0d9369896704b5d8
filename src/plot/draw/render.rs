//! Laying out charts on a page: titles, legends, axes and notes.

use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Font};
use super::chart::Key;
use super::marks::{Area, Frame};
use super::palette::{GREY, GRID};
use super::{Chart, Stroke};

const MARGIN: f64 = 14.0;
const LINE: f64 = 17.0;
const KEY_WIDTH: f64 = 22.0;

/// About how many rows of data one page shows. Each costs a hundred bytes.
const ROWS_PER_PAGE: usize = 3000;

const TITLE: Font = Font { bold: true, ..Font::new(14.0, HPos::Left) };
const LEGEND: Font = Font::new(11.5, HPos::Left);
const NOTE: Font = Font { colour: GREY, ..Font::new(10.5, HPos::Left) };
const X_LABEL: Font = Font::new(12.5, HPos::Center);
const Y_LABEL: Font = Font { upright: false, ..X_LABEL };
const X_TICK: Font = Font::new(11.0, HPos::Center);
const Y_TICK: Font = Font::new(11.0, HPos::Right);

/// The SVG document of the charts, two to a row, under a heading if there is one.
pub(crate) fn render(heading: Option<&str>, charts: &[Chart], size: (u32, u32)) -> String {
    let columns = charts.len().min(2);
    let rows = charts.len().div_ceil(columns);
    let top = if heading.is_some() { 2.0 * LINE } else { 0.0 };
    let width = f64::from(size.0) / columns as f64;
    let height = (f64::from(size.1) - top) / rows as f64;
    Canvas::document(size, |canvas| {
        if let Some(heading) = heading {
            let font = Font { size: 16.0, ..TITLE };
            canvas.text((MARGIN, 22.0), &font.fit(heading, f64::from(size.0) - MARGIN), font);
        }
        for (index, chart) in charts.iter().enumerate() {
            let left = (index % columns) as f64 * width + MARGIN;
            let top = top + (index / columns) as f64 * height + MARGIN;
            let (right, bottom) = (left + width - 2.0 * MARGIN, top + height - 1.5 * MARGIN);
            let budget = ROWS_PER_PAGE / charts.len();
            draw_chart(canvas, chart, Area { left, top, right, bottom }, budget);
        }
    })
}

fn draw_chart(canvas: &mut Canvas, chart: &Chart, page: Area, budget: usize) {
    canvas.text((page.left, page.top + 6.0), &TITLE.fit(&chart.title, page.width()), TITLE);
    let top = draw_legend(canvas, chart, page) + 4.0;
    let mut notes = wrap(&chart.notes.join(" "), page.width());
    let is_thinned =
        |mark: &_| matches!(mark, super::Mark::Scatter(rows, _) if rows.len() > budget);
    let note_lines = notes.len() + chart.marks.iter().filter(|mark| is_thinned(mark)).count();
    let notes_top = page.bottom - 14.0 * note_lines as f64;
    let turned = room_for_turned_names(chart, page);
    let bottom = (notes_top - 42.0 - turned.unwrap_or(0.0)).max(top + LINE);

    let [x_extent, y_extent] = extents(chart);
    let (x, y) = (chart.x.scale(x_extent), chart.y.scale(y_extent));
    let mut y_ticks = y.ticks(((bottom - top) / 42.0) as usize);
    y_ticks.iter_mut().for_each(|(_, label)| *label = Y_TICK.fit(label, 0.4 * page.width()));
    let label_room = if chart.y.label.is_empty() { 0.0 } else { LINE + 4.0 };
    let left = page.left + label_room + widest(&y_ticks, Y_TICK) + 7.0;
    let frame = Frame { area: Area { left, top, right: page.right - 8.0, bottom }, x, y, budget };
    draw_ticks(canvas, &frame, &y_ticks, turned);

    for mark in &chart.marks {
        notes.extend(frame.draw(canvas, mark));
    }

    let area = frame.area;
    canvas.line(&[(left, top), (left, bottom), (area.right, bottom)], Stroke::solid(GREY, 1.0));
    let x_label = X_LABEL.fit(&chart.x.label, area.width());
    canvas.text(
        (left + 0.5 * area.width(), bottom + 32.0 + turned.unwrap_or(0.0)),
        &x_label,
        X_LABEL,
    );
    let y_label = Y_LABEL.fit(&chart.y.label, area.height() + 2.0 * LINE);
    canvas.text((page.left + 6.0, top + 0.5 * area.height()), &y_label, Y_LABEL);
    for (index, note) in notes.iter().enumerate() {
        canvas.text((page.left, notes_top + 14.0 * index as f64 + 7.0), note, NOTE);
    }
}

/// The least and greatest finite position along each axis.
fn extents(chart: &Chart) -> [Option<(f64, f64)>; 2] {
    let mut extents = [None; 2];
    chart.for_each_point(|(x, y)| {
        for (extent, value) in extents.iter_mut().zip([chart.x.transform(x), chart.y.transform(y)])
        {
            if value.is_finite() {
                let (low, high) = extent.unwrap_or((value, value));
                *extent = Some((value.min(low), value.max(high)));
            }
        }
    });
    extents
}

/// The height for names along the x axis, if they would not fit side by side.
fn room_for_turned_names(chart: &Chart, page: Area) -> Option<f64> {
    let names = chart.x.names();
    let widest = names.iter().map(|name| X_TICK.width(name)).fold(0.0, f64::max);
    (widest * names.len() as f64 > 0.8 * page.width()).then(|| widest.min(0.25 * page.height()))
}

fn draw_ticks(canvas: &mut Canvas, frame: &Frame, y_ticks: &[(f64, String)], turned: Option<f64>) {
    let Area { left, top, right, bottom } = frame.area;
    let (grid, tick) = (Stroke::solid(GRID, 1.0), Stroke::solid(GREY, 1.0));
    for (value, label) in y_ticks {
        let y = frame.up(*value);
        canvas.line(&[(left, y), (right, y)], grid);
        canvas.line(&[(left - 4.0, y), (left, y)], tick);
        canvas.text((left - 7.0, y), label, Y_TICK);
    }

    // Long labels need fewer ticks.
    let width = frame.area.width();
    let spacing = (widest(&frame.x.ticks((width / 55.0) as usize), X_TICK) + LINE).max(55.0);
    let x_ticks = frame.x.ticks((width / spacing) as usize);
    let room = width / (x_ticks.len() as f64 - 0.5).max(1.0);
    for (value, label) in &x_ticks {
        let x = frame.across(*value);
        canvas.line(&[(x, top), (x, bottom)], grid);
        canvas.line(&[(x, bottom), (x, bottom + 4.0)], tick);
        if let Some(height) = turned {
            let font = Font { upright: false, size: room.clamp(6.0, Y_TICK.size), ..Y_TICK };
            canvas.text((x, bottom + 7.0), &font.fit(label, height), font);
            continue;
        }
        let label = X_TICK.fit(label, room);
        let furthest = right + MARGIN + 6.0 - 0.5 * X_TICK.width(&label);
        canvas.text((x.min(furthest), bottom + 13.0), &label, X_TICK);
    }
}

/// Draws the legend in rows under the title, where it hides no data. Returns its lower edge.
fn draw_legend(canvas: &mut Canvas, chart: &Chart, page: Area) -> f64 {
    let (mut x, mut y) = (f64::INFINITY, page.top + 9.0);
    for (name, key) in &chart.legend {
        let name = LEGEND.fit(name, page.width().min(400.0) - KEY_WIDTH);
        let width = KEY_WIDTH + LEGEND.width(&name);
        if x + width > page.right {
            (x, y) = (page.left, y + LINE);
        }
        match *key {
            Key::Line(stroke) => canvas.line(&[(x, y), (x + 16.0, y)], stroke),
            Key::Symbol(symbol) => canvas.symbol((x + 11.0, y), symbol, 3.6, 0.9),
            Key::Patch(colour) => canvas.rectangle((x, y - 5.0), (x + 16.0, y + 5.0), colour),
        }
        canvas.text((x + KEY_WIDTH - 1.0, y), &name, LEGEND);
        x += width + 12.0;
    }
    y + 11.0
}

fn widest(ticks: &[(f64, String)], font: Font) -> f64 {
    ticks.iter().map(|(_, label)| font.width(label)).fold(0.0, f64::max)
}

/// The words of a note in up to three lines.
fn wrap(text: &str, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let is_last = lines.len() == 3;
        match lines.last_mut() {
            Some(line) if is_last || NOTE.width(&format!("{line} {word}")) <= room => {
                line.extend([" ", word]);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.iter().map(|line| NOTE.fit(line, room)).collect()
}
