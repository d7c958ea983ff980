//! What a handful of files are, and so what the window makes of them.

use std::path::{Path, PathBuf, is_separator};

use relief_io::Reader;
use relief_jobs::internal::{file_name, is_link};
use relief_jobs::{Data, Error, Result};

use super::{ViewKind, ViewRequest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Mesh,
    Robot,
    /// A height grid or a point cloud.
    Ground,
    Motion,
    Source,
}

/// Files that make sense together.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Files {
    pub kind: ViewKind,
    pub surfaces: Vec<PathBuf>,
    pub motion: Option<PathBuf>,
    pub source: Option<PathBuf>,
}

impl Files {
    pub const NONE: Self = Self { kind: ViewKind::Surfaces, surfaces: Vec::new(), motion: None, source: None };

    /// Looks at the start of each file. Unless `kind` says otherwise, a source makes a flight, a robot an assembly,
    /// and two surfaces make a gap if one is a mesh or there is a motion: two clouds or grids are more often tiles.
    pub fn sort(paths: &[PathBuf], kind: Option<ViewKind>, options: &ViewRequest) -> Result<Self> {
        let mut reader = Reader::new(options.read.clone())?;
        let mut files =
            Self { motion: options.study.motion.as_ref().and_then(Data::path).map(Path::to_owned), ..Self::NONE };
        let mut has_mesh = false;
        let mut has_robot = false;
        for path in paths {
            let role = role(&mut reader, path)?;
            let (slot, what) = match role {
                Role::Motion => (&mut files.motion, "motion"),
                Role::Source if kind.is_none_or(|kind| kind == ViewKind::Flight) => {
                    (&mut files.source, "log or live source")
                }
                _ => {
                    has_mesh |= role == Role::Mesh;
                    has_robot |= role == Role::Robot;
                    files.surfaces.push(path.clone());
                    continue;
                }
            };
            if let Some(first) = slot.replace(path.clone()) {
                return Err(Error::invalid(format!(
                    "{} and {}: give one {what} at a time",
                    first.display(),
                    path.display()
                )));
            }
        }
        let is_pair = files.motion.is_some() || has_mesh && files.surfaces.len() == 2;
        let is_picked = options.study.fixed_part.is_some() || options.study.moving_part.is_some();
        let usual = match has_robot && files.motion.is_none() {
            true if !is_picked => ViewKind::Assembly,
            _ if is_pair || (is_picked && files.surfaces.len() == 2) => ViewKind::Gap,
            _ => ViewKind::Surfaces,
        };
        files.kind = kind.unwrap_or(if files.source.is_some() { ViewKind::Flight } else { usual });
        match (files.kind, &files.motion) {
            (ViewKind::Gap, None) if files.surfaces.len() != 2 => {
                Err(Error::invalid("a gap needs two parts; name the fixed one, then the moving one"))
            }
            (ViewKind::Align | ViewKind::Compare, None) if files.surfaces.len() != 2 => {
                Err(Error::invalid("that needs two surfaces; name the one that stays, then the other"))
            }
            (ViewKind::Thickness, None) if files.surfaces.len() != 1 => {
                Err(Error::invalid("a thickness map is of one part; name just that"))
            }
            (_, Some(motion)) if files.kind != ViewKind::Gap || files.surfaces.len() != 2 => {
                Err(Error::invalid(format!(
                    "{}: it is a motion, which needs two parts; name the fixed one, then the moving one",
                    motion.display()
                )))
            }
            (ViewKind::Flight, _) if files.source.is_none() => {
                Err(Error::invalid("a flight needs a source: a vehicle's log, - or a link such as udp://ADDRESS:PORT"))
            }
            _ => Ok(files),
        }
    }

    /// What is open once `paths` are dropped on these: a motion joins two parts, and a second part joins the first.
    /// Anything else takes their place.
    pub fn after_drop(&self, paths: &[PathBuf], options: &ViewRequest) -> Result<Self> {
        let joined = Self::sort(&[&self.surfaces, paths].concat(), None, options);
        let is_new = !paths.iter().any(|path| self.surfaces.contains(path));
        match joined {
            Ok(joined) if is_new && self.source.is_none() && joined.kind == ViewKind::Gap => Ok(joined),
            _ => Self::sort(paths, None, options),
        }
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.source.iter().chain(&self.surfaces).chain(&self.motion).cloned().collect()
    }

    pub fn title(&self) -> String {
        self.paths().iter().map(|path| short_name(path)).collect::<Vec<_>>().join(", ")
    }

    /// Whether they can be read a second time.
    pub fn can_reopen(&self) -> bool {
        self.paths().iter().all(|path| !is_live(path))
    }

    pub fn command_without_window(&self) -> String {
        let surfaces = self.surfaces.iter().map(|path| quoted(path)).collect::<Vec<_>>().join(" ");
        match (&self.source, &self.motion) {
            (Some(source), _) => format!("relief hud {} -o frames/", quoted(source)),
            (_, Some(motion)) => format!("relief gap {surfaces} --motion {} -o report.html", quoted(motion)),
            _ if self.kind == ViewKind::Gap => format!("relief gap {surfaces} -o report.html"),
            _ if self.kind == ViewKind::Assembly => format!("relief clash {surfaces} -o report.html"),
            _ if self.kind == ViewKind::Align => format!("relief align {surfaces} -o report.html"),
            _ if self.kind == ViewKind::Compare => format!("relief compare {surfaces} -o report.html"),
            _ if self.kind == ViewKind::Thickness => format!("relief thickness {surfaces} -o report.html"),
            _ => format!("relief render {} -o view.png", if surfaces.is_empty() { "FILE" } else { &surfaces }),
        }
    }
}

/// A path as a word for the system's shell.
fn quoted(path: &Path) -> String {
    let text = path.display().to_string();
    if text.chars().all(|letter| letter.is_alphanumeric() || is_separator(letter) || "_-.:,+".contains(letter)) {
        text
    } else if cfg!(windows) {
        format!("\"{text}\"")
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// A file's name without its folder.
pub(super) fn short_name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { file_name(path) }
}

/// Whether it is a link, a pipe or a device.
pub(super) fn is_live(path: &Path) -> bool {
    let is_stream = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    is_stream || path == Path::new("-") || is_link(&path.to_string_lossy())
}

fn role(reader: &mut Reader, path: &Path) -> Result<Role> {
    // A stream can be read only once, so it is not looked into.
    if is_live(path) {
        return Ok(Role::Source);
    }
    let input = reader.open(path)?;
    Ok(match input.kind() {
        _ if input.is_range_log() => Role::Source,
        _ if input.format() == relief_io::Format::Urdf => Role::Robot,
        relief_io::Kind::Telemetry => Role::Source,
        relief_io::Kind::Motion => Role::Motion,
        relief_io::Kind::Mesh => Role::Mesh,
        _ => Role::Ground,
    })
}

#[cfg(test)]
mod tests {
    use clap::{Args, FromArgMatches};

    use super::*;

    #[test]
    fn contents_decide_what_files_are_and_which_join_those_that_are_open() {
        let folder = tempfile::tempdir().unwrap();
        let flags = ViewRequest::augment_args(clap::Command::new("view")).get_matches_from(["view"]);
        let options = ViewRequest::from_arg_matches(&flags).unwrap();
        let write = |name: &str, text: &str| {
            std::fs::write(folder.path().join(name), text).unwrap();
            folder.path().join(name)
        };
        let [a, b, c] = ["a.obj", "b.obj", "c.obj"].map(|name| write(name, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
        let [east, west] = ["east.csv", "west.csv"].map(|name| write(name, "x,y,z\n0,0,0\n1,0,0\n0,1,0\n"));
        let motion = write("motion.csv", "t,x,y,z,qx,qy,qz,qw\n0,0,0,0,0,0,0,1\n");
        let log = write("log.csv", "t,x,y,z,qx,qy,qz,qw,dx,dy,dz,range\n0,0,0,9,0,0,0,1,0,0,-1,9\n");
        let owned = |paths: &[&PathBuf]| paths.iter().map(|&path| path.clone()).collect::<Vec<_>>();
        let sort = |paths: &[&PathBuf], kind| Files::sort(&owned(paths), kind, &options);
        let kind = |paths: &[&PathBuf]| sort(paths, None).unwrap().kind;

        assert_eq!([kind(&[&a]), kind(&[&a, &b, &c]), kind(&[&east, &west])], [ViewKind::Surfaces; 3]);
        assert_eq!([kind(&[&a, &b]), kind(&[&east, &a]), kind(&[&motion, &east, &west])], [ViewKind::Gap; 3]);
        assert_eq!([kind(&[&log]), kind(&[&east, &log]), kind(&[&"udp://127.0.0.1:0".into()])], [ViewKind::Flight; 3]);
        assert_eq!(sort(&[&log], Some(ViewKind::Surfaces)).unwrap().surfaces, owned(&[&log]));
        assert!(sort(&[&a, &motion], None).unwrap_err().to_string().contains("motion.csv: it is a motion"));
        assert!(sort(&[&log, &log], None).unwrap_err().to_string().contains("one log or live source at a time"));

        let after = |open: &[&PathBuf], dropped| {
            sort(open, None).unwrap().after_drop(&owned(dropped), &options).unwrap().paths()
        };
        let second = [&b];
        let moved = [&motion];
        let third = [&c];
        let again = [&a];
        assert_eq!(after(&[&a], &second), owned(&[&a, &b]));
        assert_eq!(after(&[&a, &b], &moved), owned(&[&a, &b, &motion]));
        assert_eq!(after(&[&a, &b], &third), owned(&[&c]));
        assert_eq!(after(&[&a], &again), owned(&[&a]));
    }
}
