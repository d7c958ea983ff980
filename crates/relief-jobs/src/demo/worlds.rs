//! The built-in worlds as files to edit, with a picture of each.

use super::Stage;
use super::page::{Section, grouped};
use crate::Result;
use crate::render::{RenderOptions, render};
use crate::worlds::World;

pub(super) fn run(stage: &Stage) -> Result<Section> {
    let text = "Two worlds are built in, to walk through in a window, alone or with others. They are ordinary scene \
                files, written here with their models to be changed.";
    let mut section = Section::new("Where can I play?", text);
    let views = [
        (
            World::Compound,
            [22.0, -36.0, 19.0],
            [-3.0, 6.0, 1.0],
            "The compound, on terrain from an image in three paints.",
        ),
        (World::Farm, [-2.0, -32.0, 9.0], [0.0, 10.0, 2.0], "The farm, whose animals come to the player."),
    ];
    for (world, eye, at, caption) in views {
        let (name, inputs) = (world.name(), vec![world.write(stage.folder)?]);
        let (picture, eye, at) = (format!("{name}.png"), Some(eye.into()), Some(at.into()));
        let options = RenderOptions { inputs, outputs: stage.paths(&[&picture]), eye, at, ..RenderOptions::default() };
        section = section
            .fact(grouped(render(&options, stage.observer)?.triangles), &format!("triangles in the {name}"))
            .figure(&picture, caption)
            .command(&format!("relief play {name}.toml"))
            .files(&[&format!("{name}.toml")]);
    }
    Ok(section)
}
