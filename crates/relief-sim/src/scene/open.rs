//! Reading a scene file, and the files that it names.

use std::path::Path;

use relief_io::{Kind, MeshAsset, ReadOptions, Reader, Surface};

use super::{Asset, Scene, SceneError, build};

impl Scene {
    /// The scene that `text` describes; `name` is for messages. `load` is asked once for each file that the text names,
    /// as it is named there, and told how to read it; it may as well make the content up.
    pub fn parse(
        name: &str,
        text: &[u8],
        mut load: impl FnMut(&str, &ReadOptions) -> Result<Asset, String>,
    ) -> Result<Self, SceneError> {
        build::scene(name, &relief_io::decode_text(text), &mut load)
    }

    /// Reads a scene file, and the files that it names relative to its own folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let unread = |error: std::io::Error| SceneError { file: name.clone(), line: None, cause: error.to_string() };
        let reader = Reader::new(ReadOptions::default());
        let read = |file: &str, options: &ReadOptions| -> relief_io::Result<Asset> {
            let input = reader.clone()?.with_options(options.clone())?.open(Self::locate(path, file))?.into_asset();
            Ok(match input.kind() {
                Kind::Mesh => input.model()?.0.into(),
                _ => match input.surface()?.0 {
                    Surface::Grid(grid) => grid.into(),
                    Surface::Warped(grid) => MeshAsset::from(grid.to_mesh()?).into(),
                    Surface::Mesh(mesh) => MeshAsset::from(mesh).into(),
                    Surface::Cloud(cloud) => {
                        MeshAsset::from(relief::terrain::triangulate(&cloud).unwrap_or_default()).into()
                    }
                },
            })
        };
        let text = std::fs::read(path).map_err(unread)?;
        Self::parse(&name, &text, |file, options| read(file, options).map_err(|error| error.to_string()))
    }

    /// The path of a `file` that the scene file at `scene` names. Either slash parts its folders.
    pub fn locate(scene: &Path, file: &str) -> std::path::PathBuf {
        let folder = scene.parent().filter(|folder| !folder.as_os_str().is_empty());
        folder.unwrap_or(Path::new(".")).join(file.replace('\\', "/"))
    }

    /// The scene that is only this terrain or level.
    pub fn of(name: &str, asset: Asset) -> Result<Self, SceneError> {
        let scene = Self::parse(name, b"[terrain]\nfile = 'terrain'", |_, _| Ok(asset.clone()));
        scene.map_err(|error| SceneError { line: None, ..error })
    }
}
