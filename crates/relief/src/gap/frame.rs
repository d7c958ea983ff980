use crate::geom::{Aabb, Pose, Rotation, Vec3};
use crate::raster::Projection;

/// The grid of a map: square cells across a direction, and heights along it.
///
/// Cell (column, row) has its centre at ((column + ½) × cell, (row + ½) × cell) in the frame's own coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapFrame {
    origin: Vec3,
    axes: [Vec3; 3],
    cell: f64,
}

impl MapFrame {
    /// A frame whose origin is a corner of a cell near `near`. `direction` is a unit vector.
    pub(crate) fn new(direction: Vec3, cell: f64, near: Vec3) -> Self {
        let upright = if direction.z.abs() < 0.7 { Vec3::Z } else { Vec3::Y };
        let across = upright.cross(direction).normalized().unwrap_or(Vec3::X);
        let axes = [across, direction.cross(across), direction];
        let origin = axes.into_iter().map(|axis| axis * ((axis.dot(near) / cell).round() * cell)).sum();
        Self { origin, axes, cell }
    }

    /// The unit vectors along which columns, rows and heights grow. They are right-handed.
    pub fn axes(&self) -> [Vec3; 3] {
        self.axes
    }

    /// The side of a cell.
    pub fn cell(&self) -> f64 {
        self.cell
    }

    /// A point of space in the frame's coordinates.
    #[inline]
    pub fn local(&self, point: Vec3) -> Vec3 {
        self.axes.map(|axis| axis.dot(point - self.origin)).into()
    }

    /// The point of space with these coordinates in the frame.
    #[inline]
    pub fn world(&self, local: Vec3) -> Vec3 {
        self.origin + (self.axes[0] * local.x + self.axes[1] * local.y + self.axes[2] * local.z)
    }

    /// The column and row in which a point of the frame lies.
    #[inline]
    pub fn cell_of(&self, local: Vec3) -> [i32; 2] {
        // `floor` is a call into the C library on processors that may lack SSE4.
        let floor = |cells: f64| (cells as i32).saturating_sub(i32::from(f64::from(cells as i32) > cells));
        [floor(local.x / self.cell), floor(local.y / self.cell)]
    }

    /// The centre of a cell at a height, in the frame.
    #[inline]
    pub fn center_of(&self, [column, row]: [i32; 2], height: f64) -> Vec3 {
        Vec3::new((f64::from(column) + 0.5) * self.cell, (f64::from(row) + 0.5) * self.cell, height)
    }

    /// [`local`](Self::local) as a pose.
    pub(crate) fn view(&self) -> Pose {
        Pose::new(Rotation::from_rows(self.axes).unwrap_or_default(), Vec3::ZERO) * Pose::shift(-self.origin)
    }

    /// The box in the frame around `bounds` moved by `pose`.
    pub(crate) fn around(&self, bounds: Aabb, pose: Pose) -> Aabb {
        Aabb::around(bounds.corners().map(|corner| self.local(pose.apply(corner))))
    }

    /// The projection onto a page that starts at this cell, with heights as its depths.
    pub(crate) fn projection(&self, [column, row]: [i32; 2]) -> Projection {
        let corner = self.world(Vec3::new(f64::from(column), f64::from(row), 0.0) * self.cell);
        Projection::new(corner, self.axes[0] / self.cell, self.axes[1] / self.cell, self.axes[2])
    }
}
