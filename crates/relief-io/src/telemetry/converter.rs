//! Poses that come from a program rather than from a file.

use relief::geom::Pose;

use crate::georeference::{Context, Conversion, Extent, Stored};
use crate::{Beam, Format, Metadata, Result};

/// Brings a vehicle's poses into the working system, as those of a range log without units would be.
pub struct PoseConverter {
    context: Context,
    /// Made at the first pose, which is the origin of poses in degrees.
    conversion: Option<Conversion>,
    metadata: Metadata,
}

impl PoseConverter {
    pub(crate) fn new(name: &str, context: Context) -> Self {
        Self { context, conversion: None, metadata: Metadata::new(name.to_owned(), Format::Table) }
    }

    /// The pose in the working system.
    pub fn pose(&mut self, pose: Pose) -> Result<Pose> {
        let mut convert = || {
            let fix = || Extent::around(&[pose.translation]).center();
            match &mut self.conversion {
                Some(conversion) => conversion,
                none => none.insert(Conversion::new(&Stored::default(), &self.context, &mut self.metadata, fix)?),
            }
            .apply_to_pose(pose)
        };
        convert().map_err(|error| error.in_file(&self.metadata.name))
    }

    /// The beam with its pose and its lengths in the working system.
    pub fn beam(&mut self, beam: Beam) -> Result<Beam> {
        let pose = self.pose(beam.pose)?;
        let factor = self.length_factor();
        Ok(Beam { pose, origin: beam.origin * factor, range: beam.range.map(|range| range * factor), ..beam })
    }

    /// What a length on the vehicle is multiplied by, once there has been a pose.
    pub fn length_factor(&self) -> f64 {
        self.metadata.length_factor
    }

    /// What the poses' coordinates mean, once there has been one.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }
}
