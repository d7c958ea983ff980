//! What is common to writing a mesh in any format.

use relief::geom::{Aabb, Mesh, Rotation, Vec3};
use relief::terrain::IndexedTin;

use crate::georeference::in_file_axes;
use crate::mesh::{Texturing, gltf, landxml, obj, place_vertices, ply, stl};
use crate::text::name_of;
use crate::{Error, Georeference, Lineage, MeshAsset, MeshFile, NamedPart, Output, Result, Submesh, Up};

/// The extensions under which [`Output::write_mesh`] writes any mesh.
pub const MESH_EXTENSIONS: &[&str] = &["ply", "obj", "stl", "glb", "gltf"];

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Mesh(&'a Mesh),
    Tin(&'a IndexedTin<'a>),
}

/// A mesh with what is to be stored beside it, as far as the format allows.
#[derive(Clone, Debug)]
pub struct MeshExport<'a> {
    source: Source<'a>,
    colors: &'a [[u8; 3]],
    properties: Vec<(&'a str, &'a [f32])>,
    named_parts: &'a [NamedPart],
    looks: Option<&'a MeshAsset>,
    original: Option<(&'a MeshFile, Rotation)>,
    reshaping: Option<(Option<&'a MeshFile>, &'a Lineage)>,
    texturing: Option<&'a Texturing>,
    notes: Vec<String>,
    up: Up,
}

impl<'a> MeshExport<'a> {
    /// The bare mesh.
    pub fn new(mesh: &'a Mesh) -> Self {
        Self::of(Source::Mesh(mesh))
    }

    /// A terrain's bare mesh, which is written without being copied.
    pub fn of_tin(tin: &'a IndexedTin<'a>) -> Self {
        Self::of(Source::Tin(tin))
    }

    fn of(source: Source<'a>) -> Self {
        Self {
            source,
            colors: &[],
            properties: Vec::new(),
            named_parts: &[],
            looks: None,
            original: None,
            reshaping: None,
            texturing: None,
            notes: Vec::new(),
            up: Up::Z,
        }
    }

    /// With an sRGB colour for each vertex. STL has no place for them.
    pub fn with_colors(self, colors: &'a [[u8; 3]]) -> Self {
        Self { colors, ..self }
    }

    /// With a value for each vertex, under a name of letters, digits and underscores. Only PLY holds these.
    pub fn with_property(mut self, name: &'a str, values: &'a [f32]) -> Self {
        self.properties.push((name, values));
        self
    }

    /// With the names of its parts, which come in order. Only OBJ holds these.
    pub fn with_named_parts(self, named_parts: &'a [NamedPart]) -> Self {
        Self { named_parts, ..self }
    }

    /// With the materials and textures of the model whose mesh it is. Only glTF holds these.
    pub fn with_materials(self, model: &'a MeshAsset) -> Self {
        Self { looks: Some(model), ..self }
    }

    /// As the mesh of this file, after a move with this turn. An output in the file's own format is then a copy of the
    /// file, in which only positions and normals have changed, with copies of its textures beside it.
    pub fn moved_from(self, original: Option<&'a MeshFile>, turn: Rotation) -> Self {
        Self { original: original.map(|file| (file, turn)), ..self }
    }

    /// As a mesh that was reshaped after it was read, perhaps from this file. The model that
    /// [`with_materials`](Self::with_materials) gives is then the one that was read, and its names, materials and
    /// textures carry over. So do the file's, to an output in its own format.
    pub fn reshaped_from(self, original: Option<&'a MeshFile>, lineage: &'a Lineage) -> Self {
        Self { reshaping: Some((original, lineage)), ..self }
    }

    /// With the unit, origin and reference system, which Relief reads back.
    pub fn with_georeference(self, georeference: &Georeference) -> Self {
        Self { notes: georeference.notes(), ..self }
    }

    /// With this axis up in the file. glTF always has y up.
    pub fn with_up(self, up: Up) -> Self {
        Self { up, ..self }
    }
}

/// A mesh in the axes of its file.
pub(crate) struct Prepared<'a> {
    source: Source<'a>,
    pub is_y_up: bool,
    pub vertex_count: usize,
    pub face_count: usize,
    pub colors: &'a [[u8; 3]],
    pub properties: &'a [(&'a str, &'a [f32])],
    pub named_parts: &'a [NamedPart],
    pub looks: Option<&'a MeshAsset>,
    pub texturing: Option<&'a Texturing>,
    pub notes: &'a [String],
}

impl Prepared<'_> {
    #[inline]
    pub fn vertex(&self, number: usize) -> Vec3 {
        let vertex = match self.source {
            Source::Mesh(mesh) => mesh.vertices()[number],
            Source::Tin(tin) => tin.vertex(number),
        };
        in_file_axes(vertex, self.is_y_up)
    }

    pub fn vertices(&self) -> impl Iterator<Item = Vec3> {
        (0..self.vertex_count).map(|number| self.vertex(number))
    }

    #[inline]
    pub fn face(&self, number: usize) -> [u32; 3] {
        match self.source {
            Source::Mesh(mesh) => mesh.faces()[number],
            Source::Tin(tin) => tin.face(number),
        }
    }

    /// A round offset to take away where `f32` would spoil the coordinates, or else zero.
    ///
    /// Other programs do not add an STL's offset back, so a part that is merely off centre in its assembly stays
    /// where it is: rounding must reach a thousandth of a unit, or a ten-thousandth of the size.
    fn offset(&self) -> Vec3 {
        let bounds = Aabb::around(self.vertices());
        let size = bounds.size().max_element();
        let rounding =
            |axis: usize| self.vertices().map(|v| (f64::from(v[axis] as f32) - v[axis]).abs()).fold(0.0, f64::max);
        let step = if size > 0.0 { 10f64.powi(size.log10().floor() as i32) } else { 1.0 };
        Vec3::from([0, 1, 2].map(|axis| {
            let center = bounds.center()[axis];
            let is_spoiled = center.abs() > 2.0 * size && rounding(axis) > (size * 1e-4).min(1e-3);
            if is_spoiled { (center / step.max(1.0)).round() * step.max(1.0) } else { 0.0 }
        }))
    }
}

impl Output {
    /// Writes a mesh in the format that the extension names. `.xml` is a terrain as a LandXML surface. Returns a warning if
    /// it had to be shifted, or lacks a unit.
    pub fn write_mesh(&self, export: &MeshExport) -> Result<Option<String>> {
        if let (Source::Mesh(mesh), Some((file, lineage))) = (export.source, export.reshaping) {
            return self.write_reshaped(export, mesh, file.filter(|file| file.is_copied_by(self)), lineage);
        }
        let MeshExport {
            source, colors, ref properties, named_parts, looks, original, texturing, ref notes, up, ..
        } = *export;
        let [count, face_count] = match source {
            Source::Mesh(mesh) => [mesh.vertices().len(), mesh.faces().len()],
            Source::Tin(tin) => [tin.vertex_count(), tin.face_count()],
        };
        let is_sound = |(name, values): &(&str, &[f32])| {
            values.len() == count
                && !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let fits = |model: &MeshAsset| {
            let is_sound = |part: &Submesh| {
                part.faces.end <= face_count && part.texture.is_none_or(|texture| texture < model.textures.len())
            };
            [0, count].contains(&model.uvs.len()) && model.parts.iter().all(is_sound)
        };
        if ![0, count].contains(&colors.len()) || !looks.is_none_or(fits) || !properties.iter().all(is_sound) {
            let way_out = "give one value for each vertex, under a name of one word";
            return Err(self.error(Error::new("its colours, materials or properties do not fit the mesh", way_out)));
        }
        let is_y_up = (up == Up::Y && self.extension() != "xml") || self.extension().starts_with("gl");
        let mesh = Prepared {
            source,
            is_y_up,
            vertex_count: count,
            face_count,
            colors,
            properties,
            named_parts,
            looks,
            texturing,
            notes,
        };
        if let Some((file, turn)) = original.filter(|(file, _)| file.is_copied_by(self)) {
            return file.copy(&mesh, turn, self).map(|()| None).map_err(|error| self.error(error));
        }
        match self.extension() {
            "ply" => self.write_with(|out| ply::write(out, &mesh))?,
            "obj" => self.write_with(|out| obj::write(out, &mesh))?,
            "glb" | "gltf" => {
                self.write_with(|out| gltf::write(out, &mesh, mesh.offset(), self.extension() == "glb"))?
            }
            "xml" => {
                let name = self.path().file_stem().unwrap_or_default();
                self.write_with(|out| landxml::write(out, &mesh, &name_of(name.as_ref())))?;
                return Ok(landxml::unit_element(&Georeference::from_notes(notes)).is_none().then(|| {
                    format!("{}: it names no unit, since no input does; `crs` gives it one", name_of(self.path()))
                }));
            }
            "stl" => {
                let offset @ Vec3 { x, y, z } = mesh.offset();
                self.write_with(|out| stl::write(out, &mesh, offset))?;
                return Ok((offset != Vec3::ZERO).then(|| {
                    format!(
                        "{}: STL is too coarse for these coordinates, so the mesh is shifted: add the offset {x},{y},{z} \
                         to put it back. Relief does so by itself; PLY and GLB need no shift",
                        name_of(self.path())
                    )
                }));
            }
            _ => {
                return Err(
                    self.error(Error::new("its extension names no mesh format", "end it in .ply, .obj, .stl or .glb"))
                );
            }
        }
        Ok(None)
    }

    fn write_reshaped(
        &self,
        export: &MeshExport,
        mesh: &Mesh,
        file: Option<&MeshFile>,
        lineage: &Lineage,
    ) -> Result<Option<String>> {
        let plain = MeshAsset::default();
        let looks = export.looks.unwrap_or(&plain);
        let is_by_vertex = self.extension().starts_with("gl") && looks.uvs.len() == lineage.given.vertices().len();
        let texturing = match file {
            Some(file) => file.texturing(&lineage.given)?,
            None => is_by_vertex.then(|| Texturing::by_vertex(&lineage.given, looks.uvs.clone())),
        };
        let (mut model, texturing) = lineage.carry(mesh, looks, texturing).map_err(|error| self.error(error))?;
        model.colors = export.colors.to_vec();
        match (file, &texturing) {
            (Some(file), Some(_)) => file.copy_textures(self).map_err(|error| self.error(error))?,
            (None, Some(texturing)) => place_vertices(&mut model, texturing)?,
            (_, None) => {}
        }
        self.write_mesh(&MeshExport {
            source: Source::Mesh(&model.mesh),
            colors: &model.colors,
            named_parts: &model.named_parts,
            looks: Some(&model),
            reshaping: None,
            texturing: texturing.as_ref(),
            ..export.clone()
        })
    }
}
