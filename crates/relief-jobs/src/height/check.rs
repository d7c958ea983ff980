//! A terrain's accuracy, by points whose heights were measured on their own.

use relief_io::CheckPoint;
use schemars::JsonSchema;
use serde::Serialize;

/// How a terrain agrees with check points. A residual is the terrain's height less the point's own.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Accuracy {
    /// The check points that have ground.
    pub count: usize,
    /// Those that have none.
    pub outside: usize,
    /// The mean residual, which shows a bias.
    pub mean: Option<f64>,
    /// The root mean square of the residuals.
    pub rmse: Option<f64>,
    /// The largest of them, without its sign.
    pub max_abs: Option<f64>,
    /// Each point's name.
    pub names: Vec<String>,
    /// Each point's own height.
    pub measured: Vec<f64>,
    /// Each point's residual; NaN where there is no ground.
    pub residuals: Vec<f64>,
}

impl Accuracy {
    /// `heights` are the terrain's at the points, or NaN.
    pub(super) fn new(points: Vec<CheckPoint>, heights: impl Iterator<Item = f64>) -> Self {
        let measured: Vec<f64> = points.iter().map(|point| point.at.z).collect();
        let residuals: Vec<f64> = heights.zip(&measured).map(|(terrain, own)| terrain - own).collect();
        let inside = || residuals.iter().copied().filter(|residual| !residual.is_nan());
        let count = inside().count();
        let mean = |sum: f64| (count > 0).then(|| sum / count as f64);
        Self {
            count,
            outside: residuals.len() - count,
            mean: mean(inside().sum()),
            rmse: mean(inside().map(|residual| residual * residual).sum()).map(f64::sqrt),
            max_abs: inside().map(f64::abs).reduce(f64::max),
            names: points.into_iter().map(|point| point.name).collect(),
            measured,
            residuals,
        }
    }
}
