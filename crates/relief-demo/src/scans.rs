//! Loose scans brought into occlusion by two buccal scans, and the wear between two visits.

use relief::geom::{Mesh, Pose, Rotation, Vec3};
use relief::index::Bvh;
use relief::random::Random;
use relief_draw::legend::{measure, percent, quantity};
use relief_io::MeshExport;
use relief_jobs::align::{AlignRequest, align};
use relief_jobs::compare::{CompareRequest, compare};
use relief_jobs::occlude::{OccludeRequest, occlude};
use relief_jobs::{Error, Result};

use crate::folder::DemoFolder;
use crate::page::Section;
use crate::teeth;

/// A scanner's noise, to either side.
const NOISE: f64 = 0.006;

/// Somewhere, as a scanner's files are.
fn anywhere(seed: u64) -> Pose {
    let mut random = Random::new(seed);
    Pose::new(Rotation::about(random.direction(), random.between(60.0, 180.0)), random.point(-60.0, 60.0))
}

/// Vertices in one place get the same noise, so that no seam opens.
fn scanned(vertices: impl Iterator<Item = Vec3>, faces: Vec<[u32; 3]>, pose: Pose) -> Result<Mesh> {
    let noisy = |point: Vec3| point + Random::new((point.x + 3.0 * point.y).to_bits()).point(-NOISE, NOISE);
    let to_micrometres = |point: Vec3| Vec3::from(point.to_array().map(|length| (length * 1e3).round() / 1e3));
    Mesh::new(vertices.map(|point| to_micrometres(pose.apply(noisy(point)))).collect(), faces).map_err(Error::invalid)
}

/// What is seen of the premolars and molars of both jaws from the right (1) or the left (−1).
fn buccal_scan(both: &Bvh, side: f64, pose: Pose) -> Result<Mesh> {
    let mesh = both.mesh();
    let outward = Vec3::new(0.9 * side, 0.44, 0.0);
    let is_seen = |face: usize| {
        let middle = mesh.triangle(face).centroid();
        let is_in_field = side * middle.x > 12.0 && (-12.0..13.0).contains(&middle.y) && middle.z.abs() < 8.0;
        is_in_field
            && mesh.triangle(face).area_normal().dot(outward) > 0.0
            && both.first_hit(middle + outward * 0.02, outward, f64::INFINITY).is_none()
    };
    let faces = (0..mesh.faces().len()).filter(|&face| is_seen(face)).map(|face| mesh.faces()[face]);
    scanned(mesh.vertices().iter().copied(), faces.collect(), pose)
}

pub(super) fn occlusion(folder: &DemoFolder) -> Result<Section> {
    let [upper, lower] = teeth::jaws().map_err(Error::invalid)?;
    folder.write_mesh("upper.ply", &upper)?;
    folder.write_mesh("lower.ply", &lower)?;
    let loose = lower.posed(anywhere(1));
    let names = teeth::lower_names(&lower);
    folder.output("loose.obj")?.write_mesh(&MeshExport::new(&loose).with_named_parts(&names))?;
    let mut both = upper;
    both.append(&lower);
    let both = Bvh::new(both);
    folder.write_mesh("bite-left.stl", &buccal_scan(&both, -1.0, anywhere(2))?)?;
    folder.write_mesh("bite-right.stl", &buccal_scan(&both, 1.0, anywhere(3))?)?;
    write_later_visit(folder, &lower)?;

    let mut request = AlignRequest::new(folder.path("upper.ply"), folder.path("bite-right.stl"));
    request.unit_name = Some("mm".into());
    request.output = folder.paths(&["aligned.png"]);
    let bite = align(&request, folder.observer)?;
    let mut request = OccludeRequest::new(folder.path("upper.ply"), folder.path("loose.obj"));
    request.bite = folder.paths(&["bite-left.stl", "bite-right.stl"]).into_iter().map(Into::into).collect();
    request.unit_name = Some("mm".into());
    request.output = folder.paths(&["closed.obj", "closed.png"]);
    let closed = occlude(&request, folder.observer)?;
    let error =
        lower.vertices().iter().zip(closed.lower.vertices()).map(|(&old, &new)| old.distance(new)).fold(0.0, f64::max);

    let text = "A scanner leaves each jaw in coordinates of its own, and two small scans of the closed teeth from the \
                side. Each of those finds its place on both jaws, from no hint at all, and so brings the lower to the upper.";
    Ok(Section::new("How do these scans fit together?", text)
        .fact(percent(bite.overlap), "of a bite lies on the upper jaw")
        .fact(quantity(error, "mm"), "from the true bite, at most")
        .fact(closed.parts.len(), "lower teeth in contact")
        .figure("aligned.png", "One bite scan on the upper jaw. It is mottled where it fits, and the rest is the lower teeth.")
        .figure("closed.png", "The upper jaw's contacts, once the lower one is in place.")
        .command("relief align upper.ply bite-right.stl --unit-name mm -o aligned.png")
        .command("relief occlude upper.ply loose.obj --bite bite-left.stl --bite bite-right.stl --unit-name mm -o closed.obj -o closed.png")
        .files(&["loose.obj", "bite-left.stl", "bite-right.stl", "closed.obj"]))
}

/// The lower jaw with its cusps ground down, more on the right, and with a filling in the left first molar.
fn write_later_visit(folder: &DemoFolder, lower: &Mesh) -> Result<()> {
    let changed = |&point: &Vec3| {
        let level = 0.75 - 0.2 * (point.x / 20.0).tanh() + 0.7 * (point.y / 20.0).max(0.0);
        let filling = 0.35 * (-(point.distance(Vec3::new(-24.2, -4.1, -0.6)) / 2.0).powi(4)).exp();
        Vec3 { z: point.z.min(level) + filling, ..point }
    };
    folder.write_mesh("later.ply", &scanned(lower.vertices().iter().map(changed), lower.faces().to_vec(), anywhere(4))?)
}

pub(super) fn wear(folder: &DemoFolder) -> Result<Section> {
    let mut request = CompareRequest::new(folder.path("closed.obj"), folder.path("later.ply"));
    request.align = true;
    request.unit_name = Some("mm".into());
    request.output = folder.paths(&["wear.png", "wear.html"]);
    let wear = compare(&request, folder.observer)?;
    let figures = wear.figures.ok_or_else(|| Error::invalid("the demo's two visits do not fit"))?;
    let worn = wear.regions.iter().map(|named| named.region).filter(|region| region.depth < 0.0);

    let text = "The same jaw is scanned again years later. It is laid on the first scan by what has not changed, and \
                each place shows what it has lost or gained. The report turns in 3D and flies to each region.";
    Ok(Section::new("How much has it worn?", text)
        .fact(quantity(-figures.min, "mm"), "lost at the deepest")
        .fact(measure(worn.clone().map(|region| region.volume).sum(), "mm", '³'), "worn away")
        .fact(worn.count(), "facets")
        .figure("wear.png", "Green has not changed. Blue is worn, and orange is a new filling.")
        .command("relief compare closed.obj later.ply --align --unit-name mm -o wear.png -o wear.html")
        .files(&["wear.html", "later.ply"]))
}
