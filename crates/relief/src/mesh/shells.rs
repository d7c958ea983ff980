//! Mending the winding of one part by itself: neighbours agree, and closed shells face outward.

use std::f64::consts::PI;

use super::adjacency::{HalfEdges, ends};
use crate::geom::{Aabb, Mesh, Triangle, Vec3};
use crate::union_find::UnionFind;

/// A shell counts as closed while its holes span at most this share of its area. Exported solids often miss a few
/// faces; a scan's opening is a tenth or more.
const HOLES: f64 = 0.02;

/// A connected piece of a part.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shell {
    pub closed: bool,
    pub area: f64,
    /// One of its vertices.
    pub vertex: u32,
    /// That of the cone from that vertex.
    volume: f64,
    /// The sum of its faces'.
    area_normal: Vec3,
    pub bounds: Aabb,
}

impl Shell {
    /// Whether it is closed around at least this volume. Scans hold closed specks that enclose next to nothing.
    pub fn encloses(&self, volume: f64) -> bool {
        self.closed && self.volume.abs() > volume
    }

    /// The exposed surface of these shells, taken as one.
    pub fn union(surface: &Mesh, shells: &[Self]) -> Self {
        Self {
            closed: shells.iter().all(|shell| shell.closed),
            area: surface.triangles().map(|face| face.area_normal().length()).sum(),
            vertex: surface.faces()[0][0],
            volume: shells.iter().map(|shell| shell.volume.abs()).sum(),
            area_normal: Vec3::ZERO,
            bounds: surface.bounds(),
        }
    }

    fn absorb(&mut self, other: &Self, vertices: &[Vec3]) {
        self.area += other.area;
        self.volume += other.volume;
        self.volume += other.area_normal.dot(vertices[other.vertex as usize] - vertices[self.vertex as usize]) / 3.0;
        self.area_normal += other.area_normal;
        self.bounds = self.bounds.union(other.bounds);
    }
}

pub(crate) struct Mended {
    pub shells: Vec<Shell>,
    pub shell_of_face: Vec<u32>,
    pub turned: Vec<bool>,
    /// The edges that do not have exactly two faces.
    pub rim: Vec<[u32; 2]>,
}

struct Surface<'a> {
    vertices: &'a [Vec3],
    faces: &'a [[u32; 3]],
    half_edges: &'a HalfEdges,
    turned: Vec<bool>,
}

/// Finds the shells, and which faces have to be turned.
pub(crate) fn mend(vertices: &[Vec3], faces: &[[u32; 3]], half_edges: &HalfEdges) -> Mended {
    let mut surface = Surface { vertices, faces, half_edges, turned: vec![false; faces.len()] };
    let (mut shell_of_face, count) = surface.sound_patches().unwrap_or_else(|| surface.agreeing_patches());
    let border: Vec<_> = (0..3 * faces.len()).filter(|&half_edge| half_edges.sharing[half_edge] != 2).collect();
    let mut shells = surface.measure(&shell_of_face, count);
    surface.find_closed(&mut shells, &shell_of_face, &border);
    if shells.iter().filter(|patch| !patch.closed).count() > 1 {
        shells = surface.join_open_patches(&mut shell_of_face, &shells);
        surface.find_closed(&mut shells, &shell_of_face, &border);
    }
    let inside_out = surface.inside_out(&shell_of_face, &shells);
    let mut turned = surface.turned;
    turned.iter_mut().zip(&shell_of_face).for_each(|(turned, &shell)| *turned ^= inside_out[shell as usize]);
    Mended { shells, shell_of_face, turned, rim: border.into_iter().map(|half_edge| ends(faces, half_edge)).collect() }
}

impl Surface<'_> {
    #[inline(always)]
    fn triangle(&self, face: usize) -> Triangle {
        let [a, b, c] = self.faces[face].map(|vertex| self.vertices[vertex as usize]);
        Triangle(if self.turned[face] { [a, c, b] } else { [a, b, c] })
    }

    /// Groups faces across edges that two share, if all of those agree in their winding, as they usually do.
    fn sound_patches(&self) -> Option<(Vec<u32>, usize)> {
        let corners = self.faces.as_flattened();
        let HalfEdges { sharing, twins } = self.half_edges;
        let mut patches = UnionFind::new(self.faces.len());
        let mut is_sound = true;
        let edges = sharing.as_chunks::<3>().0.iter().zip(twins.as_chunks::<3>().0);
        for (((sharing, twins), own), face) in edges.zip(self.faces).zip(0..) {
            let mut neighbours = [face; 3];
            for k in 0..3 {
                is_sound &= (sharing[k] != 2) | (own[k] != corners[twins[k] as usize]);
                neighbours[k] = std::hint::select_unpredictable(sharing[k] == 2, twins[k] / 3, face).min(face);
            }
            patches.join_to_earlier(face, neighbours);
        }
        is_sound.then(|| patches.into_numbers())
    }

    /// Groups faces across edges that two share, and winds each group as most of its area is wound.
    fn agreeing_patches(&mut self) -> (Vec<u32>, usize) {
        let mut patch_of_face = vec![u32::MAX; self.faces.len()];
        let mut count = 0;
        let mut members = Vec::new();
        for seed in 0..self.faces.len() {
            if patch_of_face[seed] != u32::MAX {
                continue;
            }
            patch_of_face[seed] = count;
            members.clear();
            members.push(seed);
            let mut done = 0;
            while let Some(&face) = members.get(done) {
                for half_edge in (3 * face..3 * face + 3).filter(|&half_edge| self.half_edges.sharing[half_edge] == 2) {
                    let twin = self.half_edges.twins[half_edge] as usize;
                    if patch_of_face[twin / 3] == u32::MAX {
                        patch_of_face[twin / 3] = count;
                        let same_way = self.faces[face][half_edge % 3] == self.faces[twin / 3][twin % 3];
                        self.turned[twin / 3] = self.turned[face] ^ same_way;
                        members.push(twin / 3);
                    }
                }
                done += 1;
            }
            if members.iter().any(|&face| self.turned[face]) {
                let vote = |&face: &usize| {
                    self.triangle(face).area_normal().length() * if self.turned[face] { 1.0 } else { -1.0 }
                };
                if members.iter().map(vote).sum::<f64>() > 0.0 {
                    members.iter().for_each(|&face| self.turned[face] ^= true);
                }
            }
            count += 1;
        }
        (patch_of_face, count as usize)
    }

    /// Open patches that share a vertex may together be closed, as where edges meet in a T.
    fn join_open_patches(&self, group_of_face: &mut [u32], patches: &[Shell]) -> Vec<Shell> {
        let mut groups = UnionFind::new(patches.len());
        let mut patch_at = vec![None; self.vertices.len()];
        for (corners, &patch) in
            self.faces.iter().zip(&*group_of_face).filter(|&(_, &patch)| !patches[patch as usize].closed)
        {
            for &vertex in corners {
                let first = *patch_at[vertex as usize].get_or_insert(patch);
                if first != patch {
                    groups.union(patch, first);
                }
            }
        }
        let (numbers, count) = groups.into_numbers();
        let mut shells: Vec<Shell> = Vec::with_capacity(count);
        for (patch, &number) in patches.iter().zip(&numbers) {
            match shells.get_mut(number as usize) {
                Some(shell) => shell.absorb(patch, self.vertices),
                None => shells.push(patch.clone()),
            }
        }
        group_of_face.iter_mut().for_each(|group| *group = numbers[*group as usize]);
        shells
    }

    fn measure(&self, group_of_face: &[u32], count: usize) -> Vec<Shell> {
        let mut shells = vec![Shell::default(); count];
        let mut first = 0;
        for run in group_of_face.chunk_by(|a, b| a == b) {
            let mut shell = shells[run[0] as usize].clone();
            if shell.bounds.is_empty() {
                shell.vertex = self.faces[first][0];
            }
            let apex = self.vertices[shell.vertex as usize];
            for triangle in (first..first + run.len()).map(|face| self.triangle(face)) {
                let normal = triangle.area_normal();
                shell.area += normal.length();
                shell.area_normal += normal;
                shell.volume += normal.dot(triangle.0[0] - apex) / 3.0;
                shell.bounds = shell.bounds.union(triangle.bounds());
            }
            shells[run[0] as usize] = shell;
            first += run.len();
        }
        shells
    }

    /// `border` has the half-edges that do not share their edge with exactly one other.
    fn find_closed(&self, shells: &mut [Shell], group_of_face: &[u32], border: &[usize]) {
        let mut loops = UnionFind::new(self.vertices.len());
        for [from, to] in border.iter().map(|&half_edge| ends(self.faces, half_edge)) {
            loops.union(from, to);
        }
        let spanned = |&half_edge: &usize| {
            let [from, to] = ends(self.faces, half_edge);
            let corners = [loops.find(from), from, to];
            let normal = Triangle(corners.map(|vertex| self.vertices[vertex as usize])).area_normal();
            ((group_of_face[half_edge / 3], corners[0]), if self.turned[half_edge / 3] { -normal } else { normal })
        };
        let mut spanned: Vec<_> = border.iter().map(spanned).collect();
        spanned.sort_by_key(|&(hole, _)| hole);
        let mut holes = vec![0.0; shells.len()];
        for hole in spanned.chunk_by(|a, b| a.0 == b.0) {
            holes[hole[0].0.0 as usize] += hole.iter().map(|wedge| wedge.1).sum::<Vec3>().length();
        }
        shells.iter_mut().zip(holes).for_each(|(shell, holes)| shell.closed = holes <= HOLES * shell.area);
    }

    /// Which shells to turn. One that lies within another and is wound against it is a cavity, and stays one.
    fn inside_out(&self, shell_of_face: &[u32], shells: &[Shell]) -> Vec<bool> {
        let negative = |shell: &Shell| shell.closed && shell.volume < -1e-9 * shell.area.powf(1.5);
        let mut turn: Vec<bool> = shells.iter().map(negative).collect();
        let mut closed: Vec<usize> = (0..shells.len()).filter(|&shell| shells[shell].closed).collect();
        closed.sort_by(|&a, &b| shells[b].volume.abs().total_cmp(&shells[a].volume.abs()));
        if closed.iter().all(|&shell| turn[shell] == turn[closed[0]]) {
            return turn;
        }
        let mut members = vec![Vec::new(); shells.len()];
        shell_of_face.iter().enumerate().for_each(|(face, &shell)| members[shell as usize].push(face));
        let wraps = |outer: usize, inner: usize| {
            let inside = |&face: &usize| {
                let point = self.triangle(face).centroid();
                members[outer].iter().map(|&face| self.triangle(face).solid_angle(point)).sum::<f64>().abs() > 3.0 * PI
            };
            let around = shells[outer].bounds;
            let within = shells[inner].bounds;
            around.contains(within.min)
                && around.contains(within.max)
                && members[inner].iter().step_by(members[inner].len().div_ceil(12)).all(inside)
        };
        for (rank, &inner) in closed.iter().enumerate() {
            // Cavities are sought in the largest shells only, so that thousands of loose ones stay quick.
            let mut larger = closed[..rank.min(64)].iter().rev();
            let opposite = |outer: usize| negative(&shells[outer]) != negative(&shells[inner]);
            if let Some(&outer) = larger.find(|&&outer| opposite(outer) && wraps(outer, inner)) {
                turn[inner] = turn[outer];
            }
        }
        turn
    }
}
