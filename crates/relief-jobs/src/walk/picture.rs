//! Tracks drawn on a plan of their scene, or the walkers seen from a position in it.

use std::collections::BTreeMap;

use relief::geom::{Aabb, Camera, Mesh, Sphere, Triangle, Vec3, Window, shapes};
use relief::terrain::Palette;
use relief_draw::view::{self, Backdrop, Stage, Style};
use relief_draw::{Align, Canvas, Color, Text, legend};
use relief_sim::Scene;

use super::request::WalkRequest;
use super::result::Tracks;
use crate::render::paint;
use crate::{Error, Result};

const WIDTH: usize = 1280;
const FOOTER: usize = 52;
/// The most places along one move at which the track is marked.
const MOST_MARKS: f64 = 200.0;
const TRACK: Color = Color::rgb([214, 48, 49]);
const START: Color = Color::rgb([32, 94, 214]);
const GOAL: Color = Color::rgb([24, 150, 82]);
const CLOTHES: [[u8; 3]; 6] =
    [[214, 64, 58], [240, 164, 44], [52, 116, 214], [246, 240, 226], [142, 84, 196], [28, 160, 164]];

pub(super) fn draw(scene: &Scene, tracks: &Tracks, request: &WalkRequest, unit: Option<&str>) -> Result<Canvas> {
    // Whoever falls off the world would stretch the picture without end.
    let room = scene.world().bounds().grown(10.0 * tracks.body.height);
    let goal = tracks.errand.as_ref().map(|errand| &errand.goal);
    let walked = Aabb::around(tracks.paths.iter().flatten().chain(goal).map(|feet| feet.max(room.min).min(room.max)));
    match request.eye {
        Some(eye) => in_perspective(scene, tracks, eye, request.at.unwrap_or(walked.center())),
        None => plan(scene, tracks, walked, unit.unwrap_or("")),
    }
    .map_err(Error::invalid)
}

type Drawn = std::result::Result<Canvas, relief::geom::CameraError>;

fn in_perspective(scene: &Scene, tracks: &Tracks, eye: Vec3, at: Vec3) -> Drawn {
    let mut stage = Stage::default();
    let radius = tracks.body.radius;
    let height = tracks.body.height;
    paint::add_scene(scene, tracks.seconds, &Palette::default(), &mut stage, |_| true);
    let ball = shapes::sphere(Vec3::ZERO, 1.0, if tracks.paths.len() > 5000 { 2 } else { 6 }).unwrap_or_default();
    let mut add = |center: Vec3, across: f64, up: f64, color: [u8; 3]| {
        let vertices = ball.vertices().iter().map(|v| center + Vec3::new(v.x * across, v.y * across, v.z * up));
        stage.add(&Mesh::new(vertices.collect(), ball.faces().to_vec()).unwrap_or_default(), |_, _| color);
    };
    let dressed = tracks.paths.iter().zip(CLOTHES.iter().cycle()).enumerate();
    for (_, (path, &color)) in dressed.filter(|&(number, _)| !tracks.has_left(number)) {
        let feet = path[path.len() - 1];
        let head = 0.6 * radius;
        add(feet + Vec3::Z * (height / 2.0 - head), radius, height / 2.0 - 0.5 * head, color);
        add(feet + Vec3::Z * (height - head), head, head, [226, 180, 146]);
    }
    if let [path] = &tracks.paths[..] {
        let along = |leg: &[Vec3]| {
            let [from, to] = [leg[0], leg[1]];
            let count = (2.0 * from.distance(to) / radius).clamp(1.0, MOST_MARKS) as usize;
            (0..count).map(move |nth| from.lerp(to, nth as f64 / count as f64))
        };
        let mut marks: Vec<Vec3> = path.windows(2).flat_map(along).collect();
        marks.dedup_by(|next, kept| next.distance(*kept) < radius);
        marks.into_iter().for_each(|feet| add(feet, radius / 3.0, radius / 3.0, CLOTHES[0]));
    }
    let style = Style::default().with_haze(2.5 * stage.bounds().size().length());
    let near = Sphere::new(at, 2.0 * eye.distance(at));
    view::sunlit(&stage.model(), &Camera::looking(eye, at, 45.0, [WIDTH, 720])?, &style, near)
}

fn plan(scene: &Scene, tracks: &Tracks, walked: Aabb, unit: &str) -> Drawn {
    let body = tracks.body;
    let bounds = scene.world().bounds().union(walked);
    let margin = (0.1 * walked.size().x.max(walked.size().y)).max(4.0 * body.height);
    let shown = Aabb::new(walked.grown(margin).min.max(bounds.min), walked.grown(margin).max.min(bounds.max));
    let size = shown.grown(0.03 * shown.size().max_element() + body.radius).size();
    let height = (WIDTH as f64 * size.y / size.x).clamp(480.0, 1100.0) as usize;
    let pixel = (size.x / WIDTH as f64).max(size.y / height as f64);
    let right = pixel * WIDTH as f64 / 2.0;
    let top = pixel * height as f64 / 2.0;
    let eye = Vec3 { z: bounds.max.z + 1.0, ..shown.center() };
    let window = Window { left: -right, right, bottom: -top, top };
    let camera = Camera::parallel(Camera::aim(eye, eye - Vec3::Z)?, window, [WIDTH, height])?;
    let on_paper =
        |p: Vec3| [(p.x - eye.x + right) / pixel, (eye.y - p.y + top) / pixel].map(|at| at.clamp(-1e5, 1e5) as f32);

    // Like an architect's plan, it leaves out what is overhead and inks the walls, at the level of the nearest walker.
    let above_terrain = |p: Vec3| p.z - scene.world().ground().height(p.x, p.y).unwrap_or(0.0);
    let count: usize = tracks.paths.iter().map(Vec::len).sum();
    let samples = tracks.paths.iter().flatten().step_by(count.div_ceil(300)).filter(|feet| feet.z >= bounds.min.z);
    let samples: Vec<_> = samples.map(|&feet| (feet, above_terrain(feet))).collect();
    let mut stage = Stage::default();
    let mut walls = Vec::new();
    paint::add_scene(scene, tracks.seconds, &Palette::default(), &mut stage, |face| {
        let around = face.bounds();
        let middle = face.centroid();
        let aside = (around.center() - eye).abs() - around.size() * 0.5;
        if aside.x > right || aside.y > top {
            return false;
        }
        let apart = |(feet, _): &&(Vec3, f64)| around.distance_squared(Vec3 { z: middle.z, ..*feet });
        let nearest = samples.iter().min_by(|a, b| apart(a).total_cmp(&apart(b)));
        let Some(level) = nearest.map(|(_, raised)| middle.z - above_terrain(middle) + raised) else { return true };
        let normal = face.area_normal();
        if normal.z.abs() < body.slope.to_radians().cos() * normal.length() {
            walls.extend(section(face, level + body.step + body.radius / 2.0));
        }
        around.min.z < level + body.height
    });
    let mut canvas =
        view::picture(&stage.model(), &camera, &Style::default().with_backdrop(Backdrop::Plain(Color::PAPER)));
    canvas.rectangle([0.0; 2], [WIDTH as f32, height as f32], Color::PAPER.with_opacity(70));
    walls.into_iter().for_each(|wall| canvas.line(&wall.map(on_paper), 1.8, Color::INK));

    let single = tracks.paths.len() == 1;
    let dot = (body.radius / pixel) as f32;
    let mut ends = Vec::new();
    for (number, path) in tracks.paths.iter().enumerate() {
        let mut points: Vec<_> = path.iter().copied().map(on_paper).collect();
        let first = points[0];
        let last = points[points.len() - 1];
        points.dedup_by(|next, kept| (next[0] - kept[0]).hypot(next[1] - kept[1]) < 0.5);
        if single {
            canvas.line(&points, 5.5, Color::PAPER.with_opacity(200));
            canvas.line(&points, 2.5, TRACK);
            for (position, color) in [(first, START), (last, TRACK)] {
                canvas.disc(position, dot.max(6.0) + 2.0, Color::PAPER);
                canvas.disc(position, dot.max(6.0), color);
            }
        } else {
            // A longer leap is one that fell off and began again.
            let leap = (40.0 * dot).max(4.0) * 4.0;
            let runs = points.chunk_by(|a, b| (a[0] - b[0]).hypot(a[1] - b[1]) < leap);
            runs.for_each(|run| canvas.line(run, 1.2, TRACK.with_opacity(110)));
            ends.extend((!tracks.has_left(number)).then_some(last));
        }
    }
    for end in ends {
        canvas.disc(end, dot.max(1.8), if tracks.errand.is_some() { START } else { TRACK });
    }
    if let Some(errand) = &tracks.errand {
        canvas.ring(on_paper(errand.goal), dot.max(6.0) + 6.0, 3.5, GOAL);
    }

    if let [path] = &tracks.paths[..] {
        let text = Text::new(15.0).bold().align(Align::Center).halo(Color::PAPER);
        let mut named = Vec::new();
        for (name, feet) in visits(scene, path, body.height) {
            let [x, y] = on_paper(feet);
            let half = text.width(name) / 2.0;
            if named
                .iter()
                .all(|&[at_x, at_y, other]: &[f32; 3]| (at_x - x).abs() > half + other || (at_y - y).abs() > 20.0)
            {
                text.draw(&mut canvas, [x, y], name);
                named.push([x, y, half]);
            }
        }
    }

    let mut page = Canvas::new(WIDTH, height + FOOTER, Color::PAPER);
    let baseline = (height + FOOTER / 2) as f32;
    page.paste(&canvas, 0, 0);
    let keys = if single {
        &[(START, "start"), (TRACK, "track and end")][..]
    } else if tracks.errand.is_some() {
        &[(TRACK, "tracks"), (START, "those who have not left")][..]
    } else {
        &[(TRACK, "characters and their last 3 seconds")]
    };
    let keys = keys
        .iter()
        .chain(tracks.errand.as_ref().map(|_| &(GOAL, "goal")))
        .chain(&[(Color::INK, "too high to step onto")]);
    keys.fold(20.0, |x, &(color, label)| legend::swatch(&mut page, [x, baseline], color, label) + 24.0);
    legend::scale_bar(&mut page, [WIDTH as f32 - 20.0, baseline + 12.0], 240.0, pixel, unit);
    Ok(page)
}

/// The name of each area that a path enters, with the middle of its first visit there.
fn visits<'a>(scene: &'a Scene, path: &[Vec3], height: f64) -> Vec<(&'a str, Vec3)> {
    let world = scene.world();
    let mut visits = BTreeMap::new();
    let positions: Vec<_> = path.iter().map(|&feet| (world.area_at(feet + Vec3::Z * (height / 2.0)), feet)).collect();
    for visit in positions.chunk_by(|a, b| a.0 == b.0) {
        visits.entry(visit[0].0).or_insert_with(|| Aabb::around(visit.iter().map(|position| position.1)).center());
    }
    visits.into_iter().filter_map(|(area, middle)| Some((world.area_name(area?), middle))).collect()
}

/// Where a face crosses the level plane at `z`.
fn section(face: &Triangle, z: f64) -> Option<[Vec3; 2]> {
    let crossing = face.edges().into_iter().filter(|[a, b]| (a.z < z) != (b.z < z));
    let mut points = crossing.map(|[a, b]| a.lerp(b, (z - a.z) / (b.z - a.z)));
    Some([points.next()?, points.next()?])
}
