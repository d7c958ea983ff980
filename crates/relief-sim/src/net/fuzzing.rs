//! The protocol's decoders, laid open for fuzzers. No release promises to keep this module.

use std::sync::{Arc, LazyLock};

use relief::geom::{Vec3, shapes};
use relief::terrain::HeightGrid;
use relief_io::MeshAsset;

use super::handshake::{self, Handshake};
use super::message::{self, Chunk, Common, Personal, Request, State};
use crate::game::character;
use crate::{Game, Input, Scene, Snapshot, TICK};

static SCENE: LazyLock<Arc<Scene>> = LazyLock::new(|| {
    let text = "[terrain]\nfile = 'grid'\n[[model]]\nfile = 'ball'\nposition = [2, 2]\n\
                [[mover]]\nfile = 'ball'\npath = [{ t = 0, position = [1, 5] }, { t = 1, position = [5, 5] }]\n\
                [[spawn]]\nposition = [5, 5]\n[[creature]]\nposition = [7, 5]";
    let scene = Scene::parse("sample", text.as_bytes(), |file, _| match file {
        "grid" => HeightGrid::new([0.0; 2], [9.0; 2], 2, vec![0.0; 4]).map(Into::into).map_err(|e| e.to_string()),
        _ => Ok(MeshAsset::from(shapes::sphere(Vec3::ZERO, 1.0, 2).unwrap_or_default()).into()),
    });
    scene.expect("the sample is sound").into()
});

/// A sound message of every kind, to be damaged.
pub fn samples() -> Vec<Vec<u8>> {
    let mut game = Game::new(SCENE.clone());
    let input = Input { shoot: true, ..Input::moving([1.0, 2.0]) };
    let player = game.join();
    game.control(player, input);
    game.step();
    let personal = Personal::new(player, [3, 1], game.stance(player).unwrap_or_default());
    vec![
        Handshake::Welcome { version: handshake::VERSION, salt: [7; 16], seconds: 9 }.encode(),
        message::encode(&Request::Play { first: 1, inputs: vec![input.into(); 3] }),
        message::encode(&(personal, Common::new(game.snapshot(), &SCENE, 0))),
        message::encode(&Chunk { total: 9, bytes: b"a part" }),
        SCENE.encode(),
    ]
}

/// Decodes `bytes` as every kind of message, acts on the result as a server or a client would, and says whether any
/// kind fitted. No bytes may make it panic or hang.
pub fn accepts(bytes: &[u8]) -> bool {
    let request = message::decode::<Request>(bytes).map(|request| {
        let (Request::Play { inputs, .. }, mut game) = (request, Game::new(SCENE.clone())) else { return };
        let player = game.join();
        for input in inputs.into_iter().take(message::MOST_INPUTS) {
            game.control(player, input.into());
            game.step();
        }
    });
    let state = message::decode::<State>(bytes).map(|(personal, common)| {
        let now = common.into_snapshot(None, &SCENE);
        let mut body = character(SCENE.body(), Vec3::ZERO);
        Snapshot::default().blend(&now, &now, 0.5, &SCENE);
        body.set_stance(personal.stance());
        body.step(SCENE.world(), Input::moving([1.0, 0.0]).intent(), TICK);
    });
    let others = [Handshake::decode(bytes).is_some(), message::decode::<Chunk>(bytes).is_some()];
    Scene::decode(bytes).is_ok() || request.or(state).is_some() || others.contains(&true)
}
