//! Parts and their placements, robots, COLLADA, and tables of joints.

use std::f64::consts::PI;

use relief::geom::{Aabb, Pose, Rotation, Vec3, shapes};
use relief_io::{AssemblyAsset, Georeference, JointTable, Output, PartExport, ReadOptions, Result};

use crate::{assert_near, assert_refused, open, open_path, options, sample, volume};

fn read(path: &std::path::Path) -> AssemblyAsset {
    open_path(path, &ReadOptions::default()).assembly().unwrap().0
}

fn names(assembly: &AssemblyAsset) -> Vec<&str> {
    assembly.parts.iter().map(|part| part.name.as_str()).collect()
}

#[track_caller]
fn assert_bounds(assembly: &AssemblyAsset, name: &str, [low, high]: [[f64; 3]; 2]) {
    let bounds = assembly.part_mesh(name).unwrap().bounds();
    assert_near(bounds.min, low, 1e-6);
    assert_near(bounds.max, high, 1e-6);
}

#[test]
fn collada_is_upright_and_in_metres_and_its_copies_share_a_mesh() {
    let path = sample("robot/meshes/finger.dae");
    let finger = read(&path);
    assert_eq!((names(&finger), finger.meshes.len()), (vec!["block", "block.2", "tip"], 2));
    assert_bounds(&finger, "block.2", [[-0.01, -0.03, 0.0], [0.0, -0.02, 0.01]]);
    assert_bounds(&finger, "tip", [[-0.01, -0.05, 0.0], [0.0, -0.04, 0.03]]);
    assert!((volume(&finger.part_mesh("tip").unwrap()) - 3e-6).abs() < 1e-15);
    let (whole, metadata) = open_path(&path, &ReadOptions::default()).model().unwrap();
    assert!((volume(&whole.mesh) - 5e-6).abs() < 1e-15 && metadata.parts == names(&finger));

    let text = std::fs::read_to_string(path).unwrap();
    let changed = |from: &str, to: &str| open("a.dae", text.replace(from, to)).unwrap().model();
    assert_refused(
        changed("<instance_geometry url=\"#cube\"/></node></lib", "<instance_node url=\"#block\"/></node></lib"),
        "limit",
    );
    assert_refused(changed("4 4 4", "4 4 5"), "line 15: its corners");
    assert_refused(changed("2 7 3", "2 7 8"), "names vertex 8");
    assert_refused(changed("url=\"#cube\"", "url=\"other.dae#cube\""), "not in it");
    assert_refused(changed("<mesh>", "<asset><unit meter=\"0.0254\"/></asset><mesh>"), "another unit");
    assert_eq!(changed("2 6 7 2 7 3", "2 6 7 <!-- and --> 2 7 3").unwrap().0.mesh, whole.mesh);
    // Each polygon has an element of its own, and none may cost a walk through the others.
    let many = changed("<p>0 4 6 2</p>", &"<p>0 4 6 2</p>".repeat(50_000)).unwrap().0.mesh;
    assert_eq!(many.faces().len(), 3 * (10 + 100_000));
}

#[test]
fn a_robot_has_its_shapes_its_joints_and_its_packages() {
    let robot = read(&sample("robot/gripper.urdf"));
    assert_eq!(names(&robot), ["left", "right", "palm", "lens", "cable"]);
    assert_eq!(robot.parts[0].mesh, robot.parts[1].mesh);
    // A robot leaves the up axis of its COLLADA meshes alone.
    assert_bounds(&robot, "left", [[0.01, 0.0, 0.05], [0.03, 0.03, 0.15]]);
    assert_bounds(&robot, "palm", [[-0.05, -0.02, -0.055], [0.05, 0.02, 0.01]]);
    assert_bounds(&robot, "cable", [[-0.002, 0.038, -0.017], [0.002, 0.042, 0.017]]);
    let ball = robot.part_mesh("lens").unwrap();
    let center = Vec3::new(0.0, 0.03, 0.0);
    assert!(ball.triangles().all(|face| face.closest_point(center).distance(center) > 0.999 * 0.005));

    let in_millimetres = open_path(&sample("robot/gripper.urdf"), &options(|options| options.scale = vec![1000.0]));
    let robot = in_millimetres.assembly().unwrap().0;
    let right = robot.mechanism.poses(&[9.0, 0.01, PI / 2.0, 0.0])[robot.parts[1].link.unwrap()];
    assert_near(right.translation, [0.0, -30.0, 0.0], 1e-9);
}

#[test]
fn a_robot_that_is_not_whole_is_refused_by_its_cause() {
    let robot = |inside: &str| {
        let start = "<?xml version=\"1.0\"?><robot>";
        let ball = "<collision><geometry><sphere radius=\"1\"/></geometry></collision>";
        open("a.urdf", format!("\n{start}<link name=\"a\">{ball}</link><link name=\"b\"/>\n{inside}</robot>"))?
            .assembly()
    };
    let joint = |kind: &str, more: &str| {
        format!("<joint name=\"j\" type=\"{kind}\"><parent link=\"a\"/><child link=\"b\"/>{more}</joint>")
    };
    assert!(robot(&joint("floating", "")).is_ok());
    for (inside, words) in [
        (String::new(), "no joint ties the link \"b\""),
        (joint("ball", ""), "line 3: the joint \"j\" is of the unknown type \"ball\""),
        (joint("revolute", "<axis xyz=\"0 0 0\"/>"), "axis of the joint \"j\""),
        (joint("revolute", "<mimic joint=\"j\"/>"), "mimics no free joint"),
        (joint("fixed", "<origin xyz=\"${height} 0 0\"/>"), "xacro"),
        (joint("fixed", "") + "<xacro:include filename=\"hand.xacro\"/>", "xacro"),
        (joint("fixed", "<origin xyz=\"1 2\"/>"), "is not 3 finite numbers"),
        (joint("fixed", "").repeat(2), "two joints are called"),
        ("<a>".repeat(100), "nested"),
    ] {
        assert_refused(robot(&inside), words);
    }
}

#[test]
fn parts_without_names_are_kept_and_no_two_have_one_name() {
    let faces = ["", "o bolt\n", "o bolt\n", "o\n", "o bolt.2\n"].map(|start| format!("{start}f 1 2 3\n")).concat();
    let (assembly, _) = open("rig.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{faces}")).unwrap().assembly().unwrap();
    assert_eq!(names(&assembly), ["rig", "bolt", "bolt.3", "rig.2", "bolt.2"]);
}

#[test]
fn an_assembly_that_was_written_reads_back_with_its_copies() {
    let folder = tempfile::tempdir().unwrap();
    let block = shapes::cuboid(Aabb::new(Vec3::ZERO, Vec3::new(1.0, 2.0, 3.0))).unwrap();
    let turned = Pose::new(Rotation::about(Vec3::Z, 90.0), Vec3::new(500_000.0, 0.0, 0.0));
    let parts = [("base", Pose::IDENTITY), ("arm", turned)];
    let parts = parts.map(|(name, pose)| PartExport { name, mesh: &block, pose, color: [200; 3] });
    let output = Output::new(folder.path().join("assembly.glb"), &[""; 0]).unwrap();
    output.write_assembly(&parts, &Georeference::default()).unwrap();
    for assembly in [read(output.path()), read(&sample("kept/assembly.glb"))] {
        assert_eq!((names(&assembly), assembly.meshes.len()), (vec!["base", "arm"], 1));
        assert_bounds(&assembly, "arm", [[499_998.0, 0.0, 0.0], [500_000.0, 1.0, 3.0]]);
    }
}

#[test]
fn joints_are_found_by_their_names_under_any_heading() {
    let mut joints = read(&sample("robot/gripper.urdf")).mechanism.joints().to_vec();
    joints[3].name = "1".into();
    let table = |text: &str| -> Result<JointTable> { Ok(open("a.csv", text)?.joints(&joints)?.0) };
    let expected =
        JointTable::new(vec![0.0, 2.0], vec![("roll".into(), vec![0.0, PI]), ("grip".into(), vec![0.5, 0.25])]);
    for text in [
        "t,roll (deg),grip [mm]\n0,0,500\n2,180,250\n",
        "Program 7\n\nTime (ms);Roll_deg;grip;note\n0;0;0,5;start\n2000;180;0,25;end\n",
        "t,roll,grip\ns,deg,cm\n0,0,50\n2,180,25\n",
        "# t roll grip\n0 0 0.5\n2 3.141592653589793 0.25\n",
        ",t,roll (°),grip\n0,12:00:00,0,0.5\n1,12:00:02,180,0.25\n",
    ] {
        assert_eq!(table(text).as_ref(), Ok(&expected), "{text}");
    }
    assert_eq!(table("t,1,roll\n0,0.5,0\n1,0.7,0\n").unwrap().columns[0], ("1".into(), vec![0.5, 0.7]));
    assert_refused(table("t,roll,grip\n0,0,1\n1,,2\n"), "line 3: the row has no value for \"roll\"");
    assert_refused(table("t,roll,grip (deg)\n0,0,1\n"), "a joint that slides");
    assert_refused(table("t,roll,clip\n0,0,1\n"), "(\"clip\") names no joint");
    assert_refused(table("0,0,1\n1,1,1\n"), "no headings");
}

#[test]
fn the_faces_of_a_solid_are_one_part_and_the_solids_of_a_group_are_several() {
    let corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n";
    let sides = "f 1 2 4\nf 1 4 3\nf 2 3 4\n";
    let pin = format!("g Pin\no mesh0\nf 1 3 2\no mesh1\n{sides}");
    let pair = format!("g Pair\no left\nf 1 3 2\n{sides}o right\nf 1 3 2\n{sides}");
    let sheets = "g Sheets\no floor\nf 1 3 2\no wall\nf 1 2 4\n";
    let (assembly, _) = crate::open("a.obj", [corners, &pin, &pair, sheets].concat()).unwrap().assembly().unwrap();
    assert_eq!(names(&assembly), ["Pin", "left", "right", "floor", "wall"]);
    let unnamed = format!("{corners}o mesh0\nf 1 3 2\no mesh1\n{sides}o mesh2\n{sides}o mesh3\nf 1 3 2\n");
    assert_eq!(names(&crate::open("a.obj", unnamed).unwrap().assembly().unwrap().0), ["a", "a.2"]);
    assert_eq!(assembly.part_mesh("Pin").unwrap().faces().len(), 4);
}

#[test]
fn a_3mf_s_millimetres_become_the_unit_of_an_earlier_input() {
    let own = crate::mesh_of(Ok(crate::open_path(&sample("foreign/pyramid.3mf"), &Default::default()))).unwrap();
    let mut reader = relief_io::Reader::new(Default::default()).unwrap();
    crate::points_of(crate::stream(&mut reader, "x (m),y (m),z (m)\n0,0,0\n")).unwrap();
    let joined = crate::mesh_of(reader.open(sample("foreign/pyramid.3mf"))).unwrap();
    crate::assert_near(joined.bounds().max, own.bounds().max * 1e-3, 1e-12);
}
