//! spade, delaunator and kiddo, each in its fastest form, and the comparison of meshes.

use std::collections::HashSet;
use std::num::NonZero;

use relief::geom::{Triangle, Vec3};
use relief::terrain::Terrain;
use spade::LastUsedVertexHintGenerator as LastUsed;
use spade::{DelaunayTriangulation, HasPosition, HierarchyHintGenerator, HintGenerator, Point2, Triangulation};

#[derive(Clone, Copy)]
pub struct Vertex(pub Vec3);

impl HasPosition for Vertex {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        Point2::new(self.0.x, self.0.y)
    }
}

pub type Spade<Hint = LastUsed> = DelaunayTriangulation<Vertex, (), (), (), Hint>;
pub type Hierarchy = HierarchyHintGenerator<f64>;

pub fn spade_batch<Hint: HintGenerator<f64>>(points: &[Vec3]) -> Spade<Hint> {
    Spade::bulk_load(points.iter().copied().map(Vertex).collect()).expect("finite points")
}

pub fn spade_singly<Hint: HintGenerator<f64>>(points: &[Vec3]) -> Spade<Hint> {
    let mut mesh = Spade::<Hint>::new();
    for &point in points {
        mesh.insert(Vertex(point)).expect("a finite point");
    }
    mesh
}

/// The points that are more than `spacing` from every earlier kept one. A radius test ends at the first it finds.
pub fn kiddo_thin(points: &[Vec3], spacing: f64) -> Vec<Vec3> {
    let mut tree = kiddo::MutableKdTree::<f64, 3>::default();
    let mut kept = Vec::new();
    for &point in points {
        let at = point.to_array();
        let within = tree.query(&at).within::<kiddo::SquaredEuclidean<f64>>(spacing * spacing).unsorted();
        if kept.is_empty() || within.iter().next().is_none() {
            tree.add(&at, kept.len() as u32).expect("a bucket that can be split");
            kept.push(point);
        }
    }
    kept
}

pub fn kiddo5_thin(points: &[Vec3], spacing: f64) -> Vec<Vec3> {
    let mut tree = kiddo5::KdTree::<f64, 3>::new();
    let mut kept = Vec::new();
    for &point in points {
        let at = point.to_array();
        if tree
            .nearest_n_within::<kiddo5::SquaredEuclidean>(&at, spacing * spacing, NonZero::<usize>::MIN, false)
            .is_empty()
        {
            tree.add(&at, kept.len() as u64);
            kept.push(point);
        }
    }
    kept
}

/// Whether `terrain` is valid and has spade's triangles, but for the choice among points on one circle; and in words.
pub fn compare<Hint: HintGenerator<f64>>(terrain: &Terrain, spade: &Spade<Hint>) -> (bool, String) {
    let key = |corners: [Vec3; 3]| {
        let mut key = corners.map(|corner| [corner.x.to_bits(), corner.y.to_bits()]);
        key.sort_unstable();
        key
    };
    let ours: HashSet<_> = terrain.triangles().map(|(_, triangle)| key(triangle.0)).collect();
    let mut ties = 0;
    let mut others = 0;
    for face in spade.inner_faces().filter(|face| !ours.contains(&key(face.vertices().map(|v| v.data().0)))) {
        let coord = |at: Point2<f64>| robust::Coord { x: at.x, y: at.y };
        let [a, b, c] = face.positions().map(coord);
        let mut beyond = face.adjacent_edges().into_iter().filter_map(|edge| edge.rev().opposite_position());
        *if beyond.any(|d| robust::incircle(a, b, c, coord(d)) == 0.0) { &mut ties } else { &mut others } += 1;
    }
    let counts_agree = (terrain.vertex_count(), ours.len()) == (spade.num_vertices(), spade.num_inner_faces());
    let words = format!(
        "{} triangles, spade {}; {ties} differ by a tie, {others} otherwise",
        ours.len(),
        spade.num_inner_faces()
    );
    (counts_agree && others == 0 && terrain.validate().is_ok(), words)
}

/// Whether spade's mesh lacks one of this triangle's edges.
pub fn lacks(spade: &Spade<Hierarchy>, triangle: Triangle) -> bool {
    let handle = |corner: Vec3| spade.locate_vertex(Vertex(corner).position()).expect("the same vertices").fix();
    triangle.edges().iter().any(|&[a, b]| spade.get_edge_from_neighbors(handle(a), handle(b)).is_none())
}
