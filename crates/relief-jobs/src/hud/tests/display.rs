use std::fs;
use std::path::Path;

use relief::geom::{Pose, Rotation, Vec3, shapes};
use relief_draw::{Canvas, Color};
use relief_io::{Beam, MeshExport, Texture};

use super::*;
use crate::render::{RenderRequest, render};
use crate::sense::{SenseRequest, sense};
use crate::{Silent, Warnings};

/// A ridge 100 high whose foot is at x = 1500, a path at it 60 up, and the log of that flight.
fn ridge_log(folder: &Path) -> HudRequest {
    let height = |x: f64| 1.0 + (100.0 - (x - 1700.0).abs() / 2.0).max(0.0);
    let mesh = shapes::sheet(41, 3, |x, y| {
        Vec3::new(f64::from(x) * 50.0, f64::from(y) * 900.0 - 900.0, height(f64::from(x) * 50.0))
    });
    let ground = Output::new(folder.join("ground.ply"), &[] as &[&Path]).unwrap();
    ground.write_mesh(&MeshExport::new(&mesh.unwrap())).unwrap();
    fs::write(folder.join("path.csv"), "t,x,y,z\n0,20,0,61\n70,1420,0,61\n").unwrap();
    let mut options = SenseRequest::new(ground.path(), folder.join("path.csv"));
    (options.output, options.rate, options.scanning) = (vec![folder.join("log.csv")], Some(1.0), true);
    assert_eq!(sense(&options, None, &Silent).unwrap().beams, 71 * 17 * 12);
    let mut options = HudRequest::new(folder.join("log.csv"));
    (options.fps, options.view.size) = (0.1, [96, 54]);
    options
}

#[test]
fn a_surveyed_point_lands_on_its_true_pixel_in_each_projection() {
    let vehicle = Pose::new(Rotation::from_angles(12.0, 20.0, 130.0), Vec3::new(5e5, 6e6, 400.0));
    let head = Pose::new(Rotation::from_angles(5.0, 8.0, -15.0), Vec3::new(0.05, 0.04, -0.03));
    let seat = Vec3::new(2.0, 0.4, -0.5);
    let on_board = Vec3::new(14.0, -1.0, -0.9);
    let point = vehicle.apply(on_board);
    let mut flight = Flight::new(&FlightOptions::default()).unwrap();
    for [x, y] in [[0.2, 0.2], [0.2, -0.2], [-0.2, 0.2], [-0.2, -0.2]] {
        flight.take(&beam(0.0, vehicle.translation, point + Vec3::new(x, y, 0.0))).unwrap();
    }
    // Each expected place is where the line from the eye to the point crosses the surface that shows the picture.
    let rest = seat + Vec3::Z * 0.8;
    let glass = Glass::new(Vec3::new(0.7, -0.05, 0.72), [0.5, 0.3]);
    let through_lens = |to: Vec3, width: f64| {
        let focal = 150.0 / 25f64.to_radians().tan();
        [width / 2.0 - focal * to.y / to.x, 150.0 - focal * to.z / to.x]
    };
    let from_head = |left: f64| head.rotation.inverse().apply(on_board - rest - head.translation) - Vec3::Y * left;
    let eye = rest + head.translation;
    let middle = seat + glass.center;
    let on_glass = eye.lerp(on_board, (middle.x - eye.x) / (on_board.x - eye.x)) - middle;
    let cases = [
        (DisplayKind::Monitor, None, vec![through_lens(on_board - rest, 400.0)]),
        (DisplayKind::Glass(glass), None, vec![[200.0 - on_glass.y / 0.5 * 400.0, 150.0 - on_glass.z / 0.3 * 300.0]]),
        (DisplayKind::Head, None, vec![through_lens(from_head(0.0), 400.0)]),
        (
            DisplayKind::Head,
            Some(0.3),
            vec![through_lens(from_head(0.15), 200.0), through_lens(from_head(-0.15), 200.0)],
        ),
    ];
    for (projection, stereo, expected) in cases {
        let set = |options: &mut DisplayOptions| {
            (options.rig.projection, options.rig.stereo, options.rig.seat) = (projection, stereo, seat);
            (options.rig.eye_height, options.view.transparent, options.opacity) = (0.8, true, Some(1.0));
        };
        let picture = picture(&flight, vehicle, screen(set, head));
        let width = 400 / expected.len();
        for (eye, [x, y]) in expected.into_iter().enumerate() {
            let pixels = (0..width).flat_map(|x| (0..300).map(move |y| [x, y]));
            let marked: Vec<_> = pixels.filter(|&[x, y]| picture.pixel(eye * width + x, y).0[3] == 255).collect();
            let mean = |k: usize| marked.iter().map(|pixel| pixel[k] as f64 + 0.5).sum::<f64>() / marked.len() as f64;
            assert!((mean(0) - x).hypot(mean(1) - y) < 0.5, "{projection:?}: {} {} is not {x} {y}", mean(0), mean(1));
        }
    }
}

#[test]
fn the_flight_path_marker_rings_the_direction_of_travel() {
    let mut flight = Flight::new(&FlightOptions::default()).unwrap();
    for time in [-1.0, 0.0] {
        flight.take(&Reading::Pose(time, Pose::shift(Vec3::new(10.0, -3.0, -1.5) * time))).unwrap();
    }
    let picture = picture(&flight, Pose::IDENTITY, screen(|options| options.symbols = true, Pose::IDENTITY));
    let focal = 150.0 / 25f64.to_radians().tan();
    let radius = 5.0;
    for [right, down] in [[radius, 0.0], [-radius, 0.0], [0.0, radius], [0.0, -radius]] {
        let [red, green, ..] =
            picture.pixel((200.0 + 0.3 * focal + right) as usize, (150.0 + 0.15 * focal + down) as usize).0;
        assert!(green > 170 && red < 110);
    }
}

#[test]
fn ground_is_red_yellow_or_green_by_its_depth_below_and_unknown_elsewhere() {
    let flight = surveyed(|_| 1.0);
    let look_down = |x: f64, height: f64| {
        let pose = Pose::new(Rotation::about(Vec3::Y, 90.0), Vec3::new(x, 0.0, 1.0 + height));
        let [red, green, blue, _] = picture(&flight, pose, screen(|_| {}, Pose::IDENTITY)).pixel(200, 150).0;
        (red > 140, green > 140, blue > red.max(green))
    };
    assert_eq!(
        [29.0, 31.0, 299.0, 301.0].map(|height| look_down(300.0, height)).map(|(red, green, _)| [red, green]),
        [[true, false], [true, true], [true, true], [false, true]]
    );
    assert_eq!(look_down(-50.0, 400.0), (false, false, true));
}

#[test]
fn a_gap_between_sensed_points_is_unknown() {
    let mut flight = surveyed(|_| 0.0);
    flight.take(&beam(-99.0, Vec3::new(900.0, 0.0, 50.0), Vec3::new(1000.0, 0.0, 0.0))).unwrap();
    for time in [0.0, 1.0] {
        flight.take(&Reading::Pose(time, Pose::shift(Vec3::new(390.0 + 10.0 * time, 1.0, 50.0)))).unwrap();
    }
    let instruments = flight.instruments(1.0, flight.now().unwrap().1);
    assert!((instruments.unsensed_in.unwrap() - 20.0).abs() < 0.3);
    assert_eq!((instruments.clearance, instruments.impact), (Some(50.0), None));
}

#[test]
fn the_sky_is_plain_only_where_the_highest_beam_passed_over_the_ground() {
    let is_hatched = |beams: &[(f64, Option<f64>)]| {
        let mut flight = Flight::new(&FlightOptions::default()).unwrap();
        for &(rise, range) in beams {
            let direction = Vec3::new(1.0, 0.0, rise).normalized().unwrap();
            flight.take(&Reading::Beam(Beam::new(0.0, Pose::IDENTITY, direction, range))).unwrap();
        }
        let picture = picture(&flight, Pose::IDENTITY, screen(|_| {}, Pose::IDENTITY));
        [196, 296].map(|x| (x..x + 8).any(|x| picture.pixel(x, 40).0[2].abs_diff(picture.pixel(x + 1, 40).0[2]) > 9))
    };
    assert_eq!(is_hatched(&[(0.2, None), (0.1, Some(900.0))]), [false, true]);
    assert_eq!(is_hatched(&[(0.1, None), (0.2, Some(900.0))]), [true, true]);
    assert_eq!(is_hatched(&[(-0.1, None)]), [true, true]);
}

#[test]
fn grid_lines_stay_on_the_ground_as_the_vehicle_moves() {
    let (flight, focal) = (surveyed(|_| 1.0), 150.0 / 25f64.to_radians().tan());
    for y in [3.0, 11.0] {
        let pose = Pose::new(Rotation::about(Vec3::Y, 90.0), Vec3::new(304.0, y, 401.0));
        let picture = picture(&flight, pose, screen(|options| options.grid = true, Pose::IDENTITY));
        let darkest = (190..220).min_by_key(|&x| picture.pixel(x, 150).0[1]).unwrap();
        assert_eq!(darkest, (200.0 + y / 400.0 * focal) as usize);
    }
}

#[test]
fn only_what_lies_under_a_boat_is_water() {
    let is_blue = |flight: &Flight| {
        flight.model().color(flight.scanner().terrain().triangles().next().unwrap().0.slot() as u32)[2] > 150
    };
    let mut flight = surveyed(|_| -20.0);
    assert!(!is_blue(&flight));
    flight.take(&Reading::Vehicle(Vehicle::Boat)).unwrap();
    assert!(is_blue(&flight));
}

#[test]
fn the_map_has_north_up_and_shows_returns_that_make_no_triangle() {
    let mut flight = Flight::new(&FlightOptions::default()).unwrap();
    for (time, north) in [(0.0, 0.0), (1.0, 20.0)] {
        flight.take(&beam(time, Vec3::new(0.0, north, 400.0), Vec3::new(30.0, north, 0.0))).unwrap();
    }
    let view = flight.map_view(Vec3::ZERO, [200, 200], Some(100.0));
    let map = flight.map(&flight.present().unwrap(), &view, true);
    let [sensed, unknown, track] = [[160, 60], [160, 140], [100, 85]].map(|[x, y]| map.pixel(x, y).0);
    assert!(sensed[1] > 200 && unknown[1] < 80 && track[0] > track[1] + 40, "{sensed:?} {unknown:?} {track:?}");

    let mut flight = surveyed(|x| x / 2.0);
    let instruments = flight.instruments(-100.0, Pose::shift(Vec3::new(300.0, 0.0, 320.0)));
    let view = flight.map_view(instruments.pose.translation, [320, 200], Some(400.0));
    let [green, yellow, red] = [15, 200, 307].map(|x| flight.map(&instruments, &view, true).pixel(x, 120).0);
    assert!(green[1] > green[0] && yellow[1] > 2 * yellow[2] && red[0] / 3 > red[1], "{green:?} {yellow:?} {red:?}");
    flight.take(&Reading::Vehicle(Vehicle::Boat)).unwrap();
    assert!(flight.chart("bay").unwrap().width() > 1200);
}

#[test]
fn a_renderer_that_applies_the_changes_has_the_terrain() {
    let (mut flight, mut copy, mut random) = (surveyed(|_| 0.0), vec![None; 4000], relief::random::Random::new(1));
    for round in 0..50 {
        flight.take(&beam(0.0, Vec3::Z * 900.0, random.point(0.0, 90.0))).unwrap();
        let mut count = 0;
        flight.drain_changes(|slot, facet| (copy[slot], count) = (facet, count + 1));
        assert!(round == 0 || count < 20);
    }
    assert_eq!(copy.iter().flatten().count(), flight.scanner().terrain().triangle_count());
    for (id, triangle) in flight.scanner().terrain().triangles() {
        assert!(copy[id.slot()].unwrap().triangle.centroid().distance(triangle.centroid()) < 1e-3);
    }
}

#[test]
fn a_log_gives_frames_alerts_and_a_mesh_to_resume() {
    let folder = tempfile::tempdir().unwrap();
    let mut options = ridge_log(folder.path());
    options.output = ["frames/", "all.apng", "last.png", "seen.ply"].map(|name| folder.path().join(name)).into();
    let flown = hud(&options, &Silent).unwrap();
    assert_eq!(
        (flown.frames, folder.path().join("frames").read_dir().unwrap().count()),
        (8, 9),
        "eight frames and their ledger"
    );
    assert_eq!(fs::read(folder.path().join("frames/000007.png")).unwrap(), fs::read(&options.output[2]).unwrap());
    // The face is met at x = 1620, at t = 80.
    assert!(
        matches!(flown.alerts[..], [first, second] if (first.t - 20.0).abs() <= 3.0 && (second.t - 50.0).abs() <= 1.0)
    );
    assert!((flown.min_clearance.unwrap() - 60.0).abs() < 0.5);

    fs::write(folder.path().join("log.csv"), "t,x,y,z,qx,qy,qz,qw,dx,dy,dz,range\n0,-9,0,9,0,0,0,1,0,0,-1,8\n")
        .unwrap();
    options.resume = options.output.pop().map(Data::from);
    assert_eq!(hud(&options, &Silent).unwrap().kept, flown.kept + 1);
}

#[test]
fn cancelling_still_writes_the_mesh() {
    struct Impatient;
    impl Observer for Impatient {
        fn is_cancelled(&self) -> bool {
            true
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let mut options = ridge_log(folder.path());
    options.output = vec![folder.path().join("seen.ply")];
    assert!(hud(&options, &Impatient).unwrap().read < 100 && options.output[0].exists());
}

#[test]
fn frames_are_dropped_while_the_source_is_ahead_and_a_long_silence_is_cut() {
    let folder = tempfile::tempdir().unwrap();
    let mut flight = Flight::new(&FlightOptions::default()).unwrap();
    let mut screen = screen(|options| options.view.size = [8, 8], Pose::IDENTITY);
    let mut film = Film::new(2.0, vec![folder.path().into()], Vec::new(), &screen, false).unwrap();
    for (time, is_ahead) in [(0.0, false), (2.0, false), (5.0, true), (1e9, false), (f64::INFINITY, false)] {
        film.advance((&flight, &mut screen), (time, Some(Pose::IDENTITY)), &|| is_ahead, &|| false).unwrap();
        flight.take(&Reading::Pose(time, Pose::IDENTITY)).unwrap();
    }
    assert_eq!((film.frames, film.dropped), (6, 6));
}

#[test]
fn the_display_lies_over_each_background_in_turn() {
    let (folder, flight) = (tempfile::tempdir().unwrap(), surveyed(|_| 0.0));
    for (name, red) in [("9.png", 9), ("10.png", 10)] {
        fs::write(folder.path().join(name), Canvas::new(8, 6, Color::rgb([red, 0, 0])).png()).unwrap();
    }
    let mut screen = screen(|options| options.background = Some(folder.path().into()), Pose::IDENTITY);
    let instruments = flight.instruments(-100.0, Pose::shift(Vec3::Z * 20.0));
    let pictures = [0, 1, 2].map(|number| screen.draw(&flight, &instruments, number).unwrap());
    assert_eq!(pictures.each_ref().map(|picture| picture.pixel(200, 50).0[0]), [9, 10, 10]);
    assert!(pictures[0].pixel(200, 250).0[0] > 90);
}

#[test]
fn render_draws_what_is_in_view_and_warns_of_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let warnings = Warnings::default();
    ridge_log(folder.path());
    let mut options = RenderRequest::new([folder.path().join("ground.ply")]);
    options.shot.output = vec![folder.path().join("view.png")];
    (options.view.size, options.view.transparent) = ([40, 30], true);
    assert_eq!(render(&options, &warnings).unwrap().triangles_drawn, 160);
    let rgba = Texture::read(&options.shot.output[0]).unwrap().rgba;
    assert_eq!((rgba[3], rgba[4 * (15 * 40 + 20) + 3], warnings.take().len()), (0, 255, 0));
    (options.shot.eye, options.shot.at) = (Some(Vec3::Z * 5000.0), Some(Vec3::Z * 6000.0));
    assert_eq!((render(&options, &warnings).unwrap().triangles_drawn, warnings.take().len()), (0, 1));
}
