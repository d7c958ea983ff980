//! Ground as heights on a regular grid: a height field, or digital elevation model (DEM).

mod ray;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use crate::geom::{Aabb, Mesh, Triangle, Vec3};

/// Heights at the crossings of evenly spaced columns and rows, as in an elevation model or a height map.
///
/// Sample (column, row) stands at `origin + (column, row) × cell`, so rows run from south to north. A cell is the
/// rectangle between four samples, and has no ground if one of them has no data. It is drawn as two triangles, split
/// from its south-west corner to its north-east one.
///
/// ```
/// use relief::terrain::HeightGrid;
///
/// let grid = HeightGrid::new([100.0, 200.0], [2.0, 2.0], 2, vec![0.0, 0.0, 0.0, 4.0])?;
/// assert_eq!(grid.height(101.0, 201.0), Some(1.0));
/// assert_eq!(grid.triangle_height(101.0, 201.0), Some(2.0));
/// # Ok::<(), relief::terrain::GridError>(())
/// ```
#[derive(Clone, Debug)]
pub struct HeightGrid {
    origin: [f64; 2],
    cell: [f64; 2],
    /// Columns and rows of samples.
    size: [usize; 2],
    heights: Vec<f64>,
    bounds: Aabb,
    materials: Vec<Material>,
    /// Each sample's index into `materials`; empty if that is.
    painted: Vec<u8>,
    /// Made for the first ray.
    pyramid: OnceLock<Pyramid>,
}

/// A min-max mipmap. For blocks of 2, 4, 8… cells a side, up to one that holds all: the least and greatest height of
/// each, row by row.
#[derive(Clone, Debug)]
struct Pyramid(Vec<Vec<[f64; 2]>>);

/// What some of a [`HeightGrid`]'s ground is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Material {
    /// Such as `grass`.
    pub name: String,
    /// Red, green and blue.
    pub color: [u8; 3],
}

impl Material {
    /// The material of this name and colour.
    pub fn new(name: impl Into<String>, color: [u8; 3]) -> Self {
        Self { name: name.into(), color }
    }
}

/// Why samples make no [`HeightGrid`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GridError {
    /// The samples are not whole rows, fewer than 2 × 2, or more than a mesh can name.
    #[error("{samples} samples in {columns} columns make no grid: it needs whole rows, at least 2 × 2 and under 2³²")]
    BadSize {
        /// How many samples there are.
        samples: usize,
        /// How many a row should have.
        columns: usize,
    },
    /// A corner is not finite, or the cells are not large enough to tell samples apart.
    #[error("cells of {} × {} from ({}, {}) make no grid: give a finite origin and a positive size", cell[0], cell[1], origin[0], origin[1])]
    BadPlace {
        /// The first sample's x and y.
        origin: [f64; 2],
        /// A cell's width and depth.
        cell: [f64; 2],
    },
    /// The materials do not match the samples.
    #[error("each sample needs the index of one of the materials")]
    BadMaterials,
}

/// A position within a cell that has ground.
struct Spot {
    /// The heights of the south-west, south-east, north-west and north-east corners.
    corners: [f64; 4],
    /// The cell's column and row.
    cell: [usize; 2],
    /// How far across the cell it is, from 0 to 1.
    share: [f64; 2],
}

impl Spot {
    /// How much the drawn triangle rises across the cell, along x and along y.
    #[inline]
    fn rise(&self) -> [f64; 2] {
        let [sw, se, nw, ne] = self.corners;
        if self.share[0] >= self.share[1] { [se - sw, ne - se] } else { [ne - nw, nw - sw] }
    }
}

impl HeightGrid {
    /// The grid of `heights`, given row by row from the south, `columns` to a row. One that is not finite has no data.
    pub fn new(origin: [f64; 2], cell: [f64; 2], columns: usize, mut heights: Vec<f64>) -> Result<Self, GridError> {
        let samples = heights.len();
        if columns < 2 || !samples.is_multiple_of(columns) || samples / columns < 2 || u32::try_from(samples).is_err() {
            return Err(GridError::BadSize { samples, columns });
        }
        let size = [columns, samples / columns];
        let end = [0, 1].map(|axis| origin[axis] + (size[axis] - 1) as f64 * cell[axis]);
        if !(0..2).all(|axis| cell[axis] > 16.0 * f64::EPSILON * (origin[axis].abs() + end[axis].abs())) {
            return Err(GridError::BadPlace { origin, cell });
        }
        heights.iter_mut().filter(|height| height.is_infinite()).for_each(|height| *height = f64::NAN);
        let [low, high] = range(heights.iter().copied());
        let bounds = Aabb::new(Vec3::new(origin[0], origin[1], low), Vec3::new(end[0], end[1], high));
        Ok(Self {
            origin,
            cell,
            size,
            heights,
            bounds,
            materials: Vec::new(),
            painted: Vec::new(),
            pyramid: OnceLock::new(),
        })
    }

    /// With a material for each sample: `indices` name them in the order of the heights.
    pub fn with_materials(self, materials: Vec<Material>, indices: Vec<u8>) -> Result<Self, GridError> {
        if indices.len() != self.heights.len() || indices.iter().any(|&index| usize::from(index) >= materials.len()) {
            return Err(GridError::BadMaterials);
        }
        Ok(Self { materials, painted: indices, ..self })
    }

    /// The same samples at another origin and cell size.
    pub fn placed(self, origin: [f64; 2], cell: [f64; 2]) -> Result<Self, GridError> {
        let Self { materials, painted, size, heights, .. } = self;
        Ok(Self { materials, painted, ..Self::new(origin, cell, size[0], heights)? })
    }

    /// The x and y of the south-west sample.
    pub fn origin(&self) -> [f64; 2] {
        self.origin
    }

    /// The distance between samples along x and along y.
    pub fn cell(&self) -> [f64; 2] {
        self.cell
    }

    /// How many samples a row has.
    pub fn columns(&self) -> usize {
        self.size[0]
    }

    /// How many rows of samples there are.
    pub fn rows(&self) -> usize {
        self.size[1]
    }

    /// Every sample's height, row by row from the south; NaN where there is no data.
    pub fn samples(&self) -> &[f64] {
        &self.heights
    }

    /// The box around all samples in plan and those with data in height. It is empty if none has data.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The materials; none unless it was given some.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// Each sample's index into the [`materials`](Self::materials), in the order of the heights; none if it has none.
    pub fn material_indices(&self) -> &[u8] {
        &self.painted
    }

    /// The material of the sample nearest to (x, y), if there is ground and there are materials.
    pub fn material(&self, x: f64, y: f64) -> Option<&Material> {
        let Spot { cell, share, .. } = self.spot(x, y)?;
        let [column, row] = [0, 1].map(|axis| cell[axis] + usize::from(share[axis] >= 0.5));
        self.painted.get(row * self.size[0] + column).map(|&index| &self.materials[usize::from(index)])
    }

    /// The height at (x, y), blended bilinearly from its cell's corners, or `None` where there is no ground.
    #[inline]
    pub fn height(&self, x: f64, y: f64) -> Option<f64> {
        let Spot { corners: [sw, se, nw, ne], share: [u, v], .. } = self.spot(x, y)?;
        let blend = |from: f64, to: f64, share: f64| if share == 1.0 { to } else { from + (to - from) * share };
        Some(blend(blend(sw, se, u), blend(nw, ne, u), v))
    }

    /// The height at (x, y) of the triangles that are drawn and walked on, or `None` where there is no ground.
    #[inline]
    pub fn triangle_height(&self, x: f64, y: f64) -> Option<f64> {
        let spot = self.spot(x, y)?;
        let [along_x, along_y] = spot.rise();
        Some(spot.corners[0] + along_x * spot.share[0] + along_y * spot.share[1])
    }

    /// The upward unit normal of the triangle at (x, y), or `None` where there is no ground.
    #[inline]
    pub fn normal(&self, x: f64, y: f64) -> Option<Vec3> {
        let [along_x, along_y] = self.spot(x, y)?.rise();
        Vec3::new(-along_x / self.cell[0], -along_y / self.cell[1], 1.0).normalized()
    }

    /// The two triangles of the cell with this south-west sample, counter-clockwise from above, if it has ground.
    #[inline]
    pub fn cell_triangles(&self, column: usize, row: usize) -> Option<[Triangle; 2]> {
        let heights = self.corners([column, row])?;
        let corner = |i: usize| Vec3::new(self.line(0, column + (i & 1)), self.line(1, row + (i >> 1)), heights[i]);
        let [sw, se, nw, ne] = [corner(0), corner(1), corner(2), corner(3)];
        Some([Triangle([sw, se, ne]), Triangle([sw, ne, nw])])
    }

    /// The triangles of every cell that `area` touches in plan, row by row. The box's z is ignored.
    #[inline]
    pub fn triangles_in(&self, area: Aabb) -> impl Iterator<Item = Triangle> + '_ {
        let [columns, rows] = [0, 1].map(|axis| {
            let low = self.steps(axis, area.min[axis]);
            let high = self.steps(axis, area.max[axis]);
            let slack = self.slack(axis);
            // Casting saturates, so infinite boxes work, and NaN gives no cells.
            let end = ((high + slack + 1.0) as usize).min(self.size[axis] - 1);
            if low <= high { (low - slack) as usize..end } else { 0..0 }
        });
        rows.flat_map(move |row| columns.clone().filter_map(move |column| self.cell_triangles(column, row))).flatten()
    }

    /// The mesh that is drawn. Its vertices are the samples that have data, in their order.
    pub fn to_mesh(&self) -> Mesh {
        let [columns, rows] = self.size;
        let mut vertices = Vec::with_capacity(self.heights.len());
        let mut faces = Vec::new();
        // Each sample's vertex, in the row before and in this one.
        let mut south = vec![0; columns];
        let mut north = vec![0; columns];
        for row in 0..rows {
            std::mem::swap(&mut south, &mut north);
            for (column, &z) in self.heights[row * columns..][..columns].iter().enumerate() {
                north[column] = vertices.len() as u32;
                if !z.is_nan() {
                    vertices.push(Vec3::new(self.line(0, column), self.line(1, row), z));
                }
                if row > 0 && column > 0 && self.corners([column - 1, row - 1]).is_some() {
                    let [sw, se, nw, ne] = [south[column - 1], south[column], north[column - 1], north[column]];
                    faces.extend([[sw, se, ne], [sw, ne, nw]]);
                }
            }
        }
        Mesh::trusted(vertices, faces)
    }

    /// The colour of each vertex of [`to_mesh`](Self::to_mesh), if there are materials.
    pub fn vertex_colors(&self) -> Option<Vec<[u8; 3]>> {
        let with_data = self.painted.iter().zip(&self.heights).filter(|(_, height)| !height.is_nan());
        let colors = with_data.map(|(&index, _)| self.materials[usize::from(index)].color);
        (!self.painted.is_empty()).then(|| colors.collect())
    }

    /// The x of a column, or the y of a row.
    #[inline]
    fn line(&self, axis: usize, index: usize) -> f64 {
        self.origin[axis] + index as f64 * self.cell[axis]
    }

    /// How many cells from the origin a coordinate lies.
    #[inline]
    fn steps(&self, axis: usize, at: f64) -> f64 {
        (at - self.origin[axis]) / self.cell[axis]
    }

    /// How far rounding can move [`steps`](Self::steps). A sample on the edge of the ground must still count as on it.
    #[inline]
    fn slack(&self, axis: usize) -> f64 {
        2.0 * f64::EPSILON * (self.bounds.min[axis].abs() + self.bounds.max[axis].abs()) / self.cell[axis]
    }

    #[inline]
    fn corners(&self, [column, row]: [usize; 2]) -> Option<[f64; 4]> {
        if column >= self.size[0] - 1 || row >= self.size[1] - 1 {
            return None;
        }
        let at = |offset: usize| self.heights[row * self.size[0] + column + offset];
        let corners = [at(0), at(1), at(self.size[0]), at(self.size[0] + 1)];
        corners.iter().all(|height| !height.is_nan()).then_some(corners)
    }

    #[inline]
    fn spot(&self, x: f64, y: f64) -> Option<Spot> {
        let at = [self.steps(0, x), self.steps(1, y)];
        let cell = at.map(|steps| steps as usize);
        match self.corners(cell) {
            Some(corners) if at[0] >= 0.0 && at[1] >= 0.0 => {
                Some(Spot { corners, cell, share: [at[0] - cell[0] as f64, at[1] - cell[1] as f64] })
            }
            _ => self.spot_on_edge(at),
        }
    }

    /// The ground includes its outline, where the cell that a position rounds into may be the empty one.
    #[cold]
    fn spot_on_edge(&self, at: [f64; 2]) -> Option<Spot> {
        let slack = [self.slack(0), self.slack(1)];
        if !(at[0] >= -slack[0] && at[1] >= -slack[1]) {
            return None;
        }
        [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].into_iter().find_map(|side: [f64; 2]| {
            let cell = [0, 1].map(|axis| (at[axis] + side[axis] * slack[axis]) as usize);
            let share = [0, 1].map(|axis| (at[axis] - cell[axis] as f64).clamp(0.0, 1.0));
            Some(Spot { corners: self.corners(cell)?, cell, share })
        })
    }
}

/// The least and the greatest of the heights that are not NaN.
fn range(heights: impl IntoIterator<Item = f64>) -> [f64; 2] {
    heights.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], z| [low.min(z), high.max(z)])
}
