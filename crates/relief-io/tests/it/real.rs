//! Public files, read when `RELIEF_TEST_DATA` names their folder.

use relief_io::Unit::{Degree, Foot, Metre, UsFoot};
use relief_io::{Kind, Surface};

use crate::{open_path, options};

#[test]
#[ignore = "needs RELIEF_TEST_DATA"]
fn real_files_give_their_published_counts_and_units() {
    let folder = std::env::var_os("RELIEF_TEST_DATA").expect("RELIEF_TEST_DATA names the folder of real files");
    let as_stored = options(|options| (options.as_stored, options.keep_noise) = (true, true));
    for (name, count, unit) in [
        ("terrain/ign_flat_698k.laz", 697_721, Some(Metre)),
        ("terrain/ign_21k.copc.laz", 21_172, None),
        ("terrain/ahn3_261k.laz", 260_807, None),
        ("terrain/autzen_trim.laz", 110_000, Some(Foot)),
        ("terrain/mvk-thin.las", 6280, Some(UsFoot)),
        ("terrain/epsg_4326.las", 5380, Some(Degree)),
        ("terrain/isprs_samp53_ground.pcd", 32_989, None),
        ("terrain/scan_source.ply", 69_792, None),
        ("terrain/dem_01.tif", 550 * 505, Some(Metre)),
        ("terrain/montblanc_16bit.png", 647 * 647, None),
        ("terrain/aircraft_trajectory.txt", 14_600, None),
        ("jaws/leftchew_jawPose.raw", 802, None),
        ("jaws/lower.ply", 168_972, None),
        ("levels/zdm2.glb", 58_772, None),
        ("levels/truck_town/town_model.gltf", 30_477, None),
        ("levels/dungeon.obj", 10_133, None),
    ] {
        let input = open_path(&std::path::Path::new(&folder).join(name), &as_stored);
        let (found, metadata) = match input.kind() {
            Kind::Motion => input.motion().map(|(motion, metadata)| (motion.poses().len(), metadata)),
            Kind::Mesh => input.model().map(|(model, metadata)| (model.mesh.faces().len(), metadata)),
            _ => input.surface().map(|(surface, metadata)| match surface {
                Surface::Cloud(points) => (points.len(), metadata),
                _ => (metadata.read as usize, metadata),
            }),
        }
        .unwrap();
        assert_eq!((found, metadata.georeference.unit, metadata.warnings), (count, unit, vec![]), "{name}");
    }
}
