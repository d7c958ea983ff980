//! A colour for each face of an input.

use relief::geom::{Mesh, Triangle};
use relief::terrain::{HeightGrid, Palette};
use relief_draw::view::Stage;
use relief_io::{Kind, MeshAsset, Surface};
use relief_sim::Scene;

use crate::job::into_model;
use crate::{Data, Job, Result, Scenery};

/// The colour of a mesh that has none and is no terrain.
const PLASTER: [u8; 3] = [222, 212, 196];

/// Reads a surface onto the stage, and tells whether it is terrain.
pub(super) fn add(job: &mut Job, input: &Data<Scenery>, palette: &Palette, stage: &mut Stage) -> Result<bool> {
    let path = match input {
        Data::File(path) => path,
        Data::Memory(scenery) => match &**scenery {
            Scenery::Mesh(mesh) => return Ok(add_bare(mesh, palette, stage)),
            Scenery::Scene(scene) => {
                add_scene(scene, 0.0, palette, stage, |_| true);
                return Ok(true);
            }
        },
    };
    if crate::scene::is_scene_file(path) {
        add_scene(&job.scene_file(path)?, 0.0, palette, stage, |_| true);
        return Ok(true);
    }
    let input = job.open(path)?;
    let model = match input.kind() {
        Kind::Grid => match job.surface_of(input)? {
            (Surface::Grid(grid), _) => {
                add_grid(&grid, palette, stage);
                return Ok(true);
            }
            (warped, metadata) => into_model(warped, &metadata)?,
        },
        _ => job.model_of(input)?.0,
    };
    if model.is_plain() {
        return Ok(add_bare(&model.mesh, palette, stage));
    }
    stage.add(&model.mesh, |face, _| own_color(&model, face));
    Ok(has_no_overhang(&model.mesh))
}

/// The same for a mesh that has no colours.
fn add_bare(mesh: &Mesh, palette: &Palette, stage: &mut Stage) -> bool {
    let is_terrain = has_no_overhang(mesh);
    if is_terrain {
        stage.add_shaded(mesh, |_, triangle| palette.shaded(triangle));
    } else {
        stage.add(mesh, |_, _| PLASTER);
    }
    is_terrain
}

fn add_grid(grid: &HeightGrid, palette: &Palette, stage: &mut Stage) {
    if grid.materials().is_empty() {
        stage.add_shaded(&grid.to_mesh(), |_, triangle| palette.shaded(triangle));
    } else {
        stage.add(&grid.to_mesh(), |_, triangle| {
            let middle = triangle.centroid();
            grid.material(middle.x, middle.y).map_or(PLASTER, |material| material.color)
        });
    }
}

/// Puts a scene on the stage, with its movers as at `seconds` and its creatures at their starts. Of all but terrain,
/// `keep` chooses the faces.
pub(crate) fn add_scene(
    scene: &Scene,
    seconds: f64,
    palette: &Palette,
    stage: &mut Stage,
    mut keep: impl FnMut(&Triangle) -> bool,
) {
    match (scene.terrain(), scene.terrain_color()) {
        (Some(grid), Some(color)) => stage.add(&grid.to_mesh(), |_, _| color),
        (Some(grid), None) => add_grid(grid, palette, stage),
        (None, _) => {}
    }
    let props = scene.props().iter().copied().chain(scene.mover_props(seconds)).chain(scene.creature_props());
    for (index, prop) in props.enumerate() {
        let model = &scene.models()[prop.model];
        let is_terrain = index == 0 && scene.terrain().is_none() && has_no_overhang(&model.mesh);
        let vertices: Vec<_> = model.mesh.vertices().iter().map(|&vertex| prop.place(vertex)).collect();
        let is_kept = |(_, face): &(usize, [u32; 3])| keep(&Triangle(face.map(|v| vertices[v as usize]))) || is_terrain;
        let (numbers, faces): (Vec<_>, _) = model.mesh.faces().iter().copied().enumerate().filter(is_kept).unzip();
        let mesh = Mesh::new(vertices, faces).unwrap_or_default();
        let is_plain = model.is_plain();
        if is_plain && is_terrain && prop.color.is_none() {
            stage.add_shaded(&mesh, |_, triangle| palette.shaded(triangle));
        } else {
            let tint = prop.color.unwrap_or(if is_plain { PLASTER } else { [255; 3] });
            stage.add(&mesh, |face, _| {
                let own = own_color(model, numbers[face]);
                std::array::from_fn(|k| (u16::from(own[k]) * u16::from(tint[k]) / 255) as u8)
            });
        }
    }
}

/// Whether all faces look up, or all down, so that the mesh is drawn as terrain.
pub fn has_no_overhang(mesh: &Mesh) -> bool {
    let mut areas = [0.0; 2];
    for rise in mesh.triangles().map(|triangle| triangle.area_normal().z) {
        areas[usize::from(rise < 0.0)] += rise.abs();
    }
    areas[0].min(areas[1]) < 1e-4 * areas[0].max(areas[1])
}

/// The product of a face's vertex colours, its part's colour and its texture, each taken as a mean over the face.
pub(crate) fn own_color(model: &MeshAsset, face: usize) -> [u8; 3] {
    let corners = model.mesh.faces()[face].map(|vertex| vertex as usize);
    let mut color = [255.0; 3];
    let mut multiply = |factor: &dyn Fn(usize) -> f32| (0..3).for_each(|k| color[k] *= factor(k));
    if !model.colors.is_empty() {
        multiply(&|k| corners.iter().map(|&vertex| f32::from(model.colors[vertex][k])).sum::<f32>() / 765.0);
    }
    if let Some(part) = model.parts.get(model.parts.partition_point(|part| part.faces.end <= face)) {
        multiply(&|k| part.color[k].powf(1.0 / 2.2));
        let texture = part.texture.and_then(|texture| model.textures.get(texture)).filter(|_| !model.uvs.is_empty());
        if let Some(texture) = texture.filter(|texture| !texture.rgba.is_empty()) {
            let spots = [[0.34, 0.33, 0.33], [0.68, 0.16, 0.16], [0.16, 0.68, 0.16], [0.16, 0.16, 0.68]];
            let texels = spots.map(|weights: [f32; 3]| {
                let [x, y] = [(0, texture.width), (1, texture.height)].map(|(axis, side)| {
                    let coordinate: f32 = (0..3).map(|k| weights[k] * model.uvs[corners[k]][axis]).sum();
                    ((coordinate.rem_euclid(1.0) * side as f32) as usize).min(side - 1)
                });
                4 * (y * texture.width + x)
            });
            multiply(&|k| texels.iter().map(|&texel| f32::from(texture.rgba[texel + k])).sum::<f32>() / 1020.0);
        }
    }
    color.map(|channel| (channel + 0.5) as u8)
}
