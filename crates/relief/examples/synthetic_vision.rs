//! From ranges to a list of triangles on screen: `cargo run -p relief --example synthetic_vision`.

use relief::cull::{Budget, Model, SlicedCull, Visible};
use relief::geom::{Camera, Pose, Rotation, Vec3, Window};
use relief::terrain::{Changes, HeightGrid, Palette, Scanner, Thinning};

const SIZE: [usize; 2] = [1280, 720];

/// Stands in for the real ground, which only the range finders get to see.
fn hills() -> Result<HeightGrid, relief::terrain::GridError> {
    let height =
        |sample: u32| 40.0 + 30.0 * (f64::from(sample % 200) / 9.0).sin() * (f64::from(sample / 200) / 7.0).cos();
    HeightGrid::new([0.0, -1000.0], [10.0, 10.0], 200, (0..200 * 200).map(height).collect())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let world = hills()?;
    let palette = Palette::default();
    let mut scanner = Scanner::new(Thinning::default().with_spacing(4.0))?;
    let mut model = Model::new();
    let mut changes = Changes::default();
    let mut cull = SlicedCull::new(15, 10.0);
    let mut visible = Visible::default();
    let mut camera = Camera::new(Pose::IDENTITY, Window::centered(50.0, SIZE)?, SIZE)?;

    for tick in 0..300 {
        // The vehicle flies east. Its frame has x forward, y left and z up.
        let vehicle = Pose::shift(Vec3::new(3.0 * f64::from(tick), 0.0, 150.0));

        // Each range becomes a point, each point a few triangles, and the model follows.
        for beam in 0..50 {
            let down = 10.0 + 12.0 * f64::from(beam / 10);
            let left = 8.0 * f64::from(beam % 10) - 36.0;
            let direction = vehicle.rotation.apply(Rotation::from_angles(0.0, down, left).apply(Vec3::X));
            if let Some(range) = world.first_hit(vehicle.translation, direction, 800.0) {
                scanner.insert_tracked(vehicle.translation + direction * range, &mut changes)?;
                model.follow(scanner.terrain(), &changes, |triangle| Some(palette.shaded(triangle)));
            }
        }

        // A fifteenth of a cull keeps the list of what is in view complete.
        camera = camera.with_pose(vehicle);
        cull.tick(model.tree(), &camera);
        cull.collect(model.tree(), &camera, &Budget::default(), &mut visible);
    }

    // Hand these to any renderer, or let `Model::draw` fill a `Frame` with them.
    println!("{} of {} triangles may be in view; those wholly on screen begin with", visible.len(), model.len());
    let on_screen = |corner: &Vec3| (0..2).all(|axis| (0.0..SIZE[axis] as f64).contains(&corner[axis]));
    let project = |&id: &u32| {
        let [a, b, c] = model.triangle(id)?.0.map(|corner| camera.project(corner).filter(on_screen));
        Some(([a?, b?, c?].map(|corner| [corner.x, corner.y]), model.color(id)))
    };
    let listed: Vec<_> = visible.ids().iter().filter_map(project).collect();
    for (corners, color) in listed.iter().take(10) {
        println!("{corners:6.1?} in {color:?}");
    }
    assert!(listed.len() > 100 && visible.len() < model.len());
    Ok(())
}
