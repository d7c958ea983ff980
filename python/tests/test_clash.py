"""Assemblies: the job, a planner's questions, and STEP."""

import pickle
import sys
from itertools import count, product
from pathlib import Path

import numpy as np
import pytest
import trimesh
from pytest import approx

import relief3d

ROBOT = """<robot name="r">
<link name="wall"><collision><origin xyz="1.05 0 0"/><geometry><box size="0.2 2 2"/></geometry></collision></link>
<link name="arm"><collision><origin xyz="0.5 0 0"/><geometry><box size="1 0.0002 0.1"/></geometry></collision></link>
<joint name="swing" type="revolute"><parent link="wall"/><child link="arm"/><axis xyz="0 0 1"/>
<limit lower="-2" upper="2"/></joint></robot>"""
# The arm's tip meets the wall at this angle.
REACH = np.arccos(0.95)


@pytest.fixture
def robot():
    Path("robot.urdf").write_text(ROBOT)
    return "robot.urdf"


def test_joints_in_memory_give_the_figures_of_the_program(robot, assert_same):
    Path("joints.csv").write_text("t,swing\n0,-1\n2,1\n")
    found = relief3d.clash(robot, joints={"t": [0, 2], "swing": [-1, 1]}, require=0)
    assert found == relief3d.clash(robot, joints="joints.csv", require=0)
    assert not found.met and found.first_t == approx(1 - REACH, abs=1e-3)
    assert found.pairs[0].closest == approx(-0.05, abs=1e-4) and found._repr_png_()[1:4] == b"PNG"
    assert pickle.loads(pickle.dumps(found)).image.shape[2] == 4
    assert_same(relief3d.clash(robot, joints="joints.csv"), "clash", robot, "--joints", "joints.csv")
    assert relief3d.clash(robot, ignore=[("arm", "wall")]).pairs == relief3d.clash(robot, ignore="joined").pairs == []


def test_named_surfaces_and_scenes_are_parts():
    cubes = {name: trimesh.creation.box(bounds=[[x, 0, 0], [x + 1, 1, 1]]) for name, x in (("a", 0), ("b", 1.25))}
    for inputs in cubes, trimesh.Scene(cubes), list(cubes.values()):
        (pair,) = relief3d.clash(inputs, range=1).pairs
        assert pair.closest == 0.25 and {pair.a, pair.b} in ({"a", "b"}, {"part", "part.2"})


def test_a_prepared_assembly_answers_for_arrays_of_positions(robot):
    arm = relief3d.Assembly(robot, range=0.2)
    assert (arm.parts, arm.joints, arm.limits.tolist()) == (["wall", "arm"], ["swing"], [[-2, 2]])
    angles = np.linspace(-1, 1, 40).reshape(4, 10)
    gaps = 0.95 - np.cos(angles)
    assert (arm.is_clear(angles[..., None]) == (gaps > 0)).all()
    assert arm.closest({"swing": angles}) == approx(np.where(gaps < 0.2, gaps, np.inf), abs=2e-4)
    assert arm.is_clear([1]) and arm.is_clear_between([1], [[0.5], [-1]]).tolist() == [True, False]
    assert arm.poses([np.pi / 2])[1] @ [1, 0, 0, 1] == approx([0, 1, 0, 1])
    assert arm.check([[1], [-1]]).pairs[0].first_t == approx((1 - REACH) / 2, abs=1e-3)
    assert not relief3d.Assembly(robot, require=0.1).is_clear([0.5])
    for position in {"swign": 1}, [1, 2], [np.nan]:
        with pytest.raises(relief3d.Error, match="joint"):
            arm.is_clear(position)


def test_a_frame_is_read_by_its_labels_and_a_joint_may_be_called_t():
    class Frame:
        """Like a data frame, it has labels and is no Mapping."""

        def __init__(self, **columns):
            self.keys, self.get = columns.keys, columns.get

    Path("stage.urdf").write_text(ROBOT.replace("swing", "t"))
    stage = relief3d.Assembly("stage.urdf", require=0)
    assert stage.is_clear(Frame(t=[1, 0])).tolist() == [True, False]
    assert stage.check([[1], [2]]).met and stage.check({"t": [1, 2]}).met and not stage.check([[-1], [1]]).met


def write_step(path, uses):
    """An assembly in inches, of blocks that are each a name, a size, a place and the way of its own x."""
    lines, numbers = [], count(1)

    def add(text):
        lines.append(f"#{next(numbers)}={text};")
        return f"#{len(lines)}"

    def triple(kind, values):
        return add(f"{kind}('',({','.join(f'{value:.6f}' for value in values)}))")

    def frame(place, x=(1, 0, 0), z=(0, 0, 1)):
        parts = triple("CARTESIAN_POINT", place), triple("DIRECTION", z), triple("DIRECTION", x)
        return add(f"AXIS2_PLACEMENT_3D('',{','.join(parts)})")

    def solid(size):
        corners, faces = np.array(list(product((0, 1), repeat=3))) * size, []
        points = [triple("CARTESIAN_POINT", corner) for corner in corners]
        for side in (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3):
            a, b, c, _ = corners[list(side)]
            plane = add(f"PLANE('',{frame(a, trimesh.unitize(b - a), trimesh.unitize(np.cross(b - a, c - a)))})")
            loop = add(f"POLY_LOOP('',({','.join(points[corner] for corner in side)}))")
            bound = add(f"FACE_OUTER_BOUND('',{loop},.T.)")
            faces.append(add(f"FACE_SURFACE('',({bound}),{plane},.T.)"))
        return add("FACETED_BREP(''," + add(f"CLOSED_SHELL('',({','.join(faces)}))") + ")")

    def part(name, kind, items):
        made = add(f"PRODUCT('{name}','{name}','',({product_context}))")
        version = add(f"PRODUCT_DEFINITION_FORMATION('','',{made})")
        definition = add(f"PRODUCT_DEFINITION('design','',{version},{definition_context})")
        shape = add(f"{kind}('',({','.join(items)}),{space})")
        add("SHAPE_DEFINITION_REPRESENTATION(" + add(f"PRODUCT_DEFINITION_SHAPE('','',{definition})") + f",{shape})")
        return definition, shape

    context = add("APPLICATION_CONTEXT('automotive design')")
    product_context = add(f"PRODUCT_CONTEXT('',{context},'mechanical')")
    definition_context = add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{context},'design')")
    millimetre = add("(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))")
    length = add(f"LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),{millimetre})")
    powers = add("DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)")
    inch = add(f"(CONVERSION_BASED_UNIT('INCH',{length})LENGTH_UNIT()NAMED_UNIT({powers}))")
    radian = add("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))")
    units = f"GLOBAL_UNIT_ASSIGNED_CONTEXT(({inch},{radian}))"
    space = add(f"(GEOMETRIC_REPRESENTATION_CONTEXT(3){units}REPRESENTATION_CONTEXT('',''))")
    zero, places = frame((0, 0, 0)), [frame(place, x) for _, _, place, x in uses]
    whole, whole_shape = part("whole", "SHAPE_REPRESENTATION", [zero, *places])
    sizes = {name: size for name, size, *_ in uses}
    made = {name: part(name, "FACETED_BREP_SHAPE_REPRESENTATION", [zero, solid(sizes[name])]) for name in sizes}
    for nth, ((name, *_), place) in enumerate(zip(uses, places, strict=True)):
        use = add(f"NEXT_ASSEMBLY_USAGE_OCCURRENCE('{nth}','NAUO{nth}','',{whole},{made[name][0]},$)")
        move = add(f"ITEM_DEFINED_TRANSFORMATION('','',{zero},{place})")
        relation = add(
            f"(REPRESENTATION_RELATIONSHIP('','',{made[name][1]},{whole_shape})"
            f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({move})SHAPE_REPRESENTATION_RELATIONSHIP())"
        )
        shape = add(f"PRODUCT_DEFINITION_SHAPE('','',{use})")
        add(f"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({relation},{shape})")
    header = "FILE_DESCRIPTION((''),'2;1');FILE_NAME('','',(''),(''),'','','');FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));"
    body = "\n".join(lines)
    Path(path).write_text(f"ISO-10303-21;\nHEADER;{header}ENDSEC;\nDATA;\n{body}\nENDSEC;\nEND-ISO-10303-21;\n")
    return path


BLOCKS = [
    ("plate", (10, 4, 1), (0, 0, 0), (1, 0, 0)),
    ("peg", (2, 1, 3), (1, 1, 1.5), (1, 0, 0)),
    ("peg", (2, 1, 3), (8, 1, 0.9), (0, 1, 0)),
]


def test_step_keeps_its_names_placements_and_unit(program, robot):
    pytest.importorskip("cascadio")
    path = write_step("jig.step", BLOCKS)
    found = relief3d.clash(path, range=20)
    assert found.parts == relief3d.info(path).parts == ["plate", "peg", "peg.2"]
    assert [(pair.b, pair.closest) for pair in found.pairs] == [("peg.2", approx(-2.54, 1e-3)), ("peg", approx(12.7))]
    assert np.all(np.abs(np.divide(found.pairs[0].at, 25.4) - [7.5, 2, 0.95]) < [0.51, 1.01, 0.06])
    assert relief3d.gap(path, path, fixed_part="plate", moving_part="peg").closest == approx(12.7)
    assert relief3d.clash([robot, path], ignore="joined", range=0).pairs[-1].closest > -0.003

    relief3d.convert_step(path, "jig.glb")
    assert program("clash", "jig.glb", "--range", 20)["pairs"] == found.to_dict()["pairs"]
    Path("cut.step").write_text(Path(path).read_text()[:4000])
    with pytest.raises(relief3d.FileError, match=r"cut\.step: .*cut short"):
        relief3d.clash("cut.step")


def test_step_without_its_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "cascadio", None)
    with pytest.raises(relief3d.UnavailableError, match=r"relief3d\[step\]"):
        relief3d.clash(write_step("jig.stp", BLOCKS))
