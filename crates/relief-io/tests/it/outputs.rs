use std::fs;
use std::io::Write;

use relief::geom::{Aabb, Vec3, shapes};
use relief_io::{MeshExport, Output, Up};

use crate::{assert_refused, mesh_of, open_path, options};

const NO_INPUTS: &[&str] = &[];

#[test]
fn the_old_file_stays_until_the_new_one_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    fs::write(&path, "old").unwrap();
    let output = Output::new(&path, NO_INPUTS).unwrap();
    for (finish, expected) in [(false, "old"), (true, "new")] {
        let mut file = output.create().unwrap();
        file.write_all(b"new").and_then(|()| file.flush()).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        if finish {
            file.finish().unwrap()
        } else {
            drop(file)
        }
        assert_eq!(
            (fs::read_to_string(&path).unwrap().as_str(), folder.path().read_dir().unwrap().count()),
            (expected, 1)
        );
    }
}

#[test]
fn what_cannot_or_must_not_be_written_is_refused_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let [input, twin] = ["a.ply", "b.ply"].map(|name| folder.path().join(name));
    fs::write(&input, "input").unwrap();
    fs::hard_link(&input, &twin).unwrap();
    assert_refused(Output::new(folder.path().join("./a.ply"), &[&input]), "also an input");
    assert_refused(Output::new(&twin, &[&input]), "also an input");
    assert_refused(Output::new(folder.path().join("gone/a.ply"), NO_INPUTS), "folder does not exist");
    assert_refused(Output::new(folder.path(), NO_INPUTS), "it is a folder");
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_private_file_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [target, link] = ["a.csv", "b.csv"].map(|name| folder.path().join(name));
    fs::write(&target, "old").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&target, &link).unwrap();
    Output::new(&link, NO_INPUTS).unwrap().write_bytes(b"new").unwrap();
    assert!(link.is_symlink() && fs::read(&target).unwrap() == b"new");
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_part_off_centre_in_its_assembly_is_not_shifted_and_y_up_goes_back() {
    let folder = tempfile::tempdir().unwrap();
    let part = shapes::cuboid(Aabb::new(Vec3::new(800.1, 900.2, 3.0), Vec3::new(810.0, 905.0, 4.0))).unwrap();
    let output = Output::new(folder.path().join("a.STL"), NO_INPUTS).unwrap();
    assert_eq!(output.write_mesh(&MeshExport::new(&part).with_up(Up::Y)).unwrap(), None);
    let read = mesh_of(Ok(open_path(output.path(), &options(|options| options.up = Up::Y)))).unwrap();
    crate::assert_near(read.bounds().min, part.bounds().min, 1e-4);
}

#[test]
fn an_array_has_numpy_s_header() {
    let folder = tempfile::tempdir().unwrap();
    let output = Output::new(folder.path().join("a.npy"), NO_INPUTS).unwrap();
    output.write_npy(&[1, 2], &[1.0, -2.0]).unwrap();
    let bytes = fs::read(output.path()).unwrap();
    assert!(
        bytes.starts_with(b"\x93NUMPY\x01\x00\x76\x00{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2, ), }")
    );
    assert_eq!(bytes[127..], [b'\n', 0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0]);
}

#[test]
fn a_ledger_replaces_only_what_it_made_and_nobody_changed() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| relief_io::Ledger::open(folder.path()).write(name, text.as_bytes());
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    fs::write(folder.path().join("mine"), "notes").unwrap();
    crate::assert_refused(write("mine", "new"), "did not make it");
    for text in ["one", "two", "six"] {
        write("deep/a b", text).unwrap();
        assert_eq!(read("deep/a b"), text);
    }
    assert_eq!(read(".relief-made").lines().count(), 2);
    fs::write(folder.path().join("deep/a b"), "ten").unwrap();
    crate::assert_refused(write("deep/a b", "new"), "changed since");
    assert_eq!([read("mine"), read("deep/a b")], ["notes", "ten"]);
}
