//! The eigenvalues and eigenvectors of a small symmetric matrix, by Jacobi's rotations.

/// The method converges quadratically: a matrix of up to 6 × 6 is diagonal to rounding after six or seven sweeps.
const SWEEPS: usize = 10;

/// The eigenvalues in no order, and the unit eigenvector of each.
pub(crate) fn eigen<const N: usize>(mut matrix: [[f64; N]; N]) -> ([f64; N], [[f64; N]; N]) {
    let mut vectors: [[f64; N]; N] = std::array::from_fn(|row| std::array::from_fn(|column| f64::from(row == column)));
    for _ in 0..SWEEPS {
        for [p, q] in (0..N).flat_map(|p| (p + 1..N).map(move |q| [p, q])) {
            if matrix[p][q].abs() <= f64::EPSILON * f64::EPSILON * (matrix[p][p].abs() + matrix[q][q].abs()) {
                continue;
            }
            // The smaller of the two turns in the plane (p, q) that make this entry zero.
            let cotangent = (matrix[q][q] - matrix[p][p]) / (2.0 * matrix[p][q]);
            let tangent = cotangent.signum() / (cotangent.abs() + (cotangent * cotangent + 1.0).sqrt());
            let cos = 1.0 / (tangent * tangent + 1.0).sqrt();
            let sin = tangent * cos;
            let turn = |a: f64, b: f64| [cos * a - sin * b, sin * a + cos * b];
            for row in &mut matrix {
                [row[p], row[q]] = turn(row[p], row[q]);
            }
            for rows in [&mut matrix, &mut vectors] {
                let turned: [[f64; 2]; N] = std::array::from_fn(|column| turn(rows[p][column], rows[q][column]));
                rows[p] = turned.map(|pair| pair[0]);
                rows[q] = turned.map(|pair| pair[1]);
            }
        }
    }
    (std::array::from_fn(|index| matrix[index][index]), vectors)
}
