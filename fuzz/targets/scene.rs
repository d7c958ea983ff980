//! Scene files, and the first steps of a game in each that is accepted.
#![no_main]

use relief::geom::{Aabb, Vec3, shapes};
use relief::terrain::HeightGrid;
use relief_io::MeshAsset;
use relief_sim::{Asset, Input, Scene, Session};

fn load(file: &str) -> Result<Asset, String> {
    Ok(match file.rsplit('.').next() {
        Some("png") => HeightGrid::new([0.0; 2], [20.0; 2], 2, vec![0.0, 1.0, 2.0, 0.5]).expect("a grid").into(),
        Some("obj") => MeshAsset::from(shapes::cuboid(Aabb::new(Vec3::ZERO, Vec3::splat(1.0))).expect("a cube")).into(),
        _ => return Err("no such file".into()),
    })
}

relief_fuzz::target!(|bytes| {
    match Scene::parse("a.toml", bytes, |file, _| load(file)) {
        Err(error) => assert!(error.file == "a.toml" && !error.cause.is_empty()),
        Ok(scene) => {
            let mut session = Session::alone(scene.into());
            session.advance(Input::moving([1.0, 0.5]), 0.04).expect("no network");
            assert!(session.me().feet.is_finite());
        }
    }
    relief_fuzz::Corpus::Keep
});
