use relief::geom::{Camera, shapes};

use super::*;

const SAMPLE: &str = include_str!("../../tests/samples/version-1.toml");

fn parse(text: &str) -> Result<Scene, SceneError> {
    Scene::parse("level.toml", text.as_bytes(), |file, how| match file {
        "ground.png" => Ok(HeightGrid::new([0.0; 2], [how.pixel_size.unwrap(); 2], 3, vec![2.0; 9]).unwrap().into()),
        "cube.obj" => Ok(MeshAsset::from(shapes::cuboid(Aabb::new(Vec3::ZERO, Vec3::splat(1.0))).unwrap()).into()),
        _ => Err("there is no such file".into()),
    })
}

#[test]
fn the_first_version_still_means_the_same_here_and_after_a_trip() {
    let read = parse(SAMPLE).unwrap();
    for scene in [&read, &Scene::unpack(&read.pack().unwrap()).unwrap()] {
        let world = scene.world();
        let reach = |from: [f64; 3], way| world.cast_ray(from.into(), way, 99.0, Scene::SOLID).map(|at| at.hit.share);
        let solids = [([9.0, 0.0, 4.0], Vec3::Y), ([8.75, 0.0, 2.2], Vec3::Y), ([0.0, 1.5, 3.0], -Vec3::X)];
        assert_eq!(solids.map(|(from, way)| (reach(from, way).unwrap() * 1e6).round() / 1e6), [4.0, 3.0, 9.0]);
        assert_eq!(reach([0.5, 0.0, 4.0], -Vec3::Y), None);
        let area = world.area_at(Vec3::new(9.0, 1.0, 3.0)).unwrap();
        assert_eq!((world.building_name(world.building_of(area)), world.area_name(area)), ("barn", "stall"));
        assert_eq!(scene.spawns(), [Spawn { position: Vec3::new(1.0, 2.0, 2.0), heading: 180.0 }]);
        assert_eq!((scene.name(), scene.props().len(), scene.creatures.len()), ("Every key", 5, 2));
        assert_eq!((scene.body().radius, scene.speed(), scene.shoots()), (0.35, 6.0, false));
    }
}

#[test]
fn what_can_sway_into_view_is_not_culled() {
    let in_view = |text: &str| {
        let at = Vec3::new(2.9, -9.5, 7.0);
        let mut found = Vec::new();
        let camera = Camera::looking(at + Vec3::Y * 3.0, at, 1.0, [9, 9]).unwrap();
        parse(text).unwrap().props_in_view(&camera.frustum(), &mut found);
        found.contains(&4)
    };
    let small = SAMPLE.replace("position = [0, -10]", "position = [0, -10, 6]").replace("[1, 1, 5]", "1");
    assert!(in_view(&small) && !in_view(&small.replace("amplitude = 2", "amplitude = 0")));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let mistakes = [
        ("version = 1", "version = 2", "version 2"),
        ("pixel_size = 20.0", "pixelsize = 20.0", "unknown key \"pixelsize\""),
        ("max = [4.2, 2, 3]", "max = [3.2, 2, 3]", "inverted"),
        ("radius = 0.25", "radius = -1", "above zero"),
        ("center = [0, 10, 2]", "center = [0, 10, 2, 1]", "3 numbers"),
        ("position = [1, 2]", "position = [100, 2]", "no terrain"),
        ("velocity = [0, 0, 5]", "velocity = [0, nan, 5]", "NaN"),
        ("color = \"#b5651d\"", "color = \"brown\"", "no colour"),
        ("\"ground.png\"", "\"lost.png\"", "no such file"),
        ("[1, 1, 5]", "[1, -1, 5]", "negative factor -1"),
        ("[[spawn]]", "[[spawns]]", "unknown key \"spawns\""),
    ];
    for (right, wrong, cause) in mistakes {
        let error = parse(&SAMPLE.replace(right, wrong)).unwrap_err();
        assert_eq!(error.line, SAMPLE.lines().position(|line| line.contains(right)).map(|at| at + 1), "{error}");
        assert!(error.to_string().starts_with("level.toml, line ") && error.cause.contains(cause), "{error}");
    }
    assert!(parse("").unwrap_err().cause.contains("nothing to stand on"));
}

#[test]
fn a_scene_without_spawns_gets_one_on_its_floor() {
    let scene = parse("[outdoors]\nboxes = [{ min = [0, 0, 0], max = [9, 9, 1] }]").unwrap();
    assert!(scene.spawns()[0].position.distance(Vec3::new(4.5, 4.5, 1.0)) < 1.0);
}

#[test]
fn a_mover_follows_its_path_as_written_and_a_senseless_one_is_named_with_its_line() {
    let text = "[[mover]]\nfile = 'cube.obj'\nrepeat = 'stop'\npath = [\n{ t = 1, position = [0, 0, 0] },\n\
                { t = 3, position = [8, 0, 0], turn = 720 },\n]";
    for (repeat, xs) in
        [("stop", [0.0, 1.0, 8.0, 8.0]), ("loop", [0.0, 1.0, 0.0, 3.0]), ("bounce", [0.0, 1.0, 6.0, 1.0])]
    {
        let scene = parse(&text.replace("stop", repeat)).unwrap();
        for (seconds, x) in [0.5, 1.25, 3.5, 4.75].into_iter().zip(xs) {
            let pose = scene.mover_props(seconds).next().unwrap().pose;
            let (sin, cos) = f64::to_radians(90.0 * x).sin_cos();
            assert!(pose.apply(Vec3::X).distance(Vec3::new(x + cos, sin, 0.0)) < 1e-9, "{repeat} at {seconds}");
        }
    }
    for (right, wrong, line, cause) in
        [("t = 3", "t = 1", 6, "must rise"), ("stop", "often", 3, "often"), ("file = 'cube.obj'", "", 1, "no shape")]
    {
        let error = parse(&text.replace(right, wrong)).unwrap_err();
        assert!(error.line == Some(line) && error.cause.contains(cause), "{error}");
    }
}
