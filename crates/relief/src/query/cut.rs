//! Cutting a face where other faces pass through it, by a binary space partition in its plane.
//!
//! The cuts are made in a plane lifted a little off the face. A face that lies on it then makes no cut, while the walls
//! around that face do, and a piece's side can be asked at a point that is on no surface.

use crate::geom::{ConvexPolygon, Triangle, Vec3};

/// A piece with more cuts than this is halved first. A round outline would else be peeled one cut at a time.
const CROWDED: usize = 12;

/// A cut in the face with this index.
pub(super) type Cut = (u32, [Vec3; 2]);

/// Where `cutter` passes through `face`, lifted by `lift` along its normal.
pub(super) fn crossing(face: &Triangle, lift: f64, cutter: &Triangle) -> Option<[Vec3; 2]> {
    let normal = face.area_normal().normalized()?;
    let height = |point: Vec3| normal.dot(point - face.0[0]) - lift;
    let mut ends = cutter.edges().into_iter().filter_map(|[from, to]| {
        let [start, end] = [height(from), height(to)];
        ((start < 0.0) != (end < 0.0)).then(|| from.lerp(to, start / (start - end)) - normal * lift)
    });
    let segment = [ends.next()?, ends.next()?];
    let inside = |segment, [from, to]: [Vec3; 2]| clip(segment, |point| (to - from).cross(point - from).dot(normal));
    face.edges().into_iter().try_fold(segment, inside).filter(|[from, to]| from != to)
}

/// The part of a segment on which a linear function is positive.
fn clip([from, to]: [Vec3; 2], side: impl Fn(Vec3) -> f64) -> Option<[Vec3; 2]> {
    let [start, end] = [side(from), side(to)];
    let middle = || from.lerp(to, start / (start - end));
    match [start > 0.0, end > 0.0] {
        [true, true] => Some([from, to]),
        [true, false] => Some([from, middle()]),
        [false, true] => Some([middle(), to]),
        [false, false] => None,
    }
}

/// The cuts of one face, in a list that is sorted by face.
pub(super) fn cuts_of(cuts: &[Cut], face: u32) -> &[Cut] {
    &cuts[cuts.partition_point(|cut| cut.0 < face)..cuts.partition_point(|cut| cut.0 <= face)]
}

/// Calls `visit` with convex pieces that make up `face`, and that no cut reaches into by more than `tolerance`.
pub(super) fn each_piece(face: Triangle, cuts: &[Cut], tolerance: f64, mut visit: impl FnMut(&ConvexPolygon)) {
    let normal = face.area_normal();
    let mut waiting = vec![(ConvexPolygon::new(face), cuts.iter().map(|cut| cut.1).collect::<Vec<_>>())];
    while let Some((piece, mut cuts)) = waiting.pop() {
        if piece.corners().len() < 3 {
            continue;
        }
        let parts = if piece.is_full() || (cuts.len() > CROWDED && piece.sphere().radius > 64.0 * tolerance) {
            piece.halves()
        } else if let Some([from, to]) = cuts.pop() {
            let across = (to - from).cross(normal);
            piece.split(|point| across.dot(point - from))
        } else {
            visit(&piece);
            continue;
        };
        for part in parts.into_iter().filter(|part| part.corners().len() >= 3) {
            let corners = part.corners();
            let edges = corners.iter().zip(corners.iter().cycle().skip(1));
            let edges = edges.filter(|(from, to)| from.distance(**to) > tolerance);
            let sides: Vec<_> =
                edges.filter_map(|(&from, &to)| Some((from, normal.cross(to - from).normalized()?))).collect();
            let reaches_in = |&cut: &[Vec3; 2]| {
                let inner =
                    |cut, &(from, inward): &(Vec3, Vec3)| clip(cut, |point| inward.dot(point - from) - tolerance);
                sides.len() >= 3 && sides.iter().try_fold(cut, inner).is_some()
            };
            waiting.push((part, cuts.iter().copied().filter(reaches_in).collect()));
        }
    }
}
