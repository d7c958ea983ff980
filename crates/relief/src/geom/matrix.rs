/// A 4 × 4 matrix that acts on columns: (x, y, z, 1) stands to its right.
///
/// A plain array does not say whether it holds rows or columns, so it is no matrix until one of the constructors has
/// said. glam's and mint's matrices convert with `into`.
///
/// ```compile_fail
/// use relief::geom::{DepthRange, Frustum};
///
/// let from_an_engine = [[0.0; 4]; 4];
/// Frustum::from_matrix(&from_an_engine, DepthRange::ZeroToOne);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matrix {
    rows: [[f64; 4]; 4],
}

impl Matrix {
    /// The matrix of these rows, as it is written on paper: a shift is in the last entry of each.
    pub const fn from_rows(rows: [[f64; 4]; 4]) -> Self {
        Self { rows }
    }

    /// The matrix of these columns, as glam, OpenGL and WebGPU store it: a shift is in the last one.
    pub fn from_columns(columns: [[f64; 4]; 4]) -> Self {
        Self::from_rows(Self::from_rows(columns).columns())
    }

    /// Its rows.
    pub const fn rows(&self) -> [[f64; 4]; 4] {
        self.rows
    }

    /// Its columns.
    pub fn columns(&self) -> [[f64; 4]; 4] {
        std::array::from_fn(|column| self.rows.map(|row| row[column]))
    }
}
