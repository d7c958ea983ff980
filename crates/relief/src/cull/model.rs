//! Triangles that are ready to be culled and drawn.

use super::visible::Visible;
use crate::geom::{Mesh, Sphere, Triangle, Vec3};
use crate::index::SphereTree;
use crate::raster::{Corners, Frame};
use crate::slab::Slab;
use crate::terrain::{Changes, Terrain};

/// Coloured triangles, numbered and kept in a sphere tree: ready to be culled and drawn, and to follow a terrain.
///
/// Corners are `f32` about an origin among the triangles: good to 4 mm at 100 km from it.
#[derive(Clone, Debug, Default)]
pub struct Model {
    tree: SphereTree,
    origin: Vec3,
    corners: Slab<Corners>,
    colors: Slab<[u8; 4]>,
}

impl Model {
    /// A model without triangles.
    pub fn new() -> Self {
        Self::default()
    }

    /// The faces of `mesh`, each painted by `color` from its index and corners.
    ///
    /// Triangles get ids from 0 in an order that keeps neighbours together, and `color` is asked in that order.
    pub fn from_mesh(mesh: &Mesh, mut color: impl FnMut(usize, &Triangle) -> [u8; 3]) -> Self {
        let spheres: Vec<_> = mesh.triangles().map(|triangle| Sphere::around_triangle(&triangle)).collect();
        let mut order = Vec::with_capacity(spheres.len());
        let tree = SphereTree::build_named(&spheres, SphereTree::MAX_LEAF_SIZE, |face| {
            order.push(face as usize);
            order.len() as u32 - 1
        });
        let mut model = Self { origin: tree.origin(), tree, ..Self::default() };
        for (id, face) in (0..).zip(order) {
            let triangle = mesh.triangle(face);
            model.store(id, &triangle, color(face, &triangle));
        }
        model
    }

    /// How many triangles it has.
    pub fn len(&self) -> usize {
        self.tree.len()
    }

    /// Whether it has no triangles.
    pub fn is_empty(&self) -> bool {
        self.tree.is_empty()
    }

    /// The tree to cull.
    pub fn tree(&self) -> &SphereTree {
        &self.tree
    }

    /// The triangle with this id, as it is drawn.
    pub fn triangle(&self, id: u32) -> Option<Triangle> {
        let corners = self.tree.contains(id).then(|| self.corners[id].map(f64::from))?;
        Some(Triangle([0, 3, 6].map(|k| self.origin + Vec3::new(corners[k], corners[k + 1], corners[k + 2]))))
    }

    /// The colour of the triangle with this id, which must have been set.
    #[inline]
    pub fn color(&self, id: u32) -> [u8; 3] {
        let [red, green, blue, _] = self.colors[id];
        [red, green, blue]
    }

    /// Adds a triangle, or replaces the one with this id. Keep ids dense.
    pub fn set(&mut self, id: u32, triangle: &Triangle, color: [u8; 3]) {
        if self.is_empty() {
            self.origin = triangle.0[0];
        }
        self.store(id, triangle, color);
        self.tree.insert(id, Sphere::around_triangle(triangle));
    }

    /// Takes a triangle out, and returns whether it was there.
    pub fn remove(&mut self, id: u32) -> bool {
        self.tree.remove(id)
    }

    /// Applies what one insertion did to `terrain`, with each triangle's slot as its id.
    /// A triangle for which `color` gives nothing is left out.
    pub fn follow(&mut self, terrain: &Terrain, changes: &Changes, color: impl Fn(&Triangle) -> Option<[u8; 3]>) {
        for id in &changes.removed {
            self.remove(id.slot() as u32);
        }
        for &id in &changes.added {
            if let Some((triangle, color)) = terrain.triangle(id).and_then(|t| Some((t, color(&t)?))) {
                self.set(id.slot() as u32, &triangle, color);
            }
        }
    }

    /// Draws what a cull of its [`tree`](Self::tree) found over what `frame` holds, from both sides.
    pub fn draw(&self, visible: &Visible, frame: &mut Frame) {
        frame.draw(self.origin, &self.corners, visible.ids());
        visible.specks().iter().for_each(|speck| frame.draw_speck(speck.id, speck.group));
    }

    fn store(&mut self, id: u32, triangle: &Triangle, [red, green, blue]: [u8; 3]) {
        while self.corners.len() <= id {
            self.corners.extend_by(1);
            self.colors.extend_by(1);
        }
        let corners = triangle.0.map(|corner| (corner - self.origin).to_array().map(|value| value as f32));
        self.corners[id].copy_from_slice(corners.as_flattened());
        self.colors[id] = [red, green, blue, 255];
    }
}
