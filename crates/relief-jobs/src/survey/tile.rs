//! One tile of the survey's mesh.

use std::path::PathBuf;

use relief::geom::{Aabb, Mesh, Vec3};
use relief::terrain::{Earthwork, Keep, Scanner, Thinning};
use relief_io::{GridSpace, MeshExport};
use serde::{Deserialize, Serialize};

use super::circle::Circle;
use super::request::SurveyRequest;
use super::settings::Settings;
use super::split::{RIM_RADIUS, Split, layout};
use super::store::{fingerprint, has_numbers, output, read_record, write_numbers, write_record};
use crate::scan::{Pixels, bounds_in, covering, sample};
use crate::{Error, Observer, Result};

/// The record of one tile.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tile {
    /// Its column and row.
    pub index: [i64; 2],
    /// Stands for all the inputs that had a say.
    pub key: String,
    /// The circumcircles that reach beyond the halo.
    circles: Vec<Circle>,
    /// The triangles whose centroids lie in the tile.
    pub triangles: usize,
    /// Their area in plan.
    #[serde(default)]
    pub area: f64,
    /// The box around them, as the bits of its corners, which come back from JSON exactly.
    pub bounds: Option<[[u64; 3]; 2]>,
    /// The same in the plane of the grids.
    pub grid_bounds: Option<[[u64; 3]; 2]>,
    /// The first column and row of its samples among the mosaic's, and how many there are.
    pub first: [i64; 2],
    pub size: [usize; 2],
    /// Whether any sample has ground.
    pub has_grid: bool,
}

pub(super) fn name([column, row]: [i64; 2]) -> String {
    format!("tile_{column}_{row}")
}

impl Tile {
    pub fn read(request: &SurveyRequest, index: [i64; 2]) -> Option<Self> {
        read_record(&request.work(&format!("{}.json", name(index))))
    }

    /// The box around its triangles.
    pub fn bounds(&self) -> Aabb {
        Aabb::around(self.bounds.into_iter().flatten().map(|bits| Vec3::from(bits.map(f64::from_bits))))
    }

    /// Its mesh and its grid, as far as it has them.
    pub fn files(&self, request: &SurveyRequest) -> [Option<PathBuf>; 2] {
        let path = |extension: &str| request.folder.join("tiles").join(format!("{}.{extension}", name(self.index)));
        [(self.triangles > 0).then(|| path("ply")), self.has_grid.then(|| path("tif"))]
    }

    /// Its samples at full precision, row by row from the south.
    pub fn samples(&self, request: &SurveyRequest) -> PathBuf {
        request.work(&format!("{}.samples", name(self.index)))
    }

    fn key_for(&self, splits: &[Split]) -> String {
        let has_a_say = |split: &&Split| {
            split.pieces.iter().any(|(tile, _)| *tile == self.index)
                || self.circles.iter().any(|c| c.meets(split.bounds))
        };
        fingerprint(splits.iter().filter(has_a_say).map(|split| split.key.as_str()).collect::<String>())
    }
}

/// Writes the mesh and the height grid of the tile in this column and row, unless that has been done. Returns whether
/// it had to.
///
/// The tile's points and its halo give every short triangle of the whole survey's mesh that touches the tile. They also
/// give a few more: slivers beside a hole or the survey's edge, whose wide circumcircles hold a distant point. Shrunk
/// until it is empty, such a circle touches a point on the rim of that point's input. So the rims' points are added,
/// and those slivers vanish as they do in the whole.
pub fn mesh_tile(request: &SurveyRequest, index: [i64; 2], observer: &dyn Observer) -> Result<bool> {
    let settings = request.settings()?;
    let splits = layout(request)?;
    let is_whole = |tile: &Tile| {
        tile.key == tile.key_for(&splits)
            && tile.files(request).iter().flatten().all(|file| file.exists())
            && (!tile.has_grid || has_numbers(&tile.samples(request), tile.size[0] * tile.size[1]))
    };
    if Tile::read(request, index).is_some_and(|tile| is_whole(&tile)) {
        return Ok(false);
    }
    // A stale record must not vouch for files that are about to change.
    let record = request.work(&format!("{}.json", name(index)));
    _ = std::fs::remove_file(&record);
    let job = request.job(&settings, observer)?;
    let mut scanner = Scanner::new(Thinning::default().with_max_edge(settings.max_edge)).map_err(Error::invalid)?;
    for split in &splits {
        scanner.set_keep(request.thinning.keep.unwrap_or(if split.has_depths { Keep::Highest } else { Keep::First }));
        for (_, range) in split.pieces.iter().filter(|(tile, _)| *tile == index) {
            job.progress("meshing", None)?;
            scanner.extend(&split.points(request, range)?).map_err(Error::invalid)?;
        }
    }

    let corner = |step: i64, z: f64| Vec3::new((index[0] + step) as f64, (index[1] + step) as f64, z) * settings.tile();
    let area = Aabb::new(corner(0, f64::NEG_INFINITY), corner(1, f64::INFINITY)).grown(0.01 * settings.margin());
    let own = scanner.terrain().triangles().map(|(_, triangle)| triangle);
    let own = own.filter(|triangle| triangle.bounds().overlaps(area) && scanner.thinning().keeps(triangle));
    let circles =
        own.map(|triangle| Circle::around(&triangle)).filter(|circle| circle.radius > RIM_RADIUS * settings.margin());
    let circles: Vec<Circle> = circles.collect();
    // Rim points within the halo have had their say.
    scanner.set_keep(Keep::First);
    for split in &splits {
        let near: Vec<_> = circles.iter().filter(|circle| circle.meets(split.bounds)).collect();
        if !near.is_empty() {
            job.progress("meshing", None)?;
            let mut rim = split.points(request, &split.rim)?;
            rim.retain(|point| near.iter().any(|circle| circle.meets([[point.x, point.y]; 2])));
            scanner.extend(&rim).map_err(Error::invalid)?;
        }
    }

    let space = GridSpace::geographic(&job.georeference());
    let (first, size) = window(&settings, &space, index);
    let pixels = Pixels { first, size, cell: settings.cell };
    let mut heights = sample(&job, (&scanner).into(), &space, pixels)?;
    if !space.is_working() {
        // Each pixel belongs to the tile that holds its centre.
        for (at, height) in heights.iter_mut().enumerate().filter(|(_, height)| height.is_finite()) {
            let pixel = [at % size[0], at / size[0]];
            let center = space.to_working([0, 1].map(|axis| (first[axis] + pixel[axis] as f64 + 0.5) * settings.cell));
            if center.map(|value| settings.index(value)) != index {
                *height = f64::NAN;
            }
        }
    }
    let whole = scanner.to_mesh();
    drop(scanner);
    let colors = request.colors.palette(request.thinning.sea_level.unwrap_or(0.0)).vertex_colors(&whole);
    let (mesh, colors) = cut(&whole, &colors, |centroid| centroid.map(|value| settings.index(value)) == index)?;
    let triangles = mesh.faces().len();
    let bits =
        |Aabb { min, max }| (triangles > 0).then(|| [min, max].map(|corner| corner.to_array().map(f64::to_bits)));
    let mut tile = Tile {
        index,
        key: String::new(),
        circles,
        triangles,
        area: Earthwork::from_level(0.0, &mesh).area,
        bounds: bits(mesh.bounds()),
        grid_bounds: bits(bounds_in(&space, mesh.vertices())),
        first: first.map(|pixel| pixel as i64),
        size,
        has_grid: heights.iter().any(|height| height.is_finite()),
    };
    tile.key = tile.key_for(&splits);

    let [mesh_file, grid_file] = tile.files(request);
    if let Some(path) = mesh_file {
        job.write_mesh(&output(&path)?, MeshExport::new(&mesh).with_colors(&colors))?;
    }
    if let Some(path) = grid_file {
        write_numbers(&tile.samples(request), heights.iter().copied())?;
        output(&path)?.write_grid(&pixels.grid(heights)?, &space)?;
    }
    write_record(&record, &tile)?;
    Ok(true)
}

/// The first column and row of the pixels that a tile covers, and how many there are. Among pixels that are even in
/// longitude and latitude, its sides are slightly bent and slanted.
fn window(settings: &Settings, space: &GridSpace, index: [i64; 2]) -> ([f64; 2], [usize; 2]) {
    let side = settings.samples;
    let first = index.map(|index| index as f64 * side as f64);
    if space.is_working() {
        return (first, [side; 2]);
    }
    let rim = (0..=side).flat_map(|step| [[step, 0], [step, side], [0, step], [side, step]]);
    let rim: Vec<_> =
        rim.map(|[x, y]| Vec3::new(first[0] + x as f64, first[1] + y as f64, 0.0) * settings.cell).collect();
    let (first, size) = covering(bounds_in(space, &rim), settings.cell);
    (first, size.map(|count| count as usize))
}

/// The faces whose centroids in plan `is_own` accepts, with their vertices and those vertices' colours.
fn cut(mesh: &Mesh, colors: &[[u8; 3]], is_own: impl Fn([f64; 2]) -> bool) -> Result<(Mesh, Vec<[u8; 3]>)> {
    // Sorted first, so that neighbouring tiles round the sum alike.
    let mean = |mut values: [f64; 3]| {
        values.sort_by(f64::total_cmp);
        (values[0] + values[1] + values[2]) / 3.0
    };
    let mut renamed = vec![u32::MAX; colors.len()];
    let mut vertices = Vec::new();
    let mut kept_colors = Vec::new();
    let mut rename = |vertex: u32| {
        let name = &mut renamed[vertex as usize];
        if *name == u32::MAX {
            *name = vertices.len() as u32;
            vertices.push(mesh.vertices()[vertex as usize]);
            kept_colors.push(colors[vertex as usize]);
        }
        *name
    };
    let own = mesh.faces().iter().zip(mesh.triangles());
    let own = own.filter(|(_, triangle)| is_own([0, 1].map(|axis| mean(triangle.0.map(|corner| corner[axis])))));
    let faces = own.map(|(face, _)| face.map(&mut rename)).collect();
    Ok((Mesh::new(vertices, faces).map_err(Error::invalid)?, kept_colors))
}
