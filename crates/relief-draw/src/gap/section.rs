//! A section through both parts of a gap.

use relief::gap::Study;
use relief::geom::Vec3;

use super::colors::{CONTACT, PENETRATION};
use crate::chart::{LINE, WIDTH, titled};
use crate::legend::{LABEL, scale_bar, swatch};
use crate::{Canvas, Color};

/// A cut along the study's direction through `at`, with the parts as they stand at time `t`. `names` are the fixed and
/// the moving part's. `before` adds the outline of another fixed part.
pub fn section(
    study: &Study,
    before: Option<&Study>,
    (at, t): (Vec3, f64),
    title: &str,
    names: [&str; 2],
    unit: &str,
) -> Canvas {
    const ROWS: usize = 420;
    const TOP: f32 = 56.0;
    const FILLS: [Color; 2] = [Color::rgb([236, 224, 198]), Color::rgb([196, 214, 234])];
    let settings = study.settings();
    let mut canvas = titled(title, ROWS + 120);
    let up = settings.direction * settings.direction[settings.direction.abs().max_axis()].signum();
    // Outward from the part's middle cuts a tooth from tongue to cheek, and a bore along its radius.
    let outward = at - study.fixed().bvh().bounds().center();
    let sideways = up.cross(if up.z.abs() < 0.7 { Vec3::Z } else { Vec3::X }).normalized().unwrap_or(Vec3::Y);
    let across = (outward - up * outward.dot(up)).normalized().unwrap_or(sideways);
    let columns = WIDTH - 56;
    let pixel = 8.0 * settings.range / ROWS as f64;
    let cut = |study: &Study| study.section(t, at, [across, up], pixel * columns as f64);
    let place = |[x, y]: [f64; 2]| [(x / pixel) as f32 + columns as f32 / 2.0, ROWS as f32 / 2.0 - (y / pixel) as f32];

    let mut picture = Canvas::new(columns, ROWS, Color::rgb([250, 251, 252]));
    let section = cut(study);
    let whole =
        study.section(t, at, [across, up], study.fixed().bvh().bounds().size().length().min(1e3 * settings.range));
    for column in 0..columns {
        let x = (column as f64 + 0.5 - columns as f64 / 2.0) * pixel;
        let [fixed, moving] = [&whole.fixed, &whole.moving].map(|segments| inside::<ROWS>(segments, x, pixel));
        for row in 0..ROWS {
            match (fixed[row], moving[row]) {
                (true, true) => picture.set_pixel(column, row, PENETRATION),
                (false, false) => {}
                (_, moving) => picture.set_pixel(column, row, FILLS[usize::from(moving)]),
            }
        }
    }
    let earlier = before.map(|study| cut(study).fixed).unwrap_or_default();
    for (segments, color) in [(&earlier, CONTACT), (&section.moving, LINE.lit(0.7)), (&section.fixed, Color::INK)] {
        segments.iter().for_each(|segment| picture.line(&segment.map(place), 1.5, color));
    }
    picture.ring(place([0.0; 2]), 22.0, 1.2, Color::FAINT_INK);
    canvas.paste(&picture, 28, TOP as i32);

    let y = TOP + ROWS as f32 + 34.0;
    let mut x = 6.0;
    let names = names.map(|name| LABEL.fitted(name, 220.0));
    let keys = [(FILLS[0], names[0].as_str()), (FILLS[1], names[1].as_str()), (PENETRATION, "both")];
    for (color, name) in keys.into_iter().chain(before.map(|_| (CONTACT, "before"))) {
        x = swatch(&mut canvas, [x + 22.0, y], color, name);
    }
    scale_bar(&mut canvas, [WIDTH as f32 - 28.0, y + 8.0], 180.0, pixel, unit);
    canvas
}

/// Which rows of the column at `x` lie behind the nearest outline above or below them.
fn inside<const ROWS: usize>(segments: &[[[f64; 2]; 2]], x: f64, pixel: f64) -> [bool; ROWS] {
    let crossing = |&[from, to]: &[[f64; 2]; 2]| {
        let y = from[1] + (to[1] - from[1]) * (x - from[0]) / (to[0] - from[0]);
        ((from[0] < x) != (to[0] < x)).then_some((y, if to[0] > from[0] { 1 } else { -1 }))
    };
    let mut crossings: Vec<(f64, i32)> = segments.iter().filter_map(crossing).collect();
    crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
    // An open surface's line may start inside: the count is raised until it is nowhere negative.
    let count = |crossings: &[(f64, i32)]| crossings.iter().map(|crossing| crossing.1).sum::<i32>();
    let lowest = (0..=crossings.len()).map(|passed| count(&crossings[..passed])).min().unwrap_or(0);
    std::array::from_fn(|row| {
        let y = (ROWS as f64 / 2.0 - row as f64 - 0.5) * pixel;
        count(&crossings[..crossings.partition_point(|crossing| crossing.0 < y)]) > lowest
    })
}
