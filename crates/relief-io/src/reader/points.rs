//! Reading any input as points.

use super::{Body, OpenedFile};
use crate::cloud::{self, Cloud, Held, Points};
use crate::georeference::Stored;
use crate::mesh::Detail;
use crate::table::points::PointTable;
use crate::{Error, Format, Kind, Metadata, RangeLog, RawCloud, Result, Soundings, Up};

impl OpenedFile {
    /// Starts to read it as points: those of a cloud, the ends of beams, a mesh's vertices or a grid's samples.
    pub fn points(self) -> Result<Points> {
        let path = self.path.clone();
        let context = self.context.clone();
        let (cloud, metadata) = self.cloud()?;
        let again = path.map(|path| {
            let context = context.clone();
            move || Ok(Self::open(&path, context)?.cloud()?.0)
        });
        Points::new(cloud, context, metadata, again)
    }

    fn cloud(self) -> Result<(Box<dyn Cloud>, Metadata)> {
        if self.kind() == Kind::Mesh {
            let (model, metadata) = self.read_model(Detail::Geometry)?;
            return Ok((Box::new(Held::new(model.mesh.into_parts().0)), metadata));
        } else if self.kind() == Kind::Grid {
            let (raster, metadata) = self.raster()?;
            let points = raster.points().map_err(|error| error.in_file(&metadata.name))?;
            return Ok((Box::new(Held::new(points)), metadata));
        } else if self.kind() == Kind::Telemetry {
            let metadata = self.metadata.clone();
            return Ok((Box::new(self.flight_log()?), metadata));
        } else if self.kind() == Kind::Lines {
            let way_out = "export its surfaces as LandXML, STL or OBJ, or its points as CSV; lines go in `breaklines`";
            return Err(self.is_not("points or a surface", way_out));
        }
        self.with(|body, context, metadata| {
            let y_up = context.options.up == Up::Y;
            Ok::<Box<dyn Cloud>, Error>(match body {
                Body::Table(table) if table.holds_beams() => {
                    Box::new(RangeLog::new(*table, context.clone(), metadata.clone())?)
                }
                Body::Table(table) => Box::new(PointTable::new(*table, context)?),
                Body::Ply(ply) => Box::new(ply.into_cloud(y_up)?),
                Body::Unread(bytes) if metadata.format == Format::Las => Box::new(cloud::Las::open(bytes)?),
                Body::Unread(bytes) if metadata.format == Format::E57 => {
                    Box::new(cloud::E57::open(bytes, context.wants_fields)?)
                }
                Body::Unread(bytes) if metadata.format == Format::Ptx => Box::new(cloud::Ptx::new(bytes)),
                Body::Folder(_) => unreachable!("a folder is telemetry"),
                Body::Unread(bytes) => Box::new(cloud::Pcd::open(bytes, Stored { y_up, ..Stored::default() })?),
            })
        })
    }

    /// Reads all of its points, and if asked also their times, for a [`TideTable`](crate::TideTable).
    pub fn soundings(mut self, with_times: bool) -> Result<(Soundings, Metadata)> {
        self.context.wants_times = with_times;
        self.points()?.read_soundings()
    }

    /// Reads its points with all their fields, to be changed and written again. No class is left out.
    pub fn raw_cloud(mut self) -> Result<(RawCloud, Metadata)> {
        if self.kind() == Kind::Mesh {
            let (model, metadata) = self.model()?;
            return Ok((RawCloud::with_colors(model.mesh.into_parts().0, &model.colors), metadata));
        } else if self.format() != Format::Las {
            self.context.wants_fields = true;
            return self.points()?.read_raw();
        }
        self.with(|body, context, metadata| match body {
            Body::Unread(bytes) => RawCloud::of_las(bytes, context, metadata),
            _ => unreachable!("LAS is left unread"),
        })
    }
}
