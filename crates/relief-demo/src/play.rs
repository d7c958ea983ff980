//! The built-in worlds as files to edit, with a picture of each.

use relief_draw::legend::count;
use relief_jobs::Result;
use relief_jobs::render::{RenderRequest, render};

use crate::folder::DemoFolder;
use crate::page::Section;
use crate::worlds::BuiltInWorld;

pub(super) fn run(folder: &DemoFolder) -> Result<Section> {
    let text = "Two worlds are built in, to walk through in a window, alone or with others. They are ordinary scene \
                files, written here with their models to be changed.";
    let mut section = Section::new("Where can I play?", text);
    let views = [
        (
            BuiltInWorld::Compound,
            [22.0, -36.0, 19.0],
            [-3.0, 6.0, 1.0],
            "The compound, on terrain from an image in three paints.",
        ),
        (BuiltInWorld::Farm, [-2.0, -32.0, 9.0], [0.0, 10.0, 2.0], "The farm, whose animals come to the player."),
    ];
    for (world, eye, at, caption) in views {
        let name = world.name();
        let picture = format!("{name}.png");
        let mut request = RenderRequest::new([world.write(folder.root)?]);
        request.shot.output = folder.paths(&[&picture]);
        request.shot.eye = Some(eye.into());
        request.shot.at = Some(at.into());
        section = section
            .fact(count(render(&request, folder.observer)?.triangles), &format!("triangles in the {name}"))
            .figure(&picture, caption)
            .command(&format!("relief play {name}.toml"))
            .files(&[&format!("{name}.toml")]);
    }
    Ok(section)
}
